package explain

import (
	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/result"
)

// classifier returns what tells the tally's steady allocations from the rest.
func (t *Tally) classifier(procs int) *compare.Classifier {
	var all []compare.Series
	for _, site := range t.sites {
		all = append(all, seriesOf(site.stacks)...)
	}
	w := t.window
	return compare.NewClassifier(compare.Run{
		N: w.N, EarlyN: w.EarlyN, Procs: procs, Collections: w.Collections, PoolsKept: w.PoolsKept, Goroutines: w.Goroutines, Repeated: w.Repeated,
	}, all)
}

// steadyPart returns the steady allocations of a site.
func steadyPart(c *compare.Classifier, stacks []*stack) (count, bytes int64) {
	for _, s := range seriesOf(stacks) {
		if c.Steady(s) {
			count, bytes = count+s.Count, bytes+s.Bytes
		}
	}
	return count, bytes
}

// seriesOf keeps the lines of the workload's own function apart, since its
// set-up and its loop may share a site.
func seriesOf(stacks []*stack) (all []compare.Series) {
	byRoot := map[result.Frame]int{}
	for _, s := range stacks {
		i, seen := byRoot[s.root()]
		if !seen {
			i, byRoot[s.root()] = len(all), len(all)
			all = append(all, compare.Series{
				Once: s.Once, Sudog: s.Type == "runtime.sudog", Runtime: s.entry == goStatement || s.entry == runtimeInternal,
				PoolMiss: s.pool >= 0 && !s.poolUpkeep(), PoolUpkeep: s.poolUpkeep(),
				Growth: s.entry == growSlice || growingBuffer(s.via()) != "",
			})
		}
		all[i].Early += s.Early
		all[i].Count += s.Count
		all[i].ByClock += s.ByClock
		all[i].Bytes += s.Bytes
	}
	return all
}
