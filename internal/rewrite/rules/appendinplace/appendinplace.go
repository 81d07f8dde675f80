// Package appendinplace is a rule of unheap fix: append in place.
package appendinplace

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/fmtparts"
)

var Rule = &rewrite.Rule{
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

So do strings that are made only to be joined with strings.Join.

Text that is built only to be copied into a strings.Builder, a bytes.Buffer or
a byte slice is written there directly:

	fmt.Fprintf(&b, "%s;", k)            →  b.WriteString(k); b.WriteByte(';')
	b.WriteString(strconv.Itoa(n))       →  b.Write(strconv.AppendInt(scratch[:0], int64(n), 10))
	b.WriteString(t.Format("15:04"))     →  b.Write(t.AppendFormat(scratch[:0], "15:04"))
	b.WriteString(fmt.Sprintf("%5d", n)) →  fmt.Fprintf(&b, "%5d", n)
	append(p, strconv.Itoa(len(s))...)   →  strconv.AppendInt(p, int64(len(s)), 10)

One append to a slice that others can see stays one append, so that the slice
ends with the same capacity: its text is built on the stack first.

If others can see the buffer, operands that could panic or use it are evaluated
before the first write, as they were. It declines other writers, which can tell
one write from several; bytes that may be a view of the buffer itself; and a
string that a closure, a pointer or a deferred call can see. It declines to copy a
string that may only have been passed along: s += w copies nothing while s is
empty, so some part must be a literal, or short. One statement becomes six writes
at most, and a template of several lines stays whole.`,
	Forms: []rewrite.Form{builderForString, builderForLoop, builderForJoin, writeInParts, writeAllInParts, appendInParts, printInPlace},
}

// A write is a statement that only writes text to a builder or buffer.
type write struct {
	stmt syntax.Cursor
	call *ast.CallExpr
	to   ast.Expr // the builder or buffer, or a pointer to it
	text ast.Expr // nil for fmt.Fprint and its like
}

// writeAt returns the write whose statement holds at.
func writeAt(c *rewrite.Change, at syntax.Cursor) (write, bool) {
	stmt, ok := syntax.StatementOf(at)
	w := write{stmt: stmt, call: discardedCall(c.Package, stmt.Node())}
	if !ok || w.call == nil {
		return write{}, false
	}
	_, prints := c.PrintStyle(w.call, "Fprint")
	switch name := c.Callee(w.call); {
	case prints:
		w.to = w.call.Args[0]
	case name == "io.WriteString" && len(w.call.Args) == 2:
		w.to, w.text = w.call.Args[0], w.call.Args[1]
	case len(w.call.Args) != 1 || !syntax.Is[*ast.SelectorExpr](w.call.Fun):
		return w, false
	case strings.HasSuffix(name, ").WriteString"):
		w.to, w.text = w.call.Fun.(*ast.SelectorExpr).X, w.call.Args[0]
	case strings.HasSuffix(name, ").Write"):
		w.to = w.call.Fun.(*ast.SelectorExpr).X
		if w.text, ok = c.Conversion(w.call.Args[0]); !ok || !syntax.IsBasic(c.Under(w.text), types.IsString) {
			return w, false
		}
	default:
		return w, false
	}
	t := types.Unalias(c.Info.TypeOf(w.to))
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return w, stdlib.IsTextBuffer(t) && !c.TypeVaries(w.to)
}

// discardedCall returns the call that a statement makes only for its effect.
func discardedCall(p facts.Package, stmt ast.Node) *ast.CallExpr {
	var call *ast.CallExpr
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		call, _ = stmt.X.(*ast.CallExpr)
	case *ast.AssignStmt:
		if len(stmt.Rhs) == 1 && !slices.ContainsFunc(stmt.Lhs, func(e ast.Expr) bool { return p.Text(e) != "_" }) {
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
func removes(c *rewrite.Change, parts []fmtparts.Part) bool {
	return !slices.ContainsFunc(parts, func(p fmtparts.Part) bool {
		if p.Operand == nil || !syntax.Within(c.At.Node().Pos(), p.Operand) || c.At.Node().End() > p.Operand.End() {
			return false
		}
		// An operand of fmt allocates when it is boxed.
		call := syntax.Outer(c.At).Parent().Node()
		return ast.Unparen(p.Operand) != c.At.Node() || !strings.HasPrefix(c.Callee(call), "fmt.")
	})
}

func writeInParts(c *rewrite.Change) error {
	w, ok := writeAt(c, c.At)
	if !ok || c.At.Node() == w.call && (w.text != nil || slices.ContainsFunc(c.Site.Via, isBufferMethod)) { // the buffer's own growth
		return rewrite.ErrNoMatch
	}
	parts, err := partsWritten(c, w)
	if err != nil {
		return err
	}
	if len(parts) == 0 || !removes(c, parts) {
		return rewrite.ErrNoMatch
	}
	if len(parts) > 1 || parts[0].Kind == fmtparts.RunePart { // WriteRune makes room for the longest rune
		clipViews(c, c.Local(w.buffer()))
	}
	return splitWrite(c, w, parts)
}

func isBufferMethod(f result.Frame) bool {
	return strings.HasPrefix(f.Function, "bytes.(*Buffer).") || strings.HasPrefix(f.Function, "strings.(*Builder).")
}

// writeAllInParts handles a buffer that is on the heap because fmt takes it as
// an io.Writer. That ends only when the last such call is gone.
func writeAllInParts(c *rewrite.Change) error {
	v := c.SiteVariable()
	if v == nil || !stdlib.IsTextBuffer(syntax.Pointee(v.Type())) || !c.Unshared(v) {
		return rewrite.ErrNoMatch
	}
	for _, use := range c.Uses(v) {
		_, call := c.BufferCall(use)
		if strings.HasPrefix(c.Callee(call.Node()), "(") {
			continue
		}
		w, ok := writeAt(c, call)
		if !ok || w.call != call.Node() {
			return rewrite.Declinef("the result of %s is used", c.Brief(call.Node()))
		}
		parts, err := partsWritten(c, w)
		if err == nil {
			err = splitWrite(c, w, parts)
		}
		if err != nil {
			return err
		}
	}
	if len(c.Edits) > 0 {
		clipViews(c, v)
	}
	return nil
}

func partsWritten(c *rewrite.Change, w write) ([]fmtparts.Part, error) {
	if style, prints := c.PrintStyle(w.call, "Fprint"); prints {
		return fmtparts.Printed(c.Package, w.call, style, 1)
	}
	return fmtparts.PartsOf(c.Package, w.text), nil
}

// splitWrite replaces a write with one for each part. A builder or buffer cannot
// fail, and copies what it is given, so it ends with the same bytes. Nothing may
// see it between the writes.
func splitWrite(c *rewrite.Change, w write, parts []fmtparts.Part) error {
	if len(parts) == 0 {
		return rewrite.ErrNoMatch
	}
	if len(parts) > maxWrites {
		return rewrite.Declinef("one line would become %d writes", len(parts))
	}
	if w.text == nil && slices.ContainsFunc(parts, func(p fmtparts.Part) bool {
		return mayBeLong(c.Package, p) && (p.Kind == fmtparts.StrconvPart || p.Kind == fmtparts.HexPart)
	}) {
		return errUnpooled
	}
	if err := fmtparts.InOrder(c.Package, parts); err != nil {
		return err
	}
	buffer := w.buffer()
	v := c.Local(buffer)
	isBuffer := syntax.IsNamed(syntax.Pointee(c.Info.TypeOf(buffer)), "bytes.Buffer")
	if isBuffer && !c.Unshared(v) && slices.ContainsFunc(parts, func(p fmtparts.Part) bool { return mayAlias(c.Package, p) }) {
		return rewrite.Declinef("the bytes could be a view of %s itself", c.Brief(buffer))
	}
	early := slices.ContainsFunc(parts[1:], func(p fmtparts.Part) bool { return disturbs(c, p, w) })
	acts := slices.ContainsFunc(parts, func(p fmtparts.Part) bool { return p.Operand != nil && !c.Pure(p.Operand) })
	if !c.Pure(buffer) || acts && !fixedBuffer(c.Package, buffer) {
		return rewrite.Declinef("%s might not be the same buffer for each write", c.Brief(buffer))
	}
	var lines []string
	if early {
		lines = evaluateFirst(c, parts, w)
	}
	lines = append(lines, writes(c, c.Operand(buffer, token.HighestPrec), parts, w.stmt)...)
	c.Expand(w.stmt.Node(), lines...)
	c.Describef("write straight into %s", c.Brief(buffer))
	return nil
}

// maxWrites is how many writes still read as well as the one line that they replace.
const maxWrites = 6

// errUnpooled is for text that fmt builds in a pooled buffer, and that the new code
// would build in a small one of its own.
var errUnpooled = rewrite.Declinef("long text would need a buffer of its own, where fmt has a pool")

// mayBeLong reports whether a part's text may be of any length.
func mayBeLong(pkg facts.Package, p fmtparts.Part) bool {
	return p.Operand != nil && pkg.Info.Types[p.Operand].Value == nil && (syntax.IsBasic(pkg.Under(p.Operand), types.IsString) || mayAlias(pkg, p))
}

func mayAlias(pkg facts.Package, p fmtparts.Part) bool {
	return p.Operand != nil && syntax.Is[*types.Slice](pkg.Under(p.Operand))
}

// fixedBuffer reports whether e means the same buffer whatever a call does.
func fixedBuffer(p facts.Package, e ast.Expr) bool {
	if sel, ok := e.(*ast.SelectorExpr); ok {
		v := p.Local(sel.X)
		return stdlib.IsTextBuffer(p.Info.TypeOf(e)) && v != nil && len(p.Info.Selections[sel].Index()) == 1 &&
			(!syntax.Is[*types.Pointer](p.Under(sel.X)) || !p.Volatile(v))
	}
	v := p.Variable(e)
	return v != nil && (stdlib.IsTextBuffer(v.Type()) || !p.Volatile(v))
}

// disturbs reports whether a part's operand could notice, or leave behind, a
// write that is only partly done.
func disturbs(c *rewrite.Change, p fmtparts.Part, w write) bool {
	if p.Operand == nil {
		return false
	}
	if v := c.Local(w.buffer()); c.Unshared(v) {
		return c.RefersTo(p.Operand, v)
	}
	does := c.EffectsAt(p.Operand, w.stmt)
	for n := range ast.Preorder(p.Operand) {
		if syntax.Is[*ast.CallExpr](n) && does != 0 && !syntax.Is[*types.Builtin](c.CalleeObject(n)) {
			return true
		}
	}
	return does&^facts.Reads != 0
}

// evaluateFirst returns a line that puts the operands in variables.
func evaluateFirst(c *rewrite.Change, parts []fmtparts.Part, w write) []string {
	var names, values []string
	for i, p := range parts {
		if p.Operand == nil || c.EffectsAt(p.Operand, w.stmt) == 0 {
			continue
		}
		parts[i].Code = c.Fresh(rewrite.NamesFor(c.Package, p.Operand)...)
		names, values = append(names, parts[i].Code), append(values, p.Code)
	}
	return []string{strings.Join(names, ", ") + " := " + strings.Join(values, ", ")}
}

// clipViews keeps the slices that a buffer hands out from gaining capacity. That
// must take away no room that was asked for.
func clipViews(c *rewrite.Change, buffer *types.Var) {
	if buffer == nil || buffer.Kind() != types.LocalVar {
		return
	}
	sized := !c.IsNewBuffer(buffer) || slices.ContainsFunc(c.Uses(buffer), func(use syntax.Cursor) bool {
		method, _ := c.BufferCall(use)
		return method == "Grow" || method == "ReadFrom" || method == "Reset" || method == "Truncate" || method == ""
	})
	for _, use := range c.Uses(buffer) {
		if method, call := c.BufferCall(use); method == "Bytes" && c.ShowsCapacity(call) {
			if sized {
				c.Fail(rewrite.Declinef("other code could rely on the room in %s", c.Brief(call.Node())))
			}
			c.Fail(c.KeepsCapacity(call))
			if c.Allows("go1.21") {
				c.Insert(call.Node().Pos(), c.Std("slices", "Clip")+"(")
				c.Insert(call.Node().End(), ")")
			} else {
				size := buffer.Name() + ".Len()"
				c.Insert(call.Node().End(), "[:"+size+":"+size+"]")
			}
		}
	}
}

// printInPlace handles the formats that only fmt knows: the text need not
// become a string on its way. fmt formats all of it first, and then writes once.
func printInPlace(c *rewrite.Change) error {
	style, ok := c.PrintStyle(c.At.Node(), "Sprint")
	if !ok {
		return rewrite.ErrNoMatch
	}
	call := c.At.Node().(*ast.CallExpr)
	if len(call.Args) == 0 || syntax.Is[*types.Tuple](c.Info.TypeOf(call.Args[0])) {
		return rewrite.ErrNoMatch
	}
	var whole ast.Node
	var dest ast.Expr
	var name, target string
	if w, ok := writeAt(c, c.At); ok && w.text == call {
		whole, dest, name, target = w.call, w.buffer(), "Fprint", c.Text(w.to)
		if !syntax.Is[*types.Pointer](c.Under(w.to)) {
			target = "&" + c.Operand(w.to, token.UnaryPrec)
		}
		if fixedBuffer(c.Package, dest) {
			dest = nil
		}
	} else if grow, ok := appendAround(c); ok && grow.Args[1] == call {
		c.Needs("go1.19", "fmt.Append"+style)
		whole, dest, name, target = grow, grow.Args[0], "Append", c.Text(grow.Args[0])
	} else {
		return rewrite.ErrNoMatch
	}
	// The destination is now read before a String method runs, not after.
	if dest != nil && c.Effects(dest) != 0 && !c.Pure(call) {
		return rewrite.Declinef("formatting could change %s", c.Brief(dest))
	}
	c.ReplaceRange(whole.Pos(), call.Lparen+1, c.Std("fmt", name+style)+"("+target+", ")
	c.ReplaceRange(call.End(), whole.End(), "")
	c.Describef("format straight into %s", strings.TrimPrefix(target, "&"))
	return nil
}
