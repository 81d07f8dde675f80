// Package vet runs the analyzers of package suite on the user's packages, and
// holds what they found as a document.
package vet

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/unheap/unheap/analysis/suite"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/source"
)

// Run checks the packages that the patterns name in the tool's folder, with
// their tests. A package that does not build is a problem in the document, and
// the others are still checked.
func Run(ctx context.Context, tool *gotool.Tool, patterns []string) (*Document, error) {
	if tool.NewerThanUnheap() {
		return nil, fmt.Errorf("this unheap was built with %s, so it cannot check code of %s; reinstall it with `%s`",
			runtime.Version(), tool.Version, gotool.Reinstall)
	}
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	graph, err := list(ctx, tool, patterns)
	if err != nil {
		return nil, err
	}
	loaded, err := tool.LoadSyntax(ctx, patterns)
	if err != nil {
		return nil, err
	}
	doc := &Document{Header: measure.Header(tool, "vet"), Packages: []string{}, Findings: []*Finding{}}
	analyzed, err := analyze(ctx, doc.choose(graph, loaded))
	if err != nil {
		return nil, err
	}
	q := &quoter{doc: doc, program: source.New(tool, graph, tool.UserOverlay())}
	for _, action := range analyzed.Roots {
		if action.Err != nil {
			doc.Problems = append(doc.Problems, result.Problem{Package: action.Package.PkgPath, Error: action.Err.Error()})
		}
		for _, d := range action.Diagnostics {
			doc.Findings = append(doc.Findings, q.finding(action, d))
		}
	}
	doc.order()
	return doc, nil
}

func list(ctx context.Context, tool *gotool.Tool, patterns []string) (*gotool.Graph, error) {
	build, err := tool.NewBuild(tool.UserOverlay(), false)
	if err != nil {
		return nil, err
	}
	graph, err := build.List(ctx, patterns, true)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	exists := func(pkg *gotool.Package) bool { return pkg.Name != "" || len(pkg.GoFiles) > 0 }
	switch {
	case err == nil && slices.ContainsFunc(graph.Named, exists):
		return graph, nil
	case tool.GoMod == "" && (err != nil || len(graph.Named) == 0 || strings.HasPrefix(patterns[0], ".")):
		return nil, fmt.Errorf("%s is not in a Go module; run unheap in one, name one with -C, or make one with `go mod init`", tool.Dir)
	case err != nil:
		return nil, err
	}
	return nil, fmt.Errorf("%w %s; name a package as go vet would, such as ./... for all below this folder",
		measure.ErrNoPackages, strings.Join(patterns, " "))
}

// choose returns the forms of the named packages that hold each file once, and
// records the packages that do not build.
func (d *Document) choose(graph *gotool.Graph, loaded []*packages.Package) []*packages.Package {
	byID := map[string]*packages.Package{}
	for _, pkg := range loaded {
		byID[pkg.ID] = pkg
	}
	var chosen []*packages.Package
	for _, named := range graph.Named {
		forTest := " [" + named.ID + ".test]"
		forms := []*packages.Package{cmp.Or(byID[named.ID+forTest], byID[named.ID]), byID[named.ID+"_test"+forTest]}
		forms = slices.DeleteFunc(forms, func(pkg *packages.Package) bool { return pkg == nil })
		problem := firstErrors(forms)
		if err := graph.Err(named); err != nil {
			problem = err.Error()
		}
		if problem != "" {
			d.Problems = append(d.Problems, result.Problem{Package: named.ID, Error: problem})
			continue
		}
		chosen, d.Packages = append(chosen, forms...), append(d.Packages, named.ID)
	}
	return chosen
}

// firstErrors returns what is wrong with the deepest broken package, or "".
func firstErrors(roots []*packages.Package) string {
	const enough = 10
	for pkg := range packages.Postorder(roots) {
		if len(pkg.Errors) > 0 {
			lines := []string{"# " + pkg.PkgPath}
			for _, err := range pkg.Errors[:min(len(pkg.Errors), enough)] {
				lines = append(lines, err.Error())
			}
			return strings.Join(lines, "\n")
		}
	}
	return ""
}

// analyze returns at once on Ctrl-C, which the checker itself does not hear.
func analyze(ctx context.Context, roots []*packages.Package) (*checker.Graph, error) {
	var graph *checker.Graph
	done := make(chan error, 1)
	go func() {
		var err error
		graph, err = checker.Analyze(suite.Analyzers(), roots, nil)
		done <- err
	}()
	select {
	case err := <-done:
		return graph, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// order sorts the findings, and numbers those that share a function and kind.
func (d *Document) order() {
	slices.SortStableFunc(d.Findings, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	seen := map[string]int{}
	for _, f := range d.Findings {
		name := f.Function + " " + f.Kind
		seen[name]++
		f.Key = fmt.Sprintf("%s #%d", name, seen[name])
	}
}
