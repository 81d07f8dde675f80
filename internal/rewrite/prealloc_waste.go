package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A loop that ends early wastes the room for its other rounds. This file finds
// the ways in which one can, and bounds the waste where one is let through.

// running returns the code that runs after the room is made, up to the statement
// that holds end, for a size that is needed at pos. What the region's first loop
// ranges over is left out if it is evaluated for the size.
func (k *counter) running(pos, end token.Pos) []cursor {
	code := k.upTo(end)
	for i, stmt := range code {
		if loop, ok := stmt.Node().(*ast.RangeStmt); ok && stmt == k.region[0] && (within(pos, loop) || k.replaced(loop.X)) {
			code[i] = loopBody(stmt)
		}
	}
	return code
}

// mayRaise reports whether the code up to the end of c may panic on purpose, as a
// decoder does to report bad input. Code that cannot be read may.
func (k *counter) mayRaise(c cursor) bool {
	search := &callSearch{seen: map[ast.Node]bool{}}
	for _, stmt := range k.running(c.Node().Pos(), c.Node().End()) {
		if search.leaves(k.unit, stmt.Node()) {
			return true
		}
		search.seen[stmt.Node()] = true
	}
	for root := range search.seen {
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
func (k *counter) mayFail(loop cursor) bool {
	return k.otherEffects(k.running(loop.Node().Pos(), loop.Node().End())...)&(panics|acts) != 0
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
	if v := k.local(list); v != nil && !repeats(k.region[0], v.Pos()) {
		list = k.onlyValue(v)
	}
	return splitterRE.MatchString(k.callee(list))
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
		bytes, known = k.sizeOfAll(k.element)
	}
	if count, few := trips.constant(); !fixed || !known || few && count*n <= maxStackBuffer/max(bytes, 1) {
		return fixed && known
	}
	held := slices.Clone(trips.element)
	for _, t := range trips.element {
		if is[*types.Pointer](t.Underlying()) && !k.prepaid() {
			held = append(held, pointee(t))
		}
	}
	input, _ := k.sizeOfAll(held)
	return n <= multiple*input/max(bytes, 1)
}

func (u unit) sizeOfAll(list []types.Type) (total int64, known bool) {
	for _, t := range list {
		bytes, known := u.sizeOf(t)
		if !known {
			return 0, false
		}
		total += bytes
	}
	return total, true
}

// elementsOf returns the types that one element of a string, array, slice or map consists of.
func elementsOf(t types.Type) []types.Type {
	switch t := pointee(t).Underlying().(type) {
	case *types.Basic:
		return []types.Type{byteSlice.Elem()}
	case *types.Array:
		return []types.Type{t.Elem()}
	case *types.Slice:
		return []types.Type{t.Elem()}
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	}
	return nil
}
