package advice

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

// blamedPath returns the path that is the reason for the allocation, or nil if
// the operation or its size is.
func blamedPath(d *diagnosis) *explain.EscapePath {
	if len(d.Paths) > 0 && (d.Cause == d.Paths[0].Cause || d.Cause == result.Boxed) {
		return d.Paths[0]
	}
	return nil
}

func escapeReason(d *diagnosis) string {
	if p := blamedPath(d); p != nil {
		return sentences(closureReason(d), pathReason(p))
	}
	return closureReason(d)
}

// adviseEscape advises on memory that would lie on the stack if it did not escape.
func adviseEscape(d *diagnosis) remedy {
	switch fn := explain.Callee(d.At); {
	case d.Op.Kind == operation.Variadic:
		return suggest(result.DropIntermediate, "This is the slice of trailing arguments. Call a form with fixed parameters, or have the callee copy the elements that it keeps, and not the slice.")
	case fn != nil && fn.FullName() == "errors.New" && hasConstantArgs(d), constantLiteral(d.At) && strings.HasSuffix(d.Type, "Error"):
		return suggest(result.Hoist, "The error is always the same. Declare it once, at package level, and return that.")
	case d.Op.Kind == operation.SliceLiteral && constantLiteral(d.Op.Syntax):
		return suggest(result.Hoist, "The elements are constants. If nothing writes to the slice, declare it once, at package level.")
	}
	// Start with the path that is hardest to close. A call through an interface
	// is beside the point if the value is meant to outlive its function.
	i := slices.IndexFunc(d.Paths, func(p *explain.EscapePath) bool {
		return (p.Cause == result.Returned || p.Cause == result.Stored) && !p.InLibrary() && !p.InBlock()
	})
	p, advise := d.Paths[max(i, 0)], adviseStored
	switch p.Cause {
	case result.InterfaceCall:
		advise = adviseInterfaceCall
	case result.Returned:
		advise = adviseReturned
	}
	r := advise(d, p)
	if i > 0 {
		r.text = fmt.Sprintf("Start with line %d, where it is %s. %s", p.Because.Line, p.Cause, r.text)
	}
	return r
}

func isBuffer(d *diagnosis) bool {
	return d.Op.Kind == operation.MakeSlice || source.Is[*types.Array](d.Op.Allocates)
}

// isRecursiveType reports whether the type points to its own kind, as a node does.
func isRecursiveType(d *diagnosis) bool {
	fields, ok := source.Under(d.Op.Allocates).(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
		return strings.TrimLeft(source.TypeName(field.Type()), "[]*") == d.Type
	})
}

// whereToKeep suggests where to keep memory for reuse.
func whereToKeep(d *diagnosis) string {
	if len(d.At.Loops()) > 0 {
		return "declare it before the loop"
	}
	if fn := d.At.File.FuncAround(d.At.Cursor); fn != nil && fn.Signature() != nil {
		if recv := fn.Signature().Recv(); recv != nil && source.Is[*types.Pointer](recv.Type()) {
			return fmt.Sprintf("keep it in a field of %s, if one goroutine uses that at a time", strings.TrimPrefix(source.TypeName(recv.Type()), "*"))
		}
	}
	return "let the caller pass it in, or keep it in a sync.Pool"
}
