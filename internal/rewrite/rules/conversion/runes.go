package conversion

import (
	"go/types"

	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// convertRune handles string(r). An ASCII rune is its own encoding, and the runtime
// has a table of all strings of one byte.
func convertRune(c *rewrite.Change) error {
	operand, ok := c.Conversion(c.At.Node())
	if !ok || !types.Identical(c.Info.TypeOf(syntax.ExprAt(c.At)), types.Typ[types.String]) || c.Info.Types[operand].Value != nil || c.TypeVaries(operand) {
		return rewrite.ErrNoMatch
	}
	text := c.Text(operand)
	if types.Identical(c.Info.TypeOf(operand), types.Typ[types.Byte]) {
		text = c.Builtin("rune") + "(" + text + ")"
	} else if !types.Identical(c.Info.TypeOf(operand), types.Typ[types.Rune]) {
		return rewrite.ErrNoMatch
	}
	// As the argument of a call, the operand is read before any later call.
	if later := c.LaterAction(c.At); later != nil && c.Effects(operand) != 0 {
		return rewrite.Declinef("%s could change %s", c.Brief(later), c.Brief(operand))
	}
	c.Describef("convert an ASCII character without allocating")
	c.Replace(c.At.Node(), c.Helper("NAME is string(r), but allocates nothing for ASCII.", `func NAME(r rune) string {
		if 0 <= r && r < `+c.Std("unicode/utf8", "RuneSelf")+` {
			return string([]byte{byte(r)})
		}
		return string(r)
	}`, "runeString", "runeToString")+"("+text+")")
	return nil
}
