package rewrite

import "go/ast"

var appendInPlace = &Rule{
	Name:   "append",
	Title:  "Append in place, without a string in between",
	Manual: `Text that is built only to be copied into a buffer is written there directly.`,
	forms:  []form{writeParts},
}

// writeParts turns b.WriteString(x + y) into one call for each operand.
func writeParts(c *change) error {
	sum, ok := c.at.Node().(*ast.BinaryExpr)
	call := outer(c.at).Parent()
	if !ok || c.callee(call.Node()) != "(*strings.Builder).WriteString" || !is[*ast.ExprStmt](call.Parent().Node()) || !inBlock(call.Parent()) {
		return ErrNoMatch
	}
	write := call.Node().(*ast.CallExpr).Fun
	if c.effects(sum) != 0 || !c.pure(write) {
		return declinef("%s could panic, or see the builder, between the writes", c.brief(sum))
	}
	c.replace(call.Node(), c.text(write)+"("+c.text(sum.X)+")\n"+c.text(write)+"("+c.text(sum.Y)+")")
	c.describef("write the parts one by one")
	return nil
}
