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

// partsAppended returns the append, or the call of fmt.Append and its like, that
// the site makes text for.
func (c *change) partsAppended() (*ast.CallExpr, []part) {
	if call, ok := c.appendAround(); ok {
		return call, c.partsOf(call.Args[1])
	}
	at, ok := c.callAround(func(call cursor) bool { return strings.HasPrefix(c.callee(call.Node()), "fmt.Append") })
	if !ok || at == c.at || runsLater(at) {
		return nil, nil
	}
	call := at.Node().(*ast.CallExpr)
	style, _ := c.printStyle(call, "Append")
	if parts, err := c.printed(call, style, 1); err == nil && (c.info.Types[call.Args[0]].IsNil() || types.Identical(c.info.TypeOf(call.Args[0]), byteSlice)) {
		return call, parts
	}
	return nil, nil
}

func appendInParts(c *change) error {
	call, parts := c.partsAppended()
	if len(parts) == 0 || len(parts) > maxWrites || !c.removes(parts) {
		return ErrNoMatch
	}
	if err := c.inOrder(append(parts, c.newPart(bytesPart, call.Args[0]))); err != nil {
		return err
	}
	dst, first := c.text(call.Args[0]), parts[0]
	c.describef("append straight to %s", c.brief(call.Args[0]))
	// Several appends grow a slice by other steps than one does, and may write
	// to an array that one would have left.
	switch unseen := c.growsUnseen(call); {
	case len(parts) == 1 && (first.verb == "Uint" || first.verb == "Int" && (unseen || c.isLength(first.operand))):
		if c.effects(call.Args[0]) != 0 && !c.pure(first.operand) {
			return declinef("%s could change %s", c.brief(first.operand), dst)
		}
		c.replace(call, c.appended(dst, first))
	case unseen:
		c.nameArrays(parts)
		var lines []string
		for _, p := range parts {
			lines = append(lines, dst+" = "+c.appended(dst, p))
		}
		c.expand(c.cursorOf(call).Parent().Node(), lines...)
	default:
		return c.appendOnce(call, parts)
	}
	return nil
}

// growsUnseen reports whether a call is all of "v = append(v, ...)", and no code
// can tell the capacity of v.
func (u unit) growsUnseen(call *ast.CallExpr) bool {
	v, stmt := u.local(call.Args[0]), u.cursorOf(call).Parent()
	return u.selfAppend(stmt.Node()) == call && inBlock(stmt) && u.private(v) && u.fateOf(u.definition(v)).returned == nil &&
		!slices.ContainsFunc(u.uses(v), u.asksCapacity) && !u.refersTo(call.Args[1], v)
}

// appendOnce builds the text on the stack, and appends it in one step.
func (c *change) appendOnce(call *ast.CallExpr, parts []part) error {
	if c.callee(call) != "append" && slices.ContainsFunc(parts, c.mayBeLong) {
		return errUnpooled
	}
	if !c.isCopy(parts) {
		return declinef("a string that is now appended as it is would be copied twice")
	}
	var text string
	if len(parts) == 1 && (parts[0].kind == strconvPart || parts[0].kind == timePart) {
		// Even AppendInt takes two steps, for the sign and the digits.
		text = c.appended(c.stackRoom(parts), parts[0])
	} else if stmt, ok := c.operandsMovableUp(call, parts); ok && len(parts) > 1 {
		text = c.buildBefore(stmt, c.stackRoom(parts), parts)
	} else {
		return declinef("other code could see the steps by which %s grows", c.brief(call.Args[0]))
	}
	dst := c.text(call.Args[0])
	if c.info.Types[call.Args[0]].IsNil() {
		dst = "[]" + c.builtin("byte") + "(nil)"
	}
	c.replace(call, c.builtin("append")+"("+dst+", "+text+"...)")
	c.describef("build the text for %s on the stack", c.brief(call.Args[0]))
	return nil
}

// operandsMovableUp returns the statement of a call, if the parts' operands
// change nothing and can be evaluated just before it.
func (u unit) operandsMovableUp(call *ast.CallExpr, parts []part) (cursor, bool) {
	stmt, ok := statementOf(u.cursorOf(call))
	return stmt, ok && u.pure(call.Args[0]) && !slices.ContainsFunc(parts, func(p part) bool {
		if p.operand == nil {
			return false
		}
		at := u.cursorOf(p.operand)
		if u.mayAlias(p) || p.code != u.text(p.operand) {
			at = at.Parent() // which reads the bytes, or calls the method
		}
		_, movable := u.movableUp(at)
		return !movable || !u.pure(p.operand)
	})
}

// asksCapacity reports whether a mention of a slice depends on its capacity,
// other than to append to itself.
func (u unit) asksCapacity(use cursor) bool {
	return role(use) != edge.AssignStmt_Lhs && u.selfAppend(use.Parent().Parent().Node()) == nil && u.fateOf(use).extended != nil
}
