package budget

import (
	"slices"

	"github.com/unheap/unheap/internal/result"
)

// covered returns the part of a workload that its entry answers for. Format 1
// took some rare sites for set-up or noise, so there the lack of such a site
// does not say that it was absent.
func (b *Budget) covered(w *result.Workload) *result.Workload {
	e := b.find(w.ID)
	if b.Format > 1 || e == nil || e.Allocs == nil {
		return w
	}
	const perProc, growths, rare, strays, parts = 4, 64, 20, 200, 8
	n := int64(w.N)
	omitted := func(s *result.Site) bool {
		count, few := s.SteadyCount, s.SteadyCount <= max(perProc*int64(w.Procs), n/strays)
		if !s.Steady || e.Sites[e.short(s.Key)] > 0 || count >= n {
			return false
		}
		if count*rare >= n {
			return few && s.Cause == result.PoolMiss
		}
		return few || s.Cause == result.PoolMiss || s.Cause == result.AppendGrowth && count <= growths || w.Kind == result.AllocsPerRun
	}
	var misses int64
	for _, s := range w.Sites {
		if s.Cause == result.PoolMiss && omitted(s) {
			misses += s.SteadyCount
		}
	}
	part := *w
	part.Sites = slices.DeleteFunc(slices.Clone(w.Sites), func(s *result.Site) bool {
		return omitted(s) || s.Steady && e.Sites[e.short(s.Key)] == 0 && s.SteadyCount <= min(parts*misses, n-1)
	})
	return &part
}
