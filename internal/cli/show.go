package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

var showCommand = &command{
	name:     "show",
	usage:    "RESULT.json...",
	question: "Print, merge or convert saved results.",
	manual: `A result saved with -o FILE.json holds the source that it refers to, so it can be shown anywhere, without Go. With -o it is converted to another format. What diff, check and fix save can be shown too, but not what explain, same and vet save.

Several results are merged. They must come from one toolchain and platform, and no workload may be in two of them. The saved shards of a diff or a check are merged too, with one verdict and its exit status.`,
	setup: func(flags *flag.FlagSet) action {
		var report reportFlags
		report.declare(flags)
		dir := flags.String("C", "", "change to `folder` first")

		return func(ctx context.Context, env *env, args arguments) (int, error) {
			files := slices.Concat(args.words, args.rest)
			if len(files) == 0 {
				return incomplete, errors.New("show needs a saved result; make one with `unheap -o result.json`")
			}
			if err := report.prepare(*dir); err != nil {
				return incomplete, err
			}
			// A pipe can be read only once.
			first, err := result.Open(gotool.Within(*dir, files[0]))
			switch {
			case err != nil:
				return incomplete, err
			case first.Command == result.FixCommand:
				return showSavedFix(ctx, env, *dir, first, files, &report)
			case first.Command == result.DiffCommand || first.Command == result.CheckCommand:
				return showDiffs(ctx, env, *dir, first, files, &report)
			}
			merged, err := mergeAll(*dir, first, files, (*result.Saved).Result, (*result.Result).Merge)
			if err != nil {
				return incomplete, err
			}
			env.missingShards(merged)
			hasCost := slices.ContainsFunc(merged.Workloads, func(w *result.Workload) bool { return w.Cost != nil })
			hasLives := slices.ContainsFunc(merged.Workloads, func(w *result.Workload) bool { return w.Lives != nil })
			if err := report.check(hasCost, hasLives); err != nil {
				return incomplete, err
			}
			findSource(ctx, *dir, merged.Go, &merged.Code)
			return report.show(env, merged)
		}
	},
}

// showDiffs is unheap show for saved diffs or checks.
func showDiffs(ctx context.Context, env *env, dir string, first *result.Saved, files []string, flags *reportFlags) (int, error) {
	out, err := outputAs(flags, diffFormats, "a comparison", result.DiffCommand)
	if err != nil {
		return incomplete, err
	}
	report := verdictReport{flags.viewFlags, out}
	merged, err := mergeAll(dir, first, files, (*result.Saved).Diff, (*result.Diff).Merge)
	if err != nil {
		return incomplete, err
	}
	compare.Conclude(merged)
	env.missingShards(merged.After)
	findSources(ctx, dir, merged)
	return report.show(env, merged)
}

func findSources(ctx context.Context, dir string, d *result.Diff) {
	findSource(ctx, dir, d.After.Go, &d.After.Code)
	if d.Before != nil {
		findSource(ctx, dir, d.Before.Go, &d.Before.Code)
	}
}

// showSavedFix is unheap show for a saved fix.
func showSavedFix(ctx context.Context, env *env, dir string, first *result.Saved, files []string, flags *reportFlags) (int, error) {
	if len(files) > 1 {
		return incomplete, fmt.Errorf("cannot merge %s: it was written by `unheap fix`; show it alone", files[0])
	}
	out, err := outputAs(flags, fixFormats, "a fix", result.FixCommand)
	if err != nil {
		return incomplete, err
	}
	doc, err := first.Fix()
	if err != nil {
		return incomplete, err
	}
	findSource(ctx, dir, doc.Go, &doc.After.Code)
	return showFix(env, &out, doc, flags.Verbose)
}

// mergeAll decodes and merges files, the first of which is open.
func mergeAll[Document any](dir string, first *result.Saved, files []string,
	decode func(*result.Saved) (*Document, error), merge func(into, other *Document) error,
) (*Document, error) {
	merged, err := decode(first)
	if err != nil {
		return nil, err
	}
	for _, file := range files[1:] {
		saved, err := result.Open(gotool.Within(dir, file))
		if err != nil {
			return nil, err
		}
		doc, err := decode(saved)
		if err != nil {
			return nil, err
		}
		if err := merge(merged, doc); err != nil {
			return nil, fmt.Errorf("cannot merge %s: %w", file, err)
		}
	}
	return merged, nil
}

// outputAs returns what the flags ask for, for another document than a result.
func outputAs[Document any](flags *reportFlags, formats []format[Document], what, command string) (output[Document], error) {
	out := output[Document]{formats: formats, json: flags.json, files: flags.files}
	for _, file := range out.files {
		if out.formatOf(file) == nil {
			return out, fmt.Errorf("%s has no %s form; see `unheap help %s` for those that it has", what, flags.formatOf(file).extension, command)
		}
	}
	return out, nil
}

// findSource finds a saved document's modules on this machine, where it can, so
// that paths open from here.
func findSource(ctx context.Context, dir, goVersion string, code *result.Code) {
	tool, err := gotool.Open(ctx, dir, nil)
	if err != nil {
		return
	}
	defer tool.Close()
	main := tool.MainModules(ctx)
	for _, m := range code.Modules {
		if m.Path != gotool.StdModule || goVersion == tool.Version {
			m.Dir = tool.ModuleDir(main, m.Path, m.Version)
		}
	}
}
