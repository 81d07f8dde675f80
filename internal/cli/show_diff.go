package cli

import (
	"context"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/result"
)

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
	warnOfMissingShards(env, merged.After)
	findSources(ctx, dir, merged)
	return report.show(env, merged)
}

func findSources(ctx context.Context, dir string, d *result.Diff) {
	findSource(ctx, dir, d.After.Go, &d.After.Code)
	if d.Before != nil {
		findSource(ctx, dir, d.Before.Go, &d.Before.Code)
	}
}
