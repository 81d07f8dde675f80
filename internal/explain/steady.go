package explain

import (
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// rareRate is the share of ops below which the collector, the scheduler or a
// cache that fills at random can account for a site.
const rareRate = 0.05

// A judge tells the allocations of a window that grow with the number of ops
// from set-up and noise.
type judge struct {
	*sample.Window
	procs int64
	// emptied counts the collections that emptied pools.
	emptied int64
	// refills counts the pool misses that collections account for.
	refills int64
	bytes   int64 // of the whole window
}

// A growth is how some allocations grew from the short run to the full one.
type growth struct {
	first               *stack
	early, count, bytes int64
}

func newJudge(t *Tally, procs int) *judge {
	j := &judge{Window: t.window, procs: int64(max(procs, 1))}
	if !j.PoolsKept {
		j.emptied = j.Collections
	}
	for _, site := range t.sites {
		for _, g := range growths(site.stacks) {
			if j.bytes += g.bytes; j.isRefill(g) {
				j.refills += g.count
			}
		}
	}
	return j
}

// growths keeps the lines of the workload's own function apart, since its
// set-up and its loop may share a site.
func growths(stacks []*stack) map[result.Frame]*growth {
	byRoot := map[result.Frame]*growth{}
	for _, s := range stacks {
		g := byRoot[s.root()]
		if g == nil {
			g = &growth{first: s}
			byRoot[s.root()] = g
		}
		g.early += s.Early
		g.count += s.Count
		g.bytes += s.Bytes
	}
	return byRoot
}

// steadyPart returns the steady allocations of a site.
func (j *judge) steadyPart(stacks []*stack) (count, bytes int64) {
	for _, g := range growths(stacks) {
		if !j.isNoise(g) && j.grows(g) {
			count += g.count
			bytes += g.bytes
		}
	}
	return count, bytes
}

// isRefill reports whether pool misses are no more than first use and the
// collections explain. A value that is never put back misses on every op.
func (j *judge) isRefill(g *growth) bool {
	return !j.PoolsKept && g.first.pool >= 0 && !g.first.poolUpkeep() && g.count < int64(j.N) && g.count <= j.emptied+4*j.procs
}

func (j *judge) isNoise(g *growth) bool {
	s, everyOp := g.first, g.count >= int64(j.N)
	// After each collection, pools rebuild their tables, and perhaps a value for each P.
	byCollections := g.count <= 4*j.procs*(j.emptied+1)
	rare := float64(g.count) < rareRate*float64(j.N)
	refilled := j.emptied > 0 && !everyOp
	switch {
	case s.Type == "runtime.sudog":
		return true // these drift between the caches of the Ps
	case s.entry == goStatement, s.entry == ownWork:
		return !everyOp || j.N == 1
	case s.poolUpkeep():
		return byCollections
	case s.pool >= 0:
		// Goroutines also need more values whenever more of them overlap than before.
		return j.isRefill(g) || j.N == 1 || rare && (byCollections || g.early == 0) || g.count == 1
	case refilled && g.count <= 8*j.refills && (s.entry == growSlice || growingBuffer(s.via()) != ""):
		return true // a pool's new buffer grows to size again
	case refilled && rare && g.count <= 2*j.refills && 2*g.bytes < j.bytes:
		// A pool's new value makes its parts. What takes most of the bytes is the
		// cause of the collections, and not their effect.
		return true
	}
	// Something may be made once for each P.
	return rare && g.early == 0 && g.count <= 4*j.procs
}

func (j *judge) grows(g *growth) bool {
	n, early, count := float64(j.N), float64(j.EarlyN), float64(g.count)
	switch {
	case j.EarlyN == 0:
		return true // there is no second run to say otherwise
	case g.early == 0:
		// What happens on one op in many can miss the short run.
		return count/n*early < 3 && g.count > 1 || count >= rareRate*n && g.count > 2
	}
	// At least half of the growth that a constant rate would give.
	return float64(g.count-g.early) >= count*(1-early/n)/2
}
