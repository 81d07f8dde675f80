package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
)

// appendAround returns the append(p, s...) whose string holds the site.
func (c *change) appendAround() (*ast.CallExpr, bool) {
	for at := range c.at.Enclosing() {
		if is[ast.Stmt](at.Node()) {
			break
		}
		if kind, i := at.ParentEdge(); kind == edge.CallExpr_Args && i == 1 && c.callee(at.Parent().Node()) == "append" {
			call := at.Parent().Node().(*ast.CallExpr)
			return call, call.Ellipsis != token.NoPos && isBasic(c.under(call.Args[1]), types.IsString) && types.Identical(c.info.TypeOf(call), byteSlice)
		}
	}
	return nil, false
}

func appendInParts(c *change) error {
	call, ok := c.appendAround()
	if !ok {
		return ErrNoMatch
	}
	parts := c.partsOf(call.Args[1])
	if len(parts) == 0 || len(parts) > maxWrites || !c.removes(parts) {
		return ErrNoMatch
	}
	if err := c.inOrder(append(parts, c.newPart(bytesPart, call.Args[0]))); err != nil {
		return err
	}
	dst := c.text(call.Args[0])
	c.describef("append straight to %s", c.brief(call.Args[0]))
	if p := parts[0]; len(parts) == 1 && (p.verb == "Int" || p.verb == "Uint") {
		if c.effects(call.Args[0]) != 0 && !c.pure(p.operand) {
			return declinef("%s could change %s", c.brief(p.operand), dst)
		}
		c.replace(call, c.appended(dst, p))
		return nil
	}
	// Several appends grow a slice by other steps than one does, and may write
	// to an array that one would have left.
	v := c.local(call.Args[0])
	stmt := c.cursorOf(call).Parent()
	if c.selfAppend(stmt.Node()) != call || !inBlock(stmt) || !c.private(v) || c.fateOf(c.definition(v)).returned != nil ||
		slices.ContainsFunc(c.uses(v), c.asksCapacity) || c.refersTo(call.Args[1], v) {
		return declinef("other code could see the steps by which %s grows", dst)
	}
	c.nameArrays(parts)
	var lines []string
	for _, p := range parts {
		lines = append(lines, dst+" = "+c.appended(dst, p))
	}
	c.replace(stmt.Node(), strings.Join(lines, "\n"))
	return nil
}

// asksCapacity reports whether a mention of a slice depends on its capacity,
// other than to append to itself.
func (u unit) asksCapacity(use cursor) bool {
	return role(use) != edge.AssignStmt_Lhs && u.selfAppend(use.Parent().Parent().Node()) == nil && u.fateOf(use).extended != nil
}
