package explain

import (
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/sample"
)

// rareRate is the share of ops below which the collector, the scheduler or a
// cache that fills at random can account for a site.
const rareRate = 0.05

// A growth is how some allocations grew from the short run to the full one.
type growth struct {
	early, count, bytes int64
	// chance is set for allocations that hang on the timing of the runtime.
	chance bool
	upkeep bool
}

// steadyPart returns the allocations of a site that grow with the number of
// ops. Set-up and the loop may share a site, so each line of the workload's own
// function is judged apart.
func steadyPart(stacks []*stack, w *sample.Window, procs int) (count, bytes int64) {
	byRoot := map[result.Frame]*growth{}
	for _, s := range stacks {
		g := byRoot[s.root()]
		if g == nil {
			g = &growth{chance: s.entry == ownWork || s.entry == goStatement || s.pool >= 0, upkeep: s.poolUpkeep()}
			byRoot[s.root()] = g
		}
		g.early += s.Early
		g.count += s.Count
		g.bytes += s.Bytes
	}
	for _, g := range byRoot {
		if g.steady(w, procs) {
			count += g.count
			bytes += g.bytes
		}
	}
	return count, bytes
}

func (g *growth) steady(w *sample.Window, procs int) bool {
	n, count := float64(w.N), float64(g.count)
	// Each collection empties the pools, which then rebuild their tables and
	// perhaps a value for each P.
	byCollections := count <= 4*float64(max(procs, 1))*float64(w.Collections+1)
	rare := count/n < rareRate
	switch {
	case g.upkeep && byCollections, rare && (byCollections || g.chance):
		return false
	case w.EarlyN == 0:
		// With no second run to compare, chance must show on every op.
		return !g.chance || w.N > 1 && count >= n
	case g.chance && count < n && count <= 4*float64(max(procs, 1)):
		return false
	case g.early == 0:
		// The short run would have met a common allocation, but for bad luck.
		return count/n*float64(w.EarlyN) < 3 && g.count > 1 || !rare && g.count > 2
	}
	// At least half of the growth that a constant rate would give.
	return float64(g.count-g.early) >= count*(1-float64(w.EarlyN)/n)/2
}
