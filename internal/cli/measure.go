package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/unheap/unheap/internal/fix"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	findings "github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/render/text"
	"github.com/unheap/unheap/internal/result"
)

var measureCommand = &command{
	name:     "measure",
	usage:    "[packages] [-- test flags]",
	question: "What do my benchmarks allocate, where, and why?",
	manual: `It runs each benchmark, until its figures settle, in a binary that records every allocation, and explains each site. No file is changed. This is the default command, so its name can be left out. Packages default to the one in this folder.

With -op it makes ops of what the tests do: of each call of a function, as in -op Parse or -op Server.Get; with http, of each request, route by route; with api, of each call that test code makes into your other code. The tests are repeated, to tell first use from what is steady. If the packages have no benchmark, -op http -op api is the default.

With -run alone it measures whole tests. Each call of testing.AllocsPerRun in them is a workload of its own, named TestX/allocs#1, so a failing "want 0 allocs" test shows the guilty line.

What allocates runs once more, to see what becomes of each object. It is the result of the op's call, or temporary (scratch if at most two are alive at a time, op if more), or kept as in a cache, or growing: a leak, which is shown with what holds it. -by life adds the sites up by these kinds, and -lifetimes=false skips that run.` + costManual,
}

func init() { measureCommand.setup = setUpMeasure }

func setUpMeasure(flags *flag.FlagSet) action {
	var build buildFlags
	var tests testFlags
	var report reportFlags
	build.declare(flags)
	tests.declare(flags)
	report.declare(flags)
	var shard measure.Shard
	declareShard(flags, &shard)
	cost := declareCost(flags)
	lives := flags.Bool("lifetimes", true, "build and run again to see what becomes of each allocation: result, temporary, kept or leaked (default true)")
	branches := flags.Bool("branches", true, "build and run again to see whether a blamed branch is ever taken (default true)")

	return build.withTool(report.prepare, func(ctx context.Context, env *env, tool *gotool.Tool, args arguments) (int, error) {
		if err := report.check(*cost, *lives); err != nil {
			return incomplete, err
		}
		opts := tests.options(env, tool, args)
		opts.Cost, opts.Lives = *cost, *lives
		if opts.Branches = *branches; report.Verbose {
			opts.Verbose = env.progress
		}
		if !report.json && len(report.files) == 0 {
			opts.Shown = report.Explained
		}
		m, err := shard.Measure(ctx, tool, opts)
		if m == nil {
			return incomplete, mistypedCommand(args.words, err)
		}
		if len(m.Workloads)+len(m.Problems) == 0 && err == nil && shard.Count < 2 {
			m.Idle, err = nil, noWorkloads(opts, m.Idle)
		}
		if ctx.Err() == nil {
			fix.Promise(ctx, m, gotool.OrHere(opts.Patterns))
		}
		status, reportErr := report.show(env, m.Result)
		return status, errors.Join(err, reportErr)
	})
}

// reportFlags are the flags of every command that reports a measurement.
type reportFlags struct {
	viewFlags
	output[result.Result]
}

func (r *reportFlags) declare(flags *flag.FlagSet) {
	r.viewFlags.declare(flags)
	r.output.declare(flags, resultFormats)
}

// show reports a measurement, and returns the exit status that it calls for.
func (r *reportFlags) show(env *env, res *result.Result) (int, error) {
	if len(res.Workloads)+len(res.Shards) == 0 {
		r.files = nil // an empty result must not replace a good one
	}
	res.MakePlans()
	r.announce(env, res, findings.OfLeaks(res))
	err := r.emit(env, res, func(w io.Writer) error { return text.Result(w, res, terminal(w), r.View) })
	env.messages(&res.Messages)
	env.failures(res)
	return exitStatus(res.Complete(), false), err
}

func noWorkloads(opts measure.Options, packages []string) error {
	where := strings.Join(packages, ", ")
	if len(packages) > 3 {
		where = fmt.Sprint("any of the ", len(packages), " packages")
	}
	switch {
	case len(opts.Op) > 0:
		return fmt.Errorf("no test in %s makes a call or request for -op %s; name packages whose tests do, or measure a program with `unheap run -op`", where, strings.Join(opts.Op, ", "))
	case opts.Run != "" && opts.Bench == "":
		return fmt.Errorf("no test in %s matches -run %s; list them with `go test -list .`", where, opts.Run)
	case opts.Bench != "." || opts.Run != "":
		return fmt.Errorf("no benchmark in %s matches -bench %s; list them with `go test -list Benchmark`", where, opts.Bench)
	}
	return fmt.Errorf("there are no benchmarks in %s, and no tests that call your code; measure whole tests with -run ., a program with `unheap run`, or see what can allocate with `unheap explain`", where)
}

// mistypedCommand improves the error for a first word that is neither a
// package nor a command.
func mistypedCommand(words []string, err error) error {
	if len(words) == 0 || strings.ContainsAny(words[0], `./\`) || !errors.Is(err, gotool.ErrNoPackages) || lookUp(words[0]) != nil {
		return err
	}
	if near := nearest(words[0], commandNames()); near != "" {
		return fmt.Errorf("%s is neither a command nor a package; did you mean `unheap %s`?", words[0], near)
	}
	return fmt.Errorf("%s is neither a command nor a package; see `unheap help`, or write ./%[1]s for a folder", words[0])
}

const costManual = `

With -cost it also takes a CPU profile and an execution trace, to show the time per op, the CPU spent allocating and collecting, the hottest lines, and the collector's cycles and pauses. For that a benchmark runs again, without the recorder. A program runs only once.`

func declareCost(flags *flag.FlagSet) *bool {
	return flags.Bool("cost", false, "show what the allocations cost in CPU and garbage collection")
}

// check refuses an order or a grouping that there will be no figures for.
func (v *viewFlags) check(cost, lives bool) error {
	if v.By.Name == text.LifeGrouping && !lives {
		return errors.New("-by life needs a measurement made with -lifetimes; add that, or add sites up by another key")
	}
	if v.Order.Name == text.CPUOrder && !cost {
		return errors.New("-sort cpu needs a measurement made with -cost; add that, or sort by allocs or bytes")
	}
	return nil
}
