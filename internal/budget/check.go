package budget

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/result"
)

// A Scope reports whether a measurement would hold a workload if it existed.
// It tells a workload that is gone from one that was not asked for.
type Scope func(result.ID) bool

// shownSites is how many of its largest sites explain a workload over a limit.
const shownSites = 3

// Check holds a measurement to the budget. Repeats are further measurements,
// which a rise must survive.
func (b *Budget) Check(r *result.Result, scope Scope, repeats ...*result.Result) *result.Diff {
	d := compare.Start(result.CheckCommand, r)
	d.Base = FileName
	seen := map[*Entry]bool{}
	for _, w := range compare.Distinct(r) {
		e := b.find(w.ID)
		if b.skips(w.ID) {
			continue
		}
		seen[e] = true
		compare.ReportFailure(d, w)
		if l := compare.LedgerOf(r, w, repeats...); l == nil || e == nil || e.Allocs == nil && !e.limited() {
			d.Changes = append(d.Changes, compare.Lone(w, l))
		} else {
			d.Changes = append(d.Changes, b.judge(w, e, l))
		}
	}
	for _, e := range b.Entries {
		if seen[e] || !scope(e.ID()) {
			continue
		}
		c := compare.Absent(d, e.ID())
		if b.skips(e.ID()) {
			c.Outcome, c.Note = result.NotCompared, FileName+" skips it"
		} else if c.Outcome == result.Gone && failedAround(r, e.ID()) {
			c.Outcome, c.Note = result.NotCompared, "the workload around it did not finish"
		}
		d.Changes = append(d.Changes, c)
	}
	d.Warnings = append(d.Warnings, b.mismatches(r)...)
	compare.Conclude(d)
	return d
}

// failedAround reports whether a workload is missing only because the
// benchmark or test that holds it failed, or skipped itself.
func failedAround(r *result.Result, id result.ID) bool {
	return slices.ContainsFunc(r.Workloads, func(w *result.Workload) bool {
		return w.Status != result.OK && w.Package == id.Package && strings.HasPrefix(id.Name, w.Name+"/")
	})
}

// short returns a site's key as the file has it, without the start of the
// import path that it shares with the workload.
func (e *Entry) short(key string) string {
	return strings.TrimPrefix(key, path.Dir(e.Package)+"/")
}

// ledger returns the recorded figures, under the keys that now uses.
func (e *Entry) ledger(now *compare.Ledger) *compare.Ledger {
	l := &compare.Ledger{Totals: result.Totals{N: cmp.Or(e.Ops, now.Totals.N)}, Entries: map[string]*compare.Entry{}}
	whole := map[string]string{}
	for key := range now.Entries {
		whole[e.short(key)] = key
	}
	for key, allocs := range e.Sites {
		if allocs > 0 {
			l.Entries[cmp.Or(whole[key], key)] = &compare.Entry{Rate: result.Rate{AllocsPerOp: allocs}}
		}
	}
	t := &l.Totals
	t.AllocsPerOp, t.BytesPerOp = *cmp.Or(e.Allocs, new(0.0)), *cmp.Or(e.Bytes, new(0.0))
	t.SteadyAllocsPerOp, t.SteadyBytesPerOp = t.AllocsPerOp, t.BytesPerOp
	return l
}

func (b *Budget) judge(w *result.Workload, e *Entry, l *compare.Ledger) *result.Change {
	c, rise := compare.Ledgers(w.ID, e.ledger(l), l)
	now, resolution := total(l), compare.Resolution(w.N)
	switch {
	case e.Allocs == nil || !w.Kind.HasOps():
		c.Outcome, c.Sites = result.Same, []*result.SiteChange{}
		if e.Allocs == nil {
			c.Before = nil
		}
	case math.Abs(*e.Allocs-sum(e.Sites)) > 0.001:
		// The user has edited the total, and means it.
		rise += sum(e.Sites) - *e.Allocs
		c.Outcome = result.Same
		if rise > resolution {
			c.Outcome = result.More
		} else if rise < -resolution {
			c.Outcome = result.Fewer
		}
	}

	unit := " per op"
	if !w.Kind.HasOps() {
		unit = ""
	}
	tolerance := cmp.Or(e.Tolerance, b.Tolerance)
	switch {
	case e.MaxAllocs != nil && now.AllocsPerOp > *e.MaxAllocs+resolution:
		c.Failures = append(c.Failures, fmt.Sprintf("allocations%s are %s, and max_allocs is %s", unit, number(rounded(now.AllocsPerOp)), number(*e.MaxAllocs)))
	case c.Outcome != result.More:
	case e.MaxAllocs != nil:
		c.Note = "within max_allocs = " + number(*e.MaxAllocs)
	case tolerance == nil:
		c.Failures = append(c.Failures, "steady allocations rose above the budget")
	case rise > tolerance.above(*e.Allocs)+resolution/2:
		c.Failures = append(c.Failures, "steady allocations rose by more than the tolerance of "+tolerance.String())
	default:
		c.Note = "within the tolerance of " + tolerance.String()
	}
	// Tiny objects share blocks, so their bytes per op waver by a fraction.
	if e.MaxBytes != nil && math.Round(now.BytesPerOp) > *e.MaxBytes {
		c.Failures = append(c.Failures, fmt.Sprintf("bytes%s are %.0f, and max_bytes is %s", unit, now.BytesPerOp, number(*e.MaxBytes)))
	} else if c.Outcome == result.Same && w.Kind.HasOps() && e.MaxBytes == nil && e.Bytes != nil && now.BytesPerOp > *e.Bytes && !near(*e.Bytes, now.BytesPerOp) {
		c.Note = "its bytes rose, which only max_bytes would stop"
	}
	if c.Failed() && !slices.ContainsFunc(c.Sites, (*result.SiteChange).Rose) {
		byBytes := strings.HasPrefix(c.Failures[0], "bytes")
		c.Sites = append(l.Largest(shownSites, byBytes, w.Kind.HasOps()), c.Sites...)
	}
	return c
}

// total returns what a workload allocates, apart from set-up and noise.
func total(l *compare.Ledger) result.Rate {
	var t result.Rate
	firm := l.Firm()
	for _, key := range slices.Sorted(maps.Keys(firm)) {
		t.AllocsPerOp += firm[key].AllocsPerOp
		t.BytesPerOp += firm[key].BytesPerOp
	}
	return t
}

func sum(sites map[string]float64) float64 {
	var total float64
	for _, allocs := range sites {
		total += allocs
	}
	return rounded(total)
}

// near reports whether two figures that gate nothing are too close to be worth
// a line in a review.
func near(a, b float64) bool { return math.Abs(a-b) <= max(1, a/50) }

func (b *Budget) mismatches(r *result.Result) []string {
	var warnings []string
	if b.Go != "" && b.Go != r.Go || b.Platform != "" && b.Platform != platform(r) {
		warnings = append(warnings, fmt.Sprintf("%s was measured with %s on %s, and this is %s on %s; that may be the reason for a difference",
			FileName, cmp.Or(b.Go, r.Go), cmp.Or(b.Platform, platform(r)), r.Go, platform(r)))
	}
	if b.Go != "" && b.BuildFlags != buildFlags(r) {
		warnings = append(warnings, fmt.Sprintf("%s was measured with the build flags %q, and these are %q; that may be the reason for a difference",
			FileName, b.BuildFlags, buildFlags(r)))
	}
	return warnings
}

func platform(r *result.Result) string { return r.GOOS + "/" + r.GOARCH }

// buildFlags returns the flags that can change what code allocates. The rest
// differ from one machine to the next, and may hold its paths.
func buildFlags(r *result.Result) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(r.BuildFlags), func(flag string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		return !slices.Contains([]string{"tags", "gcflags", "race", "asan", "msan", "pgo"}, name)
	}), " ")
}
