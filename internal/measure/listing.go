package measure

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
)

var (
	// ErrNoPackages means that the patterns name no package that exists.
	ErrNoPackages = errors.New("no packages match")
	// ErrNoneSelected means that Spec.Select picked no package.
	ErrNoneSelected = errors.New("none of the packages was selected")
)

// checkListing turns a listing that found nothing into an error with a next step.
func checkListing(tool *gotool.Tool, patterns []string, listed *gotool.Graph, err error) error {
	if err == nil && slices.ContainsFunc(listed.Named, func(pkg *gotool.Package) bool { return pkg.Name != "" || len(pkg.GoFiles) > 0 }) {
		if patterns = listed.Unmatched; len(patterns) == 0 {
			return nil
		}
		listed = &gotool.Graph{}
	}
	why := ""
	if err != nil {
		why = err.Error()
	} else if len(listed.Named) > 0 && listed.Named[0].Error != nil {
		why = listed.Named[0].Error.Error()
	}
	outside := strings.Contains(why, "go.mod file not found") || strings.Contains(why, "cannot find main module") ||
		strings.Contains(why, "does not contain main module")
	switch {
	case outside && tool.GoMod == "":
		return fmt.Errorf("%s is not in a Go module; run unheap in one, name one with -C, or make one with `go mod init`", tool.Dir)
	case err != nil:
		return err
	case why != "":
		why = " (" + why + ")"
	}
	return fmt.Errorf("%w %s%s; name a package as go test would, such as ./... for all below this folder", ErrNoPackages, strings.Join(patterns, " "), why)
}
