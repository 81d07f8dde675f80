package rewrite

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// tripCount is how often a loop's body runs, unless it leaves early.
type tripCount struct {
	size
	// over is a slice, array or map that can be ranged over a second time, or "".
	over string
	// element is what is in memory for each trip, if the count is a length.
	element []types.Type
}

func (k *counter) trips(loop cursor) (tripCount, bool) {
	first := labelled(loop) == k.region[0]
	if is[*ast.RangeStmt](loop.Node()) {
		return k.rangeTrips(loop, first)
	}
	return k.forTrips(loop.Node().(*ast.ForStmt), first)
}

func (k *counter) rangeTrips(at cursor, first bool) (tripCount, bool) {
	loop := at.Node().(*ast.RangeStmt)
	over := ast.Unparen(loop.X)
	t := k.under(over)
	if list, ok := over.(*ast.CompositeLit); ok && is[*types.Slice](t) && !slices.ContainsFunc(list.Elts, func(e ast.Expr) bool { return is[*ast.KeyValueExpr](e) }) {
		return tripCount{size: literalSize(int64(len(list.Elts)))}, true
	}
	if isBasic(t, types.IsInteger) {
		return k.span(nil, over, 0, first)
	}
	if k.callee(over) == "strings.SplitSeq" {
		args := over.(*ast.CallExpr).Args
		if len(args) != 2 || !k.isText(args[1]) || !k.known(args[0], false) {
			return tripCount{}, false
		}
		count := lengthSize(k.std("strings", "Count") + "(" + k.text(args[0]) + ", " + k.text(args[1]) + ")")
		return tripCount{size: count.plus(literalSize(1)), element: elementsOf(k.under(args[0]))}, true
	}
	trips := tripCount{element: elementsOf(t), over: k.text(over)}
	if trips.element == nil {
		return trips, false
	}
	if operand, ok := k.conversion(over); ok && isBasic(k.under(operand), types.IsString) {
		over = operand
	}
	if isBasic(k.under(over), types.IsString) {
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
	if !isSlice || isEmptyType(slice.Elem()) || !first || k.before != k.region[0] || over != loop.X || !is[*ast.CallExpr](over) {
		return trips, false
	}
	trips.over = k.fresh(k.namesFor(over)...)
	k.prelude = append(k.prelude, trips.over+" := "+k.text(over))
	k.replace(over, trips.over)
	trips.size = lengthSize(k.builtin("len") + "(" + trips.over + ")")
	args := over.(*ast.CallExpr).Args
	trips.positive = k.callee(over) == "strings.Split" && k.isText(args[len(args)-1])
	return trips, true
}

// forTrips counts a loop that steps its own variable from one bound to another.
func (k *counter) forTrips(loop *ast.ForStmt, first bool) (tripCount, bool) {
	cond, _ := loop.Cond.(*ast.BinaryExpr)
	init, _ := loop.Init.(*ast.AssignStmt)
	if cond == nil || init == nil || len(init.Lhs) != 1 || init.Tok != token.DEFINE {
		return tripCount{}, false
	}
	i := k.local(init.Lhs[0])
	if i == nil || k.local(cond.X) != i || !isBasic(i.Type(), types.IsInteger) || k.volatile(i) || k.assignedIn(i, loop.Body.Pos(), loop.Body.End()) {
		return tripCount{}, false
	}
	step, from, to, extra := k.stepOf(loop.Post, i), init.Rhs[0], cond.Y, int64(0)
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
	n.terms, n.literal, n.element = []string{fmt.Sprintf("%s/%d", n.factor(), step)}, 0, slices.Repeat(n.element, int(min(step, maxWeight)))
	return n, true
}

// stepOf returns what a statement adds to i, or 0.
func (u unit) stepOf(post ast.Stmt, i *types.Var) int64 {
	signs := map[token.Token]int64{token.INC: 1, token.DEC: -1, token.ADD_ASSIGN: 1, token.SUB_ASSIGN: -1}
	switch post := post.(type) {
	case *ast.IncDecStmt:
		if u.local(post.X) == i {
			return signs[post.Tok]
		}
	case *ast.AssignStmt:
		if rest, n := u.linear(post.Rhs[0]); u.local(post.Lhs[0]) == i && rest == nil && n > 0 {
			return signs[post.Tok] * n
		}
	}
	return 0
}

// span returns to - from + extra. from is a literal, or nil for 0.
func (k *counter) span(from, to ast.Expr, extra int64, first bool) (tripCount, bool) {
	high, offset := k.linear(to)
	low, lowOffset := k.linear(from)
	offset += extra - lowOffset
	if high == nil && low == nil {
		return tripCount{size: literalSize(max(offset, 0))}, true
	}
	if high == nil || low != nil || !k.known(high, first) {
		return tripCount{}, false
	}
	n := tripCount{size: size{terms: []string{k.asInt(high)}, literal: offset, weight: unbounded}}
	if k.info.Types[high].Value != nil {
		value, same := k.constInt(high)
		n.value, n.weight, n.positive = value, 0, value+offset > 0
		return n, same && n.positive && value <= unbounded
	}
	if list := k.measuredBy(high); list != nil {
		if k.info.Types[list].Value != nil || is[*types.Array](pointee(k.under(list)).Underlying()) {
			return n, false // a constant in disguise, which could put the array in the frame
		}
		n.element = elementsOf(k.under(list))
	}
	if k.isLength(high) {
		if n.weight = 1; offset >= 0 {
			n.positive = offset > 0
			return n, true
		}
	}
	switch _, added := k.linear(to); {
	case offset > 0:
		n.size = n.guardedBy(n.String() + " > 0")
	case added > 0 && n.weight == unbounded:
		return n, false // the loop's own bound could wrap around
	default:
		// Not n-1 > 0, which holds for the most negative n.
		n.size = n.guardedBy(fmt.Sprintf("%s > %d", k.operand(high, token.GTR.Precedence()+1), -offset))
	}
	n.positive = true
	return n, true
}

// linear splits an integer into an expression, or nil, and a small literal. A
// named constant stays in the expression.
func (u unit) linear(e ast.Expr) (ast.Expr, int64) {
	if e == nil {
		return nil, 0
	}
	e = ast.Unparen(e)
	if value := u.literalOf(e); value != nil {
		if n, ok := constant.Int64Val(constant.ToInt(value)); ok && -unbounded < n && n < unbounded {
			return nil, n
		}
	}
	// In a narrower type the sum could wrap around.
	if sum, ok := e.(*ast.BinaryExpr); ok && types.Identical(u.info.TypeOf(e), types.Typ[types.Int]) {
		if rest, n := u.linear(sum.Y); rest == nil && sum.Op == token.ADD {
			return sum.X, n
		} else if rest == nil && sum.Op == token.SUB {
			return sum.X, -n
		}
	}
	return e, 0
}

// measuredBy returns x, if e is len(x) or a fraction of it.
func (u unit) measuredBy(e ast.Expr) ast.Expr {
	e = ast.Unparen(e)
	if operand, ok := u.conversion(e); ok && types.Identical(u.under(e), types.Typ[types.Int]) {
		return u.measuredBy(operand)
	}
	if v := u.local(e); v != nil && u.onlyValue(v) != nil {
		return u.measuredBy(u.onlyValue(v))
	}
	if quotient, ok := e.(*ast.BinaryExpr); ok && quotient.Op == token.QUO {
		if n, _ := u.constInt(quotient.Y); n > 0 {
			return u.measuredBy(quotient.X)
		}
	}
	if u.callee(e) != "len" {
		return nil
	}
	list := e.(*ast.CallExpr).Args[0]
	if slice, ok := u.under(list).(*types.Slice); ok && isEmptyType(slice.Elem()) {
		return nil
	}
	return list
}

// isLength reports whether e is not negative, and bounded by memory or by its type.
func (u unit) isLength(e ast.Expr) bool {
	if operand, ok := u.conversion(ast.Unparen(e)); ok && types.Identical(u.under(e), types.Typ[types.Int]) {
		e = operand
	}
	return fitsInt32(u.under(e)) && isBasic(u.under(e), types.IsUnsigned) || u.measuredBy(e) != nil
}

func (c *change) asInt(e ast.Expr) string { return c.converted(c.newPart(strconvPart, e), "int") }
