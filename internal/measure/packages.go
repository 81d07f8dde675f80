package measure

import (
	"context"

	"github.com/unheap/unheap/internal/gotool"
)

// Packages returns the packages that patterns name, without building them.
func Packages(ctx context.Context, tool *gotool.Tool, patterns []string) ([]*gotool.Package, error) {
	listed, err := (&Build{Spec: Spec{Patterns: patterns}, Tool: tool}).list(ctx, tool.UserOverlay(), false)
	if err != nil {
		return nil, err
	}
	return listed.Named, nil
}
