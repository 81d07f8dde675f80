package vet

import (
	"context"
	"go/token"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"

	"github.com/unheap/unheap/internal/gotool"
)

const (
	// mostAtOnce bounds the packages whose syntax and SSA form are in memory.
	mostAtOnce = 4
	// lookAhead is how far down the list to look for a package that is ready.
	lookAhead = 64
)

// analyze checks the roots and all that they import, each after its imports,
// and hands each root to report. Calls of report may overlap.
//
// The drivers of x/tools keep every package's syntax to the end, which takes
// gigabytes. Here only types and facts outlive a package's turn, and only until
// its last importer has had one.
func analyze(ctx context.Context, overlay gotool.Overlay, roots []*packages.Package, report func(*checked)) error {
	fset := token.NewFileSet()
	turns := make(chan struct{}, min(runtime.GOMAXPROCS(0), mostAtOnce))
	var group errgroup.Group
	group.SetLimit(lookAhead)
	queue := plan(roots)
	for i, u := range queue {
		queue[i] = nil
		group.Go(func() error {
			defer close(u.done)
			for _, imported := range u.imports {
				<-imported.done
			}
			turns <- struct{}{}
			defer func() { <-turns }()
			if err := ctx.Err(); err != nil {
				return err
			}
			if c := u.check(fset, overlay); u.root {
				report(c)
			}
			return nil
		})
	}
	return group.Wait()
}

// plan returns a unit for each package, imports first.
func plan(roots []*packages.Package) []*unit {
	var queue []*unit
	units := map[*packages.Package]*unit{}
	for pkg := range packages.Postorder(roots) {
		u := &unit{pkg: pkg, imports: map[string]*unit{}, done: make(chan struct{})}
		for path, imported := range pkg.Imports {
			if earlier := units[imported]; earlier != nil {
				u.imports[path] = earlier
			}
		}
		units[pkg], queue = u, append(queue, u)
	}
	for _, pkg := range roots {
		units[pkg].root = true
	}
	return queue
}
