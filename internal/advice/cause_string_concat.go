package advice

import (
	"fmt"
	"go/ast"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

var stringConcat = &Cause{
	Name:  result.StringConcat,
	Title: "strings were joined",
	Text: "Each + expression copies its parts into a new string, which is on the heap if it escapes or is longer than 32 bytes. " +
		"In a loop, += copies everything again on each round.",
	Before: `func join(words []string) (line string) {
	for _, word := range words {
		line += word
	}
	return line
}`,
	After: `func join(words []string) string {
	return strings.Join(words, "")
}`,
	Call:   "join(words)",
	reason: concatReason,
	advise: adviseConcat,
}

func concatReason(d *diagnosis) string {
	return sentences("Strings cannot change, so joining them copies the parts into a new one.", stackBufferReason(d))
}

// stackBufferReason explains a string or slice that has a small stack buffer.
func stackBufferReason(d *diagnosis) string {
	switch {
	case len(d.Paths) > 0:
		if p := d.Paths[0]; p.InLibrary() {
			return "The result escapes: " + pathReason(p)
		}
		return "The result escapes, so it goes on the heap."
	case d.Op != nil && (!d.Measured || d.MaxSize > explain.SmallBuffer):
		return fmt.Sprintf("The result does not escape, but only %d bytes fit on the stack%s.", explain.SmallBuffer, measuredSizes(d, ", and it needed "))
	}
	return ""
}

func adviseConcat(d *diagnosis) remedy {
	stmt, accumulates := d.Op.Node().(*ast.AssignStmt)
	switch fn := receivingFunc(d); {
	case accumulates && len(d.Op.Loops()) > 0:
		return suggest(result.FmtToAppend, "Each round copies all of %s again. Write the parts to a strings.Builder, and take its String once.", d.Op.File.Brief(stmt.Lhs[0]))
	case accumulates:
		return suggest(result.FmtToAppend, "Join all the parts in one expression, or write them to a strings.Builder, so that there is one copy and not one for each step.")
	case fn != nil && strings.HasPrefix(fn.Name(), "Write"):
		return suggest(result.DropIntermediate, "Write the parts one after another, in place of joining them first.")
	case d.Op.Outer().Edge() == edge.IndexExpr_Index:
		return suggest(result.DropIntermediate, "Key the map by a struct of the parts, which needs no copy.")
	case len(d.Paths) == 0:
		return suggest(result.StackBuffer, "Append the parts to a byte slice with a constant capacity, which stays on the stack, or use them without joining.")
	case d.Paths[0].Cause == result.Returned:
		return suggest(result.AppendAPI, "A new string needs one allocation. For callers that only write it out, add a form of %s that appends to their buffer.", explain.BaseName(d.Function)).with(appendExample(d))
	default:
		return suggest(result.FastPath, "Keep the parts, and join them only when the whole is asked for.")
	}
}
