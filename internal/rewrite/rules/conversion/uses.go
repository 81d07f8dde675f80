package conversion

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// useTwin handles a conversion whose result is used at once. withoutCopy knows only
// uses that read the text, are done with it before other code runs, and keep nothing.
func useTwin(c *rewrite.Change) error {
	operand, kind := c.TextConversion(c.At.Node())
	if kind == facts.NotText {
		return rewrite.ErrNoMatch
	}
	at := syntax.Outer(c.At)
	apply, compiler := withoutCopy(c, at, operand, c.Text(operand), kind)
	if apply == nil || compiler {
		if call, ok := at.Parent().Node().(*ast.CallExpr); ok && kind == facts.ByteText && strings.HasSuffix(c.Callee(call), ").Write") {
			return rewrite.Declinef("%s is not known to treat WriteString as it does Write", c.Brief(call.Fun))
		}
		return rewrite.ErrNoMatch
	}
	apply()
	c.Describef("use %s without converting it", c.Brief(operand))
	return nil
}

// withoutCopy returns the edit that makes the expression around use work on
// raw, the text of the operand that was converted to the given kind, or nil.
// compiler is set if the edit repeats the conversion where it costs nothing.
func withoutCopy(c *rewrite.Change, use syntax.Cursor, operand ast.Expr, raw string, kind facts.TextKind) (apply func(), compiler bool) {
	parent := use.Parent()
	put := func(at syntax.Cursor, text string) func() { return func() { c.ReplaceExpr(at, text) } }
	if kind == facts.RuneText {
		return withoutRunes(c, use, operand, raw), false
	}
	switch n := parent.Node().(type) {
	case *ast.IndexExpr:
		if c.AccessAt(parent) != facts.Loaded {
			return nil, false
		}
		if use.ParentEdgeKind() == edge.IndexExpr_X {
			return put(use, raw), false
		}
		if m, ok := c.Under(n.X).(*types.Map); !ok || !syntax.IsBasic(m.Key(), types.IsString) {
			return nil, false
		}
	case *ast.BinaryExpr:
		if kind != facts.StringText || n.Op != token.ADD && n.Op.Precedence() != token.EQL.Precedence() {
			return nil, false
		}
		if types.IsInterface(c.Under(n.X)) || types.IsInterface(c.Under(n.Y)) {
			return nil, false // each comparison would make a copy
		}
	case *ast.SwitchStmt:
	case *ast.CallExpr:
		if use.ParentEdgeKind() != edge.CallExpr_Args || syntax.RunsLater(parent) {
			return nil, false
		}
		return callWithoutCopy(c, use, operand, raw, kind), false
	default:
		return nil, false
	}
	// A sum or a switch may still copy, which in a loop would be more than before.
	sum, _ := parent.Node().(*ast.BinaryExpr)
	mayCopy := sum != nil && sum.Op == token.ADD || use.ParentEdgeKind() == edge.SwitchStmt_Tag
	if kind != facts.StringText || mayCopy && syntax.Repeats(use, operand.Pos()) {
		return nil, false
	}
	return func() {
		c.Replace(use.Node(), c.TypeText(c.Info.TypeOf(use.Node().(ast.Expr)), use.Node().Pos())+"("+raw+")")
	}, true
}

func callWithoutCopy(c *rewrite.Change, use syntax.Cursor, operand ast.Expr, raw string, kind facts.TextKind) func() {
	at := use.Parent()
	call := at.Node().(*ast.CallExpr)
	_, i := use.ParentEdge()
	_, back := c.TextConversion(call)
	switch name := c.Callee(call); {
	case name == "len", i == 1 && (name == "copy" || name == "append" && call.Ellipsis.IsValid()):
		return func() { c.Replace(use.Node(), raw) }
	case back == facts.StringText && types.Identical(c.Info.TypeOf(call), types.Typ[types.String]) && types.Identical(c.Info.TypeOf(call), c.Info.TypeOf(operand)) && syntax.Is[*ast.Ident](use.Node()):
		return func() { c.ReplaceExpr(at, cloned(c, at, raw)) }
	case name == "(*bytes.Buffer).WriteString" && !neverRead(c.Package, call.Fun) && (c.Local(syntax.Sliced(operand)) == nil || !c.OwnsArray(c.Local(syntax.Sliced(operand)))):
		// Growing may slide the unread bytes over those that were read, and
		// the operand could be some of them.
	case strings.HasPrefix(name, "strings.Trim") || strings.HasPrefix(name, "bytes.Trim"):
		// The twin gives a part of its operand, which the next call may take as it is.
		// The part is no copy, so it must be read before other code can run.
		if text, ok := twinCall(c, call, use.Node(), raw); ok && c.LaterAction(at) == nil {
			apply, _ := withoutCopy(c, syntax.Outer(at), operand, text(), kind)
			return apply
		}
	case !stdlib.Twins[name].YieldsText:
		if text, ok := twinCall(c, call, use.Node(), raw); ok {
			return func() { c.Replace(call, text()) }
		}
	}
	return nil
}

// neverRead reports whether a method's receiver is a local buffer that only
// gets written to.
func neverRead(p facts.Package, method ast.Expr) bool {
	sel, ok := method.(*ast.SelectorExpr)
	if !ok || p.Local(sel.X) == nil {
		return false
	}
	v := p.Local(sel.X)
	return v.Kind() == types.LocalVar && p.IsNewBuffer(v) && !slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool {
		name, _ := p.BufferCall(use)
		return name == "" || name == "Next" || name == "WriteTo" || strings.HasPrefix(name, "Read")
	})
}

// withoutRunes is withoutCopy for a []rune.
func withoutRunes(c *rewrite.Change, use syntax.Cursor, operand ast.Expr, raw string) func() {
	parent := use.Parent()
	if !types.Identical(types.Default(c.Info.TypeOf(operand)), types.Typ[types.String]) {
		return nil
	}
	switch n := parent.Node().(type) {
	case *ast.RangeStmt:
		// The first rune is at index 0 either way.
		if i := c.Local(n.Key); use.ParentEdgeKind() != edge.RangeStmt_X || n.Tok == token.ASSIGN || i != nil && slices.ContainsFunc(c.Uses(i), func(use syntax.Cursor) bool { return !comparedWithZero(c.Package, use) }) {
			return nil
		}
		return func() { c.Replace(use.Node(), raw) }
	case *ast.CallExpr:
		// Counting again in each round of a loop would take quadratic time.
		if v := c.Local(use.Node().(ast.Expr)); c.Callee(n) == "len" && v != nil && !syntax.Repeats(use, v.Pos()) {
			return func() { c.Replace(n, c.Std("unicode/utf8", "RuneCountInString")+"("+raw+")") }
		}
	case *ast.IndexExpr:
		k, constant := c.LiteralInt(n.Index)
		stmt, _ := syntax.StatementOf(use)
		s := c.Local(operand)
		if !constant || k != 0 || c.AccessAt(parent) != facts.Loaded || s == nil || c.Reassigned(s) || syntax.Within(s.Pos(), stmt.Node()) {
			return nil
		}
		runes := c.Local(n.X)
		if !(facts.Assumption{Package: c.Package, Var: s, Length: 0}).RulesOut(use) && (runes == nil || c.Reassigned(runes) || !(facts.Assumption{Package: c.Package, Var: runes, Length: 0}).RulesOut(use)) {
			return nil
		}
		return func() {
			name := c.Fresh("first", "r")
			c.InsertBefore(stmt, name+", _ := "+c.Std("unicode/utf8", "DecodeRuneInString")+"("+raw+")")
			c.Replace(n, name)
		}
	}
	return nil
}

func comparedWithZero(p facts.Package, c syntax.Cursor) bool {
	test, ok := c.Parent().Node().(*ast.BinaryExpr)
	if !ok || test.Op.Precedence() != token.EQL.Precedence() {
		return false
	}
	n, ok := p.LiteralInt(test.Y)
	return ok && n == 0
}

// compareFolded handles strings.ToLower and ToUpper, where the result is compared
// with a literal on which EqualFold agrees. A named constant could become one on
// which it does not.
func compareFolded(c *rewrite.Change) error {
	name, at := c.Callee(c.At.Node()), syntax.Outer(c.At)
	test, ok := at.Parent().Node().(*ast.BinaryExpr)
	if name != "strings.ToLower" && name != "strings.ToUpper" || !ok || test.X != at.Node() || test.Op != token.EQL && test.Op != token.NEQ {
		return rewrite.ErrNoMatch
	}
	if text, ok := c.LiteralString(test.Y); !ok || !foldsAlike(name, text) {
		return rewrite.Declinef("EqualFold may match other text than %s", c.Brief(test))
	}
	s := c.At.Node().(*ast.CallExpr).Args[0]
	equal := c.Std("strings", "EqualFold") + "(" + c.ArgumentList(s, test.Y) + ")"
	if test.Op == token.NEQ {
		equal = "!" + equal
	}
	c.ReplaceExpr(at.Parent(), equal)
	c.Describef("compare %s without changing its case", c.Brief(s))
	return nil
}

// foldsAlike reports whether EqualFold matches text for just those strings that
// a function maps to it. The two disagree on İ, ı, ſ and the Kelvin sign.
func foldsAlike(mapper, text string) bool {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return false
	}
	if mapper == "strings.ToLower" {
		return text == strings.ToLower(text) && !strings.ContainsAny(text, "is")
	}
	return text == strings.ToUpper(text) && !strings.ContainsAny(text, "IK")
}

// onlyLookedAt reports whether the string at c is used in a way that keeps nothing.
func onlyLookedAt(p facts.Package, c syntax.Cursor) bool {
	switch parent := c.Parent().Node().(type) {
	case *ast.BinaryExpr:
		return parent.Op != token.ADD
	case *ast.IndexExpr:
		return c.ParentEdgeKind() == edge.IndexExpr_Index && p.AccessAt(c.Parent()) == facts.Loaded
	case *ast.CallExpr:
		twin, ok := stdlib.Twins[p.Callee(parent)]
		return p.Callee(parent) == "len" || ok && !twin.YieldsText && strings.HasPrefix(twin.Name, "bytes.")
	}
	return c.ParentEdgeKind() == edge.SwitchStmt_Tag
}
