package measure

import (
	"context"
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
	// alone is the workload's name, if it has the process to itself.
	alone string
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
	plans[pass].Ops[name] = ops
}

// apart gives each workload a process, so that what one leaves behind takes none
// of the next one's time and room.
func apart(plans map[rerun]recorder.Plan) map[rerun]recorder.Plan {
	each := map[rerun]recorder.Plan{}
	for pass, plan := range plans {
		for name, ops := range plan.Ops {
			pass.alone = name
			each[pass] = recorder.Plan{Only: true, Ops: map[string]int{name: ops}}
		}
	}
	return each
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
