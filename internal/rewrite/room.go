package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// keepsRoom declines if the slices at some places may not lose spare capacity,
// because the function, or a caller in its package, may reach into it. Go promises
// none but what was asked for, which the rules never take away; yet code that
// happens to work should go on working.
func (c *change) keepsRoom(places ...cursor) error {
	for _, use := range c.uses(c.info.Defs[c.fn.Decl.Name]) {
		if role(use) == edge.SelectorExpr_Sel {
			use = use.Parent()
		}
		if role(use) == edge.CallExpr_Fun && !c.fileOf(use.Node().Pos()).IsTest() && c.returnsSlice(use.Parent()) && len(places) > 0 {
			places = append(places, use.Parent())
		}
	}
	for _, place := range places {
		mentions := []cursor{place}
		for _, v := range c.fateOf(place).holders {
			mentions = append(mentions, c.uses(v)...)
		}
		for _, at := range mentions {
			if n := c.reachesPastLength(at); n != nil {
				return declinef("%s depends on the capacity", c.brief(n))
			}
		}
	}
	return nil
}

func (u unit) returnsSlice(call cursor) bool {
	return holds(u.info.TypeOf(exprAt(call)), func(t types.Type) bool { return is[*types.Slice](t) })
}

// reachesPastLength returns code that is seen to use the capacity of the slice at
// c, other than to append to it, or nil.
func (u unit) reachesPastLength(c cursor) ast.Node {
	f := u.fateOf(c)
	if f.extended == nil || f.extended == f.kept || u.grownBy(f.extended) != nil {
		return nil
	}
	slice, ok := f.extended.(*ast.SliceExpr)
	if !ok {
		return f.extended
	}
	length, high := "len("+u.text(slice.X)+")", u.text(slice.High)
	if v := u.local(slice.X); v != nil && u.withinLength(slice, v) ||
		u.callee(slice.High) == "min" && slices.ContainsFunc(slice.High.(*ast.CallExpr).Args, func(e ast.Expr) bool { return u.text(e) == length }) {
		return nil
	}
	if stmt, _ := statementOf(u.cursorOf(slice)); role(stmt.Parent()) == edge.IfStmt_Body {
		if test, ok := stmt.Parent().Parent().Node().(*ast.IfStmt).Cond.(*ast.BinaryExpr); ok {
			x, y := u.text(test.X), u.text(test.Y)
			if x == length && y == high && (test.Op == token.GTR || test.Op == token.GEQ) || x == high && y == length && (test.Op == token.LSS || test.Op == token.LEQ) {
				return nil
			}
		}
	}
	return slice
}

// asksForRoom reports whether a slice is made with a capacity of its author's.
func (u unit) asksForRoom(creation ast.Expr) bool {
	return u.callee(creation) == "make" && len(creation.(*ast.CallExpr).Args) == 3
}
