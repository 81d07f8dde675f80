package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

var library = &Cause{
	Name:  result.Library,
	Title: "a function outside your code allocates, whatever the caller does with the result",
	Text: "The site is your call, and the frames below it are in via. Many such functions have a cheaper twin that appends to " +
		"your buffer or returns parts of its input, and the advice names it.",
	Before: `func key(setting string) string {
	return strings.Split(setting, "=")[0]
}`,
	After: `func key(setting string) string {
	name, _, _ := strings.Cut(setting, "=")
	return name
}`,
	Call:     "key(text)",
	external: true,
	reason:   libraryReason,
	advise:   adviseLibrary,
}

func libraryReason(d *diagnosis) string {
	via := d.Via
	if len(via) == 0 {
		return "This library function makes its result on the heap, whatever the caller does with it."
	}
	inner := via[len(via)-1]
	if len(via) > 1 && d.RuntimeAPI {
		inner, via = via[len(via)-2], via[:len(via)-1]
	}
	action := cmp.Or(libraryActions[d.Kinds], "allocates")
	where := fmt.Sprintf("(%s)", cite(inner.Place()))
	if len(via) > 1 {
		where = fmt.Sprintf("in %s %s", result.ShortName(inner.Function), where)
	}
	switch {
	case d.File == "" && duringInit(d):
		return fmt.Sprintf("%s %s (%s) while packages are initialised, before main.", result.ShortName(inner.Function), action, cite(inner.Place()))
	case d.File == "":
		return fmt.Sprintf("%s %s (%s), with none of your code on the stack, which starts in %s.",
			result.ShortName(inner.Function), action, cite(inner.Place()), result.ShortName(via[0].Function))
	case strings.Contains(via[0].Function, "._Cfunc_Go"):
		return calleeName(d) + " copies C's memory to Go's heap, whatever the caller does with the result."
	case d.Origin.Grown.Exists():
		return fmt.Sprintf("%s had no room left, so %s moved it to a new array%s.", d.Origin.Grown.Brief(), calleeName(d), measuredSizes(d, " of "))
	}
	return fmt.Sprintf("%s %s %s, whatever the caller does with the result.", calleeName(d), action, where)
}

// libraryActions says what a library did, by the operations that fit.
var libraryActions = map[operation.Kind]string{
	operation.MakeSlice:                     "makes a slice",
	operation.Append:                        "makes or grows a slice",
	operation.Box:                           "copies a value into an interface",
	operation.Concat:                        "joins strings",
	operation.Conversion:                    "copies bytes to or from a string",
	operation.MakeMap | operation.MapInsert: "makes or grows a map",
	operation.MakeChannel:                   "makes a channel",
	operation.Go:                            "starts a goroutine",
}

func duringInit(d *diagnosis) bool {
	return slices.ContainsFunc(d.Via, func(f result.Frame) bool { return strings.HasPrefix(f.Function, "runtime.doInit") })
}

// calleeName names the library function that the user's code called.
func calleeName(d *diagnosis) string {
	if len(d.Via) > 0 {
		return result.ShortName(d.Via[0].Function)
	}
	return "the callee"
}

func adviseLibrary(d *diagnosis) remedy {
	switch cheaper := cmp.Or(adviseCalleeTwin(d), adviseSibling(d)); {
	case d.File == "" && duringInit(d):
		return suggest("", "It happens once, for importing that package.")
	case d.File == "":
		return suggest("", "Find the call that starts this goroutine, and see whether its library can be asked to do less.")
	case d.Origin.Grown.Exists():
		return reserving(d, adviseBuffer)
	case cheaper.exists():
		return cheaper
	case hasConstantArgs(d):
		return suggest(result.Hoist, "The arguments are constants. If the result is not changed later, call %s once, at package level.", calleeName(d))
	case d.TestCode && len(d.Via) > 0 && strings.HasPrefix(d.Via[0].Function, "testing."):
		return suggest("", "This is the test harness at work, not the code under test.")
	default:
		return suggest(result.ReuseBuffer, "Call %s less often: keep and reuse its result, or look in its package for a form that fills memory which you pass in.", calleeName(d))
	}
}

func adviseBuffer(d *diagnosis, howMuch string) remedy {
	name := strings.TrimPrefix(d.Origin.Grown.Brief(), "&")
	switch size := d.Origin.Reservation(); {
	case size.Exists():
		return suggest(result.Preallocate, "The reservation of %s is too small%s. Raise it.", size.Brief(), howMuch)
	case !d.GrowsBuffer:
		return suggest(result.StackBuffer, "Give %s enough capacity first%s, or append to a buffer that is reused.", name, howMuch)
	default:
		return suggest(result.Preallocate, "Call %s.Grow with the final size before the first write%s, or reuse one buffer.", name, howMuch)
	}
}
