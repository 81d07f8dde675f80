package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

var appendInPlace = &Rule{
	Name:  "append",
	Title: "Append in place",
	Manual: `A string that grows in a loop is copied whole each time. It becomes a
strings.Builder:

	s := ""                      var s strings.Builder
	for _, w := range words {    for _, w := range words {
	    s += w + ","          →      s.WriteString(w)
	}                                s.WriteByte(',')
	return s                     }
	                             return s.String()

So do strings that are made only to be joined with strings.Join, and a loop's
additions to a field that nothing else in the loop can see.

Text that is built only to be copied into a strings.Builder, a bytes.Buffer or
a byte slice is written there directly:

	fmt.Fprintf(&b, "%s;", k)            →  b.WriteString(k); b.WriteByte(';')
	b.WriteString(strconv.Itoa(n))       →  b.Write(strconv.AppendInt(scratch[:0], int64(n), 10))
	b.WriteString(t.Format("15:04"))     →  b.Write(t.AppendFormat(scratch[:0], "15:04"))
	b.WriteString(fmt.Sprintf("%5d", n)) →  fmt.Fprintf(&b, "%5d", n)
	append(p, strconv.Itoa(len(s))...)   →  strconv.AppendInt(p, int64(len(s)), 10)

One append to a slice that others can see stays one append, so that the slice
ends with the same capacity: its text is built on the stack first. Likewise, a
bufio.Writer still gets one write, of numbers that are put in its AvailableBuffer.

If others can see the buffer, operands that could panic or use it are evaluated
before the first write, as they were. It declines other writers, which can tell
one write from several; bytes that may be a view of the buffer itself; and a
string that a closure, a pointer or a deferred call can see. It declines to copy a
string that was only passed along, such as a parameter that the loop may add
nothing to. One statement becomes six writes at most, and a template of several
lines stays whole.`,
	forms: []form{builderForString, builderForLoop, builderForField, builderForJoin, writeInParts, writeAllInParts, appendInParts, printInPlace, printToBufio},
	// What fmt was given may now stay on the stack.
	unescapes: true,
}

// A write is a statement that only writes text to a builder or buffer.
type write struct {
	stmt cursor
	call *ast.CallExpr
	to   ast.Expr // the builder or buffer, or a pointer to it
	text ast.Expr // nil for fmt.Fprint and its like
}

// writeAround returns the write that the site makes text for.
func (c *change) writeAround() (write, bool) { return c.writeAt(c.at) }

func (c *change) writeAt(at cursor) (write, bool) {
	stmt, ok := statementOf(at)
	w := write{stmt: stmt, call: c.discardedCall(stmt.Node())}
	if !ok || w.call == nil {
		return write{}, false
	}
	_, prints := c.printStyle(w.call, "Fprint")
	switch name := c.callee(w.call); {
	case prints:
		w.to = w.call.Args[0]
	case name == "io.WriteString" && len(w.call.Args) == 2:
		w.to, w.text = w.call.Args[0], w.call.Args[1]
	case len(w.call.Args) != 1 || !is[*ast.SelectorExpr](w.call.Fun):
		return w, false
	case strings.HasSuffix(name, ").WriteString"):
		w.to, w.text = w.call.Fun.(*ast.SelectorExpr).X, w.call.Args[0]
	case strings.HasSuffix(name, ").Write"):
		w.to = w.call.Fun.(*ast.SelectorExpr).X
		if w.text, ok = c.conversion(w.call.Args[0]); !ok || !isBasic(c.under(w.text), types.IsString) {
			return w, false
		}
	default:
		return w, false
	}
	t := types.Unalias(c.info.TypeOf(w.to))
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return w, isTextBuffer(t)
}

// discardedCall returns the call that a statement makes only for its effect.
func (u unit) discardedCall(stmt ast.Node) *ast.CallExpr {
	var call *ast.CallExpr
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		call, _ = stmt.X.(*ast.CallExpr)
	case *ast.AssignStmt:
		if len(stmt.Rhs) == 1 && !slices.ContainsFunc(stmt.Lhs, func(e ast.Expr) bool { return u.text(e) != "_" }) {
			call, _ = stmt.Rhs[0].(*ast.CallExpr)
		}
	}
	return call
}

// buffer returns the expression whose methods write, without any &.
func (w write) buffer() ast.Expr {
	if address, ok := ast.Unparen(w.to).(*ast.UnaryExpr); ok && address.Op == token.AND {
		return address.X
	}
	return w.to
}

// removes reports whether splitting into parts does away with the site.
func (c *change) removes(parts []part) bool {
	return !slices.ContainsFunc(parts, func(p part) bool {
		if p.operand == nil || !within(c.at.Node().Pos(), p.operand) || c.at.Node().End() > p.operand.End() {
			return false
		}
		// An operand of fmt allocates when it is boxed.
		call := outer(c.at).Parent().Node()
		return ast.Unparen(p.operand) != c.at.Node() || !strings.HasPrefix(c.callee(call), "fmt.")
	})
}

func writeInParts(c *change) error {
	w, ok := c.writeAround()
	if !ok || w.text != nil && c.at.Node() == w.call { // the buffer's own growth
		return ErrNoMatch
	}
	parts, err := c.partsWritten(w)
	if err != nil {
		return err
	}
	if len(parts) == 0 || !c.removes(parts) {
		return ErrNoMatch
	}
	if len(parts) > 1 || parts[0].kind == runePart { // WriteRune makes room for the longest rune
		c.clipViews(c.local(w.buffer()))
	}
	return c.splitWrite(w, parts)
}

// writeAllInParts handles a buffer that is on the heap because fmt takes it as
// an io.Writer. That ends only when the last such call is gone.
func writeAllInParts(c *change) error {
	v := c.siteVariable()
	if v == nil || !isTextBuffer(pointee(v.Type())) || !c.private(v) {
		return ErrNoMatch
	}
	for _, use := range c.uses(v) {
		_, call := c.bufferCall(use)
		if strings.HasPrefix(c.callee(call.Node()), "(") {
			continue
		}
		w, ok := c.writeAt(call)
		if !ok || w.call != call.Node() {
			return declinef("the result of %s is used", c.brief(call.Node()))
		}
		parts, err := c.partsWritten(w)
		if err == nil {
			err = c.splitWrite(w, parts)
		}
		if err != nil {
			return err
		}
	}
	if len(c.edits) > 0 {
		c.clipViews(v)
	}
	return nil
}

func (c *change) partsWritten(w write) ([]part, error) {
	if style, prints := c.printStyle(w.call, "Fprint"); prints {
		return c.printed(w.call, style, 1)
	}
	return c.partsOf(w.text), nil
}

// splitWrite replaces a write with one for each part. A builder or buffer cannot
// fail, and copies what it is given, so it ends with the same bytes. Nothing may
// see it between the writes.
func (c *change) splitWrite(w write, parts []part) error {
	if len(parts) == 0 {
		return ErrNoMatch
	}
	if len(parts) > maxWrites {
		return declinef("one line would become %d writes", len(parts))
	}
	if w.text == nil && slices.ContainsFunc(parts, func(p part) bool { return c.mayBeLong(p) && (p.kind == strconvPart || p.kind == hexPart) }) {
		return errUnpooled
	}
	if err := c.inOrder(parts); err != nil {
		return err
	}
	buffer := w.buffer()
	v := c.local(buffer)
	isBuffer := isNamed(pointee(c.info.TypeOf(buffer)), "bytes.Buffer")
	if isBuffer && !c.private(v) && slices.ContainsFunc(parts, c.mayAlias) {
		return declinef("the bytes could be a view of %s itself", c.brief(buffer))
	}
	early := slices.ContainsFunc(parts[1:], func(p part) bool { return c.disturbs(p, w) })
	acts := slices.ContainsFunc(parts, func(p part) bool { return p.operand != nil && !c.pure(p.operand) })
	if !c.pure(buffer) || acts && !c.fixedBuffer(buffer) {
		return declinef("%s might not be the same buffer for each write", c.brief(buffer))
	}
	var lines []string
	if early {
		lines = c.evaluateFirst(parts, w)
	}
	lines = append(lines, c.writes(c.operand(buffer, token.HighestPrec), parts, w.stmt)...)
	c.expand(w.stmt.Node(), lines...)
	c.describef("write straight into %s", c.brief(buffer))
	return nil
}

// maxWrites is how many writes still read as well as the one line that they replace.
const maxWrites = 6

// errUnpooled is for text that fmt builds in a pooled buffer, and that the new code
// would build in a small one of its own.
var errUnpooled = declinef("long text would need a buffer of its own, where fmt has a pool")

// mayBeLong reports whether a part's text may be of any length.
func (u unit) mayBeLong(p part) bool {
	return p.operand != nil && u.info.Types[p.operand].Value == nil && (isBasic(u.under(p.operand), types.IsString) || u.mayAlias(p))
}

func (u unit) mayAlias(p part) bool {
	return p.operand != nil && is[*types.Slice](u.under(p.operand))
}

// fixedBuffer reports whether e means the same buffer whatever a call does.
func (u unit) fixedBuffer(e ast.Expr) bool {
	if sel, ok := e.(*ast.SelectorExpr); ok {
		v := u.local(sel.X)
		return isTextBuffer(u.info.TypeOf(e)) && v != nil && len(u.info.Selections[sel].Index()) == 1 &&
			(!is[*types.Pointer](u.under(sel.X)) || !u.volatile(v))
	}
	v := u.variable(e)
	return v != nil && (isTextBuffer(v.Type()) || !u.volatile(v))
}

// disturbs reports whether a part's operand could notice, or leave behind, a
// write that is only partly done.
func (c *change) disturbs(p part, w write) bool {
	if p.operand == nil {
		return false
	}
	if v := c.local(w.buffer()); c.private(v) {
		return c.refersTo(p.operand, v)
	}
	does := c.effectsAt(p.operand, w.stmt)
	for n := range ast.Preorder(p.operand) {
		if is[*ast.CallExpr](n) && does != 0 && !is[*types.Builtin](c.calleeObject(n)) {
			return true
		}
	}
	return does&^reads != 0
}

// evaluateFirst returns a line that puts the operands in variables.
func (c *change) evaluateFirst(parts []part, w write) []string {
	var names, values []string
	for i, p := range parts {
		if p.operand == nil || c.effectsAt(p.operand, w.stmt) == 0 {
			continue
		}
		parts[i].code = c.fresh(c.namesFor(p.operand)...)
		names, values = append(names, parts[i].code), append(values, p.code)
	}
	return []string{strings.Join(names, ", ") + " := " + strings.Join(values, ", ")}
}

// clipViews keeps the slices that a buffer hands out from gaining capacity. That
// must take away no room that was asked for.
func (c *change) clipViews(buffer *types.Var) {
	if buffer == nil || buffer.Kind() != types.LocalVar {
		return
	}
	sized := !c.isNewBuffer(buffer) || slices.ContainsFunc(c.uses(buffer), func(use cursor) bool {
		method, _ := c.bufferCall(use)
		return method == "Grow" || method == "ReadFrom" || method == "Reset" || method == "Truncate" || method == ""
	})
	for _, use := range c.uses(buffer) {
		if method, call := c.bufferCall(use); method == "Bytes" && c.showsCapacity(call) {
			if sized {
				c.fail(declinef("other code could rely on the room in %s", c.brief(call.Node())))
			}
			c.fail(c.keepsRoom(call))
			if c.allows("go1.21") {
				c.insert(call.Node().Pos(), c.std("slices", "Clip")+"(")
				c.insert(call.Node().End(), ")")
			} else {
				size := buffer.Name() + ".Len()"
				c.insert(call.Node().End(), "[:"+size+":"+size+"]")
			}
		}
	}
}

// showsCapacity reports whether the capacity of the slice at c can matter.
func (u unit) showsCapacity(c cursor) bool {
	if slice, ok := c.Parent().Node().(*ast.SliceExpr); ok && slice.Slice3 || u.callee(c.Parent().Node()) == "slices.Clip" {
		return false
	}
	f := u.fateOf(c)
	return f.escapes() != nil || f.extended != nil
}

// printInPlace handles the formats that only fmt knows: the text need not
// become a string on its way. fmt formats all of it first, and then writes once.
func printInPlace(c *change) error {
	style, ok := c.printStyle(c.at.Node(), "Sprint")
	if !ok {
		return ErrNoMatch
	}
	call := c.at.Node().(*ast.CallExpr)
	if len(call.Args) == 0 || is[*types.Tuple](c.info.TypeOf(call.Args[0])) {
		return ErrNoMatch
	}
	var whole ast.Node
	var dest ast.Expr
	var name, target string
	if w, ok := c.writeAround(); ok && w.text == call {
		whole, dest, name, target = w.call, w.buffer(), "Fprint", c.text(w.to)
		if !is[*types.Pointer](c.under(w.to)) {
			target = "&" + c.operand(w.to, token.UnaryPrec)
		}
		if c.fixedBuffer(dest) {
			dest = nil
		}
	} else if grow, ok := c.appendAround(); ok && grow.Args[1] == call {
		c.needs("go1.19", "fmt.Append"+style)
		whole, dest, name, target = grow, grow.Args[0], "Append", c.text(grow.Args[0])
	} else {
		return ErrNoMatch
	}
	// The destination is now read before a String method runs, not after.
	if dest != nil && c.effects(dest) != 0 && !c.pure(call) {
		return declinef("formatting could change %s", c.brief(dest))
	}
	c.replaceRange(whole.Pos(), call.Lparen+1, c.std("fmt", name+style)+"("+target+", ")
	c.replaceRange(call.End(), whole.End(), "")
	c.describef("format straight into %s", strings.TrimPrefix(target, "&"))
	return nil
}

// printToBufio builds the text in the free space of a bufio.Writer. The one call
// of Write stays, so the writer below it sees no difference.
func printToBufio(c *change) error {
	at, ok := c.callAround(func(call cursor) bool { return strings.HasPrefix(c.callee(call.Node()), "fmt.Fprint") })
	if !ok || at == c.at || runsLater(at) {
		return ErrNoMatch
	}
	call := at.Node().(*ast.CallExpr)
	w := call.Args[0]
	if t := types.Unalias(c.info.TypeOf(w)); !is[*types.Pointer](t) || !isNamed(pointee(t), "bufio.Writer") {
		return ErrNoMatch
	}
	style, _ := c.printStyle(call, "Fprint")
	parts, err := c.printed(call, style, 1)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(parts, c.mayBeLong) {
		return errUnpooled
	}
	stmt, ok := c.movableUp(at)
	if !ok || len(parts) > maxWrites || slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return !c.pure(arg) }) {
		return declinef("the text for %s cannot be built before the statement", c.brief(w))
	}
	c.needs("go1.18", "AvailableBuffer")
	writer := c.operand(w, token.HighestPrec)
	c.replace(call, writer+".Write("+c.buildBefore(stmt, writer+".AvailableBuffer()", parts)+")")
	c.describef("format straight into the buffer of %s", c.brief(w))
	return nil
}
