package advice

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

var variableSize = &Cause{
	Name:  result.VariableSize,
	Title: "its size is not a constant, and was too big for the stack at run time",
	Text: "A stack frame has a fixed size. For a slice of variable size the compiler sets 32 bytes aside, and uses the heap " +
		"for more, though nothing escapes. Start from a constant capacity that fits most inputs.",
	Example: stackBuffer,
	reason:  variableSizeReason,
	advise:  adviseVariableSize,
}

func variableSizeReason(d *diagnosis) string {
	return fmt.Sprintf("It does not escape, but its size is not a constant. The compiler keeps only %d bytes on the stack for such a slice%s.",
		explain.SmallBuffer, measuredSizes(d, ", and it needed "))
}

func adviseVariableSize(d *diagnosis) advice {
	size := argument(d.At, len(arguments(d.At))-1).Brief()
	how := fmt.Sprintf("reslice it to the length that is needed. Use make only when %s is larger", size)
	if stmt, ok := d.At.Parent().Node().(*ast.AssignStmt); ok && stmt.Tok == token.ASSIGN && len(conditionsOf(d.At)) > 0 {
		how = "keep this make for what is larger. If there is such a buffer already, raise it to that size"
	}
	if a := adviseStackBuffer(d, d.At, d.Op.Allocates, how); a.exists() && outcomeOfSite(d).temporary() {
		return a
	}
	return adviseEscape(d)
}

// adviseStackBuffer is for a slice that does not escape, if its sizes fit on the stack.
func adviseStackBuffer(d *diagnosis, made source.Syntax, slice types.Type, how string) advice {
	const roomy, roomyInRecursion = 8 << 10, 512
	size, needed := max(made.File.Pkg.Sizeof(source.Elem(slice)), d.ElemSize, 1), d.MaxSize
	if d.Life != nil && d.Life.Sizes != nil {
		needed = d.Life.Sizes.Max * size
	}
	if needed > roomy || needed > roomyInRecursion && d.Recursive() {
		return advice{}
	}
	capacity := max(64/size, 4)
	for capacity*size < needed {
		capacity *= 2
	}
	return stackBuffer.on(within(made, nameOf(made)), localType(d, slice), fmt.Sprint(capacity), how)
}
