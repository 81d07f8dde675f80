// Package slab is a rule of unheap fix -suggest: cut many small objects from a few chunks.
package slab

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "slab",
	Title: "Cut many small objects from a few chunks",
	Manual: `Objects that are alive together, such as the nodes of a tree, come from chunks.
A parser or a context holds the chunks, or else the loop that makes the objects.

	&Node{Kind: k}         →  p.slabs.nodes.new(Node{Kind: k})
	ast.NewText(segment)   →  p.slabs.newText(segment)
	[]Node{left, right}    →  p.slabs.nodes.of(left, right)
	make([]string, n)      →  p.slabs.strings.make(n)
	append(n.Kids, kid)    →  p.slabs.nodes.append(n.Kids, kid)
	string(p.src[i:j])     →  p.slabs.text.string(p.src[i:j])

It assumes that the objects are dropped together, since one that survives keeps
its chunk alive, and that one goroutine uses the holder at a time.

The first eight objects are allocated one by one. Each later chunk has room for
an eighth of all so far, up to 128 elements or 4 KiB of text. A slice has no
spare capacity in its neighbour. Each slab adds 32 bytes to its holder. Code that
begins a new input starts new chunks, so that no input keeps an earlier one. An
exported method that may also be called in the middle of one is declined.

The holder must be a struct that is already changed without a lock, is never
copied or nil, and goes to no other goroutine. A constructor must return a pointer that
nothing else holds, and gains only if it is inlined. The rule declines objects
over 512 bytes, those that hold a lock, and packages that set finalizers.`,
	Lives:  []result.LifeKind{result.LifeOp, result.LifeResult},
	Forms:  []rewrite.Form{atSite, inCaller},
	Leaves: rewrite.LeavesFewer,
}

const (
	// minAlive is how many objects it takes for chunks to save any allocation.
	minAlive   = 12
	maxElement = 512
)

// A cut is an expression that a slab can stand in for.
type cut struct {
	at   syntax.Cursor
	elem types.Type // nil for text
	// method is the slab's. Its arguments are prefix, and the source from start up to end.
	method, prefix string
	start, end     token.Pos
	// suffix follows the call.
	suffix string
	// constructor is set if the expression is a call of one.
	constructor *types.Func
}

// atSite handles an allocation in a function that has a holder. Each object gets zeroed
// memory that no other has had, so only its address and its lifetime differ.
func atSite(c *rewrite.Change) error {
	at := c.At
	if v := c.SiteVariable(); v != nil && syntax.Is[*ast.Ident](at.Node()) {
		at = lastAddress(c.Package, v)
	} else if isVariable(at) {
		return rewrite.ErrNoMatch
	}
	if !at.Valid() {
		return rewrite.ErrNoMatch
	}
	first, ok := cutAt(c.Package, at)
	if !ok {
		return rewrite.ErrNoMatch
	}
	cuts := []cut{first}
	for other := range c.Func.Cursor.Preorder() {
		if k, ok := cutAt(c.Package, other); ok && other != at && k.method == first.method && k.method != "append" && k.method != "make" &&
			(k.elem == nil || types.Identical(k.elem, first.elem)) && !isVariable(other) && len(syntax.LoopsAround(other)) >= min(1, len(syntax.LoopsAround(at))) {
			cuts = append(cuts, k)
		}
	}
	return replace(c, cuts)
}

// isVariable reports whether c takes the address of something that is there already.
func isVariable(c syntax.Cursor) bool {
	address, ok := c.Node().(*ast.UnaryExpr)
	return ok && !syntax.Is[*ast.CompositeLit](address.X)
}

// lastAddress returns the &v or &v.f by which a variable escapes, if nothing else refers to
// it and no code mentions it afterwards. A copy can then take its place.
func lastAddress(p facts.Package, v *types.Var) (found syntax.Cursor) {
	uses := p.Uses(v)
	if len(uses) == 0 || v.Kind() == types.ResultVar || syntax.HasGoto(syntax.FuncOf(uses[0])) {
		return found
	}
	last := uses[len(uses)-1]
	for _, use := range uses[:len(uses)-1] {
		if a := p.AliasingAt(use, v, false); a.Escapes() != nil || len(a.Aliases) > 0 {
			return found
		}
	}
	stmt, _ := syntax.StatementOf(last)
	isCaptured := p.Captured(last, v)
	if p.SelectsField(last) && p.AccessAt(last) == facts.Addressed {
		last = last.Parent()
	}
	if last.ParentEdgeKind() != edge.UnaryExpr_X || isCaptured || syntax.Repeats(last, v.Pos()) && !syntax.Is[*ast.ReturnStmt](stmt.Node()) ||
		len(uses) > 1 && stmt.Contains(uses[len(uses)-2]) {
		return found
	}
	return last.Parent()
}

func cutAt(p facts.Package, at syntax.Cursor) (cut, bool) {
	k := cut{at: at}
	switch n := at.Node().(type) {
	case *ast.UnaryExpr:
		if root, _ := p.RootOf(n.X); n.Op != token.AND || !syntax.Is[*ast.CompositeLit](n.X) && root == nil {
			return k, false
		}
		k.method, k.elem, k.start, k.end = "new", p.Info.TypeOf(n.X), n.X.Pos(), n.End()
	case *ast.CompositeLit:
		slice, ok := p.Info.TypeOf(n).(*types.Slice)
		if !ok || n.Type == nil || len(n.Elts) == 0 || at.ParentEdgeKind() == edge.UnaryExpr_X || slices.ContainsFunc(n.Elts, func(e ast.Expr) bool {
			inner, isLiteral := e.(*ast.CompositeLit)
			return syntax.Is[*ast.KeyValueExpr](e) || isLiteral && inner.Type == nil
		}) {
			return k, false
		}
		k.method, k.elem, k.start, k.end = "of", slice.Elem(), n.Lbrace+1, n.Rbrace
	case *ast.CallExpr:
		return cutCall(p, k, n)
	default:
		return k, false
	}
	return k, true
}

func cutCall(p facts.Package, k cut, call *ast.CallExpr) (cut, bool) {
	k.start, k.end = call.Lparen+1, call.Rparen
	slice, isSlice := p.Under(call).(*types.Slice)
	isInt := func(e ast.Expr) bool { return types.Identical(p.Info.TypeOf(e), types.Typ[types.Int]) }
	switch name := p.Callee(call); {
	case name == "new" && p.Info.Types[call.Args[0]].IsType() && syntax.Is[*types.Struct](p.Under(call.Args[0])):
		k.method, k.elem, k.prefix, k.start = "new", p.Info.TypeOf(call.Args[0]), p.Text(call.Args[0])+"{}", k.end
	case name == "make" && isSlice && isInt(call.Args[len(call.Args)-1]):
		if length, ok := p.ConstInt(call.Args[1]); len(call.Args) == 3 && (!ok || length != 0) {
			return k, false
		} else if len(call.Args) == 3 {
			k.suffix = "[:0]"
		}
		k.method, k.elem, k.start = "make", slice.Elem(), call.Args[len(call.Args)-1].Pos()
	case name == "append" && isSlice && len(call.Args) == 2 && !call.Ellipsis.IsValid() && p.SelfAppend(k.at.Parent().Node()) != nil:
		k.method, k.elem = "append", slice.Elem()
	default:
		_, kind := p.TextConversion(call)
		k.method = "string"
		return k, kind == facts.StringText && types.Identical(p.Info.TypeOf(call), types.Typ[types.String]) && !syntax.Is[*ast.BinaryExpr](k.at.Parent().Node()) &&
			k.at.ParentEdgeKind() != edge.IndexExpr_Index && k.at.ParentEdgeKind() != edge.SwitchStmt_Tag
	}
	return k, true
}

// inCaller handles a constructor, by moving its result into a slab of the nearest caller
// that has a holder. Nothing else holds that pointer, so the copy can take its place.
// Once the constructor is inlined, the original stays on the stack.
func inCaller(c *rewrite.Change) error {
	var reason error
	site := c.Target
	for _, caller := range c.Site.Ancestors {
		fn := funcOf(c.Program, caller.Frame)
		if fn == nil || rewrite.Editable(fn.File) != nil || fn.File.Pkg.Err != nil {
			continue
		}
		trial := &rewrite.Change{Target: site}
		trial.Enter(fn)
		var cuts []cut
		for at, call := range syntax.Nodes[*ast.CallExpr](fn.Cursor) {
			if !trial.MakesPointer(call) && at.ParentEdgeKind() != edge.ExprStmt_X && !syntax.RunsLater(at) && slices.Contains(trial.NewPointers(call), site.At.Node()) {
				cuts = append(cuts, cut{at: at, elem: syntax.Pointee(trial.Info.TypeOf(call)), method: "new", prefix: "*", start: call.Pos(), end: call.End(),
					constructor: typeutil.StaticCallee(trial.Info, call)})
			}
		}
		if len(cuts) == 0 {
			continue
		}
		err := replace(trial, cuts)
		if err == nil {
			*c = *trial
			return nil
		}
		reason = cmp.Or(reason, err)
	}
	return cmp.Or(reason, rewrite.ErrNoMatch)
}

func funcOf(program *source.Program, frame result.Frame) *source.Func {
	file := program.File(program.LocatePlace(frame.Place()))
	if file == nil {
		return nil
	}
	// Lines may have moved since they were measured, and names have not.
	if i := slices.IndexFunc(file.Funcs(), func(fn *source.Func) bool { return strings.HasSuffix(frame.Function, "."+fn.Name()) }); i >= 0 {
		return file.Funcs()[i]
	}
	return nil
}

// replace takes the first cut from a slab, and those of the others that can use the same one.
func replace(c *rewrite.Change, cuts []cut) error {
	first := cuts[0]
	if life := c.Site.Life; life != nil && life.MaxAlive < minAlive {
		return rewrite.ErrNoMatch
	}
	h, err := holderAt(c, first)
	if err = cmp.Or(err, fits(c, first.elem), keepsOrder(c.Package, first)); err != nil {
		return err
	}
	group, slab := h.declare(c, first)
	for _, k := range cuts {
		if !h.reaches(c, k.at) || keepsOrder(c.Package, k) != nil || h.wrap(c, k, slab) {
			continue
		}
		if h.Var != nil && types.IsInterface(h.Var.Type()) {
			return rewrite.Declinef("no function can be written around %s", c.Brief(k.at.Node()))
		}
		before, after := group+slab+"."+k.method+"("+k.prefix, ")"+k.suffix
		if t := c.Info.TypeOf(syntax.ExprAt(k.at)); k.method == "make" && syntax.Is[*types.Named](types.Unalias(t)) {
			before, after = c.TypeText(t, k.start)+"("+before, after+")"
		}
		c.ReplaceRange(k.at.Node().Pos(), k.start, before)
		c.ReplaceRange(k.end, k.at.Node().End(), after)
	}
	return nil
}

// keepsOrder declines if the expression, as the argument of a call, would read its
// operands before a later call of the statement changes them.
func keepsOrder(p facts.Package, k cut) error {
	if later := p.LaterAction(k.at); later != nil && k.constructor == nil && k.start < k.end {
		return rewrite.Declinef("%s could change what %s reads", p.Brief(later), p.Brief(k.at.Node()))
	}
	return nil
}

// fits says why values of a type cannot share a chunk.
func fits(c *rewrite.Change, elem types.Type) error {
	if elem == nil {
		return nil
	}
	if size, known := c.SizeOf(elem); !known || size == 0 || size > maxElement {
		return rewrite.Declinef("%s is not known to take from 1 to %d bytes", c.ShortType(elem), maxElement)
	}
	if stdlib.MustNotCopy(elem) {
		return rewrite.Declinef("%s holds a lock or the like, and must not be copied", c.ShortType(elem))
	}
	files := c.Pkg.Files()
	if named, ok := types.Unalias(elem).(*types.Named); ok && c.Program.FileAt(named.Obj().Pos()) != nil {
		files = slices.Concat(files, c.Program.FileAt(named.Obj().Pos()).Pkg.Files())
	}
	// These go by the allocation that holds an object, or need the alignment of its start.
	for _, name := range []string{"SetFinalizer", "AddCleanup", "weak", "AddInt64", "AddUint64", "LoadInt64", "LoadUint64"} {
		if slices.ContainsFunc(files, func(f *source.File) bool { return !f.IsTest() && syntax.Mentions(f.Src, name) }) {
			return rewrite.Declinef("the code uses %s, which may need each object to have an allocation of its own", name)
		}
	}
	return nil
}
