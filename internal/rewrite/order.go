package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
)

// effectsAt returns the effects that e would have in the place of at, where
// earlier code may show that a pointer is not nil or an index is in range.
func (u unit) effectsAt(e ast.Node, at cursor) effect {
	return u.effectsBy(e, func(c cursor) effect {
		does := u.ownEffect(c)
		switch n := c.Node().(type) {
		case *ast.SelectorExpr:
			if u.derefs(n) && u.notNil(u.local(n.X), at) {
				does &^= panics
			}
		case *ast.IndexExpr:
			if u.inRange(n, at) {
				does &^= panics
			}
		}
		return does
	})
}

// derefs reports whether sel selects a field of what a local variable points to.
func (u unit) derefs(sel *ast.SelectorExpr) bool {
	s := u.info.Selections[sel]
	return s != nil && s.Kind() == types.FieldVal && len(s.Index()) == 1 && s.Indirect() && u.local(sel.X) != nil
}

// settled reports whether a local variable keeps its first value.
func (u unit) settled(v *types.Var) bool {
	return v != nil && !u.volatile(v) && !u.assignedIn(v, v.Pos(), v.Parent().End())
}

// notNil reports whether the pointer v has been followed on every way to at.
func (u unit) notNil(v *types.Var, at cursor) bool {
	if !u.settled(v) || hasGoto(funcOf(at)) {
		return false
	}
	if address, ok := u.initializer(v).(*ast.UnaryExpr); ok && address.Op == token.AND {
		return true
	}
	for _, use := range u.uses(v) {
		sel, ok := use.Parent().Node().(*ast.SelectorExpr)
		if !ok || !u.derefs(sel) || sel.End() > at.Node().Pos() || funcOf(use) != funcOf(at) {
			continue
		}
		stmt, ok := statementOf(use)
		if !ok || !stmt.Parent().Contains(at) || !alwaysEvaluated(use, stmt) || u.mayBeSkipped(use.Parent()) {
			continue
		}
		if !stmt.Contains(at) || inBodyOf(at, stmt) {
			return true
		}
	}
	return false
}

// mayBeSkipped reports whether the expression at c may be only looked at for
// its type, as in len or range of an array.
func (u unit) mayBeSkipped(c cursor) bool {
	for c := range c.Enclosing() {
		if e, ok := c.Node().(ast.Expr); ok && (u.info.Types[e].Value != nil || is[*types.Array](pointee(u.under(e)).Underlying())) {
			return true
		}
	}
	return false
}

func inBodyOf(c, stmt cursor) bool {
	for block := range c.Enclosing((*ast.BlockStmt)(nil)) {
		if block.Parent() == stmt {
			return true
		}
	}
	return false
}

// inRange reports whether xs[i] is in the body of "for i := range xs".
func (u unit) inRange(index *ast.IndexExpr, at cursor) bool {
	if !is[*types.Slice](u.under(index.X)) || !u.settled(u.local(index.X)) || !u.settled(u.local(index.Index)) {
		return false
	}
	for _, loop := range loopsAround(at) {
		r, ok := loop.Node().(*ast.RangeStmt)
		if ok && r.Tok == token.DEFINE && u.samePath(r.X, index.X) && u.samePath(r.Key, index.Index) {
			return true
		}
	}
	return false
}

// alwaysEvaluated reports whether c is evaluated exactly once when a statement
// around it runs, before any block of that statement.
func alwaysEvaluated(c, stmt cursor) bool {
	for ; c != stmt; c = c.Parent() {
		switch role(c) {
		case edge.BinaryExpr_Y:
			if op := c.Parent().Node().(*ast.BinaryExpr).Op; op == token.LAND || op == token.LOR {
				return false
			}
		case edge.IfStmt_Body, edge.IfStmt_Else, edge.ForStmt_Cond, edge.ForStmt_Post, edge.ForStmt_Body,
			edge.RangeStmt_Key, edge.RangeStmt_Value, edge.RangeStmt_Body, edge.SwitchStmt_Body,
			edge.TypeSwitchStmt_Body, edge.SelectStmt_Body, edge.FuncLit_Body:
			return false
		}
	}
	return true
}

// movableUp returns the statement that holds c, if evaluating c just before
// that statement changes nothing.
func (u unit) movableUp(c cursor) (cursor, bool) {
	stmt, ok := statementOf(c)
	if !ok || !alwaysEvaluated(c, stmt) || !u.visibleAt(c.Node(), stmt.Node().Pos()) {
		return stmt, false
	}
	does := u.effectsAt(c.Node(), stmt)
	for at := c; at != stmt; at = at.Parent() {
		for before, ok := at.PrevSibling(); ok; before, ok = before.PrevSibling() {
			if is[ast.Stmt](before.Node()) {
				return stmt, false
			}
			if role(before) == edge.CallExpr_Fun && u.callee(before.Parent().Node()) != "" && u.onlyNames(before.Node()) {
				continue
			}
			if other := u.effectsAt(before.Node(), stmt); does != 0 && other&^reads != 0 || does&(stores|acts) != 0 && other != 0 {
				return stmt, false
			}
		}
	}
	return stmt, true
}

// onlyNames reports whether the function of a call is f, pkg.F or x.M, for a
// variable x that is not an interface and that no call can replace.
func (u unit) onlyNames(fun ast.Node) bool {
	sel, ok := fun.(*ast.SelectorExpr)
	if !ok || u.info.Selections[sel] == nil {
		return true
	}
	v := u.local(sel.X)
	return v != nil && (isTextBuffer(v.Type()) || isTextBuffer(pointee(v.Type())) && !u.volatile(v))
}

// overtaken returns a call that could run before e, though it comes later in
// the statement, if e were no longer the argument of a call. Go orders calls
// among themselves, but not against reading a variable.
func (u unit) overtaken(e ast.Expr) ast.Node {
	at := u.cursorOf(e)
	exposed := effect(0)
	at.Inspect(nil, func(c cursor) bool {
		if _, converts := u.conversion(c.Node()); is[*ast.CallExpr](c.Node()) && !converts && !is[*types.Builtin](u.calleeObject(c.Node())) {
			return false
		}
		exposed |= u.ownEffect(c)
		return true
	})
	if exposed == 0 && !hasReferences(u.info.TypeOf(e)) {
		return nil
	}
	return u.laterAction(at)
}

// laterAction returns what may change something after at, in its statement.
func (u unit) laterAction(at cursor) ast.Node {
	for ; !is[ast.Stmt](at.Node()); at = at.Parent() {
		for later, ok := at.NextSibling(); ok && !is[ast.Stmt](later.Node()); later, ok = later.NextSibling() {
			if !u.pure(later.Node()) {
				return later.Node()
			}
		}
	}
	return nil
}

func (u unit) calleeObject(n ast.Node) types.Object {
	if id, ok := ast.Unparen(n.(*ast.CallExpr).Fun).(*ast.Ident); ok {
		return u.info.Uses[id]
	}
	return nil
}

// runsLater reports whether the call at c is that of a go or defer statement,
// which evaluates the operands long before the call uses them.
func runsLater(c cursor) bool { return role(c) == edge.GoStmt_Call || role(c) == edge.DeferStmt_Call }
