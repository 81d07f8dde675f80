package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
)

// EffectsAt returns the effects that e would have in the place of at, where
// earlier code may show that a pointer is not nil or an index is in range.
func (p Package) EffectsAt(e ast.Node, at syntax.Cursor) Effect {
	return p.EffectsBy(e, func(c syntax.Cursor) Effect {
		does := p.OwnEffect(c)
		switch n := c.Node().(type) {
		case *ast.SelectorExpr:
			if p.Derefs(n) && p.NotNil(p.Local(n.X), at) {
				does &^= Panics
			}
		case *ast.IndexExpr:
			if p.inRange(n, at) {
				does &^= Panics
			}
		}
		return does
	})
}

// Derefs reports whether sel selects a field of what a local variable points to.
func (p Package) Derefs(sel *ast.SelectorExpr) bool {
	s := p.Info.Selections[sel]
	return s != nil && s.Kind() == types.FieldVal && len(s.Index()) == 1 && s.Indirect() && p.Local(sel.X) != nil
}

// AssignedOnce reports whether a local variable keeps its first value.
func (p Package) AssignedOnce(v *types.Var) bool {
	return v != nil && !p.Volatile(v) && !p.AssignedIn(v, v.Pos(), v.Parent().End())
}

// NotNil reports whether the pointer v has been followed on every way to at.
func (p Package) NotNil(v *types.Var, at syntax.Cursor) bool {
	if !p.AssignedOnce(v) || syntax.HasGoto(syntax.FuncOf(at)) {
		return false
	}
	if address, ok := p.Initializer(v).(*ast.UnaryExpr); ok && address.Op == token.AND {
		return true
	}
	for _, use := range p.Uses(v) {
		sel, ok := use.Parent().Node().(*ast.SelectorExpr)
		if !ok || !p.Derefs(sel) || sel.End() > at.Node().Pos() || syntax.FuncOf(use) != syntax.FuncOf(at) {
			continue
		}
		stmt, ok := syntax.StatementOf(use)
		if !ok || !stmt.Parent().Contains(at) || !syntax.AlwaysEvaluated(use, stmt) || p.mayBeSkipped(use.Parent()) {
			continue
		}
		inBody := func(child syntax.Cursor) bool { return syntax.Is[*ast.BlockStmt](child.Node()) && child.Contains(at) }
		if !stmt.Contains(at) || slices.ContainsFunc(slices.Collect(stmt.Children()), inBody) {
			return true
		}
	}
	return false
}

// mayBeSkipped reports whether the expression at c may be only looked at for
// its type, as in len or range of an array.
func (p Package) mayBeSkipped(c syntax.Cursor) bool {
	for c := range c.Enclosing() {
		if e, ok := c.Node().(ast.Expr); ok && (p.Info.Types[e].Value != nil || syntax.Is[*types.Array](syntax.Pointee(p.Under(e)).Underlying())) {
			return true
		}
	}
	return false
}

// inRange reports whether xs[i] is in the body of "for i := range xs".
func (p Package) inRange(index *ast.IndexExpr, at syntax.Cursor) bool {
	if !syntax.Is[*types.Slice](p.Under(index.X)) || !p.AssignedOnce(p.Local(index.X)) || !p.AssignedOnce(p.Local(index.Index)) {
		return false
	}
	for _, loop := range syntax.LoopsAround(at) {
		r, ok := loop.Node().(*ast.RangeStmt)
		if ok && r.Tok == token.DEFINE && p.SamePath(r.X, index.X) && p.SamePath(r.Key, index.Index) {
			return true
		}
	}
	return false
}

// MovableUp returns the statement that holds c, if evaluating c just before
// that statement changes nothing.
func (p Package) MovableUp(c syntax.Cursor) (syntax.Cursor, bool) {
	stmt, ok := syntax.StatementOf(c)
	if !ok || !syntax.AlwaysEvaluated(c, stmt) || !p.VisibleAt(c.Node(), stmt.Node().Pos()) {
		return stmt, false
	}
	does := p.EffectsAt(c.Node(), stmt)
	for at := c; at != stmt; at = at.Parent() {
		for before, ok := at.PrevSibling(); ok; before, ok = before.PrevSibling() {
			if syntax.Is[ast.Stmt](before.Node()) {
				return stmt, false
			}
			if before.ParentEdgeKind() == edge.CallExpr_Fun && p.Callee(before.Parent().Node()) != "" && p.onlyNames(before.Node()) {
				continue
			}
			if other := p.EffectsAt(before.Node(), stmt); does != 0 && other&^Reads != 0 || does&(Stores|Acts) != 0 && other != 0 {
				return stmt, false
			}
		}
	}
	return stmt, true
}

// onlyNames reports whether the function of a call is f, pkg.F or x.M, for a
// variable x that is not an interface and that no call can replace.
func (p Package) onlyNames(fun ast.Node) bool {
	sel, ok := fun.(*ast.SelectorExpr)
	if !ok || p.Info.Selections[sel] == nil {
		return true
	}
	v := p.Local(sel.X)
	return v != nil && (stdlib.IsTextBuffer(v.Type()) || stdlib.IsTextBuffer(syntax.Pointee(v.Type())) && !p.Volatile(v))
}

// ReorderedCall returns a call that could run before e, though it comes later in
// the statement, if e were no longer the argument of a call. Go orders calls
// among themselves, but not against reading a variable.
func (p Package) ReorderedCall(e ast.Expr) ast.Node {
	at := p.CursorOf(e)
	exposed := Effect(0)
	at.Inspect(nil, func(c syntax.Cursor) bool {
		if _, converts := p.Conversion(c.Node()); syntax.Is[*ast.CallExpr](c.Node()) && !converts && !syntax.Is[*types.Builtin](p.CalleeObject(c.Node())) {
			return false
		}
		exposed |= p.OwnEffect(c)
		return true
	})
	if exposed == 0 && !syntax.HasReferences(p.Info.TypeOf(e)) {
		return nil
	}
	return p.LaterAction(at)
}

// LaterAction returns what may change something after at, in its statement.
func (p Package) LaterAction(at syntax.Cursor) ast.Node {
	for ; !syntax.Is[ast.Stmt](at.Node()); at = at.Parent() {
		for later, ok := at.NextSibling(); ok && !syntax.Is[ast.Stmt](later.Node()); later, ok = later.NextSibling() {
			if !p.Pure(later.Node()) {
				return later.Node()
			}
		}
	}
	return nil
}

func (p Package) CalleeObject(n ast.Node) types.Object {
	if id, ok := ast.Unparen(n.(*ast.CallExpr).Fun).(*ast.Ident); ok {
		return p.Info.Uses[id]
	}
	return nil
}

// RoomBefore returns the statement before which e, a part of the expression at
// c, can be evaluated instead. It never leaves a condition that guards it.
func (p Package) RoomBefore(c syntax.Cursor, e ast.Expr) (syntax.Cursor, bool) {
	stmt, ok := syntax.StatementOf(c)
	if !ok || !syntax.AlwaysEvaluated(c, stmt) {
		return stmt, false
	}
	if p.Effects(e) == 0 {
		return stmt, p.Invariant(e, stmt.Node())
	}
	// Otherwise e must be the first thing that the statement does.
	for ; c != stmt; c = c.Parent() {
		switch parent := c.Parent().Node().(type) {
		case *ast.IfStmt, *ast.RangeStmt:
			first := c.ParentEdgeKind() == edge.RangeStmt_X || c.ParentEdgeKind() == edge.IfStmt_Init || c.ParentEdgeKind() == edge.IfStmt_Cond && parent.(*ast.IfStmt).Init == nil
			return stmt, first && c.Parent() == stmt
		case ast.Expr, *ast.ReturnStmt, *ast.AssignStmt, *ast.ExprStmt:
		default:
			return stmt, false
		}
		for sibling := range c.Parent().Children() {
			if sibling != c && syntax.Is[ast.Expr](sibling.Node()) && p.Effects(sibling.Node()) != 0 {
				return stmt, false
			}
		}
	}
	return stmt, true
}
