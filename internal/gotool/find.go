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

// ListFiles is List with tests, at half the cost: it follows no import. The
// graph has only the named packages, and the variants that hold their tests.
func (t *Tool) ListFiles(ctx context.Context, patterns []string) (*Graph, error) {
	g, err := t.list(ctx, patterns, false, "-deps=false", "-find", "-json=ImportPath,Name,Dir,Standard,Module,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Error")
	if err != nil {
		return nil, err
	}
	for _, p := range g.Named {
		addVariant := func(suffix string, goFiles, cgoFiles []string) {
			v := *p
			v.ID, v.Name, v.ForTest = p.ID+suffix+" ["+p.ID+".test]", p.Name+suffix, p.ID
			v.GoFiles, v.CgoFiles = goFiles, cgoFiles
			g.All, g.byID[v.ID] = append(g.All, &v), &v
		}
		if len(p.TestGoFiles) > 0 {
			addVariant("", slices.Concat(p.GoFiles, p.TestGoFiles), p.CgoFiles)
		}
		if len(p.XTestGoFiles) > 0 {
			addVariant("_test", p.XTestGoFiles, nil)
		}
	}
	return g, nil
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
