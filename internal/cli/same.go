package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/unheap/unheap/internal/diff"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/workload"
	findings "github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/render/markdown"
	"github.com/unheap/unheap/internal/render/text"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify/same"
)

var sameFormats = []format[result.Behaviour]{
	{".json", result.WriteJSON[result.Behaviour]},
	{".md", markdown.Same},
	sarifOf(findings.OfSame),
}

var sameCommand = &command{
	name:     "same",
	usage:    "REF [packages]",
	question: "Does my rewrite behave as before?",
	manual: `It finds the functions that differ from a git revision, and the entry points that reach them. It runs both versions on the calls that the tests and benchmarks make, and on inputs generated from those. It compares results, errors, panics and what is written, and looks for shared memory, left-over state, data races and blow-ups.

Each difference comes with its smallest input, and a Go test that has passed on the old code and failed on the new. Generated input is stopped before it touches a file, a process, the network or C.

The exit status is 1 if it found a difference. Finding none is no proof: the report says how much was tried, and what no input reached.`,
	setup: setUpSame,
}

func setUpSame(flags *flag.FlagSet) action {
	var build buildFlags
	var out output[result.Behaviour]
	opts := same.Options{Time: same.DefaultTime, Options: workload.Options{Run: ".", Bench: "."}}
	build.declare(flags)
	out.declare(flags, sameFormats)
	flags.Func("time", fmt.Sprintf("spend about this `duration` on generated inputs (default %v)", same.DefaultTime), duration(&opts.Time))
	flags.IntVar(&opts.Inputs, "inputs", 0, "try `N` inputs on each entry point, however long that takes without -time")
	flags.Uint64Var(&opts.Seed, "seed", 1, "generate the inputs from this `number` (default 1)")
	flags.BoolVar(&opts.Races, "races", true, "build again with the race detector, and call from several goroutines (default true)")
	flags.Func("run", "record only the tests that match `regexp`", pattern(&opts.Run))
	flags.Func("bench", "record only the benchmarks that match `regexp`", pattern(&opts.Bench))
	flags.BoolVar(&opts.Short, "short", false, "tell tests and benchmarks to be short, as go test does")
	exec := flags.String("exec", "", "run binaries with this `command`, as go test does")
	verbose := flags.Bool("v", false, "show every entry point, and every test")

	return build.withTool(out.prepare, func(ctx context.Context, env *env, tool *gotool.Tool, args arguments) (int, error) {
		if len(args.words) == 0 || args.words[0] == "." || strings.HasPrefix(args.words[0], "./") || strings.HasPrefix(args.words[0], "../") {
			return incomplete, fmt.Errorf("same needs a git revision before the packages, as in `%s`", strings.Join(append([]string{"unheap same HEAD"}, args.words...), " "))
		}
		if opts.Inputs < 0 {
			return incomplete, errors.New("-inputs takes a number above 0")
		}
		if opts.Inputs > 0 && !isGiven(flags, "time") {
			opts.Time = same.Untimed
		}
		opts.Exec, opts.Args, opts.Doing = gotool.SplitCommand(*exec), args.rest, env.progress.Doing
		opts.Inherit(tool, isGiven(flags, "short"))
		doc, err := diff.Same(ctx, tool, args.words[0], args.words[1:], opts)
		if err != nil {
			return incomplete, err
		}
		env.messages(&doc.Messages)
		out.announce(env, doc, findings.OfSame(doc))
		err = out.emit(env, doc, func(w io.Writer) error { return text.Same(w, doc, terminal(w), *verbose) })
		return exitStatus(doc.Complete(), len(doc.Differences()) > 0), err
	})
}
