package memory

import (
	"go/constant"
	"regexp"
	"strings"

	"golang.org/x/tools/go/ssa"
)

var verbPattern = regexp.MustCompile(`%[-+# 0-9.]*.`)

// isArgumentList reports whether v is the array behind a variadic call.
func isArgumentList(v ssa.Value) bool {
	list, ok := v.(*ssa.Alloc)
	return ok && list.Comment == "varargs"
}

// isOnlyNamed reports whether addr is an argument of a Printf-like call whose
// verb is %T or %p. Those print a type or an address, and read no memory.
func isOnlyNamed(addr ssa.Value) bool {
	element, ok := addr.(*ssa.IndexAddr)
	if !ok || !isArgumentList(element.X) {
		return false
	}
	index := smallConstant(element.Index)
	for _, verb := range verbPattern.FindAllString(formatOf(element.X), -1) {
		switch letter := verb[len(verb)-1]; {
		case letter == '%':
		case letter == '*' || letter == '[':
			return false
		case index == 0:
			return letter == 'T' || letter == 'p'
		default:
			index--
		}
	}
	return false
}

// formatOf returns the constant format that a list of arguments goes with, or "".
func formatOf(list ssa.Value) string {
	for _, user := range *list.Referrers() {
		slice, ok := user.(*ssa.Slice)
		if !ok || len(*slice.Referrers()) != 1 {
			continue
		}
		call, ok := (*slice.Referrers())[0].(ssa.CallInstruction)
		if !ok || !strings.HasSuffix(calleeName(call.Common()), "f") {
			continue
		}
		if args := call.Common().Args; len(args) > 1 {
			if c, ok := args[len(args)-2].(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.String {
				return constant.StringVal(c.Value)
			}
		}
	}
	return ""
}
