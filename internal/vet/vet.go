// Package vet runs the analyzers of package suite on the user's packages.
package vet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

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
	loaded, err := tool.LoadFiles(ctx, patterns)
	if err != nil {
		return nil, err
	}
	forms := formsOf(graph, loaded)
	var mu sync.Mutex
	outcomes := map[*packages.Package]outcome{}
	program := source.New(tool, graph, tool.UserOverlay())
	err = analyze(ctx, tool.UserOverlay(), slices.Concat(forms...), func(c *checked) {
		mu.Lock()
		defer mu.Unlock()
		outcomes[c.pkg] = outcome{c.hazards(program), c.err}
	})
	if err != nil {
		return nil, err
	}

	doc := &result.Vet{Header: tool.Header("vet"), Packages: []string{}, Findings: []result.Hazard{}}
	for i, named := range graph.Named {
		var found []result.Hazard
		errs := []error{graph.Err(named), firstErrors(forms[i])}
		for _, form := range forms[i] {
			found, errs = append(found, outcomes[form].hazards...), append(errs, outcomes[form].err)
		}
		if err := cmp.Or(errs...); err != nil {
			doc.Problems = append(doc.Problems, result.Problem{Package: named.ID, Error: err.Error()})
			continue
		}
		doc.Packages, doc.Findings = append(doc.Packages, named.ID), append(doc.Findings, found...)
	}
	order(doc.Findings)
	quote(doc, program)
	return doc, nil
}

// An outcome is what the analyzers made of one form of a package.
type outcome struct {
	hazards []result.Hazard
	err     error
}

func list(ctx context.Context, tool *gotool.Tool, patterns []string) (*gotool.Graph, error) {
	graph, err := tool.List(ctx, patterns, true)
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

// formsOf returns, for each named package, the forms that hold each of its
// files once.
func formsOf(graph *gotool.Graph, loaded []*packages.Package) [][]*packages.Package {
	byID := map[string]*packages.Package{}
	for _, pkg := range loaded {
		byID[pkg.ID] = pkg
	}
	all := make([][]*packages.Package, len(graph.Named))
	for i, named := range graph.Named {
		forTest := " [" + named.ID + ".test]"
		forms := []*packages.Package{cmp.Or(byID[named.ID+forTest], byID[named.ID]), byID[named.ID+"_test"+forTest]}
		all[i] = slices.DeleteFunc(forms, func(pkg *packages.Package) bool { return pkg == nil })
	}
	return all
}

// firstErrors returns what is wrong with the deepest broken package, if any is.
func firstErrors(roots []*packages.Package) error {
	const enough = 10
	for pkg := range packages.Postorder(roots) {
		if len(pkg.Errors) > 0 {
			lines := []string{"# " + pkg.PkgPath}
			for _, err := range pkg.Errors[:min(len(pkg.Errors), enough)] {
				lines = append(lines, err.Error())
			}
			return errors.New(strings.Join(lines, "\n"))
		}
	}
	return nil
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
