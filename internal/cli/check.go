package cli

import (
	"context"
	"flag"

	"github.com/unheap/unheap/internal/check"
	"github.com/unheap/unheap/internal/gotool"
)

var checkCommand = &command{
	name:     "check",
	usage:    "[-update] [packages]",
	question: "Is every workload within its budget?",
	manual: `It measures the workloads at the ops and GOMAXPROCS that unheap.toml records, in the module's root folder. The exit status is 1 if one makes more steady allocations than its budget, or more than twice the bytes and over 1 KiB more, and the report shows the site. It is also 1 if a site starts to grow, or goroutines to pile up, once the budget has recorded what is retained. A limit that matches no workload fails too, as does a steady allocation in or below a function with //unheap:noalloc in its doc comment. Set-up, pool refills and the runtime's own allocations never count.

With -update it writes the budget. That keeps your comments, the entries of other packages, and these keys, which you can add to an entry:

	max_allocs = 3     # a limit per op, in place of the recorded count
	max_bytes = 128    # a limit per op, in place of the recorded bytes
	tolerance = "10%"  # or allocations per op; also at the top, for every entry
	allow_growth = true
	skip = true

Add tests with -update -run. From then on they run too: their AllocsPerRun calls are guarded like benchmarks, and the tests themselves by limits alone. Add calls and requests with -update -op; without benchmarks they are the default. They are judged test by test, so a new or changed test is reported as that, and is no rise.`,
	setup: setUpCheck,
}

func setUpCheck(flags *flag.FlagSet) action {
	var v verdictFlags
	v.declare(flags)
	update := flags.Bool("update", false, "write what is measured to unheap.toml")

	return v.build.withTool(v.prepare, func(ctx context.Context, env *env, tool *gotool.Tool, args arguments) (int, error) {
		opts := check.Options{
			Options: v.options(env, tool, args), Shard: v.shard, Update: *update, Narrowed: isGiven(flags, "run") || isGiven(flags, "bench") || isGiven(flags, "op"),
		}
		d, err := check.Run(ctx, tool, opts)
		if err != nil {
			return incomplete, err
		}
		return v.finish(env, d, opts.Options)
	})
}
