package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// A Retention is what piles up in a workload, on one side of a comparison.
type Retention struct {
	// Unknown says why the rest is empty, if it is not known.
	Unknown string
	// Leaks holds what grows, by key.
	Leaks map[string]*result.LeakChange
	// Kept holds the bytes at which sites are known to level off.
	Kept map[string]int64

	ops int
	// sites has one for each key, and unreached the keys whose life is not known.
	sites     map[string]*result.Site
	unreached map[string]bool
}

// retentionOf reads the lives of a workload, which may be nil.
func retentionOf(w *result.Workload) *Retention {
	switch {
	case w == nil || w.Status != result.OK:
		return &Retention{Unknown: "it was not measured"}
	case w.Lives == nil:
		return &Retention{Unknown: "lives were not measured"}
	case !w.Lives.Measured():
		return &Retention{Unknown: w.Lives.Missing}
	}
	r := &Retention{
		Leaks: map[string]*result.LeakChange{}, Kept: map[string]int64{},
		ops: w.Lives.Ops, sites: map[string]*result.Site{}, unreached: map[string]bool{},
	}
	for _, s := range w.Sites {
		// What the scheduler keeps for a goroutine shows as that goroutine.
		if s.Type != "runtime.sudog" && s.Type != "goroutine" && s.Cause != result.Runtime {
			r.addSite(s)
		}
	}
	for key := range r.Leaks {
		delete(r.unreached, key)
	}
	for _, g := range w.Lives.Goroutines {
		key := result.ShortName(g.StartedAt.Function) + goStatement + result.ShortName(g.WaitsAt.Function)
		l := r.leak(key)
		if l.Goroutines == nil {
			l.Goroutines, l.HeldBy = &g, g.State
		}
		l.AliveBytes += g.StackBytes
		l.RetainedBytesPerOp += g.PerOp * float64(g.StackBytes) / float64(max(g.Count, 1))
	}
	return r
}

// goStatement joins the functions in which goroutines start and wait, as their key.
const goStatement = ": goroutine in "

func (r *Retention) leak(key string) *result.LeakChange {
	if r.Leaks[key] == nil {
		r.Leaks[key] = &result.LeakChange{Key: key, Ops: r.ops}
	}
	return r.Leaks[key]
}

func (r *Retention) addSite(s *result.Site) {
	r.sites[s.Key] = cmp.Or(r.sites[s.Key], s)
	if s.Life == nil {
		if s.Steady {
			r.unreached[s.Key] = true
		}
		return
	}
	var alive int64
	for _, h := range s.Life.Holders {
		alive += h.Bytes
	}
	if !s.Life.Grows() {
		r.Kept[s.Key] += alive
		return
	}
	l := r.leak(s.Key)
	if l.Site == nil || s.Life.RetainedBytesPerOp > l.Site.Life.RetainedBytesPerOp {
		site := *s
		site.Stacks = nil
		l.Site, l.HeldBy = &site, s.Life.HeldBy
	}
	l.RetainedBytesPerOp, l.AliveBytes = l.RetainedBytesPerOp+s.Life.RetainedBytesPerOp, l.AliveBytes+alive
}

// candidates returns copies of the leaks in order of key, and then the sites that
// may be leaks for all that is known, whose outcome says so.
func (r *Retention) candidates() (all []*result.LeakChange) {
	for _, key := range slices.Sorted(maps.Keys(r.Leaks)) {
		all = append(all, new(*r.Leaks[key]))
	}
	for _, key := range slices.Sorted(maps.Keys(r.unreached)) {
		site := *r.sites[key]
		site.Stacks = nil
		all = append(all, &result.LeakChange{Key: key, Outcome: result.LeakUnknown, Site: &site})
	}
	return all
}

// pairLeaks finds the earlier self of each later leak that has one, and returns the
// earlier ones that are left. The holder comes before the key, since a like
// expression that is added renumbers the keys of a function.
func pairLeaks(olds, nows []*result.LeakChange, before, after *Retention) (earlier map[*result.LeakChange]*result.LeakChange, left []*result.LeakChange) {
	sameKey := func(old, now *result.LeakChange) bool { return old.Key == now.Key }
	sameHolder := func(old, now *result.LeakChange) bool { return old.HeldBy != "" && old.HeldBy == now.HeldBy }
	unchanged := func(old, now *result.LeakChange) bool { return sameKey(old, now) && old.HeldBy == now.HeldBy }
	renamed := func(old, now *result.LeakChange) bool {
		return after.sites[old.Key] == nil && before.sites[now.Key] == nil && mayBeSameLeak(old, now)
	}
	earlier, left = map[*result.LeakChange]*result.LeakChange{}, slices.Clone(olds)
	for _, same := range []func(old, now *result.LeakChange) bool{unchanged, sameHolder, sameKey, renamed} {
		for _, now := range nows {
			if earlier[now] != nil {
				continue
			}
			if like := slices.DeleteFunc(slices.Clone(left), func(old *result.LeakChange) bool { return !same(old, now) }); len(like) > 0 {
				earlier[now] = slices.MaxFunc(like, func(a, b *result.LeakChange) int {
					return cmp.Compare(likeness(a.Key, now.Key), likeness(b.Key, now.Key))
				})
				left = slices.DeleteFunc(left, func(old *result.LeakChange) bool { return old == earlier[now] })
			}
		}
	}
	// One statement may have become several that feed the same holder, or several one.
	for _, now := range nows {
		for _, old := range olds {
			if now.Site != nil && sameHolder(old, now) && after.Leaks[old.Key] == nil && before.Leaks[now.Key] == nil {
				earlier[now] = cmp.Or(earlier[now], old)
				left = slices.DeleteFunc(left, func(other *result.LeakChange) bool { return other == old })
			}
		}
	}
	return earlier, left
}

// mayBeSameLeak is mayBeSame for leaks. Of a budget's, only the key and the holder can tell.
func mayBeSameLeak(old, now *result.LeakChange) bool {
	if old.Site != nil && now.Site != nil {
		return mayBeSame(old.Site, now.Site)
	}
	oldFunction, oldExpr, _ := strings.Cut(old.Key, ": ")
	function, expr, _ := strings.Cut(now.Key, ": ")
	return strings.Contains(old.Key, goStatement) == (now.Goroutines != nil) &&
		(result.ShortName(oldFunction) == result.ShortName(function) || oldExpr == expr || likeness(oldExpr+old.HeldBy, expr+now.HeldBy) > 0.6)
}

// SameRetained reports whether two rates of growth may be one. That of a slice or a
// map that doubles can be off by a factor of two either way.
func SameRetained(a, b float64) bool { return max(a, b) <= 4*min(a, b) }

// SameKept reports whether two runs may have filled a cache to the same bytes.
func SameKept(a, b float64) bool { return max(a, b) <= 1.25*min(a, b) }
