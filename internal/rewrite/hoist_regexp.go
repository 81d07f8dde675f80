package rewrite

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// hoistRegexpCall handles the functions of regexp that return an error, for a
// pattern that is known to compile in every build. The error is then always nil, and
// a regexp that is only asked to match may be shared, also between goroutines.
func hoistRegexpCall(c *change) error {
	call, _ := c.at.Node().(*ast.CallExpr)
	name, ok := strings.CutPrefix(c.callee(c.at.Node()), "regexp.")
	if !ok || !slices.Contains([]string{"Compile", "MatchString", "Match"}, name) {
		return ErrNoMatch
	}
	pattern, ok := c.fixedString(call.Args[0])
	if !ok || !c.isFixed(call.Args[0]) {
		return declinef("the pattern %s is not a constant", c.brief(call.Args[0]))
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return declinef("the pattern does not compile")
	}
	var global, above, after string
	wishes := c.namesAfterFunc("re")
	assign, _ := c.at.Parent().Node().(*ast.AssignStmt)
	switch {
	case name != "Compile" && is[*ast.ReturnStmt](c.at.Parent().Node()):
		global = c.freshGlobal(wishes...)
		c.replace(call, global+"."+name+"("+c.text(call.Args[1])+"), "+c.builtin("nil"))
	case assign == nil || !c.dropError(c.at.Parent()):
		return declinef("the error from %s is used for more than a check", c.brief(call.Fun))
	case name != "Compile":
		global = c.freshGlobal(wishes...)
		c.matchWith(global, name, assign, call)
	default:
		v := c.local(assign.Lhs[0])
		if v == nil || v.Pos() != assign.Pos() || !c.onlyAsked(c.uses(v)) || !inBlock(c.at.Parent()) {
			return declinef("the regexp could be kept or changed")
		}
		global = c.globalFor(v, wishes)
		above, after = c.takeDeclaration(c.at.Parent())
	}
	c.describef("compile the pattern once, as the package-level %s", global)
	c.declare(above + "var " + global + " = " + c.std("regexp", "MustCompile") + "(" + c.standalone(call.Args[0]) + ")" + after)
	return nil
}

// matchWith turns "ok, err := regexp.Match(pattern, s)" into "ok := re.Match(s)".
func (c *change) matchWith(re, method string, assign *ast.AssignStmt, call *ast.CallExpr) {
	op := ":="
	if id, ok := assign.Lhs[0].(*ast.Ident); !ok || c.info.Defs[id] == nil || id.Name == "_" {
		op = "="
	}
	c.replaceRange(assign.Lhs[0].End(), call.Args[1].Pos(), " "+op+" "+re+"."+method+"(")
}

// neutral holds the test of a nil error that leaves each operator's result to
// its other operand.
var neutral = map[token.Token]string{token.LAND: " == nil", token.LOR: " != nil"}

// dropError removes the checks of an error that is always nil. It fails if
// anything else uses the variable.
func (c *change) dropError(stmt cursor) bool {
	lhs := stmt.Node().(*ast.AssignStmt).Lhs[1]
	if c.text(lhs) == "_" {
		return true
	}
	v := c.local(lhs)
	if v == nil || v.Pos() != lhs.Pos() || !c.settled(v) {
		return false
	}
	var gone ast.Node
	for _, use := range c.uses(v) {
		test := use.Parent()
		around := test.Parent()
		check, _ := around.Node().(*ast.IfStmt)
		logic, _ := around.Node().(*ast.BinaryExpr)
		switch text := c.text(test.Node()); {
		case gone != nil && within(use.Node().Pos(), gone):
		case role(use) == edge.ReturnStmt_Results:
			c.replace(use.Node(), c.builtin("nil"))
		case text == v.Name()+" != nil" && check != nil && check.Init == nil && check.Else == nil && inBlock(around):
			gone = check
			c.carry(check)
		case logic == nil || text != v.Name()+neutral[logic.Op] || neutral[logic.Op] == "":
			return false
		case role(test) == edge.BinaryExpr_X:
			c.replaceRange(logic.Pos(), logic.Y.Pos(), "")
		default:
			c.replaceRange(logic.X.End(), logic.End(), "")
		}
	}
	return true
}

// hoistPatternList handles a loop that compiles each of a list of constants.
// It is safe for the same reasons as hoistRegexpCall.
func hoistPatternList(c *change) error {
	name := c.callee(c.at.Node())
	if name != "regexp.MustCompile" && name != "regexp.MatchString" {
		return ErrNoMatch
	}
	call := c.at.Node().(*ast.CallExpr)
	pattern := c.local(call.Args[0])
	if pattern == nil {
		return ErrNoMatch
	}
	loop, ok := c.definition(pattern).Parent().Node().(*ast.RangeStmt)
	if !ok || c.local(loop.Value) != pattern {
		return ErrNoMatch
	}
	list, decl := c.literalBehind(loop.X)
	if list == nil {
		return ErrNoMatch
	}
	if len(c.uses(pattern)) > 1 || name == "regexp.MustCompile" && !c.onlyMatches(c.at) {
		return declinef("%s or its regexp is used for more than matching", pattern.Name())
	}
	compiled := map[ast.Node]string{list.Type: "[]*" + c.std("regexp", "Regexp")}
	for _, e := range list.Elts {
		text, ok := c.constString(e)
		if _, err := regexp.Compile(text); !ok || err != nil || !c.visibleAt(e, c.file.AST.Name.Pos()) {
			return declinef("%s is not a constant pattern that compiles", c.brief(e))
		}
		compiled[e] = c.std("regexp", "MustCompile") + "(" + c.text(e) + ")"
	}
	if name == "regexp.MustCompile" {
		c.rangeOverRegexps(loop, call)
	} else if assign, ok := c.at.Parent().Node().(*ast.AssignStmt); ok && c.dropError(c.at.Parent()) {
		c.matchWith(pattern.Name(), "MatchString", assign, call)
	} else {
		return declinef("the error from %s is used for more than a check", c.brief(call.Fun))
	}
	global := c.freshGlobal(c.namesAfterFunc("patterns")...)
	var above, after string
	if list != loop.X {
		above, after = c.takeDeclaration(decl)
	}
	c.replace(loop.X, global)
	c.describef("compile the patterns once, as the package-level %s", global)
	c.declare(above + "var " + global + " = " + c.spliced(list, compiled) + after)
	return nil
}

// literalBehind returns the literal that e is, or that the variable e is made
// from for this one use. In that case it also returns the declaration.
func (c *change) literalBehind(e ast.Expr) (list *ast.CompositeLit, decl cursor) {
	if v := c.local(e); v != nil && len(c.uses(v)) == 1 && c.initializer(v) != nil {
		if held, stmt := c.holder(c.cursorOf(c.initializer(v))); held == v {
			e, decl = c.initializer(v), stmt
		}
	}
	if list, ok := e.(*ast.CompositeLit); ok && is[*ast.ArrayType](list.Type) {
		return list, decl
	}
	return nil, decl
}

// rangeOverRegexps makes the loop's variable stand for a call of MustCompile.
func (c *change) rangeOverRegexps(loop *ast.RangeStmt, call *ast.CallExpr) {
	v, stmt := c.holder(c.at)
	if v != nil && c.onlyMeaning(v, c.cursorOf(loop)) && c.allows("go1.22") {
		c.mergeInto(stmt.Node(), c.cursorOf(loop))
		c.replace(loop.Value, v.Name())
		return
	}
	c.replace(call, c.text(loop.Value))
}
