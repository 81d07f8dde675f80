// Package reuse is a rule of unheap fix: reuse one scratch buffer in every round of a loop.
package reuse

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "reuse",
	Title: "Reuse one scratch buffer in every round of a loop",
	Manual: `A slice or bytes.Buffer that each round makes and then drops is declared before
the loop, and emptied instead.

	                                 var line []byte
	for _, row := range rows {    →  for _, row := range rows {
	    var line []byte                  line = line[:0]
	    ...                              ...

A buffer gets Reset. A slice that is made with a length is cut from one array,
which grows when it must, and is zeroed.

It is declined if any reference may outlive the round, which includes a call of
an unknown Write method, or if the code could notice the capacity. The largest
round's array stays until the loop ends, so it also declines a loop that may wait,
recurse or run unknown code, and elements that hold pointers. A map is declined,
since clearing it, or a range over it, costs as much as its largest size ever.`,
	Forms:  []rewrite.Form{reuseAcrossRounds},
	Leaves: rewrite.LeavesFewer,
}

// reuseAcrossRounds keeps one array for all rounds. It is no larger than one that
// the old code made, and a round touches only as much of it as the round needs.
func reuseAcrossRounds(c *rewrite.Change) error {
	v := filledVariable(c)
	if v == nil || v.Kind() != types.LocalVar || !c.TypedByValue(v) {
		return rewrite.ErrNoMatch
	}
	def, ok := c.DeclaringStatement(v)
	loops := syntax.LoopsAround(def)
	if !ok || !syntax.InBlock(def) || len(loops) == 0 || syntax.HasGoto(syntax.FuncOf(def)) {
		return rewrite.ErrNoMatch
	}
	r := &reusing{Change: c, v: v, def: def, init: c.Initializer(v), round: syntax.LoopBody(loops[0]).Node(), loop: loops[0]}
	c.Describef("reuse %s in every round", v.Name())
	for _, loop := range loops[1:] {
		if c.MayRunLong(loop) == nil {
			r.loop = loop
		}
	}
	var err error
	switch t := v.Type().Underlying(); {
	case syntax.IsNamed(syntax.Pointee(v.Type()), "bytes.Buffer"):
		err = r.buffer()
	case syntax.Is[*types.Map](t) && c.StartsFresh(v):
		return rewrite.Declinef("after one large round, clearing %s would slow down all later ones", v.Name())
	case syntax.Is[*types.Slice](t):
		err = r.slice()
	default:
		return rewrite.ErrNoMatch
	}
	if n := c.MayRunLong(r.loop); err == nil && n != nil {
		return rewrite.Declinef("the largest %s would stay in memory during %s, which may wait or recurse", v.Name(), c.Brief(n))
	}
	return err
}

// filledVariable returns the variable that the site makes, or adds to.
func filledVariable(c *rewrite.Change) *types.Var {
	n := c.At.Node()
	if assign, ok := n.(*ast.AssignStmt); ok {
		n = assign.Lhs[0]
	}
	switch n := n.(type) {
	case *ast.IndexExpr:
		return c.Local(n.X)
	case *ast.CallExpr:
		if grown := c.GrownBy(n); grown != nil {
			return c.Local(syntax.Sliced(grown))
		}
		if name := c.Callee(n); strings.HasPrefix(name, "fmt.Fprint") {
			return c.Local(syntax.Sliced(n.Args[0]))
		} else if method, ok := n.Fun.(*ast.SelectorExpr); ok && strings.HasPrefix(name, "(*bytes.Buffer).") && method.Sel.Name != "String" {
			return c.Local(method.X)
		}
	}
	return c.SiteVariable()
}

// A reusing moves the declaration of v out of a loop.
type reusing struct {
	*rewrite.Change
	v     *types.Var
	def   syntax.Cursor
	init  ast.Expr
	round ast.Node      // the body of the innermost loop
	loop  syntax.Cursor // the outermost loop that v can move out of
}

// confined declines unless every reference ends with the round.
func (r *reusing) confined(f facts.Aliasing) error {
	if n := f.Escapes(); n != nil {
		return rewrite.Declinef("%s may outlive the round, through %s", r.v.Name(), r.Brief(n))
	}
	for _, alias := range f.Aliases {
		if !syntax.Within(alias.Pos(), r.round) {
			return rewrite.Declinef("%s outlives the round in %s", r.v.Name(), alias.Name())
		}
	}
	return nil
}

// moveOut declares v before the loop, and empties it where it was declared.
// In both texts NAME stands for its name.
func (r *reusing) moveOut(declare, empty string) {
	name := r.v.Name()
	clashes := r.Lookup(name, r.loop.Node().Pos()) != nil
	for _, id := range syntax.Nodes[*ast.Ident](r.Func.Cursor) {
		obj := r.Info.ObjectOf(id)
		clashes = clashes || id.Name == name && obj != r.v && obj != nil && obj.Parent() != nil && id.Pos() > r.loop.Node().Pos()
	}
	if clashes {
		name = r.Fresh(name+"Scratch", name+"Buf", "scratch")
		for _, use := range r.Uses(r.v) {
			r.Replace(use.Node(), name)
		}
	}
	r.InsertBefore(r.loop, strings.ReplaceAll(declare, "NAME", name))
	r.Expand(r.def.Node(), strings.ReplaceAll(empty, "NAME", name))
}

func (r *reusing) typeBeforeLoop() string { return r.TypeText(r.v.Type(), r.loop.Node().Pos()) }

func (r *reusing) slice() error {
	var sizes []ast.Expr
	if r.Callee(r.init) == "make" {
		sizes = r.init.(*ast.CallExpr).Args[1:]
	} else if !r.StartsEmpty(r.init) {
		return rewrite.ErrNoMatch
	}
	aliasing := r.AliasingOf(r.Definition(r.v))
	if err := r.confined(aliasing); err != nil {
		return err
	}
	if aliasing.Compared != nil {
		return rewrite.Declinef("%s tells a nil slice from an empty one", r.Brief(aliasing.Compared))
	}
	elem := r.v.Type().Underlying().(*types.Slice).Elem()
	if syntax.HasReferences(elem) || syntax.Contains(elem, func(t types.Type) bool { return syntax.IsBasic(t, types.IsString) }) {
		return rewrite.Declinef("what earlier rounds left in %s would keep other memory alive", r.v.Name())
	}
	if len(sizes) > 0 && r.Text(sizes[0]) != "0" {
		return r.sized(sizes)
	}
	if !r.OwnsArray(r.v) {
		return rewrite.Declinef("%s may be given an array that other code uses", r.v.Name())
	}
	if n := r.CapacityUse(r.v); n != nil {
		return rewrite.Declinef("%s depends on the capacity of %s", r.Brief(n), r.v.Name())
	}
	switch {
	case len(sizes) < 2:
		r.moveOut("var NAME "+r.typeBeforeLoop(), "NAME = NAME[:0]")
	case !r.Speculatable(sizes[1]) || !r.NonNegative(sizes[1]):
		return rewrite.Declinef("%s may panic", r.Brief(r.init))
	case isSmall(r.Package, sizes[1], elem) && r.VisibleAt(r.init, r.loop.Node().Pos()):
		r.moveOut("NAME := "+r.Text(r.init), "NAME = NAME[:0]")
	default:
		r.moveOut("var NAME "+r.typeBeforeLoop(), fmt.Sprintf("if %s(NAME) < %s {\nNAME = %s\n}\nNAME = NAME[:0]", r.Builtin("cap"), r.Text(sizes[1]), r.Text(r.init)))
	}
	return nil
}

// isSmall reports whether n elements are so few that they can be made even if no
// round needs them.
func isSmall(p facts.Package, n ast.Expr, elem types.Type) bool {
	count, fixed := p.ConstInt(n)
	bytes, known := p.SizeOf(elem)
	return fixed && known && count <= rewrite.MaxStackBuffer/max(bytes, 1)
}

// sized handles make([]T, n). The slice keeps its exact capacity.
func (r *reusing) sized(sizes []ast.Expr) error {
	size := sizes[0]
	if len(sizes) > 1 {
		return rewrite.ErrNoMatch
	}
	if !types.Identical(r.Info.TypeOf(size), types.Typ[types.Int]) || r.TypeVaries(size) {
		return rewrite.Declinef("the size %s is not an int in every build", r.Brief(size))
	}
	array, n, code := r.Fresh(r.v.Name()+"Space", r.v.Name()+"Array", "scratch"), r.Text(size), ""
	if r.Effects(size) != 0 || len(n) > 12 {
		n = r.Fresh("n", "size", r.v.Name()+"Len")
		code = n + " := " + r.Text(size) + "\n"
	}
	tooSmall := n + " > " + r.Builtin("len") + "(" + array + ")"
	if !r.NonNegative(size) {
		tooSmall = n + " < 0 || " + tooSmall // for make to panic
	}
	r.InsertBefore(r.loop, "var "+array+" "+r.typeBeforeLoop())
	// A new array is not cleared, which would touch pages that the round may never use.
	r.Expand(r.def.Node(), code+fmt.Sprintf("if %[1]s {\n%[2]s = make(%[3]s, %[4]s)\n} else {\n%[6]s(%[2]s[:%[4]s])\n}\n%[5]s := %[2]s[:%[4]s:%[4]s]",
		tooSmall, array, r.Text(r.init.(*ast.CallExpr).Args[0]), n, r.v.Name(), r.Builtin("clear")))
	return nil
}

func (r *reusing) buffer() error {
	if !r.IsNewBuffer(r.v) {
		return rewrite.ErrNoMatch
	}
	for _, use := range r.Uses(r.v) {
		if err := r.onlyFills(use); err != nil {
			return err
		}
	}
	declare := "var NAME " + r.typeBeforeLoop()
	if r.init != nil {
		declare = "NAME := " + r.Text(r.init)
	}
	r.moveOut(declare, "NAME.Reset()")
	return nil
}

// onlyFills declines unless a mention of a buffer writes to it, or reads it all
// within the round.
func (r *reusing) onlyFills(use syntax.Cursor) error {
	name, call := r.BufferCall(use)
	if !slices.Contains(strings.Fields("Bytes Grow Len String Write WriteByte WriteRune WriteString"), name) || r.Captured(use, r.v) {
		return rewrite.Declinef("%s may outlive the round, through %s", r.v.Name(), r.Brief(syntax.AroundSliced(use).Parent().Node()))
	}
	if name != "Bytes" {
		return nil
	}
	aliasing := r.AliasingOf(call)
	if err := r.confined(aliasing); err != nil {
		return err
	}
	if aliasing.Compared != nil || aliasing.Extended != nil || aliasing.Written != nil {
		return rewrite.Declinef("%s is used for more than reading", r.Brief(call.Node()))
	}
	return nil
}
