package preallocate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// A region is the statements of one block, from the first that adds to a
// slice, map or buffer to the last.
type region []syntax.Cursor

// regionOf returns the smallest region that holds the additions, and that no
// loop in the scope of v repeats.
func regionOf(adds []syntax.Cursor, v *types.Var) (region, bool) {
	var best region
	for stmt := range adds[0].Enclosing() {
		if syntax.IsLoop(stmt.Node()) && !syntax.Within(v.Pos(), syntax.LoopBody(stmt).Node()) || syntax.Is[*ast.FuncLit](stmt.Node()) && !syntax.Within(v.Pos(), stmt.Node()) {
			best = nil
		}
		if best != nil || !syntax.InBlock(stmt) || !stmt.Parent().Contains(adds[len(adds)-1]) || stmt.Node().Pos() < v.Pos() {
			continue
		}
		for next, ok := stmt, true; ok && next.Node().Pos() <= adds[len(adds)-1].Node().Pos(); next, ok = next.NextSibling() {
			best = append(best, next)
		}
	}
	return best, best != nil
}

func (r region) Pos() token.Pos { return r[0].Node().Pos() }

func (r region) End() token.Pos { return r[len(r)-1].Node().End() }

// A counter works out how much a region is sure to add, as an expression that can
// be evaluated before an earlier statement of the same block.
//
// It is a lower bound, so the old code allocated as much, and kept as much alive,
// on every input. What a branch, a jump or a deliberate panic could skip counts
// as nothing. The exceptions are each bounded: see prepaid, affordable,
// isSeparator, and the runes of a string in rangeTrips.
type counter struct {
	*rewrite.Change
	region region
	before syntax.Cursor
	adds   []syntax.Cursor
	// amount returns what one addition adds.
	amount func(k *counter, add syntax.Cursor) (size, bool)
	// element is what one addition holds. It is nil for the text of a buffer.
	element []types.Type

	total size
	// exact is set if total is what the region adds whenever it runs to its end.
	exact bool
	// prelude must run before total is evaluated.
	prelude []string
	// counted holds the additions that total includes.
	counted []syntax.Cursor

	// each is a loop whose variables a size may use, in a pass of its own.
	each     *ast.RangeStmt
	usesEach bool
	// more is set if the counted additions may come to another size than total.
	more bool
}

func (k *counter) run() {
	for _, stmt := range k.upTo(k.region.Pos()) {
		if k.skipsWhatFollows(stmt) {
			return
		}
	}
	k.total = k.total.plus(k.countInTurn(k.region))
	k.exact = !k.more && len(k.counted) == len(k.adds)
}

// upTo returns the statements from where the size is evaluated that start before end.
func (k *counter) upTo(end token.Pos) (code []syntax.Cursor) {
	for stmt, ok := k.before, true; ok && stmt.Node().Pos() < end; stmt, ok = stmt.NextSibling() {
		code = append(code, stmt)
	}
	return code
}

// covers reports whether the total includes the site's own addition.
func (k *counter) covers() bool {
	return !k.total.isZero() && slices.ContainsFunc(k.counted, func(add syntax.Cursor) bool { return add.Contains(k.At) })
}

func (k *counter) count(c syntax.Cursor) size {
	if !slices.ContainsFunc(k.adds, c.Contains) {
		return size{}
	}
	if slices.Contains(k.adds, c) {
		amount, ok := k.amount(k, c)
		if _, fixed := amount.constant(); !ok || !fixed && k.mayRaise(c) {
			return size{}
		}
		k.counted = append(k.counted, c)
		return amount
	}
	counted, n := len(k.counted), size{}
	switch c.Node().(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		n = k.countLoop(c)
	case *ast.IfStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
		n = k.countArms(c)
	case *ast.BlockStmt, *ast.CaseClause, *ast.LabeledStmt, *ast.ExprStmt, *ast.AssignStmt, *ast.IncDecStmt:
		n = k.countInTurn(slices.Collect(c.Children()))
	}
	if n.isZero() {
		k.counted = k.counted[:counted]
	}
	return n
}

// countInTurn adds up some code, as far as it is sure to run.
func (k *counter) countInTurn(code []syntax.Cursor) (sum size) {
	for _, c := range code {
		if sum = sum.plus(k.count(c)); k.skipsWhatFollows(c) {
			break
		}
	}
	return sum
}

func (k *counter) skipsWhatFollows(c syntax.Cursor) bool {
	return slices.ContainsFunc(syntax.ExitsOf(c), func(exit syntax.Cursor) bool {
		return syntax.JumpsPast(exit, c) || syntax.Is[*ast.ReturnStmt](exit.Node()) && (!k.prepaid() || !k.region[0].Contains(exit))
	})
}

// countArms returns what an if or a switch adds, whichever arm it takes.
func (k *counter) countArms(choice syntax.Cursor) size {
	var arms []syntax.Cursor
	complete := false
	for child := range choice.Children() {
		switch child.ParentEdgeKind() {
		case edge.IfStmt_Body, edge.IfStmt_Else:
			arms = append(arms, child)
			complete = len(arms) == 2
		case edge.SwitchStmt_Body, edge.TypeSwitchStmt_Body:
			arms = slices.Collect(child.Children())
			complete = slices.ContainsFunc(arms, func(arm syntax.Cursor) bool { return arm.Node().(*ast.CaseClause).List == nil })
		}
	}
	if !complete && !k.isSeparator(choice) {
		return size{}
	}
	least := k.count(arms[0])
	for i, arm := range arms {
		n := least
		if i > 0 {
			n = k.count(arm)
		}
		k.more = k.more || syntax.FallsThrough(arm.Node())
		if complete && n.String() == least.String() {
			continue
		}
		value, fixed := n.constant()
		lowest, lowestFixed := least.constant()
		if k.more = true; !fixed || !lowestFixed || !complete && value > rewrite.MaxStackBuffer {
			return size{}
		} else if value < lowest {
			least = n
		}
	}
	return least
}

// isSeparator reports whether a statement writes to a buffer in every round of a
// loop but the first. To count that one too wastes a constant.
func (k *counter) isSeparator(c syntax.Cursor) bool {
	branch, isIf := c.Node().(*ast.IfStmt)
	loop, inRange := c.Parent().Parent().Node().(*ast.RangeStmt)
	if k.element != nil || !isIf || !inRange || branch.Init != nil || !syntax.Is[*types.Slice](k.Under(loop.X)) {
		return false
	}
	test, ok := branch.Cond.(*ast.BinaryExpr)
	return ok && (test.Op == token.GTR || test.Op == token.NEQ) && k.Text(test.Y) == "0" && k.SamePath(test.X, loop.Key) && k.AssignedOnce(k.Local(test.X))
}

func (k *counter) countLoop(loop syntax.Cursor) size {
	prepaid := k.prepaid()
	if !prepaid && k.mayRaise(loop) || slices.ContainsFunc(syntax.ExitsOf(loop), func(exit syntax.Cursor) bool {
		branch, ok := exit.Node().(*ast.BranchStmt)
		return !ok && !prepaid || ok && (branch.Tok != token.CONTINUE || syntax.BranchTarget(exit) != loop)
	}) || prepaid && syntax.Labelled(loop) != k.region[0] {
		return size{}
	}
	trips, ok := k.trips(loop)
	if !ok {
		return size{}
	}
	r, _ := loop.Node().(*ast.RangeStmt)
	passes := k.roundsAround(loop) == 0 && r != nil && r.Tok == token.DEFINE && trips.over != "" && !prepaid && !k.mayChange(r.X, r.End(), true)
	if passes {
		k.each, k.usesEach = r, false
	}
	each := k.count(syntax.LoopBody(loop))
	if passes {
		if k.each = nil; k.usesEach && !each.isZero() {
			return k.sumOver(r, trips.over, each)
		}
	}
	if (prepaid || k.mayFail(loop)) && !k.affordable(each, trips) {
		return size{}
	}
	return each.times(trips.size, k.maxInt)
}

func (k *counter) maxInt() string {
	if k.Allows("go1.17") {
		return k.Std("math", "MaxInt")
	}
	return k.Std("math", "MaxInt32")
}

// sumOver adds up a size that differs from one element to the next. The loop will
// read the same lengths, so the pass takes less time than it does.
func (k *counter) sumOver(loop *ast.RangeStmt, over string, each size) size {
	if len(each.guards) > 0 {
		return size{}
	}
	vars := []string{"_", "_"}
	for i, e := range []ast.Expr{loop.Key, loop.Value} {
		if e != nil && syntax.Mentions([]byte(each.String()), k.Text(e)) {
			vars[i] = k.Text(e)
		}
	}
	n := k.Fresh("size", "n", "total", "capacity", "room")
	k.prelude = append(k.prelude, fmt.Sprintf("%s := 0\nfor %s := range %s {\n%s += %s\n}",
		n, strings.TrimSuffix(strings.Join(vars, ", "), ", _"), over, n, each))
	return lengthSize(n)
}
