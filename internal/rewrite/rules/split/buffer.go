package split

import (
	"fmt"
	"go/ast"

	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// maxParts of strings take 128 bytes of the stack.
const maxParts = 8

// splitOnStack handles any other use of parts that stay in their function. The helper
// gives the same parts, with no spare capacity, and scans the text twice at most.
func splitOnStack(c *rewrite.Change) error {
	sp, ok := findSplitting(c)
	if !ok || sp.pkg != "strings" || c.Site.MinSize > 16*maxParts || sp.cuttable(c.Package) != nil || c.AliasingOf(c.At).Escapes() != nil {
		return rewrite.ErrNoMatch
	}
	room, limit := int64(maxParts), "-1"
	if sp.limit > 0 {
		room, limit = min(sp.limit, room), c.Text(sp.call.Args[2])
	}
	// One array would serve every round of a loop, so the compiler would not put it on the stack.
	if lhs, ok := syntax.AssignedTo(c.At); ok && c.Local(lhs) != nil && syntax.Repeats(c.At, c.Local(lhs).Pos()) || syntax.Is[*ast.GoStmt](c.At.Parent().Node()) {
		return rewrite.ErrNoMatch
	}
	name := c.Helper("NAME is strings.SplitN, for a separator that is not empty. It uses buf if the parts fit.", `func NAME(buf []string, s, sep string, n int) []string {
		for i, rest := 0, s; i < len(buf); i++ {
			end := `+c.Std("strings", "Index")+`(rest, sep)
			if end < 0 || i+1 == n {
				buf[i] = rest
				return buf[: i+1 : i+1]
			}
			buf[i], rest = rest[:end], rest[end+len(sep):]
		}
		return `+c.Std("strings", "SplitN")+`(s, sep, n)
	}`, "splitInto")
	c.Describef("keep the parts on the stack")
	c.Replace(sp.call, fmt.Sprintf("%s(%s([]%s, %d), %s, %s)", name, c.Builtin("make"), c.Builtin("string"), room, c.ArgumentList(sp.s, sp.sep), limit))
	return c.KeepsCapacity(c.At)
}
