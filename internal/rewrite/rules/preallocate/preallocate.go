// Package preallocate is a rule of unheap fix: give a slice, map or buffer its size at once.
package preallocate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "preallocate",
	Title: "Give a slice, map or buffer its size at once",
	Manual: `What grows step by step allocates at each step. Where it is sure how much will be
added, it is made with room for that:

	var names []string           →  names := make([]string, 0, len(users))
	clone := map[string]int{}    →  clone := make(map[string]int, len(m))
	var b strings.Builder        →  b.Grow(len(key) + len(value) + 1)

It counts range loops, counted for loops and nested loops, and adds up the
lengths of elements in a pass of its own. The slice can also be a named result,
or a field of a struct that the function has just made. A slice that was nil when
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
	Forms:  []rewrite.Form{presizeSlice, presizeMap, presizeBuffer},
	Leaves: rewrite.LeavesFewer,
}

var errUnknownSize = rewrite.Declinef("it cannot be known in advance how much is sure to be added")

// measured returns a counter that has run. It edits c only if it covers the site.
func measured(c *rewrite.Change, k counter) *counter {
	trial := k
	trial.Change = &rewrite.Change{Target: c.Target}
	if trial.run(); !trial.covers() {
		return nil
	}
	k.Change = c
	k.run()
	return &k
}

// sameSizeAt reports whether counting earlier gives as good a size.
func sameSizeAt(c *rewrite.Change, k counter, earlier syntax.Cursor) bool {
	late := measured(&rewrite.Change{Target: c.Target}, k)
	k.before = earlier
	early := measured(&rewrite.Change{Target: c.Target}, k)
	return early != nil && (late == nil || late.total.String() == early.total.String() && late.exact == early.exact)
}

func (k *counter) emit(before syntax.Cursor, lines ...string) {
	if lines = slices.Concat(k.prelude, lines); len(lines) > 0 {
		k.InsertBefore(before, strings.Join(lines, "\n"))
	}
}

// creationOf returns the value that a declaration gives to v, or to its field.
// It is nil for the zero value.
func creationOf(p facts.Package, v *types.Var, field string) (creation ast.Expr, ok bool) {
	init := p.Initializer(v)
	if init == nil {
		return nil, p.StartsZero(v) && (field == "" || syntax.Is[*types.Struct](v.Type().Underlying()))
	}
	if field == "" {
		return init, true
	}
	if address, ok := init.(*ast.UnaryExpr); ok && address.Op == token.AND {
		init = address.X
	}
	if p.Callee(init) == "new" {
		return nil, p.Info.Types[init.(*ast.CallExpr).Args[0]].IsType()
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
		if p.Text(pair.Key) == field {
			return pair.Value, true
		}
	}
	return nil, true
}

// redeclare moves the declaration of v, with a new value, to just before a region.
func (k *counter) redeclare(v *types.Var, value string) bool {
	decl, _ := syntax.StatementOf(k.Definition(v))
	_, alone := k.DeclaresOnly(decl, v)
	mentioned := slices.ContainsFunc(k.Uses(v), func(use syntax.Cursor) bool { return use.Node().Pos() < k.region.Pos() })
	if !alone || mentioned || decl.Parent() != k.region[0].Parent() || k.StartWithComment(decl.Node()) != decl.Node().Pos() {
		return false
	}
	if init := k.Initializer(v); init != nil && (!types.Identical(k.Info.TypeOf(init), v.Type()) || k.Effects(init) != 0) {
		return false
	}
	k.emit(k.region[0], v.Name()+" := "+value+k.TakeStatement(decl.Node()))
	return true
}

// presizeMap handles a map whose keys are those of the one loop that fills it. Any
// others may repeat, and a map that is too large is slow to range over as well.
func presizeMap(c *rewrite.Change) error {
	index, ok := c.At.Node().(*ast.IndexExpr)
	if !ok || !syntax.Is[*types.Map](c.Under(index.X)) || c.AccessAt(c.At) != facts.Assigned {
		return rewrite.ErrNoMatch
	}
	v := c.Local(index.X)
	if v == nil || v.Kind() != types.LocalVar || c.Initializer(v) == nil || c.Captured(c.At, v) {
		return rewrite.Declinef("%s is not made in this function", c.Brief(index.X))
	}
	creation := c.Initializer(v)
	var mapType ast.Expr
	if lit, ok := creation.(*ast.CompositeLit); ok && len(lit.Elts) == 0 {
		mapType = lit.Type
	} else if call, ok := creation.(*ast.CallExpr); ok && c.Callee(call) == "make" && len(call.Args) == 1 {
		mapType = call.Args[0]
	} else {
		return rewrite.Declinef("%s already has a size", v.Name())
	}
	k := counter{adds: []syntax.Cursor{c.At}, element: elementsOf(v.Type()), amount: func(*counter, syntax.Cursor) (size, bool) { return literalSize(1), true }}
	if k.region, ok = regionOf(k.adds, v); !ok || syntax.HasGoto(syntax.FuncOf(c.At)) {
		return errUnknownSize
	}
	if loops := syntax.LoopsAround(c.At); len(loops) == 0 || syntax.Labelled(loops[0]) != k.region[0] || !differsEachRound(c.Package, index.Index, loops[0]) {
		return rewrite.Declinef("%s may have far fewer keys than the loop has rounds", v.Name())
	}
	for _, use := range c.Uses(v) {
		if use.Node().Pos() < k.region.End() && (c.Captured(use, v) || use.ParentEdgeKind() != edge.IndexExpr_X && c.Callee(use.Parent().Node()) != "len") {
			return rewrite.Declinef("%s could take keys out of %s while it grows", c.Brief(use.Parent().Node()), v.Name())
		}
	}
	decl, _ := syntax.StatementOf(c.Definition(v))
	if k.before = k.region[0]; decl.Parent() == k.before.Parent() && sameSizeAt(c, k, decl) {
		k.before = decl
	}
	counted := measured(c, k)
	if counted == nil {
		return errUnknownSize
	}
	hint := counted.total.String()
	if len(counted.total.guards) > 0 {
		// The subtraction must not wrap around, nor the conversion.
		if counted.total.guards[0] != hint+" > 0" {
			return errUnknownSize
		}
		hint = c.Builtin("max") + "(" + hint + ", 0)"
	}
	made := c.Builtin("make") + "(" + c.Text(mapType) + ", " + hint + ")"
	c.Describef("make %s with room for its entries", v.Name())
	if k.before == decl {
		counted.emit(decl)
		c.Replace(creation, made)
	} else if !counted.redeclare(v, made) {
		return rewrite.Declinef("its size is not yet known where %s is made", v.Name())
	}
	return nil
}

// differsEachRound reports whether e is the index, key or counter of a loop.
func differsEachRound(p facts.Package, e ast.Expr, loop syntax.Cursor) bool {
	if r, ok := loop.Node().(*ast.RangeStmt); ok {
		return r.Tok == token.DEFINE && p.SamePath(e, r.Key) && p.AssignedOnce(p.Local(e)) && !syntax.Is[*types.Signature](p.Under(r.X))
	}
	// A loop whose body assigns its counter is not counted.
	init, ok := loop.Node().(*ast.ForStmt).Init.(*ast.AssignStmt)
	return ok && p.SamePath(e, init.Lhs[0])
}

// presizeBuffer grows a new builder or buffer before it is written to. Until the
// last write nothing may drain it, or keep a view that would hold the whole array.
func presizeBuffer(c *rewrite.Change) error {
	call, ok := c.At.Node().(*ast.CallExpr)
	if !ok || !syntax.Is[*ast.SelectorExpr](call.Fun) || !strings.HasPrefix(call.Fun.(*ast.SelectorExpr).Sel.Name, "Write") {
		return rewrite.ErrNoMatch
	}
	buffer := call.Fun.(*ast.SelectorExpr).X
	if !stdlib.IsTextBuffer(syntax.Pointee(c.Info.TypeOf(buffer))) {
		return rewrite.ErrNoMatch
	}
	v := c.Local(buffer)
	if v == nil || v.Kind() != types.LocalVar || !c.IsNewBuffer(v) {
		return rewrite.Declinef("%s is not made in this function", c.Brief(buffer))
	}
	k := counter{amount: (*counter).written}
	var others, views []syntax.Cursor
	shared := false
	for _, use := range c.Uses(v) {
		switch method, call := c.BufferCall(use); {
		case c.Captured(use, v) || method == "" && c.AccessAt(use) != facts.Addressed && !syntax.Is[*types.Pointer](v.Type()) || use.ParentEdgeKind() == edge.AssignStmt_Lhs:
			return rewrite.Declinef("%s is copied, replaced or used in a closure", v.Name())
		case method == "Grow":
			return rewrite.Declinef("%s is already grown in advance", v.Name())
		case strings.HasPrefix(method, "Write") && method != "WriteTo":
			k.adds = append(k.adds, call)
		case method == "" || method == "Bytes" || method == "String" || method == "WriteTo":
			others, shared = append(others, use), shared || method == "" && syntax.IsNamed(syntax.Pointee(v.Type()), "bytes.Buffer")
			if method == "Bytes" && (c.ShowsCapacity(call) || c.AliasingOf(call).Compared != nil) {
				views = append(views, call)
			}
		case method != "Len":
			return rewrite.Declinef("%s.%s is called too", v.Name(), method)
		}
	}
	if k.region, ok = regionOf(k.adds, v); !ok || syntax.HasGoto(syntax.FuncOf(c.At)) {
		return errUnknownSize
	}
	if len(others) > 0 && others[0].Node().Pos() < k.region.End() {
		return rewrite.Declinef("%s uses %s while it grows", c.Brief(syntax.AroundSliced(others[0]).Parent().Node()), v.Name())
	}
	var counted *counter
	for ; counted == nil && len(k.region) > 0; k.region = k.region[1:] {
		k.before = k.region[0]
		counted = measured(c, k)
	}
	if counted == nil {
		return errUnknownSize
	}
	if _, fixed := counted.total.constant(); fixed && !counted.exact {
		return errUnknownSize
	}
	// An exact size gives the capacity that growth would reach, or less.
	if (shared || len(views) > 0) && !counted.exact {
		return rewrite.Declinef("other code could tell that %s was grown in advance", v.Name())
	}
	counted.emit(counted.before, counted.total.guarded(v.Name()+".Grow("+counted.total.String()+")"))
	c.Describef("grow %s once, in advance", v.Name())
	return c.KeepsCapacity(views...)
}

// written returns how many bytes a call writes at least.
func (k *counter) written(add syntax.Cursor) (size, bool) {
	call := add.Node().(*ast.CallExpr)
	switch name := k.Callee(call); name[strings.LastIndex(name, ".")+1:] {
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
