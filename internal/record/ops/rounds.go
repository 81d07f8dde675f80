package ops

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// A Workload is the calls of one function, or the requests for one route.
type Workload struct {
	*workload.Run
	Calls *result.Calls
	// Function and Pattern are the recorder's name for it.
	Function int
	Pattern  string
	// ByUser is set if a request reached a handler that is no test code.
	ByUser bool
	// Parts holds what each of Calls.Tests adds.
	Parts []Part

	served int64
	server sample.Totals
}

// A Part is one test's calls.
type Part struct {
	*result.TestCalls
	Elapsed time.Duration
	Stacks  []*sample.Stack
}

type key struct {
	kind     result.Kind
	function int
	pattern  string
}

func keyOf(run *workload.Run) key { return key{run.Kind, run.Window.Calls.Function, run.Name} }

func (h *Hooks) newWorkload(run *workload.Run) *Workload {
	k := keyOf(run)
	w := &Workload{Run: &workload.Run{ID: run.ID, Status: result.OK}, Calls: &result.Calls{Op: result.API, MinAllocs: -1}, Function: k.function, Pattern: k.pattern}
	if w.Name = cmp.Or(k.pattern, h.Name(k.function), result.NoRoute); k.kind == result.Request {
		w.Calls.Op = result.HTTP
	} else if h.IsNamed(k.function) {
		w.Calls.Op = w.Name
	}
	return w
}

// spread takes in single calls.
func (w *Workload) spread(seen *sample.Calls) {
	c := w.Calls
	if c.MinAllocs < 0 {
		c.MinAllocs, c.MinBytes = seen.Least.Allocs, seen.Least.Bytes
	}
	c.MinAllocs, c.MaxAllocs = min(c.MinAllocs, seen.Least.Allocs), max(c.MaxAllocs, seen.Most.Allocs)
	c.MinBytes, c.MaxBytes = min(c.MinBytes, seen.Least.Bytes), max(c.MaxBytes, seen.Most.Bytes)
	w.ByUser, w.served = w.ByUser || seen.ByUser, w.served+seen.Served
	if w.server.Allocs, w.server.Bytes = w.server.Allocs+seen.Server.Allocs, w.server.Bytes+seen.Server.Bytes; w.served > 0 {
		c.Server = &result.Rate{AllocsPerOp: float64(w.server.Allocs) / float64(w.served), BytesPerOp: float64(w.server.Bytes) / float64(w.served)}
	}
}

// OfProgram returns the workloads that a program's run has reported.
func (h *Hooks) OfProgram(calls []*workload.Run) (all []*Workload) {
	for _, run := range calls {
		w := h.newWorkload(run)
		w.Window = run.Window
		w.spread(run.Window.Calls)
		all = append(all, w)
	}
	return sorted(all)
}

// OfTests returns the workloads of one run of the tests, given each test's rounds.
// source returns a test's hash.
func (h *Hooks) OfTests(tests [][]*workload.Run, source func(test string) string) []*Workload {
	byKey := map[key]*Workload{}
	for _, rounds := range tests {
		repeats, elapsed := map[key][]*sample.Window{}, rounds[0].Elapsed
		for _, round := range rounds[1:] {
			for _, run := range round.Calls {
				if round.Status == result.OK {
					repeats[keyOf(run)], elapsed = append(repeats[keyOf(run)], run.Window), min(elapsed, round.Elapsed)
				}
			}
		}
		for _, first := range rounds[0].Calls {
			k := keyOf(first)
			if byKey[k] == nil {
				byKey[k] = h.newWorkload(first)
				byKey[k].Window = &sample.Window{Exact: true, Repeated: true, PoolsKept: true, Counted: new(sample.Totals)}
			}
			test := &result.TestCalls{Name: rounds[0].Name, Source: source(result.TestingName(rounds[0].Name)), Calls: first.Window.N, Repeats: len(repeats[k])}
			byKey[k].add(Part{TestCalls: test, Elapsed: elapsed}, first.Window, repeats[k])
		}
	}
	return sorted(slices.Collect(maps.Values(byKey)))
}

// sorted puts the requests first. It names a route by its innermost pattern, and adds where that is mounted if others have it too.
func sorted(all []*Workload) []*Workload {
	innermost := func(w *Workload) string { return strings.SplitN(w.Pattern, "\n", 2)[0] }
	uses := map[string]int{}
	for _, w := range all {
		uses[innermost(w)]++
	}
	for _, w := range all {
		if w.Pattern != "" && uses[innermost(w)] > 1 {
			w.Name = strings.ReplaceAll(w.Pattern, "\n", " in ")
		} else if w.Pattern != "" {
			w.Name = innermost(w)
		}
	}
	slices.SortFunc(all, func(a, b *Workload) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(a.Name, b.Name), a.Function-b.Function)
	})
	return all
}

// add takes in a test. What each of its repeats allocated is steady, and the rest of its first run is not.
func (w *Workload) add(part Part, first *sample.Window, repeats []*sample.Window) {
	if len(repeats) == 0 {
		repeats = []*sample.Window{first}
	}
	part.Stacks, part.Slack = steadyStacks(first.N, repeats)
	for _, s := range part.Stacks {
		part.Allocs += s.Count
	}
	part.Slack += compare.Unseen(part.Allocs, part.Repeats)
	stacks := slices.Concat(part.Stacks, firstUse(first.Stacks, part.Stacks))
	for _, s := range stacks {
		w.Window.Counted.Allocs, w.Window.Counted.Bytes = w.Window.Counted.Allocs+s.Count, w.Window.Counted.Bytes+s.Bytes
	}
	w.Window.N, w.Window.Stacks = w.Window.N+first.N, append(w.Window.Stacks, stacks...)

	quietest := slices.MinFunc(repeats, func(a, b *sample.Window) int {
		return cmp.Or(cmp.Compare(a.Counted.Allocs*int64(b.N), b.Counted.Allocs*int64(a.N)), cmp.Compare(a.Calls.Server.Allocs, b.Calls.Server.Allocs))
	}).Calls
	w.spread(quietest)
	part.Unfinished = quietest.Unfinished
	calls := int64(0)
	for _, allocs := range slices.Sorted(maps.Keys(quietest.Counts)) {
		part.Counts, calls = append(part.Counts, result.CallCount{Allocs: allocs, Calls: quietest.Counts[allocs]}), calls+quietest.Counts[allocs]
	}
	if calls != int64(part.Calls) {
		part.Counts = nil
	}
	w.Parts, w.Calls.Tests = append(w.Parts, part), append(w.Calls.Tests, part.TestCalls)
}
