// Package guard does the work of unheap diff and unheap check: it measures
// both sides alike, and measures again before it raises an alarm.
package guard

import (
	"context"
	"slices"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// repeats is how many further measurements a rise must survive.
const repeats = 2

// A job measures some packages of one version of the code, as often as needed.
type job struct {
	tool *gotool.Tool
	opts measure.Options
	// packages holds import paths.
	packages []string
	// pins holds the ops of the benchmarks that opts.Passes leaves open.
	pins map[result.ID]int
	// calm keeps collections from emptying pools. The counts then hold no
	// refills, and so may be lower than go test's.
	calm bool
}

func nothing(tool *gotool.Tool) *result.Result {
	return &result.Result{Header: tool.Header("measure"), Exact: true, BuildFlags: tool.Flags.All(), Workloads: []*result.Workload{}}
}

// patterns names the job's packages for the go command.
func (j job) patterns() []string {
	if slices.Contains(j.packages, gotool.NamedByFiles) {
		return j.opts.Patterns
	}
	return j.packages
}

func (j job) measure(ctx context.Context) (*result.Result, error) {
	if len(j.packages) == 0 {
		return nothing(j.tool), nil
	}
	opts := j.opts
	opts.Patterns, opts.Passes = j.patterns(), j.passes
	m, err := measure.Tests(ctx, j.tool, opts)
	if err != nil {
		return nil, err
	}
	return m.Result, nil
}

// calmly returns a calm job for those of j's packages that are listed.
func (j job) calmly(packages []string) job {
	if j.calm = true; !slices.Contains(packages, gotool.NamedByFiles) {
		j.packages = slices.DeleteFunc(slices.Clone(j.packages), func(p string) bool { return !slices.Contains(packages, p) })
	}
	return j
}

func (j job) passes(pkg string) []measure.Pass {
	var passes []measure.Pass
	if j.opts.Passes != nil {
		passes = j.opts.Passes(pkg)
	} else {
		for _, procs := range orDefault(j.opts.CPU) {
			passes = append(passes, measure.Pass{Procs: procs, Plan: recorder.Plan{Ops: map[string]int{}}})
		}
	}
	for i, pass := range passes {
		passes[i].Plan.KeepPools, passes[i].Plan.Patience = j.calm, workload.GatePatience
		for id, n := range j.pins {
			ops, listed := pass.Plan.Ops[id.Name]
			if id.Package == pkg && (pass.Procs == 0 || pass.Procs == id.Procs) && ops == 0 && (listed || !pass.Plan.Only) {
				pass.Plan.Ops[id.Name] = n
			}
		}
	}
	return passes
}

func orDefault(cpu []int) []int {
	if len(cpu) == 0 {
		return []int{0}
	}
	return cpu
}

// settle measures, and pins the ops for the measurements to come.
func (j *job) settle(ctx context.Context) (*result.Result, error) {
	r, err := j.measure(ctx)
	if err != nil {
		return nil, err
	}
	j.pins = map[result.ID]int{}
	for _, w := range r.Workloads {
		if w.Kind == result.Benchmark && w.Status == result.OK {
			j.pins[w.ID] = w.N
		}
	}
	return r, nil
}

// confirm judges, and measures the packages that fail again, with all their
// workloads, since one may warm a cache for the next.
func (j job) confirm(ctx context.Context, judge func(repeats ...*result.Result) *result.Diff) (*result.Diff, error) {
	var again []*result.Result
	j.calm = true
	for {
		d := judge(again...)
		if j.packages = compare.Suspects(d); len(j.packages) == 0 || len(again) == repeats {
			return d, nil
		}
		r, err := j.measure(ctx)
		if err != nil {
			return nil, err
		}
		again = append(again, r)
	}
}
