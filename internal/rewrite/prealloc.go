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
	Manual: `What grows step by step allocates at each step. Where the loops that fill it
can be counted, it is made with room for all:

	var names []string           →  names := make([]string, 0, len(users))
	seen := map[string]bool{}    →  seen := make(map[string]bool, len(users))
	var b strings.Builder        →  b.Grow(len(key) + len(value) + 1)

It counts range loops, counted for loops, nested loops and branches, and adds
up the lengths of elements in a pass of its own. The slice can also be a named
result, or a field of a struct that the function has just made. One that a loop
prepends to is appended to instead, and reversed afterwards.

A slice that was nil when nothing was added still is. If the size is only an
upper bound, a slice that leaves the function is clipped, so it may lose spare
capacity but never gains any. A size that could be negative or overflow is
guarded. One that a loop may never reach is limited, if it could be far more
than the input takes:

	if n > 0 && n <= 1<<16 {
		out = make([]int, 0, n)
	}

It declines if anything else can hold the slice, or a pointer into it, while it
grows; if the slice is the caller's; or if the size cannot be known in advance
without a side effect, a panic, or a read of shared memory ahead of its lock.`,
	forms: []form{presizeSlice, presizeMap, presizeBuffer, appendThenReverse},
}

var errUnknownSize = declinef("its final size cannot be known in advance")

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
	f := c.fileOf(stmt.Pos())
	rest, _, _ := strings.Cut(f.Between(stmt.End(), f.AST.FileEnd), "\n")
	if rest = strings.TrimRight(rest, "\r"); !strings.HasPrefix(strings.TrimSpace(rest), "//") {
		rest = ""
	}
	c.remove(&ast.BadStmt{From: stmt.Pos(), To: stmt.End() + token.Pos(len(rest))})
	return rest
}

func presizeMap(c *change) error {
	index, ok := c.at.Node().(*ast.IndexExpr)
	if !ok || !is[*types.Map](c.under(index.X)) || c.accessAt(c.at) != assigned {
		return ErrNoMatch
	}
	v, _ := c.rootOf(index.X)
	creation, stmt, ok := c.mapCreation(index.X)
	if !ok {
		return declinef("%s is not made in this function", c.brief(index.X))
	}
	var mapType ast.Expr
	if lit, ok := creation.(*ast.CompositeLit); ok && len(lit.Elts) == 0 {
		mapType = lit.Type
	} else if call, ok := creation.(*ast.CallExpr); ok && c.callee(call) == "make" && (len(call.Args) == 1 || c.info.Types[call.Args[1]].Value != nil) {
		mapType = call.Args[0]
	} else {
		return declinef("%s already has a size", c.brief(index.X))
	}
	k := counter{element: elementsOf(c.under(index.X)), amount: func(*counter, cursor) (size, bool) { return literalSize(1), true }}
	for at, e := range nodes[*ast.IndexExpr](stmt.Parent()) {
		if e.Pos() > stmt.Node().End() && c.samePath(e.X, index.X) && c.accessAt(at) == assigned && funcOf(at) == funcOf(stmt) {
			k.adds = append(k.adds, at)
		}
	}
	for next, ok := stmt.NextSibling(); ok; next, ok = next.NextSibling() {
		if k.region != nil || slices.ContainsFunc(k.adds, next.Contains) {
			k.region = append(k.region, next)
		}
	}
	if k.region == nil || hasGoto(funcOf(stmt)) {
		return errUnknownSize
	}
	k.before = k.region[0]
	if c.sameSizeAt(k, stmt) {
		k.before = stmt
	}
	counted := c.measured(k)
	if counted == nil {
		return errUnknownSize
	}
	hint, ok := counted.hint()
	if !ok {
		return errUnknownSize
	}
	made := c.builtin("make") + "(" + c.text(mapType) + ", " + hint + ")"
	c.describef("make %s with room for its entries", c.brief(index.X))
	if k.before == stmt {
		counted.emit(stmt)
		c.replace(creation, made)
	} else if c.initializer(v) != creation || !counted.redeclare(v, made) {
		return declinef("its size is not yet known where %s is made", c.brief(index.X))
	}
	return nil
}

// mapCreation returns the value last assigned to a map before the site.
func (c *change) mapCreation(m ast.Expr) (creation ast.Expr, stmt cursor, ok bool) {
	v, field := c.rootOf(m)
	for around := range c.at.Enclosing() {
		if around == funcOf(c.at) {
			break
		}
		for stmt, ok := around.PrevSibling(); ok && inBlock(stmt); stmt, ok = stmt.PrevSibling() {
			if assign, ok := stmt.Node().(*ast.AssignStmt); ok && len(assign.Lhs) == 1 && c.samePath(assign.Lhs[0], m) {
				return assign.Rhs[0], stmt, true
			}
			if v != nil && within(v.Pos(), stmt.Node()) {
				creation, _ := c.creationOf(v, field)
				return creation, stmt, creation != nil
			}
		}
	}
	return nil, stmt, false
}

// hint returns the total as one expression, with its guards built in.
func (k *counter) hint() (string, bool) {
	total := k.total.String()
	switch guards := k.total.guards; {
	case len(guards) == 0:
		return total, true
	case !k.allows("go1.21") || len(guards) > 2 || k.total.weight == unbounded && strings.Contains(total, "*"):
		return "", false
	}
	// A map can be filled any number of times with a few keys.
	return k.builtin("min") + "(" + k.builtin("max") + "(" + total + ", 0), " + k.limit(true) + ")", true
}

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
	k := counter{amount: (*counter).written, typical: true}
	isBuffer, shown, shared := isNamed(pointee(v.Type()), "bytes.Buffer"), false, false
	for _, use := range c.uses(v) {
		switch method, call := c.bufferCall(use); {
		case c.captured(use, v) || method == "" && c.accessAt(use) != addressed && !is[*types.Pointer](v.Type()) || role(use) == edge.AssignStmt_Lhs:
			return declinef("%s is copied, replaced or used in a closure", v.Name())
		case method == "Grow":
			return declinef("%s is already grown in advance", v.Name())
		case method == "":
			shared = true
			if isBuffer && !c.afterLastMention(use, v) {
				return declinef("other code could tell that %s was grown in advance", v.Name())
			}
		case method == "Bytes":
			f := c.fateOf(call)
			shown = shown || f.escapes() != nil || f.extended != nil || f.compared != nil
			if !c.afterLastMention(call, v) {
				return declinef("a view of %s is taken while it grows", v.Name())
			}
		case strings.HasPrefix(method, "Write") && method != "WriteTo":
			k.adds = append(k.adds, call)
		case method != "String" && method != "Len" && method != "WriteTo":
			return declinef("%s.%s is called too", v.Name(), method)
		}
	}
	if k.region, ok = regionOf(k.adds, v); !ok || hasGoto(funcOf(c.at)) {
		return errUnknownSize
	}
	var counted *counter
	for whole := k.region; counted == nil && len(k.region) > 0; k.region = k.region[1:] {
		k.before = k.region[0]
		if counted = c.measured(k); counted != nil && len(k.region) < len(whole) {
			counted.exact = false
		}
	}
	if counted == nil {
		return errUnknownSize
	}
	if _, fixed := counted.total.constant(); fixed && !counted.exact {
		return errUnknownSize
	}
	// An exact size gives the capacity that growth would reach, or less.
	if exact := counted.exact && len(counted.region.exits()) == 0; isBuffer && (shared || shown) && !exact {
		if shared || !c.surelyWritten(k.adds, v) {
			return declinef("other code could tell that %s was grown in advance", v.Name())
		}
		c.clipViews(v)
	}
	counted.emit(counted.before, counted.total.guarded(v.Name()+".Grow("+counted.total.String()+")"))
	c.describef("grow %s once, in advance", v.Name())
	return nil
}

// surelyWritten reports whether a buffer holds something before its bytes are
// asked for, so that they are never nil.
func (c *change) surelyWritten(writes []cursor, v *types.Var) bool {
	decl, _ := statementOf(c.definition(v))
	return slices.ContainsFunc(writes, func(write cursor) bool {
		call := write.Node().(*ast.CallExpr)
		text, _ := c.constString(call.Args[0])
		early := slices.ContainsFunc(c.uses(v), func(use cursor) bool {
			method, _ := c.bufferCall(use)
			return method == "Bytes" && use.Node().Pos() < call.Pos()
		})
		return !early && write.Parent().Parent() == decl.Parent() && (text != "" || isBasic(c.under(call.Args[0]), types.IsInteger))
	})
}

// written returns how many bytes a call writes.
func (k *counter) written(add cursor) (size, bool) {
	call := add.Node().(*ast.CallExpr)
	switch name := k.callee(call); name[strings.LastIndex(name, ".")+1:] {
	case "WriteByte":
		return literalSize(1), true
	case "WriteRune":
		k.doubts++
		return literalSize(1), true
	case "WriteString", "Write":
		if format, ok := call.Args[len(call.Args)-1].(*ast.CallExpr); ok && strings.Contains(k.callee(format), ".appendPadded") && len(format.Args) == 4 {
			width, ok := k.constInt(format.Args[3])
			k.doubts++ // the number may be wider
			return literalSize(width), ok && 0 < width && width <= maxWeight
		}
		return k.length(call.Args[len(call.Args)-1], false)
	}
	return size{}, false
}
