// Package syntax is the toolkit for syntax trees and types. It needs no loaded program.
package syntax

import (
	"go/ast"
	"go/parser"
	"go/token"
	"iter"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

type Cursor = inspector.Cursor

// Is reports whether a node, type or object has the dynamic type T.
func Is[T any](x any) bool {
	_, ok := x.(T)
	return ok
}

// Nodes yields the nodes of type N at or below root, in source order.
func Nodes[N ast.Node](root Cursor) iter.Seq2[Cursor, N] {
	return func(yield func(Cursor, N) bool) {
		var kind N
		for c := range root.Preorder(kind) {
			if !yield(c, c.Node().(N)) {
				return
			}
		}
	}
}

// Within reports whether pos lies in n.
func Within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

// Outer returns an expression with the parentheses around it.
func Outer(c Cursor) Cursor {
	for Is[*ast.ParenExpr](c.Parent().Node()) {
		c = c.Parent()
	}
	return c
}

// InBlock reports whether c is one of a list of statements.
func InBlock(c Cursor) bool {
	switch c.ParentEdgeKind() {
	case edge.BlockStmt_List:
		return !Is[*ast.CaseClause](c.Node()) && !Is[*ast.CommClause](c.Node())
	case edge.CaseClause_Body, edge.CommClause_Body:
		return true
	}
	return false
}

// StatementOf returns the innermost statement of a block that holds c.
func StatementOf(c Cursor) (Cursor, bool) {
	for c := range c.Enclosing() {
		if InBlock(c) {
			return c, true
		}
	}
	return c, false
}

// FuncOf returns the innermost function literal or declaration around c.
func FuncOf(c Cursor) Cursor {
	for fn := range c.Parent().Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		return fn
	}
	return c
}

// LoopsAround returns the loops of c's own function that repeat c, the
// innermost first. A range statement assigns its key and value in every round.
func LoopsAround(c Cursor) []Cursor {
	var loops []Cursor
	for c := range c.Enclosing() {
		switch c.ParentEdgeKind() {
		case edge.FuncLit_Body, edge.FuncLit_Type:
			return loops
		case edge.RangeStmt_Key, edge.RangeStmt_Value, edge.RangeStmt_Body, edge.ForStmt_Body, edge.ForStmt_Cond, edge.ForStmt_Post:
			loops = append(loops, c.Parent())
		}
	}
	return loops
}

// LoopBody returns the body of a for or range statement.
func LoopBody(loop Cursor) Cursor {
	body, _ := loop.LastChild()
	return body
}

// HasGoto reports whether control can move in ways that the nesting of
// statements does not show.
func HasGoto(root Cursor) bool {
	for _, branch := range Nodes[*ast.BranchStmt](root) {
		if branch.Tok == token.GOTO {
			return true
		}
	}
	return false
}

func ExprAt(c Cursor) ast.Expr {
	e, _ := c.Node().(ast.Expr)
	return e
}

// AppendCalls adds the calls that some expressions are arguments of.
func AppendCalls(calls []Cursor, arguments ...Cursor) []Cursor {
	for _, arg := range arguments {
		if arg.ParentEdgeKind() == edge.SelectorExpr_X && arg.Parent().ParentEdgeKind() != edge.CallExpr_Fun {
			arg = arg.Parent() // as in &hdr.Size
		}
		if arg = AroundSliced(arg); arg.ParentEdgeKind() == edge.CallExpr_Args && !slices.Contains(calls, arg.Parent()) {
			calls = append(calls, arg.Parent())
		}
	}
	return calls
}

// A Span is a stretch of source that is not one node.
type Span struct{ From, To token.Pos }

func (s Span) Pos() token.Pos { return s.From }

func (s Span) End() token.Pos { return s.To }

// Sliced returns the x of x[i:j] or &x.
func Sliced(e ast.Expr) ast.Expr {
	switch e := ast.Unparen(e).(type) {
	case *ast.SliceExpr:
		return Sliced(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return Sliced(e.X)
		}
	}
	return e
}

// AroundSliced is the inverse of Sliced: it returns the x[i:j] or &x around an x.
func AroundSliced(c Cursor) Cursor {
	for c = Outer(c); c.ParentEdgeKind() == edge.SliceExpr_X || c.ParentEdgeKind() == edge.UnaryExpr_X && c.Parent().Node().(*ast.UnaryExpr).Op == token.AND; {
		c = Outer(c.Parent())
	}
	return c
}

// RunsLater reports whether the call at c is that of a go or defer statement,
// which evaluates the operands long before the call uses them.
func RunsLater(c Cursor) bool {
	return c.ParentEdgeKind() == edge.GoStmt_Call || c.ParentEdgeKind() == edge.DeferStmt_Call
}

// Parenthesize puts parentheses around an expression, unless it binds at least
// as tightly as precedence.
func Parenthesize(expr string, precedence int) string {
	if PrecedenceOf(expr) < precedence {
		return "(" + expr + ")"
	}
	return expr
}

func PrecedenceOf(expr string) int {
	e, err := parser.ParseExpr(expr)
	if err != nil {
		return token.LowestPrec
	}
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return e.Op.Precedence()
	case *ast.UnaryExpr, *ast.StarExpr:
		return token.UnaryPrec
	}
	return token.HighestPrec
}
