package appendinplace

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/fmtparts"
)

// writes returns the calls that write parts to a builder or buffer, in place
// of the statement stmt.
func writes(c *rewrite.Change, to string, parts []fmtparts.Part, stmt syntax.Cursor) []string {
	fmtparts.NameArrays(c, parts)
	var lines []string
	for _, p := range parts {
		var method, arg string
		switch {
		case isOneByte(p):
			method, arg = "WriteByte", strconv.QuoteRune(rune(p.Literal[0]))
		case p.Kind == fmtparts.BytesPart:
			method, arg = "Write", p.Code
		case p.Kind == fmtparts.RunePart:
			method, arg = "WriteRune", fmtparts.Converted(c, p, "rune")
			if _, ok := c.Under(p.Operand).(*types.Basic); ok && !c.Allows("go1.18") && !syntax.IsBasic(c.Under(p.Operand), types.IsUnsigned) {
				method, arg = "WriteString", fmtparts.AsString(c, p) // WriteRune once mistook negative runes
			}
		case p.Kind == fmtparts.StrconvPart && p.Verb != "Bool", p.Kind == fmtparts.TimePart, p.Kind == fmtparts.HexPart && c.Allows("go1.22"):
			method, arg = "Write", appended(c, scratch(c, stmt)+"[:0]", p)
		default:
			method, arg = "WriteString", fmtparts.AsString(c, p)
		}
		lines = append(lines, to+"."+method+"("+arg+")")
	}
	return lines
}

func isOneByte(p fmtparts.Part) bool {
	return p.Kind == fmtparts.LiteralPart && len(p.Literal) == 1 && p.Literal[0] < utf8.RuneSelf
}

// appended returns an expression that appends a part to the byte slice dst.
func appended(c *rewrite.Change, dst string, p fmtparts.Part) string {
	switch {
	case isOneByte(p):
		return c.Builtin("append") + "(" + dst + ", " + strconv.QuoteRune(rune(p.Literal[0])) + ")"
	case p.Kind == fmtparts.StrconvPart:
		return c.Std("strconv", "Append"+p.Verb) + "(" + dst + ", " + fmtparts.Converted(c, p, p.As) + p.More + ")"
	case p.Kind == fmtparts.HexPart && c.Allows("go1.22"):
		return c.Std("encoding/hex", "AppendEncode") + "(" + dst + ", " + fmtparts.AsBytes(c, p) + ")"
	case p.Kind == fmtparts.TimePart:
		return p.Code + ".AppendFormat(" + dst + ", " + p.More + ")"
	case p.Kind == fmtparts.BytesPart:
		return c.Builtin("append") + "(" + dst + ", " + p.Code + "...)"
	}
	return c.Builtin("append") + "(" + dst + ", " + fmtparts.AsString(c, p) + "...)"
}

// scratch returns an array on the stack in which stmt can format one value.
// All writes of a function share one, since each is done with it at once.
func scratch(c *rewrite.Change, stmt syntax.Cursor) string {
	if c.ScratchName != "" {
		return c.ScratchName
	}
	fn := syntax.FuncOf(stmt)
	for at, id := range syntax.Nodes[*ast.Ident](fn) {
		v, ok := c.Info.Defs[id].(*types.Var)
		if ok && strings.HasPrefix(v.Name(), "scratch") && syntax.FuncOf(at) == fn && c.Lookup(v.Name(), stmt.Node().Pos()) == v && fmtparts.IsScratch(c, v) {
			c.ScratchName = v.Name()
			return v.Name()
		}
	}
	for at := range stmt.Enclosing() {
		if at.ParentEdgeKind() == edge.BlockStmt_List && at.Parent().Parent() == fn {
			c.ScratchName = c.Fresh("scratch")
			c.InsertBefore(at, "var "+c.ScratchName+" [64]"+c.Builtin("byte"))
		}
	}
	return c.ScratchName
}

// appendAround returns the append(p, s...) whose string holds the site.
func appendAround(c *rewrite.Change) (*ast.CallExpr, bool) {
	for at := range c.At.Enclosing() {
		if syntax.Is[ast.Stmt](at.Node()) {
			break
		}
		if kind, i := at.ParentEdge(); kind == edge.CallExpr_Args && i == 1 && c.Callee(at.Parent().Node()) == "append" {
			call := at.Parent().Node().(*ast.CallExpr)
			return call, call.Ellipsis != token.NoPos && syntax.IsBasic(c.Under(call.Args[1]), types.IsString) && types.Identical(c.Info.TypeOf(call), syntax.ByteSlice)
		}
	}
	return nil, false
}

// partsAppended returns the append, or the call of fmt.Append and its like, that
// the site makes text for.
func partsAppended(c *rewrite.Change) (*ast.CallExpr, []fmtparts.Part) {
	if call, ok := appendAround(c); ok {
		return call, fmtparts.PartsOf(c.Package, call.Args[1])
	}
	at, ok := fmtparts.CallAround(c, func(call syntax.Cursor) bool { return strings.HasPrefix(c.Callee(call.Node()), "fmt.Append") })
	if !ok || at == c.At || syntax.RunsLater(at) {
		return nil, nil
	}
	call := at.Node().(*ast.CallExpr)
	style, _ := c.PrintStyle(call, "Append")
	if parts, err := fmtparts.Printed(c.Package, call, style, 1); err == nil && (c.Info.Types[call.Args[0]].IsNil() || types.Identical(c.Info.TypeOf(call.Args[0]), syntax.ByteSlice)) {
		return call, parts
	}
	return nil, nil
}

func appendInParts(c *rewrite.Change) error {
	call, parts := partsAppended(c)
	if len(parts) == 0 || len(parts) > maxWrites || !removes(c, parts) {
		return rewrite.ErrNoMatch
	}
	if err := fmtparts.InOrder(c.Package, append(parts, fmtparts.NewPart(c.Package, fmtparts.BytesPart, call.Args[0]))); err != nil {
		return err
	}
	dst, first := c.Text(call.Args[0]), parts[0]
	c.Describef("append straight to %s", c.Brief(call.Args[0]))
	// Several appends grow a slice by other steps than one does, and may write
	// to an array that one would have left.
	switch unseen := hidesCapacity(c.Package, call); {
	case len(parts) == 1 && (first.Verb == "Uint" || first.Verb == "Int" && (unseen || c.IsLength(first.Operand))):
		if c.Effects(call.Args[0]) != 0 && !c.Pure(first.Operand) {
			return rewrite.Declinef("%s could change %s", c.Brief(first.Operand), dst)
		}
		c.Replace(call, appended(c, dst, first))
	case unseen:
		fmtparts.NameArrays(c, parts)
		var lines []string
		for _, p := range parts {
			lines = append(lines, dst+" = "+appended(c, dst, p))
		}
		c.Expand(c.CursorOf(call).Parent().Node(), lines...)
	default:
		return appendOnce(c, call, parts)
	}
	return nil
}

// hidesCapacity reports whether a call is all of "v = append(v, ...)", and no code
// can tell the capacity of v.
func hidesCapacity(p facts.Package, call *ast.CallExpr) bool {
	v, stmt := p.Local(call.Args[0]), p.CursorOf(call).Parent()
	return p.SelfAppend(stmt.Node()) == call && syntax.InBlock(stmt) && p.Unshared(v) && p.AliasingOf(p.Definition(v)).Returned == nil &&
		!slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool { return asksCapacity(p, use) }) && !p.RefersTo(call.Args[1], v)
}

// appendOnce builds the text on the stack, and appends it in one step.
func appendOnce(c *rewrite.Change, call *ast.CallExpr, parts []fmtparts.Part) error {
	if c.Callee(call) != "append" && slices.ContainsFunc(parts, func(p fmtparts.Part) bool { return mayBeLong(c.Package, p) }) {
		return errUnpooled
	}
	if !isCopy(c.Package, parts) {
		return rewrite.Declinef("a string that is now appended as it is would be copied twice")
	}
	var text string
	if len(parts) == 1 && (parts[0].Kind == fmtparts.StrconvPart || parts[0].Kind == fmtparts.TimePart) {
		// Even AppendInt takes two steps, for the sign and the digits.
		text = appended(c, stackRoom(c, parts), parts[0])
	} else if stmt, ok := operandsMovableUp(c.Package, call, parts); ok && len(parts) > 1 {
		text = buildBefore(c, stmt, stackRoom(c, parts), parts)
	} else {
		return rewrite.Declinef("other code could see the steps by which %s grows", c.Brief(call.Args[0]))
	}
	dst := c.Text(call.Args[0])
	if c.Info.Types[call.Args[0]].IsNil() {
		dst = "[]" + c.Builtin("byte") + "(nil)"
	}
	c.Replace(call, c.Builtin("append")+"("+dst+", "+text+"...)")
	c.Describef("build the text for %s on the stack", c.Brief(call.Args[0]))
	return nil
}

// operandsMovableUp returns the statement of a call, if the parts' operands
// change nothing and can be evaluated just before it.
func operandsMovableUp(pkg facts.Package, call *ast.CallExpr, parts []fmtparts.Part) (syntax.Cursor, bool) {
	stmt, ok := syntax.StatementOf(pkg.CursorOf(call))
	return stmt, ok && pkg.Pure(call.Args[0]) && !slices.ContainsFunc(parts, func(p fmtparts.Part) bool {
		if p.Operand == nil {
			return false
		}
		at := pkg.CursorOf(p.Operand)
		if mayAlias(pkg, p) || p.Code != pkg.Text(p.Operand) {
			at = at.Parent() // which reads the bytes, or calls the method
		}
		_, movable := pkg.MovableUp(at)
		return !movable || !pkg.Pure(p.Operand)
	})
}

// asksCapacity reports whether a mention of a slice depends on its capacity,
// other than to append to itself.
func asksCapacity(p facts.Package, use syntax.Cursor) bool {
	return use.ParentEdgeKind() != edge.AssignStmt_Lhs && p.SelfAppend(use.Parent().Parent().Node()) == nil && p.AliasingOf(use).Extended != nil
}

// stackRoom returns an empty slice that is likely to hold the parts.
func stackRoom(c *rewrite.Change, parts []fmtparts.Part) string {
	size := 0
	for _, p := range parts {
		size += len(p.Literal)
		if p.Kind == fmtparts.HexPart || p.Kind == fmtparts.StrconvPart && p.Verb != "Bool" && p.Verb != "Quote" {
			size += 8 // for a number
		}
		if p.Operand != nil && c.Info.Types[p.Operand].Value == nil && !syntax.IsBasic(c.Under(p.Operand), types.IsNumeric|types.IsBoolean) {
			size += 64
		}
	}
	capacity := 64
	if size > capacity {
		capacity = 128
	}
	return fmt.Sprintf("%s([]%s, 0, %d)", c.Builtin("make"), c.Builtin("byte"), capacity)
}

// buildBefore appends the parts to an empty slice before a statement, and
// returns the variable that holds them.
func buildBefore(c *rewrite.Change, stmt syntax.Cursor, empty string, parts []fmtparts.Part) string {
	fmtparts.NameArrays(c, parts)
	buf := c.Fresh("buf", "text")
	lines := []string{buf + " := " + empty}
	for _, p := range parts {
		lines = append(lines, buf+" = "+appended(c, buf, p))
	}
	c.InsertBefore(stmt, strings.Join(lines, "\n"))
	return buf
}
