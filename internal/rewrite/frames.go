package rewrite

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
)

// maxUnescaped bounds, in bytes, a value that may move to the stack of a recursion.
const maxUnescaped = 256

// keepsFramesSmall declines a change that closes a way to the heap, if a large
// value could then land in the frames of a recursion. Only the compiler knows
// which values move, so any counts: in the functions that change, and in the
// callers that can pass them a reference.
func (c *change) keepsFramesSmall() error {
	funcs := append(c.footprint().Funcs, c.fn)
	for _, fn := range slices.Clone(funcs) {
		if !hasReferences(fn.Signature().Params()) {
			continue
		}
		for _, use := range c.uses(c.info.Defs[fn.Decl.Name]) {
			if f := c.fileOf(use.Node().Pos()); !f.IsTest() && f.FuncAround(use) != nil {
				funcs = append(funcs, f.FuncAround(use))
			}
		}
	}
	for _, fn := range funcs {
		if large := c.largeValueIn(fn); large != nil && (fn.Decl == c.fn.Decl && c.mayBeInlined() || (target{unit: c.unit, fn: fn}).mayRecurse()) {
			return declinef("%s could move to the stack of %s, which may be recursive, or inlined into a function that is", c.brief(large), fn.Name())
		}
	}
	return nil
}

// largeValueIn returns a variable whose address is taken, or a new value of a
// fixed size, that is larger than maxUnescaped.
func (u unit) largeValueIn(fn *source.Func) ast.Node {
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
			t, count = u.under(exprAt(at)).(*types.Slice).Elem(), u.sizeInThisBuild(args[len(args)-1])
		default:
			continue
		}
		if count > 0 && !u.fits(t, maxUnescaped/count) {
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
	bytes, known := sizeOf(t)
	return known && bytes <= limit
}

func holdsTypeParam(t types.Type) bool {
	switch under := t.Underlying().(type) {
	case *types.Array:
		return holdsTypeParam(under.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(under.Fields()), func(f *types.Var) bool { return holdsTypeParam(f.Type()) })
	}
	return is[*types.TypeParam](types.Unalias(t))
}
