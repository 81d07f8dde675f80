package explain

import (
	"go/ast"
	"slices"

	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

type missingKey struct {
	frame    *frame
	entry    entry
	typeName string
}

// missingFrames returns the inlined calls that are missing from the top of a
// stack. The compiler gives some allocations of an inlined function, such as
// its slice literal, the position of the statement that calls it. A variable
// there may be of just that size, so the compiler must vouch for what is found.
func (e *Explainer) missingFrames(s *stack) []*frame {
	if len(s.frames) == 0 || !s.frames[0].Own || s.entry.kinds()&operation.Call != 0 {
		return nil
	}
	key := missingKey{s.frames[0], s.entry, s.Type}
	frames, known := e.missing[key]
	if file := e.program.File(s.frames[0].location); !known && file != nil && s.entry != moveSlice {
		// An operation elsewhere on the line yields only to a call at the very position.
		own := slices.DeleteFunc(e.allocatingOps(s), func(op *operation.Op) bool { return !e.mayAllocate(op) })
		at := file.Pos(s.frames[0].Line, s.frames[0].column)
		e.ops.Match(file, operation.Query{Line: s.frames[0].Line, Kinds: operation.Call, Fits: func(call *operation.Op) bool {
			if frames == nil && (len(own) == 0 || call.Anchor == at && !slices.ContainsFunc(own, func(op *operation.Op) bool { return op.Holds(at) })) {
				frames = e.inlineFrames(s, call, 0)
			}
			return false
		}})
	}
	e.missing[key] = frames
	return frames
}

// inlineFrames searches an inlined callee for an operation that fits the stack.
func (e *Explainer) inlineFrames(s *stack, call *operation.Op, depth int) []*frame {
	const deepest = 3
	if depth > deepest || !e.notes.Has(call.File, call.Anchor, escape.Inlined) {
		return nil
	}
	function := e.tracer.StaticValue(call.Find(call.Node().(*ast.CallExpr).Fun))
	if fn := e.program.Declaration(Callee(call.Syntax)); fn != nil {
		function = fn.Syntax()
	} else if _, isLiteral := function.Node().(*ast.FuncLit); !isLiteral {
		return nil
	}
	for _, op := range e.ops.In(function.Declaration()) {
		switch {
		case op.Function() != function:
		case op.Kind == operation.Call:
			if below := e.inlineFrames(s, op, depth+1); below != nil {
				return append(below, e.inlinedFrame(op))
			}
		case op.Kind&s.entry.kinds() != 0 && e.mayAllocate(op) && (s.entry != newObject || s.made(op)):
			return []*frame{e.inlinedFrame(op)}
		}
	}
	return nil
}

func (e *Explainer) inlinedFrame(op *operation.Op) *frame {
	var named Diagnosis
	named.name(op.Syntax, "")
	line, column := op.File.Position(op.Anchor)
	f := &frame{column: column, inlined: true, location: op.File.Location}
	f.Frame, f.Own = result.Frame{Function: named.Function, Module: op.File.Module, File: op.File.Name, Line: line}, e.owns(f.location)
	return f
}
