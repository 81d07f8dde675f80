package facts

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/syntax"
)

// An Assumption is that a variable, which never changes, has a certain length.
// It tells which code the function's own checks then rule out.
type Assumption struct {
	Package
	Var    *types.Var
	Length int64
}

// number returns the value of an integer expression, if it follows.
func (s Assumption) number(e ast.Expr) (int64, bool) {
	e = ast.Unparen(e)
	if v := s.Local(e); v != nil && s.OnlyValue(v) != nil {
		e = ast.Unparen(s.OnlyValue(v))
	}
	if s.Callee(e) == "len" && s.Local(e.(*ast.CallExpr).Args[0]) == s.Var {
		return s.Length, true
	}
	return s.ConstInt(e)
}

// Decides reports whether a condition must have the given value.
func (s Assumption) Decides(cond ast.Expr, want bool) bool {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.NOT && s.Decides(e.X, !want)
	case *ast.BinaryExpr:
		switch e.Op {
		case token.LAND, token.LOR:
			if want == (e.Op == token.LOR) {
				return s.Decides(e.X, want) || s.Decides(e.Y, want)
			}
			return s.Decides(e.X, want) && s.Decides(e.Y, want)
		case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
			x, knowsX := s.number(e.X)
			y, knowsY := s.number(e.Y)
			if text, ok := s.ConstString(e.Y); ok && text == "" && s.Local(e.X) == s.Var {
				x, y, knowsX, knowsY = s.Length, 0, true, true
			}
			return knowsX && knowsY && constant.Compare(constant.MakeInt64(x), e.Op, constant.MakeInt64(y)) == want
		}
	}
	return false
}

// matches reports whether a case of a switch must, or must not, match.
func (s Assumption) matches(tag ast.Expr, clause *ast.CaseClause, want bool) bool {
	count := 0
	for _, e := range clause.List {
		if tag != nil {
			e = &ast.BinaryExpr{X: tag, Op: token.EQL, Y: e}
		}
		if s.Decides(e, want) {
			count++
		}
	}
	return count > 0 && (want || count == len(clause.List))
}

// skips reports whether a switch cannot choose one of its cases.
func (s Assumption) skips(choice *ast.SwitchStmt, clause *ast.CaseClause) bool {
	for _, other := range choice.Body.List {
		if syntax.FallsThrough(other) {
			return false
		}
	}
	return s.matches(choice.Tag, clause, false) || slices.ContainsFunc(choice.Body.List, func(other ast.Stmt) bool {
		return (clause.List == nil || other.Pos() < clause.Pos()) && s.matches(choice.Tag, other.(*ast.CaseClause), true)
	})
}

// stops reports whether control cannot get past a statement.
func (s Assumption) stops(n ast.Node) bool {
	guard, ok := n.(*ast.IfStmt)
	if !ok {
		return s.EndsPath(n)
	}
	return (s.Decides(guard.Cond, false) || s.EndsPath(guard.Body)) && (s.Decides(guard.Cond, true) || guard.Else != nil && s.stops(guard.Else))
}

// RulesOut reports whether the code at c cannot run.
func (s Assumption) RulesOut(c syntax.Cursor) bool {
	if syntax.HasGoto(s.FileOf(c.Node().Pos()).FuncAround(c).Cursor) {
		return false
	}
	for c := range c.Enclosing() {
		if syntax.Is[*ast.FuncDecl](c.Node()) {
			break
		}
		kind, i := c.ParentEdge()
		switch parent := c.Parent().Node().(type) {
		case *ast.BinaryExpr:
			if kind == edge.BinaryExpr_Y && (parent.Op == token.LAND || parent.Op == token.LOR) && s.Decides(parent.X, parent.Op == token.LOR) {
				return true
			}
		case *ast.IfStmt:
			if (kind == edge.IfStmt_Body || kind == edge.IfStmt_Else) && s.Decides(parent.Cond, kind == edge.IfStmt_Else) {
				return true
			}
		case *ast.CaseClause:
			if choice, ok := c.Parent().Parent().Parent().Node().(*ast.SwitchStmt); ok && kind == edge.CaseClause_Body && s.skips(choice, parent) {
				return true
			}
		}
		if syntax.InBlock(c) && slices.ContainsFunc(syntax.StatementsOf(c.Parent().Node())[:i], func(stmt ast.Stmt) bool { return s.stops(stmt) }) {
			return true
		}
	}
	return false
}

// StepOf returns what a statement adds to i, or 0.
func (p Package) StepOf(post ast.Stmt, i *types.Var) int64 {
	signs := map[token.Token]int64{token.INC: 1, token.DEC: -1, token.ADD_ASSIGN: 1, token.SUB_ASSIGN: -1}
	switch post := post.(type) {
	case *ast.IncDecStmt:
		if p.Local(post.X) == i {
			return signs[post.Tok]
		}
	case *ast.AssignStmt:
		if rest, n := p.Linear(post.Rhs[0]); p.Local(post.Lhs[0]) == i && rest == nil && n > 0 {
			return signs[post.Tok] * n
		}
	}
	return 0
}

// Linear splits an integer into an expression, or nil, and a small literal. A
// named constant stays in the expression.
func (p Package) Linear(e ast.Expr) (ast.Expr, int64) {
	if e == nil {
		return nil, 0
	}
	e = ast.Unparen(e)
	if value := p.LiteralOf(e); value != nil {
		if n, ok := constant.Int64Val(constant.ToInt(value)); ok && -Unbounded < n && n < Unbounded {
			return nil, n
		}
	}
	// In a narrower type the sum could wrap around.
	if sum, ok := e.(*ast.BinaryExpr); ok && types.Identical(p.Info.TypeOf(e), types.Typ[types.Int]) {
		if rest, n := p.Linear(sum.Y); rest == nil && sum.Op == token.ADD {
			return sum.X, n
		} else if rest == nil && sum.Op == token.SUB {
			return sum.X, -n
		}
	}
	return e, 0
}

// MeasuredBy returns x, if e is len(x) or a fraction of it.
func (p Package) MeasuredBy(e ast.Expr) ast.Expr {
	e = ast.Unparen(e)
	if operand, ok := p.Conversion(e); ok && types.Identical(p.Under(e), types.Typ[types.Int]) {
		return p.MeasuredBy(operand)
	}
	if v := p.Local(e); v != nil && p.OnlyValue(v) != nil {
		return p.MeasuredBy(p.OnlyValue(v))
	}
	if quotient, ok := e.(*ast.BinaryExpr); ok && quotient.Op == token.QUO {
		if n, _ := p.ConstInt(quotient.Y); n > 0 {
			return p.MeasuredBy(quotient.X)
		}
	}
	if p.Callee(e) != "len" {
		return nil
	}
	list := e.(*ast.CallExpr).Args[0]
	if slice, ok := p.Under(list).(*types.Slice); ok && IsEmptyType(slice.Elem()) {
		return nil
	}
	return list
}

// IsLength reports whether e is not negative, and bounded by memory or by its type.
func (p Package) IsLength(e ast.Expr) bool {
	if operand, ok := p.Conversion(ast.Unparen(e)); ok && types.Identical(p.Under(e), types.Typ[types.Int]) {
		e = operand
	}
	return syntax.FitsInt32(p.Under(e)) && syntax.IsBasic(p.Under(e), types.IsUnsigned) || p.MeasuredBy(e) != nil
}

// IsEmptyType reports whether a t takes no memory.
func IsEmptyType(t types.Type) bool {
	array, ok := t.Underlying().(*types.Array)
	return ok && array.Len() == 0 || !syntax.Contains(t, func(types.Type) bool { return true })
}

const (
	MaxWeight = 64
	Unbounded = 1 << 24 // the weight of any integer, and the largest constant
)

// LengthCall returns the len(x) around the x at c.
func (p Package) LengthCall(c syntax.Cursor) (syntax.Cursor, bool) {
	c = syntax.Outer(c).Parent()
	return c, p.Callee(c.Node()) == "len"
}
