package advice

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/result"
)

var appendGrowth = &Cause{
	Name:  result.AppendGrowth,
	Title: "append ran out of capacity",
	Text: "A full slice is copied to a new array, about twice as large. The place to change is where the slice was made, " +
		"which unheap shows with the capacities that it reached.",
	Before: `func squares(n int) (all []int) {
	for i := range n {
		all = append(all, i*i)
	}
	return all
}`,
	After: `func squares(n int) []int {
	all := make([]int, 0, n)
	for i := range n {
		all = append(all, i*i)
	}
	return all
}`,
	Call:   "numbers = squares(len(text))",
	reason: growthReason,
	advise: func(d *diagnosis) remedy { return reserving(d, adviseGrowth) },
}

func growthReason(d *diagnosis) string {
	name := "The slice"
	if d.Origin.Grown.Exists() {
		name = d.Origin.Grown.Brief()
	}
	switch {
	case !d.Measured:
		return "When " + name + " is full, append copies it to a new, larger array."
	case d.MovedAt > 0:
		return fmt.Sprintf("append built %s in a small buffer on the stack, and it was copied to the heap where it escapes, on line %d.", name, d.MovedAt)
	case d.ElemSize > 0 && d.MaxSize > 0:
		return fmt.Sprintf("%s had no room left, so append moved it to a new array, for %s.", name, capacities(d))
	}
	return name + " had no room left, so append moved it to a new array."
}

// capacities gives the capacities that a slice was allocated with.
func capacities(d *diagnosis) string {
	least, most := d.MinSize/d.ElemSize, d.MaxSize/d.ElemSize
	unit := "elements"
	if d.Type == "[]byte" {
		unit = "bytes"
	}
	switch {
	case most == 1:
		return "one " + strings.TrimSuffix(unit, "s")
	case least == most:
		return fmt.Sprint(most, " ", unit)
	}
	d.ReasonHasSizes = true
	return fmt.Sprint(least, " to ", most, " ", unit)
}

func adviseGrowth(d *diagnosis, howMuch string) remedy {
	name := d.Origin.Grown.Brief()
	_, isField := d.Origin.Grown.Node().(*ast.SelectorExpr)
	switch size := d.Origin.Reservation(); {
	case size.Exists():
		return suggest(result.Preallocate, "The reservation of %s is too small%s. Raise it there: the append is not at fault.", size.Brief(), howMuch)
	case tripCount(d) != "":
		return suggest(result.Preallocate, "Reserve room before the loop: make(%s, 0, %s).", d.Type, tripCount(d))
	case isField:
		return suggest(result.ReuseBuffer, "Reserve room for %s when its owner is made%s. If the owner can be reused, keep the array with %[1]s[:0].", name, howMuch)
	default:
		return suggest(result.Preallocate, "Make %s with the capacity that it will need%s, or append to a slice that is reused.", name, howMuch)
	}
}

// tripCount returns the number of rounds of the one loop that lies between
// where a container is made and where it grows, or "".
func tripCount(d *diagnosis) string {
	loops := d.Op.Loops()
	if !d.Origin.At.Exists() || d.Origin.At.Function() != d.Op.Function() || len(loops) != len(d.Origin.At.Loops())+1 {
		return ""
	}
	if call, ok := d.Op.Node().(*ast.CallExpr); ok && (len(call.Args) != 2 || call.Ellipsis.IsValid()) {
		return ""
	}
	switch loop := loops[0].Node().(type) {
	case *ast.RangeStmt:
		over := d.Op.Info().TypeOf(loop.X)
		if _, computed := loop.X.(*ast.CallExpr); computed || source.Is[*types.Signature](over) || source.Is[*types.Chan](over) {
			return ""
		} else if source.Is[*types.Basic](over) && !source.IsString(over) {
			return d.Op.File.Brief(loop.X)
		}
		return "len(" + d.Op.File.Brief(loop.X) + ")"
	case *ast.ForStmt:
		_, counts := loop.Post.(*ast.IncDecStmt)
		if cond, ok := loop.Cond.(*ast.BinaryExpr); ok && counts && cond.Op == token.LSS {
			return d.Op.File.Brief(cond.Y)
		}
	}
	return ""
}
