package facts

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/cfg"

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

// RulesOut reports whether the code at c cannot run.
func (s Assumption) RulesOut(c syntax.Cursor) bool {
	for at := range c.Enclosing() {
		switch at.ParentEdgeKind() {
		case edge.BinaryExpr_Y: // the graph has no edges for && and ||
			if e := at.Parent().Node().(*ast.BinaryExpr); (e.Op == token.LAND || e.Op == token.LOR) && s.Decides(e.X, e.Op == token.LOR) {
				return true
			}
		case edge.FuncLit_Body, edge.FuncDecl_Body:
			graph := cfg.New(at.Node().(*ast.BlockStmt), func(call *ast.CallExpr) bool { return s.Callee(call) != "panic" })
			reached := map[*cfg.Block]bool{}
			s.reach(graph.Blocks[0], reached)
			if slices.ContainsFunc(graph.Blocks, func(b *cfg.Block) bool {
				return !reached[b] && slices.ContainsFunc(b.Nodes, func(n ast.Node) bool { return syntax.Within(c.Node().Pos(), n) })
			}) {
				return true
			}
		}
	}
	return false
}

// reach marks the blocks that control can get to from b.
func (s Assumption) reach(b *cfg.Block, reached map[*cfg.Block]bool) {
	reached[b] = true
	var cond ast.Expr
	if len(b.Succs) == 2 && len(b.Nodes) > 0 {
		last, _ := b.Nodes[len(b.Nodes)-1].(ast.Expr)
		switch taken := b.Succs[0].Stmt.(type) {
		case *ast.IfStmt:
			cond = taken.Cond
		case *ast.CaseClause:
			if choice, ok := s.CursorOf(taken).Parent().Parent().Node().(*ast.SwitchStmt); ok && choice.Tag != nil {
				cond = &ast.BinaryExpr{X: choice.Tag, Op: token.EQL, Y: last}
			} else if ok {
				cond = last
			}
		}
	}
	for i, next := range b.Succs {
		// The first successor is for a true condition.
		if !reached[next] && !s.Decides(cond, i == 1) {
			s.reach(next, reached)
		}
	}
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
