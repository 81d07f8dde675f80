package workload

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/result"
)

// TimeBenchmark runs one benchmark in a process of its own, with the recorder
// off, and writes its execution trace to a file, if that is not nil. It returns
// the time per op that the benchmark printed, or 0 if it printed none.
func TimeBenchmark(outer context.Context, bin Binary, opts Options, id result.ID, trace *os.File) (float64, error) {
	limit := cmp.Or(opts.Timeout, 1<<62)
	ctx, cancel := context.WithTimeout(outer, limit)
	defer cancel()
	cmd := bin.TestCommand(ctx, opts, id.Procs, "-test.run=^$", "-test.bench="+Exactly(id.Name), "-test.benchtime="+cmp.Or(opts.Benchtime, "1s"))
	output := keepOutput(cmd, opts.Verbose)
	if recorder.TimeBenchmark(cmd, id.Name, opts.Benchtime == ""); trace != nil {
		recorder.Trace(cmd, trace, false)
	}
	if err := bin.run(cmd); err != nil {
		return 0, err
	}
	switch {
	case outer.Err() != nil:
		return 0, outer.Err()
	case cmd.ProcessState.Success():
		report, _ := lastReport(output.String())
		return report.Ns, nil
	case ctx.Err() != nil:
		return 0, timeoutError(limit)
	}
	return 0, errors.New(crash(output, cmd.ProcessState))
}
