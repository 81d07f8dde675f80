package cli

import (
	"errors"
	"flag"
	"slices"

	"github.com/unheap/unheap/internal/render/text"
	"github.com/unheap/unheap/internal/result"
)

const costManual = `

With -cost it also takes a CPU profile and an execution trace, to show the time per op, the CPU spent allocating and collecting, the hottest lines, and the collector's cycles and pauses. For that a benchmark runs again, without the recorder. A program runs only once.`

func declareCost(flags *flag.FlagSet) *bool {
	return flags.Bool("cost", false, "show what the allocations cost in CPU and garbage collection")
}

// checkOrder refuses an order that there will be no figures for.
func (v *viewFlags) checkOrder(cost bool) error {
	if v.Order.Name == text.CPUOrder && !cost {
		return errors.New("-sort cpu needs a measurement made with -cost; add that, or sort by allocs or bytes")
	}
	return nil
}

func hasCost(r *result.Result) bool {
	return slices.ContainsFunc(r.Workloads, func(w *result.Workload) bool { return w.Cost != nil })
}
