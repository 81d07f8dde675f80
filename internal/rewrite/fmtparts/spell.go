package fmtparts

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// CallAround returns the call at the site, or the call that the site is a
// boxed argument of, if it is one that accepts says yes to.
func CallAround(c *rewrite.Change, accepts func(call syntax.Cursor) bool) (syntax.Cursor, bool) {
	if syntax.Is[*ast.CallExpr](c.At.Node()) && accepts(c.At) {
		return c.At, true
	}
	arg := syntax.Outer(c.At)
	return arg.Parent(), arg.ParentEdgeKind() == edge.CallExpr_Args && accepts(arg.Parent())
}

// NameArrays puts each array that cannot be sliced, such as the result of
// sha256.Sum256, in a variable.
func NameArrays(c *rewrite.Change, parts []Part) {
	for i, p := range parts {
		if p.Kind != HexPart || !syntax.Is[*types.Array](c.Under(p.Operand)) || c.Info.Types[p.Operand].Addressable() || p.Code != c.Text(p.Operand) {
			continue
		}
		stmt, ok := c.MovableUp(c.CursorOf(p.Operand))
		if !ok {
			c.Fail(rewrite.Declinef("%s needs a variable, and cannot be evaluated earlier", c.Brief(p.Operand)))
			return
		}
		parts[i].Code = c.Fresh("sum", "digest")
		c.InsertBefore(stmt, parts[i].Code+" := "+p.Code)
	}
}

// Converted returns a part's operand as the predeclared type with the given name.
func Converted(c *rewrite.Change, p Part, name string) string {
	if p.Kind == StringPart && p.As == name || types.Identical(types.Default(c.Info.TypeOf(p.Operand)), types.Universe.Lookup(name).Type()) {
		return p.Code
	}
	return c.Builtin(name) + "(" + p.Code + ")"
}

// AsBytes returns the operand of a HexPart as a slice.
func AsBytes(c *rewrite.Change, p Part) string {
	switch t := c.Under(p.Operand); {
	case syntax.Is[*types.Array](t):
		return syntax.Parenthesize(p.Code, token.HighestPrec) + "[:]"
	case syntax.IsBasic(t, types.IsString):
		return "[]" + c.Builtin("byte") + "(" + p.Code + ")"
	}
	return p.Code
}

func AsString(c *rewrite.Change, p Part) string {
	switch p.Kind {
	case LiteralPart:
		return quoteText(p.Literal)
	case StringPart, BytesPart:
		return Converted(c, p, "string")
	case RunePart:
		return c.Builtin("string") + "(" + Converted(c, p, "rune") + ")"
	case TimePart:
		return p.Code + ".Format(" + p.More + ")"
	case HexPart:
		return c.Std("encoding/hex", "EncodeToString") + "(" + AsBytes(c, p) + ")"
	}
	basic, _ := c.Under(p.Operand).(*types.Basic)
	switch {
	case p.Verb == "Int" && p.More == ", 10" && (syntax.FitsInt32(basic) || basic.Kind() == types.Int):
		return c.Std("strconv", "Itoa") + "(" + Converted(c, p, "int") + ")"
	case p.Verb == "Quote":
		return c.Std("strconv", "Quote") + "(" + Converted(c, p, p.As) + ")"
	}
	return c.Std("strconv", "Format"+p.Verb) + "(" + Converted(c, p, p.As) + p.More + ")"
}

// quoteText spells a string in the form that needs the fewest escapes.
func quoteText(s string) string {
	if strings.ContainsAny(s, `"\`) && !strings.Contains(s, "\t") && strconv.CanBackquote(s) {
		return "`" + s + "`"
	}
	return strconv.Quote(s)
}

// appenderRE matches the functions that appended calls.
var appenderRE = regexp.MustCompile(`^(strconv|encoding/hex|\(time\.Time\))\.Append`)

// IsScratch reports whether v is only ever used as in b.Write(f(v[:0], x)).
func IsScratch(c *rewrite.Change, v *types.Var) bool {
	return syntax.Is[*types.Array](v.Type()) && !slices.ContainsFunc(c.Uses(v), func(use syntax.Cursor) bool {
		format := use.Parent().Parent()
		name := c.Callee(format.Parent().Node())
		return c.Text(use.Parent().Node()) != v.Name()+"[:0]" || c.Captured(use, v) || !appenderRE.MatchString(c.Callee(format.Node())) ||
			name != "(*strings.Builder).Write" && name != "(*bytes.Buffer).Write"
	})
}
