package rewrite

import (
	"go/ast"
	"go/token"
	"strings"
	"unicode/utf8"

	"golang.org/x/tools/go/ast/edge"
)

// compareFolded handles strings.ToLower and ToUpper, where the result is compared
// with a literal on which EqualFold agrees. A named constant could become one on
// which it does not.
func compareFolded(c *change) error {
	name, at := c.callee(c.at.Node()), outer(c.at)
	test, ok := at.Parent().Node().(*ast.BinaryExpr)
	if name != "strings.ToLower" && name != "strings.ToUpper" || !ok || test.X != at.Node() || test.Op != token.EQL && test.Op != token.NEQ {
		return ErrNoMatch
	}
	if text, ok := c.literalString(test.Y); !ok || !foldsAlike(name, text) {
		return declinef("EqualFold may match other text than %s", c.brief(test))
	}
	s := c.at.Node().(*ast.CallExpr).Args[0]
	equal := c.std("strings", "EqualFold") + "(" + c.argumentList(s, test.Y) + ")"
	if test.Op == token.NEQ {
		equal = "!" + equal
	}
	c.replaceExpr(at.Parent(), equal)
	c.describef("compare %s without changing its case", c.brief(s))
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
