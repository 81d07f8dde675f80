package ops

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/record/sample"
)

// A site joins the stacks that allocate one type at one place, since the input may decide the way there.
type site struct {
	at  sample.Frame
	typ string
}

func siteOf(s *sample.Stack) site {
	if i := slices.IndexFunc(s.Frames, func(f *sample.Frame) bool {
		return f.Package() != "runtime" && !strings.HasPrefix(f.Package(), "internal/")
	}); i >= 0 {
		at := *s.Frames[i]
		at.Inlined = false
		return site{at, s.Type}
	}
	return site{typ: s.Type}
}

// A share is what one repeat allocated at a site.
type share struct {
	sample.Totals
	stacks []*sample.Stack
}

// steadyStacks returns each site's stacks from the repeat in which it allocated least, as for n calls, and the slack of all.
func steadyStacks(n int, repeats []*sample.Window) (steady []*sample.Stack, slack int64) {
	shares := map[site][]share{}
	for i, repeat := range repeats {
		scaled := func(x int64) int64 { return int64(math.Round(float64(x) * float64(n) / float64(repeat.N))) }
		for _, s := range repeat.Stacks {
			at, now := siteOf(s), *s
			if now.Count, now.Bytes = scaled(s.Count), scaled(s.Bytes); isUpkeep(s) || now.Count == 0 {
				continue
			}
			if shares[at] == nil {
				shares[at] = make([]share, len(repeats))
			}
			sum := &shares[at][i]
			sum.Allocs, sum.Bytes, sum.stacks = sum.Allocs+now.Count, sum.Bytes+now.Bytes, append(sum.stacks, &now)
		}
	}
	for _, all := range shares {
		var counts []int64
		for _, one := range all {
			counts = append(counts, one.Allocs)
		}
		least := slices.MinFunc(all, func(a, b share) int { return cmp.Or(cmp.Compare(a.Allocs, b.Allocs), cmp.Compare(a.Bytes, b.Bytes)) })
		if slack += compare.Slack(counts); least.Allocs > 0 {
			least.stacks[0].Slack, steady = compare.Slack(counts), append(steady, least.stacks...)
		}
	}
	slices.SortFunc(steady, func(a, b *sample.Stack) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.ID, b.ID))
	})
	return steady, slack
}

// firstUse returns what a first run allocated beyond the steady stacks, site by site.
func firstUse(first, steady []*sample.Stack) (rest []*sample.Stack) {
	byID := map[uint64]*sample.Stack{}
	for _, s := range first {
		once := *s
		once.Once, byID[s.ID], rest = true, &once, append(rest, &once)
	}
	// What the first run did not allocate by the same way, it may have by another.
	elsewhere := map[site]int64{}
	for _, s := range steady {
		count := s.Count
		if once := byID[s.ID]; once != nil {
			count, once.Count, once.Bytes = count-once.Count, max(once.Count-count, 0), max(once.Bytes-s.Bytes, 0)
		}
		elsewhere[siteOf(s)] += max(count, 0)
	}
	for _, once := range rest {
		if count := min(elsewhere[siteOf(once)], once.Count); count > 0 {
			elsewhere[siteOf(once)] -= count
			once.Count, once.Bytes = once.Count-count, once.Bytes-once.Bytes*count/once.Count
		}
	}
	return slices.DeleteFunc(rest, func(s *sample.Stack) bool { return s.Count == 0 })
}

// isUpkeep reports whether a stack follows the scheduler, the clock or chance, and not the calls.
func isUpkeep(s *sample.Stack) bool {
	return s.Type == "runtime.sudog" || 2*s.ByClock > s.Count || slices.ContainsFunc(s.Frames[:min(len(s.Frames), 6)], func(f *sample.Frame) bool {
		switch f.Function {
		case "runtime.newproc1", "runtime.newm", "runtime.typeAssert", "runtime.interfaceSwitch", "runtime.gcStart", "runtime.(*timers).addHeap", "sync.(*Pool).pinSlow":
			return true
		}
		return strings.HasPrefix(f.Function, "sync.(*poolChain)")
	})
}
