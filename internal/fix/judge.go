package fix

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/fix/candidate"
	"github.com/unheap/unheap/internal/result"
)

// A saving is how much less one op of a workload allocates.
type saving struct {
	result.ID
	result.Rate
}

func everything(*result.Site) bool { return true }

// pairs yields the workloads that were measured before, with their later selves.
// Packages that were not run again are left out; a lost workload is nil.
func pairs(before, after *result.Result) iter.Seq2[*result.Workload, *result.Workload] {
	return func(yield func(old, now *result.Workload) bool) {
		later, ran := map[result.ID]*result.Workload{}, map[string]bool{}
		for _, w := range after.Workloads {
			later[w.ID], ran[w.Package] = w, true
		}
		for _, old := range before.Workloads {
			if old.Status == result.OK && old.N > 0 && ran[old.Package] && !yield(old, later[old.ID]) {
				return
			}
		}
	}
}

// failure says what went wrong in a later measurement, if anything did.
func failure(before, after *result.Result) string {
	if len(after.Problems) > 0 {
		return "the package then fails: " + firstLine(after.Problems[0].Error)
	}
	for old, now := range pairs(before, after) {
		if now == nil || now.Status != result.OK || now.N == 0 {
			return old.Name + " then fails"
		}
	}
	return ""
}

func firstLine(text string) string {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "#") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// separable reports whether all that changed is in the trials' own functions,
// so that each can be judged by its own.
func separable(before, after *result.Result, batch []*trial) bool {
	if failure(before, after) != "" {
		return false
	}
	others := func(s *result.Site) bool {
		return !slices.ContainsFunc(batch, func(t *trial) bool { return t.owns(s) })
	}
	for old, now := range pairs(before, after) {
		if outcome, _, _ := compare.Functions(old, now, others); outcome != result.Same {
			return false
		}
	}
	return true
}

// judge returns what a step saves, or why it is not worth keeping. One that was
// measured alone answers for every site, not only for its own functions.
func (s step) judge(before, after *result.Result, alone bool) (gains []saving, why string) {
	if why := failure(before, after); why != "" {
		return nil, why
	}
	why = "it was measured to save nothing"
	var most, share float64
	for old, now := range pairs(before, after) {
		owns := s.owns
		if alone && old.Kind.HasOps() {
			owns = everything
		} else if alone {
			// A test has no steady part to tell its set-up from its work, so what
			// falls in other functions is not to the step's credit.
			rose := risenFunctions(old, now)
			owns = func(site *result.Site) bool { return s.owns(site) || rose[site.Function] }
		}
		outcome, was, is := compare.Functions(old, now, owns)
		saved := result.Rate{AllocsPerOp: was.AllocsPerOp - is.AllocsPerOp, BytesPerOp: was.BytesPerOp - is.BytesPerOp}
		switch {
		case outcome == result.More:
			return nil, fmt.Sprintf("the allocations of %s then rise by %.4g per op", old.Name, -saved.AllocsPerOp)
		case raisesBytes(old, was, saved):
			return nil, fmt.Sprintf("%s then allocates %.0f more bytes per op", old.Name, -saved.BytesPerOp)
		case outcome != result.Fewer:
		case onlyMoves(old, s.site, s.adds):
			why = old.Name + " runs it once, so its allocations would only move to the start of the program"
		default:
			gains, most = append(gains, saving{old.ID, saved}), max(most, saved.AllocsPerOp)
			if s.assumption != "" {
				_, all, _ := compare.Functions(old, old, everything)
				share = max(share, saved.AllocsPerOp/all.AllocsPerOp)
			}
		}
	}
	switch {
	case len(gains) == 0:
	case s.assumption == "":
		why = s.adds.TooLongFor(most)
	case share < minShare:
		why = fmt.Sprintf("it saves under %.0f%% of any workload's allocations, which is not worth an assumption", 100*minShare)
	default:
		why = ""
	}
	return gains, why
}

const (
	// minShare is how much of some workload's allocations a suggestion must save.
	minShare = 0.02
	// byteTolerance is how far a patch may raise a workload's bytes.
	byteTolerance = 0.1
	byteSlack     = 16 // one size class
)

// risenFunctions returns the functions that allocate more often than they did.
func risenFunctions(old, now *result.Workload) map[string]bool {
	change, rose := map[string]int64{}, map[string]bool{}
	for _, s := range old.Sites {
		change[s.Function] -= s.Count
	}
	for _, s := range now.Sites {
		change[s.Function] += s.Count
		rose[s.Function] = change[s.Function] > 0
	}
	return rose
}

// onlyMoves reports whether a change makes a package-level variable of what a test
// runs once: something on the site's line allocated just once.
func onlyMoves(w *result.Workload, site *result.Site, adds candidate.Size) bool {
	return !w.Kind.HasOps() && adds.Variables > 0 && slices.ContainsFunc(w.Sites, func(s *result.Site) bool {
		return s.Function == site.Function && s.Line == site.Line && s.Count == 1 && !compare.Jitters(s)
	})
}

// raisesBytes reports whether a change clearly raises a workload's bytes. One that
// saves many allocations is allowed more than one that saves a few.
func raisesBytes(w *result.Workload, was, saved result.Rate) bool {
	const (
		many      = 10 // allocations per op
		forFew    = 0.05
		ownGrowth = 256 // bytes, where the function's own have also doubled
	)
	rise, tolerance := -saved.BytesPerOp, forFew
	if saved.AllocsPerOp >= many {
		tolerance = byteTolerance
	}
	return rise > byteSlack && rise > tolerance*w.BytesPerOp || rise > ownGrowth && rise > was.BytesPerOp
}

// moreBytes says which workload allocates too many more bytes, if any does.
func moreBytes(before, after *result.Result) string {
	for old, now := range pairs(before, after) {
		if _, was, is := compare.Functions(old, now, everything); is.BytesPerOp > (1+byteTolerance)*was.BytesPerOp+byteSlack {
			return fmt.Sprintf("%s then allocates %.0f more bytes per op", old.Name, is.BytesPerOp-was.BytesPerOp)
		}
	}
	return ""
}

// regression says which workload fails or allocates more, if any does.
func regression(before, after *result.Result) string {
	if why := failure(before, after); why != "" {
		return why
	}
	for old, now := range pairs(before, after) {
		if outcome, _, _ := compare.Functions(old, now, everything); outcome == result.More {
			return old.Name + " then allocates more often"
		}
	}
	return ""
}
