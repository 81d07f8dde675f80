package measure

import (
	"context"
	"slices"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// A Job measures one version of the code for a gate, as often as that needs.
type Job struct {
	Options
	Tool *gotool.Tool
	// Packages holds the import paths to measure, which may be none.
	Packages []string
}

// Targets names the job's packages for the go command.
func (j Job) Targets() []string {
	if slices.Contains(j.Packages, gotool.NamedByFiles) {
		return j.Patterns
	}
	return j.Packages
}

// Measure runs the workloads once.
func (j Job) Measure(ctx context.Context) (*result.Result, error) {
	if len(j.Packages) == 0 {
		return emptyResult(j.Tool, "measure"), nil
	}
	j.Patterns, j.gate = j.Targets(), true
	m, err := Tests(ctx, j.Tool, j.Options)
	if err != nil {
		return nil, err
	}
	return m.Result, nil
}

// Confirm judges, and measures the packages that fail again, with all their
// workloads, since one may warm a cache for the next.
func (j Job) Confirm(ctx context.Context, judge func(reruns ...*result.Result) *result.Diff) (*result.Diff, error) {
	var reruns []*result.Result
	j.KeepPools, j.Lives, j.Watch = true, false, nil
	for {
		d := judge(reruns...)
		if j.Packages = compare.Unconfirmed(d, len(reruns)); len(j.Packages) == 0 {
			if excused, err := j.excuse(ctx, d, reruns); !excused {
				return d, err
			}
			return judge(reruns...), nil
		}
		j.recheck = len(reruns) > 0
		r, err := j.Measure(ctx)
		if err != nil {
			return nil, err
		}
		reruns = append(reruns, r)
	}
}

// RunOn follows the lives of some workloads for much longer, so that a large cache can fill.
func (j Job) RunOn(ctx context.Context, ids []result.ID) (*result.Result, error) {
	j.Packages = slices.DeleteFunc(slices.Clone(j.Packages), func(pkg string) bool {
		return !slices.ContainsFunc(ids, func(id result.ID) bool { return id.Package == pkg })
	})
	if len(j.Packages) > 0 {
		j.Report("running on, to tell a leak from a cache (-lifetimes=false skips this)")
	}
	j.Lives, j.recheck, j.follow, j.Watch = true, true, ids, nil
	return j.Measure(ctx)
}

// OpsOf returns the ops that each benchmark ran, for Options.Ops.
func OpsOf(r *result.Result) map[result.ID]int {
	ops := map[result.ID]int{}
	for _, w := range r.Workloads {
		if w.Kind == result.Benchmark && w.Status == result.OK {
			ops[w.ID] = w.N
		}
	}
	return ops
}
