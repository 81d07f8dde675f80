package advice

import (
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/result"
)

var returned = &Cause{
	Name:  result.Returned,
	Title: "a reference to it outlives the function through a result",
	Text: "A function's stack frame is gone when it returns, so whatever a result points to must be on the heap. " +
		"Return the value itself, or let the caller supply the memory. If the function is small enough to be inlined, " +
		"each caller decides for itself.",
	Example: returnValue,
	reason:  escapeReason,
	advise:  adviseEscape,
}

// adviseReturned is for an object or an array that no caller is seen to keep.
func adviseReturned(d *diagnosis, o outcome) advice {
	first := o.returns[0]
	if fn := first.Operand.File.FuncAround(first.Operand.Cursor); fn != nil && first.Operand.Function() == fn.Syntax() && !d.Op.VariableSize() && o.extent != isLent {
		noteInlining(d, fn)
	}
	// Any other path would keep it on the heap.
	paths := d.PathsInFunction()
	onlyReturned := every(paths, func(p *explain.EscapePath) bool { return extentOf(p) == isReturned })
	lent := o.extent == isLent || slices.ContainsFunc(paths, func(p *explain.EscapePath) bool { return extentOf(p) == isLent })
	name, subject := localType(d, d.Op.Allocates), within(first.Operand, "the result")
	const pooled = "The caller must reuse it, as from a sync.Pool, since its own stack will not do either."
	switch {
	case o.returnedAs(source.Is[*types.Slice]) && (isSliceOp(d) || source.Is[*types.Array](d.Op.Allocates)):
		return adviseAppendAPI(d, o, "[]"+localType(d, source.Elem(d.Op.Allocates)))
	case !o.returnedAs(func(t types.Type) bool { return pointsToSite(d, t) }) || isRecursiveType(d) || d.Life != nil && d.Life.Kind == result.LifeKept:
		return advice{}
	case onlyReturned && canCopy(d) && (o.exposed || o.extent == isLocal):
		return returnValue.on(subject, o.returners(), name)
	case lent && diesAlone(d):
		return fillIn.on(subject, o.returners(), name, pooled).warn("No func value or interface method that it is passed to may keep it. In this workload only one was alive at a time.")
	case lent:
		return advice{}
	case onlyReturned && d.Cause != result.TooLarge && (o.exposed || o.extent == isLocal):
		return fillIn.on(subject, o.returners(), name, "The caller can have it on its stack.")
	}
	return fillIn.on(subject, o.returners(), name, pooled)
}

// adviseAppendAPI is for a new slice or string that is a function's result. buffer is the type to append to.
func adviseAppendAPI(d *diagnosis, o outcome, buffer string) advice {
	if !o.handedBack() || o.extent == isLent && !diesAlone(d) || d.Life != nil && d.Life.Kind == result.LifeKept {
		return advice{}
	}
	caller := "the caller"
	if !o.exposed {
		caller = functionOf(o.call)
	}
	// What is gone before the op's call returns does not reach the test, and many that are alive together cannot share a buffer.
	if life := d.Life; life != nil && hasOps(d) && (o.exposed && !outlastsOp(d) || !o.exposed && life.MaxAlive >= manyPerOp) {
		return advice{}
	}
	return appendAPI.on(within(o.returns[0].Operand, "the result"), o.returners(), buffer, caller)
}

// noteInlining says why a constructor's result cannot lie on its caller's stack.
func noteInlining(d *diagnosis, fn *source.Func) {
	verdict := d.Inlining(fn)
	if verdict == nil || verdict.Kind != escape.CannotInline {
		return
	}
	const withinReach = 3 // times the budget; a bigger function is no constructor
	name := fn.Decl.Name.Name
	switch {
	case verdict.Cost > withinReach*verdict.Budget:
	case verdict.Cost > 0:
		note(d, "%s is not inlined: it costs %d, and the budget is %d. If it only made the value and left the rest to a second function, "+
			"callers that do not keep the result would get it on their own stack.", name, verdict.Cost, verdict.Budget)
	default:
		note(d, "%s is not inlined (%s), so the result cannot lie on its caller's stack.", name, notInlined(verdict))
	}
}
