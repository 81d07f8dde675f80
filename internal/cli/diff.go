package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/diff"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify/same"
)

var diffCommand = &command{
	name:     "diff",
	usage:    "REF [packages] | OLD.json NEW.json",
	question: "Did my own change help, and did it break anything?",
	manual: `It compares the working tree, with its uncommitted and untracked files, with a git revision: allocations site by site, the tests, and time. Use HEAD for what is not committed, and main... for where this branch left main. The revision is copied to a temporary folder, so nothing of yours is touched. A benchmark that the revision lacks is run against it from the new test files.

Given two results saved with -o FILE.json, it compares their allocations, and runs nothing.

The exit status is 1 if a workload's steady allocations rose, its steady bytes per op more than doubled and rose by over 1 KiB, a site starts to grow or goroutines to pile up, a test that passed now fails, or -same finds a difference. A benchmark whose memory grows is first run for longer, so that a cache can fill. Time, and new findings of unheap vet, are advice only.`,
	setup: setUpDiff,
}

func setUpDiff(flags *flag.FlagSet) action {
	var v verdictFlags
	v.declare(flags)
	tests := flags.Bool("tests", true, "run the packages' tests (default true)")
	vetted := flags.Bool("vet", true, "report what unheap vet finds now and did not before (default true)")
	timed := flags.Bool("time", true, "time each benchmark in both versions (default true)")
	behaviour := flags.Bool("same", false, "also compare behaviour, as unheap same does, and fail on a difference")
	var allowed *regexp.Regexp
	flags.Func("allow-growth", "let the sites whose key or holder matches `regexp` start to grow", func(value string) (err error) {
		if allowed = nil; value != "" {
			allowed, err = regexp.Compile(value)
		}
		return err
	})

	return func(ctx context.Context, env *env, args arguments) (int, error) {
		if len(args.words) == 0 {
			return incomplete, errors.New("diff needs a git revision, as in `unheap diff HEAD`, or two saved results, as in `unheap diff old.json new.json`")
		}
		if err := v.prepare(v.build.dir); err != nil {
			return incomplete, err
		}
		rev := args.words[0]
		if isSaved(v.build.dir, rev) {
			return v.diffSaved(ctx, env, flags, args.words, allowed)
		}
		if rev == "." || strings.HasPrefix(rev, "./") || strings.HasPrefix(rev, "../") {
			return incomplete, fmt.Errorf("diff needs a git revision before the packages, as in `unheap diff HEAD %s`", rev)
		}
		tool, err := gotool.Open(ctx, v.build.dir, v.build.passed)
		if err != nil {
			return incomplete, err
		}
		defer tool.Close()
		args.words = args.words[1:]
		opts := diff.Options{Options: v.options(env, tool, args), Shard: v.shard, Tests: *tests, Vet: *vetted, Time: *timed, TestTimeout: v.tests.timeout, AllowGrowth: allowed}
		if *behaviour {
			opts.Same = &same.Options{Time: same.DefaultTime, Seed: 1, Races: true}
		}
		d, err := diff.Run(ctx, tool, rev, opts)
		if err != nil {
			return incomplete, err
		}
		return v.finish(env, d, opts.Options)
	}
}

// isSaved tells a saved result from a revision. A file that is named like one
// and is missing gets the error about files.
func isSaved(dir, word string) bool {
	if strings.HasSuffix(strings.ToLower(word), ".json") {
		return true
	}
	info, err := os.Stat(gotool.Within(dir, word))
	if err != nil || !info.Mode().IsRegular() {
		return err == nil && info.Mode()&fs.ModeNamedPipe != 0
	}
	_, err = result.Open(gotool.Within(dir, word))
	return err == nil
}

func (v *verdictFlags) diffSaved(ctx context.Context, env *env, flags *flag.FlagSet, files []string, allowed *regexp.Regexp) (int, error) {
	if len(files) != 2 {
		return incomplete, errors.New("diff takes two saved results, as in `unheap diff old.json new.json`; merge shards first with `unheap show`")
	}
	var err error
	flags.Visit(func(f *flag.Flag) {
		if !slices.Contains([]string{"C", "allow-growth", "json", "lifetimes", "o", "top", "v"}, f.Name) {
			err = fmt.Errorf("-%s has no effect on saved results; give it when you measure them", f.Name)
		}
	})
	if err != nil {
		return incomplete, err
	}
	var sides [2]*result.Result
	for i, file := range files {
		if sides[i], err = result.Load(gotool.Within(v.build.dir, file)); err != nil {
			return incomplete, err
		}
	}
	d := compare.Results(sides[0], sides[1])
	d.Base, d.Head = files[0], files[1]
	if v.lives {
		compare.LeaksSince(sides[0], sides[1], allowed).Judge(d)
	}
	if d.StartsToGrow() {
		d.Notes = append(d.Notes, "saved results cannot run on, so a large cache may look like a leak; accept growth with -allow-growth and a regexp for its site or holder")
	}
	findSources(ctx, v.build.dir, d)
	return v.show(env, d)
}
