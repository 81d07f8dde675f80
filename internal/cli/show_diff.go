package cli

import (
	"context"
	"fmt"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// showDiffs is unheap show for saved diffs or checks.
func showDiffs(ctx context.Context, env *env, dir string, files []string, flags *reportFlags) (int, error) {
	out, err := outputAs(flags, diffFormats, "a comparison", result.DiffCommand)
	if err != nil {
		return incomplete, err
	}
	report := verdictReport{flags.viewFlags, out}
	var merged *result.Diff
	for _, file := range files {
		h, data, err := result.ReadHeader(gotool.Within(dir, file))
		if err != nil {
			return incomplete, err
		}
		if h.Command != result.DiffCommand && h.Command != result.CheckCommand {
			return incomplete, fmt.Errorf("cannot merge %s: it was written by `unheap %s`; merge only the shards of one run", file, h.Command)
		}
		d, err := result.DecodeDiff(file, data)
		if err != nil {
			return incomplete, err
		}
		if merged == nil {
			merged = d
		} else if err := merged.Merge(d); err != nil {
			return incomplete, fmt.Errorf("cannot merge %s: %w", file, err)
		}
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
