// Package hoist is a rule of unheap fix: make what never changes only once.
package hoist

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "hoist",
	Title: "Make what never changes only once",
	Manual: `A value that is made from constants moves to package level: regexps,
replacers, pure calls of the standard library, and tables that are only read.

	re := regexp.MustCompile("^a+$")      →  var validRe = regexp.MustCompile("^a+$")
	ok, _ := regexp.MatchString("^a", s)  →  ok := validRe.MatchString(s)
	names := map[int]string{1: "one"}     →  var names = map[int]string{1: "one"}

A list of patterns that a loop compiles becomes a list of regexps. A pattern that
is put together could panic, so sync.OnceValue compiles it when it is first needed.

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
	Forms:  []rewrite.Form{hoistPatternList, hoistRegexpCall, hoistToPackage, hoistFromLoop},
	Leaves: rewrite.LeavesFewer,
}

// hoistable returns the expressions that could be made once to be rid of the
// site, the largest first.
func hoistable(c *rewrite.Change) []syntax.Cursor {
	start := c.At
	if v := c.Local(syntax.ExprAt(start)); v != nil && c.Info.Defs[start.Node().(*ast.Ident)] != nil && c.Initializer(v) != nil {
		start = c.CursorOf(c.Initializer(v))
	}
	var found []syntax.Cursor
	for at := range start.Enclosing() {
		if !syntax.Is[ast.Expr](at.Node()) || syntax.Is[*ast.FuncLit](at.Node()) {
			break
		}
		if makesValue(c.Package, at) {
			found = slices.Insert(found, 0, at)
		}
	}
	// A replacer builds its tables when it is first used.
	if call, ok := c.At.Node().(*ast.CallExpr); ok && strings.HasPrefix(c.Callee(call), "(*") {
		if sel, ok := call.Fun.(*ast.SelectorExpr); ok && isMatcher(c.Info.TypeOf(sel.X)) {
			made := sel.X
			if v := c.Local(made); v != nil && c.OnlyValue(v) != nil {
				made = c.OnlyValue(v)
			}
			if syntax.Is[*ast.CallExpr](made) {
				found = append(found, c.CursorOf(made))
			}
		}
	}
	return found
}

// makesValue reports whether an expression can stand alone, and may allocate.
func makesValue(p facts.Package, at syntax.Cursor) bool {
	e := at.Node().(ast.Expr)
	if tv := p.Info.Types[e]; !tv.IsValue() || tv.Value != nil || syntax.Is[*types.Tuple](tv.Type) {
		return false
	}
	if at.ParentEdgeKind() == edge.ExprStmt_X || syntax.RunsLater(at) {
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
		return syntax.IsBasic(p.Under(e), types.IsString)
	case *ast.CallExpr:
		return p.Callee(e) != "make" && p.Callee(e) != "new" && !syntax.IsBasic(p.Under(e), types.IsNumeric|types.IsBoolean) || allocatesWithin(p, e)
	}
	return false
}

// allocatesWithin reports whether a call that gives a number is one of the
// user's own, which may allocate to find it.
func allocatesWithin(p facts.Package, call *ast.CallExpr) bool {
	_, known := p.ContractOf(call)
	return !known && strings.Contains(p.Callee(call), ".")
}

func isMatcher(t types.Type) bool {
	return syntax.Is[*types.Pointer](types.Unalias(t)) && syntax.IsNamed(syntax.Pointee(t), "regexp.Regexp", "strings.Replacer")
}

// shareable declines unless one value can stand for all that at makes.
func shareable(c *rewrite.Change, at syntax.Cursor) error {
	e := at.Node().(ast.Expr)
	t := c.Info.TypeOf(e)
	if !syntax.HasReferences(t) || isMatcher(t) && onlyMatches(c, at) {
		return nil
	}
	f := c.DeepAliasingOf(at)
	for _, risk := range []struct {
		where ast.Node
		what  string
	}{
		{f.Returned, "is returned by"}, {f.Leaked, "may be kept or changed by"}, {f.Written, "is changed by"}, {f.Compared, "is compared by"},
	} {
		if risk.where != nil {
			return rewrite.Declinef("%s %s %s", c.Brief(e), risk.what, c.Brief(risk.where))
		}
	}
	if f.Extended != nil && !syntax.Is[*ast.CompositeLit](e) {
		return rewrite.Declinef("%s depends on the capacity of %s", c.Brief(f.Extended), c.Brief(e))
	}
	return nil
}

// onlyMatches reports whether a regexp or replacer is only ever asked to match.
func onlyMatches(c *rewrite.Change, at syntax.Cursor) bool {
	mentions := []syntax.Cursor{at}
	if lhs, ok := syntax.AssignedTo(at); ok {
		v := c.Local(lhs)
		if v == nil || v.Kind() != types.LocalVar {
			return false
		}
		mentions = c.Uses(v)
	}
	return onlyAsked(c.Package, mentions)
}

func onlyAsked(p facts.Package, mentions []syntax.Cursor) bool {
	return !slices.ContainsFunc(mentions, func(use syntax.Cursor) bool {
		sel, ok := syntax.Outer(use).Parent().Node().(*ast.SelectorExpr)
		return !ok || sel.Sel.Name == "Longest" || sel.Sel.Name == "UnmarshalText" ||
			sel.Sel.Name == "SubexpNames" && handsOut(p, syntax.Outer(use).Parent().Parent())
	})
}

// handsOut reports whether the slice that the call at c returns may be changed.
func handsOut(p facts.Package, c syntax.Cursor) bool {
	if !syntax.Is[*ast.CallExpr](c.Node()) {
		return true
	}
	f := p.AliasingOf(c)
	return f.Escapes() != nil || f.Written != nil
}

// holdingVariable returns the variable that is declared to hold just the value at c,
// and keeps it, with its declaration.
func holdingVariable(c *rewrite.Change, at syntax.Cursor) (*types.Var, syntax.Cursor) {
	lhs, _ := syntax.AssignedTo(at)
	stmt, _ := syntax.StatementOf(at)
	if lhs == nil || c.Local(lhs) == nil {
		return nil, stmt
	}
	v := c.Local(lhs)
	if init, alone := c.DeclaresOnly(stmt, v); !alone || init != at.Node() || !c.AssignedOnce(v) || !types.Identical(v.Type(), c.Info.TypeOf(init)) {
		return nil, stmt
	}
	return v, stmt
}

// takeDeclaration removes a statement, and returns the comments above and after it.
func takeDeclaration(c *rewrite.Change, stmt syntax.Cursor) (above, after string) {
	start := c.StartWithComment(stmt.Node())
	// The comment above a one-line declaration may be about the lines that stay,
	// unless it names what is declared.
	words := strings.FieldsFunc(c.File.Between(start, stmt.Node().Pos()), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	named := false
	for _, id := range syntax.Nodes[*ast.Ident](stmt) {
		named = named || c.Info.Defs[id] != nil && slices.Contains(words, id.Name)
	}
	if next, ok := stmt.NextSibling(); ok && !named && c.File.Line(next.Node().Pos()) == c.File.Line(stmt.Node().Pos())+1 && !syntax.Is[*ast.ReturnStmt](next.Node()) && !c.Replaced(next.Node()) {
		start = stmt.Node().Pos()
	}
	return c.File.Between(start, stmt.Node().Pos()), c.TakeStatement(&ast.BadStmt{From: start, To: stmt.Node().End()})
}

// hoistFromLoop is safe because Invariant shows that each round would compute the
// same value, with no effect, and shareable that nobody can tell one from many.
// The first evaluation stays where it was, behind the same conditions, unless it
// is so trivial that nothing can show that it ran.
func hoistFromLoop(c *rewrite.Change) error {
	reason := rewrite.ErrNoMatch
	for _, at := range hoistable(c) {
		loop, ok := outermostInvariant(c, at)
		if !ok {
			continue
		}
		if reason = shareable(c, at); reason == nil {
			return moveOut(c, at, loop)
		}
	}
	return reason
}

// outermostInvariant returns the largest loop in which a value stays the same.
func outermostInvariant(c *rewrite.Change, at syntax.Cursor) (loop syntax.Cursor, ok bool) {
	for _, around := range syntax.LoopsAround(at) {
		if !c.Invariant(at.Node().(ast.Expr), around.Node()) {
			break
		}
		loop, ok = around, ok || !endsLoop(at, around)
	}
	return loop, ok
}

// endsLoop reports whether a round of a loop that reaches at is the last, so that there is nothing to save.
func endsLoop(at, loop syntax.Cursor) bool {
	for block := range at.Enclosing() {
		if block == loop {
			break
		}
		if list := syntax.StatementsOf(block.Node()); len(list) > 0 {
			exits := slices.DeleteFunc(syntax.ExitsOf(block), func(exit syntax.Cursor) bool { return exit.Node().End() < at.Node().Pos() })
			stays := func(exit syntax.Cursor) bool {
				branch, ok := exit.Node().(*ast.BranchStmt)
				if !ok {
					return false
				}
				to := syntax.BranchTarget(exit)
				return branch.Tok == token.GOTO || loop.Contains(to) && (to != loop || branch.Tok == token.CONTINUE)
			}
			if len(exits) > 0 && exits[len(exits)-1].Node() == list[len(list)-1] && !slices.ContainsFunc(exits, stays) {
				return true
			}
		}
	}
	return false
}

func moveOut(c *rewrite.Change, at, loop syntax.Cursor) error {
	e := at.Node().(ast.Expr)
	v, stmt := holdingVariable(c, at)
	var name, above, after string
	if v != nil && c.OnlyMeaning(v, c.Func.Cursor) && c.Lookup(v.Name(), loop.Node().Pos()) == nil {
		name = v.Name()
	} else {
		name, v = c.Fresh(rewrite.NamesFor(c.Package, e)...), nil
	}
	if trivial(c.Package, e) {
		if v != nil {
			above, after = takeDeclaration(c, stmt)
		} else {
			c.Replace(e, name)
		}
		c.InsertBefore(loop, above+name+" := "+c.Text(e)+after)
		c.Describef("make %s once, before the loop", c.Brief(e))
		return nil
	}

	unset := unsetValue(c.Package, e)
	if unset == "" {
		return rewrite.Declinef("%s would run even if the loop never reaches it", c.Brief(e))
	}
	if _, first := c.MovableUp(at); !first || !syntax.LoopBody(loop).Contains(stmt) {
		return rewrite.Declinef("%s must wait until it is needed, and is not the first thing that its statement does", c.Brief(e))
	}
	// The value now lives as long as the loop, and so in every goroutine that waits
	// there, and at every level of a recursion.
	if n := c.MayRunLong(loop); n != nil && !isMatcher(c.Info.TypeOf(e)) {
		return rewrite.Declinef("%s would stay in memory during %s, which may wait or recurse", c.Brief(e), c.Brief(n))
	}
	// An empty value is stored again in each round, perhaps while a goroutine reads it.
	if v != nil && slices.ContainsFunc(c.Uses(v), func(use syntax.Cursor) bool { return c.Captured(use, v) }) {
		name, v = c.Fresh(rewrite.NamesFor(c.Package, e)...), nil
	}
	c.InsertBefore(loop, "var "+name+" "+c.TypeTextOf(e, loop.Node().Pos()))
	once := "if " + name + " == " + unset + " {\n" + name + " = "
	if v != nil {
		c.ReplaceRange(stmt.Node().Pos(), e.Pos(), once)
		c.InsertAfter(stmt, "}")
	} else {
		c.InsertBefore(stmt, once+c.Text(e)+"\n}")
		c.Replace(e, name)
	}
	c.Describef("make %s once, when the loop first needs it", c.Brief(e))
	return nil
}

// trivial reports whether e cannot panic, reads no shared memory, and takes constant
// time and space, because its variables are numbers and its calls are known.
func trivial(p facts.Package, e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		operand, _ := n.(ast.Expr)
		if v := p.Variable(operand); v != nil && !syntax.IsBasic(v.Type(), types.IsNumeric|types.IsBoolean) {
			return false
		}
		if call, ok := n.(*ast.CallExpr); ok && (callsOwn(p, call) || padsByOperand(p, call)) {
			return false
		}
	}
	return p.Effects(e) == 0
}

// padsByOperand reports whether a number may set the width or the precision of a call's text.
func padsByOperand(p facts.Package, call *ast.CallExpr) bool {
	switch p.Callee(call) {
	case "fmt.Sprintf":
		format, ok := p.ConstString(call.Args[0])
		return !ok || strings.Contains(format, "*")
	case "strconv.FormatFloat":
		return len(call.Args) != 4 || p.ConstantOf(call.Args[2]) == nil
	}
	return false
}

// unsetValue returns the zero value that can mean "not made yet" for e, or "".
func unsetValue(p facts.Package, e ast.Expr) string {
	switch t := p.Under(e); {
	case syntax.IsBasic(t, types.IsString):
		return `""`
	case syntax.Is[*types.Pointer](t) || syntax.Is[*types.Slice](t) || syntax.Is[*types.Map](t):
		return "nil"
	}
	return ""
}
