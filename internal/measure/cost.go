package measure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/cost"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// traceable returns an overlay that is sure to hold the recorder's standard
// library, which takes the trace.
func (b *Build) traceable(overlay gotool.Overlay) (gotool.Overlay, error) {
	if !b.Stock {
		return overlay, nil
	}
	patch, err := recorder.Patch(b.Tool, b.Graph, overlay, false)
	if err != nil {
		return nil, fmt.Errorf("-cost does not fit %s (%w); upgrade unheap", b.Tool.Version, err)
	}
	return overlay.With(patch), nil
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
		if err := b.addPackageCosts(ctx, pkg, opts, passed, r); ctx.Err() == nil {
			addProblem(&r.Messages, pkg, err)
		}
	}
}

func (b *Build) addPackageCosts(ctx context.Context, pkg *gotool.Package, opts workload.Options, benchmarks []*result.Workload, r *result.Result) error {
	b.Report("building " + pkg.ID + " without the recorder")
	// Encoded columns would make the compiler add padding instructions.
	overlay, err := b.traceable(b.text)
	if err != nil {
		return err
	}
	link := b.link(ctx, b.withText(overlay), pkg)
	defer link.remove()
	if link.err != nil {
		return link.err
	}
	explainer := explain.New(b.Program, b.Notes, pkg)
	quiet := opts
	quiet.Verbose = nil
	for _, w := range benchmarks {
		b.Report("timing " + pkg.ID + " " + w.Name)
		trace, err := b.trace(ctx, func(file *os.File) error {
			_, err := workload.TimeBenchmark(ctx, link.Binary, opts, w.ID, file)
			return err
		})
		if err == nil && trace.Slowed() {
			trace.UntracedNsPerOp, err = workload.TimeBenchmark(ctx, link.Binary, quiet, w.ID, nil)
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
	return result.Problem{Package: w.Package, Error: fmt.Sprintf("%s was counted, but has no cost: %v", w.Name, err)}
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
	return cost.Read(ctx, file, b.Tool.GOOS)
}

// withCost has count, which runs a program and adds its workload to r, take a
// trace as well. A program may change the world, so it never runs twice.
func (b *Build) withCost(ctx context.Context, pkg *gotool.Package, launch workload.Launch, r *result.Result, count func(workload.Launch) error) error {
	// Ctrl-C is the usual end of a server's run.
	trace, err := b.trace(context.WithoutCancel(ctx), func(file *os.File) error {
		launch.Trace = file
		return count(launch)
	})
	if len(r.Workloads) == 0 {
		return err
	}
	w := r.Workloads[0]
	if err == nil && w.N > 0 {
		err = trace.Fill(w, r, explain.New(b.Program, b.Notes, pkg))
	}
	if errors.Is(err, cost.ErrNoWindow) {
		err = fmt.Errorf("it ended (exit status %d) before any of its trace was written, as after a fatal error", *w.ExitCode)
	}
	if err != nil && w.N > 0 {
		r.Problems = append(r.Problems, noCost(w, err))
	}
	return nil
}
