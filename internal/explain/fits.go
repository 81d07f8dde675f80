package explain

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/record/sample"
)

// Fits reports whether the source at a heap profile's frame can have called the
// function callee or, without one, allocated an object of a size class. If not,
// the source has changed. In doubt it says yes.
func (e *Explainer) Fits(raw *sample.Frame, callee string, size int64) bool {
	f := e.frame(raw)
	file := e.program.File(f.location)
	if file == nil || file.Pkg.Err != nil {
		return true
	}
	at, query := lineSyntax(file, f.Line, f.column), operation.Query{Line: f.Line, Kinds: operation.Any}
	if callee == "" {
		query.Fits = func(op *operation.Op) bool {
			if fn := Callee(op.Syntax); op.Kind == operation.Call {
				// A profile leaves out the runtime's frames, and the compiler gives some
				// allocations of an inlined function the position of its call.
				return fn != nil && fn.Pkg() != nil && isRuntime(fn.Pkg().Path()) || e.notes.Has(file, op.Anchor, escape.Inlined)
			}
			return op.Kind == operation.LoopBody || e.mayAllocate(op) && (size == 0 || fitsClass(op.Size(), size))
		}
		return len(e.ops.Match(file, query)) > 0 || at.Exists() && e.runtimeMayAllocate(at, f.Line, size)
	}
	called := &sample.Frame{Function: callee}
	query.Fits = func(op *operation.Op) bool {
		fn := Callee(op.Syntax)
		return op.Kind&(calls|operation.Go|operation.Defer) != 0 && (fn == nil || fn.Name() == BaseName(called.Name()) || e.hasNoBody(fn))
	}
	// Deferred calls run wherever the function ends, and the runtime's come from any line.
	return len(e.ops.Match(file, query)) > 0 || isRuntime(called.Package()) || at.Exists() && endsDeferring(at, f.Line)
}

// hasNoBody reports whether a function may be linked to one of another name.
func (e *Explainer) hasNoBody(fn *types.Func) bool {
	decl := e.program.Declaration(fn)
	return decl != nil && decl.Decl.Body == nil
}

// runtimeMayAllocate reports whether a line makes the runtime allocate with no
// operation to show for it: to wait, to cache a type, or to move a slice.
func (e *Explainer) runtimeMayAllocate(at source.Syntax, line int, size int64) bool {
	file, appends := at.File, len(e.appendsAround(at)) > 0
	for c := range at.Declaration().Preorder() {
		n := c.Node()
		if file.Line(n.Pos()) > line || file.Line(n.End()) < line {
			continue
		}
		if value, ok := n.(ast.Expr); ok && isTypeCache(size) && convertsInterface(file, c.Parent().Node(), value) {
			return true
		}
		starts := file.Line(n.Pos()) == line
		switch n := n.(type) {
		case *ast.SelectStmt, *ast.TypeSwitchStmt, *ast.SendStmt, *ast.TypeAssertExpr, *ast.CommClause:
			if starts {
				return true
			}
		case *ast.RangeStmt:
			if starts && source.Is[*types.Chan](file.Pkg.Info.TypeOf(n.X)) {
				return true
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return true
			}
		case *ast.Ident:
			// A generic function becomes a value in a closure, with its type arguments.
			_, generic := file.Pkg.Info.Instances[n]
			if n.Name == "panic" || generic || appends && file.Pkg.Info.Uses[n] != nil && source.Is[*types.Slice](file.Pkg.Info.TypeOf(n)) {
				return true
			}
		case *ast.ReturnStmt:
			if len(n.Results) == 0 && appends {
				return true
			}
		}
	}
	return false
}

// isTypeCache reports whether a size class can hold the runtime's cache for a
// conversion between interfaces: a word, and a power of two of pairs.
func isTypeCache(class int64) bool {
	for size := int64(2 * 16); size < class; size *= 2 {
		if class <= size+size/4+16 {
			return true
		}
	}
	return false
}

// convertsInterface reports whether an interface value is put where another
// interface type may be wanted.
func convertsInterface(file *source.File, parent ast.Node, value ast.Expr) bool {
	typed := file.Pkg.Info.Types[value]
	if !typed.IsValue() || !source.Is[*types.Interface](typed.Type) {
		return false
	}
	switch parent := parent.(type) {
	case *ast.ReturnStmt, *ast.CallExpr, *ast.CompositeLit, *ast.KeyValueExpr, *ast.ValueSpec, *ast.BinaryExpr, *ast.IndexExpr:
		return true
	case *ast.AssignStmt:
		return slices.Contains(parent.Rhs, value)
	}
	return false
}

// endsDeferring reports whether deferred calls can run from a line.
func endsDeferring(at source.Syntax, line int) bool {
	file, defers, ends := at.File, false, false
	for c := range at.Declaration().Preorder() {
		switch n := c.Node().(type) {
		case *ast.DeferStmt:
			defers = true
		case *ast.ReturnStmt:
			ends = ends || file.Line(n.Pos()) <= line && line <= file.Line(n.End())
		case *ast.FuncDecl, *ast.FuncLit:
			ends = ends || file.Line(n.End()) == line
		}
	}
	return defers && ends
}
