package cli

import (
	"context"
	"fmt"

	"github.com/unheap/unheap/internal/result"
)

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
