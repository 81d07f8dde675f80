package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// mayChange reports whether e, or one of its elements, could change from
// where the size is evaluated to the end of the region.
func (k *counter) mayChange(e ast.Expr) bool {
	for stmt, ok := k.before, true; ok && stmt.Node().Pos() < k.region.End(); stmt, ok = stmt.NextSibling() {
		if k.otherEffects(stmt)&(stores|acts) != 0 {
			return true
		}
		for _, id := range nodes[*ast.Ident](k.cursorOf(e)) {
			if v := k.local(id); v != nil && k.assignedIn(v, stmt.Node().Pos(), stmt.Node().End()) || k.private(v) && k.changes(stmt, v) {
				return true
			}
		}
	}
	return false
}

// known reports whether e can be evaluated in advance, cheaply and safely. If
// first is set, e is the first thing that the region evaluates in any case.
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
			if n := n.(ast.Expr); !isBasic(k.under(n), types.IsInteger) && k.info.Types[n].Value == nil {
				return false // it would allocate
			}
		case *ast.Ident:
			switch v := k.local(n); {
			case v != nil && k.each != nil && k.each.Pos() <= v.Pos() && v.Pos() < k.each.X.Pos() && k.settled(v):
				usesEach = true
			case role(c) != edge.SelectorExpr_Sel && !k.visibleAt(n, k.before.Node().Pos()):
				return false
			case v != nil && k.assignedIn(v, k.before.Node().Pos(), e.Pos()):
				return false
			}
		}
	}
	end := e.Pos()
	if usesEach {
		end = k.each.End()
	}
	if shared := does&reads != 0 || is[*types.Map](k.under(e)) && !k.private(k.local(e)); shared && k.mayWait(end) {
		return false
	}
	if k.usesEach = k.usesEach || usesEach; usesEach {
		if k.mayChange(e) {
			k.doubts++
		}
		return true
	}
	for stmt, ok := k.before, true; ok && stmt.Node().Pos() < k.region.End(); stmt, ok = stmt.NextSibling() {
		k.stable = k.stable && k.invariant(e, stmt.Node())
	}
	return true
}

// mayWait reports whether the code from where the size is evaluated up to end
// could take a lock or the like, before which shared memory must not be read.
func (k *counter) mayWait(end token.Pos) bool {
	for stmt, ok := k.before, true; ok && stmt.Node().Pos() < end; stmt, ok = stmt.NextSibling() {
		if k.effectsBy(stmt.Node(), func(c cursor) effect {
			// A call that holds end runs after its operands.
			if n := c.Node(); n.Pos() >= end || is[ast.Expr](n) && n.End() > end || k.isOwnWork(c) {
				return 0
			}
			return k.outerEffect(c)
		})&acts != 0 {
			return true
		}
	}
	return false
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

// isOwnWork reports whether c appends to the new slice, or formats a value in
// a scratch array.
func (k *counter) isOwnWork(c cursor) bool {
	if k.grownBy(c.Node()) != nil && slices.Contains(k.adds, c.Parent()) && k.selfGrowth(c.Parent().Node()) != nil {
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

// length returns the size len(e).
func (k *counter) length(e ast.Expr, first bool) (size, bool) {
	if text, ok := k.constString(e); ok {
		if is[*ast.BasicLit](e) || !k.visibleAt(e, k.before.Node().Pos()) {
			return literalSize(int64(len(text))), true
		}
		return size{terms: []string{k.builtin("len") + "(" + k.text(e) + ")"}, value: int64(len(text)), positive: text != ""}, true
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
	if !k.known(e, first) {
		return size{}, false
	}
	return lengthSize(k.builtin("len") + "(" + k.text(e) + ")"), true
}

func isEmptyType(t types.Type) bool {
	array, ok := t.Underlying().(*types.Array)
	return ok && array.Len() == 0 || !holds(t, func(types.Type) bool { return true })
}
