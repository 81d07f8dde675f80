package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// appendThenReverse handles "v = append([]T{x}, v...)" in a loop, which copies
// all of v in each round. Nothing sees v between the first append and the reversal,
// and the appends allocate less than the copies did.
func appendThenReverse(c *change) error {
	stmt, _ := statementOf(c.at)
	assign, ok := stmt.Node().(*ast.AssignStmt)
	if !ok || assign.Tok != token.ASSIGN || len(assign.Lhs) != 1 || c.callee(assign.Rhs[0]) != "append" {
		return ErrNoMatch
	}
	call, v := assign.Rhs[0].(*ast.CallExpr), c.local(assign.Lhs[0])
	head, ok := call.Args[0].(*ast.CompositeLit)
	if !ok || len(head.Elts) != 1 || !call.Ellipsis.IsValid() || v == nil || c.local(call.Args[1]) != v ||
		c.at.Node() != call && c.at.Node() != head {
		return ErrNoMatch
	}
	loops := slices.DeleteFunc(loopsAround(stmt), func(loop cursor) bool { return within(v.Pos(), loopBody(loop).Node()) })
	if len(loops) == 0 || within(v.Pos(), loops[len(loops)-1].Node()) {
		return ErrNoMatch
	}
	loop := loops[len(loops)-1]
	if err := c.fillsUnseen(v, assign, loop); err != nil {
		return err
	}
	c.needs("go1.21", "slices.Reverse")
	// A comment on the statement is about the order, which the reversal now makes.
	whole := span{c.startWithComment(assign), c.endWithComment(assign)}
	if directiveCommentRE.MatchString(c.text(whole)) {
		return declinef("a linter's directive would lose its code")
	}
	c.replaceRange(whole.start, assign.Pos(), "")
	c.replaceRange(call.Pos(), whole.end, "append("+v.Name()+", "+c.elementList(head)+")")
	after := c.file.Between(whole.start, assign.Pos()) + c.std("slices", "Reverse") + "(" + v.Name() + ")" + c.file.Between(assign.End(), whole.end)
	if v.Kind() == types.ResultVar || slices.ContainsFunc(c.uses(v), func(use cursor) bool {
		return use.Node().Pos() >= loop.Node().End() && (c.accessAt(use) != loaded || c.showsCapacity(use))
	}) {
		// Less than the array's size again is hidden, and kept alive.
		after += "\n" + v.Name() + " = " + c.std("slices", "Clip") + "(" + v.Name() + ")"
	}
	c.insertAfter(labelled(loop), after)
	c.describef("append to %s, and reverse it once", v.Name())
	return nil
}

// fillsUnseen declines unless v starts empty, and up to the end of a loop only
// one assignment has anything to do with its elements.
func (c *change) fillsUnseen(v *types.Var, assign *ast.AssignStmt, loop cursor) error {
	init, fn := c.initializer(v), funcOf(loop)
	empty := init != nil && c.startsEmpty(init) || c.callee(init) == "make" && c.text(init.(*ast.CallExpr).Args[1]) == "0" ||
		init == nil && (v.Kind() == types.ResultVar || c.startsFresh(v))
	if !empty || c.volatile(v) || c.captured(loop, v) {
		return declinef("%s may not start empty, or is shared", v.Name())
	}
	if c.asksForRoom(init) {
		return declinef("%s already has a capacity", v.Name())
	}
	if hasGoto(fn) || v.Kind() == types.ResultVar && defers(fn) || slices.ContainsFunc(exitsOf(loop), func(exit cursor) bool {
		return jumpsPast(exit, loop) || v.Kind() == types.ResultVar && isBareReturn(exit)
	}) {
		return declinef("%s could be used before it is reversed", v.Name())
	}
	call := assign.Rhs[0].(*ast.CallExpr)
	for _, use := range c.uses(v) {
		_, counted := c.lengthCall(use)
		if n := use.Node(); n.Pos() < loop.Node().End() && !counted && n != assign.Lhs[0] && n != call.Args[1] {
			return declinef("%s could see the order of %s", c.brief(use.Parent().Node()), v.Name())
		}
	}
	return c.keepsRoom(c.definition(v))
}
