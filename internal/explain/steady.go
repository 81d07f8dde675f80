package explain

import (
	"slices"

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

// SteadyBelow returns the sites of a filled workload that allocate steadily in or below
// a function, with that part of their figures. runsIn picks its frames, given their file.
func (t *Tally) SteadyBelow(w *result.Workload, runsIn func(path string, f result.Frame) bool) (below []result.SiteRate) {
	classifier := t.classifier(w.Procs)
	for _, site := range w.Sites {
		var stacks []*stack
		for _, raw := range t.stacks[site] {
			s := t.explainer.split(raw)
			if slices.ContainsFunc(s.frames, func(f *frame) bool { return f.location != nil && runsIn(f.location.Path, f.Frame) }) {
				stacks = append(stacks, s)
			}
		}
		if count, bytes := steadyPart(classifier, stacks); count > 0 && site.Steady {
			below = append(below, result.SiteRate{Site: site, Rate: result.Rate{AllocsPerOp: float64(count) / float64(w.N), BytesPerOp: float64(bytes) / float64(w.N)}})
		}
	}
	return below
}
