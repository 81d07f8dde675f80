package rewrite

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// mayChange reports whether a variable of e could be assigned from where the size
// is evaluated up to end. If shared is set, so does any write to memory that e may
// read, and any lock or the like, ahead of which that memory must not be read.
func (k *counter) mayChange(e ast.Expr, end token.Pos, shared bool) bool {
	for _, stmt := range k.running(e.Pos(), end) {
		if shared && k.otherEffects(stmt)&(stores|acts) != 0 {
			return true
		}
		for _, id := range nodes[*ast.Ident](k.cursorOf(e)) {
			if v := k.local(id); v != nil && k.assignedIn(v, stmt.Node().Pos(), stmt.Node().End()) || shared && k.private(v) && k.changes(stmt, v) {
				return true
			}
		}
	}
	return false
}

// known reports whether e can be evaluated in advance, cheaply and safely, to the
// value that the region will find. If first is set, e is the first thing that the
// region evaluates in any case.
func (k *counter) known(e ast.Expr, first bool) bool {
	does := k.effectsAt(e, k.before)
	if does&(stores|acts) != 0 || does&panics != 0 && (!first || !k.nothingBetween()) && !k.panicsAnyway(e) {
		return false
	}
	usesEach := false
	for c := range k.cursorOf(e).Preorder() {
		switch n := c.Node().(type) {
		case *ast.CompositeLit, *ast.FuncLit:
			return false
		case *ast.CallExpr, *ast.BinaryExpr:
			call, isCall := n.(*ast.CallExpr)
			cheap := !isCall || k.info.Types[call.Fun].IsBuiltin() || k.info.Types[call.Fun].IsType()
			if n := n.(ast.Expr); (!cheap || !isBasic(k.under(n), types.IsInteger)) && k.info.Types[n].Value == nil {
				return false // it would allocate, or do the work twice
			}
		case *ast.Ident:
			if v := k.local(n); v != nil && k.each != nil && k.each.Pos() <= v.Pos() && v.Pos() < k.each.X.Pos() && k.settled(v) {
				usesEach = true
			} else if role(c) != edge.SelectorExpr_Sel && !k.visibleAt(n, k.before.Node().Pos()) {
				return false
			}
		}
	}
	// A range statement evaluates its operand once, but a map can shrink on the way.
	code, end, isMap := k.upTo(e.End()), e.End(), is[*types.Map](k.under(e))
	if loop, ok := code[len(code)-1].Node().(*ast.RangeStmt); ok && within(e.Pos(), loop.X) && !isMap {
		end = loop.Pos()
	}
	shared := does&reads != 0 || isMap
	if k.mayChange(e, end, shared) {
		return false
	}
	// A loop with no rounds reads nothing, so neither may the count. The pass has
	// the rounds of its own loop.
	if rounds := k.roundsAround(k.cursorOf(e)); shared && (rounds > 1 || rounds == 1 && !usesEach) {
		return false
	}
	k.usesEach = k.usesEach || usesEach
	return true
}

// roundsAround returns how many of the region's loops have c in their bodies.
func (k *counter) roundsAround(c cursor) (n int) {
	for _, loop := range loopsAround(c) {
		if within(loop.Node().Pos(), k.region) && loopBody(loop).Contains(c) {
			n++
		}
	}
	return n
}

// otherEffects returns what code does besides filling the new slice, map or buffer.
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

// panicsAnyway reports whether e can panic only on a nil element, on which the
// region would panic too, before it does anything that others can see.
func (k *counter) panicsAnyway(e ast.Expr) bool {
	stmt, _ := statementOf(k.cursorOf(e))
	if k.each == nil || stmt.Parent().Node() != k.each.Body || !k.onlyFollows(e) || k.cursorOf(k.each).Parent() != k.region[0].Parent() ||
		k.before != k.region[0] && !k.nothingBetween() {
		return false
	}
	return !slices.ContainsFunc(k.region, func(root cursor) bool {
		for range root.Preorder((*ast.BranchStmt)(nil), (*ast.ReturnStmt)(nil), (*ast.ForStmt)(nil)) {
			return true
		}
		return k.effectsBy(root.Node(), func(c cursor) effect {
			if k.isOwnWork(c) {
				return 0
			}
			return k.effectButNil(c)
		})&^reads != 0
	})
}

// isOwnWork reports whether c is one of the additions, or formats a value in
// a scratch array.
func (k *counter) isOwnWork(c cursor) bool {
	if k.grownBy(c.Node()) != nil && slices.Contains(k.adds, c.Parent()) && k.selfGrowth(c.Parent().Node()) != nil ||
		slices.Contains(k.adds, c) && !strings.HasPrefix(k.callee(c.Node()), "fmt.") {
		return true
	}
	if call, ok := c.Node().(*ast.CallExpr); ok && len(call.Args) > 0 && k.callee(call) == "strconv.AppendInt" {
		c = k.cursorOf(call.Args[0])
	}
	slice, ok := c.Node().(*ast.SliceExpr)
	return ok && k.local(slice.X) != nil && k.isScratch(k.local(slice.X))
}

// nothingBetween reports whether nothing can be noticed from where the size
// is evaluated up to the region.
func (k *counter) nothingBetween() bool {
	for stmt, ok := k.before, true; ok && stmt != k.region[0]; stmt, ok = stmt.NextSibling() {
		if k.effects(stmt.Node()) != 0 || len(exitsOf(stmt)) > 0 {
			return false
		}
	}
	return k.before.Parent() == k.region[0].Parent()
}

// length returns the size len(e). That of a named constant or an array is written
// as len(e) too, so that it is right in every build.
func (k *counter) length(e ast.Expr, first bool) (size, bool) {
	if value := k.literalOf(e); value != nil {
		return literalSize(int64(len(constant.StringVal(value)))), true
	}
	n := size{terms: []string{k.builtin("len") + "(" + k.text(e) + ")"}}
	if value := k.info.Types[e].Value; value != nil {
		n.value = int64(len(constant.StringVal(value)))
		return n, k.visibleAt(e, k.before.Node().Pos())
	}
	if array, ok := pointee(k.under(e)).Underlying().(*types.Array); ok {
		n.value = array.Len()
		// A constant capacity goes in the frame, so its size must be known.
		return n, n.value <= unbounded && (k.element == nil || !k.lengthVaries(array)) && k.known(e, first)
	}
	if operand, kind := k.textConversion(e); kind == byteText || kind == stringText {
		return k.length(operand, first)
	}
	if sum, ok := ast.Unparen(e).(*ast.BinaryExpr); ok {
		x, okX := k.length(sum.X, false)
		y, okY := k.length(sum.Y, false)
		return x.plus(y), okX && okY
	}
	if slice, ok := k.under(e).(*types.Slice); ok && !is[*types.TypeParam](slice.Elem()) && isEmptyType(slice.Elem()) {
		return size{}, false // it takes no memory, so it can be of any length
	}
	return lengthSize(n.terms[0]), k.known(e, first)
}

func isEmptyType(t types.Type) bool {
	array, ok := t.Underlying().(*types.Array)
	return ok && array.Len() == 0 || !holds(t, func(types.Type) bool { return true })
}
