package preallocate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/fmtparts"
)

// tripCount is how often a loop's body runs, unless it leaves early.
type tripCount struct {
	size
	// over is a slice, array or map that can be ranged over a second time, or "".
	over string
	// element is what is in memory for each trip, if the count is a length.
	element []types.Type
}

func (k *counter) trips(loop syntax.Cursor) (tripCount, bool) {
	first := syntax.Labelled(loop) == k.region[0]
	if syntax.Is[*ast.RangeStmt](loop.Node()) {
		return k.rangeTrips(loop, first)
	}
	return k.forTrips(loop.Node().(*ast.ForStmt), first)
}

func (k *counter) rangeTrips(at syntax.Cursor, first bool) (tripCount, bool) {
	loop := at.Node().(*ast.RangeStmt)
	over := ast.Unparen(loop.X)
	t := k.Under(over)
	if list, ok := over.(*ast.CompositeLit); ok && syntax.Is[*types.Slice](t) && !slices.ContainsFunc(list.Elts, func(e ast.Expr) bool { return syntax.Is[*ast.KeyValueExpr](e) }) {
		return tripCount{size: literalSize(int64(len(list.Elts)))}, true
	}
	if syntax.IsBasic(t, types.IsInteger) {
		return k.span(nil, over, 0, first)
	}
	if k.Callee(over) == "strings.SplitSeq" {
		args := over.(*ast.CallExpr).Args
		if len(args) != 2 || !k.IsText(args[1]) || !k.known(args[0], false) {
			return tripCount{}, false
		}
		count := lengthSize(k.Std("strings", "Count") + "(" + k.Text(args[0]) + ", " + k.Text(args[1]) + ")")
		return tripCount{size: count.plus(literalSize(1)), element: elementsOf(k.Under(args[0]))}, true
	}
	trips := tripCount{element: elementsOf(t), over: k.Text(over)}
	if trips.element == nil {
		return trips, false
	}
	if operand, ok := k.Conversion(over); ok && syntax.IsBasic(k.Under(operand), types.IsString) {
		over = operand
	}
	if syntax.IsBasic(k.Under(over), types.IsString) {
		// A rune takes up to four bytes, so the length is up to four times too much.
		if k.more, trips.over = true, ""; k.roundsAround(at) > 0 {
			return trips, false
		}
	}
	var ok bool
	if trips.size, ok = k.length(over, first); ok {
		return trips, true
	}
	slice, isSlice := t.(*types.Slice)
	if !isSlice || facts.IsEmptyType(slice.Elem()) || !first || k.before != k.region[0] || over != loop.X || !syntax.Is[*ast.CallExpr](over) {
		return trips, false
	}
	trips.over = k.Fresh(rewrite.NamesFor(k.Package, over)...)
	k.prelude = append(k.prelude, trips.over+" := "+k.Text(over))
	k.Replace(over, trips.over)
	trips.size = lengthSize(k.Builtin("len") + "(" + trips.over + ")")
	args := over.(*ast.CallExpr).Args
	trips.positive = k.Callee(over) == "strings.Split" && k.IsText(args[len(args)-1])
	return trips, true
}

// forTrips counts a loop that steps its own variable from one bound to another.
func (k *counter) forTrips(loop *ast.ForStmt, first bool) (tripCount, bool) {
	cond, _ := loop.Cond.(*ast.BinaryExpr)
	init, _ := loop.Init.(*ast.AssignStmt)
	if cond == nil || init == nil || len(init.Lhs) != 1 || init.Tok != token.DEFINE {
		return tripCount{}, false
	}
	i := k.Local(init.Lhs[0])
	if i == nil || k.Local(cond.X) != i || !syntax.IsBasic(i.Type(), types.IsInteger) || k.Volatile(i) || k.AssignedIn(i, loop.Body.Pos(), loop.Body.End()) {
		return tripCount{}, false
	}
	step, from, to, extra := k.StepOf(loop.Post, i), init.Rhs[0], cond.Y, int64(0)
	if cond.Op == token.LEQ || cond.Op == token.GEQ {
		extra = 1
	}
	switch {
	case step > 0 && (cond.Op == token.LSS || cond.Op == token.LEQ):
	case step < 0 && (cond.Op == token.GTR || cond.Op == token.GEQ):
		from, to, step = to, from, -step
	default:
		return tripCount{}, false
	}
	n, ok := k.span(from, to, extra, first)
	if !ok || step == 1 {
		return n, ok
	}
	// Only a length is sure not to overflow when it is rounded up.
	if n.weight != 1 || !types.Identical(i.Type(), types.Typ[types.Int]) {
		return n, false
	}
	n.literal += step - 1
	n.terms, n.literal, n.element = []string{fmt.Sprintf("%s/%d", n.factor(), step)}, 0, slices.Repeat(n.element, int(min(step, facts.MaxWeight)))
	return n, true
}

// span returns to - from + extra. from is a literal, or nil for 0.
func (k *counter) span(from, to ast.Expr, extra int64, first bool) (tripCount, bool) {
	high, offset := k.Linear(to)
	low, lowOffset := k.Linear(from)
	offset += extra - lowOffset
	if high == nil && low == nil {
		return tripCount{size: literalSize(max(offset, 0))}, true
	}
	if high == nil || low != nil || k.Info.Types[high].Value == nil && k.TypeVaries(high) || !k.known(high, first) {
		return tripCount{}, false
	}
	n := tripCount{size: size{terms: []string{asInt(k.Change, high)}, literal: offset, weight: facts.Unbounded}}
	if k.Info.Types[high].Value != nil {
		value, same := k.ConstInt(high)
		n.value, n.weight, n.positive = value, 0, value+offset > 0
		return n, same && n.positive && value <= facts.Unbounded
	}
	if list := k.MeasuredBy(high); list != nil {
		if k.Info.Types[list].Value != nil || syntax.Is[*types.Array](syntax.Pointee(k.Under(list)).Underlying()) {
			return n, false // a constant in disguise, which could put the array in the frame
		}
		n.element = elementsOf(k.Under(list))
	}
	if k.IsLength(high) {
		if n.weight = 1; offset >= 0 {
			n.positive = offset > 0
			return n, true
		}
	}
	switch _, added := k.Linear(to); {
	case offset > 0:
		n.size = n.guardedBy(n.String() + " > 0")
	case added > 0 && n.weight == facts.Unbounded:
		return n, false // the loop's own bound could wrap around
	default:
		// Not n-1 > 0, which holds for the most negative n.
		n.size = n.guardedBy(fmt.Sprintf("%s > %d", k.Operand(high, token.GTR.Precedence()+1), -offset))
	}
	n.positive = true
	return n, true
}

func asInt(c *rewrite.Change, e ast.Expr) string {
	return fmtparts.Converted(c, fmtparts.NewPart(c.Package, fmtparts.StrconvPart, e), "int")
}
