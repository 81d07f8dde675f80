package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// useTwin handles a conversion whose result is used at once. withoutCopy knows only
// uses that read the text, are done with it before other code runs, and keep nothing.
func useTwin(c *change) error {
	operand, kind := c.textConversion(c.at.Node())
	if kind == notText {
		return ErrNoMatch
	}
	at := outer(c.at)
	apply, compiler := c.withoutCopy(at, operand, c.text(operand), kind)
	if apply == nil || compiler {
		if call, ok := at.Parent().Node().(*ast.CallExpr); ok && kind == byteText && strings.HasSuffix(c.callee(call), ").Write") {
			return declinef("%s is not known to treat WriteString as it does Write", c.brief(call.Fun))
		}
		return ErrNoMatch
	}
	apply()
	c.describef("use %s without converting it", c.brief(operand))
	return nil
}

// withoutCopy returns the edit that makes the expression around use work on
// raw, the text of the operand that was converted to the given kind, or nil.
// compiler is set if the edit repeats the conversion where it costs nothing.
func (c *change) withoutCopy(use cursor, operand ast.Expr, raw string, kind textKind) (apply func(), compiler bool) {
	parent := use.Parent()
	put := func(at cursor, text string) func() { return func() { c.replaceExpr(at, text) } }
	if kind == runeText {
		return c.withoutRunes(use, operand, raw), false
	}
	switch n := parent.Node().(type) {
	case *ast.IndexExpr:
		if c.accessAt(parent) != loaded {
			return nil, false
		}
		if role(use) == edge.IndexExpr_X {
			return put(use, raw), false
		}
		if m, ok := c.under(n.X).(*types.Map); !ok || !isBasic(m.Key(), types.IsString) {
			return nil, false
		}
	case *ast.BinaryExpr:
		if kind != stringText || n.Op != token.ADD && n.Op.Precedence() != token.EQL.Precedence() {
			return nil, false
		}
		if types.IsInterface(c.under(n.X)) || types.IsInterface(c.under(n.Y)) {
			return nil, false // each comparison would make a copy
		}
	case *ast.SwitchStmt:
	case *ast.CallExpr:
		if role(use) != edge.CallExpr_Args || runsLater(parent) {
			return nil, false
		}
		return c.callWithoutCopy(use, operand, raw, kind), false
	default:
		return nil, false
	}
	// A sum or a switch may still copy, which in a loop would be more than before.
	sum, _ := parent.Node().(*ast.BinaryExpr)
	mayCopy := sum != nil && sum.Op == token.ADD || role(use) == edge.SwitchStmt_Tag
	if kind != stringText || mayCopy && repeats(use, operand.Pos()) {
		return nil, false
	}
	return func() {
		c.replace(use.Node(), c.typeText(c.info.TypeOf(use.Node().(ast.Expr)), use.Node().Pos())+"("+raw+")")
	}, true
}

func (c *change) callWithoutCopy(use cursor, operand ast.Expr, raw string, kind textKind) func() {
	at := use.Parent()
	call := at.Node().(*ast.CallExpr)
	_, i := use.ParentEdge()
	_, back := c.textConversion(call)
	switch name := c.callee(call); {
	case name == "len", i == 1 && (name == "copy" || name == "append" && call.Ellipsis.IsValid()):
		return func() { c.replace(use.Node(), raw) }
	case back == stringText && types.Identical(c.info.TypeOf(call), types.Typ[types.String]) && types.Identical(c.info.TypeOf(call), c.info.TypeOf(operand)) && is[*ast.Ident](use.Node()):
		return func() { c.replaceExpr(at, c.cloned(at, raw)) }
	case name == "bytes.NewReader" || name == "bytes.NewBuffer":
		// The reader is used later, and would see a change to a variable's bytes.
		if v := c.local(exprAt(use)); c.consumedHere(at.Parent()) && (v == nil || len(c.uses(v)) == 1) {
			return func() { c.replace(call, c.std("strings", "NewReader")+"("+raw+")") }
		}
	case name == "(*bytes.Buffer).WriteString" && !c.neverRead(call.Fun) && (c.local(sliced(operand)) == nil || !c.ownsArray(c.local(sliced(operand)))):
		// Growing may slide the unread bytes over those that were read, and
		// the operand could be some of them.
	case strings.HasPrefix(name, "strings.Trim") || strings.HasPrefix(name, "bytes.Trim"):
		// The twin gives a part of its operand, which the next call may take as it is.
		// The part is no copy, so it must be read before other code can run.
		if text, ok := c.twinCall(call, use.Node(), raw); ok && c.laterAction(at) == nil && !strings.HasPrefix(c.callee(outer(at).Parent().Node()), "bytes.New") {
			apply, _ := c.withoutCopy(outer(at), operand, text(), kind)
			return apply
		}
	case !twins[name].yieldsText:
		if text, ok := c.twinCall(call, use.Node(), raw); ok {
			return func() { c.replace(call, text()) }
		}
	}
	return nil
}

// plainConsumers only read from a reader, and never show it to other code.
var plainConsumers = []string{"bufio.NewScanner", "encoding/json.NewDecoder", "encoding/csv.NewReader", "io.ReadAll", "io/ioutil.ReadAll"}

// consumedHere reports whether the call at c is a plain consumer that is done with
// its reader when the function returns, and so needs no copy of the text.
func (u unit) consumedHere(c cursor) bool {
	name := u.callee(c.Node())
	if !slices.Contains(plainConsumers, name) || runsLater(c) {
		return false
	}
	mentions := []cursor{c}
	if v, _, ok := u.soleDeclaration(c); ok {
		mentions = u.uses(v)
	}
	return strings.HasSuffix(name, ".ReadAll") || !slices.ContainsFunc(mentions, func(use cursor) bool {
		if role(use) != edge.SelectorExpr_X || funcOf(use) != funcOf(c) {
			return true
		}
		called := role(use.Parent()) == edge.CallExpr_Fun && !runsLater(use.Parent().Parent())
		return !called && (!u.selectsField(use) || u.accessAt(use.Parent()) == addressed)
	})
}

// neverRead reports whether a method's receiver is a local buffer that only
// gets written to.
func (u unit) neverRead(method ast.Expr) bool {
	sel, ok := method.(*ast.SelectorExpr)
	if !ok || u.local(sel.X) == nil {
		return false
	}
	v := u.local(sel.X)
	return v.Kind() == types.LocalVar && u.isNewBuffer(v) && !slices.ContainsFunc(u.uses(v), func(use cursor) bool {
		name, _ := u.bufferCall(use)
		return name == "" || name == "Next" || name == "WriteTo" || strings.HasPrefix(name, "Read")
	})
}

// withoutRunes is withoutCopy for a []rune.
func (c *change) withoutRunes(use cursor, operand ast.Expr, raw string) func() {
	parent := use.Parent()
	if !types.Identical(types.Default(c.info.TypeOf(operand)), types.Typ[types.String]) {
		return nil
	}
	switch n := parent.Node().(type) {
	case *ast.RangeStmt:
		// The first rune is at index 0 either way.
		if i := c.local(n.Key); role(use) != edge.RangeStmt_X || n.Tok == token.ASSIGN || i != nil && slices.ContainsFunc(c.uses(i), func(use cursor) bool { return !c.comparedWithZero(use) }) {
			return nil
		}
		return func() { c.replace(use.Node(), raw) }
	case *ast.CallExpr:
		// Counting again in each round of a loop would take quadratic time.
		if v := c.local(use.Node().(ast.Expr)); c.callee(n) == "len" && v != nil && !repeats(use, v.Pos()) {
			return func() { c.replace(n, c.std("unicode/utf8", "RuneCountInString")+"("+raw+")") }
		}
	case *ast.IndexExpr:
		k, constant := c.literalInt(n.Index)
		stmt, _ := statementOf(use)
		s := c.local(operand)
		if !constant || k != 0 || c.accessAt(parent) != loaded || s == nil || c.reassigned(s) || within(s.Pos(), stmt.Node()) {
			return nil
		}
		runes := c.local(n.X)
		if !(supposition{c.unit, s, 0}).rulesOut(use) && (runes == nil || c.reassigned(runes) || !(supposition{c.unit, runes, 0}).rulesOut(use)) {
			return nil
		}
		return func() {
			name := c.fresh("first", "r")
			c.insertBefore(stmt, name+", _ := "+c.std("unicode/utf8", "DecodeRuneInString")+"("+raw+")")
			c.replace(n, name)
		}
	}
	return nil
}

func (u unit) comparedWithZero(c cursor) bool {
	test, ok := c.Parent().Node().(*ast.BinaryExpr)
	if !ok || test.Op.Precedence() != token.EQL.Precedence() {
		return false
	}
	n, ok := u.literalInt(test.Y)
	return ok && n == 0
}
