package inputs

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/unheap/unheap/internal/verify/same/change"
)

// usage is what the user's code says about which values are fair to pass.
type usage struct {
	// nilable holds the types that the old code compares with nil, by key.
	nilable map[string]bool
	// derived holds the fields that the code computes. The others are options.
	derived map[*types.Var]bool
	// asserted holds the types in assertions and type switches, and errors the
	// packages' variables of type error that the code names.
	asserted []types.Type
	errors   []*types.Var
}

func findUsage(c *change.Change) usage {
	u := usage{nilable: map[string]bool{}, derived: map[*types.Var]bool{}}
	for _, unit := range c.Old.Units {
		info := unit.File.Pkg.Info
		for n := range ast.Preorder(unit.Node) {
			if e, ok := n.(*ast.BinaryExpr); ok && info.Types[e.Y].IsNil() && info.TypeOf(e.X) != nil {
				u.nilable[key(info.TypeOf(e.X))] = true
			}
		}
	}
	for _, unit := range c.New.Units {
		for n := range ast.Preorder(unit.Node) {
			u.add(unit.File.Pkg.Info, n, len(unit.Reaches) > 0)
		}
	}
	return u
}

func (u *usage) add(info *types.Info, n ast.Node, reaches bool) {
	derive := func(target, value ast.Expr) {
		if sel, ok := target.(*ast.SelectorExpr); ok {
			target = sel.Sel
		}
		if id, ok := target.(*ast.Ident); ok && (value == nil || info.Types[value].Value == nil) {
			if field, ok := info.Uses[id].(*types.Var); ok && field.IsField() {
				u.derived[field.Origin()] = true
			}
		}
	}
	switch n := n.(type) {
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			if n.Tok == token.ASSIGN && len(n.Lhs) == len(n.Rhs) {
				derive(target, n.Rhs[i])
			} else {
				derive(target, nil)
			}
		}
	case *ast.IncDecStmt:
		derive(n.X, nil)
	case *ast.KeyValueExpr:
		derive(n.Key, n.Value)
	case *ast.TypeAssertExpr:
		if n.Type != nil && reaches {
			u.asserted = append(u.asserted, info.TypeOf(n.Type))
		}
	case *ast.CaseClause:
		for _, e := range n.List {
			if info.Types[e].IsType() && reaches {
				u.asserted = append(u.asserted, info.TypeOf(e))
			}
		}
	case *ast.Ident:
		if v, ok := info.ObjectOf(n).(*types.Var); ok && v.Kind() == types.PackageVar && v.Exported() && types.Implements(v.Type(), errorType.Underlying().(*types.Interface)) {
			u.errors = append(u.errors, v)
		}
	}
}
