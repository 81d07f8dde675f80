package compare

import (
	"math"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// Resolution returns the smallest change in allocations per op that n ops can
// show. A few stray allocations stay below it, and from 20 ops up one op in
// ten is above it.
func Resolution(n int) float64 {
	ops := float64(max(n, 1))
	return max(min(max(5/ops, 0.005), 0.05), min(1.5/ops, 0.5))
}

// noise returns how far one key's allocations per op can differ between two
// runs of the same code.
func noise(before, after *Entry, n int) float64 {
	ops := float64(max(n, 1))
	if before.repeated || after.repeated {
		return max(0.5/ops, 0.001) + 2*max(before.slack, after.slack)
	}
	shared := min(before.AllocsPerOp, after.AllocsPerOp)
	whole := func(e *Entry) bool {
		return math.Abs(e.AllocsPerOp-math.Round(e.AllocsPerOp)) <= min(max(1.5/ops, 0.001), 0.02)
	}
	bound := Resolution(n)
	// A site that allocates a whole number of times per op does so every time.
	// Any other may depend on chance, as a map's growth does on its hash seed,
	// and gets four standard deviations of a Poisson count.
	if !whole(before) || before.varies || after.varies || n < 100 && !whole(after) {
		bound += 4 * math.Sqrt(shared/ops)
	}
	// Pools and the runtime refill as often as the collector happens to run. The
	// allowance for that still lets one op in ten show.
	return bound + min(max(before.jitter, after.jitter), max(0.09-max(Resolution(n), 0.05), 0)+shared/2) + max(before.refills, after.refills)
}

// isDeterministic reports whether a workload did nothing but gain a whole number of
// allocations on each of many ops, which noise does not do.
func isDeterministic(c *result.Change) bool {
	steady := slices.DeleteFunc(slices.Clone(c.Sites), func(s *result.SiteChange) bool { return !s.Steady || s.Outcome == result.Moved })
	return !c.Kind.IsCalls() && c.After.N >= 100 && len(steady) > 0 && !slices.ContainsFunc(steady, func(s *result.SiteChange) bool {
		return !s.Rose() || delta(s) != math.Round(delta(s))
	})
}

// isSchedulers reports whether a site fills one of the scheduler's caches,
// which drift between threads however long a workload runs. A new goroutine on
// every op is no such drift, but a leak.
func isSchedulers(s *result.Site, kind result.Kind) bool {
	return s.Type == "runtime.sudog" || s.Type == "goroutine" && (s.AllocsPerOp < 0.9 || !kind.HasOps())
}

// levelsOff reports whether a site can be one slice or map that doubles now and
// then. Whether that looks steady hangs on where the doublings fall.
func levelsOff(s *result.Site) bool {
	const doublings = 64
	// A slice grows by a quarter at least, so all its arrays take five times the last.
	oneSlice := s.Cause == result.AppendGrowth && s.Bytes <= 6*s.MaxSize
	return (s.Cause == result.Map || oneSlice) && s.Count <= doublings && s.AllocsPerOp < 0.05
}

// collections returns how often per op a collection emptied w's pools, each of
// which then rebuilds its table.
func collections(w *result.Workload) float64 {
	var most float64
	for _, s := range w.Sites {
		if s.Cause == result.PoolMiss && s.Type == "[]sync.poolLocal" && s.Count > 1 {
			most = max(most, s.AllocsPerOp)
		}
	}
	return most
}

// isPools reports whether a pool miss is the pool's own bookkeeping, and no value.
func isPools(s *result.Site) bool {
	return len(s.Via) > 0 && strings.HasPrefix(s.Via[len(s.Via)-1].Function, "sync.(*") && !strings.HasSuffix(s.Via[len(s.Via)-1].Function, ".Get")
}

func isGrowth(s *result.Site) bool {
	return s.Cause == result.AppendGrowth || s.Cause == result.Map ||
		s.Cause == result.Library && (s.ElemSize > 0 || strings.HasPrefix(s.Type, "[]"))
}

// allowForRefills marks what a pool's refills can account for: the values that
// collections cost it, and the growth to its working size of each of those, and
// of the first value on each processor.
func (l *Summary) allowForRefills(w *result.Workload) {
	const growthSteps = 8
	lost := collections(w)
	var missed, firstUse float64
	for _, s := range w.Sites {
		switch {
		case s.Cause != result.PoolMiss:
		case s.Steady:
			missed = max(missed, min(s.AllocsPerOp, lost))
		case !isPools(s):
			firstUse = max(firstUse, s.AllocsPerOp)
		}
	}
	for _, e := range l.Entries {
		for _, s := range e.sites {
			switch {
			case s.Count%int64(w.N) == 0:
			case s.Cause == result.PoolMiss:
				e.refills += min(s.AllocsPerOp, missed)
			case isGrowth(s) && s.AllocsPerOp <= growthSteps*firstUse:
				e.refills += s.AllocsPerOp
			case isGrowth(s):
				e.refills += min(s.AllocsPerOp, growthSteps*missed)
			}
		}
	}
}

// Refilled returns the packages in which a benchmark's pools missed often enough
// to blur its counts, or to be an excuse for something else.
func Refilled(results ...*result.Result) []string {
	var packages []string
	for _, r := range results {
		for _, w := range r.Workloads {
			if w.Kind == result.Benchmark && hasPoolNoise(w) && !slices.Contains(packages, w.Package) {
				packages = append(packages, w.Package)
			}
		}
	}
	return packages
}

func hasPoolNoise(w *result.Workload) bool {
	const fewBytes = 16
	excused := w.AllocsPerOp-w.SteadyAllocsPerOp > Resolution(w.N) || w.BytesPerOp-w.SteadyBytesPerOp > fewBytes
	return collections(w) > 0.001 || excused && slices.ContainsFunc(w.Sites, func(s *result.Site) bool { return s.Cause == result.PoolMiss })
}

// Unconfirmed returns the packages in which a workload fails for what may be
// noise, and which are therefore worth measuring again after so many reruns.
func Unconfirmed(d *result.Diff, reruns int) []string {
	const enough = 2
	var packages []string
	for _, c := range d.Changes {
		if reruns < enough && c.Failed() && c.After != nil && !isDeterministic(c) && !slices.Contains(packages, c.Package) {
			packages = append(packages, c.Package)
		}
	}
	return packages
}

// Jitters reports whether a site's count follows the collector, as the refills
// of pools and the runtime's own needs do.
func Jitters(s *result.Site) bool { return s.Cause == result.PoolMiss || s.Cause == result.Runtime }
