package measure

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// marker is a statement that always allocates, so the recorder sees it run.
// It changes what is inlined, which is why it gets a build of its own.
const marker = "_ = make(chan struct{}); "

// slowestRerun is the longest that a workload may take and still be run again.
const slowestRerun = 10 * time.Second

// A probeLine is where a marker is seen.
type probeLine struct {
	path string
	line int
}

// probe finds out which of the branches in the explanations the workloads take.
// If that fails, the branches stay unknown, which is all that the report says.
func (b *Build) probe(ctx context.Context, pkg *gotool.Package, opts workload.Options, all []*tallied) {
	probes := map[probeLine][]explain.Probe{}
	plans := map[rerun]recorder.Plan{}
	embedded := b.Graph.Embedded()
	for _, t := range all {
		if t.tally == nil || t.Status != result.OK || t.Elapsed > slowestRerun {
			continue
		}
		for _, p := range t.tally.Probes() {
			if at := (probeLine{p.Path, p.Line}); !b.Tool.InModCache(p.Path) && !embedded[p.Path] {
				if !slices.Contains(probes[at], p) {
					probes[at] = append(probes[at], p)
				}
				planFor(plans, t, all)
			}
		}
	}
	if len(probes) == 0 {
		return
	}
	b.report("checking which branches ran in " + pkg.ID)
	link := b.linkMarked(ctx, pkg, probes)
	defer link.remove()
	if link.err != nil {
		return
	}
	opts.Verbose, opts.Started = nil, nil
	for pass, plan := range plans {
		only := opts
		if pass.benchmarks {
			only.Run = ""
		} else {
			only.Bench = ""
		}
		runs, _ := workload.Record(ctx, link.Binary, only, pass.procs, plan)
		for _, run := range runs {
			if i := slices.IndexFunc(all, func(t *tallied) bool { return t.ID == run.ID }); i >= 0 && run.Status == result.OK && run.Window != nil {
				all[i].ran = b.markersSeen(run.Window, probes)
			}
		}
	}
}

// A rerun is one process of the second run.
type rerun struct {
	benchmarks bool
	procs      int
}

// planFor has the second run repeat a workload, for as many ops.
func planFor(plans map[rerun]recorder.Plan, t *tallied, all []*tallied) {
	pass, name, ops := rerun{t.Kind == result.Benchmark, t.Procs}, t.Name, t.Window.N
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

func (b *Build) linkMarked(ctx context.Context, pkg *gotool.Package, probes map[probeLine][]explain.Probe) linked {
	inserts := edit.Set{}
	for at, onLine := range probes {
		// Markers are told apart by line, so two on one would say nothing.
		if len(onLine) == 1 {
			inserts[at.path] = append(inserts[at.path], edit.Insert(onLine[0].Offset, marker))
		}
	}
	marked := gotool.Overlay{}
	for path, list := range inserts {
		src, err := b.Program.Read(b.Program.LocatePath(path))
		if err == nil {
			marked[path], err = edit.Apply(src, list)
		}
		if err != nil {
			return linked{err: err}
		}
	}
	build, err := b.Tool.NewBuild(b.compiled.With(marked), true)
	if err != nil {
		return linked{err: err}
	}
	path, err := build.LinkTest(ctx, pkg, b.Patterns)
	return linked{workload.Binary{Tool: b.Tool, Package: pkg, Path: path}, err}
}

func (b *Build) markersSeen(window *sample.Window, probes map[probeLine][]explain.Probe) map[explain.Probe]bool {
	seen := map[probeLine]bool{}
	for _, s := range window.Stacks {
		i := slices.IndexFunc(s.Frames, func(f *sample.Frame) bool { return f.Function == "runtime.makechan" })
		if i >= 0 && i+1 < len(s.Frames) {
			if l := b.Program.Locate(s.Frames[i+1].File); l != nil {
				seen[probeLine{l.Path, s.Frames[i+1].Line}] = true
			}
		}
	}
	ran := map[explain.Probe]bool{}
	for at, onLine := range probes {
		if len(onLine) == 1 {
			ran[onLine[0]] = seen[at]
		}
	}
	return ran
}
