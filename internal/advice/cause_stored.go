package advice

import (
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

var stored = &Cause{
	Name:  result.Stored,
	Title: "a reference is written to a global, a heap object or an outer loop's variable",
	Text: "The heap may not point into a stack. The compiler does not track where a pointer or a slice leads, " +
		"so a reference that is stored through one escapes, even if the object behind it is local. Store the value instead.",
	Before: `type cursor struct{ last *image.Point }

func (c *cursor) move(x, y int) {
	c.last = &image.Point{X: x, Y: y}
}`,
	After: `type cursor struct{ last image.Point }

func (c *cursor) move(x, y int) {
	c.last = image.Point{X: x, Y: y}
}`,
	Call:   "at.move(1, 2)",
	reason: escapeReason,
	advise: adviseEscape,
}

func adviseStored(d *diagnosis, p *explain.EscapePath) remedy {
	last := p.Steps.Last()
	switch cheaper := adviseCheaperCall(d, p); {
	case cheaper.exists():
		return cheaper
	case p.InLibrary():
		return suggest(result.ReuseBuffer, "%s needs it on the heap, so reuse one %s: %s.", target(p.Blamed), d.Type, whereToKeep(d))
	case last.Move == flow.Recurse:
		return suggest(result.ByValue, "Pass it by value, or declare it at the top of the function, outside any loop or closure.")
	case last.Move == flow.StoreOuterLoop:
		return suggest(result.ByValue, "Keep a copy of the value, or its index, in %s in place of a pointer, or declare the value before the loop.", target(last))
	case isBuffer(d) || d.Op.Kind == operation.SliceLiteral:
		return suggest(result.ReuseBuffer, "If %s holds a slice from an earlier use, reuse its array. Many small slices can also be cut from one large one.", target(last))
	case last.Move == flow.Panic:
		return suggest(result.Hoist, "Panic with a package-level value, or report the failure as a result.")
	case source.IsInterface(last.Operand.Destination(0)) || source.IsInterface(last.Operand.Type()) || last.Indirect || isRecursiveType(d):
		return suggest(result.Pool, "Each %s lives on in %s. Cut many from one slice if they die together, or reuse them.", d.Type, target(last))
	case last.Move == flow.Append || last.Move == flow.StoreMap:
		return suggest(result.ByValue, "Hold %s by value in %s, or point into one slice of them that is made at once.", d.Type, target(last))
	default:
		return suggest(result.ByValue, "Hold the %s by value in %s, or overwrite the one that is there.", d.Type, target(last))
	}
}
