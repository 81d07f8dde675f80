package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// earlierSide starts a message about the earlier side.
const earlierSide = "before the change: "

// Results compares two measurements. Counts that are not whole numbers compare
// best when both sides ran the same number of ops.
func Results(before, after *result.Result) *result.Diff { return Repeated(before, after, Repeats{}) }

// Repeats are further measurements.
type Repeats struct {
	// PoolsKeptBefore and PoolsKeptAfter were taken with pools kept full. Where they
	// hold a workload, its sites are compared from them, and only its totals are not.
	PoolsKeptBefore, PoolsKeptAfter []*result.Result
	// After holds those of the later code that a rise must survive.
	After []*result.Result
}

// withoutRefills is Summarize, with the sites from a run with pools kept if there is one.
func withoutRefills(r *result.Result, w *result.Workload, poolsKept, repeats []*result.Result) *Summary {
	first := Summarize(r, w, repeats...)
	for _, again := range poolsKept {
		if l := summaryIn(again, w.ID, repeats...); l != nil && first != nil {
			l.Totals.Rate = result.Rate{AllocsPerOp: w.AllocsPerOp, BytesPerOp: w.BytesPerOp}
			return l
		}
	}
	return first
}

// Repeated is Results with further measurements.
func Repeated(before, after *result.Result, repeats Repeats) *result.Diff {
	d := Start(result.DiffCommand, after)
	d.Before = before
	for _, p := range before.Problems {
		d.Problems = append(d.Problems, result.Problem{Package: p.Package, Error: earlierSide + p.Error})
	}
	shared := slices.Sorted(slices.Values(d.Warnings))
	for _, warning := range before.Warnings {
		if _, found := slices.BinarySearch(shared, warning); !found {
			d.Warnings = append(d.Warnings, earlierSide+warning)
		}
	}
	d.Warnings = append(d.Warnings, mismatches(before, after)...)

	olds, nows := Distinct(before), Distinct(after)
	earlier := match(olds, nows)
	matched := map[*result.Workload]bool{}
	for _, w := range nows {
		matched[earlier[w]] = true
		d.Changes = append(d.Changes, change(d, earlier[w], w, repeats))
	}
	for _, w := range olds {
		if !matched[w] {
			d.Changes = append(d.Changes, change(d, w, nil, repeats))
		}
	}
	Conclude(d)
	return d
}

// Distinct returns the first workload with each identity. Under -cpu 1,2 an
// AllocsPerRun call runs twice at the GOMAXPROCS that it sets itself.
func Distinct(r *result.Result) []*result.Workload {
	seen := map[result.ID]bool{}
	return slices.DeleteFunc(slices.Clone(r.Workloads), func(w *result.Workload) bool {
		repeated := seen[w.ID]
		seen[w.ID] = true
		return repeated
	})
}

// Start returns a document with no changes yet, which carries after's messages.
func Start(command string, after *result.Result) *result.Diff {
	d := &result.Diff{Header: after.Header, Changes: []*result.Change{}, After: after}
	d.Format, d.Command = result.Format, command
	d.Problems, d.Warnings, d.Idle = slices.Clone(after.Problems), slices.Clone(after.Warnings), slices.Clone(after.Idle)
	return d
}

func mismatches(before, after *result.Result) []string {
	var warnings []string
	if before.Go != after.Go || before.GOOS != after.GOOS || before.GOARCH != after.GOARCH {
		warnings = append(warnings, fmt.Sprintf("one side was measured with %s on %s/%s, and the other with %s on %s/%s; that may be the reason for a difference",
			before.Go, before.GOOS, before.GOARCH, after.Go, after.GOOS, after.GOARCH))
	}
	if !slices.Equal(before.BuildFlags, after.BuildFlags) {
		warnings = append(warnings, fmt.Sprintf("the build flags were %q, and are now %q; that may be the reason for a difference",
			strings.Join(before.BuildFlags, " "), strings.Join(after.BuildFlags, " ")))
	}
	if !before.Exact || !after.Exact {
		warnings = append(warnings, "not every count is exact, so a small difference may be an error of measurement")
	}
	return warnings
}

// match finds each later workload's earlier self. Machines differ in their
// GOMAXPROCS, which therefore matters only if a side ran with several.
func match(before, after []*result.Workload) map[*result.Workload]*result.Workload {
	byName := func(list []*result.Workload) map[result.ID][]*result.Workload {
		groups := map[result.ID][]*result.Workload{}
		for _, w := range list {
			id := w.ID
			id.Procs = 0
			groups[id] = append(groups[id], w)
		}
		return groups
	}
	byID := map[result.ID]*result.Workload{}
	for _, w := range before {
		byID[w.ID] = w
	}
	earlier := map[*result.Workload]*result.Workload{}
	olds := byName(before)
	for id, group := range byName(after) {
		for _, w := range group {
			if earlier[w] = byID[w.ID]; len(group) == 1 && len(olds[id]) == 1 {
				earlier[w] = olds[id][0]
			}
		}
	}
	return earlier
}

// change compares one workload. Either side may be nil.
func change(d *result.Diff, old, now *result.Workload, repeats Repeats) *result.Change {
	if now == nil {
		c := Absent(d, old.ID)
		if l := Summarize(d.Before, old); l != nil {
			c.Before = &l.Totals
		}
		return c
	}
	var before *Summary
	if old != nil {
		before = withoutRefills(d.Before, old, repeats.PoolsKeptBefore, nil)
	}
	after := withoutRefills(d.After, now, repeats.PoolsKeptAfter, repeats.After)
	if before != nil && after != nil {
		c, _ := Summaries(now.ID, before, after)
		if c.Outcome == result.More && now.Kind.HasOps() {
			c.Failures = []string{"steady allocations rose"}
		}
		if rise := JudgeBytes(c, before, after); c.ByteRise == result.BytesDoubled {
			c.Failures = append(c.Failures, rise)
		} else {
			c.AddNote(rise)
		}
		if old.Procs != now.Procs {
			c.AddNote(fmt.Sprintf("GOMAXPROCS was %d, and is now %d", old.Procs, now.Procs))
		}
		return c
	}

	c := Unpaired(now, after)
	switch {
	case before != nil:
		c.Before = &before.Totals
	case after == nil:
	case old != nil:
		c.Outcome, c.Note = result.NotCompared, "before the change it "+ending(old)
	case hasProblem(d.Before.Problems, now.Package):
		c.Outcome, c.Note = result.NotCompared, "its package could not be measured before the change"
	}
	// A test that breaks is a finding, where a benchmark leaves the job undone.
	if now.Status == result.Failed && now.Kind == result.Test && before != nil {
		c.Note, c.Failures = "", []string{"it passed before, and now fails"}
	} else {
		ReportFailure(d, now)
	}
	if old != nil && old.Kind != result.Test && after != nil {
		reportFailure(d, old, earlierSide)
	}
	return c
}

// Unpaired returns the change of a workload that has nothing to be compared with,
// or no figures of its own, in which case its summary is nil.
func Unpaired(w *result.Workload, l *Summary) *result.Change {
	c := &result.Change{ID: w.ID, Outcome: result.New, Sites: []*result.SiteChange{}}
	if l == nil {
		c.Outcome, c.Note = result.NotCompared, "it "+ending(w)
	} else {
		c.After = &l.Totals
	}
	return c
}

// Absent returns the change of a workload that the later side lacks.
func Absent(d *result.Diff, id result.ID) *result.Change {
	c := &result.Change{ID: id, Outcome: result.Gone, Sites: []*result.SiteChange{}}
	if hasProblem(d.After.Problems, id.Package) {
		c.Outcome, c.Note = result.NotCompared, "its package could not be measured"
	}
	return c
}

// ReportFailure adds a problem to d if w failed or ran out of time.
func ReportFailure(d *result.Diff, w *result.Workload) { reportFailure(d, w, "") }

func reportFailure(d *result.Diff, w *result.Workload, lead string) {
	if w.Status.IsFailure() {
		text := strings.TrimSpace(lead + w.Name + " " + ending(w) + "\n" + w.Error)
		d.Problems = append(d.Problems, result.Problem{Package: w.Package, Error: text})
	}
}

func hasProblem(problems []result.Problem, pkg string) bool {
	return slices.ContainsFunc(problems, func(p result.Problem) bool { return p.Package == pkg })
}

func ending(w *result.Workload) string {
	switch w.Status {
	case result.Failed:
		return "failed"
	case result.TimedOut:
		return "ran out of time"
	case result.Skipped:
		return "was skipped"
	}
	return "could not be measured"
}
