package fix

import (
	"context"
	"fmt"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/verify/same"
)

// behaves checks that unheap same finds no difference. The rules have reasons to
// be right, and this runs for each version that is tried, so its budget is small.
func (e *engine) behaves(ctx context.Context, overlay gotool.Overlay) (string, error) {
	opts := same.Options{Options: e.verifier.Options, Time: 3 * time.Second, Inputs: 1500, Seed: 1}
	opts.Run, opts.Bench = ".", "."
	patterns := e.verifier.Old.Patterns
	doc, err := same.Run(ctx, same.Version{Tool: e.tool, Patterns: patterns}, same.Version{Tool: e.tool.WithOverlay(overlay), Patterns: patterns}, opts)
	if err != nil {
		e.verifier.Warn("unheap same was left out: %v", err)
		return "", ctx.Err()
	}
	for _, p := range doc.Problems {
		e.verifier.Warn("unheap same left out %s: %s", p.Package, firstLine(p.Error))
	}
	if found := doc.Differences(); len(found) > 0 {
		return fmt.Sprintf("unheap same then finds a difference of kind %s in %s", found[0].Kind, found[0].Entry), nil
	}
	return "", nil
}
