package flow

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain/escape"
)

// Uses returns the mentions of a local variable within the top-level
// declaration that holds s.
func (t *Tracer) Uses(s source.Syntax, v types.Object) (uses []source.Syntax) {
	for _, c := range t.uses.In(s.Declaration().Cursor, s.Info(), v) {
		uses = append(uses, s.With(c))
	}
	return uses
}

// assign stores r's value in the place that an expression denotes.
func (w *walk) assign(r ref, place source.Syntax) {
	info := place.Info()
	for e := place.Node().(ast.Expr); ; {
		switch part := e.(type) {
		case *ast.ParenExpr:
			e = part.X
			continue
		case *ast.SelectorExpr:
			if sel := info.Selections[part]; sel == nil {
				e = part.Sel
				continue
			} else if !sel.Indirect() {
				e = part.X
				continue
			}
		case *ast.IndexExpr:
			if source.Is[*types.Map](info.TypeOf(part.X)) {
				w.end(r, Step{Move: StoreMap, Target: place.File.Brief(part.X)})
				return
			} else if source.Is[*types.Array](info.TypeOf(part.X)) {
				e = part.X
				continue
			}
		case *ast.Ident:
			if v, ok := info.ObjectOf(part).(*types.Var); ok && part.Name != "_" {
				w.assignVariable(r, place, v)
			}
			return
		}
		w.end(r, Step{Move: StoreIndirect, Target: place.Brief()})
		return
	}
}

func (w *walk) assignVariable(r ref, place source.Syntax, v *types.Var) {
	if syntax.IsGlobal(v) {
		w.end(r, Step{Move: StoreGlobal, Target: place.Brief()})
		return
	}
	if move, ok := w.outlives(place.File.Pkg.SyntaxAt(v.Pos()), r.location); ok {
		w.end(r, Step{Move: move, Target: place.Brief()})
		return
	}
	w.variable(r.then(Step{Move: Assign, Target: place.Brief()}), v)
}

// outlives reports whether a variable lasts longer than the memory in h can on
// the stack: each round of a loop, and each call of a closure, reuses that.
func (w *walk) outlives(name source.Syntax, h *location) (Move, bool) {
	if h == nil || !h.allocated.Exists() || !name.Exists() || h.allocated.Declaration() != name.Declaration() {
		return 0, false
	}
	allocated, loops := h.allocated, 0
	for allocated.Function() != name.Function() {
		literal := allocated.Function()
		if !literal.Exists() || literal.Holds(name.Node().Pos()) {
			return 0, false
		}
		call := w.inlinedAt(literal)
		if !call.Exists() {
			return StoreOuterFunc, true
		}
		loops += len(allocated.Loops())
		if allocated = literal; call.Declaration() == name.Declaration() && !literal.Holds(call.Node().Pos()) {
			loops += len(call.Loops()) - len(literal.Loops())
		}
	}
	return StoreOuterLoop, loops+len(allocated.Loops()) > len(name.Loops())
}

func (w *walk) inlinedAt(function source.Syntax) source.Syntax {
	for _, in := range w.inlined {
		if in.Function == function.Node() {
			return in.Call
		}
	}
	return source.Syntax{}
}

// variable goes on at each use of v, which now holds r's value.
func (w *walk) variable(r ref, v types.Object) {
	if r.derefs > maxDerefs || !w.first(visit{variable: v, derefs: r.derefs}) {
		return
	}
	r.variable = v
	name := r.at.File.Pkg.SyntaxAt(v.Pos())
	if !name.Exists() {
		return
	}
	for _, use := range w.Uses(name, v) {
		if use.Edge() != edge.AssignStmt_Lhs {
			w.push(r.moveTo(use))
		}
		for literal := use.Function(); literal.Exists() && !literal.Holds(v.Pos()); literal = literal.Function() {
			w.push(w.capture(r.moveTo(use), v, literal).moveTo(literal))
		}
		for _, loop := range use.Loops() {
			over, isRange := loop.Node().(*ast.RangeStmt)
			if isRange && source.Is[*types.Signature](use.Info().TypeOf(over.X)) && !loop.Holds(v.Pos()) {
				if held := w.capture(r.moveTo(use), v, loop); held.derefs >= 0 && w.first(visit{node: over, derefs: held.derefs}) {
					w.iterate(held, loop)
				}
			}
		}
	}
	if v.(*types.Var).Kind() == types.ResultVar && r.derefs >= 0 {
		w.namedResult(r, name, v)
	}
}

// capture returns the ref of a closure that uses v.
func (w *walk) capture(r ref, v types.Object, closure source.Syntax) ref {
	r = r.then(Step{Move: Capture, Target: v.Name()})
	if !w.notes.Has(r.at.File, v.Pos(), escape.ByValue) || w.notes.Has(r.at.File, v.Pos(), escape.ByReference) {
		r = w.address(r)
	}
	if r.derefs < 0 {
		return r.deref() // a copy leads nowhere
	}
	return r.addrOf(closure)
}

// namedResult blames the next return statement, unless that names v itself.
func (w *walk) namedResult(r ref, name source.Syntax, v types.Object) {
	function := name.Function()
	index := slices.Index(slices.Collect(function.Signature().Results().Variables()), v.(*types.Var))
	for c := range function.Preorder((*ast.ReturnStmt)(nil)) {
		stmt := function.With(c)
		if results := c.Node().(*ast.ReturnStmt).Results; stmt.Function() == function && c.Node().Pos() > r.at.Node().Pos() {
			if len(results) == 0 {
				w.leave(r.moveTo(stmt), function, index)
				return
			} else if id, ok := results[min(index, len(results)-1)].(*ast.Ident); ok && stmt.Info().Uses[id] == v {
				return
			}
		}
	}
	w.leave(r, function, index)
}

// leave passes r's value out through a function's nth result.
func (w *walk) leave(r ref, function source.Syntax, nth int) {
	name := ""
	if decl, ok := function.Node().(*ast.FuncDecl); ok {
		name = decl.Name.Name
	}
	arrive := func(call source.Syntax, inside bool) {
		next := r.then(Step{Move: ReturnInlined, Target: name}).moveTo(call)
		next.nth, next.variable = nth, nil
		if inside {
			next.location = &location{allocated: call, next: r.location.next}
		}
		w.push(next)
	}
	madeInside := r.location != nil && r.location.allocated.Exists() && function.Holds(r.location.allocated.Node().Pos())
	if call := w.inlinedAt(function); call.Exists() {
		arrive(call, madeInside)
		return
	}
	if _, isLiteral := function.Node().(*ast.FuncLit); isLiteral {
		calls, onlyCalled := w.callsOf(function)
		if madeInside || !onlyCalled {
			w.end(r, Step{Move: Return, Target: name})
			return
		}
		for _, call := range calls {
			arrive(call, false)
		}
		return
	}
	w.exits = append(w.exits, exit{steps: r.then(Step{Move: Return, Target: name}).steps, result: &resultFlow{nth, r.derefs}, wrapped: madeInside})
}

// callsOf returns the calls of a function literal, and whether it has no other use.
func (t *Tracer) callsOf(literal source.Syntax) (calls []source.Syntax, only bool) {
	uses := []source.Syntax{literal}
	if v := variableOf(literal); v != nil {
		uses = t.Uses(literal, v)
	}
	for _, use := range uses {
		if use.Outer().Edge() != edge.CallExpr_Fun {
			return nil, false
		}
		calls = append(calls, use.Outer().Up())
	}
	return calls, true
}

// variableOf returns the local variable that is declared with value, or nil.
func variableOf(value source.Syntax) types.Object {
	lhs, _ := syntax.AssignedTo(value.Cursor)
	if name, ok := lhs.(*ast.Ident); ok && value.Function().Exists() {
		return value.Info().Defs[name]
	}
	return nil
}

// StaticValue returns what an expression always stands for: itself, or the
// value of a local variable that is never changed.
func (t *Tracer) StaticValue(s source.Syntax) source.Syntax {
	s = s.Find(ast.Unparen(s.Node().(ast.Expr)))
	id, ok := s.Node().(*ast.Ident)
	if !ok {
		return s
	}
	v, ok := s.Info().Uses[id].(*types.Var)
	if !ok || v.Kind() != types.LocalVar || slices.ContainsFunc(t.Uses(s, v), func(use source.Syntax) bool {
		return use.Edge() == edge.AssignStmt_Lhs || use.Edge() == edge.UnaryExpr_X
	}) {
		return s
	}
	if name := s.File.Pkg.SyntaxAt(v.Pos()); name.Exists() && name.InitialValue().Exists() {
		return t.StaticValue(name.InitialValue())
	}
	return s
}

// selfAssignment reports whether the compiler ignores an assignment because it
// stores no new pointer in an object: p.a = p.b, or p.buf = p.buf[n:].
func selfAssignment(info *types.Info, dst, src ast.Expr) bool {
	base := func(e ast.Expr) ast.Expr {
		switch e := ast.Unparen(e).(type) {
		case *ast.SelectorExpr:
			if info.Selections[e] != nil {
				return e.X
			}
		case *ast.StarExpr:
			return e.X
		case *ast.IndexExpr:
			if !source.Is[*types.Map](info.TypeOf(e.X)) {
				return e.X
			}
		}
		return nil
	}
	if slice, ok := ast.Unparen(src).(*ast.SliceExpr); ok && !source.Is[*types.Array](info.TypeOf(slice.X)) {
		src = slice.X
	}
	a, b := base(dst), base(src)
	return a != nil && b != nil && types.ExprString(a) == types.ExprString(b)
}
