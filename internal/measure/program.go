package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// Program measures one whole run of a main package. Of the options, only Spec,
// Cost, Lives and Interim apply. Once the program has started, it alone decides when to end.
func Program(ctx context.Context, tool *gotool.Tool, opts Options, launch workload.Launch) (*Measurement, error) {
	b, err := Prepare(ctx, tool, opts.Spec, false)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	m := &Measurement{Result: b.NewResult("run"), Program: b.Program}
	pkg := b.Graph.Named[0]
	if err := b.Graph.TestErr(pkg); err != nil && len(b.Graph.Named) == 1 {
		addProblem(&m.Messages, pkg, err)
		return m, nil
	}
	if len(b.Graph.Named) > 1 || pkg.Name != "main" {
		return nil, fmt.Errorf("%s is not one main package; name a program, as in `unheap run ./cmd/server`, or leave out `run` to measure benchmarks",
			strings.Join(b.Patterns, " "))
	}

	record, build := workload.RecordProgram, b.build
	if launch.Calls = len(b.Op) > 0; launch.Calls {
		if err := b.hook(ctx, false); err != nil {
			return nil, err
		}
		build, m.Warnings = b.hooked.build, slices.Clone(b.Warnings)
	}
	if b.Stock {
		m.Warnings = append(m.Warnings, stockWarning)
		patch, err := recorder.PatchMain(pkg, b.compiled)
		if err != nil {
			return nil, err
		}
		overlay := b.compiled.With(patch)
		if opts.Cost {
			if overlay, err = b.traceable(overlay); err != nil {
				return nil, err
			}
		}
		if build, err = tool.NewBuild(overlay, true); err != nil {
			return nil, err
		}
		record = workload.RecordStockProgram
	}
	if opts.Lives && b.noLives == "" {
		build, launch.Lives = build.WithDebugTables(), b.usersPrefixes(pkg)
	}
	path, err := build.LinkProgram(ctx, pkg, b.Patterns)
	if err != nil {
		return nil, err
	}
	if (opts.Interim != nil || launch.Warmup > 0) && b.noLives != "" {
		return nil, errors.New("-live and -warmup need the exact recorder, and one that fits this Go; leave out -recorder, or upgrade unheap")
	} else if opts.Interim != nil {
		launch.Interim = func(run *workload.Run) {
			r := b.NewResult("run")
			if fill(b.tally(pkg, []*workload.Run{run}), r); launch.Calls {
				b.addProgramsCalls(ctx, pkg, run, Options{}, r)
			}
			opts.Interim(r)
		}
	}
	count := func(launch workload.Launch) error {
		if b.Progress != nil {
			b.Progress.HandOver()
		}
		bin := workload.Binary{Tool: tool, Package: pkg, Path: path}
		if opts.Interim != nil && b.Note != nil {
			b.Note(bin.LiveUsage())
		}
		run, err := record(bin, launch)
		if err != nil {
			return err
		}
		if m.ExitCode = run.ExitCode; launch.Warmup > 0 && !run.Warm {
			m.Warnings = append(m.Warnings, "the program ended within -warmup, so nothing is left out")
		}
		all := b.tally(pkg, []*workload.Run{run})
		fill(all, m.Result)
		switch w := m.Workloads[0]; {
		case !opts.Lives || run.Window == nil:
		case b.noLives != "":
			w.Lives = &result.Lives{Missing: b.noLives}
		default:
			b.livesBinary(bin, m.Result).Fill(w, all[0].tally.Stacks(), run.Window)
			all[0].tally.Reword(advice.Explain)
		}
		if launch.Calls {
			b.addProgramsCalls(ctx, pkg, run, opts, m.Result)
		}
		return nil
	}
	if opts.Cost {
		return m, b.withCost(ctx, pkg, launch, m.Result, count)
	}
	return m, count(launch)
}
