package advice

import (
	"fmt"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

var returned = &Cause{
	Name:  result.Returned,
	Title: "a reference to it outlives the function through a result",
	Text: "A function's stack frame is gone when it returns, so whatever a result points to must be on the heap. " +
		"Return the value itself, or let the caller supply the memory. If the function is small enough to be inlined, " +
		"each caller decides for itself.",
	Before: `//go:noinline
func origin() *image.Point {
	return &image.Point{X: 1, Y: 2}
}`,
	After: `//go:noinline
func origin() image.Point {
	return image.Point{X: 1, Y: 2}
}`,
	Call:   "origin()",
	reason: escapeReason,
	advise: adviseEscape,
}

func adviseReturned(d *diagnosis, p *explain.EscapePath) remedy {
	last := p.Steps.Last()
	to := last.Operand.Destination(0)
	kept := ""
	if caller, line := d.KeptByCaller(last); caller != "" {
		kept = fmt.Sprintf("Its caller %s lets it escape too (line %d), so returning it by value would only move the allocation. ", result.ShortName(caller), line)
	}
	if fn := last.Operand.File.FuncAround(last.Operand.Cursor); fn != nil && last.Operand.Function() == fn.Syntax() && kept == "" && !d.Op.VariableSize() {
		noteInlining(d, fn)
	}
	switch {
	case (last.Indirect || p.Steps.Has(flow.Wrap)) && d.Op.Kind&(operation.MakeSlice|operation.SliceLiteral) != 0:
		return suggest(result.FastPath, "Make the slice only when it is first needed, or give its owner a small array to start from.")
	case last.Indirect || p.Steps.Has(flow.Wrap):
		return suggest(result.ByValue, "Allocate the %s together with what %s returns, as a field of one struct, or make it only when it is needed.", d.Type, target(last))
	case isBuffer(d) || d.Op.Kind == operation.SliceLiteral:
		return suggest(result.AppendAPI, "Let the caller supply the memory: add a form of %s that appends to a slice which it is given.", target(last)).with(appendExample(d))
	case source.TypeName(to) == "error":
		return suggest(result.FastPath, "An error with details needs its memory. If this path is common, report it with a package-level error or a boolean.")
	case kept != "" || source.IsInterface(to) || isRecursiveType(d):
		return suggest(result.Pool, "%sCut many values of %s from one slice if they die together, or reuse them with a sync.Pool.", kept, d.Type).with(poolExample(localType(d), 0))
	case d.Op.Size() > 256:
		return suggest(result.ReuseBuffer, "Give %s a way to be reset, so that callers can reuse one, or let them pass one to fill in.", d.Type)
	default:
		return suggest(result.ByValue, "Return the %s by value, or let the caller pass one to fill in.", d.Type)
	}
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
