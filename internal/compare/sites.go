package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/unheap/unheap/internal/result"
)

// Ledgers compares two sides of one workload. It also returns the rise in
// allocations per op, over the keys that changed by more than noise. The
// outcome follows that sum, so renaming or moving an allocation changes nothing.
func Ledgers(id result.ID, before, after *Ledger) (*result.Change, float64) {
	c := &result.Change{ID: id, Outcome: result.Same, Before: &before.Totals, After: &after.Totals, Sites: []*result.SiteChange{}}
	n := min(before.Totals.N, after.Totals.N)
	before = before.withKeysOf(after)
	for _, key := range keys(before.Entries, after.Entries) {
		old, now := before.entry(key), after.entry(key)
		if math.Abs(now.AllocsPerOp-old.AllocsPerOp) > noise(old, now, n) {
			c.Sites = append(c.Sites, siteChange(key, old, now, id.Kind.HasOps()))
		}
	}
	c.Sites = pairMoves(c.Sites, before, after, n)
	noteTwins(c.Sites, before, after)

	var rise, doubt float64
	var rose, fell bool
	for _, s := range c.Sites {
		if s.Outcome == result.Moved {
			continue
		}
		rise += delta(s)
		rose, fell = rose || s.Rose(), fell || !s.Rose()
		if old := before.entry(s.Key); !s.Rose() {
			doubt = max(doubt, noise(old, old, n))
		}
	}
	switch {
	// What left one key may have come to others, and taken its noise along.
	case rose && fell && math.Abs(rise) <= doubt:
		rise = 0
	case rise > 0:
		c.Outcome = result.More
	case rise < 0:
		c.Outcome = result.Fewer
	}
	if before.code != nil {
		c.Sites = append(c.Sites, setUpChanges(before, after)...)
	}
	slices.SortStableFunc(c.Sites, func(a, b *result.SiteChange) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(delta(b), delta(a)))
	})
	return c, rise
}

func delta(s *result.SiteChange) float64 { return s.After.AllocsPerOp - s.Before.AllocsPerOp }

func rank(s *result.SiteChange) int {
	switch {
	case s.Outcome == result.Moved:
		return 2
	case !s.Steady:
		return 1
	}
	return 0
}

func keys(a, b map[string]*Entry) []string {
	all := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(all)
	return slices.Compact(all)
}

func siteChange(key string, before, after *Entry, steady bool) *result.SiteChange {
	s := &result.SiteChange{Key: key, Steady: steady, Before: before.Rate, After: after.Rate, Site: after.standout(before)}
	switch {
	case after.AllocsPerOp == 0:
		s.Outcome, s.Site = result.Gone, before.standout(after)
	case before.AllocsPerOp == 0:
		s.Outcome = result.New
	case after.AllocsPerOp > before.AllocsPerOp:
		s.Outcome = result.More
	default:
		s.Outcome = result.Fewer
	}
	return s
}

// standout returns a copy of the site of e that other accounts for least.
func (e *Entry) standout(other *Entry) *result.Site {
	if len(e.sites) == 0 {
		return nil
	}
	site := *slices.MaxFunc(e.sites, func(a, b *result.Site) int {
		for _, alike := range likenesses {
			excess := func(s *result.Site) float64 { return e.rateLike(s, alike) - other.rateLike(s, alike) }
			// Sums of fractions differ in their last digits.
			if d := excess(a) - excess(b); math.Abs(d) > 1e-9 {
				return cmp.Compare(d, 0)
			}
		}
		return 0
	})
	site.Stacks = nil
	return &site
}

// likenesses run from coarse to fine, since another version of Go or of a
// library has other lines, and may have other functions.
var likenesses = []func(a, b *result.Site) bool{
	func(a, b *result.Site) bool { return a.Type == b.Type },
	func(a, b *result.Site) bool {
		return a.Type == b.Type && slices.EqualFunc(a.Via, b.Via, func(f, g result.Frame) bool { return f.Function == g.Function })
	},
	func(a, b *result.Site) bool {
		return a.Type == b.Type && a.Cause == b.Cause && slices.Equal(a.Via, b.Via)
	},
}

func (e *Entry) rateLike(s *result.Site, alike func(a, b *result.Site) bool) (rate float64) {
	for _, o := range e.sites {
		if alike(s, o) {
			rate += o.AllocsPerOp
		}
	}
	return rate
}

// setUpChanges returns the sites outside the steady state that only one side
// has. They never count toward the outcome.
func setUpChanges(before, after *Ledger) []*result.SiteChange {
	var changes []*result.SiteChange
	for _, key := range keys(before.once, after.once) {
		old, now := before.once[key], after.once[key]
		if old != nil && now != nil || before.Entries[key] != nil || after.Entries[key] != nil {
			continue
		}
		if e := cmp.Or(old, now); e.jitter == 0 && e.sites[0].File != "" {
			changes = append(changes, siteChange(key, cmp.Or(old, new(Entry)), cmp.Or(now, new(Entry)), false))
		}
	}
	return changes
}

// Largest returns the n keys that allocate most, as sites that did not change.
func (l *Ledger) Largest(n int, byBytes, steady bool) []*result.SiteChange {
	var all []*result.SiteChange
	for _, key := range keys(l.Entries, nil) {
		e := l.Entries[key]
		all = append(all, &result.SiteChange{
			Key: key, Outcome: result.Same, Steady: steady, Before: e.Rate, After: e.Rate, Site: e.standout(new(Entry)),
		})
	}
	slices.SortStableFunc(all, func(a, b *result.SiteChange) int {
		if byBytes {
			return cmp.Compare(b.After.BytesPerOp, a.After.BytesPerOp)
		}
		return cmp.Compare(b.After.AllocsPerOp, a.After.AllocsPerOp)
	})
	return all[:min(n, len(all))]
}
