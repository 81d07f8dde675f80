package syntax

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// IsGlobal reports whether an object is declared at package level.
func IsGlobal(obj types.Object) bool { return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() }

// Uses indexes the mentions of objects, by the declaration or file that holds them.
type Uses map[Cursor]map[types.Object][]Cursor

// In returns the mentions of obj below root, in source order. The slice is shared.
func (u Uses) In(root Cursor, info *types.Info, obj types.Object) []Cursor {
	if u[root] == nil {
		u[root] = map[types.Object][]Cursor{}
		for c, id := range Nodes[*ast.Ident](root) {
			if used := info.Uses[id]; used != nil {
				u[root][used] = append(u[root][used], c)
			}
		}
	}
	return u[root][obj]
}

// InitialValue returns the expression that the name at c is paired with on the
// left side of an assignment or declaration.
func InitialValue(c Cursor) (Cursor, bool) {
	kind, i := c.ParentEdge()
	switch parent := c.Parent().Node().(type) {
	case *ast.AssignStmt:
		if kind == edge.AssignStmt_Lhs && len(parent.Lhs) == len(parent.Rhs) {
			return c.Parent().ChildAt(edge.AssignStmt_Rhs, i), true
		}
	case *ast.ValueSpec:
		if len(parent.Names) == len(parent.Values) {
			return c.Parent().ChildAt(edge.ValueSpec_Values, i), true
		}
	}
	return c, false
}

// AssignedTo returns the expression that receives the value at c, in an
// assignment or declaration that pairs its two sides one to one.
func AssignedTo(c Cursor) (ast.Expr, bool) {
	c = Outer(c)
	kind, i := c.ParentEdge()
	switch parent := c.Parent().Node().(type) {
	case *ast.AssignStmt:
		if kind == edge.AssignStmt_Rhs && len(parent.Lhs) == len(parent.Rhs) && (parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE) {
			return parent.Lhs[i], true
		}
	case *ast.ValueSpec:
		if kind == edge.ValueSpec_Values && len(parent.Names) == len(parent.Values) {
			return parent.Names[i], true
		}
	}
	return nil, false
}

// Declares reports whether a top-level declaration gives a name its meaning.
func Declares(decl ast.Decl, name string) bool {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		return decl.Recv == nil && decl.Name.Name == name
	case *ast.GenDecl:
		return slices.ContainsFunc(decl.Specs, func(spec ast.Spec) bool {
			if values, ok := spec.(*ast.ValueSpec); ok {
				return slices.ContainsFunc(values.Names, func(id *ast.Ident) bool { return id.Name == name })
			}
			typ, ok := spec.(*ast.TypeSpec)
			return ok && typ.Name.Name == name
		})
	}
	return false
}

// Mentions reports whether src has the identifier, outside comments and strings.
func Mentions(src []byte, name string) bool {
	if !strings.Contains(string(src), name) {
		return false
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, 0)
	for {
		switch _, tok, text := s.Scan(); {
		case tok == token.EOF:
			return false
		case tok == token.IDENT && text == name:
			return true
		}
	}
}
