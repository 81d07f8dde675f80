package cli

import (
	"errors"
	"flag"
	"slices"

	"github.com/unheap/unheap/internal/render/text"
	"github.com/unheap/unheap/internal/result"
)

const costManual = `

With -cost it then runs each workload again without the recorder, under a CPU profile and an execution trace, to show the time per op, the CPU spent allocating and collecting, the hottest lines, and the collector's cycles and pauses.`

func declareCost(flags *flag.FlagSet) *bool {
	return flags.Bool("cost", false, "run again to see what the allocations cost in CPU and garbage collection")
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
