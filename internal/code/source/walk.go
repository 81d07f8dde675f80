package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/scanner"
	"go/types"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/unheap/unheap/internal/gotool"
)

const (
	// mostAtOnce bounds the packages whose syntax is in memory.
	mostAtOnce = 4
	// lookAhead is how far down the list to look for a package that is ready.
	lookAhead = 64
	// mostErrors bounds what is said about one package.
	mostErrors = 10
)

// A node is what the importers of a package need of it.
type node[T any] struct {
	listed  *gotool.Package
	imports []*node[T]
	done    chan struct{} // closed when the fields below are set

	types *types.Package
	value T
	err   error
}

// Walk checks the roots and all that they import, from the files that the
// compiler would get, so it needs no export data. It calls visit with each
// package and with what visit returned for its imports. Calls may overlap. If a
// package or one below it has errors, Err lists those of the deepest, and only
// Listed is to be used.
//
// The drivers of x/tools keep every package's syntax to the end, which takes
// gigabytes. Here only types and the values of visit outlive a package's turn,
// and only until its last importer has had one.
func Walk[T any](ctx context.Context, p *Program, roots []*gotool.Package, visit func(pkg *Package, imports []T) T) error {
	turns := make(chan struct{}, min(runtime.GOMAXPROCS(0), mostAtOnce))
	var group errgroup.Group
	group.SetLimit(lookAhead)
	queue := postorder[T](p.Graph, roots)
	for i, n := range queue {
		queue[i] = nil
		group.Go(func() error {
			defer close(n.done)
			var values []T
			for _, imported := range n.imports {
				<-imported.done
				values, n.err = append(values, imported.value), cmp.Or(n.err, imported.err)
			}
			turns <- struct{}{}
			defer func() { <-turns }()
			if err := ctx.Err(); err != nil {
				return err
			}
			pkg := n.check(p)
			n.types, n.err = pkg.Types, pkg.Err
			n.value = visit(pkg, values)
			return nil
		})
	}
	return group.Wait()
}

// postorder returns a node for each package, imports first.
func postorder[T any](graph *gotool.Graph, roots []*gotool.Package) (queue []*node[T]) {
	nodes := map[*gotool.Package]*node[T]{}
	var add func(*gotool.Package) *node[T]
	add = func(listed *gotool.Package) *node[T] {
		if n, seen := nodes[listed]; seen || listed == nil {
			return n // nil within an import cycle
		}
		nodes[listed] = nil
		n := &node[T]{listed: listed, done: make(chan struct{})}
		for _, id := range listed.Imports {
			if imported := add(graph.Lookup(id)); imported != nil {
				n.imports = append(n.imports, imported)
			}
		}
		nodes[listed], queue = n, append(queue, n)
		return n
	}
	for _, root := range roots {
		add(root)
	}
	return queue
}

func (n *node[T]) check(p *Program) *Package {
	if n.err == nil && n.listed.Error != nil {
		n.err = listErrors(n.listed, []error{n.listed.Error})
	}
	if n.err == nil && len(n.listed.CgoFiles) > 0 && len(n.listed.CompiledGoFiles) == 0 {
		n.err = fmt.Errorf("cgo failed on %s; run go build on it to see why", n.listed.ImportPath())
	}
	if n.err != nil {
		return &Package{Listed: n.listed, Err: n.err}
	}
	pkg := p.parse(n.listed, n.listed.CompiledFiles())
	if pkg.Err == nil {
		pkg.checker(pkg.config(n.importTypes))(pkg.Trees())
	}
	if pkg.Err != nil {
		pkg.Err = listErrors(n.listed, pkg.errs)
	}
	return pkg
}

func (n *node[T]) importTypes(path string) (*types.Package, error) {
	for _, imported := range n.imports {
		if imported.listed.ID == cmp.Or(n.listed.ImportMap[path], path) {
			return imported.types, nil
		}
	}
	return nil, fmt.Errorf("go list did not find %s, or it is in an import cycle", path)
}

// listErrors joins a package's errors as the go command would.
func listErrors(listed *gotool.Package, errs []error) error {
	lines := []string{"# " + listed.ImportPath()}
	for _, err := range errs {
		list, isList := errors.AsType[scanner.ErrorList](err)
		for _, err := range list {
			lines = append(lines, err.Error())
		}
		if !isList {
			lines = append(lines, err.Error())
		}
	}
	return errors.New(strings.Join(lines[:min(len(lines), 1+mostErrors)], "\n"))
}
