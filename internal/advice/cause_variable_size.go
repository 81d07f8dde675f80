package advice

import (
	"fmt"
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

var variableSize = &Cause{
	Name:  result.VariableSize,
	Title: "its size is not a constant, and was too big for the stack at run time",
	Text: "A stack frame has a fixed size. For a slice of variable size the compiler sets 32 bytes aside, and uses the heap " +
		"for more, though nothing escapes. Start from a constant capacity that fits most inputs.",
	Before: `func checksum(s string) byte {
	scratch := make([]byte, len(s))
	copy(scratch, s)
	slices.Sort(scratch)
	return scratch[0]
}`,
	After: `func checksum(s string) byte {
	scratch := append(make([]byte, 0, 128), s...)
	slices.Sort(scratch)
	return scratch[0]
}`,
	Call:   "checksum(text)",
	reason: variableSizeReason,
	advise: adviseVariableSize,
}

func variableSizeReason(d *diagnosis) string {
	return fmt.Sprintf("It does not escape, but its size is not a constant. The compiler keeps only %d bytes on the stack for such a slice%s.",
		explain.SmallBuffer, measuredSizes(d, ", and it needed "))
}

func adviseVariableSize(d *diagnosis) remedy {
	call := d.Op.Node().(*ast.CallExpr)
	size := d.Op.File.Brief(call.Args[len(call.Args)-1])
	const roomy = 8 << 10
	if d.MaxSize > roomy {
		return suggest(result.ReuseBuffer, "It is too big for the stack. Keep one buffer for reuse, in a longer-lived struct or a sync.Pool, or work in smaller pieces.").with(poolExample(localType(d), 2*d.MaxSize/max(d.ElemSize, 1)))
	}
	capacity := max(64/max(d.ElemSize, 1), 4)
	for capacity*max(d.ElemSize, 1) < d.MaxSize {
		capacity *= 2
	}
	if stmt, ok := d.Op.Parent().Node().(*ast.AssignStmt); ok && stmt.Tok == token.ASSIGN && len(d.Op.Loops()) == 0 && d.Op.Statement().Up().Edge() != edge.FuncDecl_Body {
		return suggest(result.StackBuffer, "If this is the fallback for a buffer on the stack, raise that buffer's size to %d. If not, give it one.", capacity)
	}
	return suggest(result.StackBuffer, "Start from a constant capacity, such as make(%s, 0, %d), which stays on the stack, and allocate only when %s is larger.", d.Type, capacity, size)
}
