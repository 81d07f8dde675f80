package memory

import (
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/unheap/unheap/internal/code/syntax"
)

// isCounted reports whether a reference count, an atomic flag or a numbered
// state decides if block runs. A function with such a Put may rightly be called
// many times.
func isCounted(block *ssa.BasicBlock) bool {
	for test := range guards(block) {
		if _, ok := test.Y.(*ssa.Const); ok && isState(test.X) {
			return true
		}
	}
	for next := block; next.Idom() != nil; next = next.Idom() {
		b := next.Idom()
		if branch, ok := b.Instrs[len(b.Instrs)-1].(*ssa.If); ok && isCount(branch.Cond, 0) && !rejoins(b, next) {
			return true
		}
	}
	return false
}

// rejoins reports whether all ways from a branch meet at join, with no flag to
// tell them apart. The branch then does not decide what follows.
func rejoins(branch, join *ssa.BasicBlock) bool {
	if slices.ContainsFunc(join.Instrs, func(instr ssa.Instruction) bool {
		phi, ok := instr.(*ssa.Phi)
		return ok && isBool(phi.Type())
	}) {
		return false
	}
	between := slices.Clone(branch.Succs)
	for i := 0; i < len(between); i++ {
		if b := between[i]; b != join {
			if b == branch || len(b.Succs) == 0 && syntax.Is[*ssa.Return](b.Instrs[len(b.Instrs)-1]) {
				return false
			}
			between = unionOf(between, b.Succs)
		}
	}
	return true
}

func isCount(v ssa.Value, depth int) bool {
	if depth > 3 {
		return false
	}
	switch v := v.(type) {
	case *ssa.Call:
		name := calleeName(&v.Call)
		return strings.HasPrefix(name, "Add") || strings.HasPrefix(name, "Dec") ||
			strings.HasPrefix(name, "CompareAndSwap") || strings.HasPrefix(name, "Swap")
	case *ssa.BinOp:
		return isCount(v.X, depth+1) || isCount(v.Y, depth+1)
	case *ssa.UnOp:
		if field := loadedField(v); field != nil {
			return isStepped(v.Parent(), field)
		}
		return isCount(v.X, depth+1)
	}
	return false
}

// isStepped reports whether fn adds to or subtracts from a field.
func isStepped(fn *ssa.Function, field *types.Var) bool {
	for instr := range instructions(fn) {
		if store, ok := instr.(*ssa.Store); ok {
			_, other := fieldOf(store.Addr)
			if diff, ok := store.Val.(*ssa.BinOp); ok && other == field && (diff.Op == token.SUB || diff.Op == token.ADD) {
				return true
			}
		}
	}
	return false
}

// guards visits the comparisons that decide whether block runs, each with
// whether its operands were found equal.
func guards(block *ssa.BasicBlock) iter.Seq2[*ssa.BinOp, bool] {
	return func(yield func(*ssa.BinOp, bool) bool) {
		for b := block; b != nil; b = b.Idom() {
			if len(b.Preds) != 1 {
				continue
			}
			from := b.Preds[0]
			if branch, ok := from.Instrs[len(from.Instrs)-1].(*ssa.If); ok {
				test, ok := branch.Cond.(*ssa.BinOp)
				if ok && (test.Op == token.EQL || test.Op == token.NEQ) && !yield(test, (test.Op == token.EQL) == (b == from.Succs[0])) {
					return
				}
			}
		}
	}
}

// areExclusive reports whether two blocks each run only if a flag of their own is
// set in the same object. Such flags often tell its kind, and exclude each other.
func areExclusive(a, b *ssa.BasicBlock) bool {
	for x := range flagsFor(a, b) {
		for y := range flagsFor(b, a) {
			if x.Field != y.Field && exprKey(x.X, 0) == exprKey(y.X, 0) {
				return true
			}
		}
	}
	return false
}

// flagsFor visits the boolean fields that must be true for block to run, but not for other.
func flagsFor(block, other *ssa.BasicBlock) iter.Seq[*ssa.FieldAddr] {
	return func(yield func(*ssa.FieldAddr) bool) {
		for b := block; b != nil && b.Parent() == other.Parent() && !b.Dominates(other); b = b.Idom() {
			if len(b.Preds) != 1 || b.Preds[0].Succs[0] != b {
				continue
			}
			from := b.Preds[0].Instrs
			if branch, ok := from[len(from)-1].(*ssa.If); ok && loadedField(branch.Cond) != nil && !yield(branch.Cond.(*ssa.UnOp).X.(*ssa.FieldAddr)) {
				return
			}
		}
	}
}

// isState reports whether v is a number in a field, or some bits of one.
func isState(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.UnOp:
		return syntax.Is[*ssa.FieldAddr](v.X) && isNumber(v.Type())
	case *ssa.BinOp:
		return v.Op == token.AND && isState(v.X)
	case *ssa.Call:
		return strings.HasPrefix(calleeName(&v.Call), "Load") && isNumber(v.Type())
	}
	return false
}

// isOutgrown reports whether block runs only if two slices differ in capacity
// or address. That is how code finds out that append has left one behind.
func isOutgrown(block *ssa.BasicBlock) bool {
	for test, equal := range guards(block) {
		if !equal && identifies(test.X) && identifies(test.Y) {
			return true
		}
	}
	return false
}

// identifies reports whether v is cap(x), &x[i] or unsafe.SliceData(x).
func identifies(v ssa.Value) bool {
	if call, ok := v.(*ssa.Call); ok {
		name := calleeName(&call.Call)
		return name == "cap" || name == "SliceData"
	}
	return syntax.Is[*ssa.IndexAddr](v)
}

// inOneRound reports whether block runs only where a loop's counter has one
// value, and whether that is the last: i == n-1, or i+1 == n.
func inOneRound(block *ssa.BasicBlock) (once, last bool) {
	for test, equal := range guards(block) {
		if !equal {
			continue
		}
		if countsFromZero(test.X) {
			limit, ok := test.Y.(*ssa.BinOp)
			return true, ok && limit.Op == token.SUB
		}
		if next, ok := test.X.(*ssa.BinOp); ok && next.Op == token.ADD && countsFromZero(next.X) {
			return true, true
		}
	}
	return false, false
}
