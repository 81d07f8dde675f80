package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/render/text"
)

// buildFlags are the flags of every command that builds.
type buildFlags struct {
	dir    string
	passed []string
}

func (b *buildFlags) declare(flags *flag.FlagSet) {
	flags.StringVar(&b.dir, "C", "", "change to `folder` first")
	b.declarePassed(flags)
}

// declarePassed declares the flags that go on to the go command.
func (b *buildFlags) declarePassed(flags *flag.FlagSet) {
	pass := func(name string) func(string) error {
		return func(value string) error {
			b.passed = append(b.passed, "-"+name+"="+value)
			return nil
		}
	}
	for _, name := range []string{"tags", "gcflags", "ldflags", "pgo", "mod", "modfile", "overlay"} {
		flags.Func(name, passedOn, pass(name))
	}
	for _, name := range []string{"race", "trimpath"} {
		flags.BoolFunc(name, passedOn, pass(name))
	}
}

// passedOn is the usage of a flag that only the go command reads.
const passedOn = "as for go build"

// withTool returns an action that resolves the toolchain for run. First,
// prepare checks the paths of the files that the command will write.
func (b *buildFlags) withTool(prepare func(dir string) error, run func(context.Context, *env, *gotool.Tool, arguments) (int, error)) action {
	return func(ctx context.Context, env *env, args arguments) (int, error) {
		tool, err := gotool.Open(ctx, b.dir, b.passed)
		if err != nil {
			return incomplete, err
		}
		defer tool.Close()
		if err := prepare(b.dir); err != nil {
			return incomplete, err
		}
		return run(ctx, env, tool, args)
	}
}

// recordFlags are the flags of every command that runs code.
type recordFlags struct {
	cpu   []int
	exec  string
	stock bool
	ops   []string
}

func (r *recordFlags) declare(flags *flag.FlagSet) {
	flags.Func("cpu", "run with each GOMAXPROCS in the comma-separated `list`", func(list string) (err error) {
		r.cpu, err = parseCPUs(list)
		return err
	})
	flags.Func("op", "make an op of each outermost call of the function with this `name`; or with http, of each request; or with api, of each call from test code (repeatable)", func(name string) error {
		if r.ops = append(r.ops, name); name == "" {
			return errors.New("give a function, http or api")
		}
		return nil
	})
	flags.StringVar(&r.exec, "exec", "", "run binaries with this `command`, as go test does")
	flags.Func("recorder", "count with this `kind` of recorder: exact, or stock for Go's own heap profile (default exact)", func(kind string) error {
		if r.stock = kind == "stock"; kind != "stock" && kind != "exact" {
			return errors.New("it is exact or stock")
		}
		return nil
	})
}

func (r *recordFlags) spec(env *env, args arguments) measure.Spec {
	return measure.Spec{Patterns: args.words, Stock: r.stock, Op: r.ops, Progress: env.progress, Note: func(note string) { env.errorf("%s", note) }}
}

func parseCPUs(list string) (cpus []int, err error) {
	for item := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(item))
		if err != nil || n < 1 || n > 4096 {
			return nil, errors.New("give numbers from 1 to 4096, as in 1,4")
		}
		if !slices.Contains(cpus, n) {
			cpus = append(cpus, n)
		}
	}
	return cpus, nil
}

// testFlags pick and run benchmarks and tests.
type testFlags struct {
	recordFlags
	flags      *flag.FlagSet
	bench, run string
	skip       string
	benchtime  string
	timeout    time.Duration
	short      bool
}

func (t *testFlags) declare(flags *flag.FlagSet) {
	t.flags = flags
	t.recordFlags.declare(flags)
	flags.Func("bench", "measure the benchmarks that match `regexp` (default all)", pattern(&t.bench))
	flags.Func("run", "measure the tests that match `regexp`, and then no benchmarks without -bench; with -op, take the ops from those", pattern(&t.run))
	flags.Func("skip", "leave out the benchmarks and tests that match `regexp`", pattern(&t.skip))
	flags.Func("benchtime", "run each benchmark for a `duration` such as 1s, or a count such as 100x (default until its figures settle)", func(value string) error {
		count, isCount := strings.CutSuffix(value, "x")
		n, badCount := strconv.ParseInt(count, 10, 32)
		d, badDuration := time.ParseDuration(value)
		if isCount && (badCount != nil || n < 1) || !isCount && (badDuration != nil || d <= 0) {
			return errors.New("give a duration such as 1s, or a count such as 100x")
		}
		t.benchtime = value
		return nil
	})
	flags.Func("timeout", fmt.Sprintf("limit each workload to this `duration`, or not at all with 0 (default %v)", workload.DefaultTimeout), duration(&t.timeout))
	flags.BoolVar(&t.short, "short", false, "tell tests and benchmarks to be short, as go test does")
}

func pattern(into *string) func(string) error {
	return func(value string) error {
		*into = value
		_, err := regexp.Compile(value)
		return err
	}
}

func duration(into *time.Duration) func(string) error {
	return func(value string) (err error) {
		if *into, err = time.ParseDuration(value); err != nil || *into < 0 {
			return errors.New("give a duration such as 30s")
		}
		return nil
	}
}

// options returns what to measure. The arguments after "--" go to the binaries.
func (t *testFlags) options(env *env, tool *gotool.Tool, args arguments) measure.Options {
	opts := measure.Options{CPU: t.cpu, Spec: t.spec(env, args)}
	opts.Options = workload.Options{
		Bench: t.bench, Benchtime: t.benchtime, Timeout: t.timeout, Short: t.short, Exec: gotool.SplitCommand(t.exec), Args: args.rest,
	}
	if t.skip != "" {
		opts.Args = append([]string{"-skip=" + t.skip}, opts.Args...)
	}
	if opts.Inherit(tool, isGiven(t.flags, "short")); len(t.cpu) == 0 {
		opts.CPU, _ = parseCPUs(tool.Flags.Value("cpu")) // the go command reports a bad one
	}
	switch {
	case len(t.ops) > 0:
		opts.OpTests = t.run
	case isGiven(t.flags, "run"):
		opts.Run = cmp.Or(t.run, ".")
	case !isGiven(t.flags, "bench"):
		opts.Bench, opts.OpsByDefault = cmp.Or(tool.Flags.Value("bench"), "."), true
	}
	if !isGiven(t.flags, "timeout") {
		// Package testing runs a benchmark several times to reach its duration.
		benchtime, _ := time.ParseDuration(opts.Benchtime)
		opts.Timeout = workload.DefaultTimeout + 5*benchtime
	}
	return opts
}

// viewFlags shape the terminal report of a measurement.
type viewFlags struct{ text.View }

func (v *viewFlags) declare(flags *flag.FlagSet) {
	declareChoice(flags, "sort", "rank sites by this `measure`", &v.Order, text.Orders, func(o text.Order) string { return o.Name })
	declareChoice(flags, "by", "add sites up by this `key`", &v.By, text.Groupings, func(g text.Grouping) string { return g.Name })
	v.declareDetail(flags)
}

// declareDetail declares the flags that say how much to show.
func (v *viewFlags) declareDetail(flags *flag.FlagSet) {
	const usualTop = 8
	v.Top = usualTop
	flags.Func("top", fmt.Sprintf("show `N` changes or rows for each workload, or all with 0 (default %d)", usualTop), func(value string) (err error) {
		if v.Top, err = strconv.Atoi(value); err != nil || v.Top < 0 {
			return errors.New("give a number, or 0 for all")
		}
		return nil
	})
	flags.BoolVar(&v.Verbose, "v", false, "explain every site, with each step of a value's way to the heap and code for the advice, and show what tests print")
}

// declareChoice declares a flag that picks one of several things by name. The
// first is the default.
func declareChoice[T any](flags *flag.FlagSet, flagName, usage string, into *T, choices []T, name func(T) string) {
	var names []string
	for _, choice := range choices {
		names = append(names, name(choice))
	}
	*into = choices[0]
	flags.Func(flagName, fmt.Sprintf("%s: %s (default %s)", usage, strings.Join(names, ", "), names[0]), func(value string) error {
		i := slices.Index(names, value)
		if i < 0 {
			return errors.New("it is one of " + strings.Join(names, ", "))
		}
		*into = choices[i]
		return nil
	})
}
