package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/unheap/unheap/internal/result"
)

// isSavedFix reports whether a file holds the document of unheap fix.
func isSavedFix(file string) bool {
	h, _, err := result.ReadHeader(file)
	return err == nil && h.Command == result.FixCommand
}

// showSavedFix is unheap show for a saved fix.
func showSavedFix(ctx context.Context, env *env, dir string, files []string, flags *reportFlags) (int, error) {
	if len(files) > 1 {
		return incomplete, fmt.Errorf("cannot merge %s: it was written by `unheap fix`; show it alone", files[0])
	}
	out := output[result.Fix]{formats: fixFormats, json: flags.json, files: flags.files}
	for _, file := range out.files {
		if out.formatOf(file) == nil {
			return incomplete, fmt.Errorf("a fix has no %s form; see `unheap help fix` for those that it has", filepath.Ext(file))
		}
	}
	_, data, err := result.ReadHeader(within(dir, files[0]))
	if err != nil {
		return incomplete, err
	}
	doc, err := result.DecodeFix(files[0], data)
	if err != nil {
		return incomplete, err
	}
	findSource(ctx, dir, doc.Go, &doc.After.Code)
	return showFix(env, &out, doc, flags.Verbose)
}
