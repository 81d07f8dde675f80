package rewrite

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
)

// MaxUnescaped bounds, in bytes, a value that may move to the stack of a recursion.
const MaxUnescaped = 256

// keepsFramesSmall declines a change that closes a way to the heap, if a large
// value could then land in the frames of a recursion. Only the compiler knows
// which values move, so any counts: in the functions that change, and in the
// callers that can pass them a reference. Nearly all code may recurse behind some
// dynamic call, so beyond the direct callers' own code that allows as much as a buffer takes.
func (c *Change) keepsFramesSmall() error {
	funcs := append(c.footprint().Funcs, c.Func)
	distance, searched := map[*ast.FuncDecl]int{}, map[frame]bool{}
	for _, fn := range funcs {
		distance[fn.Decl] = 0
	}
	for ; len(funcs) > 0; funcs = funcs[1:] {
		fn, sig := funcs[0], funcs[0].Signature()
		var large ast.Node
		own, argument := fn.Decl == c.Func.Decl, c.largestArgument(fn)
		mayRecurse := own && c.MayBeInlined() || c.MayRecurse(fn)
		if c.ServesRecursion(fn) {
			large = largeValueBelow(c.Package, frame{fn.Decl, MaxUnescaped, argument}, searched)
		} else if mayRecurse && distance[fn.Decl] <= 1 {
			large = largeValueIn(c.Package, frame{fn.Decl, MaxUnescaped, argument})
		}
		if large == nil && (mayRecurse || !own && c.callerMayRecurse(fn, map[*ast.FuncDecl]bool{})) {
			large = largeValueBelow(c.Package, frame{fn.Decl, MaxStackBuffer, argument}, searched)
		}
		if large != nil {
			return Declinef("%s could move to the stack of %s, which may be recursive, or inlined into a function that is", c.Brief(large), fn.Name())
		}
		if !syntax.HasReferences(sig.Params()) && (sig.Recv() == nil || !syntax.HasReferences(sig.Recv().Type())) {
			continue
		}
		for _, literal := range c.literalsCalling(fn) {
			if large := largeValueBelow(c.Package, frame{literal, MaxUnescaped, 0}, searched); large != nil {
				return Declinef("%s could move to the stack of a function literal, which may be recursive", c.Brief(large))
			}
		}
		for _, caller := range c.CallersOf(fn) {
			if _, queued := distance[caller.Decl]; !queued {
				funcs, distance[caller.Decl] = append(funcs, caller), distance[fn.Decl]+1
			}
		}
	}
	return nil
}

// largestArgument returns the largest fixed number that the package passes to fn.
func (c *Change) largestArgument(fn *source.Func) (n int64) {
	for _, use := range c.Uses(c.Info.Defs[fn.Decl.Name]) {
		if use.ParentEdgeKind() == edge.SelectorExpr_Sel {
			use = use.Parent()
		}
		if use.ParentEdgeKind() == edge.CallExpr_Fun && !c.FileOf(use.Node().Pos()).IsTest() {
			n = max(n, frame{}.largestIn(c.Package, use.Parent().Node().(*ast.CallExpr)))
		}
	}
	return n
}

// callerMayRecurse reports whether fn may be inlined, at some depth, into a recursion.
func (c *Change) callerMayRecurse(fn *source.Func, seen map[*ast.FuncDecl]bool) bool {
	seen[fn.Decl] = true
	return len(c.literalsCalling(fn)) > 0 || slices.ContainsFunc(c.CallersOf(fn), func(caller *source.Func) bool {
		return !seen[caller.Decl] && (c.MayRecurse(caller) || c.callerMayRecurse(caller, seen))
	})
}

// literalsCalling returns the callers that CallersOf leaves out: function literals
// in the values of package-level variables.
func (c *Change) literalsCalling(fn *source.Func) (literals []ast.Node) {
	for _, use := range c.Uses(c.Info.Defs[fn.Decl.Name]) {
		if f := c.FileOf(use.Node().Pos()); !f.IsTest() && f.FuncAround(use) == nil {
			for literal := range use.Enclosing((*ast.FuncLit)(nil)) {
				literals = append(literals, literal.Node())
			}
		}
	}
	return literals
}

// KeepsOffHeap declines a change that opens a way to the heap for the slice or buffer
// e, if that may be part of a large value on a stack. A caller that was not measured
// would then allocate all of the value each time.
func (c *Change) KeepsOffHeap(e ast.Expr) error {
	if v := c.Variable(e); v != nil && (syntax.IsGlobal(v) || stdlib.IsTextBuffer(syntax.Pointee(v.Type())) && c.IsNewBuffer(v)) {
		return nil
	}
	queued, searched := map[*ast.FuncDecl]bool{}, map[frame]bool{}
	for funcs := []*source.Func{c.Func}; len(funcs) > 0; funcs = funcs[1:] {
		fn, sig := funcs[0], funcs[0].Signature()
		if large := largeValueBelow(c.Package, frame{fn.Decl, MaxStackBuffer, 0}, searched); large != nil {
			return Declinef("%s could move to the heap in %s", c.Brief(large), fn.Name())
		}
		if !syntax.HasReferences(sig.Params()) && (sig.Recv() == nil || !syntax.HasReferences(sig.Recv().Type())) {
			continue
		}
		calls, err := c.CallsOf(fn)
		if err != nil || slices.ContainsFunc(calls, func(call syntax.Cursor) bool { return c.FileOf(call.Node().Pos()).FuncAround(call) == nil }) {
			return Declinef("%s would escape, and may be part of a large value on the stack of a caller of %s", c.Brief(e), fn.Name())
		}
		for _, caller := range c.CallersOf(fn) {
			if !queued[caller.Decl] {
				funcs, queued[caller.Decl] = append(funcs, caller), true
			}
		}
	}
	return nil
}

// A frame is a function that is searched for a value of over limit bytes.
type frame struct {
	fn    ast.Node // a declaration or a literal
	limit int64
	// argument is the largest number that inlining may put in a parameter.
	argument int64
}

// largeValueBelow is largeValueIn for a function and for those of the main modules
// that it gets references from, since they may be inlined into it.
func largeValueBelow(p facts.Package, f frame, seen map[frame]bool) ast.Node {
	seen[f] = true
	if large := largeValueIn(p, f); large != nil {
		return large
	}
	for _, call := range syntax.Nodes[*ast.CallExpr](p.CursorOf(f.fn)) {
		obj := typeutil.StaticCallee(p.Info, call)
		if obj == nil || obj.Pkg() == nil || !syntax.HasReferences(obj.Signature().Results()) {
			continue
		}
		in, callee := p, p.DeclarationOf(call)
		if listed := p.Program.Listed(obj.Pkg().Path()); callee == nil && listed != nil && listed.InMainModule() {
			if callee = p.Program.Declaration(obj); callee != nil {
				in = facts.Of(p.Program, callee.File.Pkg)
			}
		}
		if callee == nil || callee.File.Pkg.Err != nil {
			continue
		}
		if below := (frame{callee.Decl, f.limit, f.largestIn(p, call)}); !seen[below] && largeValueBelow(in, below, seen) != nil {
			return call
		}
	}
	return nil
}

func (f frame) largestIn(p facts.Package, call *ast.CallExpr) (n int64) {
	for _, arg := range call.Args {
		n = max(n, f.staticSize(p, arg))
	}
	return n
}

// staticSize returns the number that the compiler may find for e, or -1. It follows
// constants through variables that are never assigned, and into inlined calls.
func (f frame) staticSize(p facts.Package, e ast.Expr) int64 {
	if p.Info.Types[e].Value != nil {
		return source.ConstantInt(p.Info, e)
	}
	if operand, ok := p.Conversion(e); ok {
		return f.staticSize(p, operand)
	}
	switch v := p.Local(e); {
	case v == nil:
	case v.Kind() == types.ParamVar:
		return f.argument
	case p.OnlyValue(v) != nil:
		return f.staticSize(p, p.OnlyValue(v))
	}
	return -1
}

// largeValueIn returns a variable that is captured or whose address is taken, or a new
// value of a fixed size, that is larger than the limit.
func largeValueIn(p facts.Package, f frame) ast.Node {
	for at := range p.CursorOf(f.fn).Preorder() {
		var t types.Type
		count := int64(1)
		switch n := at.Node(); {
		case p.Local(syntax.ExprAt(at)) != nil && (p.AccessAt(at) == facts.Addressed || p.Captured(at, p.Local(syntax.ExprAt(at)))):
			t = p.Info.TypeOf(syntax.ExprAt(at))
		case p.MakesPointer(n):
			t = syntax.Pointee(p.Info.TypeOf(syntax.ExprAt(at)))
		case p.Callee(n) == "make" && syntax.Is[*types.Slice](p.Under(syntax.ExprAt(at))):
			args := n.(*ast.CallExpr).Args
			size := args[len(args)-1]
			if p.Info.Types[size].Value != nil && p.ConstantOf(size) == nil {
				return n // it may be large in another build
			}
			t, count = p.Under(syntax.ExprAt(at)).(*types.Slice).Elem(), f.staticSize(p, size)
		case syntax.Is[*ast.CompositeLit](n) && syntax.Is[*types.Slice](p.Under(syntax.ExprAt(at))):
			t, count = p.Under(syntax.ExprAt(at)).(*types.Slice).Elem(), 0
			for _, e := range n.(*ast.CompositeLit).Elts {
				if pair, ok := e.(*ast.KeyValueExpr); ok {
					count = max(count, source.ConstantInt(p.Info, pair.Key))
				}
				count++
			}
		default:
			continue
		}
		if count > 0 && !p.Fits(t, f.limit/count) {
			return at.Node()
		}
	}
	return nil
}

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
	return !t.Site.NeverInlined || facts.IsGeneric(t.Func) || syntax.FuncOf(t.At).Node() != t.Func.Decl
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
