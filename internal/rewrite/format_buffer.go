package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// formatInBuffer handles text with several numbers, or a padded one. Each
// would be a string of its own in a concatenation.
func formatInBuffer(c *change) error {
	at, parts, wrap := c.textWithNumbers()
	if countNumbers(parts) < 2 && !slices.ContainsFunc(parts, part.isPadded) || len(parts) > maxWrites {
		return ErrNoMatch
	}
	stmt, ok := c.movableUp(at)
	if !ok || c.inOrder(parts) != nil {
		return ErrNoMatch
	}
	buf := c.buildBefore(stmt, c.stackRoom(parts), parts)
	text := c.builtin("string") + "(" + buf + ")"
	if wrap {
		text = c.std("errors", "New") + "(" + text + ")"
	}
	c.replace(at.Node(), text)
	c.describef("build the text in a buffer on the stack")
	return nil
}

func countNumbers(parts []part) (n int) {
	for _, p := range parts {
		if p.isNumber() {
			n++
		}
	}
	return n
}

// stackRoom returns an empty slice that is likely to hold the parts.
func (c *change) stackRoom(parts []part) string {
	size := 8 * countNumbers(parts)
	for _, p := range parts {
		size += len(p.literal)
		if p.operand != nil && c.info.Types[p.operand].Value == nil && !isBasic(c.under(p.operand), types.IsNumeric|types.IsBoolean) {
			size += 64
		}
	}
	capacity := 64
	if size > capacity {
		capacity = 128
	}
	return fmt.Sprintf("%s([]%s, 0, %d)", c.builtin("make"), c.builtin("byte"), capacity)
}

// buildBefore appends the parts to an empty slice before a statement, and
// returns the variable that holds them.
func (c *change) buildBefore(stmt cursor, empty string, parts []part) string {
	c.nameArrays(parts)
	buf := c.fresh("buf", "text")
	lines := []string{buf + " := " + empty}
	for _, p := range parts {
		lines = append(lines, buf+" = "+c.appended(buf, p))
	}
	c.insertBefore(stmt, strings.Join(lines, "\n"))
	return buf
}

// textWithNumbers returns the call of fmt, or the concatenation, that the site
// is a number of. Only a number that was measured to allocate is worth the
// longer code, unless it is padded, for which there is no shorter.
func (c *change) textWithNumbers() (at cursor, parts []part, isError bool) {
	if at, ok := c.printCall(); ok {
		parts, isError, err := c.partsPrinted(at.Node().(*ast.CallExpr))
		if err != nil || !slices.ContainsFunc(parts, func(p part) bool { return p.isPadded() || p.isNumber() && p.operand == c.at.Node() }) {
			return at, nil, false
		}
		return at, parts, isError
	}
	call, ok := c.at.Node().(*ast.CallExpr)
	if !ok {
		return at, nil, false
	}
	if p, ok := c.callPart(call); !ok || !p.isNumber() {
		return at, nil, false
	}
	for at = c.at; ; at = at.Parent() {
		if sum, ok := at.Parent().Node().(*ast.BinaryExpr); !ok || sum.Op != token.ADD {
			return at, c.partsOf(at.Node().(ast.Expr)), false
		}
	}
}

func (p part) isPadded() bool { return p.verb == padded }

func (p part) isNumber() bool {
	return p.kind == hexPart || p.kind == strconvPart && p.verb != "Bool" && p.verb != "Quote"
}

// paddingHelper returns the name of a function that appends an int64 or a
// uint64 with leading zeros.
func (c *change) paddingHelper(p part) string {
	as, name, format, sign := p.as, "appendPaddedUint", "AppendUint", ""
	if as == "int64" {
		name, format = "appendPadded", "AppendInt"
		sign = "if n < 0 {\ndst, digits, width = append(dst, '-'), digits[1:], width-1\n}\n"
	}
	with, capitals := "leading zeros", ""
	if p.upper {
		name, with = name+"Upper", "capital digits and leading zeros"
		capitals = "for i, d := range digits {\nif d >= 'a' {\ndigits[i] = d - 'a' + 'A'\n}\n}\n"
	}
	for _, predeclared := range []string{"append", "len", "byte", "int", as} {
		c.builtin(predeclared)
	}
	return c.helper("NAME appends n with "+with+", so that it takes at least width bytes.",
		"func NAME(dst []byte, n "+as+", base, width int) []byte {\nvar space [20]byte\n"+
			"digits := "+c.std("strconv", format)+"(space[:0], n, base)\n"+sign+capitals+
			"for i := len(digits); i < width; i++ {\ndst = append(dst, '0')\n}\nreturn append(dst, digits...)\n}", name)
}
