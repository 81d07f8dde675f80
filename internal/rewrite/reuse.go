package rewrite

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

var reuseBuffer = &Rule{
	Name:  "reuse",
	Title: "Reuse one scratch buffer in every round of a loop",
	Manual: `A slice, map or bytes.Buffer that each round makes and then drops is declared
before the loop, and emptied instead.

	                                 var line []byte
	for _, row := range rows {    →  for _, row := range rows {
	    var line []byte                  line = line[:0]
	    ...                              ...

A buffer gets Reset, and a map gets clear. A slice that is made with a length is
cut from one array, which grows when it must, and is zeroed.

It is declined if any reference may outlive the round, which includes a call of
an unknown Write method, or if the code could notice the capacity.`,
	forms: []form{reuseAcrossRounds},
}

func reuseAcrossRounds(c *change) error {
	v := c.filledVariable()
	if v == nil || v.Kind() != types.LocalVar || !c.typedByValue(v) {
		return ErrNoMatch
	}
	def, ok := c.declaringStatement(v)
	loops := loopsAround(def)
	if !ok || !inBlock(def) || len(loops) == 0 || hasGoto(funcOf(def)) {
		return ErrNoMatch
	}
	r := &reusing{change: c, v: v, def: def, init: c.initializer(v), round: loopBody(loops[0]).Node(), loop: loops[len(loops)-1]}
	c.describef("reuse %s in every round", v.Name())
	switch t := v.Type().Underlying(); {
	case isNamed(pointee(v.Type()), "bytes.Buffer"):
		return r.buffer()
	case is[*types.Map](t):
		return r.table()
	case is[*types.Slice](t):
		return r.slice()
	}
	return ErrNoMatch
}

// filledVariable returns the variable that the site makes, or adds to.
func (c *change) filledVariable() *types.Var {
	n := c.at.Node()
	if assign, ok := n.(*ast.AssignStmt); ok {
		n = assign.Lhs[0]
	}
	switch n := n.(type) {
	case *ast.IndexExpr:
		return c.local(n.X)
	case *ast.CallExpr:
		if grown := c.grownBy(n); grown != nil {
			return c.local(sliced(grown))
		}
		if name := c.callee(n); strings.HasPrefix(name, "fmt.Fprint") {
			return c.local(sliced(n.Args[0]))
		} else if method, ok := n.Fun.(*ast.SelectorExpr); ok && strings.HasPrefix(name, "(*bytes.Buffer).") && method.Sel.Name != "String" {
			return c.local(method.X)
		}
	}
	return c.siteVariable()
}

// A reusing moves the declaration of v out of a loop.
type reusing struct {
	*change
	v     *types.Var
	def   cursor
	init  ast.Expr
	round ast.Node // the body of the innermost loop
	loop  cursor   // the outermost loop
}

// confined declines unless every reference ends with the round.
func (r *reusing) confined(f fate) error {
	if n := f.escapes(); n != nil {
		return declinef("%s may outlive the round, through %s", r.v.Name(), r.brief(n))
	}
	for _, holder := range f.holders {
		if !within(holder.Pos(), r.round) {
			return declinef("%s outlives the round in %s", r.v.Name(), holder.Name())
		}
	}
	return nil
}

// moveOut declares v before the loop, and empties it where it was declared.
// In both texts NAME stands for its name.
func (r *reusing) moveOut(declare, empty string) {
	name := r.v.Name()
	clashes := r.lookup(name, r.loop.Node().Pos()) != nil
	for _, id := range nodes[*ast.Ident](r.fn.Cursor) {
		obj := r.info.ObjectOf(id)
		clashes = clashes || id.Name == name && obj != r.v && obj != nil && obj.Parent() != nil && id.Pos() > r.loop.Node().Pos()
	}
	if clashes {
		name = r.fresh(name+"Scratch", "scratch")
		for _, use := range r.uses(r.v) {
			r.replace(use.Node(), name)
		}
	}
	r.insertBefore(r.loop, strings.ReplaceAll(declare, "NAME", name))
	r.replace(r.def.Node(), strings.ReplaceAll(empty, "NAME", name))
}

func (r *reusing) typeBeforeLoop() string { return r.typeText(r.v.Type(), r.loop.Node().Pos()) }

func (r *reusing) slice() error {
	var sizes []ast.Expr
	if r.callee(r.init) == "make" {
		sizes = r.init.(*ast.CallExpr).Args[1:]
	} else if !r.startsEmpty(r.init) {
		return ErrNoMatch
	}
	fate := r.fateOf(r.definition(r.v))
	if err := r.confined(fate); err != nil {
		return err
	}
	if fate.compared != nil {
		return declinef("%s tells a nil slice from an empty one", r.brief(fate.compared))
	}
	if len(sizes) > 0 {
		if n, ok := r.constInt(sizes[0]); !ok || n != 0 {
			return r.sized(sizes)
		}
	}
	if !r.ownsArray(r.v) {
		return declinef("%s may be given an array that other code uses", r.v.Name())
	}
	if n := r.capacityUse(r.v); n != nil {
		return declinef("%s depends on the capacity of %s", r.brief(n), r.v.Name())
	}
	switch {
	case len(sizes) < 2:
		r.moveOut("var NAME "+r.typeBeforeLoop(), "NAME = NAME[:0]")
	case !r.harmless(sizes[1]) || !r.nonNegative(sizes[1]):
		return declinef("%s may panic", r.brief(r.init))
	case r.info.Types[sizes[1]].Value != nil && r.visibleAt(r.init, r.loop.Node().Pos()):
		r.moveOut("NAME := "+r.text(r.init), "NAME = NAME[:0]")
	default:
		r.moveOut("var NAME "+r.typeBeforeLoop(), fmt.Sprintf("if %s(NAME) < %s {\nNAME = %s\n}\nNAME = NAME[:0]", r.builtin("cap"), r.text(sizes[1]), r.text(r.init)))
	}
	return nil
}

// sized handles make([]T, n). The slice keeps its exact capacity.
func (r *reusing) sized(sizes []ast.Expr) error {
	size := sizes[0]
	if len(sizes) > 1 {
		return ErrNoMatch
	}
	if !types.Identical(r.info.TypeOf(size), types.Typ[types.Int]) {
		return declinef("the size %s is not an int", r.brief(size))
	}
	array, n, code := r.fresh(r.v.Name()+"Space", "scratch"), r.text(size), ""
	if r.effects(size) != 0 || len(n) > 12 {
		n = r.fresh("n", "size")
		code = n + " := " + r.text(size) + "\n"
	}
	tooSmall := n + " > " + r.builtin("len") + "(" + array + ")"
	if !r.nonNegative(size) {
		tooSmall = n + " < 0 || " + tooSmall // for make to panic
	}
	r.insertBefore(r.loop, "var "+array+" "+r.typeBeforeLoop())
	r.replace(r.def.Node(), code+fmt.Sprintf("if %[1]s {\n%[2]s = make(%[3]s, %[4]s)\n}\n%[5]s := %[2]s[:%[4]s:%[4]s]\n%[6]s(%[5]s)",
		tooSmall, array, r.text(r.init.(*ast.CallExpr).Args[0]), n, r.v.Name(), r.builtin("clear")))
	return nil
}

func (r *reusing) table() error {
	literal, isLiteral := r.init.(*ast.CompositeLit)
	if isLiteral && len(literal.Elts) > 0 || !isLiteral && r.callee(r.init) != "make" || r.reassigned(r.v) {
		return ErrNoMatch
	}
	if err := r.confined(r.fateOf(r.definition(r.v))); err != nil {
		return err
	}
	made := r.text(r.init)
	if !r.invariant(r.init, r.loop.Node()) || !r.harmless(r.init) {
		if !isLiteral && slices.ContainsFunc(r.init.(*ast.CallExpr).Args[1:], func(hint ast.Expr) bool { return !r.harmless(hint) }) {
			return declinef("%s may do more than make a map", r.brief(r.init))
		}
		made = r.builtin("make") + "(" + r.typeBeforeLoop() + ")"
	}
	r.moveOut("NAME := "+made, r.builtin("clear")+"(NAME)")
	return nil
}

func (r *reusing) buffer() error {
	if !r.isNewBuffer(r.v) {
		return ErrNoMatch
	}
	for _, use := range r.uses(r.v) {
		if err := r.onlyFills(use); err != nil {
			return err
		}
	}
	declare := "var NAME " + r.typeBeforeLoop()
	if r.init != nil {
		declare = "NAME := " + r.text(r.init)
	}
	r.moveOut(declare, "NAME.Reset()")
	return nil
}

// onlyFills declines unless a mention of a buffer writes to it, or reads it all
// within the round.
func (r *reusing) onlyFills(use cursor) error {
	name, call := r.bufferCall(use)
	if !slices.Contains(strings.Fields("Bytes Grow Len String Write WriteByte WriteRune WriteString"), name) || r.captured(use, r.v) {
		return declinef("%s may outlive the round, through %s", r.v.Name(), r.brief(widened(use).Parent().Node()))
	}
	if name != "Bytes" {
		return nil
	}
	fate := r.fateOf(call)
	if err := r.confined(fate); err != nil {
		return err
	}
	if fate.compared != nil || fate.extended != nil || fate.written != nil {
		return declinef("%s is used for more than reading", r.brief(call.Node()))
	}
	return nil
}
