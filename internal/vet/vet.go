// Package vet runs the analyzers of package suite on the user's packages.
//
// It has go vet drive them, with this executable as the vet tool, so the build
// cache holds the facts and findings of every package that has not changed.
package vet

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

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
	outcomes, err := check(ctx, tool, graph, patterns)
	if err != nil {
		return nil, err
	}

	program := source.New(tool, graph, tool.UserOverlay())
	doc := &result.Vet{Header: tool.Header("vet"), Packages: []string{}, Findings: []result.Hazard{}}
	for _, named := range graph.Named {
		if err := outcomes.errs[named]; err != nil {
			doc.Problems = append(doc.Problems, result.Problem{Package: named.ID, Error: err.Error()})
			continue
		}
		doc.Packages = append(doc.Packages, named.ID)
		for _, variant := range variants(graph, named) {
			doc.Findings = append(doc.Findings, outcomes.units[idOf(variant)].locate(program, variant)...)
		}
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

func list(ctx context.Context, tool *gotool.Tool, patterns []string) (*gotool.Graph, error) {
	graph, err := tool.ListFiles(ctx, patterns)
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
	// go vet has nothing to analyze in these.
	return slices.DeleteFunc(all, func(p *gotool.Package) bool { return len(p.Files()) == 0 || p.ID == "unsafe" })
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
