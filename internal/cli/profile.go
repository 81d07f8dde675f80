package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/heapprofile"
	"github.com/unheap/unheap/internal/result"
)

var profileCommand = &command{
	name:     "profile",
	usage:    "FILE|URL... [packages]",
	question: "Why does production allocate here?",
	manual: `It explains a heap or allocs profile with the source in this module. The profile is a file from runtime/pprof or go test -memprofile, or the address of a service that serves net/http/pprof, such as localhost:6060. Several are added up. The figures are estimates, since Go samples allocations.

It finds the module's packages from the profile, wherever the binary was built. Name packages to pick one of several programs, or to treat a dependency as your code. Where the source has changed since, it warns, and blames no line that it doubts.

A profile may take up to ` + result.Size(heapprofile.SizeLimit) + ` once decompressed. A URL's user, password and query appear in no output.`,
	setup: setUpProfile,
}

func setUpProfile(flags *flag.FlagSet) action {
	var build buildFlags
	var report reportFlags
	read := heapprofile.Options{Timeout: 30 * time.Second}
	build.declare(flags)
	report.declare(flags)
	flags.BoolVar(&read.InUse, "inuse", false, "show live memory, by bytes, in place of all that was allocated")
	flags.Func("seconds", "ask the service for what it allocates in the next `N` seconds (default all since it started)", func(value string) (err error) {
		const day = 24 * 60 * 60
		if read.Seconds, err = strconv.Atoi(value); err != nil || read.Seconds < 1 || read.Seconds > day {
			return fmt.Errorf("give a whole number from 1 to %d", day)
		}
		return nil
	})
	flags.Func("timeout", fmt.Sprintf("wait this `duration` for an answer, on top of -seconds, or for ever with 0 (default %v)", read.Timeout), duration(&read.Timeout))

	return func(ctx context.Context, env *env, args arguments) (int, error) {
		read.Dir = build.dir
		var sources, patterns []string
		for i, word := range slices.Concat(args.words, args.rest) {
			if i == 0 || heapprofile.IsSource(read.Dir, word) {
				sources = append(sources, word)
			} else {
				patterns = append(patterns, word)
			}
		}
		switch {
		case len(sources) == 0:
			return incomplete, errors.New("profile needs a file or an address, as in `unheap profile heap.pprof` or `unheap profile localhost:6060`")
		case read.Seconds > 0 && slices.ContainsFunc(sources, func(s string) bool { return !heapprofile.IsAddress(read.Dir, s) }):
			return incomplete, errors.New("-seconds asks a running service, and a file cannot be asked; give only addresses, or leave it out")
		}
		if err := errors.Join(report.check(false, false), report.prepare(build.dir)); err != nil {
			return incomplete, err
		}
		tool, err := gotool.Open(ctx, build.dir, build.passed)
		if err != nil {
			return incomplete, err
		}
		defer tool.Close()
		env.progress.Doing("reading the profile")
		profiles, err := heapprofile.Read(ctx, sources, &read)
		if err != nil {
			return incomplete, err
		}
		if lacks := profiles[0].Lacks; !isGiven(flags, "sort") && (read.InUse && lacks != result.Bytes || lacks == result.Counts) {
			if err := flags.Set("sort", "bytes"); err != nil {
				return incomplete, err
			}
		}
		m, err := measure.Profiles(ctx, tool, measure.Spec{Patterns: patterns, Progress: env.progress}, profiles, read)
		if err != nil {
			return incomplete, err
		}
		return report.show(env, m.Result)
	}
}
