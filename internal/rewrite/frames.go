package rewrite

import (
	"go/ast"
	"go/constant"
	"go/types"

	"github.com/unheap/unheap/internal/code/source"
)

// maxUnescaped bounds, in bytes, a value that may move to the stack of a recursion.
const maxUnescaped = 256

// keepsFramesSmall declines a change that closes a way to the heap, if a large
// value could then land in the frames of a recursion. Only the compiler knows
// which values move, so any counts: in the functions that change, and in the
// callers that can pass them a reference. Nearly all code may recurse behind some
// dynamic call, so beyond the direct callers that allows as much as a buffer takes.
func (c *change) keepsFramesSmall() error {
	funcs := append(c.footprint().Funcs, c.fn)
	distance, searched := map[*ast.FuncDecl]int{}, map[*ast.FuncDecl]bool{}
	for _, fn := range funcs {
		distance[fn.Decl] = 0
	}
	for ; len(funcs) > 0; funcs = funcs[1:] {
		fn, sig := funcs[0], funcs[0].Signature()
		var large ast.Node
		if c.servesRecursion(fn) {
			large = c.largeValueBelow(fn, searched)
		} else if fn.Decl == c.fn.Decl && c.mayBeInlined() || (target{unit: c.unit, fn: fn}).mayRecurse() {
			limit := int64(maxUnescaped)
			if distance[fn.Decl] > 1 {
				limit = maxStackBuffer
			}
			large = c.largeValueIn(fn, limit)
		}
		if large != nil {
			return declinef("%s could move to the stack of %s, which may be recursive, or inlined into a function that is", c.brief(large), fn.Name())
		}
		if !hasReferences(sig.Params()) && (sig.Recv() == nil || !hasReferences(sig.Recv().Type())) {
			continue
		}
		for _, caller := range c.callersOf(fn) {
			if _, queued := distance[caller.Decl]; !queued {
				funcs, distance[caller.Decl] = append(funcs, caller), distance[fn.Decl]+1
			}
		}
	}
	return nil
}

// largeValueBelow is largeValueIn for a function and for those that it gets
// references from, since they may be inlined into it.
func (u unit) largeValueBelow(fn *source.Func, seen map[*ast.FuncDecl]bool) ast.Node {
	seen[fn.Decl] = true
	large := u.largeValueIn(fn, maxUnescaped)
	for _, call := range nodes[*ast.CallExpr](fn.Cursor) {
		if callee := u.declarationOf(call); large == nil && callee != nil && !seen[callee.Decl] && hasReferences(callee.Signature().Results()) {
			large = u.largeValueBelow(callee, seen)
		}
	}
	return large
}

// largeValueIn returns a variable whose address is taken, or a new value of a
// fixed size, that is larger than limit.
func (u unit) largeValueIn(fn *source.Func, limit int64) ast.Node {
	for at := range fn.Cursor.Preorder() {
		var t types.Type
		count := int64(1)
		switch n := at.Node(); {
		case u.local(exprAt(at)) != nil && u.accessAt(at) == addressed:
			t = u.info.TypeOf(exprAt(at))
		case u.makesPointer(n):
			t = pointee(u.info.TypeOf(exprAt(at)))
		case u.callee(n) == "make" && is[*types.Slice](u.under(exprAt(at))):
			args := n.(*ast.CallExpr).Args
			size := args[len(args)-1]
			if u.info.Types[size].Value != nil && u.constantOf(size) == nil {
				return n // it may be large in another build
			}
			t, count = u.under(exprAt(at)).(*types.Slice).Elem(), u.sizeInThisBuild(size)
		case is[*ast.CompositeLit](n) && is[*types.Slice](u.under(exprAt(at))):
			t, count = u.under(exprAt(at)).(*types.Slice).Elem(), 0
			for _, e := range n.(*ast.CompositeLit).Elts {
				if pair, ok := e.(*ast.KeyValueExpr); ok {
					count = max(count, u.sizeInThisBuild(pair.Key))
				}
				count++
			}
		default:
			continue
		}
		if count > 0 && !u.fits(t, limit/count) {
			return at.Node()
		}
	}
	return nil
}

// sizeInThisBuild returns the value of an integer constant, or 0.
func (u unit) sizeInThisBuild(e ast.Expr) int64 {
	if value := u.info.Types[e].Value; value != nil {
		n, _ := constant.Int64Val(constant.ToInt(value))
		return n
	}
	return 0
}

// fits reports whether a t is known to take at most limit bytes.
func (u unit) fits(t types.Type, limit int64) bool {
	bytes, known := u.sizeOf(t)
	return known && bytes <= limit
}
