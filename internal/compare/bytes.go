package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/unheap/unheap/internal/result"
)

// gateBytes is the least rise per op that can fail, so that a small object may double.
const gateBytes = 1 << 10

// SameBytes reports whether bytes per op differ by no more than the fraction
// that they waver by, as tiny objects share blocks.
func SameBytes(before, after float64) bool { return math.Abs(after-before) <= max(1, before/50) }

func clearlyMore(before, after float64) bool { return after > before && !SameBytes(before, after) }

// bytesBeyondNoise returns e's bytes per op, less those of the allocations that
// noise has added to old's count. One pool refill can outweigh all other bytes.
func (e *Entry) bytesBeyondNoise(old *Entry, n int) float64 {
	// Rare allocations can be large, so only a handful pass as strays in a long run.
	const strays = 5
	bound := noise(old, e, n) - max(0, Resolution(n)-strays/float64(n))
	if old.AllocsPerOp == 0 && e.BytesPerOp > gateBytes {
		bound -= min(Resolution(n), strays/float64(n)) - 1/float64(n) // no stray is that large twice
	}
	if more := e.AllocsPerOp - old.AllocsPerOp; 0 < more && more <= bound+1e-9 {
		return e.BytesPerOp * old.AllocsPerOp / e.AllocsPerOp
	}
	return e.BytesPerOp
}

// spread returns how far the sizes of one site's allocations differ at most.
func (e *Entry) spread() (bytes float64) {
	for _, s := range e.sites {
		bytes = max(bytes, float64(s.MaxSize-s.MinSize))
	}
	return bytes
}

// chance returns three standard deviations of bytes per op that come in random
// lumps of the given size.
func chance(bytes, lump float64, n int) float64 { return 3 * math.Sqrt(bytes*lump/float64(n)) }

// JudgeBytes sets c.ByteRise for the change that Summaries made of two sides,
// and marks the sites behind it. It returns words for the rise, if there is one.
func JudgeBytes(c *result.Change, before, after *Summary) string {
	if !c.Kind.HasOps() || c.TestsDiffer() {
		return ""
	}
	n := min(before.Totals.N, after.Totals.N)
	before = before.withKeysOf(after)
	was, now := before.Totals.SteadyBytesPerOp, 0.0
	var lump, rareLump float64
	for _, key := range keys(after.Entries, nil) {
		e := after.Entries[key]
		old := *before.entry(key)
		old.slack = max(old.slack, slackPerCall(before.Tests)) // a budget has none for a site
		now += e.bytesBeyondNoise(&old, n)
		// Growth across ops may look steady in only one of two runs.
		if setUp := before.setUp[key]; setUp != nil && after.setUp[key] == nil {
			was += setUp.BytesPerOp
		}
		// What is larger than a whole op's bytes cannot happen on every op.
		if lump = max(lump, e.spread()); e.spread() > e.BytesPerOp {
			rareLump = max(rareLump, e.spread())
		}
	}
	figures := fmt.Sprintf("from %.0f to %.0f", before.Totals.SteadyBytesPerOp, after.Totals.SteadyBytesPerOp)
	switch {
	case now-was > max(was, gateBytes, chance(was, rareLump, n)):
		c.ByteRise = result.BytesDoubled
		markLarger(c, before, after, n)
		return "steady bytes per op more than doubled, " + figures
	case c.Outcome != result.More && clearlyMore(was, now) && now-was > chance(was, lump, n):
		c.ByteRise = result.BytesRose
		markLarger(c, before, after, n)
		return "steady bytes per op rose " + figures
	}
	return ""
}

func markLarger(c *result.Change, before, after *Summary, n int) {
	listed := map[string]*result.SiteChange{}
	for _, s := range c.Sites {
		listed[s.Key] = s
	}
	var larger []*result.SiteChange
	for _, key := range keys(after.Entries, nil) {
		old, now, s := before.entry(key), after.Entries[key], listed[key]
		if s == nil {
			s = &result.SiteChange{Key: key, Outcome: result.Same, Steady: true, Before: old.Rate, After: now.Rate}
			// The site is too rare for its count to show, or for a budget to list it.
			if old.AllocsPerOp == 0 && before.code != nil {
				s.Outcome = result.New
			} else if old.AllocsPerOp == 0 {
				s.Before.AllocsPerOp = now.AllocsPerOp
			}
		}
		// A budget's site had at most the bytes of its whole workload.
		was := s.Before.BytesPerOp
		if !s.HasBytesBefore() {
			was = before.Totals.SteadyBytesPerOp
		}
		if s.Larger = clearlyMore(was, now.bytesBeyondNoise(old, n)); s.Larger && listed[key] == nil {
			s.Site = now.mostChanged(old)
			larger = append(larger, s)
		}
	}
	c.Sites = append(larger, c.Sites...)
	if !slices.ContainsFunc(c.Sites, func(s *result.SiteChange) bool { return s.Larger }) {
		AddLargest(c, before, after, true)
	}
}
