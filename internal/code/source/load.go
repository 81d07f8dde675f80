package source

import (
	"bufio"
	"cmp"
	"fmt"
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/unheap/unheap/internal/gotool"
)

// A cache is what a snapshot shares with those that are edited from it.
type cache struct {
	fset   *token.FileSet
	parsed atomic.Int64 // bytes

	mu sync.Mutex // held while loading
	// imported holds, by importKey, the packages that are not imported from source.
	imported map[string]*types.Package
}

// A loader fills the slots of one package and of what it imports from source.
// No other goroutine sees them until all are finished.
type loader struct {
	*Program
	deferred []func()
}

func (p *Program) load(listed *gotool.Package) {
	p.cache.mu.Lock()
	defer p.cache.mu.Unlock()
	l := &loader{Program: p}
	l.check(listed)
	for ; len(l.deferred) > 0; l.deferred = l.deferred[1:] { // a call may add more
		l.deferred[0]()
	}
}

func (l *loader) check(listed *gotool.Package) *Package {
	s := l.slots[listed.ID]
	if s.pkg != nil {
		return s.pkg
	}
	pkg := l.parse(listed, listed.Files())
	s.pkg = pkg
	config := pkg.config(l.importer(listed))
	pkg.cgo = pkg.useCgo(config)
	check := pkg.checker(config)
	// The tests of two packages may each import the other. They then have to
	// wait until both are there.
	cyclic := l.fromSource[listed] && listed.ForTest != "" && slices.Contains(l.Dependents(listed), listed)
	if l.shallow && listed.DepOnly && !listed.InMainModule() && !l.fromSource[listed] && listed.Export != "" && len(listed.CgoFiles) == 0 {
		pkg.addFile = func(tree *ast.File) {
			l.cache.mu.Lock()
			defer l.cache.mu.Unlock()
			check([]*ast.File{tree})
		}
	}
	var now, later []*ast.File
	for _, f := range pkg.files {
		switch {
		case pkg.addFile != nil:
			now = append(now, f.withoutBodies())
		case cyclic && f.IsTest():
			later = append(later, f.AST)
		default:
			now = append(now, f.AST)
		}
	}
	if pkg.cgo != nil {
		now = append(now, pkg.cgo)
	}
	if check(now); later != nil {
		l.deferred = append(l.deferred, func() { check(later) })
	}
	return pkg
}

func (l *loader) importer(from *gotool.Package) importerFunc {
	return func(path string) (*types.Package, error) {
		listed := l.Graph.Lookup(cmp.Or(from.ImportMap[path], path))
		if listed == nil {
			return l.importUnlisted(path)
		}
		if !l.fromSource[l.canonical(listed)] {
			return l.importCompiled(listed)
		}
		pkg := l.check(l.canonical(listed))
		if pkg.broken == nil && !pkg.Types.Complete() {
			return nil, fmt.Errorf("import cycle through %s", path)
		}
		return pkg.Types, pkg.broken
	}
}

// seesTests reports whether a variant is compiled with, or against, the internal
// tests of a package. Other variants, such as those for a profile, declare the same.
func seesTests(pkg *gotool.Package) bool {
	tested := pkg.ForTest + " [" + pkg.ForTest + ".test]"
	return pkg.ForTest != "" && (pkg.ID == tested || slices.Contains(pkg.Deps, tested))
}

func importKey(pkg *gotool.Package) string {
	if seesTests(pkg) {
		return pkg.ID
	}
	return pkg.ImportPath()
}

// importCompiled reads a package's export data.
func (l *loader) importCompiled(listed *gotool.Package) (*types.Package, error) {
	if pkg := l.cache.imported[importKey(listed)]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	if listed.Export == "" {
		return nil, fmt.Errorf("package %s was not compiled", listed.ImportPath())
	}
	f, err := os.Open(listed.Export)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	buffered := bufio.NewReader(f)
	var r io.Reader = buffered
	// Up to Go 1.27, the export data lies in an archive.
	if start, _ := buffered.Peek(len("!<arch>")); string(start) == "!<arch>" {
		if r, err = gcexportdata.NewReader(buffered); err != nil { //nolint:staticcheck // deprecated for later releases only
			return nil, err
		}
	}
	// Export data names packages by path, which may mean a variant for a test.
	byPath, variants := map[string]*types.Package{}, map[*types.Package]*gotool.Package{}
	for _, dep := range l.Graph.Closure(listed) {
		key := importKey(dep)
		pkg := l.cache.imported[key]
		if pkg == nil {
			pkg = types.NewPackage(dep.ImportPath(), dep.Name)
			l.cache.imported[key] = pkg
		}
		byPath[pkg.Path()], variants[pkg] = pkg, dep
	}
	pkg, err := gcexportdata.Read(r, l.cache.fset, byPath, listed.ImportPath())
	if err != nil {
		return nil, err
	}
	// What it mentions would otherwise grow later, while others read it.
	for _, mentioned := range pkg.Imports() {
		if dep := variants[mentioned]; dep != nil {
			_, _ = l.importCompiled(dep) // an error matters only to those who import it
		}
	}
	return pkg, nil
}

// importUnlisted reads a standard package that an edit imports and the graph
// lacks. Its declarations are enough, and cheaper than a build.
func (l *loader) importUnlisted(path string) (*types.Package, error) {
	if pkg := l.cache.imported[path]; pkg != nil {
		return pkg, nil
	}
	context := build.Default
	context.GOOS, context.GOARCH, context.CgoEnabled = l.Tool.GOOS, l.Tool.GOARCH, false
	found, err := context.ImportDir(l.Tool.StdDir(path), 0)
	if err != nil {
		return nil, err
	}
	listed := &gotool.Package{ID: path, Name: found.Name, Dir: found.Dir, GoFiles: found.GoFiles}
	pkg := l.parse(listed, listed.Files())
	config := pkg.config(l.importer(listed))
	config.IgnoreFuncBodies = true
	if pkg.checker(config)(pkg.trees()); pkg.Err != nil {
		return nil, pkg.Err
	}
	l.cache.imported[path] = pkg.Types
	return pkg.Types, nil
}
