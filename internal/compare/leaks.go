package compare

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

const startsToGrow = "memory starts to grow"

// A LeakGate judges what starts to grow. Rates play no part, since that of a slice or
// a map depends on where the run stops.
type LeakGate struct {
	// Earlier returns what piled up in a workload before. Its keys are those of now.
	Earlier func(now *result.Workload) *Retention
	// Allows reports whether the user accepts a new leak.
	Allows func(result.ID, *result.LeakChange) bool
	// Long has run the Suspects on, so that a cache can fill. It is nil if
	// the code cannot be run again.
	Long *result.Result
}

// LeaksSince returns the gate for two measurements. allowed, which may be nil, picks
// leaks by key or holder. What grows in a further run of the earlier code is not new either.
func LeaksSince(before, after *result.Result, allowed *regexp.Regexp, further ...*result.Result) LeakGate {
	earlier := match(Distinct(before), Distinct(after))
	return LeakGate{
		Earlier: func(now *result.Workload) *Retention {
			r := retentionOf(earlier[now])
			if r.Unknown != "" {
				return &Retention{Unknown: earlierSide + r.Unknown}
			}
			for _, again := range further {
				for key, l := range retentionOf(again.Workload(earlier[now].ID)).Leaks {
					if r.Leaks[key] == nil {
						// It counts as an excuse, but not as a gain if it is missing now.
						l.Outcome, r.Leaks[key] = result.LeakSame, l
						delete(r.unreached, key)
					}
				}
			}
			return r
		},
		Allows: func(_ result.ID, l *result.LeakChange) bool {
			return allowed != nil && (allowed.MatchString(l.Key) || allowed.MatchString(l.HeldBy))
		},
	}
}

// judged yields the changes that have ops to grow with, and their later sides.
func judged(d *result.Diff) iter.Seq2[*result.Change, *result.Workload] {
	workloads := map[result.ID]*result.Workload{}
	for _, w := range Distinct(d.After) {
		workloads[w.ID] = w
	}
	return func(yield func(*result.Change, *result.Workload) bool) {
		for _, c := range d.Changes {
			if c.Kind.HasOps() && c.After != nil && !yield(c, workloads[c.ID]) {
				return
			}
		}
	}
}

// Suspects returns the workloads in which something new grows, and which are worth a longer run.
func (g LeakGate) Suspects(d *result.Diff) (ids []result.ID) {
	for c, w := range judged(d) {
		leaks, _ := g.leaks(w, g.Earlier(w))
		if slices.ContainsFunc(leaks, func(l *result.LeakChange) bool { return l.Outcome == result.LeakNew }) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// Judge adds the leaks to d's workloads, and draws its verdict again.
func (g LeakGate) Judge(d *result.Diff) {
	for c, w := range judged(d) {
		before := g.Earlier(w)
		c.Leaks, c.GrowthNotJudged = g.leaks(w, before)
		var fresh []string
		for _, l := range c.Leaks {
			if g.Long != nil && l.Outcome == result.LeakNew {
				confirm(l, before, retentionOf(g.Long.Workload(c.ID)))
			}
			if l.Outcome == result.LeakNew && c.TestsDiffer() && c.Outcome != result.More {
				l.Outcome, l.Note = result.LeakUnknown, "the tests changed, and may only show what grew before"
			}
			if l.Outcome == result.LeakUnknown {
				c.GrowthNotJudged = cmp.Or(c.GrowthNotJudged, l.Note)
			}
		}
		order := []result.LeakOutcome{result.LeakNew, result.LeakUnknown, result.LeakAllowed, result.LeakGone, result.LeakLevelsOff, result.LeakSame}
		slices.SortStableFunc(c.Leaks, func(a, b *result.LeakChange) int {
			return cmp.Or(slices.Index(order, a.Outcome)-slices.Index(order, b.Outcome), cmp.Compare(b.RetainedBytesPerOp, a.RetainedBytesPerOp))
		})
		for _, l := range c.Leaks {
			if l.Outcome == result.LeakNew {
				fresh = append(fresh, shortKey(l.Key))
			}
		}
		if len(fresh) > 0 {
			c.Failures = append(c.Failures, startsToGrow+" at "+result.Some(fresh))
		}
	}
	Conclude(d)
}

// leaks compares one workload as it was first measured, and says why any of it cannot be judged.
func (g LeakGate) leaks(w *result.Workload, before *Retention) (leaks []*result.LeakChange, unknown string) {
	after := retentionOf(w)
	if after.Unknown != "" {
		return nil, after.Unknown
	}
	nows := after.candidates()
	earlier, left := pairLeaks(before.candidates(), nows, before, after)
	for _, l := range nows {
		old := earlier[l]
		if old != nil && old.Key != l.Key {
			l.OldKey = old.Key
		}
		switch wasUnknown := old != nil && old.Outcome == result.LeakUnknown; {
		case l.Outcome == result.LeakUnknown && (old == nil || wasUnknown):
			continue
		case l.Outcome == result.LeakUnknown:
			l.HeldBy, l.Note = old.HeldBy, "it grew before, and its life is not known now"
		case old != nil && !wasUnknown:
			l.Outcome = result.LeakSame
		case g.Allows(w.ID, l):
			l.Outcome = result.LeakAllowed
		case before.Unknown != "":
			l.Outcome, l.Note = result.LeakUnknown, before.Unknown
		case wasUnknown:
			l.Outcome, l.Note = result.LeakUnknown, earlierSide+"the site's life is not known"
		default:
			l.Outcome = result.LeakNew
		}
		leaks = append(leaks, l)
	}
	for _, old := range left {
		// A cache that had too few ops to fill on the earlier side is no gain.
		if filled := after.Kept[old.Key] >= old.AliveBytes && old.Ops > 0 && after.ops > old.Ops; old.Outcome == "" && !filled {
			old.Outcome = result.LeakGone
			leaks = append(leaks, old)
		}
	}
	if len(after.unreached) > 0 {
		var keys []string
		for _, key := range slices.Sorted(maps.Keys(after.unreached)) {
			keys = append(keys, shortKey(key))
		}
		unknown = "no life is known for " + result.Some(keys)
	}
	return leaks, cmp.Or(before.Unknown, unknown)
}

// shortKey drops the folders from the import path in a key.
func shortKey(key string) string {
	function, _, _ := strings.Cut(key, ": ")
	return result.ShortName(function) + key[len(function):]
}

// confirm settles a new leak by the long run, and gives it that run's figures.
func confirm(l *result.LeakChange, before, long *Retention) {
	again := long.Leaks[l.Key]
	switch {
	case long.Unknown != "":
		l.Outcome, l.Note = result.LeakUnknown, "the longer run has no lives: "+long.Unknown
	case again == nil && l.Site != nil && (long.unreached[l.Key] || long.sites[l.Key] == nil):
		l.Outcome, l.Note = result.LeakUnknown, "the longer run did not reach the site"
	case again == nil:
		l.Outcome, l.RetainedBytesPerOp, l.Ops, l.AliveBytes = result.LeakLevelsOff, 0, long.ops, long.Kept[l.Key]
	default:
		l.RetainedBytesPerOp, l.Ops, l.AliveBytes = again.RetainedBytesPerOp, again.Ops, again.AliveBytes
		if l.Goroutines != nil {
			l.Goroutines.Count, l.Goroutines.StackBytes, l.Goroutines.PerOp = again.Goroutines.Count, again.Goroutines.StackBytes, again.Goroutines.PerOp
		}
		// A slower machine may not fill what a faster one did.
		if kept := before.Kept[l.Key]; kept > 0 && l.AliveBytes <= kept+kept/2 {
			l.Outcome, l.Note = result.LeakUnknown, fmt.Sprintf("it levelled off at %s before, and the longer run ended too soon to pass that", result.Size(kept))
		}
	}
}
