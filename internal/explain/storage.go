package explain

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"

	"github.com/unheap/unheap/internal/code/source"
)

// Variable returns the variable or field that an expression names, perhaps behind &, or nil.
func Variable(s source.Syntax) *types.Var {
	if !s.Exists() {
		return nil
	}
	e, _ := s.Node().(ast.Expr)
	if address, ok := ast.Unparen(e).(*ast.UnaryExpr); ok && address.Op == token.AND {
		e = address.X
	}
	name, _ := ast.Unparen(e).(*ast.Ident)
	if sel, ok := ast.Unparen(e).(*ast.SelectorExpr); ok {
		name = sel.Sel
	}
	if v, ok := s.Info().ObjectOf(name).(*types.Var); ok {
		return v.Origin()
	}
	return nil
}

// Root returns the x of an expression such as &x.f[i].g.
func Root(s source.Syntax) source.Syntax {
	var inner ast.Expr
	switch n := s.Node().(type) {
	case *ast.SelectorExpr:
		if s.Info().Selections[n] == nil {
			return s
		}
		inner = n.X
	case *ast.IndexExpr:
		inner = n.X
	case *ast.SliceExpr:
		inner = n.X
	case *ast.StarExpr:
		inner = n.X
	case *ast.ParenExpr:
		inner = n.X
	case *ast.UnaryExpr:
		inner = n.X
	default:
		return s
	}
	return Root(s.Find(inner))
}

// Assignments yields the two sides of each assignment, in its package, to the
// variable or field that an expression names. Those of tests count only for tests.
func Assignments(to source.Syntax) iter.Seq2[source.Syntax, source.Syntax] {
	return func(yield func(target, value source.Syntax) bool) {
		for stmt := range InPackage(to, (*ast.AssignStmt)(nil)) {
			n := stmt.Node().(*ast.AssignStmt)
			for i := range min(len(n.Lhs), len(n.Rhs)) {
				if target := stmt.Find(n.Lhs[i]); sameStorage(to, target) && !yield(target, stmt.Find(n.Rhs[i])) {
					return
				}
			}
		}
	}
}

// InPackage yields the nodes of one type in the package of s. Those of tests count only for tests.
func InPackage(s source.Syntax, kind ast.Node) iter.Seq[source.Syntax] {
	return func(yield func(source.Syntax) bool) {
		for _, file := range s.File.Pkg.Files() {
			if file.IsTest() && !s.File.IsTest() {
				continue
			}
			for c := range file.Cursor.Preorder(kind) {
				if !yield(source.Syntax{File: file, Cursor: c}) {
					return
				}
			}
		}
	}
}

// sameStorage reports whether two expressions name one variable or field. Two of the
// form *p count as one if p is the same, or if they have the same named type.
func sameStorage(a, b source.Syntax) bool {
	pointer := func(s source.Syntax) source.Syntax {
		e, _ := s.Node().(ast.Expr)
		if star, ok := ast.Unparen(e).(*ast.StarExpr); ok {
			return s.Find(star.X)
		}
		return source.Syntax{}
	}
	if p, q := pointer(a), pointer(b); p.Exists() && q.Exists() {
		x, _ := a.Type().(*types.Named)
		y, _ := b.Type().(*types.Named)
		return x != nil && y != nil && x.Origin() == y.Origin() || sameStorage(p, q)
	}
	return Variable(a) != nil && Variable(a) == Variable(b)
}
