package rewrite

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// A supposition is that a variable, which never changes, has a certain length.
// It tells which code the function's own checks then rule out.
type supposition struct {
	unit
	of     *types.Var
	length int64
}

// number returns the value of an integer expression, if it follows.
func (s supposition) number(e ast.Expr) (int64, bool) {
	e = ast.Unparen(e)
	if v := s.local(e); v != nil && s.onlyValue(v) != nil {
		e = ast.Unparen(s.onlyValue(v))
	}
	if s.callee(e) == "len" && s.local(e.(*ast.CallExpr).Args[0]) == s.of {
		return s.length, true
	}
	return s.constInt(e)
}

// decides reports whether a condition must have the given value.
func (s supposition) decides(cond ast.Expr, want bool) bool {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.NOT && s.decides(e.X, !want)
	case *ast.BinaryExpr:
		switch e.Op {
		case token.LAND, token.LOR:
			if want == (e.Op == token.LOR) {
				return s.decides(e.X, want) || s.decides(e.Y, want)
			}
			return s.decides(e.X, want) && s.decides(e.Y, want)
		case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
			x, knowsX := s.number(e.X)
			y, knowsY := s.number(e.Y)
			if text, ok := s.constString(e.Y); ok && text == "" && s.local(e.X) == s.of {
				x, y, knowsX, knowsY = s.length, 0, true, true
			}
			return knowsX && knowsY && constant.Compare(constant.MakeInt64(x), e.Op, constant.MakeInt64(y)) == want
		}
	}
	return false
}

// matches reports whether a case of a switch must, or must not, match.
func (s supposition) matches(tag ast.Expr, clause *ast.CaseClause, want bool) bool {
	count := 0
	for _, e := range clause.List {
		if tag != nil {
			e = &ast.BinaryExpr{X: tag, Op: token.EQL, Y: e}
		}
		if s.decides(e, want) {
			count++
		}
	}
	return count > 0 && (want || count == len(clause.List))
}

// skips reports whether a switch cannot choose one of its cases.
func (s supposition) skips(choice *ast.SwitchStmt, clause *ast.CaseClause) bool {
	for _, other := range choice.Body.List {
		if fallsThrough(other) {
			return false
		}
	}
	return s.matches(choice.Tag, clause, false) || slices.ContainsFunc(choice.Body.List, func(other ast.Stmt) bool {
		return (clause.List == nil || other.Pos() < clause.Pos()) && s.matches(choice.Tag, other.(*ast.CaseClause), true)
	})
}

// stops reports whether control cannot get past a statement.
func (s supposition) stops(n ast.Node) bool {
	guard, ok := n.(*ast.IfStmt)
	if !ok {
		return s.endsPath(n)
	}
	return (s.decides(guard.Cond, false) || s.endsPath(guard.Body)) && (s.decides(guard.Cond, true) || guard.Else != nil && s.stops(guard.Else))
}

// rulesOut reports whether the code at c cannot run.
func (s supposition) rulesOut(c cursor) bool {
	if hasGoto(s.fileOf(c.Node().Pos()).FuncAround(c).Cursor) {
		return false
	}
	for c := range c.Enclosing() {
		if is[*ast.FuncDecl](c.Node()) {
			break
		}
		kind, i := c.ParentEdge()
		switch parent := c.Parent().Node().(type) {
		case *ast.BinaryExpr:
			if kind == edge.BinaryExpr_Y && (parent.Op == token.LAND || parent.Op == token.LOR) && s.decides(parent.X, parent.Op == token.LOR) {
				return true
			}
		case *ast.IfStmt:
			if (kind == edge.IfStmt_Body || kind == edge.IfStmt_Else) && s.decides(parent.Cond, kind == edge.IfStmt_Else) {
				return true
			}
		case *ast.CaseClause:
			if choice, ok := c.Parent().Parent().Parent().Node().(*ast.SwitchStmt); ok && kind == edge.CaseClause_Body && s.skips(choice, parent) {
				return true
			}
		}
		if inBlock(c) && slices.ContainsFunc(statementsOf(c.Parent().Node())[:i], func(stmt ast.Stmt) bool { return s.stops(stmt) }) {
			return true
		}
	}
	return false
}
