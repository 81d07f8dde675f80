package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// tripCount is how often a loop's body runs, unless it leaves early.
type tripCount struct {
	size
	// over is a slice or map that can be ranged over a second time, or "".
	over string
	// wraps is set if the size is a difference that could overflow.
	wraps bool
}

func (k *counter) trips(loop cursor) (tripCount, bool) {
	first := labelled(loop) == k.region[0]
	if r, ok := loop.Node().(*ast.RangeStmt); ok {
		return k.rangeTrips(r, first)
	}
	return k.forTrips(loop.Node().(*ast.ForStmt), first)
}

func (k *counter) rangeTrips(loop *ast.RangeStmt, first bool) (tripCount, bool) {
	over := ast.Unparen(loop.X)
	t := k.under(over)
	if array, ok := pointee(t).Underlying().(*types.Array); ok {
		return tripCount{size: literalSize(array.Len())}, array.Len() <= unbounded
	}
	if list, ok := over.(*ast.CompositeLit); ok && is[*types.Slice](t) && !slices.ContainsFunc(list.Elts, func(e ast.Expr) bool { return is[*ast.KeyValueExpr](e) }) {
		return tripCount{size: literalSize(int64(len(list.Elts)))}, true
	}
	if isBasic(t, types.IsInteger) {
		return k.span(nil, over, 0, first)
	}
	if name := k.callee(over); name == "strings.SplitSeq" {
		args := over.(*ast.CallExpr).Args
		if len(args) != 2 || !k.known(args[0], false) || !k.known(args[1], false) {
			return tripCount{}, false
		}
		if sep, _ := k.constString(args[1]); sep == "" {
			k.doubts++
		}
		count := lengthSize(k.std("strings", "Count") + "(" + k.text(args[0]) + ", " + k.text(args[1]) + ")")
		return tripCount{size: count.plus(literalSize(1))}, true
	}
	isString := isBasic(t, types.IsString)
	if !isString && !is[*types.Slice](t) && !is[*types.Map](t) {
		return tripCount{}, false
	}
	if operand, ok := k.conversion(over); ok && isBasic(k.under(operand), types.IsString) {
		over, isString = operand, true
	}
	if isString || is[*types.Map](t) && k.mayChange(over) {
		k.doubts++ // a rune can take several bytes, and a map can change on the way
	}
	stable := k.stable
	n, ok := k.length(over, first)
	name := k.text(over)
	if ok && first && k.nothingBetween() && !k.stable {
		// The loop reads the length once, at the start, as we do.
		k.stable, k.rereads = stable, true
	}
	if !ok && first && k.nothingBetween() && over == loop.X && is[*ast.CallExpr](over) && k.visibleAt(over, k.before.Node().Pos()) && !k.assignsBetween(over) {
		if slice, isSlice := t.(*types.Slice); isSlice && isEmptyType(slice.Elem()) {
			return tripCount{}, false
		}
		name = k.fresh(k.namesFor(over)...)
		k.prelude = append(k.prelude, name+" := "+k.text(over))
		k.replace(over, name)
		n, ok = lengthSize(k.builtin("len")+"("+name+")"), true
	}
	if isString {
		name = ""
	}
	return tripCount{size: n, over: name}, ok
}

// assignsBetween reports whether a variable of e is assigned before the region.
func (k *counter) assignsBetween(e ast.Expr) bool {
	for _, id := range nodes[*ast.Ident](k.cursorOf(e)) {
		if v := k.local(id); v != nil && k.assignedIn(v, k.before.Node().Pos(), k.region.Pos()) {
			return true
		}
	}
	return false
}

// forTrips counts a loop that steps a variable from one bound to another.
func (k *counter) forTrips(loop *ast.ForStmt, first bool) (tripCount, bool) {
	cond, _ := loop.Cond.(*ast.BinaryExpr)
	if cond == nil {
		return tripCount{}, false
	}
	i := k.local(cond.X)
	if i == nil || !isBasic(i.Type(), types.IsInteger) || k.refersTo(cond.Y, i) {
		return tripCount{}, false
	}
	from, ok := k.firstValue(loop, i)
	if !ok {
		return tripCount{}, false
	}
	post := loop.Post
	if body := loop.Body.List; post == nil && len(body) > 0 {
		post = body[len(body)-1]
	}
	step, to, extra := k.stepOf(post, i), cond.Y, int64(0)
	if stride, ok := post.(*ast.AssignStmt); ok && step == 0 && stride.Tok == token.ADD_ASSIGN && k.local(stride.Lhs[0]) == i && cond.Op == token.LSS {
		return k.strides(from, to, stride.Rhs[0])
	}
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
	if loop.Init == nil || k.volatile(i) || k.assignedIn(i, loop.Body.Pos(), loop.Body.End()) {
		k.doubts++
	}
	n, ok := k.span(from, to, extra, first && (loop.Init == nil || k.effects(loop.Init) == 0))
	if ok && step > 1 {
		k.doubts++
		if count, fixed := n.constant(); fixed {
			return tripCount{size: literalSize(count/step + 1)}, true
		}
		n.terms, n.literal, n.value = []string{fmt.Sprintf("%s/%d", n.factor(), step)}, 1, 0
	}
	return n, ok
}

// strides counts the trips over a length, in steps whose size is not a constant.
func (k *counter) strides(from, to, step ast.Expr) (tripCount, bool) {
	if start, ok := k.constInt(from); !ok || start != 0 || !k.isLength(to) || !k.allows("go1.21") || k.redeclared("max") || !k.known(to, false) || !k.known(step, false) {
		return tripCount{}, false
	}
	k.doubts++
	quotient := fmt.Sprintf("%s/max(%s, 1)", bind(k.asInt(to), token.UnaryPrec), k.asInt(step))
	return tripCount{size: lengthSize(quotient).plus(literalSize(1))}, true
}

// firstValue returns what i is when a loop starts. Without an init statement
// that is its declared constant, which an outer loop may make only a guess.
func (u unit) firstValue(loop *ast.ForStmt, i *types.Var) (ast.Expr, bool) {
	if loop.Init == nil {
		value := u.initializer(i)
		return value, is[*ast.BasicLit](value) && !u.assignedIn(i, i.Pos(), loop.Pos())
	}
	init, ok := loop.Init.(*ast.AssignStmt)
	if !ok || len(init.Lhs) != 1 || u.local(init.Lhs[0]) != i || init.Tok != token.DEFINE && init.Tok != token.ASSIGN {
		return nil, false
	}
	return init.Rhs[0], true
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
		if n, _ := u.constInt(post.Rhs[0]); u.local(post.Lhs[0]) == i && 0 < n && n < unbounded {
			return signs[post.Tok] * n
		}
	}
	return 0
}

// span returns to - from + extra. A nil from is 0.
func (k *counter) span(from, to ast.Expr, extra int64, first bool) (tripCount, bool) {
	high, offset := k.linear(to)
	low, lowOffset := k.linear(from)
	offset += extra - lowOffset
	if high == nil && low == nil {
		return tripCount{size: literalSize(max(offset, 0))}, true
	}
	if high == nil || !k.known(high, first) || low != nil && !k.known(low, first) {
		return tripCount{}, false
	}
	n := tripCount{size: size{terms: []string{k.asInt(high)}, literal: offset, weight: unbounded}}
	if value, ok := k.constInt(high); ok && low == nil {
		n.value, n.weight, n.positive = value, 0, value+offset > 0
		return n, n.positive && value <= unbounded
	}
	if low != nil {
		k.doubts++
		n.terms, n.wraps = []string{bind(n.terms[0], token.ADD.Precedence()) + " - " + bind(k.asInt(low), token.MUL.Precedence())}, true
		n.size, n.positive = n.guardedBy(n.String()+" > 0"), true
		return n, true
	}
	if k.isLength(high) {
		if n.weight = 1; offset >= 0 {
			n.positive = offset > 0
			return n, true
		}
	}
	// Not n-1 > 0, which holds for the most negative n.
	n.size = n.guardedBy(fmt.Sprintf("%s > %d", n.terms[0], max(-offset, 0)))
	if offset > 0 && n.weight == unbounded {
		n.size = n.guardedBy(n.String() + " > 0")
	}
	n.positive = true
	return n, true
}

// linear splits an integer into an expression, or nil, and a small literal.
func (u unit) linear(e ast.Expr) (ast.Expr, int64) {
	if e == nil {
		return nil, 0
	}
	e = ast.Unparen(e)
	if n, ok := u.constInt(e); ok && (is[*ast.BasicLit](e) || n <= 1) && -unbounded < n && n < unbounded {
		return nil, n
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

// isLength reports whether e is not negative, and bounded by memory or by its type.
func (u unit) isLength(e ast.Expr) bool {
	e = ast.Unparen(e)
	if fitsInt32(u.under(e)) && isBasic(u.under(e), types.IsUnsigned) {
		return true
	}
	if operand, ok := u.conversion(e); ok {
		return types.Identical(u.under(e), types.Typ[types.Int]) && u.isLength(operand)
	}
	if v := u.local(e); v != nil && u.onlyValue(v) != nil {
		return u.isLength(u.onlyValue(v))
	}
	if quotient, ok := e.(*ast.BinaryExpr); ok {
		n, _ := u.constInt(quotient.Y)
		return quotient.Op == token.QUO && n > 0 && u.isLength(quotient.X)
	}
	if u.callee(e) != "len" {
		return false
	}
	slice, ok := u.under(e.(*ast.CallExpr).Args[0]).(*types.Slice)
	return !ok || !isEmptyType(slice.Elem())
}

func (c *change) asInt(e ast.Expr) string { return c.converted(c.newPart(strconvPart, e), "int") }

// dwarfsInput reports whether one element for each trip would take many times
// the memory of what the loop goes over, so that an upper bound could exhaust it.
func (k *counter) dwarfsInput(loop cursor) bool {
	const tolerable = 4
	var over ast.Expr
	if r, ok := loop.Node().(*ast.RangeStmt); ok && !isBasic(k.under(r.X), types.IsInteger) {
		over = r.X
	}
	for _, call := range nodes[*ast.CallExpr](loop) {
		if over == nil && k.callee(call) == "len" && call.Pos() < loopBody(loop).Node().Pos() {
			over = call.Args[0]
		}
	}
	each := int64(1)
	if over != nil && !isBasic(k.under(over), types.IsString) {
		each = k.sizeOf(elementsOf(k.under(over)))
	}
	return k.sizeOf(k.element) > tolerable*each
}

// elementsOf returns the types that one element of a slice or map consists of.
func elementsOf(t types.Type) []types.Type {
	switch t := t.(type) {
	case *types.Slice:
		return []types.Type{t.Elem()}
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	}
	return []types.Type{types.Typ[types.String]}
}

// sizeOf adds up the sizes of some types. One whose size may depend on a type
// parameter counts as two words.
func (u unit) sizeOf(list []types.Type) (total int64) {
	for _, t := range list {
		if holds(t, func(t types.Type) bool { return is[*types.Interface](t) }) {
			t = types.Typ[types.String]
		}
		total += u.pkg.Sizes.Sizeof(t)
	}
	return total
}
