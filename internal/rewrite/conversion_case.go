package rewrite

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/tools/go/ast/edge"
)

// changeCaseInPlace handles strings.ToLower and ToUpper, where the result is
// only compared, switched on or looked up.
func changeCaseInPlace(c *change) error {
	name := c.callee(c.at.Node())
	if name != "strings.ToLower" && name != "strings.ToUpper" {
		return ErrNoMatch
	}
	call, at := c.at.Node().(*ast.CallExpr), outer(c.at)
	if test, ok := at.Parent().Node().(*ast.BinaryExpr); ok && test.X == at.Node() && (test.Op == token.EQL || test.Op == token.NEQ) {
		if text, ok := c.constString(test.Y); ok && foldsAlike(name, text) {
			equal := c.std("strings", "EqualFold") + "(" + c.argumentList(call.Args[0], test.Y) + ")"
			if test.Op == token.NEQ {
				equal = "!" + equal
			}
			c.replaceExpr(at.Parent(), equal)
			c.describef("compare %s without changing its case", c.brief(call.Args[0]))
			return nil
		}
	}
	uses := []cursor{at}
	if v, _, ok := c.soleDeclaration(c.at); ok && c.site.MaxSize <= compilerBuffer {
		uses = c.uses(v)
	}
	if slices.ContainsFunc(uses, func(use cursor) bool { return !c.onlyLookedAt(outer(use)) }) {
		return ErrNoMatch
	}
	room := c.builtin("make") + "([]" + c.builtin("byte") + ", 0, 64)"
	c.replace(call, c.builtin("string")+"("+c.caseHelper(strings.TrimPrefix(name, "strings.To"))+"("+room+", "+c.text(call.Args[0])+"))")
	c.describef("change the case of %s on the stack", c.brief(call.Args[0]))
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
func (u unit) onlyLookedAt(c cursor) bool {
	switch parent := c.Parent().Node().(type) {
	case *ast.BinaryExpr:
		return parent.Op != token.ADD
	case *ast.IndexExpr:
		return role(c) == edge.IndexExpr_Index && u.accessAt(c.Parent()) == loaded
	case *ast.CallExpr:
		twin, ok := twins[u.callee(parent)]
		return u.callee(parent) == "len" || ok && !twin.yieldsText && strings.HasPrefix(twin.name, "bytes.")
	}
	return role(c) == edge.SwitchStmt_Tag
}

// caseHelper returns the name of a function that appends text in Lower or Upper case.
func (c *change) caseHelper(which string) string {
	c.needs("go1.18", "utf8.AppendRune")
	return c.helper("NAME appends what strings.To"+which+" returns for s.",
		"func NAME(dst []"+c.builtin("byte")+", s "+c.builtin("string")+") []byte {\nfor _, r := range s {\n"+
			"dst = "+c.std("unicode/utf8", "AppendRune")+"(dst, "+c.std("unicode", "To"+which)+"(r))\n}\nreturn dst\n}", "append"+which)
}
