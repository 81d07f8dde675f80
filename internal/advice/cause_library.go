package advice

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

var library = &Cause{
	Name:  result.Library,
	Title: "a function outside your code allocates, whatever the caller does with the result",
	Text: "The site is your call, and the frames below it are in via. Many such functions have a cheaper twin that appends to " +
		"your buffer or returns parts of its input, and the advice names it where it would help.",
	Example:  cut,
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
		return strings.TrimSuffix(result.ShortName(d.Via[0].Function), "[...]")
	} else if explain.Callee(d.At) != nil {
		return called(d.At)
	}
	return "the callee"
}

func adviseLibrary(d *diagnosis) advice {
	switch {
	case d.File == "" && duringInit(d):
		return cannot("it happens once, for importing that package")
	case d.File == "":
		return cannot("a library's own goroutine makes it")
	case d.TestCode && len(d.Via) > 0 && strings.HasPrefix(d.Via[0].Function, "testing."):
		return cannot("this is the test harness at work, and not the code under test")
	case d.Origin.Grown.Exists() && !isInterfaceSum(d.At):
		return adviseGrowth(d)
	case d.At.Exists() && syntax.Is[*ast.RangeStmt](d.At.Node()):
		if loop := d.At.Node().(*ast.RangeStmt); source.Is[*types.Signature](d.At.Info().TypeOf(loop.X)) && inPackage(explain.Callee(d.At.Find(loop.X)), "reflect") {
			return adviseIterator(d, d.At)
		}
	case explain.Callee(d.At) != nil:
		if a := firstOf(d, adviseCall, adviseNewObject, adviseResult); a.exists() {
			return a
		}
	}
	return noneKnown("%s makes the %s itself", calleeName(d), d.Type)
}

func adviseNewObject(d *diagnosis) advice {
	if !strings.HasPrefix(explain.Callee(d.At).Name(), "New") {
		return advice{}
	}
	return cmp.Or(adviseConstant(d), adviseResetting(d, d.At, outcomeOfSite(d)))
}

// adviseResult is for a call that returns new text.
func adviseResult(d *diagnosis) advice {
	fn := explain.Callee(d.At)
	if _, pure := stdlib.ContractOf(fn.FullName()); pure && hasConstantArgs(d.At) && !isChanged(d, d.At) {
		return makeOnce.on(constantSubject(d.At), d.At.Brief(), "")
	}
	form := appendFormOf(d, fn)
	if form == "" {
		return advice{}
	}
	if buffer := bufferFor(d, d.At); buffer != "" {
		return appendForm.on(within(d.At, d.At.Brief()), form, buffer)
	}
	o := outcomeOfSite(d)
	if a := adviseTextResult(d, o); a.exists() {
		a.text += " Format the text with " + form + "."
		return a
	}
	return noneKnown("%s makes the text that it returns, which %s. %s would help only if bytes would do there", called(d.At), usedAs(o), form)
}
