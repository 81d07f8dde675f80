package hoist

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// hoistRegexpCall handles the functions of regexp that return an error, for a
// pattern that is known to compile in every build. The error is then always nil, and
// a regexp that is only asked to match may be shared, also between goroutines.
func hoistRegexpCall(c *rewrite.Change) error {
	call, _ := c.At.Node().(*ast.CallExpr)
	name, ok := strings.CutPrefix(c.Callee(c.At.Node()), "regexp.")
	if !ok || !slices.Contains([]string{"Compile", "MatchString", "Match"}, name) {
		return rewrite.ErrNoMatch
	}
	pattern, ok := fixedString(c, call.Args[0])
	if !ok || !isFixed(c, call.Args[0]) {
		return rewrite.Declinef("the pattern %s is not a constant", c.Brief(call.Args[0]))
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return rewrite.Declinef("the pattern does not compile")
	}
	var global, above, after string
	wishes := namesAfterFunc(c, "re")
	assign, _ := c.At.Parent().Node().(*ast.AssignStmt)
	switch {
	case name != "Compile" && syntax.Is[*ast.ReturnStmt](c.At.Parent().Node()):
		global = c.FreshGlobal(wishes...)
		c.Replace(call, global+"."+name+"("+c.Text(call.Args[1])+"), "+c.Builtin("nil"))
	case assign == nil || !dropError(c, c.At.Parent()):
		return rewrite.Declinef("the error from %s is used for more than a check", c.Brief(call.Fun))
	case name != "Compile":
		global = c.FreshGlobal(wishes...)
		matchWith(c, global, name, assign, call)
	default:
		v := c.Local(assign.Lhs[0])
		if v == nil || v.Pos() != assign.Pos() || !onlyAsked(c.Package, c.Uses(v)) || !syntax.InBlock(c.At.Parent()) {
			return rewrite.Declinef("the regexp could be kept or changed")
		}
		global = globalFor(c, v, wishes)
		above, after = takeDeclaration(c, c.At.Parent())
	}
	c.Describef("compile the pattern once, as the package-level %s", global)
	c.Declare(above + "var " + global + " = " + c.Std("regexp", "MustCompile") + "(" + standalone(c, call.Args[0]) + ")" + after)
	return nil
}

// matchWith turns "ok, err := regexp.Match(pattern, s)" into "ok := re.Match(s)",
// or into "return re.Match(s), nil" if that is all that is left to do.
func matchWith(c *rewrite.Change, re, method string, assign *ast.AssignStmt, call *ast.CallExpr) {
	if v := c.Local(assign.Lhs[0]); v != nil && v.Pos() == assign.Pos() && len(c.Uses(v)) == 1 && !c.Replaced(c.Uses(v)[0].Node()) && syntax.InBlock(c.At.Parent()) {
		next, _ := c.At.Parent().NextSibling()
		for c.Replaced(next.Node()) {
			next, _ = next.NextSibling()
		}
		if ret, ok := next.Node().(*ast.ReturnStmt); ok && len(ret.Results) == 2 && ret.Results[0] == c.Uses(v)[0].Node() &&
			(c.Info.Types[ret.Results[1]].IsNil() || c.Replaced(ret.Results[1])) && c.VisibleAt(call.Args[1], ret.Pos()) {
			c.MergeInto(assign, next)
			c.Replace(ret.Results[0], re+"."+method+"("+c.Text(call.Args[1])+")")
			return
		}
	}
	op := ":="
	if id, ok := assign.Lhs[0].(*ast.Ident); !ok || c.Info.Defs[id] == nil || id.Name == "_" {
		op = "="
	}
	c.ReplaceRange(assign.Lhs[0].End(), call.Args[1].Pos(), " "+op+" "+re+"."+method+"(")
}

// neutral holds the test of a nil error that leaves each operator's result to
// its other operand.
var neutral = map[token.Token]string{token.LAND: " == nil", token.LOR: " != nil"}

// dropError removes the checks of an error that is always nil. It fails if
// anything else uses the variable.
func dropError(c *rewrite.Change, stmt syntax.Cursor) bool {
	lhs := stmt.Node().(*ast.AssignStmt).Lhs[1]
	if c.Text(lhs) == "_" {
		return true
	}
	v := c.Local(lhs)
	if v == nil || v.Pos() != lhs.Pos() || !c.AssignedOnce(v) {
		return false
	}
	var gone ast.Node
	for _, use := range c.Uses(v) {
		test := use.Parent()
		around := test.Parent()
		check, _ := around.Node().(*ast.IfStmt)
		logic, _ := around.Node().(*ast.BinaryExpr)
		switch text := c.Text(test.Node()); {
		case gone != nil && syntax.Within(use.Node().Pos(), gone):
		case use.ParentEdgeKind() == edge.ReturnStmt_Results:
			c.Replace(use.Node(), c.Builtin("nil"))
		case text == v.Name()+" != nil" && check != nil && check.Init == nil && check.Else == nil && syntax.InBlock(around):
			gone = check
			c.Carry(check)
		case logic == nil || text != v.Name()+neutral[logic.Op] || neutral[logic.Op] == "":
			return false
		case test.ParentEdgeKind() == edge.BinaryExpr_X:
			c.ReplaceRange(logic.Pos(), logic.Y.Pos(), "")
		default:
			c.ReplaceRange(logic.X.End(), logic.End(), "")
		}
	}
	return true
}

// hoistPatternList handles a loop that compiles each of a list of constants.
// It is safe for the same reasons as hoistRegexpCall.
func hoistPatternList(c *rewrite.Change) error {
	name := c.Callee(c.At.Node())
	if name != "regexp.MustCompile" && name != "regexp.MatchString" {
		return rewrite.ErrNoMatch
	}
	call := c.At.Node().(*ast.CallExpr)
	pattern := c.Local(call.Args[0])
	if pattern == nil {
		return rewrite.ErrNoMatch
	}
	loop, ok := c.Definition(pattern).Parent().Node().(*ast.RangeStmt)
	if !ok || c.Local(loop.Value) != pattern {
		return rewrite.ErrNoMatch
	}
	list, decl := literalBehind(c, loop.X)
	if list == nil {
		return rewrite.ErrNoMatch
	}
	if len(c.Uses(pattern)) > 1 || name == "regexp.MustCompile" && !onlyMatches(c, c.At) {
		return rewrite.Declinef("%s or its regexp is used for more than matching", pattern.Name())
	}
	compiled := map[ast.Node]string{list.Type: "[]*" + c.Std("regexp", "Regexp")}
	for _, e := range list.Elts {
		text, ok := c.ConstString(e)
		if _, err := regexp.Compile(text); !ok || err != nil || !c.VisibleAt(e, c.File.AST.Name.Pos()) {
			return rewrite.Declinef("%s is not a constant pattern that compiles", c.Brief(e))
		}
		compiled[e] = c.Std("regexp", "MustCompile") + "(" + c.Text(e) + ")"
	}
	if name == "regexp.MustCompile" {
		rangeOverRegexps(c, loop, call)
	} else if assign, ok := c.At.Parent().Node().(*ast.AssignStmt); ok && dropError(c, c.At.Parent()) {
		matchWith(c, pattern.Name(), "MatchString", assign, call)
	} else {
		return rewrite.Declinef("the error from %s is used for more than a check", c.Brief(call.Fun))
	}
	global := c.FreshGlobal(namesAfterFunc(c, "patterns")...)
	var above, after string
	if list != loop.X {
		above, after = takeDeclaration(c, decl)
	}
	c.Replace(loop.X, global)
	c.Describef("compile the patterns once, as the package-level %s", global)
	c.Declare(above + "var " + global + " = " + c.Spliced(list, compiled) + after)
	return nil
}

// literalBehind returns the literal that e is, or that the variable e is made
// from for this one use. In that case it also returns the declaration.
func literalBehind(c *rewrite.Change, e ast.Expr) (list *ast.CompositeLit, decl syntax.Cursor) {
	if v := c.Local(e); v != nil && len(c.Uses(v)) == 1 && c.Initializer(v) != nil {
		if held, stmt := holdingVariable(c, c.CursorOf(c.Initializer(v))); held == v {
			e, decl = c.Initializer(v), stmt
		}
	}
	if list, ok := e.(*ast.CompositeLit); ok && syntax.Is[*ast.ArrayType](list.Type) {
		return list, decl
	}
	return nil, decl
}

// rangeOverRegexps makes the loop's variable stand for a call of MustCompile.
func rangeOverRegexps(c *rewrite.Change, loop *ast.RangeStmt, call *ast.CallExpr) {
	v, stmt := holdingVariable(c, c.At)
	if v != nil && c.OnlyMeaning(v, c.CursorOf(loop)) && c.Allows("go1.22") {
		c.MergeInto(stmt.Node(), c.CursorOf(loop))
		c.Replace(loop.Value, v.Name())
		return
	}
	c.Replace(call, c.Text(loop.Value))
}
