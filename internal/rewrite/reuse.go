package rewrite

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

var reuseBuffer = &Rule{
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
	forms: []form{reuseAcrossRounds},
}

// reuseAcrossRounds keeps one array for all rounds. It is no larger than one that
// the old code made, and a round touches only as much of it as the round needs.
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
	r := &reusing{change: c, v: v, def: def, init: c.initializer(v), round: loopBody(loops[0]).Node(), loop: loops[0]}
	c.describef("reuse %s in every round", v.Name())
	for _, loop := range loops[1:] {
		if c.lingers(loop) == nil {
			r.loop = loop
		}
	}
	var err error
	switch t := v.Type().Underlying(); {
	case isNamed(pointee(v.Type()), "bytes.Buffer"):
		err = r.buffer()
	case is[*types.Map](t) && c.startsFresh(v):
		return declinef("after one large round, clearing %s would slow down all later ones", v.Name())
	case is[*types.Slice](t):
		err = r.slice()
	default:
		return ErrNoMatch
	}
	if n := c.lingers(r.loop); err == nil && n != nil {
		return declinef("the largest %s would stay in memory during %s, which may wait or recurse", v.Name(), c.brief(n))
	}
	return err
}

// lingers returns a part of a loop that may wait, or run the function again, or nil.
// Many goroutines or levels could each hold their largest array meanwhile.
func (u unit) lingers(loop cursor) (found ast.Node) {
	u.effectsBy(loop.Node(), func(c cursor) effect {
		n := c.Node()
		if r, ok := loop.Node().(*ast.RangeStmt); ok && within(n.Pos(), r.X) {
			return 0 // it runs before there is an array
		}
		if stmt, _ := statementOf(c); found != nil || u.ownEffect(c)&acts == 0 || is[*ast.ReturnStmt](stmt.Node()) || u.onlyFormats(n) {
			return 0
		}
		r, ok := n.(*ast.RangeStmt)
		if ok && !is[*types.Map](u.under(r.X)) && !textIteratorRE.MatchString(u.callee(r.X)) {
			found = r.X
		} else if !ok && !textIteratorRE.MatchString(u.callee(n)) {
			found = n
		}
		return 0
	})
	return found
}

var textIteratorRE = regexp.MustCompile(`^(strings|bytes)\.(Lines|(Split|SplitAfter|Fields)Seq)$`)

// onlyFormats reports whether n is a call that formats in memory, and runs no code of the user's.
func (u unit) onlyFormats(n ast.Node) bool {
	name := u.callee(n)
	inMemory := name == "errors.New" || name == "fmt.Errorf" || strings.HasPrefix(name, "fmt.Sprint") || strings.HasPrefix(name, "fmt.Append") ||
		strings.HasPrefix(name, "fmt.Fprint") && isTextBuffer(pointee(u.info.TypeOf(n.(*ast.CallExpr).Args[0])))
	return inMemory && !u.runsUnknown(n)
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
	loop  cursor   // the outermost loop that v can move out of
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
		name = r.fresh(name+"Scratch", name+"Buf", "scratch")
		for _, use := range r.uses(r.v) {
			r.replace(use.Node(), name)
		}
	}
	r.insertBefore(r.loop, strings.ReplaceAll(declare, "NAME", name))
	r.expand(r.def.Node(), strings.ReplaceAll(empty, "NAME", name))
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
	elem := r.v.Type().Underlying().(*types.Slice).Elem()
	if hasReferences(elem) || holds(elem, func(t types.Type) bool { return isBasic(t, types.IsString) }) {
		return declinef("what earlier rounds left in %s would keep other memory alive", r.v.Name())
	}
	if len(sizes) > 0 && r.text(sizes[0]) != "0" {
		return r.sized(sizes)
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
	case r.isSmall(sizes[1], elem) && r.visibleAt(r.init, r.loop.Node().Pos()):
		r.moveOut("NAME := "+r.text(r.init), "NAME = NAME[:0]")
	default:
		r.moveOut("var NAME "+r.typeBeforeLoop(), fmt.Sprintf("if %s(NAME) < %s {\nNAME = %s\n}\nNAME = NAME[:0]", r.builtin("cap"), r.text(sizes[1]), r.text(r.init)))
	}
	return nil
}

// isSmall reports whether n elements are so few that they can be made even if no
// round needs them.
func (u unit) isSmall(n ast.Expr, elem types.Type) bool {
	count, fixed := u.constInt(n)
	bytes, known := u.sizeOf(elem)
	return fixed && known && count <= maxStackBuffer/max(bytes, 1)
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
	array, n, code := r.fresh(r.v.Name()+"Space", r.v.Name()+"Array", "scratch"), r.text(size), ""
	if r.effects(size) != 0 || len(n) > 12 {
		n = r.fresh("n", "size", r.v.Name()+"Len")
		code = n + " := " + r.text(size) + "\n"
	}
	tooSmall := n + " > " + r.builtin("len") + "(" + array + ")"
	if !r.nonNegative(size) {
		tooSmall = n + " < 0 || " + tooSmall // for make to panic
	}
	r.insertBefore(r.loop, "var "+array+" "+r.typeBeforeLoop())
	// A new array is not cleared, which would touch pages that the round may never use.
	r.expand(r.def.Node(), code+fmt.Sprintf("if %[1]s {\n%[2]s = make(%[3]s, %[4]s)\n} else {\n%[6]s(%[2]s[:%[4]s])\n}\n%[5]s := %[2]s[:%[4]s:%[4]s]",
		tooSmall, array, r.text(r.init.(*ast.CallExpr).Args[0]), n, r.v.Name(), r.builtin("clear")))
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
