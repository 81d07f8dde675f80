package explain

import (
	"fmt"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
)

// An Audit compares the walk with the compiler's verdicts.
type Audit struct {
	Escaping, Staying int
	// Missed escape with no path found; Invented stay, though a path was found.
	Missed, Invented []string
}

func (a *Audit) Add(e *Explainer, pkg *source.Package) {
	for _, file := range pkg.Files() {
		for _, fn := range file.Funcs() {
			for _, op := range e.ops.In(fn.Syntax()) {
				a.addOp(e, op)
			}
		}
	}
}

func (a *Audit) addOp(e *Explainer, op *operation.Op) {
	const traced = operation.Objects&^(operation.Go|operation.Defer) | operation.MakeSlice | operation.Concat | operation.Conversion | operation.MakeMap
	if op.Kind&traced == 0 || e.tooLarge(op) {
		return
	}
	found := ""
	for _, path := range e.tracer.Trace(op, nil) {
		if last := path.Last(); last.Move != flow.Untraced && (found == "" || !path.MayBeDevirtualized()) {
			found = fmt.Sprint(path[0].Operand.Brief(), " ... ", last.Operand.Brief(), " to ", last.Target, " at ", last.Operand.Place().In(last.Operand.File.Name), " may be devirtualized: ", path.MayBeDevirtualized())
		}
	}
	where := fmt.Sprintf("%s: %s", op.Place().In(op.File.Path), op.Brief())
	escapes := e.fact(op, escape.Escapes) != nil && op.Kind != operation.Variable || e.fact(op, escape.Moved) != nil
	switch {
	case escapes:
		if a.Escaping++; found == "" {
			a.Missed = append(a.Missed, where)
		}
	case e.fact(op, escape.Stays) != nil && op.Kind != operation.Variable, op.Kind == operation.Variable && e.notes.Inlining(op.File.FuncAround(op.Cursor)) != nil:
		if a.Staying++; found != "" {
			a.Invented = append(a.Invented, where+": "+found)
		}
	}
}
