package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/unheap/unheap/internal/result"
)

// Summaries compares two sides of one workload. It also returns the rise in
// allocations per op, over the keys that changed by more than noise. The
// outcome follows that sum, so renaming or moving an allocation changes nothing.
func Summaries(id result.ID, before, after *Summary) (*result.Change, float64) {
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
	noteLookalikes(c.Sites, before, after)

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
	if before.Tests != nil && after.Tests != nil {
		rise = judgeTests(c, before.Tests, after.Tests)
	}
	if before.code != nil && !c.TestsDiffer() {
		c.Sites = append(c.Sites, setUpChanges(before, after)...)
	}
	slices.SortStableFunc(c.Sites, func(a, b *result.SiteChange) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(delta(b), delta(a)))
	})
	return c, rise
}

// Functions compares what a workload allocates at the sites that keep picks,
// summed by function, and without those that jitter.
func Functions(old, now *result.Workload, keep func(*result.Site) bool) (outcome result.Outcome, before, after result.Rate) {
	summarize := func(w *result.Workload, total *result.Rate) *Summary {
		part := *w
		part.Sites = nil
		for _, s := range w.Sites {
			if keep(s) && w.Recurs(s) && !Jitters(s) {
				site := *s
				site.Key = s.Function
				part.Sites = append(part.Sites, &site)
			}
		}
		l := Summarize(new(result.Result), &part)
		l.Tests = nil // their totals hold the other sites too
		for _, e := range l.Entries {
			total.AllocsPerOp += e.AllocsPerOp
			total.BytesPerOp += e.BytesPerOp
		}
		return l
	}
	c, _ := Summaries(old.ID, summarize(old, &before), summarize(now, &after))
	return c.Outcome, before, after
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
	s := &result.SiteChange{Key: key, Steady: steady, Before: before.Rate, After: after.Rate, Site: after.mostChanged(before)}
	switch {
	case after.AllocsPerOp == 0:
		s.Outcome, s.Site = result.Gone, before.mostChanged(after)
	case before.AllocsPerOp == 0:
		s.Outcome = result.New
	case after.AllocsPerOp > before.AllocsPerOp:
		s.Outcome = result.More
	default:
		s.Outcome = result.Fewer
	}
	return s
}

// mostChanged returns a copy of the site of e that other accounts for least.
func (e *Entry) mostChanged(other *Entry) *result.Site {
	if len(e.sites) == 0 {
		return nil
	}
	excess := map[siteClass]float64{}
	for sign, sites := range map[float64][]*result.Site{1: e.sites, -1: other.sites} {
		for _, s := range sites {
			for _, class := range classesOf(s) {
				excess[class] += sign * s.AllocsPerOp
			}
		}
	}
	site := *slices.MaxFunc(e.sites, func(a, b *result.Site) int {
		others := classesOf(b)
		for i, class := range classesOf(a) {
			// Sums of fractions differ in their last digits.
			if d := excess[class] - excess[others[i]]; math.Abs(d) > 1e-9 {
				return cmp.Compare(d, 0)
			}
		}
		return cmp.Compare(a.BytesPerOp, b.BytesPerOp)
	})
	site.Stacks = nil
	return &site
}

// A siteClass is what some of a key's sites have in common.
type siteClass struct {
	grain         int
	typeName, via string
	cause         result.Cause
}

// classesOf returns a site's classes from coarse to fine, since another version
// of Go or of a library has other lines, and may have other functions.
func classesOf(s *result.Site) [3]siteClass {
	functions := make([]string, len(s.Via))
	for i, f := range s.Via {
		functions[i] = f.Function
	}
	return [...]siteClass{{0, s.Type, "", ""}, {1, s.Type, fmt.Sprint(functions), ""}, {2, s.Type, fmt.Sprint(s.Via), s.Cause}}
}

// setUpChanges returns the sites outside the steady state that only one side
// has. They never count toward the outcome.
func setUpChanges(before, after *Summary) []*result.SiteChange {
	var changes []*result.SiteChange
	for _, key := range keys(before.setUp, after.setUp) {
		old, now := before.setUp[key], after.setUp[key]
		if old != nil && now != nil || before.Entries[key] != nil || after.Entries[key] != nil {
			continue
		}
		if e := cmp.Or(old, now); e.jitter == 0 && e.sites[0].File != "" {
			changes = append(changes, siteChange(key, cmp.Or(old, new(Entry)), cmp.Or(now, new(Entry)), false))
		}
	}
	return changes
}

// AddLargest explains a change that no one site accounts for, with the few keys
// that allocate most.
func AddLargest(c *result.Change, before, after *Summary, byBytes bool) {
	const few = 3
	all := keys(after.Entries, nil)
	slices.SortStableFunc(all, func(a, b string) int {
		if byBytes {
			return cmp.Compare(after.Entries[b].BytesPerOp, after.Entries[a].BytesPerOp)
		}
		return cmp.Compare(after.Entries[b].AllocsPerOp, after.Entries[a].AllocsPerOp)
	})
	var largest []*result.SiteChange
	for _, key := range all[:min(few, len(all))] {
		e := after.Entries[key]
		was := result.Rate{AllocsPerOp: e.AllocsPerOp, BytesPerOp: before.entry(key).BytesPerOp}
		largest = append(largest, &result.SiteChange{
			Key: key, Outcome: result.Same, Steady: c.Kind.HasOps(), Before: was, After: e.Rate, Site: e.mostChanged(new(Entry)),
		})
	}
	c.Sites = append(largest, c.Sites...)
}
