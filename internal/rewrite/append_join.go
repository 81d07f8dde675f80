package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// A joinList is a slice of strings that is filled only to be joined.
type joinList struct {
	v     *types.Var
	decl  cursor
	fills []fill
	join  *ast.CallExpr
}

// A fill is a statement that adds one string to a joinList.
type fill struct {
	stmt  cursor
	parts []part
	index ast.Expr // nil for an append
}

// builderForJoin writes the strings straight to a builder, so that none of them
// needs memory of its own. Nothing else sees the list, so only Join's result matters.
func builderForJoin(c *change) error {
	stmt, _ := statementOf(c.at)
	first, v := c.fillAt(stmt)
	if v == nil || v.Kind() != types.LocalVar || !c.removes(first.parts) || c.selfAppend(stmt.Node()) == c.at.Node() {
		return ErrNoMatch
	}
	list, ok := c.joinListOf(v)
	if !ok {
		return ErrNoMatch
	}
	if slices.ContainsFunc(list.fills, func(f fill) bool { return !c.isCopy(f.parts) }) {
		if !c.alwaysJoined(list) {
			return declinef("the strings in %s would be copied, even if they are never joined", v.Name())
		}
		if c.runsAtEachLevel() {
			return errCopiesAtEachLevel
		}
	}
	b := c.fresh("b", "sb", "joined")
	separate, err := c.separatorTest(list, b)
	if err != nil {
		return err
	}
	for _, f := range list.fills {
		if err := c.inOrder(f.parts); err != nil {
			return err
		}
		lines := c.writes(b, f.parts, f.stmt)
		if sep := c.writes(b, c.partsOf(list.join.Args[1]), f.stmt); len(sep) > 0 {
			lines = slices.Insert(lines, 0, "if "+separate+" {\n"+strings.Join(sep, "\n")+"\n}")
		}
		c.expand(f.stmt.Node(), lines...)
	}
	c.replace(list.decl.Node(), "var "+b+" "+c.std("strings", "Builder"))
	c.replace(list.join, b+".String()")
	c.describef("write the parts to a strings.Builder, without the slice %s", v.Name())
	return nil
}

// alwaysJoined reports whether no branch or jump lies between a list and its Join.
func (u unit) alwaysJoined(list joinList) bool {
	join := u.cursorOf(list.join)
	for stmt, ok := list.decl, true; ok; stmt, ok = stmt.NextSibling() {
		if stmt.Contains(join) {
			return alwaysEvaluated(join, stmt)
		}
		if slices.ContainsFunc(exitsOf(stmt), func(exit cursor) bool { return is[*ast.ReturnStmt](exit.Node()) || jumpsPast(exit, stmt) }) {
			break
		}
	}
	return false
}

// fillAt matches "v = append(v, s)" and "v[i] = s".
func (u unit) fillAt(stmt cursor) (fill, *types.Var) {
	assign, ok := stmt.Node().(*ast.AssignStmt)
	if !ok || !inBlock(stmt) || assign.Tok != token.ASSIGN || len(assign.Lhs) != 1 {
		return fill{}, nil
	}
	f, list, element := fill{stmt: stmt}, assign.Lhs[0], assign.Rhs[0]
	if index, ok := list.(*ast.IndexExpr); ok {
		list, f.index = index.X, index.Index
	} else if call := u.selfAppend(assign); call != nil && len(call.Args) == 2 && call.Ellipsis == token.NoPos {
		element = call.Args[1]
	} else {
		return f, nil
	}
	if !types.Identical(u.under(list), types.NewSlice(types.Typ[types.String])) {
		return f, nil
	}
	f.parts = u.partsOf(element)
	return f, u.local(list)
}

func (c *change) joinListOf(v *types.Var) (list joinList, ok bool) {
	list.v = v
	if list.decl, ok = c.declaringStatement(v); !ok || !inBlock(list.decl) || !c.startsFresh(v) || !c.harmless(list.decl.Node()) {
		return list, false
	}
	for _, use := range c.uses(v) {
		stmt, _ := statementOf(use)
		f, filled := c.fillAt(stmt)
		kind, i := use.ParentEdge()
		switch {
		case c.captured(use, v):
			return list, false
		case filled == v && use.Node().Pos() == stmt.Node().Pos():
			list.fills = append(list.fills, f)
		case kind == edge.CallExpr_Args && i == 0 && filled == v && c.selfAppend(stmt.Node()) == use.Parent().Node():
		case kind == edge.CallExpr_Args && c.callee(use.Parent().Node()) == "strings.Join" && list.join == nil && filled != v:
			list.join = use.Parent().Node().(*ast.CallExpr)
		default:
			return list, false
		}
	}
	return list, list.join != nil && c.info.Types[list.join.Args[1]].Value != nil && !hasGoto(funcOf(c.at)) &&
		c.visibleAt(list.join.Args[1], list.decl.Node().Pos()) && !slices.ContainsFunc(list.fills, func(f fill) bool {
		return len(f.parts) == 0 || len(f.parts) > maxWrites || !c.visibleAt(list.join.Args[1], f.stmt.Node().Pos())
	})
}

// separatorTest returns a condition that holds before every string but the first.
func (c *change) separatorTest(list joinList, b string) (string, error) {
	init := c.initializer(list.v)
	empty := init == nil
	if lit, ok := init.(*ast.CompositeLit); ok {
		empty = len(lit.Elts) == 0
	} else if call, ok := init.(*ast.CallExpr); ok {
		empty = c.text(call.Args[1]) == "0"
	}
	sep, fixed := c.literalString(list.join.Args[1])
	separated := sep != "" || !fixed
	if empty && !slices.ContainsFunc(list.fills, func(f fill) bool {
		return f.index != nil || separated && !slices.ContainsFunc(f.parts, c.hasText)
	}) {
		return b + ".Len() > 0", nil
	}

	// Otherwise there must be exactly one string for each trip of a loop.
	unclear := declinef("an empty string in %s could not be told from none", list.v.Name())
	f := list.fills[0]
	at := f.stmt.Parent().Parent()
	loop, ok := at.Node().(*ast.RangeStmt)
	if !ok || len(list.fills) > 1 || at.Parent() != list.decl.Parent() || loop.Tok != token.DEFINE || !is[*types.Slice](c.under(loop.X)) || list.join.Pos() < loop.End() ||
		slices.ContainsFunc(exitsOf(at), func(exit cursor) bool { return is[*ast.BranchStmt](exit.Node()) }) {
		return "", unclear
	}
	key := c.text(loop.Key)
	if key != "_" && (!c.settled(c.local(loop.Key)) || c.lookup(key, f.stmt.Node().Pos()) != c.local(loop.Key)) {
		return "", unclear
	}
	if f.index != nil {
		made, ok := init.(*ast.CallExpr)
		if !ok || c.text(f.index) != key || c.text(made.Args[1]) != "len("+c.text(loop.X)+")" || !c.settled(c.local(loop.X)) || !c.visibleAt(made.Args[1], loop.Pos()) {
			return "", unclear
		}
	} else if !empty {
		return "", unclear
	}
	if key == "_" && separated {
		key = c.fresh("i", "index")
		c.replace(loop.Key, key)
	}
	return key + " > 0", nil
}

// isText reports whether e is a string literal that is not empty.
func (u unit) isText(e ast.Expr) bool {
	text, _ := u.literalString(e)
	return text != ""
}

// builderForField gathers what a loop adds to a field, and adds it at once.
// Nothing in the loop may be able to see the field, or to end it early.
func builderForField(c *change) error {
	stmt, _ := statementOf(c.at)
	assign, ok := stmt.Node().(*ast.AssignStmt)
	loops := loopsAround(stmt)
	if !ok || assign.Tok != token.ADD_ASSIGN || !types.Identical(c.info.TypeOf(assign.Lhs[0]), types.Typ[types.String]) || len(loops) == 0 {
		return ErrNoMatch
	}
	v, field := c.rootOf(assign.Lhs[0])
	if v == nil || field == "" {
		return ErrNoMatch
	}
	loop, name := loops[0], c.text(assign.Lhs[0])
	parts := c.partsOf(assign.Rhs[0])
	// With a nil pointer, the loop panics only if it gets as far as the field.
	sure := !is[*types.Pointer](v.Type().Underlying()) || c.notNil(v, loop)
	if len(parts) == 0 || len(parts) > maxWrites || !c.invariantName(v, loop) || !c.blindTo(assign, loop) ||
		!sure && !slices.ContainsFunc(parts, c.hasText) {
		return declinef("other code could see %s while the loop runs, or end the loop early", name)
	}
	if !c.isCopy(parts) && c.runsAtEachLevel() {
		return errCopiesAtEachLevel
	}
	b := c.fresh("b", "sb", "added")
	c.insertBefore(loop, "var "+b+" "+c.std("strings", "Builder"))
	c.expand(assign, c.writes(b, parts, stmt)...)
	c.insertAfter(labelled(loop), "if "+b+".Len() > 0 {\n"+name+" += "+b+".String()\n}")
	c.describef("gather the additions to %s in a strings.Builder", name)
	return nil
}

// invariantName reports whether v is one variable, never assigned, throughout a loop.
func (u unit) invariantName(v *types.Var, loop cursor) bool {
	return !within(v.Pos(), loop.Node()) && (!is[*types.Pointer](v.Type().Underlying()) || u.settled(v))
}

// blindTo reports whether a loop always ends normally, does nothing that
// others can see, and reads no struct or string through a pointer, apart from
// the left side of one assignment.
func (u unit) blindTo(assign *ast.AssignStmt, loop cursor) bool {
	root, _ := u.rootOf(assign.Lhs[0])
	if !is[*ast.RangeStmt](loop.Node()) || slices.ContainsFunc(exitsOf(loop), func(exit cursor) bool {
		return is[*ast.ReturnStmt](exit.Node()) || jumpsPast(exit, loop)
	}) {
		return false
	}
	return u.effectsBy(loop.Node(), func(c cursor) effect {
		does := u.outerEffect(c)
		switch n := c.Node().(type) {
		case *ast.RangeStmt:
			// The elements are not structs, so the field is not among them.
			if slice, ok := u.under(n.X).(*types.Slice); ok && is[*types.Basic](slice.Elem().Underlying()) {
				return 0
			}
		case ast.Expr:
			if within(n.Pos(), assign.Lhs[0]) {
				return 0
			}
			if u.variable(n) == root {
				return reads
			}
		}
		return does
	}) == 0
}
