package rewrite

import (
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/syntax"
)

// A buffer on the stack is part of its function's frame, and is zeroed, whether
// or not the input needs it. These limits keep that cost small for every input.
const (
	// CompilerBuffer is how many bytes the compiler reserves by itself.
	CompilerBuffer = 32
	// MaxStackBuffer takes about as long to zero as a small allocation takes.
	MaxStackBuffer = 1024
	// maxRecursiveBuffer is the frames of two or three small functions, so a
	// recursion needs only a small multiple of the stack that it did.
	maxRecursiveBuffer = 256
	// MaxImplicitStack is the largest constant make that the compiler puts on the stack.
	MaxImplicitStack = 64 << 10
)

var ErrElementSize = Declinef("the size of an element depends on a type parameter, or on the build")

func TooLargeForStack(bytes, most int64) error {
	if bytes <= MaxStackBuffer && most < MaxStackBuffer {
		return Declinef("it needs %d bytes, too many for a function that may recurse, or be inlined into one that does", bytes)
	}
	return Declinef("it needs %d bytes, too many for a buffer on the stack", bytes)
}

// StackAllowance returns how many bytes one buffer may add to the site's frame.
// Code that is inlined becomes part of its caller's frame, and any caller may be
// recursive.
func (t Target) StackAllowance() int64 {
	if t.MayBeInlined() || t.MayRecurse(t.Func) {
		return maxRecursiveBuffer
	}
	return MaxStackBuffer
}

// MayBeInlined reports whether the site's code may be compiled more than once. The
// compiler's verdict does not cover a function literal, nor every instance of a
// generic function.
func (t Target) MayBeInlined() bool {
	return !t.Site.NeverInlined || t.Func.IsGeneric() || syntax.FuncOf(t.At).Node() != t.Func.Decl
}

// KeepsCapacity declines if the slices at some places may not lose spare capacity,
// because the function, or a caller in its package, may reach into it. Go promises
// none but what was asked for, which the rules never take away; yet code that
// happens to work should go on working.
func (c *Change) KeepsCapacity(places ...syntax.Cursor) error {
	for _, use := range c.Uses(c.Info.Defs[c.Func.Decl.Name]) {
		if use.ParentEdgeKind() == edge.SelectorExpr_Sel {
			use = use.Parent()
		}
		if use.ParentEdgeKind() == edge.CallExpr_Fun && !c.FileOf(use.Node().Pos()).IsTest() && len(places) > 0 &&
			syntax.Contains(c.Info.TypeOf(syntax.ExprAt(use.Parent())), func(t types.Type) bool { return syntax.Is[*types.Slice](t) }) {
			places = append(places, use.Parent())
		}
	}
	for _, place := range places {
		mentions := []syntax.Cursor{place}
		for _, v := range c.AliasingOf(place).Aliases {
			mentions = append(mentions, c.Uses(v)...)
		}
		for _, at := range mentions {
			if n := c.ReachesPastLength(at); n != nil {
				return Declinef("%s depends on the capacity", c.Brief(n))
			}
		}
	}
	return nil
}
