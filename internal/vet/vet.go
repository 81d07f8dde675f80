// Package vet runs the analyzers of package suite on the user's packages.
package vet

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// Run checks the packages that the patterns name in the tool's folder, with
// their tests. A package that does not build is a problem in the document, and
// the others are still checked.
func Run(ctx context.Context, tool *gotool.Tool, patterns []string) (*result.Vet, error) {
	if tool.NewerThanUnheap() {
		return nil, fmt.Errorf("this unheap was built with %s, so it cannot check code of %s; reinstall it with `%s`",
			runtime.Version(), tool.Version, gotool.Reinstall)
	}
	patterns = gotool.OrHere(patterns)
	graph, err := list(ctx, tool, patterns)
	if err != nil {
		return nil, err
	}
	var roots []*gotool.Package
	for _, named := range graph.Named {
		roots = append(roots, variants(graph, named)...)
	}
	var mu sync.Mutex
	outcomes := map[*gotool.Package]outcome{}
	program := source.New(tool, graph, tool.UserOverlay())
	err = source.Walk(ctx, program, roots, func(pkg *source.Package, imports []*packageFacts) *packageFacts {
		root := slices.Contains(roots, pkg.Listed)
		p := analyze(pkg, imports, root)
		if root {
			mu.Lock()
			defer mu.Unlock()
			outcomes[pkg.Listed] = outcome{p.hazards(program), p.err}
		}
		return p.own
	})
	if err != nil {
		return nil, err
	}

	doc := &result.Vet{Header: tool.Header("vet"), Packages: []string{}, Findings: []result.Hazard{}}
	for _, named := range graph.Named {
		var found []result.Hazard
		errs := []error{graph.Err(named)}
		for _, variant := range variants(graph, named) {
			found, errs = append(found, outcomes[variant].hazards...), append(errs, outcomes[variant].err)
		}
		if err := cmp.Or(errs...); err != nil {
			doc.Problems = append(doc.Problems, result.Problem{Package: named.ID, Error: err.Error()})
			continue
		}
		doc.Packages, doc.Findings = append(doc.Packages, named.ID), append(doc.Findings, found...)
	}
	order(doc.Findings)
	var places []result.Place
	for _, h := range doc.Findings {
		places = append(places, h.Place)
		for _, step := range h.Path {
			places = append(places, step.Place)
		}
	}
	program.Quote(&doc.Code, places, func(p result.Place) (first, last int) { return p.Line, p.Line })
	return doc, nil
}

// An outcome is what the analyzers made of one variant of a package.
type outcome struct {
	hazards []result.Hazard
	err     error
}

func list(ctx context.Context, tool *gotool.Tool, patterns []string) (*gotool.Graph, error) {
	graph, err := tool.ListCompiled(ctx, patterns)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	switch {
	case err == nil && slices.ContainsFunc(graph.Named, (*gotool.Package).Exists):
		return graph, nil
	case tool.GoMod == "" && (err != nil || len(graph.Named) == 0 || strings.HasPrefix(patterns[0], ".")):
		return nil, tool.NoModule()
	case err != nil:
		return nil, err
	}
	return nil, fmt.Errorf("%w %s; name a package as go vet would, such as ./... for all below this folder",
		gotool.ErrNoPackages, strings.Join(patterns, " "))
}

// variants returns those variants of a package that hold each of its files once.
func variants(graph *gotool.Graph, named *gotool.Package) []*gotool.Package {
	forTest := " [" + named.ID + ".test]"
	all := []*gotool.Package{cmp.Or(graph.Lookup(named.ID+forTest), named)}
	if external := graph.Lookup(named.ID + "_test" + forTest); external != nil {
		all = append(all, external)
	}
	return all
}

// order sorts the findings, and numbers those that share a function and kind.
func order(findings []result.Hazard) {
	slices.SortStableFunc(findings, func(a, b result.Hazard) int {
		return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	seen := map[string]int{}
	for i, f := range findings {
		name := f.Function + " " + f.Kind
		seen[name]++
		findings[i].Key = fmt.Sprintf("%s #%d", name, seen[name])
	}
}
