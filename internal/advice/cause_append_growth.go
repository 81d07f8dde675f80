package advice

import (
	"fmt"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

var appendGrowth = &Cause{
	Name:  result.AppendGrowth,
	Title: "append ran out of capacity",
	Text: "A full slice is copied to a new array, about twice as large. The place to change is where the slice was made, " +
		"which unheap shows with the capacities that it reached.",
	Example: reserve,
	reason:  growthReason,
	advise:  adviseGrowth,
}

func growthReason(d *diagnosis) string {
	name := "The slice"
	if d.Origin.Grown.Exists() {
		name = d.Origin.Grown.Brief()
	}
	switch {
	case d.Origin.Cut.Exists():
		return fmt.Sprintf("%s gives up the capacity before the elements that it keeps, so %s runs out again and again, and append moves it to a new array.", d.Origin.Cut.Brief(), name)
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
