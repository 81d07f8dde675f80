package measure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/cost"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/recorder"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/workload"
)

// Again starts the progress report on a program's second run, which the user
// must see, since the program has the terminal again.
const Again = "for -cost, running"

// costBuild returns the build for -cost. It shares the recorder's standard
// library, but leaves the user's files as they are: encoded columns make the
// compiler add padding instructions.
func (b *Build) costBuild() (*gotool.Build, error) {
	overlay := b.text
	if b.Stock {
		patch, err := recorder.Patch(b.Tool, b.Graph, overlay)
		if err != nil {
			return nil, fmt.Errorf("-cost does not fit %s (%w); upgrade unheap", b.Tool.Version, err)
		}
		overlay = overlay.With(patch)
	}
	return b.Tool.NewBuild(overlay, true)
}

// addCosts runs each benchmark that passed once more. Nothing else of unheap's
// runs meanwhile, since times, unlike counts, mind a busy machine.
func (b *Build) addCosts(ctx context.Context, opts workload.Options, r *result.Result) {
	if slices.ContainsFunc(r.Workloads, func(w *result.Workload) bool { return w.Kind != result.Benchmark }) {
		r.Warnings = append(r.Warnings, "-cost covers benchmarks and `unheap run`, so the tests have none")
	}
	for _, pkg := range b.Graph.Named {
		passed := slices.DeleteFunc(slices.Clone(r.Workloads), func(w *result.Workload) bool {
			return w.Package != pkg.ID || w.Kind != result.Benchmark || w.Status != result.OK
		})
		if len(passed) == 0 || ctx.Err() != nil {
			continue
		}
		if p := problem(pkg, b.addPackageCosts(ctx, pkg, opts, passed, r)); p != nil && ctx.Err() == nil {
			r.Problems = append(r.Problems, *p)
		}
	}
}

func (b *Build) addPackageCosts(ctx context.Context, pkg *gotool.Package, opts workload.Options, benchmarks []*result.Workload, r *result.Result) error {
	b.report(Building + " " + pkg.ID + " without the recorder")
	build, err := b.costBuild()
	if err != nil {
		return err
	}
	path, err := build.LinkTest(ctx, pkg, b.Patterns)
	if err != nil {
		return err
	}
	bin := workload.Binary{Tool: b.Tool, Package: pkg, Path: path}
	defer linked{Binary: bin}.remove()
	explainer := explain.New(b.Program, b.Notes, pkg)
	for _, w := range benchmarks {
		b.report("timing " + pkg.ID + " " + w.Name)
		trace, err := b.trace(ctx, func(file *os.File) error { return workload.TraceBenchmark(ctx, bin, opts, w.ID, file) })
		if err == nil && trace.Slowed() {
			trace.UntracedNsPerOp, err = workload.TimeBenchmark(ctx, bin, opts, w.ID)
		}
		if err == nil {
			err = trace.Fill(w, r, explainer)
		}
		if errors.Is(err, cost.ErrNoWindow) {
			err = fmt.Errorf("%w; it needs the same name in every run, and no other trace under way", err)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			r.Problems = append(r.Problems, noCost(w, err))
		}
	}
	return nil
}

func noCost(w *result.Workload, err error) result.Problem {
	return result.Problem{Package: w.Package, Error: fmt.Sprintf("%s was counted, but its run for -cost failed: %v", w.Name, err)}
}

// trace calls run to fill a file with a trace, and reads it.
func (b *Build) trace(ctx context.Context, run func(*os.File) error) (*cost.Trace, error) {
	file, err := os.CreateTemp(b.Tool.Scratch, "trace-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }() // the scratch folder goes later in any case
	defer file.Close()
	if err := run(file); err != nil {
		return nil, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	return cost.Read(ctx, file)
}

// withCost calls count, which runs a program with the recorder and adds its
// workload to r, and then runs the program again for its cost.
func (b *Build) withCost(ctx context.Context, pkg *gotool.Package, launch workload.Launch, r *result.Result, count func(workload.Launch) error) error {
	// Ctrl-C, the usual end of a server's run, would stop a later build.
	build, err := b.costBuild()
	if err != nil {
		return err
	}
	path, err := build.LinkProgram(ctx, pkg, b.Patterns)
	if err != nil {
		return err
	}
	replay, err := workload.NewReplay(launch, b.Tool.Scratch)
	if err != nil {
		return err
	}
	defer replay.Close()
	start := time.Now()
	if err := count(replay.First); err != nil || r.Workloads[0].N == 0 {
		return err
	}
	w, took := r.Workloads[0], time.Since(start)
	if launch, err = replay.Second(); err != nil {
		return err
	}
	again := Again + " " + pkg.ID + " without the recorder"
	const crashed = 2
	switch {
	case ctx.Err() != nil:
		launch.Timeout = took
		again += fmt.Sprintf(", for the same %v", took.Round(100*time.Millisecond))
	case *w.ExitCode == crashed && launch.Timeout == 0:
		// Under a trace, the runtime does not notice a deadlock.
		launch.Timeout = 3*took + 5*time.Second
	}
	b.report(again)
	var run *workload.Run
	trace, err := b.trace(context.WithoutCancel(ctx), func(file *os.File) (err error) {
		run, err = workload.TraceProgram(workload.Binary{Tool: b.Tool, Package: pkg, Path: path}, launch, file)
		return err
	})
	if err == nil {
		err = trace.Fill(w, r, explain.New(b.Program, b.Notes, pkg))
	}
	switch {
	case errors.Is(err, cost.ErrNoWindow):
		r.Problems = append(r.Problems, noCost(w, fmt.Errorf("it ended (exit status %d) before any of its trace was written, as after a fatal error or SIGKILL", *run.ExitCode)))
	case err != nil:
		r.Problems = append(r.Problems, noCost(w, err))
	case *run.ExitCode != *w.ExitCode && ctx.Err() == nil:
		w.Cost.Notes = append(w.Cost.Notes, fmt.Sprintf("The run for the cost ended with exit status %d, and the counted one with %d, so they may have done different work.",
			*run.ExitCode, *w.ExitCode))
	}
	return nil
}
