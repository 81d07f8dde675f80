package compare

import (
	"maps"
	"math"
	"slices"

	"github.com/unheap/unheap/internal/result"
)

// Slack returns how far chance may move the least of what one site allocated in each
// repeat of a test. What up to three quarters of the repeats add does not move it, nor does a store that fills.
func Slack(counts []int64) int64 {
	const enough = 4
	if slices.IsSorted(counts) && len(slices.Compact(slices.Clone(counts))) >= enough {
		return 0
	}
	sorted := slices.Sorted(slices.Values(counts))
	return sorted[min(max(len(sorted)/4, 1), len(sorted)-1)] - sorted[0]
}

// Unseen returns the slack to add for a test whose repeats are too few to show it.
func Unseen(allocs int64, repeats int) int64 {
	switch {
	case repeats == 0:
		return allocs/20 + 1
	case repeats < 3:
		return allocs / 100
	}
	return 0
}

func slackPerCall(tests []*result.TestCalls) float64 {
	slack, calls := int64(0), 0
	for _, t := range tests {
		slack, calls = slack+t.Slack, calls+t.Calls
	}
	return float64(slack) / float64(max(calls, 1))
}

func testNamed(tests []*result.TestCalls, name string) int {
	return slices.IndexFunc(tests, func(t *result.TestCalls) bool { return t.Name == name })
}

// sameCalls reports whether two runs of a test can be held against each other.
func sameCalls(a, b *result.TestCalls) bool {
	return a.Source == b.Source && a.Calls == b.Calls && (a.Repeats == 0) == (b.Repeats == 0)
}

// SameTest reports whether two runs of a test differ only by noise.
func SameTest(a, b *result.TestCalls) bool {
	return sameCalls(a, b) && max(a.Allocs-b.Allocs, b.Allocs-a.Allocs) <= 2*max(a.Slack, b.Slack)
}

// lowerTests takes the lowest figure of each test, and what two runs differ by for noise.
func (l *Summary) lowerTests(again []*result.TestCalls) {
	for i, t := range l.Tests {
		lowest, j := *t, testNamed(again, t.Name)
		if j < 0 || !sameCalls(t, again[j]) {
			lowest.Source = "" // its calls are not the same from run to run
		} else {
			if again[j].Allocs < t.Allocs {
				lowest = *again[j]
			}
			lowest.Slack = max(t.Slack, again[j].Slack, t.Allocs-again[j].Allocs, again[j].Allocs-t.Allocs)
		}
		l.Tests[i] = &lowest
	}
}

// judgeTests sets c's outcome test by test, since a mean moves with each case that
// is added. It returns the largest rise in a test's allocations per call.
func judgeTests(c *result.Change, before, after []*result.TestCalls) (rise float64) {
	c.Outcome = result.Same
	for _, now := range after {
		change := result.TestChange{Name: now.Name, Outcome: result.New}
		if i := testNamed(before, now.Name); i >= 0 {
			old := before[i]
			more := float64(now.Allocs-old.Allocs) / float64(max(now.Calls, 1))
			switch {
			case SameTest(old, now):
				continue
			case !sameCalls(old, now):
				if more, change.Outcome = riseOfOldCalls(old, now), result.Changed; more > 0 {
					change.Outcome, change.Extended = result.More, true
				}
			case more > 0:
				change.Outcome = result.More
			default:
				change.Outcome = result.Fewer
			}
			if change.Outcome == result.More || change.Outcome == result.Fewer && c.Outcome == result.Same {
				c.Outcome, rise = change.Outcome, max(rise, more)
			}
		}
		c.Tests = append(c.Tests, change)
	}
	for _, old := range before {
		if testNamed(after, old.Name) < 0 {
			c.Tests = append(c.Tests, result.TestChange{Name: old.Name, Outcome: result.Gone})
		}
	}
	if c.Outcome == result.Same {
		// The sites' means have moved with the tests, or by noise.
		bound := 2 * max(slackPerCall(before), slackPerCall(after))
		c.Sites = slices.DeleteFunc(c.Sites, func(s *result.SiteChange) bool {
			return s.Outcome != result.Moved && (c.TestsDiffer() || math.Abs(delta(s)) <= bound)
		})
	}
	return rise
}

// riseOfOldCalls looks for a test's old calls among the more that it makes now. If most are not there, and
// some can only be among those that allocate more, it returns by how much at least. Otherwise it returns 0.
func riseOfOldCalls(old, now *result.TestCalls) float64 {
	if now.Calls <= old.Calls || old.Slack+now.Slack > 0 || len(old.Counts) == 0 || len(now.Counts) == 0 {
		return 0
	}
	// surplus holds, by allocations, how many more such calls there are.
	surplus := map[int64]int64{}
	for _, n := range now.Counts {
		surplus[n.Allocs] += n.Calls
	}
	missing := int64(0)
	for _, n := range old.Counts {
		surplus[n.Allocs] -= n.Calls
		missing += max(-surplus[n.Allocs], 0)
	}
	if 2*missing <= int64(old.Calls) {
		return 0
	}
	counts, spare := slices.Sorted(maps.Keys(surplus)), int64(0)
	for i, allocs := range counts {
		if spare += surplus[allocs]; spare < 0 && i+1 < len(counts) {
			return float64(counts[i+1] - allocs)
		}
	}
	return 0
}
