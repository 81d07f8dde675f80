package budget

import (
	"slices"

	"github.com/unheap/unheap/internal/result"
)

// covered returns the part of a workload that its entry answers for. Format 1
// took a few allocations for set-up wherever they fell, so there the lack of
// such a site does not say that it was absent.
func (b *Budget) covered(w *result.Workload) *result.Workload {
	e := b.find(w.ID)
	if b.Format > 1 || e == nil || e.Allocs == nil {
		return w
	}
	const perProc, growths, rare = 4, 64, 20
	part := *w
	part.Sites = slices.DeleteFunc(slices.Clone(w.Sites), func(s *result.Site) bool {
		few, seldom := s.SteadyCount <= perProc*int64(w.Procs), s.SteadyCount*rare < int64(w.N)
		return s.Steady && e.Sites[e.short(s.Key)] == 0 && s.SteadyCount < int64(w.N) &&
			(few && (seldom || s.Cause == result.PoolMiss) || seldom && s.Cause == result.AppendGrowth && s.Count <= growths)
	})
	return &part
}
