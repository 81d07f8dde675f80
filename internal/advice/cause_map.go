package advice

import (
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

var mapGrowth = &Cause{
	Name:  result.Map,
	Title: "a map was made or grew",
	Text: "A map of up to 8 entries that does not escape lies on the stack. Any other has tables on the heap, which are " +
		"replaced as it grows. Give a size hint, reuse the map with clear, or use an array or a slice.",
	Before: `func distinct(s string) int {
	seen := map[byte]bool{}
	for i := range len(s) {
		seen[s[i]] = true
	}
	return len(seen)
}`,
	After: `func distinct(s string) (n int) {
	var seen [256]bool
	for i := range len(s) {
		if !seen[s[i]] {
			seen[s[i]] = true
			n++
		}
	}
	return n
}`,
	Call:   "distinct(text)",
	reason: mapReason,
	advise: adviseMap,
}

func mapReason(d *diagnosis) string {
	switch {
	case opKind(d) == operation.MapInsert:
		return d.Origin.Grown.Brief() + " had no room for another entry, so it grew."
	case len(d.Paths) > 0:
		return "The map escapes, so it is made on the heap, with the table for its entries."
	case d.Op != nil:
		return "The map does not escape, but only a table of up to 8 entries can lie on the stack."
	}
	return "A map was made or grew."
}

func adviseMap(d *diagnosis) remedy {
	switch {
	case d.Op.Kind == operation.MakeMap && constantLiteral(d.Op.Syntax):
		return suggest(result.Hoist, "The entries are constants. If nothing changes the map, make it once, at package level, or use a switch.")
	case d.Op.Kind == operation.MakeMap:
		return suggest(result.FastPath, "Make the map only when its first entry comes, or reuse one with clear. For a few entries, a slice is cheaper.")
	}
	return reserving(d, adviseSizeHint)
}

func adviseSizeHint(d *diagnosis, howMuch string) remedy {
	switch size := d.Origin.Reservation(); {
	case size.Exists():
		return suggest(result.Preallocate, "The size hint of %s does not cover this%s. Raise it, or reuse one map with clear. Up to 8 entries, the first insert makes the table.", size.Brief(), howMuch)
	case tripCount(d) != "":
		return suggest(result.Preallocate, "Give the map its size when it is made: make(%s, %s).", d.Type, tripCount(d))
	default:
		return suggest(result.Preallocate, "Make %s with a size hint%s, or reuse one map with clear.", d.Origin.Grown.Brief(), howMuch)
	}
}
