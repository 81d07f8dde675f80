package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/ast/edge"
)

var hoist = &Rule{
	Name:  "hoist",
	Title: "Make what never changes only once",
	Manual: `A value that is made from constants moves to package level: regexps,
replacers, pure calls, and tables that are only read, even if a loop fills them.

	re := regexp.MustCompile("^a+$")      →  var validRe = regexp.MustCompile("^a+$")
	ok, _ := regexp.MatchString("^a", s)  →  ok := validRe.MatchString(s)
	names := map[int]string{1: "one"}     →  var names = map[int]string{1: "one"}

A list of patterns that a loop compiles becomes a list of regexps. If making the
value could panic, as for a pattern that is put together, sync.OnceValue makes it
when it is first needed.

A pure expression whose operands a loop does not change moves out of the loop.
Pure means concatenation, conversions, most of strings, bytes, strconv and
regexp, and your own functions that only compute. Unless it is made of numbers
alone and cannot panic, it stays where it is and runs once, so that a loop that
never reaches it does no more than before:

	var re *regexp.Regexp
	for _, line := range lines {
		if re == nil {
			re = regexp.MustCompile(pattern)
		}

Only a regexp or a replacer is kept in this way by a loop that may wait or
recurse.

It declines if the value could be changed, kept, returned or compared; if a
constant pattern does not compile; if a package-level value may be over 64 KiB;
and if another package-level variable could use the function before the new one
is ready, or be initialised in another order.`,
	forms: []form{hoistPatternList, hoistRegexpCall, hoistToPackage, hoistFilledTable, hoistFromLoop},
}

// hoistable returns the expressions that could be made once to be rid of the
// site, the largest first.
func (c *change) hoistable() []cursor {
	start := c.at
	if v := c.local(exprAt(start)); v != nil && c.info.Defs[start.Node().(*ast.Ident)] != nil && c.initializer(v) != nil {
		start = c.cursorOf(c.initializer(v))
	}
	var found []cursor
	for at := range start.Enclosing() {
		if !is[ast.Expr](at.Node()) || is[*ast.FuncLit](at.Node()) {
			break
		}
		if c.makesValue(at) {
			found = slices.Insert(found, 0, at)
		}
	}
	// A replacer builds its tables when it is first used.
	if call, ok := c.at.Node().(*ast.CallExpr); ok && strings.HasPrefix(c.callee(call), "(*") {
		if sel, ok := call.Fun.(*ast.SelectorExpr); ok && isMatcher(c.info.TypeOf(sel.X)) {
			made := sel.X
			if v := c.local(made); v != nil && c.onlyValue(v) != nil {
				made = c.onlyValue(v)
			}
			if is[*ast.CallExpr](made) {
				found = append(found, c.cursorOf(made))
			}
		}
	}
	return found
}

func exprAt(c cursor) ast.Expr {
	e, _ := c.Node().(ast.Expr)
	return e
}

// makesValue reports whether an expression can stand alone, and may allocate.
func (u unit) makesValue(at cursor) bool {
	e := at.Node().(ast.Expr)
	if tv := u.info.Types[e]; !tv.IsValue() || tv.Value != nil || is[*types.Tuple](tv.Type) {
		return false
	}
	if role(at) == edge.ExprStmt_X || runsLater(at) {
		return false
	}
	switch e := e.(type) {
	case *ast.CompositeLit:
		address, ok := at.Parent().Node().(*ast.UnaryExpr)
		return e.Type != nil && len(e.Elts) > 0 && (!ok || address.Op != token.AND)
	case *ast.UnaryExpr:
		lit, ok := e.X.(*ast.CompositeLit)
		return ok && len(lit.Elts) > 0 // an empty one is made to be filled
	case *ast.BinaryExpr:
		return isBasic(u.under(e), types.IsString)
	case *ast.CallExpr:
		return u.callee(e) != "make" && u.callee(e) != "new" && !isBasic(u.under(e), types.IsNumeric|types.IsBoolean) || u.allocatesWithin(e)
	}
	return false
}

// allocatesWithin reports whether a call that gives a number is one of the
// user's own, which may allocate to find it.
func (u unit) allocatesWithin(call *ast.CallExpr) bool {
	_, known := u.contractOf(call)
	return !known && strings.Contains(u.callee(call), ".")
}

func isMatcher(t types.Type) bool {
	return is[*types.Pointer](types.Unalias(t)) && (isNamed(pointee(t), "regexp.Regexp") || isNamed(pointee(t), "strings.Replacer"))
}

// shareable declines unless one value can stand for all that at makes.
func (c *change) shareable(at cursor) error {
	e := at.Node().(ast.Expr)
	t := c.info.TypeOf(e)
	if !hasReferences(t) || isMatcher(t) && c.onlyMatches(at) {
		return nil
	}
	f := c.deepFateOf(at)
	for _, risk := range []struct {
		where ast.Node
		what  string
	}{
		{f.returned, "is returned by"}, {f.kept, "may be kept or changed by"}, {f.written, "is changed by"}, {f.compared, "is compared by"},
	} {
		if risk.where != nil {
			return declinef("%s %s %s", c.brief(e), risk.what, c.brief(risk.where))
		}
	}
	if f.extended != nil && !is[*ast.CompositeLit](e) {
		return declinef("%s depends on the capacity of %s", c.brief(f.extended), c.brief(e))
	}
	return nil
}

// onlyMatches reports whether a regexp or replacer is only ever asked to match.
func (c *change) onlyMatches(at cursor) bool {
	mentions := []cursor{at}
	if lhs, ok := assignedTo(at); ok {
		v := c.local(lhs)
		if v == nil || v.Kind() != types.LocalVar {
			return false
		}
		mentions = c.uses(v)
	}
	return c.onlyAsked(mentions)
}

func (u unit) onlyAsked(mentions []cursor) bool {
	return !slices.ContainsFunc(mentions, func(use cursor) bool {
		sel, ok := outer(use).Parent().Node().(*ast.SelectorExpr)
		return !ok || sel.Sel.Name == "Longest" || sel.Sel.Name == "UnmarshalText" ||
			sel.Sel.Name == "SubexpNames" && u.handsOut(outer(use).Parent().Parent())
	})
}

// handsOut reports whether the slice that the call at c returns may be changed.
func (u unit) handsOut(c cursor) bool {
	if !is[*ast.CallExpr](c.Node()) {
		return true
	}
	f := u.fateOf(c)
	return f.escapes() != nil || f.written != nil
}

// holder returns the variable that is declared to hold just the value at c,
// and keeps it, with its declaration.
func (c *change) holder(at cursor) (*types.Var, cursor) {
	lhs, _ := assignedTo(at)
	stmt, _ := statementOf(at)
	if lhs == nil || c.local(lhs) == nil {
		return nil, stmt
	}
	v := c.local(lhs)
	if init, alone := c.declaresOnly(stmt, v); !alone || init != at.Node() || !c.settled(v) || !types.Identical(v.Type(), c.info.TypeOf(init)) {
		return nil, stmt
	}
	return v, stmt
}

// takeDeclaration removes a statement, and returns the comments above and after it.
func (c *change) takeDeclaration(stmt cursor) (above, after string) {
	start := c.startWithComment(stmt.Node())
	// The comment above a one-line declaration may be about the lines that stay,
	// unless it names what is declared.
	words := strings.FieldsFunc(c.file.Between(start, stmt.Node().Pos()), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	named := false
	for _, id := range nodes[*ast.Ident](stmt) {
		named = named || c.info.Defs[id] != nil && slices.Contains(words, id.Name)
	}
	if next, ok := stmt.NextSibling(); ok && !named && c.file.Line(next.Node().Pos()) == c.file.Line(stmt.Node().Pos())+1 && !is[*ast.ReturnStmt](next.Node()) && !c.replaced(next.Node()) {
		start = stmt.Node().Pos()
	}
	return c.file.Between(start, stmt.Node().Pos()), c.takeStatement(&ast.BadStmt{From: start, To: stmt.Node().End()})
}

// hoistFromLoop is safe because invariant shows that each round would compute the
// same value, with no effect, and shareable that nobody can tell one from many.
// The first evaluation stays where it was, behind the same conditions, unless it
// is so trivial that nothing can show that it ran.
func hoistFromLoop(c *change) error {
	reason := ErrNoMatch
	for _, at := range c.hoistable() {
		loop, ok := c.outermostInvariant(at)
		if !ok {
			continue
		}
		if reason = c.shareable(at); reason == nil {
			return c.moveOut(at, loop)
		}
	}
	return reason
}

// outermostInvariant returns the largest loop in which a value stays the same.
func (c *change) outermostInvariant(at cursor) (loop cursor, ok bool) {
	for _, around := range loopsAround(at) {
		if !c.invariant(at.Node().(ast.Expr), around.Node()) {
			break
		}
		loop, ok = around, true
	}
	return loop, ok
}

func (c *change) moveOut(at, loop cursor) error {
	e := at.Node().(ast.Expr)
	v, stmt := c.holder(at)
	var name, above, after string
	if v != nil && c.onlyMeaning(v, c.fn.Cursor) && c.lookup(v.Name(), loop.Node().Pos()) == nil {
		name = v.Name()
	} else {
		name, v = c.fresh(c.namesFor(e)...), nil
	}
	if c.trivial(e) {
		if v != nil {
			above, after = c.takeDeclaration(stmt)
		} else {
			c.replace(e, name)
		}
		c.insertBefore(loop, above+name+" := "+c.text(e)+after)
		c.describef("make %s once, before the loop", c.brief(e))
		return nil
	}

	unset := c.unsetValue(e)
	if unset == "" {
		return declinef("%s would run even if the loop never reaches it", c.brief(e))
	}
	if _, first := c.movableUp(at); !first || !loopBody(loop).Contains(stmt) {
		return declinef("%s must wait until it is needed, and is not the first thing that its statement does", c.brief(e))
	}
	// The value now lives as long as the loop, and so in every goroutine that waits
	// there, and at every level of a recursion.
	if n := c.lingers(loop); n != nil && !isMatcher(c.info.TypeOf(e)) {
		return declinef("%s would stay in memory during %s, which may wait or recurse", c.brief(e), c.brief(n))
	}
	// An empty value is stored again in each round, perhaps while a goroutine reads it.
	if v != nil && slices.ContainsFunc(c.uses(v), func(use cursor) bool { return c.captured(use, v) }) {
		name, v = c.fresh(c.namesFor(e)...), nil
	}
	c.insertBefore(loop, "var "+name+" "+c.typeText(c.info.TypeOf(e), loop.Node().Pos()))
	once := "if " + name + " == " + unset + " {\n" + name + " = "
	if v != nil {
		c.replaceRange(stmt.Node().Pos(), e.Pos(), once)
		c.insertAfter(stmt, "}")
	} else {
		c.insertBefore(stmt, once+c.text(e)+"\n}")
		c.replace(e, name)
	}
	c.describef("make %s once, when the loop first needs it", c.brief(e))
	return nil
}

// trivial reports whether e cannot panic, reads no shared memory, and takes constant
// time and space, because its variables are numbers and its calls are known.
func (u unit) trivial(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		operand, _ := n.(ast.Expr)
		if v := u.variable(operand); v != nil && !isBasic(v.Type(), types.IsNumeric|types.IsBoolean) {
			return false
		}
		if call, ok := n.(*ast.CallExpr); ok && (u.callsOwn(call) || u.padsByOperand(call)) {
			return false
		}
	}
	return u.effects(e) == 0
}

// padsByOperand reports whether a number may set the width or the precision of a call's text.
func (u unit) padsByOperand(call *ast.CallExpr) bool {
	switch u.callee(call) {
	case "fmt.Sprintf":
		format, ok := u.constString(call.Args[0])
		return !ok || strings.Contains(format, "*")
	case "strconv.FormatFloat":
		return len(call.Args) != 4 || u.constantOf(call.Args[2]) == nil
	}
	return false
}

// unsetValue returns the zero value that can mean "not made yet" for e, or "".
func (u unit) unsetValue(e ast.Expr) string {
	switch t := u.under(e); {
	case isBasic(t, types.IsString):
		return `""`
	case is[*types.Pointer](t) || is[*types.Slice](t) || is[*types.Map](t):
		return "nil"
	}
	return ""
}

// onlyFollows reports whether n does nothing that others can see, and can
// panic only on a nil pointer.
func (u unit) onlyFollows(n ast.Node) bool {
	return u.effectsBy(n, u.effectButNil)&^reads == 0
}

func (u unit) effectButNil(c cursor) effect {
	if sel, ok := c.Node().(*ast.SelectorExpr); ok && u.derefs(sel) {
		return u.outerEffect(c) &^ panics
	}
	return u.outerEffect(c)
}

// onlyMeaning reports whether v's name means nothing else below root.
func (u unit) onlyMeaning(v *types.Var, root cursor) bool {
	for at, id := range nodes[*ast.Ident](root) {
		if id.Name == v.Name() && role(at) != edge.SelectorExpr_Sel && u.info.ObjectOf(id) != v {
			return false
		}
	}
	return true
}
