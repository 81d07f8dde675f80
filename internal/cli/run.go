package cli

import (
	"context"
	"errors"
	"flag"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

var runCommand = &command{
	name:     "run",
	usage:    "package [-- arguments]",
	question: "What does a whole program allocate?",
	manual: `It builds the program with the recorder and runs it. Input, output and signals pass through. The report comes when the program ends: by returning, os.Exit, a panic or Ctrl-C.

With -json, the program's standard output goes to standard error. The exit status is 0 once the report is made; the program's own is in the report.

With -op http it gives what one request allocates, route by route, and with -op FUNCTION what one call does. For a server, -warmup leaves out the start, and -live lets a signal take a report while it runs on. No port is opened for that.

With -lifetimes it also shows what becomes of each site's objects, what piles up, and what is alive at the peak and at the end, with what holds it. -by life then adds the sites up by their kind of life.` + costManual,
	setup: func(flags *flag.FlagSet) action {
		var build buildFlags
		var record recordFlags
		var report reportFlags
		var launch workload.Launch
		build.declare(flags)
		record.declare(flags)
		report.declare(flags)
		cost := declareCost(flags)
		lives := flags.Bool("lifetimes", false, "see what becomes of each allocation, and what is alive at the peak and at the end")
		live := flags.Bool("live", false, "report at each SIGUSR1 while the program runs on, and leave out all so far at each SIGUSR2; on Windows, files stand in for those")
		flags.Func("warmup", "leave out what the program allocates in this first `duration`", duration(&launch.Warmup))
		flags.Func("timeout", "end the program with SIGTERM after this `duration` (default no limit)", duration(&launch.Timeout))

		return build.withTool(report.prepare, func(ctx context.Context, env *env, tool *gotool.Tool, args arguments) (int, error) {
			if len(args.words) > 1 && slices.ContainsFunc(args.words, func(word string) bool { return !strings.HasSuffix(word, ".go") }) {
				return incomplete, errors.New("run takes one package; put the program's arguments after --, as in `unheap run ./cmd/server -- -port 80`")
			}
			if len(record.cpu) > 1 {
				return incomplete, errors.New("a program runs once, so give -cpu one number")
			} else if len(record.cpu) == 1 {
				launch.Procs = record.cpu[0]
			}
			if *cost && *lives {
				return incomplete, errors.New("a program runs once, and -lifetimes would distort the times of -cost; give one at a time")
			}
			if *cost && (*live || launch.Warmup > 0) {
				return incomplete, errors.New("-cost covers the whole run; leave out -live and -warmup")
			}
			if err := report.check(*cost, *lives); err != nil {
				return incomplete, err
			}
			if launch.Exec, launch.Args = gotool.SplitCommand(record.exec), args.rest; len(launch.Exec) == 0 {
				launch.Exec = tool.Exec()
			}
			if launch.Stdin, launch.Stdout, launch.Stderr = env.stdin, env.stdout, env.stderr; report.json {
				launch.Stdout = env.stderr
			}
			opts := measure.Options{Cost: *cost, Lives: *lives, Spec: record.spec(env, args)}
			if *live {
				opts.Interim = func(r *result.Result) {
					if _, err := report.show(env, r); err != nil {
						env.errorf("%v", err)
					}
				}
			}
			m, err := measure.Program(ctx, tool, opts, launch)
			if err != nil {
				return incomplete, err
			}
			return report.show(env, m.Result)
		})
	},
}
