package appendinplace

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/fmtparts"
)

// A joinList is a slice of strings that is filled only to be joined.
type joinList struct {
	v     *types.Var
	decl  syntax.Cursor
	fills []fill
	join  *ast.CallExpr
}

// A fill is a statement that adds one string to a joinList.
type fill struct {
	stmt  syntax.Cursor
	parts []fmtparts.Part
	index ast.Expr // nil for an append
}

// builderForJoin writes the strings straight to a builder, so that none of them
// needs memory of its own. Nothing else sees the list, so only Join's result matters.
func builderForJoin(c *rewrite.Change) error {
	stmt, _ := syntax.StatementOf(c.At)
	first, v := fillAt(c.Package, stmt)
	if v == nil || v.Kind() != types.LocalVar || !removes(c, first.parts) || c.SelfAppend(stmt.Node()) == c.At.Node() {
		return rewrite.ErrNoMatch
	}
	list, ok := joinListOf(c, v)
	if !ok {
		return rewrite.ErrNoMatch
	}
	if slices.ContainsFunc(list.fills, func(f fill) bool { return !isCopy(c.Package, f.parts) }) {
		return errPassedAlong(v)
	}
	b := c.Fresh("b", "sb", "joined")
	separate, err := separatorTest(c, list, b)
	if err != nil {
		return err
	}
	for _, f := range list.fills {
		if err := fmtparts.InOrder(c.Package, f.parts); err != nil {
			return err
		}
		lines := writes(c, b, f.parts, f.stmt)
		if sep := writes(c, b, fmtparts.PartsOf(c.Package, list.join.Args[1]), f.stmt); len(sep) > 0 {
			lines = slices.Insert(lines, 0, "if "+separate+" {\n"+strings.Join(sep, "\n")+"\n}")
		}
		c.Expand(f.stmt.Node(), lines...)
	}
	c.Replace(list.decl.Node(), "var "+b+" "+c.Std("strings", "Builder"))
	c.Replace(list.join, b+".String()")
	c.Describef("write the parts to a strings.Builder, without the slice %s", v.Name())
	return nil
}

// fillAt matches "v = append(v, s)" and "v[i] = s".
func fillAt(p facts.Package, stmt syntax.Cursor) (fill, *types.Var) {
	assign, ok := stmt.Node().(*ast.AssignStmt)
	if !ok || !syntax.InBlock(stmt) || assign.Tok != token.ASSIGN || len(assign.Lhs) != 1 {
		return fill{}, nil
	}
	f, list, element := fill{stmt: stmt}, assign.Lhs[0], assign.Rhs[0]
	if index, ok := list.(*ast.IndexExpr); ok {
		list, f.index = index.X, index.Index
	} else if call := p.SelfAppend(assign); call != nil && len(call.Args) == 2 && call.Ellipsis == token.NoPos {
		element = call.Args[1]
	} else {
		return f, nil
	}
	if !types.Identical(p.Under(list), types.NewSlice(types.Typ[types.String])) {
		return f, nil
	}
	f.parts = fmtparts.PartsOf(p, element)
	return f, p.Local(list)
}

func joinListOf(c *rewrite.Change, v *types.Var) (list joinList, ok bool) {
	list.v = v
	if list.decl, ok = c.DeclaringStatement(v); !ok || !syntax.InBlock(list.decl) || !c.StartsFresh(v) || !c.Speculatable(list.decl.Node()) {
		return list, false
	}
	for _, use := range c.Uses(v) {
		stmt, _ := syntax.StatementOf(use)
		f, filled := fillAt(c.Package, stmt)
		kind, i := use.ParentEdge()
		switch {
		case c.Captured(use, v):
			return list, false
		case filled == v && use.Node().Pos() == stmt.Node().Pos():
			list.fills = append(list.fills, f)
		case kind == edge.CallExpr_Args && i == 0 && filled == v && c.SelfAppend(stmt.Node()) == use.Parent().Node():
		case kind == edge.CallExpr_Args && c.Callee(use.Parent().Node()) == "strings.Join" && list.join == nil && filled != v:
			list.join = use.Parent().Node().(*ast.CallExpr)
		default:
			return list, false
		}
	}
	return list, list.join != nil && c.Info.Types[list.join.Args[1]].Value != nil && !syntax.HasGoto(syntax.FuncOf(c.At)) &&
		c.VisibleAt(list.join.Args[1], list.decl.Node().Pos()) && !slices.ContainsFunc(list.fills, func(f fill) bool {
		return len(f.parts) == 0 || len(f.parts) > maxWrites || !c.VisibleAt(list.join.Args[1], f.stmt.Node().Pos())
	})
}

// separatorTest returns a condition that holds before every string but the first.
func separatorTest(c *rewrite.Change, list joinList, b string) (string, error) {
	init := c.Initializer(list.v)
	empty := c.StartsEmpty(init) || c.Callee(init) == "make" && c.Text(init.(*ast.CallExpr).Args[1]) == "0"
	sep, fixed := c.LiteralString(list.join.Args[1])
	separated := sep != "" || !fixed
	if empty && !slices.ContainsFunc(list.fills, func(f fill) bool {
		return f.index != nil || separated && !hasText(c.Package, f.parts)
	}) {
		return b + ".Len() > 0", nil
	}

	// Otherwise there must be exactly one string for each trip of a loop.
	unclear := rewrite.Declinef("an empty string in %s could not be told from none", list.v.Name())
	f := list.fills[0]
	at := f.stmt.Parent().Parent()
	loop, ok := at.Node().(*ast.RangeStmt)
	if !ok || len(list.fills) > 1 || at.Parent() != list.decl.Parent() || loop.Tok != token.DEFINE || !syntax.Is[*types.Slice](c.Under(loop.X)) || list.join.Pos() < loop.End() ||
		slices.ContainsFunc(syntax.ExitsOf(at), func(exit syntax.Cursor) bool { return syntax.Is[*ast.BranchStmt](exit.Node()) }) {
		return "", unclear
	}
	key := c.Text(loop.Key)
	if key != "_" && (!c.AssignedOnce(c.Local(loop.Key)) || c.Lookup(key, f.stmt.Node().Pos()) != c.Local(loop.Key)) {
		return "", unclear
	}
	if f.index != nil {
		made, ok := init.(*ast.CallExpr)
		if !ok || c.Text(f.index) != key || c.Text(made.Args[1]) != "len("+c.Text(loop.X)+")" || !c.AssignedOnce(c.Local(loop.X)) || !c.VisibleAt(made.Args[1], loop.Pos()) {
			return "", unclear
		}
	} else if !empty {
		return "", unclear
	}
	if key == "_" && separated {
		key = c.Fresh("i", "index")
		c.Replace(loop.Key, key)
	}
	return key + " > 0", nil
}
