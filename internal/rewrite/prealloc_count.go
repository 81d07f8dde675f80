package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// A region is the statements of one block, from the first that adds to a
// slice, map or buffer to the last.
type region []cursor

// regionOf returns the smallest region that holds the additions, and that no
// loop in the scope of v repeats.
func regionOf(adds []cursor, v *types.Var) (region, bool) {
	var best region
	for stmt := range adds[0].Enclosing() {
		if isLoop(stmt.Node()) && !within(v.Pos(), loopBody(stmt).Node()) || is[*ast.FuncLit](stmt.Node()) && !within(v.Pos(), stmt.Node()) {
			best = nil
		}
		if best != nil || !inBlock(stmt) || !stmt.Parent().Contains(adds[len(adds)-1]) || stmt.Node().Pos() < v.Pos() {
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

func (r region) exits() []cursor {
	var exits []cursor
	for _, stmt := range r {
		exits = append(exits, slices.DeleteFunc(exitsOf(stmt), func(exit cursor) bool {
			return is[*ast.BranchStmt](exit.Node()) && !jumpsPast(exit, stmt)
		})...)
	}
	return exits
}

// A counter works out how much a region adds, as an expression that can be
// evaluated before an earlier statement of the same block.
type counter struct {
	*change
	region region
	before cursor
	adds   []cursor
	// amount returns what one addition adds.
	amount func(k *counter, add cursor) (size, bool)
	// element is what one addition holds, if it is not a byte.
	element []types.Type
	// typical picks a branch's usual size, not its largest.
	typical bool

	total size
	// exact is set if total is what the region adds whenever it runs to its end.
	exact bool
	// stable is set if total has one value throughout the region.
	stable bool
	// rereads is set if total is right only before the region, even so.
	rereads bool
	// prelude must run before total is evaluated.
	prelude []string
	// counted holds the additions that total includes.
	counted []cursor

	// each is a loop whose variables a size may use, in a pass of its own.
	each     *ast.RangeStmt
	usesEach bool
	doubts   int // how often exact was given up
}

func (k *counter) run() {
	k.stable = true
	for _, stmt := range k.region {
		k.total = k.total.plus(k.count(stmt))
		for range nodes[*ast.BranchStmt](stmt) {
			k.doubts++
		}
	}
	k.exact = k.doubts == 0 && k.stable
}

// covers reports whether the total includes the site's own addition.
func (k *counter) covers() bool {
	return !k.total.isZero() && slices.ContainsFunc(k.counted, func(add cursor) bool { return add.Contains(k.at) })
}

func (k *counter) count(c cursor) size {
	if !slices.ContainsFunc(k.adds, c.Contains) {
		return size{}
	}
	if slices.Contains(k.adds, c) {
		amount, ok := k.amount(k, c)
		if !ok {
			k.doubts++
			return size{}
		}
		k.counted = append(k.counted, c)
		return amount
	}
	var sum size
	var branches []size
	for child := range c.Children() {
		switch kind := role(child); {
		case kind == edge.ForStmt_Body || kind == edge.RangeStmt_Body:
			sum = sum.plus(k.countLoop(c))
		case kind == edge.IfStmt_Body || kind == edge.IfStmt_Else || is[*ast.CaseClause](child.Node()):
			branches = append(branches, k.count(child))
		case is[ast.Stmt](child.Node()) && kind != edge.ForStmt_Post && !is[*ast.CommClause](child.Node()), slices.Contains(k.adds, child):
			sum = sum.plus(k.count(child))
		case slices.ContainsFunc(k.adds, child.Contains):
			k.doubts++
		}
	}
	return sum.plus(k.choose(c, branches))
}

// choose picks the size that stands for the branches of an if or a switch.
func (k *counter) choose(c cursor, branches []size) size {
	var chosen size
	for _, branch := range branches {
		n, fixed := branch.constant()
		most, chosenFixed := chosen.constant()
		if !branch.isZero() && (k.typical || chosen.isZero() || chosenFixed && (!fixed || n > most)) {
			chosen = branch
		}
		if branch.String() != branches[0].String() {
			k.doubts++
		}
	}
	if branch, ok := c.Node().(*ast.IfStmt); len(branches) > 0 && (!ok || branch.Else == nil) {
		k.doubts++
	}
	return chosen
}

func (k *counter) countLoop(loop cursor) size {
	doubts, counted := k.doubts, len(k.counted)
	unknown := func() size {
		k.doubts, k.counted = k.doubts+1, k.counted[:counted]
		return size{}
	}
	exits := slices.ContainsFunc(exitsOf(loop), func(exit cursor) bool {
		branch, ok := exit.Node().(*ast.BranchStmt)
		return !ok || branch.Tok != token.CONTINUE || branchTarget(exit) != loop
	})
	trips, ok := k.trips(loop)
	if !ok {
		return unknown()
	}
	r, _ := loop.Node().(*ast.RangeStmt)
	passes := k.each == nil && r != nil && r.Tok == token.DEFINE && !exits && trips.over != "" && !k.mayWait(r.X.Pos())
	if passes {
		k.each, k.usesEach = r, false
	}
	each := k.count(loopBody(loop))
	if passes {
		if k.each = nil; k.usesEach {
			if len(each.guards) > 0 {
				return unknown()
			}
			return k.sumOver(r, trips.over, each)
		}
	}
	// A loop that may be skipped, stop early or add nothing can be asked for
	// far more trips than memory holds, and still end.
	mayStop := k.doubts > doubts || k.mayCutShort(loop)
	limit := func() string { return k.limit(mayStop) }
	if n, fixed := each.constant(); trips.weight == unbounded && (mayStop || trips.wraps) && fixed && n == 1 {
		trips.size = trips.guardedBy(trips.String() + " <= " + k.limit(true))
	} else if trips.wraps {
		mayStop = true
	} else if _, fixed := trips.constant(); !fixed && (k.doubts > doubts || len(exitsOf(loop)) > 0) && k.dwarfsInput(loop) {
		trips.size = trips.guardedBy(trips.String() + " <= " + k.limit(true))
	}
	total, ok := each.times(trips.size, limit)
	if n, fixed := total.constant(); !ok || mayStop && fixed && n > 1<<16 {
		return unknown()
	}
	return total
}

// mayCutShort reports whether the region can end without all of a loop's trips.
func (k *counter) mayCutShort(loop cursor) bool {
	for _, branch := range branchesAround(loop, k.region.Pos()) {
		if within(branch.Node().Pos(), k.region) {
			return true
		}
	}
	return k.otherEffects(k.region...)&(panics|acts) != 0 || slices.ContainsFunc(k.region, func(stmt cursor) bool {
		for range stmt.Preorder((*ast.BranchStmt)(nil), (*ast.ReturnStmt)(nil)) {
			return true
		}
		return false
	})
}

// otherEffects returns what code does besides appending to the new slice.
func (k *counter) otherEffects(code ...cursor) effect {
	var all effect
	for _, root := range code {
		all |= k.effectsBy(root.Node(), func(c cursor) effect {
			if k.isOwnWork(c) {
				return 0
			}
			return k.outerEffect(c)
		})
	}
	return all
}

// limit returns the largest size to allocate in advance.
func (k *counter) limit(mayStop bool) string {
	switch {
	case mayStop:
		measured := k.site.MaxSize / max(k.site.ElemSize, 1)
		return fmt.Sprintf("1<<%d", min(max(16, bits.Len64(uint64(measured))), 26))
	case k.allows("go1.17"):
		return k.std("math", "MaxInt")
	}
	return k.std("math", "MaxInt32")
}

// sumOver adds up a size that differs from one element to the next.
func (k *counter) sumOver(loop *ast.RangeStmt, over string, each size) size {
	vars := []string{"_", "_"}
	for i, e := range []ast.Expr{loop.Key, loop.Value} {
		if e != nil && mentions([]byte(each.String()), k.text(e)) {
			vars[i] = k.text(e)
		}
	}
	n := k.fresh("size", "n", "total")
	k.prelude = append(k.prelude, fmt.Sprintf("%s := 0\nfor %s := range %s {\n%s += %s\n}",
		n, strings.TrimSuffix(strings.Join(vars, ", "), ", _"), over, n, each))
	if k.mayChange(loop.X) {
		k.doubts++
	}
	return lengthSize(n)
}
