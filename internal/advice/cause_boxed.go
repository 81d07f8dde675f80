package advice

import (
	"go/types"
	"regexp"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/result"
)

var boxed = &Cause{
	Name:  result.Boxed,
	Title: "a value is copied into an interface that escapes",
	Text: "An interface holds one pointer. Any other value is copied to the heap when the interface escapes, as every " +
		"argument of fmt does. Constants, empty values and integers below 256 need no copy. Use a typed or generic function.",
	Before: `func appendID(dst []byte, id int) []byte {
	return fmt.Appendf(dst, "id=%d", id)
}`,
	After: `func appendID(dst []byte, id int) []byte {
	return strconv.AppendInt(append(dst, "id="...), int64(id), 10)
}`,
	Call:   "appendID(data[:0], 1000+b.N)",
	reason: boxedReason,
	advise: adviseBoxed,
}

func boxedReason(d *diagnosis) string {
	value := "the value"
	if d.Op != nil {
		value = d.Op.Brief()
	}
	return sentences("An interface holds a pointer, so "+value+" is copied to the heap to go into one.", escapeReason(d))
}

var logsAtLevel = regexp.MustCompile(`^(?i:trace|debug|info|log)`)

func adviseBoxed(d *diagnosis) remedy {
	fn, callee := receivingFunc(d), ""
	if fn != nil {
		callee = fn.FullName()
	}
	to := source.TypeName(d.Op.Destination(d.Op.Nth))
	switch {
	case callee == "(*sync.Pool).Put":
		return suggest(result.Pool, "Keep a pointer in the pool (*%s), which fits in an interface as it is.", d.Type)
	case strings.HasPrefix(callee, "fmt.Errorf"):
		return suggest(result.FastPath, "If this error is common, return a small error type that holds the values and formats them in its Error method.")
	case strings.HasPrefix(callee, "fmt."), strings.HasPrefix(callee, "log."), strings.HasPrefix(callee, "(*log.Logger)"):
		return suggest(result.FmtToAppend, "Format without fmt: %s.", withoutFmt(d.Op.Allocates))
	case strings.Contains(callee, "log/slog"):
		return suggest(result.CheaperCall, "Use LogAttrs with typed attributes, such as slog.String and slog.Int, which hold their values without an interface.")
	case strings.HasPrefix(callee, "sort."):
		return suggest(result.CheaperCall, "Use slices.Sort or slices.SortFunc, which take the slice as it is.")
	case strings.HasPrefix(callee, "container/"):
		return suggest(result.CheaperCall, "Keep pointers in the container, or use a typed one, so that nothing is copied into an interface.")
	case callee != "" && fn.Signature().Variadic() && logsAtLevel.MatchString(fn.Name()):
		return suggest(result.FastPath, "The arguments are copied even if nothing is logged. Check the level before the call.")
	case to == "error":
		return suggest(result.Hoist, "If the error has few values, declare them once, at package level, with the type error.")
	case callee != "" && fn.Pkg() != nil && !d.IsUsers(fn):
		return suggest(result.Hoist, "Pass a pointer to a value that is on the heap already. If the value never changes, convert it to the interface once.")
	case callee != "" && to == "any":
		return suggest(result.ConcreteType, "Give %s a typed or generic form for %s, or pass a pointer to a value that is on the heap already.", fn.Name(), d.Type)
	default:
		return suggest(result.ConcreteType, "Use the type %s here in place of %s, or a pointer to a value that is on the heap already. If the value never changes, convert it once.", d.Type, to)
	}
}

// withoutFmt says how to format a value of type t without fmt.
func withoutFmt(t types.Type) string {
	basic, _ := source.Under(t).(*types.Basic)
	switch {
	case basic == nil:
		return "write its parts with strconv and append"
	case basic.Info()&types.IsString != 0:
		return "join or write the strings directly"
	case basic.Info()&types.IsUnsigned != 0:
		return "use strconv.AppendUint or strconv.FormatUint"
	case basic.Info()&types.IsInteger != 0:
		return "use strconv.AppendInt or strconv.Itoa"
	}
	return "use strconv.AppendFloat"
}
