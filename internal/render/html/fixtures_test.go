package html_test

import (
	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/result/testdata/resulttest"
)

func frame(function string, line int) result.Frame {
	return result.Frame{Function: resulttest.Module + "." + function, Module: resulttest.Module, File: "m.go", Line: line}
}

// measured returns a result in which each workload calls its sites' functions
// from line 1.
func measured(workloads ...*result.Workload) *result.Result {
	r := resulttest.Result(workloads...)
	r.AddExcerpts(result.Excerpt{Module: resulttest.Module, File: "m.go", Line: 1, Lines: []string{"\twork()"}})
	for _, w := range workloads {
		root := r.Push(result.NoStack, frame(w.Name, 1))
		for _, s := range w.Sites {
			stack := r.Push(root, result.Frame{Function: s.Function, Module: s.Module, File: s.File, Line: s.Line})
			s.Stacks = []result.StackCount{{Stack: stack, Count: s.Count, Bytes: s.Bytes}}
		}
	}
	return r
}

// sample returns three benchmarks of 1, 4 and 0 allocations per op.
func sample() *result.Result {
	large := resulttest.Site("Load make([]byte, n)", 4, 100)
	large.Cause, large.Type, large.Bytes, large.SteadyBytes = result.VariableSize, "[]byte", 409_600, 409_600
	return measured(
		resulttest.Workload("BenchmarkSmall", 10, resulttest.Site("Parse new(T)", 2, 10)),
		resulttest.Workload("BenchmarkBig", 100, resulttest.Site("Parse new(T)", 2, 300), large),
		resulttest.Workload("BenchmarkNone", 100),
	)
}

// withCost gives the first two workloads of a sample a cost of 200 ns per op.
func withCost(r *result.Result) *result.Result {
	for i, w := range r.Workloads[:2] {
		site, scale := w.Sites[0], int64(i+1)
		site.Cost = &result.SiteCost{AllocCPUShare: 0.25, AllocNsPerOp: 50, GCCPUShareEstimate: 0.1}
		allocating := r.Push(site.Stacks[0].Stack, result.Frame{Function: "(allocating)"})
		spinning := r.Push(r.Push(result.NoStack, frame(w.Name, 1)), frame("Spin", 3))
		w.Cost = &result.Cost{
			NsPerOp: 200, AllocCPUShare: 0.25, GCCycles: int(7 * scale), N: 1e6, DurationNs: 2e8, Samples: 100, CPUNs: 2e8,
			Conclusion: "At most 25% to gain in " + w.Name, Time: result.TimeSplit{RunningNs: 15e7, PausedNs: 5e7},
			Lines:  []result.LineCost{{Frame: frame("Spin", 3), Flat: 0.75, Cum: 0.75}, {Frame: frame(w.Name, 1), Cum: 1}},
			Stacks: result.CPUStacks{Stack: []int{allocating, spinning}, Samples: []int64{25, 75}},
			Timeline: result.Timeline{
				StepNs: 1e8, HeapLow: []int64{0, 1 << 20}, HeapHigh: []int64{scale << 21, scale << 22}, HeapGoal: []int64{0, 0},
				Cycles: []int64{3, 4}, GCNs: []int64{1e7, 2e7}, PauseNs: []int64{2e7, 3e7},
			},
		}
	}
	r.AddExcerpts(result.Excerpt{Module: resulttest.Module, File: "m.go", Line: 3, Lines: []string{"\tx *= x"}})
	return r
}

// changed compares a benchmark that lost one site, kept one and gained one.
func changed() *result.Diff {
	d := compare.Results(
		measured(resulttest.Workload("BenchmarkA", 100, resulttest.Site("Keep new(T)", 2, 100), resulttest.Site("Old new(Gone)", 3, 100))),
		measured(resulttest.Workload("BenchmarkA", 1000, resulttest.Site("Keep new(T)", 2, 1000), resulttest.Site("Fresh new(Added)", 3, 3000))),
	)
	d.Base, d.Head = "main", "the working tree"
	return d
}

// fixed returns a fix with text in every field that comes from the user.
func fixed(text string) *result.Fix {
	d := changed()
	d.Command = result.FixCommand
	w := d.After.Workloads[0]
	return &result.Fix{
		Header: d.Header, Patch: text, Workloads: d.Changes, Before: d.Before, After: d.After,
		Rewrites: []*result.Rewrite{{
			Rule: "split", Summary: text, Place: d.Before.Workloads[0].Sites[1].Place, Reach: result.ReachNone,
			Gains: []result.Gain{{ID: w.ID, Before: result.Rate{AllocsPerOp: 2}, After: result.Rate{AllocsPerOp: 1}}},
			Diff:  "@@ -3,1 +3,1 @@\n-old()\n+" + text + "\n",
		}},
		Left: []*result.LeftSite{{Site: w.Sites[0], Workload: w.ID, Declined: []result.Refusal{{Rule: "hoist", Reason: text}}}},
	}
}
