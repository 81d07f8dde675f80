package measure

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/code/probe"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// Options say what to measure, and how.
type Options struct {
	Spec
	workload.Options
	// CPU lists the values of GOMAXPROCS to run at. Empty is the default one.
	CPU []int
	// Passes, if not nil, replaces CPU: it says how to run a package's test
	// binary. A package with no pass is left out.
	Passes func(pkg string) []Pass
	// Ops pins the ops of benchmarks, so that counts compare exactly.
	Ops map[result.ID]int
	// OpTests, a pattern as for go test, picks the tests that Op makes ops of. Empty is all of them.
	OpTests string
	// KeepPools keeps collections from emptying pools. The counts then hold no
	// refills, and so may be lower than go test's.
	KeepPools bool
	// Branches asks whether the branches in explanations were taken, which
	// costs a second build and run.
	Branches bool
	// Shown, if not nil, returns the only sites of a workload whose explanations anyone will see.
	Shown func(*result.Workload) []*result.Site
	// Watch asks what the ops do with some functions, in the same build and run as Branches.
	Watch []Watched
	// Lives asks what becomes of the objects. For tests, that costs another build and run.
	Lives bool
	// Cost runs benchmarks and programs again, to see what they spend.
	Cost bool

	// Interim, if not nil, gets the reports that the user asks of a program while it runs.
	Interim func(*result.Result)

	gate, recheck bool // as in recorder.Plan
	// follow, if not nil, holds the only workloads whose lives are wanted.
	follow []result.ID
}

// A Pass is one run of a test binary.
type Pass struct {
	// Procs is GOMAXPROCS, or 0 for the default.
	Procs int
	Plan  recorder.Plan
	// Op, if not nil, holds those of Spec.Op that are wanted in this pass.
	Op []string
}

// A Measurement is a result, with the source that it refers to.
type Measurement struct {
	*result.Result
	Program *source.Program
	// Inputs is as in a Build, and Shown as in Options.
	Inputs *gotool.Inputs
	Shown  func(*result.Workload) []*result.Site
}

const stockWarning = "these counts come from the stock heap profile and are not exact: " +
	"it misses most objects under 16 bytes, ignores paused timers, and cannot set AllocsPerRun apart"

// Tests measures benchmarks and tests. A package that does not build and a
// workload that fails are in the result. If ctx ends after the build, the
// error comes with what was measured so far.
func Tests(ctx context.Context, tool *gotool.Tool, opts Options) (*Measurement, error) {
	opts.linksTests = true
	b, err := Prepare(ctx, tool, opts.Spec, true)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	if len(b.Op) > 0 {
		if err := b.hook(ctx, true); err != nil {
			return nil, err
		}
	}
	m := &Measurement{Result: b.NewResult("measure"), Program: b.Program, Inputs: b.Inputs, Shown: opts.Shown}
	if b.Stock {
		m.Warnings = append(m.Warnings, stockWarning)
	}
	if opts.Passes == nil {
		opts.Passes = func(string) []Pass { return PassesAt(opts.CPU) }
	}
	var wanted, called, open []*gotool.Package
	for _, pkg := range b.Graph.Named {
		if err := b.Graph.TestErr(pkg); err != nil || len(opts.Passes(pkg.ID)) == 0 {
			addProblem(&m.Messages, pkg, err)
			continue
		}
		if open = append(open, pkg); b.mayHaveWorkloads(pkg, opts.Options) {
			wanted = append(wanted, pkg)
		}
		if b.wantsCalls(pkg, opts) {
			called = append(called, pkg)
		}
	}
	if b.measureAll(ctx, b.withText(b.compiled), wanted, b.measurePackage, opts, m); len(called) > 0 {
		b.measureAll(ctx, func(*gotool.Package) (*gotool.Build, error) { return b.hooked.build, nil }, called, b.measureCalls, opts, m)
		slices.SortStableFunc(m.Workloads, func(x, y *result.Workload) int { return strings.Compare(x.Package, y.Package) })
	}
	for _, pkg := range open {
		if ctx.Err() == nil && !slices.ContainsFunc(m.Workloads, func(w *result.Workload) bool { return w.Package == pkg.ID }) &&
			!slices.ContainsFunc(m.Problems, func(p result.Problem) bool { return p.Package == pkg.ID }) {
			m.Idle = append(m.Idle, pkg.ID)
		}
	}
	if ctx.Err() == nil && !opts.gate && len(m.Workloads) > 0 {
		b.noteUncalled(m.Result, "no test that ran calls %s; what init and TestMain call is not measured")
	}
	if opts.Cost {
		b.addCosts(ctx, opts.Options, m.Result)
	}
	return m, ctx.Err()
}

// measureAll links each package's tests, and has measure add their workloads.
func (b *Build) measureAll(ctx context.Context, build builder, packages []*gotool.Package,
	measure func(context.Context, workload.Binary, Options, *result.Result) error, opts Options, m *Measurement,
) {
	for link := range b.linkAhead(ctx, build, packages) {
		if link.err == nil && ctx.Err() == nil {
			link.err = measure(ctx, link.Binary, opts, m.Result)
		}
		link.remove()
		if ctx.Err() == nil {
			addProblem(&m.Messages, link.Package, link.err)
		}
		if b.Program.IsLarge() {
			b.reload(b.Program)
			m.Program = b.Program
		}
	}
}

// PassesAt returns a pass for each GOMAXPROCS, or one for the default.
func PassesAt(cpu []int) []Pass {
	passes := make([]Pass, max(len(cpu), 1))
	for i, procs := range cpu {
		passes[i].Procs = procs
	}
	return passes
}

// plan returns a pass's plan, with what the options add to every one.
func (opts Options) plan(pkg *gotool.Package, pass Pass) recorder.Plan {
	plan := pass.Plan
	plan.Gate, plan.Recheck = opts.gate, opts.recheck
	plan.KeepPools, plan.Ops = opts.KeepPools, map[string]int{}
	for id, n := range opts.Ops {
		if id.Package == pkg.ID && (pass.Procs == 0 || pass.Procs == id.Procs) {
			plan.Ops[id.Name] = n
		}
	}
	maps.Copy(plan.Ops, pass.Plan.Ops)
	return plan
}

// mayHaveWorkloads saves linking a binary that has nothing to run.
func (b *Build) mayHaveWorkloads(pkg *gotool.Package, opts workload.Options) bool {
	return opts.Bench != "" && declares(b.Graph, pkg, "Benchmark") || opts.Run != "" && declares(b.Graph, pkg, "Test")
}

// A tallied is a run whose stacks have been sorted into sites.
type tallied struct {
	*workload.Run
	tally *explain.Tally // nil if nothing was measured
	ran   probe.Ran
	// tests holds those to run again for a workload of calls or requests.
	tests []string
	// workload is set once the run is in the result.
	workload *result.Workload
}

func (b *Build) measurePackage(ctx context.Context, bin workload.Binary, opts Options, r *result.Result) (err error) {
	record := workload.Record
	if b.Stock {
		record = workload.RecordStock
	}
	opts.Started = func(name string) { b.Report("running " + bin.Package.ID + " " + name) }
	var runs []*workload.Run
	for _, pass := range opts.Passes(bin.Package.ID) {
		var more []*workload.Run
		more, err = record(ctx, bin, opts.Options, pass.Procs, opts.plan(bin.Package, pass))
		if runs = append(runs, more...); err != nil {
			break
		}
	}
	all := b.tally(bin.Package, inOrder(runs))
	for _, t := range all {
		if t.Disturbed && t.Status == result.OK && ctx.Err() == nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s in %s does not pass alone, so its counts include a goroutine that an earlier workload left behind", t.Name, t.Package))
		}
	}
	if !b.Stock && ctx.Err() == nil {
		b.probeBranches(ctx, bin.Package, opts, all)
	}
	if fill(all, r, opts.Watch...); opts.Lives && ctx.Err() == nil {
		b.followLives(ctx, bin.Package, opts, all, r)
	}
	return err
}

// inOrder puts a test before its AllocsPerRun calls, though it ends after
// them, and each workload's runs at different GOMAXPROCS together.
func inOrder(runs []*workload.Run) []*workload.Run {
	// AllocsPerRun sets GOMAXPROCS to 1, so each pass repeats the same workload.
	seen := map[result.ID]bool{}
	runs = slices.DeleteFunc(runs, func(run *workload.Run) bool {
		repeated := seen[run.ID]
		seen[run.ID] = true
		return repeated
	})
	first := map[string]int{}
	for i, run := range slices.Backward(runs) {
		first[run.Name] = 2*i + 1
		if test, _, _ := strings.Cut(run.Name, "/"); run.Kind == result.AllocsPerRun {
			first[test] = 2 * i
		}
	}
	slices.SortStableFunc(runs, func(a, b *workload.Run) int { return first[a.Name] - first[b.Name] })
	return runs
}

func (b *Build) tally(pkg *gotool.Package, runs []*workload.Run) []*tallied {
	b.Report("explaining " + pkg.ID)
	explainer := explain.New(b.Program, b.Notes, pkg)
	all := make([]*tallied, len(runs))
	for i, run := range runs {
		if all[i] = (&tallied{Run: run}); run.Window != nil {
			all[i].tally = explainer.Tally(run.Window)
		}
	}
	return all
}

// fill adds the workloads to r.
func fill(all []*tallied, r *result.Result, watched ...Watched) {
	for _, t := range all {
		w := &result.Workload{ID: t.ID, Status: t.Status, Error: t.Error, ExitCode: t.ExitCode, Exact: r.Exact, Sites: []*result.Site{}}
		if t.tally != nil {
			t.tally.Fill(w, r, t.ran, advice.Explain)
		}
		t.workload, r.Workloads = w, append(r.Workloads, w)
		t.watch(watched)
	}
}
