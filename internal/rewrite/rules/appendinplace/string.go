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

// A growth is a statement that adds to the end of a string: s += x or s = s + x.
type growth struct {
	stmt  syntax.Cursor
	added []ast.Expr
}

// growthAt returns the growth of v that a statement is, if it is one.
func growthAt(p facts.Package, stmt syntax.Cursor, v *types.Var) (growth, bool) {
	assign, ok := stmt.Node().(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 || p.Local(assign.Lhs[0]) != v {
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
	return g, assign.Tok == token.ASSIGN && len(g.added) > 0 && p.Local(head) == v
}

// grownString returns the local string that the site's statement adds to, and
// the outermost loop over which it grows, if there is one.
func grownString(c *rewrite.Change) (v *types.Var, loop syntax.Cursor, looped bool, err error) {
	var stmt syntax.Cursor
	for stmt = range c.At.Enclosing() {
		if syntax.Is[ast.Stmt](stmt.Node()) {
			break
		}
	}
	assign, ok := stmt.Node().(*ast.AssignStmt)
	if !ok {
		return nil, loop, false, rewrite.ErrNoMatch
	}
	v = c.Local(assign.Lhs[0])
	if v == nil || !types.Identical(v.Type(), types.Typ[types.String]) {
		return nil, loop, false, rewrite.ErrNoMatch
	}
	if _, ok := growthAt(c.Package, stmt, v); !ok {
		return nil, loop, false, rewrite.ErrNoMatch
	}
	for _, around := range syntax.LoopsAround(stmt) {
		if !syntax.Within(v.Pos(), around.Node()) {
			loop, looped = around, true
		}
	}
	if c.Volatile(v) || slices.ContainsFunc(c.Uses(v), func(use syntax.Cursor) bool { return c.Captured(use, v) }) {
		err = rewrite.Declinef("%s is shared with a closure or a pointer", v.Name())
	}
	for _, use := range c.Uses(v) {
		if g, ok := growthAt(c.Package, use.Parent(), v); ok && err == nil && mayPassThrough(c.Package, g, v) {
			err = errPassedAlong(v)
		}
	}
	return v, loop, looped, err
}

// A builder copies each piece once, where concatenation copied all earlier ones
// again. But to add a string to an empty one, or to join a list of one, copies nothing,
// however long the string is.
func errPassedAlong(v *types.Var) error {
	return rewrite.Declinef("a long string that is all of %s is now passed along, and would be copied", v.Name())
}

// isCopy reports whether the old code pays for every byte of some parts, or they
// are a constant.
func isCopy(pkg facts.Package, parts []fmtparts.Part) bool {
	return hasText(pkg, parts) || !slices.ContainsFunc(parts, func(p fmtparts.Part) bool {
		return p.Kind == fmtparts.StringPart && mayBeLong(pkg, p) && !strings.HasPrefix(pkg.Callee(p.Operand), "fmt.Sprint")
	})
}

// hasText reports whether some parts are never empty, whatever a constant is changed to.
func hasText(pkg facts.Package, parts []fmtparts.Part) bool {
	return slices.ContainsFunc(parts, func(p fmtparts.Part) bool { return p.NeverEmpty() || pkg.IsText(p.Operand) })
}

func partsAdded(p facts.Package, g growth) (parts []fmtparts.Part) {
	for _, e := range g.added {
		parts = append(parts, fmtparts.PartsOf(p, e)...)
	}
	return parts
}

// mayPassThrough reports whether the piece that a growth adds may be all of v.
func mayPassThrough(p facts.Package, g growth, v *types.Var) bool {
	for _, step := range []func(syntax.Cursor) (syntax.Cursor, bool){syntax.Cursor.PrevSibling, syntax.Cursor.NextSibling} {
		if stmt, ok := step(g.stmt); ok && syntax.InBlock(stmt) {
			if other, ok := growthAt(p, stmt, v); ok && hasText(p, partsAdded(p, other)) {
				return false
			}
		}
	}
	restarts := slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool {
		_, grows := growthAt(p, use.Parent(), v)
		return p.AccessAt(use) == facts.Assigned && !grows
	})
	return !isCopy(p, partsAdded(p, g)) && (restarts || p.Initializer(v) == nil || !hasText(p, fmtparts.PartsOf(p, p.Initializer(v))))
}

func errNeedlessCopy(v *types.Var) error {
	return rewrite.Declinef("what %s starts with would be copied, even if nothing is added", v.Name())
}

// builderForString changes the type of a variable that is only ever added to.
func builderForString(c *rewrite.Change) error {
	v, _, looped, err := grownString(c)
	if err != nil {
		return err
	}
	decl, _ := syntax.StatementOf(c.Definition(v))
	init, alone := c.DeclaresOnly(decl, v)
	growths := 0
	for _, use := range c.Uses(v) {
		if c.AccessAt(use) == facts.Assigned {
			growths++
		}
	}
	if !alone || !looped && growths < 3 {
		return rewrite.ErrNoMatch
	}
	lines := []string{"var " + v.Name() + " " + c.Std("strings", "Builder")}
	if init != nil {
		if syntax.Mentions([]byte(c.Text(init)), v.Name()) {
			return rewrite.ErrNoMatch // it means an outer variable
		}
		if !isCopy(c.Package, fmtparts.PartsOf(c.Package, init)) {
			return errNeedlessCopy(v)
		}
		if text, ok := c.LiteralString(init); !ok || text != "" {
			lines = append(lines, v.Name()+".WriteString("+c.Text(init)+")")
		}
	}
	if !redirect(c, v, v.Name(), syntax.FuncOf(decl)) {
		return rewrite.ErrNoMatch
	}
	c.Expand(decl.Node(), lines...)
	c.Builder = v.Name()
	c.Describef("build %s in a strings.Builder", v.Name())
	return nil
}

// builderForLoop uses a builder for the length of one loop.
func builderForLoop(c *rewrite.Change) error {
	v, loop, looped, err := grownString(c)
	if err != nil {
		return err
	}
	if !looped {
		return rewrite.ErrNoMatch
	}
	fn := syntax.FuncOf(loop)
	exits := syntax.ExitsOf(loop)
	if syntax.HasGoto(fn) || slices.ContainsFunc(exits, func(exit syntax.Cursor) bool { return syntax.JumpsPast(exit, loop) }) {
		return rewrite.Declinef("the loop can be left by a jump past its end")
	}
	if v.Kind() == types.ResultVar && (syntax.Defers(fn) || slices.ContainsFunc(exits, syntax.IsBareReturn)) {
		return rewrite.Declinef("the result %s can be returned from inside the loop", v.Name())
	}
	b := c.Fresh("b", "sb", v.Name()+"Builder")
	lines := "var " + b + " " + c.Std("strings", "Builder")
	if !startsAsCopy(c.Package, v, loop) {
		return errNeedlessCopy(v)
	}
	if !emptyUntil(c.Package, v, loop) {
		lines += "\n" + b + ".WriteString(" + v.Name() + ")"
	}
	c.InsertBefore(loop, lines)
	if !redirect(c, v, b, loop) {
		return rewrite.Declinef("the loop also assigns to %s in another way", v.Name())
	}
	c.InsertAfter(syntax.Labelled(loop), v.Name()+" = "+b+".String()")
	c.Builder = b
	c.Describef("build %s in a strings.Builder", v.Name())
	return nil
}

// startsAsCopy reports whether the function has made, and so paid for, what a string
// holds when a loop starts.
func startsAsCopy(p facts.Package, v *types.Var, loop syntax.Cursor) bool {
	if init := p.Initializer(v); init != nil && !isCopy(p, fmtparts.PartsOf(p, init)) || init == nil && !p.StartsZero(v) {
		return false
	}
	return !syntax.Repeats(loop, v.Pos()) && !slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool {
		_, grows := growthAt(p, use.Parent(), v)
		return use.Node().Pos() < loop.Node().Pos() && p.AccessAt(use) == facts.Assigned && !grows
	})
}

// emptyUntil reports whether a string is still "" whenever a loop starts.
func emptyUntil(p facts.Package, v *types.Var, loop syntax.Cursor) bool {
	text, literal := p.LiteralString(p.Initializer(v))
	return (literal && text == "" || p.StartsZero(v)) && !p.AssignedIn(v, v.Pos(), loop.Node().Pos()) && len(syntax.LoopsAround(loop)) == 0
}

// redirect makes every mention of v in root use the builder b. It fails if v
// is assigned other than by adding to it or starting it afresh.
func redirect(c *rewrite.Change, v *types.Var, b string, root syntax.Cursor) bool {
	var replaced ast.Node
	for _, use := range c.Uses(v) {
		parent := use.Parent()
		if !root.Contains(use) || replaced != nil && syntax.Within(use.Node().Pos(), replaced) {
			continue
		}
		if c.AccessAt(use) == facts.Loaded {
			readBuilder(c, use, b)
			continue
		}
		if g, ok := growthAt(c.Package, parent, v); ok {
			replaced = growBuilder(c, g, v, b)
			continue
		}
		assign, ok := parent.Node().(*ast.AssignStmt)
		switch {
		case !ok || len(assign.Lhs) != 1:
			return false
		case c.Text(assign.Rhs[0]) == `""`:
			c.Replace(assign, b+".Reset()")
		case syntax.InBlock(parent) && syntax.Repeats(parent, v.Pos()) && !c.RefersTo(assign.Rhs[0], v) && isCopy(c.Package, fmtparts.PartsOf(c.Package, assign.Rhs[0])):
			c.ReplaceRange(assign.Pos(), assign.Rhs[0].Pos(), b+".Reset()\n"+b+".WriteString(")
			c.Insert(assign.End(), ")")
		default:
			return false
		}
	}
	return true
}

func readBuilder(c *rewrite.Change, use syntax.Cursor, b string) {
	parent := use.Parent().Node()
	compare, _ := parent.(*ast.BinaryExpr)
	switch {
	case c.Callee(parent) == "len":
		c.Replace(parent, b+".Len()")
	case use.ParentEdgeKind() == edge.BinaryExpr_X && c.Text(compare.Y) == `""` && compare.Op == token.EQL:
		c.Replace(parent, b+".Len() == 0")
	case use.ParentEdgeKind() == edge.BinaryExpr_X && c.Text(compare.Y) == `""` && compare.Op == token.NEQ:
		c.Replace(parent, b+".Len() > 0")
	default:
		c.Replace(use.Node(), b+".String()")
	}
}

// growBuilder rewrites a growth, and returns the source that it has dealt with.
func growBuilder(c *rewrite.Change, g growth, v *types.Var, b string) ast.Node {
	parts := partsAdded(c.Package, g)
	splits := syntax.InBlock(g.stmt) && !slices.ContainsFunc(g.added, func(e ast.Expr) bool { return c.RefersTo(e, v) })
	if splits && len(parts) > 0 && len(parts) <= maxWrites && fmtparts.InOrder(c.Package, parts) == nil {
		c.Expand(g.stmt.Node(), writes(c, b, parts, g.stmt)...)
		return g.stmt.Node()
	}
	c.ReplaceRange(g.stmt.Node().Pos(), g.added[0].Pos(), b+".WriteString(")
	c.Insert(g.stmt.Node().End(), ")")
	return &ast.BadExpr{From: g.stmt.Node().Pos(), To: g.added[0].Pos()}
}
