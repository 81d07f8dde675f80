package preallocate

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/fmtparts"
)

// mayChange reports whether a variable of e could be assigned from where the size
// is evaluated up to end. If shared is set, so does any write to memory that e may
// read, and any lock or the like, ahead of which that memory must not be read.
func (k *counter) mayChange(e ast.Expr, end token.Pos, shared bool) bool {
	for _, stmt := range k.running(e.Pos(), end) {
		if shared && k.otherEffects(stmt)&(facts.Stores|facts.Acts) != 0 {
			return true
		}
		for _, id := range syntax.Nodes[*ast.Ident](k.CursorOf(e)) {
			if v := k.Local(id); v != nil && k.AssignedIn(v, stmt.Node().Pos(), stmt.Node().End()) || shared && k.Unshared(v) && k.Changes(stmt, v) {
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
	does := k.EffectsAt(e, k.before)
	if does&(facts.Stores|facts.Acts) != 0 || does&facts.Panics != 0 && (!first || !k.nothingBetween()) {
		return false
	}
	usesEach := false
	for c := range k.CursorOf(e).Preorder() {
		switch n := c.Node().(type) {
		case *ast.CompositeLit, *ast.FuncLit:
			return false
		case *ast.CallExpr, *ast.BinaryExpr:
			call, isCall := n.(*ast.CallExpr)
			cheap := !isCall || k.Info.Types[call.Fun].IsBuiltin() || k.Info.Types[call.Fun].IsType()
			if n := n.(ast.Expr); (!cheap || !syntax.IsBasic(k.Under(n), types.IsInteger)) && k.Info.Types[n].Value == nil {
				return false // it would allocate, or do the work twice
			}
		case *ast.Ident:
			if v := k.Local(n); v != nil && k.each != nil && k.each.Pos() <= v.Pos() && v.Pos() < k.each.X.Pos() && k.AssignedOnce(v) {
				usesEach = true
			} else if c.ParentEdgeKind() != edge.SelectorExpr_Sel && !k.VisibleAt(n, k.before.Node().Pos()) {
				return false
			}
		}
	}
	// A range statement evaluates its operand once, but a map can shrink on the way.
	code, end, isMap := k.upTo(e.End()), e.End(), syntax.Is[*types.Map](k.Under(e))
	if loop, ok := code[len(code)-1].Node().(*ast.RangeStmt); ok && syntax.Within(e.Pos(), loop.X) && !isMap {
		end = loop.Pos()
	}
	shared := does&facts.Reads != 0 || isMap
	if k.mayChange(e, end, shared) {
		return false
	}
	// A loop with no rounds reads nothing, so neither may the count. The pass has
	// the rounds of its own loop.
	if rounds := k.roundsAround(k.CursorOf(e)); shared && (rounds > 1 || rounds == 1 && !usesEach) {
		return false
	}
	k.usesEach = k.usesEach || usesEach
	return true
}

// roundsAround returns how many of the region's loops have c in their bodies.
func (k *counter) roundsAround(c syntax.Cursor) (n int) {
	for _, loop := range syntax.LoopsAround(c) {
		if syntax.Within(loop.Node().Pos(), k.region) && syntax.LoopBody(loop).Contains(c) {
			n++
		}
	}
	return n
}

// otherEffects returns what code does besides filling the new slice, map or buffer.
func (k *counter) otherEffects(code ...syntax.Cursor) facts.Effect {
	var all facts.Effect
	for _, root := range code {
		all |= k.EffectsBy(root.Node(), func(c syntax.Cursor) facts.Effect {
			if k.isOwnWork(c) {
				return 0
			}
			return k.OuterEffect(c)
		})
	}
	return all
}

// isOwnWork reports whether c is one of the additions, or formats a value in
// a scratch array.
func (k *counter) isOwnWork(c syntax.Cursor) bool {
	if k.GrownBy(c.Node()) != nil && slices.Contains(k.adds, c.Parent()) && selfGrowth(k.Package, c.Parent().Node()) != nil ||
		slices.Contains(k.adds, c) && !strings.HasPrefix(k.Callee(c.Node()), "fmt.") {
		return true
	}
	if call, ok := c.Node().(*ast.CallExpr); ok && len(call.Args) > 0 && k.Callee(call) == "strconv.AppendInt" {
		c = k.CursorOf(call.Args[0])
	}
	slice, ok := c.Node().(*ast.SliceExpr)
	return ok && k.Local(slice.X) != nil && fmtparts.IsScratch(k.Change, k.Local(slice.X))
}

// nothingBetween reports whether nothing can be noticed from where the size
// is evaluated up to the region.
func (k *counter) nothingBetween() bool {
	return k.before.Parent() == k.region[0].Parent() && !slices.ContainsFunc(k.upTo(k.region.Pos()), func(stmt syntax.Cursor) bool {
		return k.Effects(stmt.Node()) != 0 || len(syntax.ExitsOf(stmt)) > 0
	})
}

// length returns the size len(e). That of a named constant or an array is written
// as len(e) too, so that it is right in every build.
func (k *counter) length(e ast.Expr, first bool) (size, bool) {
	if value := k.LiteralOf(e); value != nil {
		return literalSize(int64(len(constant.StringVal(value)))), true
	}
	n := size{terms: []string{k.Builtin("len") + "(" + k.Text(e) + ")"}}
	if value := k.Info.Types[e].Value; value != nil {
		n.value = int64(len(constant.StringVal(value)))
		return n, k.VisibleAt(e, k.before.Node().Pos())
	}
	if array, ok := syntax.Pointee(k.Under(e)).Underlying().(*types.Array); ok {
		n.value = array.Len()
		// A constant capacity goes in the frame, so its size must be known.
		return n, n.value <= facts.Unbounded && (k.element == nil || !k.LengthVaries(array)) && k.known(e, first)
	}
	if operand, kind := k.TextConversion(e); kind == facts.ByteText || kind == facts.StringText {
		return k.length(operand, first)
	}
	if sum, ok := ast.Unparen(e).(*ast.BinaryExpr); ok {
		x, okX := k.length(sum.X, false)
		y, okY := k.length(sum.Y, false)
		return x.plus(y), okX && okY
	}
	if slice, ok := k.Under(e).(*types.Slice); ok && !syntax.Is[*types.TypeParam](slice.Elem()) && facts.IsEmptyType(slice.Elem()) {
		return size{}, false // it takes no memory, so it can be of any length
	}
	return lengthSize(n.terms[0]), k.known(e, first)
}

// A loop that ends early wastes the room for its other rounds. What follows finds
// the ways in which one can, and bounds the waste where one is let through.

// running returns the code that runs after the room is made, up to the statement
// that holds end, for a size that is needed at pos. What the region's first loop
// ranges over is left out if it is evaluated for the size.
func (k *counter) running(pos, end token.Pos) []syntax.Cursor {
	code := k.upTo(end)
	for i, stmt := range code {
		if loop, ok := stmt.Node().(*ast.RangeStmt); ok && stmt == k.region[0] && (syntax.Within(pos, loop) || k.Replaced(loop.X)) {
			code[i] = syntax.LoopBody(stmt)
		}
	}
	return code
}

// mayRaise reports whether the code up to the end of c may panic on purpose, as a
// decoder does to report bad input. Code that cannot be read may.
func (k *counter) mayRaise(c syntax.Cursor) bool {
	search := &facts.CallSearch{Seen: map[ast.Node]bool{}}
	for _, stmt := range k.running(c.Node().Pos(), c.Node().End()) {
		if search.Leaves(k.Package, stmt.Node()) {
			return true
		}
		search.Seen[stmt.Node()] = true
	}
	for root := range search.Seen {
		for n := range ast.Preorder(root) {
			if id, ok := n.(*ast.Ident); ok && (id.Name == "panic" || strings.HasPrefix(id.Name, "Must")) {
				return true
			}
		}
	}
	return false
}

// mayFail reports whether the code up to the end of a loop may meet a run-time
// error, such as an index out of range, or wait for ever.
func (k *counter) mayFail(loop syntax.Cursor) bool {
	return k.otherEffects(k.running(loop.Node().Pos(), loop.Node().End())...)&(facts.Panics|facts.Acts) != 0
}

var splitterRE = regexp.MustCompile(`^(strings|bytes)\.(Split(After)?N?|Fields(Func)?)$`)

// prepaid reports whether the region is one loop over a list that was split off
// for it. The old code then allocated for every round too, so the loop may return
// early. No such return may hold on to what is being filled.
func (k *counter) prepaid() bool {
	loop, ok := k.region[0].Node().(*ast.RangeStmt)
	if !ok || len(k.region) > 1 {
		return false
	}
	list := loop.X
	if v := k.Local(list); v != nil && !syntax.Repeats(k.region[0], v.Pos()) {
		list = k.OnlyValue(v)
	}
	return splitterRE.MatchString(k.Callee(list))
}

// affordable reports whether the room for a loop's rounds is a small constant, or
// a small multiple of the list that it goes over. A bare number, which may come
// off the wire, stands for no memory at all.
func (k *counter) affordable(each size, trips tripCount) bool {
	const multiple = 4
	n, fixed := each.constant()
	if fixed && k.element != nil && slices.EqualFunc(k.element, trips.element, types.Identical) {
		return n <= multiple
	}
	bytes, known := int64(1), true
	if k.element != nil {
		bytes, known = sizeOfAll(k.Package, k.element)
	}
	if count, few := trips.constant(); !fixed || !known || few && count*n <= rewrite.MaxStackBuffer/max(bytes, 1) {
		return fixed && known
	}
	held := slices.Clone(trips.element)
	for _, t := range trips.element {
		if syntax.Is[*types.Pointer](t.Underlying()) && !k.prepaid() {
			held = append(held, syntax.Pointee(t))
		}
	}
	input, _ := sizeOfAll(k.Package, held)
	return n <= multiple*input/max(bytes, 1)
}

func sizeOfAll(p facts.Package, list []types.Type) (total int64, known bool) {
	for _, t := range list {
		bytes, known := p.SizeOf(t)
		if !known {
			return 0, false
		}
		total += bytes
	}
	return total, true
}

// elementsOf returns the types that one element of a string, array, slice or map consists of.
func elementsOf(t types.Type) []types.Type {
	switch t := syntax.Pointee(t).Underlying().(type) {
	case *types.Basic:
		return []types.Type{syntax.ByteSlice.Elem()}
	case *types.Array, *types.Slice:
		return []types.Type{source.Elem(t)}
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	}
	return nil
}
