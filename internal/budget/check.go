package budget

import (
	"cmp"
	"fmt"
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

// Check holds a measurement to the budget. Repeats are further measurements,
// which a rise must survive.
func (b *Budget) Check(r *result.Result, scope Scope, repeats ...*result.Result) *result.Diff {
	d := compare.Start(result.CheckCommand, r)
	d.Base = FileName
	seen, ran, holders := map[*Entry]bool{}, map[workloadName]result.Status{}, map[workloadName]bool{}
	for _, w := range r.Workloads {
		ran[workloadName{w.Package, w.Name}] = w.Status
		if outer, _, ok := strings.Cut(w.Name, "/"); ok {
			holders[workloadName{w.Package, outer}] = true
		}
	}
	for _, w := range compare.Distinct(r) {
		if b.skips(w.ID) {
			continue
		}
		for _, e := range b.holding(w.ID) {
			seen[e] = true
		}
		compare.ReportFailure(d, w)
		switch e, l := b.rules(w.ID), compare.Summarize(r, b.covered(w), repeats...); {
		case l == nil || e == nil:
			d.Changes = append(d.Changes, compare.Unpaired(w, l))
		case e.limited() || e.Allocs != nil && w.Kind.HasOps():
			d.Changes = append(d.Changes, judge(w, e, l))
			if w.N < e.Ops && !w.Kind.IsCalls() {
				d.Warnings = append(d.Warnings, fmt.Sprintf("%s ran %d of its budget's %d ops, so it can miss a rare allocation; check -benchtime, or raise -timeout", w.Name, w.N, e.Ops))
			}
		case w.Kind.HasOps():
			d.Changes = append(d.Changes, compare.Unpaired(w, l))
		case !holders[workloadName{w.Package, w.Name}]:
			// A test that is listed for its AllocsPerRun calls needs no word.
			c := compare.Unpaired(w, l)
			c.Outcome, c.Note = result.NotCompared, "a test has no ops, so nothing gates it until you give it max_allocs or max_bytes"
			d.Changes = append(d.Changes, c)
		}
	}
	for _, e := range b.Entries {
		name := workloadName{e.Package, e.Name}
		if seen[e] || !scope(e.ID()) || e.Procs == 0 && !e.limited() && len(b.named(e.Package, e.Name)) > 1 {
			continue
		}
		c := compare.Absent(d, e.ID())
		switch {
		case b.skips(e.ID()):
			c.Outcome, c.Note = result.NotCompared, FileName+" skips it"
		case c.Outcome != result.Gone:
		case failedAround(ran, name):
			c.Outcome, c.Note = result.NotCompared, "the workload around it did not finish"
		case !e.limited() || ran[name] != "":
		case holders[name]:
			c.Failures = []string{fmt.Sprintf("%s:%d: this limit matches no workload; give it to those within, as in %q", FileName, e.line, e.Name+"/…")}
		default:
			c.Failures = []string{fmt.Sprintf("%s:%d: this limit matches no workload; correct the package and name, or delete the entry", FileName, e.line)}
		}
		d.Changes = append(d.Changes, c)
	}
	d.Warnings = append(d.Warnings, b.mismatches(r)...)
	compare.Conclude(d)
	return d
}

// A workloadName stands for a workload at any GOMAXPROCS.
type workloadName struct{ pkg, name string }

// failedAround reports whether a workload is missing only because the
// benchmark or test that holds it failed, or skipped itself.
func failedAround(ran map[workloadName]result.Status, w workloadName) bool {
	for i, c := range w.name {
		if c == '/' && cmp.Or(ran[workloadName{w.pkg, w.name[:i]}], result.OK) != result.OK {
			return true
		}
	}
	return false
}

// short returns a site's key as the file has it, without the start of the
// import path that it shares with the workload.
func (e *Entry) short(key string) string {
	return strings.TrimPrefix(key, path.Dir(e.Package)+"/")
}

// summary returns the recorded figures, under the keys that now uses.
func (e *Entry) summary(now *compare.Summary) *compare.Summary {
	l := &compare.Summary{Totals: result.Totals{N: cmp.Or(e.Ops, now.Totals.N)}, Entries: map[string]*compare.Entry{}}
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

func judge(w *result.Workload, e *Entry, l *compare.Summary) *result.Change {
	recorded := e.summary(l)
	recorded.Tests = e.tests()
	c, rise := compare.Summaries(w.ID, recorded, l)
	now, resolution := l.Significant(), compare.Resolution(w.N)
	switch {
	case e.Allocs == nil || !w.Kind.HasOps():
		c.Outcome, c.Before, c.Sites = result.Same, nil, []*result.SiteChange{}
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
	switch tolerance := e.Tolerance; {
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
	overCount := c.Failed()

	var byteRise string
	if e.Bytes != nil {
		byteRise = compare.JudgeBytes(c, recorded, l)
	}
	switch {
	// Tiny objects share blocks, so their bytes per op waver by a fraction.
	case e.MaxBytes != nil && math.Round(now.BytesPerOp) > *e.MaxBytes:
		c.Failures = append(c.Failures, fmt.Sprintf("bytes%s are %.0f, and max_bytes is %s", unit, now.BytesPerOp, number(*e.MaxBytes)))
	case byteRise == "":
	case e.MaxBytes != nil:
		c.AddNote(byteRise + ", within max_bytes = " + number(*e.MaxBytes))
	case c.ByteRise == result.BytesDoubled:
		c.Failures = append(c.Failures, byteRise)
	default:
		c.AddNote(byteRise)
	}
	if c.Failed() && c.ByteRise == "" && !slices.ContainsFunc(c.Sites, (*result.SiteChange).Rose) {
		compare.AddLargest(c, recorded, l, !overCount)
	}
	return c
}

func sum(sites map[string]float64) float64 {
	var total float64
	for _, allocs := range sites {
		total += allocs
	}
	return rounded(total)
}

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
