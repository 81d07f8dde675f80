// Package verify judges a change to the code. It builds, vets, tests and
// times versions of the code as the go command would, without the recorder.
// Package compare does the same for what two versions allocate.
package verify

import (
	"context"
	"slices"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// A Version is one state of the code: the files in the tool's folder, seen
// through the user's own overlay and then this one, which may be nil.
type Version struct {
	Tool    *gotool.Tool
	Overlay gotool.Overlay
}

// A Built is a version whose packages and tests have been compiled. Its files
// go when its tool is closed.
type Built struct {
	// Problems holds the compiler's message for each package that does not
	// build, with its tests. The methods leave those packages out.
	Problems []result.Problem

	tool     *gotool.Tool
	build    *gotool.Build
	graph    *gotool.Graph
	patterns []string
	good     []*gotool.Package
	binaries map[string]string // by import path, linked when first needed
}

// Build compiles the packages that the patterns name, and their tests. Code
// that does not compile is no error: see Problems.
func (v Version) Build(ctx context.Context, patterns []string) (*Built, error) {
	build, err := v.Tool.NewBuild(v.Tool.UserOverlay().With(v.Overlay), false)
	if err != nil {
		return nil, err
	}
	graph, log, err := build.Compile(ctx, patterns, true)
	if err != nil {
		return nil, err
	}
	log.Close()
	b := &Built{tool: v.Tool, build: build, graph: graph, patterns: patterns, binaries: map[string]string{}}
	for _, p := range graph.Named {
		err := graph.Err(p)
		if main := graph.TestMain(p); err == nil && main != nil {
			err = graph.Err(main)
		}
		if err != nil {
			b.Problems = append(b.Problems, result.Problem{Package: p.ID, Error: err.Error()})
			continue
		}
		b.good = append(b.good, p)
	}
	return b, nil
}

// Packages returns the packages that were built.
func (b *Built) Packages() []*gotool.Package { return b.good }

// targets names the built packages for the go command: those in only, or all
// if it is empty.
func (b *Built) targets(only []string) []string {
	var paths []string
	for _, p := range b.good {
		switch {
		case len(only) > 0 && !slices.Contains(only, p.ID):
		case p.ID == gotool.NamedByFiles:
			return b.patterns
		default:
			paths = append(paths, p.ID)
		}
	}
	return paths
}

// Vet returns what go vet reports. Many projects do not pass vet, so judge a
// change with NewVetReports.
func (b *Built) Vet(ctx context.Context) ([]gotool.VetReport, error) {
	if len(b.good) == 0 {
		return nil, nil
	}
	return b.build.Vet(ctx, b.targets(nil))
}

// NewVetReports returns the reports in after that before does not have, at
// whatever line.
func NewVetReports(before, after []gotool.VetReport) []gotool.VetReport {
	anywhere := func(r gotool.VetReport) gotool.VetReport {
		r.Position = ""
		return r
	}
	known := map[gotool.VetReport]int{}
	for _, r := range before {
		known[anywhere(r)]++
	}
	var fresh []gotool.VetReport
	for _, r := range after {
		if known[anywhere(r)]--; known[anywhere(r)] < 0 {
			fresh = append(fresh, r)
		}
	}
	return fresh
}
