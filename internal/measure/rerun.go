package measure

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// A rerun is one process of a second run.
type rerun struct {
	benchmarks bool
	procs      int
}

// planFor has a second run repeat a workload. ops is for a benchmark.
func planFor(plans map[rerun]recorder.Plan, t *tallied, all []*tallied, ops int) {
	pass, name := rerun{benchmarks: t.Kind == result.Benchmark, procs: t.Procs}, t.Name
	if !pass.benchmarks {
		name, _, _ = strings.Cut(name, "/")
		ops = 0
		// AllocsPerRun sets GOMAXPROCS for itself; its test has the true value.
		if i := slices.IndexFunc(all, func(test *tallied) bool { return test.Name == name }); i >= 0 && t.Kind == result.AllocsPerRun {
			pass.procs = all[i].Procs
		}
	}
	if plans[pass].Ops == nil {
		plans[pass] = recorder.Plan{Only: true, Ops: map[string]int{}}
	}
	for _, test := range t.tests {
		plans[pass].Ops[test] = 0
	}
	if t.tests == nil {
		plans[pass].Ops[name] = ops
	}
}

// record runs the process quietly.
func (pass rerun) record(ctx context.Context, bin workload.Binary, opts workload.Options, plan recorder.Plan) ([]*workload.Run, error) {
	if opts.Verbose, opts.Started = nil, nil; pass.benchmarks {
		opts.Run = ""
	} else {
		opts.Bench = ""
	}
	return workload.Record(ctx, bin, opts, pass.procs, plan)
}

// recordAll goes on in new processes, since one ends after a workload that may leave much behind.
func (pass rerun) recordAll(ctx context.Context, bin workload.Binary, opts workload.Options, plan recorder.Plan) (all []*workload.Run, err error) {
	for plan.Ops = maps.Clone(plan.Ops); len(plan.Ops) > 0 && err == nil; {
		var runs []*workload.Run
		runs, err = pass.record(ctx, bin, opts, plan)
		before := len(plan.Ops)
		for _, run := range runs {
			delete(plan.Ops, run.Name)
		}
		if all = append(all, runs...); len(plan.Ops) == before {
			break
		}
	}
	return all, err
}
