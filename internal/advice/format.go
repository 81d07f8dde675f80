package advice

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
)

// formats reports whether s calls a function of fmt or log.
func formats(s source.Syntax) bool { return inPackage(explain.Callee(s), "fmt", "log") }

// isPlain reports whether strconv or append can write a t as fmt does.
func isPlain(t types.Type) bool {
	return t != nil && syntax.IsBasic(t, types.IsBoolean|types.IsInteger|types.IsFloat|types.IsString) &&
		syntax.Method(t, nil, "String") == nil && syntax.Method(t, nil, "Error") == nil && syntax.Method(t, nil, "Format") == nil
}

// formatOf returns the constant format of a call, which is "" for Print and Println, and the operands.
func formatOf(call source.Syntax) (format string, operands []source.Syntax, ok bool) {
	fn, args := explain.Callee(call), arguments(call)
	first := fn.Signature().Params().Len() - 1
	if !fn.Signature().Variadic() || len(args) < first || call.Node().(*ast.CallExpr).Ellipsis.IsValid() {
		return "", nil, false
	}
	if strings.HasSuffix(fn.Name(), "f") {
		value := call.Info().Types[args[first-1].Node().(ast.Expr)].Value
		if value == nil {
			return "", nil, false
		}
		format = constant.StringVal(value)
	}
	return format, args[first:], true
}

var (
	padded     = regexp.MustCompile(`%[-+ #0-9*\[]|%\.\d+[^\dfeg]|%[TpUOx-zX]`)
	printsText = regexp.MustCompile(`^fmt\.(Sprint|Fprint|Append)`)
)

// adviseFormatting is for a call of fmt, whether the site is its result or one of its operands.
func adviseFormatting(d *diagnosis, call source.Syntax) advice {
	format, operands, ok := formatOf(call)
	name, subject := called(call), within(call, call.Brief())
	printsOne := len(operands) == 1 && (fullName(call) == "fmt.Sprint" || fullName(call) == "fmt.Sprintf" && (format == "%v" || format == "%s"))
	switch {
	case !ok:
		return advice{}
	case fullName(call) == "fmt.Errorf" && every(arguments(call), isConstant):
		return sentinelError.on(subject, call.Brief())
	case fullName(call) == "fmt.Errorf" && strings.Contains(format, "%w"):
		return errorType.on(subject, " It needs an Unwrap method, for the %w.")
	case fullName(call) == "fmt.Errorf":
		return errorType.on(subject, "")
	case !printsText.MatchString(fullName(call)):
		return advice{}
	case printsOne && source.IsString(operands[0].Type()) && isPlain(operands[0].Type()):
		return withoutFmt.on(subject, name, "use "+operands[0].Brief()+" itself, as a string")
	case printsOne && call == d.At && source.Is[*types.Interface](operands[0].Type()) && source.Under(operands[0].Type()).(*types.Interface).Empty() && format != "%s":
		return typedPath.on(subject, "strings, booleans and integers from 0 to 99; any other text needs its new string",
			"First switch on the operand's type: a string is its own text, and strconv has that of a bool or an int.")
	case printsOne && syntax.IsNamed(operands[0].Type(), "reflect.Value"):
		return typedPath.on(subject, "strings, booleans and integers from 0 to 99; any other text needs its new string", fmt.Sprintf("If %s is valid, first compare its Type with that of string, and not its Kind, "+
			"which types with a String method share. If they are equal, its String method gives the text. Do the same for the other types that you expect, with strconv.", operands[0].Brief()))
	case !every(operands, func(s source.Syntax) bool { return isPlain(s.Type()) }):
		return adviseStringer(d, call, format, operands)
	}
	how, caveat := "append the strings as they are, and the rest with strconv's Append functions, to ", formatCaveat(call, format, operands)
	switch verb := explain.Callee(call).Name(); {
	case strings.HasPrefix(verb, "Append"):
		how += argument(call, 0).Brief()
	case strings.HasPrefix(verb, "Fprint") && isBuffered(argument(call, 0).Type()):
		room := "its AvailableBuffer"
		if stdlib.IsTextBuffer(syntax.Pointee(argument(call, 0).Type())) {
			room = "an array on the stack"
		}
		how = "call the Write methods of " + nameOf(argument(call, 0)) + ", and format numbers with strconv's Append functions, into " + room
	case strings.HasPrefix(verb, "Fprint"):
		how += "a buffer from a sync.Pool, and Write that once. One on the stack would escape through Write"
	case bufferFor(d, call) != "":
		how += bufferFor(d, call)
	case call == d.At:
		return advice{} // the string itself is needed either way
	case every(operands, func(s source.Syntax) bool { return source.IsString(s.Type()) }) && caveat == "":
		how = "join the strings with +. Only the result is then allocated"
	default:
		how += "an array on the stack, and convert that to a string. Only the result is then allocated"
	}
	return withoutFmt.on(subject, name, how).warn(caveat)
}

// formatCaveat says what fmt writes beyond the plain text of its operands.
func formatCaveat(call source.Syntax, format string, operands []source.Syntax) string {
	switch {
	case padded.MatchString(format):
		return "The widths, flags and verbs of the format must then be written out by hand."
	case reshaping.MatchString(format):
		return "Each verb must keep its form: %q quotes, %c writes a character, %b and %o have their base, and %e and %f have 6 decimals unless the format gives a number."
	case strings.HasSuffix(fullName(call), "ln"):
		return "Write the spaces between the operands, and the newline, too."
	case format == "" && len(operands) > 1:
		return "fmt puts a space between two operands if neither is a string."
	}
	return ""
}

var reshaping = regexp.MustCompile(`%(\.\d+)?[qcboeEfF]`)

var verbs = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// adviseStringer is for a string that is formatted from plain values, and from ones that fmt only calls String or Error on.
func adviseStringer(d *diagnosis, call source.Syntax, format string, operands []source.Syntax) advice {
	used := slices.DeleteFunc(verbs.FindAllString(format, -1), func(verb string) bool { return verb == "%%" })
	if name := fullName(call); name == "fmt.Sprint" && len(operands) == 1 {
		used = []string{"%v"}
	} else if name != "fmt.Sprintf" || len(used) != len(operands) || len(used) == 0 || padded.MatchString(format) {
		return advice{}
	}
	var calls []string
	caveat := ""
	for i, operand := range operands {
		has := func(name string) bool { return types.NewMethodSet(operand.Type()).Lookup(nil, name) != nil }
		switch {
		case isPlain(operand.Type()):
		case !has("String") && !has("Error") || has("Format") || syntax.IsNamed(operand.Type(), "reflect.Value") || used[i] != "%v" && used[i] != "%s":
			return advice{}
		case has("Error"):
			calls = append(calls, operand.Brief()+".Error()")
		default:
			calls = append(calls, operand.Brief()+".String()")
		}
		if source.IsInterface(operand.Type()) {
			caveat = "For a nil interface, and for a value with a Format or Error method of its own, fmt prints something else."
		}
	}
	how := "call " + andList(calls)
	if len(operands) > 1 || format != "" && format != used[0] {
		if call == d.At {
			return advice{} // the string itself is needed either way
		}
		how += ", write any numbers with strconv, and join the parts with +. Only the result is then allocated"
	}
	return withoutFmt.on(within(call, call.Brief()), called(call), how).warn(formatCaveat(call, format, operands)).warn(caveat).
		warn("fmt recovers from a panic in such a method, as on a nil pointer, and a direct call does not.")
}
