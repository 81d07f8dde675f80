package advice

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/result"
)

var mapGrowth = &Cause{
	Name:  result.Map,
	Title: "a map was made or grew",
	Text: "A map of up to 8 entries that does not escape lies on the stack. Any other has tables on the heap, which are " +
		"replaced as it grows. Give a size hint, reuse the map with clear, or use an array or a slice.",
	Example: reuseInLoop,
	reason:  mapReason,
	advise:  adviseMap,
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

func adviseMap(d *diagnosis) advice {
	if d.Op.Kind == operation.MapInsert {
		return adviseGrowth(d)
	}
	o := outcomeOfSite(d)
	if a := cmp.Or(adviseConstant(d), adviseLazyMap(d), adviseReuse(d, scratchOfSite(d), o)); a.exists() {
		return a
	}
	if o.handedBack() && o.extent != isLent && o.returnedAs(source.Is[*types.Map]) && (d.Life == nil || d.Life.Kind != result.LifeKept) {
		return fillIn.on(within(o.returns[0].Operand, "the result"), o.returners(), localType(d, d.Op.Allocates), "That saves only for a caller that reuses the map.")
	}
	return whyNotReused(d, "the map", o)
}

// adviseLazyMap is for a small map that stays empty. Its first entry would have made its table.
func adviseLazyMap(d *diagnosis) advice {
	const firstTable = 8
	lit, _ := d.At.Node().(*ast.CompositeLit)
	if lit == nil && argument(d.At, 1).Exists() && uint64(source.ConstantInt(d.At.Info(), argument(d.At, 1).Node().(ast.Expr))) > firstTable ||
		lit != nil && len(lit.Elts) > 0 || !d.Steady || slices.ContainsFunc(d.Siblings, func(other *diagnosis) bool {
		return other.Steady && other.Place != d.Place && other.Kinds&operation.MapInsert != 0 && (other.Op == nil ||
			other.Op.Kind == operation.MapInsert && source.TypeName(source.Under(other.Op.Allocates)) == source.TypeName(source.Under(d.Op.Allocates)))
	}) {
		return advice{}
	}
	return makeLazily.on("", localType(d, d.Op.Allocates))
}
