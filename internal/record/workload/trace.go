package workload

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/result"
)

// TraceBenchmark runs one benchmark in a process of its own, with the recorder
// off, and writes its execution trace to a file.
func TraceBenchmark(ctx context.Context, bin Binary, opts Options, id result.ID, trace *os.File) error {
	_, err := rerun(ctx, bin, opts, id, trace)
	return err
}

// TimeBenchmark is TraceBenchmark without the trace. It returns the time per op
// that the benchmark printed, or 0 if it printed none.
func TimeBenchmark(ctx context.Context, bin Binary, opts Options, id result.ID) (float64, error) {
	opts.Verbose = nil
	output, err := rerun(ctx, bin, opts, id, nil)
	report, _ := lastReport(output)
	return report.Ns, err
}

func rerun(outer context.Context, bin Binary, opts Options, id result.ID, trace *os.File) (string, error) {
	limit := cmp.Or(opts.Timeout, 1<<62)
	ctx, cancel := context.WithTimeout(outer, limit)
	defer cancel()
	cmd := bin.TestCommand(ctx, opts, id.Procs, "-test.run=^$", "-test.bench="+Exactly(id.Name), "-test.benchtime="+cmp.Or(opts.Benchtime, "1s"))
	var output gotool.Tail
	if cmd.Stdout = &output; opts.Verbose != nil {
		cmd.Stdout = io.MultiWriter(&output, opts.Verbose)
	}
	cmd.Stderr = cmd.Stdout
	if recorder.TimeBenchmark(cmd, id.Name, opts.Benchtime == ""); trace != nil {
		if err := recorder.Trace(cmd, trace, false); err != nil {
			return "", err
		}
	}
	if err := bin.run(cmd); err != nil {
		return "", err
	}
	switch {
	case outer.Err() != nil:
		return "", outer.Err()
	case cmd.ProcessState.Success():
		return output.String(), nil
	case ctx.Err() != nil:
		return "", errors.New(timeoutText(limit))
	}
	return "", errors.New(crash(&output, cmd.ProcessState))
}
