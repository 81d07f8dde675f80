package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// A Version is one state of the code, whose packages and tests have been
// compiled. Its files go when its tool is closed.
type Version struct {
	Tool     *gotool.Tool
	Patterns []string
	// Problems holds the compiler's message for each package that does not
	// build, with its tests. A Verifier leaves those packages out.
	Problems []result.Problem

	build    *gotool.Build
	graph    *gotool.Graph
	good     []*gotool.Package
	binaries map[string]string // by import path, linked when first needed
}

// Build compiles the packages that the patterns name, and their tests, as the
// tool sees them. Code that does not compile is no error: see Problems.
func Build(ctx context.Context, tool *gotool.Tool, patterns []string) (*Version, error) {
	build, err := tool.NewBuild(tool.UserOverlay(), false)
	if err != nil {
		return nil, err
	}
	graph, log, err := build.Compile(ctx, patterns, true)
	if err != nil {
		return nil, err
	}
	log.Close()
	v := &Version{Tool: tool, Patterns: patterns, build: build, graph: graph, binaries: map[string]string{}}
	for _, p := range graph.Named {
		if err := graph.TestErr(p); err != nil {
			v.Problems = append(v.Problems, result.Problem{Package: p.ID, Error: err.Error()})
		} else {
			v.good = append(v.good, p)
		}
	}
	return v, nil
}

// targets names the built packages for the go command: those in only, or all
// if it is empty.
func (v *Version) targets(only []string) []string {
	var paths []string
	for _, p := range v.good {
		switch {
		case len(only) > 0 && !slices.Contains(only, p.ID):
		case p.ID == gotool.NamedByFiles:
			return v.Patterns
		default:
			paths = append(paths, p.ID)
		}
	}
	return paths
}

// link returns a package's plain test binary.
func (v *Version) link(ctx context.Context, path string) (bin workload.Binary, err error) {
	p := v.graph.Lookup(path)
	if !slices.Contains(v.good, p) || v.graph.TestMain(p) == nil {
		return bin, fmt.Errorf("the tests of %s were not built", path)
	}
	if v.binaries[path] == "" {
		v.binaries[path], err = v.build.LinkTest(ctx, p, v.Patterns)
	}
	return workload.Binary{Tool: v.Tool, Package: p, Path: v.binaries[path]}, err
}
