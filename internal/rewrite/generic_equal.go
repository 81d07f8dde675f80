package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// equalWithoutReflect replaces reflect.DeepEqual(x, y).
func (c *change) equalWithoutReflect(at cursor, x, y ast.Expr) error {
	t := c.info.TypeOf(x)
	if !types.Identical(t, c.info.TypeOf(y)) {
		return declinef("%s and %s have different types", c.brief(x), c.brief(y))
	}
	left, right := c.operand(x, token.EQL.Precedence()+1), c.operand(y, token.EQL.Precedence()+1)
	pkg := ""
	switch under := t.Underlying().(type) {
	case *types.Slice:
		if shallow(under.Elem()) {
			pkg = "slices"
		}
	case *types.Map:
		if shallow(under.Key()) && shallow(under.Elem()) {
			pkg = "maps"
		}
	}
	text, opposite := left+" == "+right, left+" != "+right
	switch {
	case is[*ast.CompositeLit](x) || is[*ast.CompositeLit](y):
		return declinef("a literal cannot be compared in every context")
	case pkg != "" && c.pure(x) && c.pure(y) && !is[*ast.CallExpr](x) && !is[*ast.CallExpr](y):
		c.needs("go1.21", "package "+pkg)
		equal := c.std(pkg, "Equal") + "(" + c.argumentList(x, y) + ")"
		text = "(" + left + " == nil) == (" + right + " == nil) && " + equal
		opposite = "(" + left + " == nil) != (" + right + " == nil) || !" + equal
	case !shallow(t):
		return declinef("only reflection compares a %s in that way", c.shortType(t))
	default:
		c.fail(c.inOrder([]part{{operand: x}, {operand: y}}))
	}
	if not, ok := at.Parent().Node().(*ast.UnaryExpr); ok && not.Op == token.NOT {
		at, text = at.Parent(), opposite
	}
	c.replaceExpr(at, text)
	return nil
}

// shallow reports whether == and reflect.DeepEqual agree on every t. A slice
// that holds a NaN is deeply equal to itself, and == skips blank fields.
func shallow(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return shallow(t.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return f.Name() == "_" || !shallow(f.Type()) })
	}
	return isBasic(t, types.IsBoolean|types.IsInteger|types.IsString)
}
