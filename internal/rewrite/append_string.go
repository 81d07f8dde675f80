package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// A growth is a statement that adds to the end of a string: s += x or s = s + x.
type growth struct {
	stmt  cursor
	added []ast.Expr
}

// growthAt returns the growth of v that a statement is, if it is one.
func (u unit) growthAt(stmt cursor, v *types.Var) (growth, bool) {
	assign, ok := stmt.Node().(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 || u.local(assign.Lhs[0]) != v {
		return growth{}, false
	}
	g := growth{stmt: stmt}
	if assign.Tok == token.ADD_ASSIGN {
		g.added = assign.Rhs
		return g, true
	}
	head := assign.Rhs[0]
	for sum, ok := head.(*ast.BinaryExpr); ok; sum, ok = head.(*ast.BinaryExpr) {
		head, g.added = sum.X, slices.Insert(g.added, 0, sum.Y)
	}
	return g, assign.Tok == token.ASSIGN && len(g.added) > 0 && u.local(head) == v
}

// grownString returns the local string that the site's statement adds to, and
// the outermost loop over which it grows, if there is one.
func (c *change) grownString() (v *types.Var, loop cursor, looped bool, err error) {
	var stmt cursor
	for stmt = range c.at.Enclosing() {
		if is[ast.Stmt](stmt.Node()) {
			break
		}
	}
	assign, ok := stmt.Node().(*ast.AssignStmt)
	if !ok {
		return nil, loop, false, ErrNoMatch
	}
	v = c.local(assign.Lhs[0])
	if v == nil || !types.Identical(v.Type(), types.Typ[types.String]) {
		return nil, loop, false, ErrNoMatch
	}
	if _, ok := c.growthAt(stmt, v); !ok {
		return nil, loop, false, ErrNoMatch
	}
	for _, around := range loopsAround(stmt) {
		if !within(v.Pos(), around.Node()) {
			loop, looped = around, true
		}
	}
	if c.volatile(v) || slices.ContainsFunc(c.uses(v), func(use cursor) bool { return c.captured(use, v) }) {
		err = declinef("%s is shared with a closure or a pointer", v.Name())
	}
	for _, use := range c.uses(v) {
		if g, ok := c.growthAt(use.Parent(), v); ok && err == nil && c.mayPassThrough(g, v) && c.runsAtEachLevel() {
			err = errCopiesAtEachLevel
		}
	}
	return v, loop, looped, err
}

// A builder copies each piece once, where concatenation copied all earlier ones
// again. But to add a string to an empty one copies nothing. The rule lets that
// cost one copy of the result, and no more: not one for each level of a recursion,
// nor one for each call that adds nothing to the string that it is given.
var errCopiesAtEachLevel = declinef("a string of one piece, which is now passed along, would be copied at each level of a recursion")

func (t target) runsAtEachLevel() bool { return t.mayRecurse() || t.servesRecursion(t.fn) }

// isCopy reports whether the old code pays for every byte of some parts, or they
// are a constant.
func (u unit) isCopy(parts []part) bool {
	return slices.ContainsFunc(parts, u.hasText) || !slices.ContainsFunc(parts, func(p part) bool { return p.kind == stringPart && u.mayBeLong(p) })
}

// hasText reports whether a part is never empty, whatever a constant is changed to.
func (u unit) hasText(p part) bool { return p.neverEmpty() || u.isText(p.operand) }

func (u unit) partsAdded(g growth) (parts []part) {
	for _, e := range g.added {
		parts = append(parts, u.partsOf(e)...)
	}
	return parts
}

// mayPassThrough reports whether the piece that a growth adds may be all of v.
func (u unit) mayPassThrough(g growth, v *types.Var) bool {
	for _, step := range []func(cursor) (cursor, bool){cursor.PrevSibling, cursor.NextSibling} {
		if stmt, ok := step(g.stmt); ok && inBlock(stmt) {
			if other, ok := u.growthAt(stmt, v); ok && slices.ContainsFunc(u.partsAdded(other), u.hasText) {
				return false
			}
		}
	}
	return !u.isCopy(u.partsAdded(g)) && (u.initializer(v) == nil || !slices.ContainsFunc(u.partsOf(u.initializer(v)), u.hasText))
}

func errNeedlessCopy(v *types.Var) error {
	return declinef("what %s starts with would be copied, even if nothing is added", v.Name())
}

// builderForString changes the type of a variable that is only ever added to.
func builderForString(c *change) error {
	v, _, looped, err := c.grownString()
	if err != nil {
		return err
	}
	decl, _ := statementOf(c.definition(v))
	init, alone := c.declaresOnly(decl, v)
	growths := 0
	for _, use := range c.uses(v) {
		if c.accessAt(use) == assigned {
			growths++
		}
	}
	if !alone || !looped && growths < 3 {
		return ErrNoMatch
	}
	lines := []string{"var " + v.Name() + " " + c.std("strings", "Builder")}
	if init != nil {
		if mentions([]byte(c.text(init)), v.Name()) {
			return ErrNoMatch // it means an outer variable
		}
		if !c.isCopy(c.partsOf(init)) {
			return errNeedlessCopy(v)
		}
		if text, ok := c.literalString(init); !ok || text != "" {
			lines = append(lines, v.Name()+".WriteString("+c.text(init)+")")
		}
	}
	if !c.redirect(v, v.Name(), funcOf(decl)) {
		return ErrNoMatch
	}
	c.expand(decl.Node(), lines...)
	c.builder = v.Name()
	c.describef("build %s in a strings.Builder", v.Name())
	return nil
}

// declaresOnly reports whether stmt declares v and nothing else, and
// returns its initial value if it has one.
func (u unit) declaresOnly(stmt cursor, v *types.Var) (ast.Expr, bool) {
	def, ok := u.declaringStatement(v)
	return u.initializer(v), ok && def == stmt
}

// builderForLoop uses a builder for the length of one loop.
func builderForLoop(c *change) error {
	v, loop, looped, err := c.grownString()
	if err != nil {
		return err
	}
	if !looped {
		return ErrNoMatch
	}
	fn := funcOf(loop)
	exits := exitsOf(loop)
	if hasGoto(fn) || slices.ContainsFunc(exits, func(exit cursor) bool { return jumpsPast(exit, loop) }) {
		return declinef("the loop can be left by a jump past its end")
	}
	if v.Kind() == types.ResultVar && (defers(fn) || slices.ContainsFunc(exits, isBareReturn)) {
		return declinef("the result %s can be returned from inside the loop", v.Name())
	}
	b := c.fresh("b", "sb", v.Name()+"Builder")
	lines := "var " + b + " " + c.std("strings", "Builder")
	if !c.startsAsCopy(v, loop) {
		return errNeedlessCopy(v)
	}
	if !c.emptyUntil(v, loop) {
		lines += "\n" + b + ".WriteString(" + v.Name() + ")"
	}
	c.insertBefore(loop, lines)
	if !c.redirect(v, b, loop) {
		return declinef("the loop also assigns to %s in another way", v.Name())
	}
	c.insertAfter(labelled(loop), v.Name()+" = "+b+".String()")
	c.builder = b
	c.describef("build %s in a strings.Builder", v.Name())
	return nil
}

// startsAsCopy reports whether the function has made, and so paid for, what a string
// holds when a loop starts.
func (u unit) startsAsCopy(v *types.Var, loop cursor) bool {
	if init := u.initializer(v); init != nil && !u.isCopy(u.partsOf(init)) || init == nil && v.Kind() != types.ResultVar && !u.startsFresh(v) {
		return false
	}
	return !repeats(loop, v.Pos()) && !slices.ContainsFunc(u.uses(v), func(use cursor) bool {
		_, grows := u.growthAt(use.Parent(), v)
		return use.Node().Pos() < loop.Node().Pos() && u.accessAt(use) == assigned && !grows
	})
}

// emptyUntil reports whether a string is still "" whenever a loop starts.
func (u unit) emptyUntil(v *types.Var, loop cursor) bool {
	if init := u.initializer(v); init != nil {
		if text, ok := u.literalString(init); !ok || text != "" {
			return false
		}
	} else if v.Kind() != types.ResultVar && !u.startsFresh(v) {
		return false
	}
	return !u.assignedIn(v, v.Pos(), loop.Node().Pos()) && len(loopsAround(loop)) == 0
}

// redirect makes every mention of v in root use the builder b. It fails if v
// is assigned other than by adding to it or starting it afresh.
func (c *change) redirect(v *types.Var, b string, root cursor) bool {
	var replaced ast.Node
	for _, use := range c.uses(v) {
		parent := use.Parent()
		if !root.Contains(use) || replaced != nil && within(use.Node().Pos(), replaced) {
			continue
		}
		if c.accessAt(use) == loaded {
			c.readBuilder(use, b)
			continue
		}
		if g, ok := c.growthAt(parent, v); ok {
			replaced = c.growBuilder(g, v, b)
			continue
		}
		assign, ok := parent.Node().(*ast.AssignStmt)
		switch {
		case !ok || len(assign.Lhs) != 1:
			return false
		case c.text(assign.Rhs[0]) == `""`:
			c.replace(assign, b+".Reset()")
		case inBlock(parent) && repeats(parent, v.Pos()) && !c.refersTo(assign.Rhs[0], v) && c.isCopy(c.partsOf(assign.Rhs[0])):
			c.replaceRange(assign.Pos(), assign.Rhs[0].Pos(), b+".Reset()\n"+b+".WriteString(")
			c.insert(assign.End(), ")")
		default:
			return false
		}
	}
	return true
}

func (c *change) readBuilder(use cursor, b string) {
	parent := use.Parent().Node()
	compare, _ := parent.(*ast.BinaryExpr)
	switch {
	case c.callee(parent) == "len":
		c.replace(parent, b+".Len()")
	case role(use) == edge.BinaryExpr_X && c.text(compare.Y) == `""` && compare.Op == token.EQL:
		c.replace(parent, b+".Len() == 0")
	case role(use) == edge.BinaryExpr_X && c.text(compare.Y) == `""` && compare.Op == token.NEQ:
		c.replace(parent, b+".Len() > 0")
	default:
		c.replace(use.Node(), b+".String()")
	}
}

// growBuilder rewrites a growth, and returns the source that it has dealt with.
func (c *change) growBuilder(g growth, v *types.Var, b string) ast.Node {
	parts := c.partsAdded(g)
	splits := inBlock(g.stmt) && !slices.ContainsFunc(g.added, func(e ast.Expr) bool { return c.refersTo(e, v) })
	if splits && len(parts) > 0 && len(parts) <= maxWrites && c.inOrder(parts) == nil {
		c.expand(g.stmt.Node(), c.writes(b, parts, g.stmt)...)
		return g.stmt.Node()
	}
	c.replaceRange(g.stmt.Node().Pos(), g.added[0].Pos(), b+".WriteString(")
	c.insert(g.stmt.Node().End(), ")")
	return &ast.BadExpr{From: g.stmt.Node().Pos(), To: g.added[0].Pos()}
}
