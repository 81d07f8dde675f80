package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

var preallocate = &Rule{
	Name:  "preallocate",
	Title: "Give a slice, map or buffer its size at once",
	Manual: `What grows step by step allocates at each step. Where it is sure how much will be
added, it is made with room for that:

	var names []string           →  names := make([]string, 0, len(users))
	clone := map[string]int{}    →  clone := make(map[string]int, len(m))
	var b strings.Builder        →  b.Grow(len(key) + len(value) + 1)

It counts range loops, counted for loops and nested loops, and adds up the
lengths of elements in a pass of its own. The slice can also be a named result,
or a field of a struct that the function has just made. One that a loop prepends
to is appended to instead, and reversed afterwards. A slice that was nil when
nothing was added still is, and a size that could be negative or overflow is
guarded.

Room is never made for what may not come. So it declines a filter; a loop that
may return, break, call panic or run unknown code; a count, such as one read from
the wire, if the loop could fail before it gets there; and a map, unless its keys
are the loop's own. Only a loop over the result of Split or Fields may return
early, since the function has already allocated for each of its rounds.

It also declines a capacity that you chose; a slice that anything else can hold
while it grows, or that leaves the function with an inexact size; and a size that
cannot be known without a call, a panic, or a read of shared memory ahead of its
lock.`,
	forms: []form{presizeSlice, presizeMap, presizeBuffer, appendThenReverse},
}

var errUnknownSize = declinef("it cannot be known in advance how much is sure to be added")

// measured returns a counter that has run. It edits c only if it covers the site.
func (c *change) measured(k counter) *counter {
	trial := k
	trial.change = &change{target: c.target}
	if trial.run(); !trial.covers() {
		return nil
	}
	k.change = c
	k.run()
	return &k
}

// sameSizeAt reports whether counting earlier gives as good a size.
func (c *change) sameSizeAt(k counter, earlier cursor) bool {
	late := (&change{target: c.target}).measured(k)
	k.before = earlier
	early := (&change{target: c.target}).measured(k)
	return early != nil && (late == nil || late.total.String() == early.total.String() && late.exact == early.exact)
}

func (k *counter) emit(before cursor, lines ...string) {
	if lines = slices.Concat(k.prelude, lines); len(lines) > 0 {
		k.insertBefore(before, strings.Join(lines, "\n"))
	}
}

// creationOf returns the value that a declaration gives to v, or to its field.
// It is nil for the zero value.
func (u unit) creationOf(v *types.Var, field string) (creation ast.Expr, ok bool) {
	init := u.initializer(v)
	if init == nil {
		return nil, (v.Kind() == types.ResultVar || u.startsFresh(v)) && (field == "" || is[*types.Struct](v.Type().Underlying()))
	}
	if field == "" {
		return init, true
	}
	if address, ok := init.(*ast.UnaryExpr); ok && address.Op == token.AND {
		init = address.X
	}
	if u.callee(init) == "new" {
		return nil, u.info.Types[init.(*ast.CallExpr).Args[0]].IsType()
	}
	lit, ok := init.(*ast.CompositeLit)
	if !ok {
		return nil, false
	}
	for _, elt := range lit.Elts {
		pair, ok := elt.(*ast.KeyValueExpr)
		if !ok {
			return nil, false
		}
		if u.text(pair.Key) == field {
			return pair.Value, true
		}
	}
	return nil, true
}

// rootOf splits x or x.f into a local variable and a field of its own.
func (u unit) rootOf(e ast.Expr) (v *types.Var, field string) {
	sel, ok := e.(*ast.SelectorExpr)
	if !ok {
		return u.local(e), ""
	}
	if s := u.info.Selections[sel]; s == nil || len(s.Index()) != 1 {
		return nil, ""
	}
	return u.local(sel.X), sel.Sel.Name
}

// redeclare moves the declaration of v, with a new value, to just before a region.
func (k *counter) redeclare(v *types.Var, value string) bool {
	decl, _ := statementOf(k.definition(v))
	_, alone := k.declaresOnly(decl, v)
	mentioned := slices.ContainsFunc(k.uses(v), func(use cursor) bool { return use.Node().Pos() < k.region.Pos() })
	if !alone || mentioned || decl.Parent() != k.region[0].Parent() || k.startWithComment(decl.Node()) != decl.Node().Pos() {
		return false
	}
	if init := k.initializer(v); init != nil && (!types.Identical(k.info.TypeOf(init), v.Type()) || k.effects(init) != 0) {
		return false
	}
	k.emit(k.region[0], v.Name()+" := "+value+k.takeStatement(decl.Node()))
	return true
}

// takeStatement removes a statement with the comment after it, and returns
// that comment for use at the end of another line.
func (c *change) takeStatement(stmt ast.Node) string {
	end := c.endWithComment(stmt)
	c.remove(span{stmt.Pos(), end})
	return c.fileOf(stmt.Pos()).Between(stmt.End(), end)
}

// presizeMap handles a map whose keys are those of the one loop that fills it. Any
// others may repeat, and a map that is too large is slow to range over as well.
func presizeMap(c *change) error {
	index, ok := c.at.Node().(*ast.IndexExpr)
	if !ok || !is[*types.Map](c.under(index.X)) || c.accessAt(c.at) != assigned {
		return ErrNoMatch
	}
	v := c.local(index.X)
	if v == nil || v.Kind() != types.LocalVar || c.initializer(v) == nil || c.captured(c.at, v) {
		return declinef("%s is not made in this function", c.brief(index.X))
	}
	creation := c.initializer(v)
	var mapType ast.Expr
	if lit, ok := creation.(*ast.CompositeLit); ok && len(lit.Elts) == 0 {
		mapType = lit.Type
	} else if call, ok := creation.(*ast.CallExpr); ok && c.callee(call) == "make" && len(call.Args) == 1 {
		mapType = call.Args[0]
	} else {
		return declinef("%s already has a size", v.Name())
	}
	k := counter{adds: []cursor{c.at}, element: elementsOf(v.Type()), amount: func(*counter, cursor) (size, bool) { return literalSize(1), true }}
	if k.region, ok = regionOf(k.adds, v); !ok || hasGoto(funcOf(c.at)) {
		return errUnknownSize
	}
	if loops := loopsAround(c.at); len(loops) == 0 || labelled(loops[0]) != k.region[0] || !c.differsEachRound(index.Index, loops[0]) {
		return declinef("%s may have far fewer keys than the loop has rounds", v.Name())
	}
	for _, use := range c.uses(v) {
		if use.Node().Pos() < k.region.End() && (c.captured(use, v) || role(use) != edge.IndexExpr_X && c.callee(use.Parent().Node()) != "len") {
			return declinef("%s could take keys out of %s while it grows", c.brief(use.Parent().Node()), v.Name())
		}
	}
	decl, _ := statementOf(c.definition(v))
	if k.before = k.region[0]; decl.Parent() == k.before.Parent() && c.sameSizeAt(k, decl) {
		k.before = decl
	}
	counted := c.measured(k)
	if counted == nil {
		return errUnknownSize
	}
	hint := counted.total.String()
	if len(counted.total.guards) > 0 {
		// The subtraction must not wrap around, nor the conversion.
		if counted.total.guards[0] != hint+" > 0" {
			return errUnknownSize
		}
		hint = c.builtin("max") + "(" + hint + ", 0)"
	}
	made := c.builtin("make") + "(" + c.text(mapType) + ", " + hint + ")"
	c.describef("make %s with room for its entries", v.Name())
	if k.before == decl {
		counted.emit(decl)
		c.replace(creation, made)
	} else if !counted.redeclare(v, made) {
		return declinef("its size is not yet known where %s is made", v.Name())
	}
	return nil
}

// differsEachRound reports whether e is the index, key or counter of a loop.
func (u unit) differsEachRound(e ast.Expr, loop cursor) bool {
	if r, ok := loop.Node().(*ast.RangeStmt); ok {
		return r.Tok == token.DEFINE && u.samePath(e, r.Key) && u.settled(u.local(e)) && !is[*types.Signature](u.under(r.X))
	}
	// A loop whose body assigns its counter is not counted.
	init, ok := loop.Node().(*ast.ForStmt).Init.(*ast.AssignStmt)
	return ok && u.samePath(e, init.Lhs[0])
}

// presizeBuffer grows a new builder or buffer before it is written to. Until the
// last write nothing may drain it, or keep a view that would hold the whole array.
func presizeBuffer(c *change) error {
	call, ok := c.at.Node().(*ast.CallExpr)
	if !ok || !is[*ast.SelectorExpr](call.Fun) || !strings.HasPrefix(call.Fun.(*ast.SelectorExpr).Sel.Name, "Write") {
		return ErrNoMatch
	}
	buffer := call.Fun.(*ast.SelectorExpr).X
	if !isTextBuffer(pointee(c.info.TypeOf(buffer))) {
		return ErrNoMatch
	}
	v := c.local(buffer)
	if v == nil || v.Kind() != types.LocalVar || !c.isNewBuffer(v) {
		return declinef("%s is not made in this function", c.brief(buffer))
	}
	k := counter{amount: (*counter).written}
	var others, views []cursor
	shared := false
	for _, use := range c.uses(v) {
		switch method, call := c.bufferCall(use); {
		case c.captured(use, v) || method == "" && c.accessAt(use) != addressed && !is[*types.Pointer](v.Type()) || role(use) == edge.AssignStmt_Lhs:
			return declinef("%s is copied, replaced or used in a closure", v.Name())
		case method == "Grow":
			return declinef("%s is already grown in advance", v.Name())
		case strings.HasPrefix(method, "Write") && method != "WriteTo":
			k.adds = append(k.adds, call)
		case method == "" || method == "Bytes" || method == "String" || method == "WriteTo":
			others, shared = append(others, use), shared || method == "" && isNamed(pointee(v.Type()), "bytes.Buffer")
			if method == "Bytes" && (c.showsCapacity(call) || c.fateOf(call).compared != nil) {
				views = append(views, call)
			}
		case method != "Len":
			return declinef("%s.%s is called too", v.Name(), method)
		}
	}
	if k.region, ok = regionOf(k.adds, v); !ok || hasGoto(funcOf(c.at)) {
		return errUnknownSize
	}
	if len(others) > 0 && others[0].Node().Pos() < k.region.End() {
		return declinef("%s uses %s while it grows", c.brief(widened(others[0]).Parent().Node()), v.Name())
	}
	var counted *counter
	for ; counted == nil && len(k.region) > 0; k.region = k.region[1:] {
		k.before = k.region[0]
		counted = c.measured(k)
	}
	if counted == nil {
		return errUnknownSize
	}
	if _, fixed := counted.total.constant(); fixed && !counted.exact {
		return errUnknownSize
	}
	// An exact size gives the capacity that growth would reach, or less.
	if (shared || len(views) > 0) && !counted.exact {
		return declinef("other code could tell that %s was grown in advance", v.Name())
	}
	counted.emit(counted.before, counted.total.guarded(v.Name()+".Grow("+counted.total.String()+")"))
	c.describef("grow %s once, in advance", v.Name())
	return c.keepsRoom(views...)
}

// written returns how many bytes a call writes at least.
func (k *counter) written(add cursor) (size, bool) {
	call := add.Node().(*ast.CallExpr)
	switch name := k.callee(call); name[strings.LastIndex(name, ".")+1:] {
	case "WriteByte":
		return literalSize(1), true
	case "WriteRune":
		k.more = true
		return literalSize(1), true
	case "WriteString", "Write":
		return k.length(call.Args[len(call.Args)-1], false)
	}
	return size{}, false
}
