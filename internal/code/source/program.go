// Package source gives typed syntax for the packages of a build. It parses and
// checks a package only when asked, against the compiler's export data, and
// keeps going after errors, so that an odd package costs only its own detail.
package source

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// A Program is the source of a compiled package graph. It is not safe for
// concurrent use.
type Program struct {
	Tool  *gotool.Tool
	Graph *gotool.Graph

	overlay  gotool.Overlay
	files    map[string]*Location // by every name that a binary may give a file
	byPlace  map[[2]string]*Location
	modules  map[string]result.Module
	packages map[string]*Package
	byPath   map[string]*gotool.Package
	loader   *loader
}

// A Location says where a file lies, without reading it.
type Location struct {
	Path   string // absolute
	Module string
	Name   string // relative to the module's root, with forward slashes
	// Owner is the package that holds the file. Where a package is compiled
	// both with and without its tests, it is the form with them.
	Owner *gotool.Package
}

// IsTest reports whether the file is compiled only for tests.
func (l *Location) IsTest() bool { return strings.HasSuffix(l.Name, "_test.go") }

// New returns the source of a graph that Build.Compile made. The overlay holds
// the files whose text differs from that on disk.
func New(tool *gotool.Tool, graph *gotool.Graph, overlay gotool.Overlay) *Program {
	p := &Program{
		Tool: tool, Graph: graph, overlay: overlay,
		files: map[string]*Location{}, byPlace: map[[2]string]*Location{}, modules: map[string]result.Module{},
		packages: map[string]*Package{}, byPath: map[string]*gotool.Package{},
	}
	p.loader = newLoader(p)
	for _, pkg := range graph.All {
		if pkg.Name == "main" && strings.HasSuffix(pkg.ID, ".test") {
			continue
		}
		if p.byPath[pkg.ImportPath()] == nil || pkg.ForTest == pkg.ImportPath() {
			p.byPath[pkg.ImportPath()] = pkg
		}
	}
	for _, pkg := range graph.All {
		if p.byPath[pkg.ImportPath()] == pkg {
			p.index(pkg)
		}
	}
	return p
}

func (p *Program) index(pkg *gotool.Package) {
	module, root := pkg.Home()
	m := result.Module{Path: module, Dir: root, Main: pkg.InMainModule()}
	trimmed := module + "/"
	switch {
	case pkg.Standard:
		m.Version, m.Dir, trimmed = p.Tool.Version, filepath.Join(p.Tool.GOROOT, "src"), ""
	case pkg.Module != nil && pkg.Module.Version != "":
		m.Version, trimmed = pkg.Module.Version, module+"@"+pkg.Module.Version+"/"
	}
	if _, ok := p.modules[module]; !ok {
		p.modules[module] = m
	}
	for _, file := range pkg.Files() {
		rel, err := filepath.Rel(root, file)
		if err != nil {
			rel = filepath.Base(file)
		}
		l := &Location{Path: file, Module: module, Name: filepath.ToSlash(rel), Owner: pkg}
		p.byPlace[[2]string{module, l.Name}] = l
		p.files[filepath.ToSlash(file)] = l
		// These are the names under -trimpath.
		p.files[trimmed+l.Name] = l
		p.files[path.Join(pkg.ImportPath(), path.Base(l.Name))] = l
	}
}

// Locate returns the file that a binary built from the graph calls name, or nil.
func (p *Program) Locate(name string) *Location { return p.files[name] }

// LocatePath returns the file with the given absolute path, or nil.
func (p *Program) LocatePath(path string) *Location { return p.files[slashed(path)] }

// LocatePlace returns the file that a place is in, or nil.
func (p *Program) LocatePlace(place result.Place) *Location {
	return p.byPlace[[2]string{place.Module, place.File}]
}

// Module describes a module of the graph.
func (p *Program) Module(path string) (result.Module, bool) {
	m, ok := p.modules[path]
	return m, ok
}

// Read returns a file's text.
func (p *Program) Read(l *Location) ([]byte, error) { return p.overlay.ReadFile(l.Path) }

// File returns a file with its package checked, or nil if it cannot be read.
func (p *Program) File(l *Location) *File {
	if l == nil {
		return nil
	}
	files := p.Package(l.Owner).Files
	if i := slices.IndexFunc(files, func(f *File) bool { return f.Path == l.Path }); i >= 0 {
		return files[i]
	}
	return nil
}

// Package returns a package of the graph, parsed and checked.
func (p *Program) Package(listed *gotool.Package) *Package {
	listed = p.canonical(listed)
	pkg := p.packages[listed.ID]
	if pkg == nil {
		pkg = p.loader.load(listed)
		p.packages[listed.ID] = pkg
	}
	return pkg
}

// Import returns the package with the given import path, or nil.
func (p *Program) Import(path string) *Package {
	if listed := p.byPath[path]; listed != nil {
		return p.Package(listed)
	}
	return nil
}

// Listed returns the package with the given import path, unchecked, or nil.
func (p *Program) Listed(path string) *gotool.Package { return p.byPath[path] }

// canonical picks one form of a package that is compiled in several, so that
// each file has one syntax tree.
func (p *Program) canonical(listed *gotool.Package) *gotool.Package {
	if c := p.byPath[listed.ImportPath()]; c != nil {
		return c
	}
	return listed
}

// Forget drops the checked packages, to bound the memory of a long run.
func (p *Program) Forget() {
	clear(p.packages)
	p.loader = newLoader(p)
}

// Loaded returns how many bytes of source are held as syntax trees.
func (p *Program) Loaded() int { return p.loader.fset.Base() }
