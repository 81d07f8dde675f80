package rewrite

import (
	"fmt"
	"go/types"
	"strings"
)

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

func (p part) isNumber() bool {
	return p.kind == hexPart || p.kind == strconvPart && p.verb != "Bool" && p.verb != "Quote"
}
