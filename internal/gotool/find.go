package gotool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNoPackages means that the patterns name no package that exists.
var ErrNoPackages = errors.New("no packages match")

// OrHere returns the patterns, or like the go command "." if there are none.
func OrHere(patterns []string) []string {
	if len(patterns) == 0 {
		return []string{"."}
	}
	return patterns
}

// List loads the packages that the patterns name, without compiling them.
// Errors in a package are left in the graph.
func (t *Tool) List(ctx context.Context, patterns []string, tests bool) (*Graph, error) {
	return t.list(ctx, patterns, tests, "-json="+listFields)
}

// ListCompiled is List with tests, and also runs cgo, whose output a type
// checker needs. It leaves out the variants that only differ in a profile.
func (t *Tool) ListCompiled(ctx context.Context, patterns []string) (*Graph, error) {
	return t.list(ctx, patterns, true, "-json="+listFields+",CompiledGoFiles", "-compiled", "-pgo=off")
}

func (t *Tool) list(ctx context.Context, patterns []string, tests bool, flags ...string) (*Graph, error) {
	build, err := t.NewBuild(t.overlay, false)
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	g, err := build.list(ctx, patterns, tests, &stderr, flags...)
	if err != nil {
		return nil, failure(ctx, "go list", err, stderr.String())
	}
	for _, pattern := range patterns {
		if strings.Contains(stderr.String(), fmt.Sprintf("%q matched no packages", pattern)) {
			g.Unmatched = append(g.Unmatched, pattern)
		}
	}
	return g, nil
}

// Find is List, but a pattern that names nothing is an error with a next step.
func (t *Tool) Find(ctx context.Context, patterns []string, tests bool) (*Graph, error) {
	listed, err := t.List(ctx, patterns, tests)
	if err == nil && slices.ContainsFunc(listed.Named, (*Package).Exists) {
		if patterns = listed.Unmatched; len(patterns) == 0 {
			return listed, nil
		}
		listed = &Graph{}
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
	case outside && t.GoMod == "":
		return nil, t.NoModule()
	case err != nil:
		return nil, err
	case why != "":
		why = " (" + why + ")"
	}
	return nil, fmt.Errorf("%w %s%s; name a package as go test would, such as ./... for all below this folder", ErrNoPackages, strings.Join(patterns, " "), why)
}

// NoModule returns the error for a folder that is outside every module.
func (t *Tool) NoModule() error {
	return fmt.Errorf("%s is not in a Go module; run unheap in one, name one with -C, or make one with `go mod init`", t.Dir)
}
