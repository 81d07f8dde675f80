package source

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

// An index finds the files and packages of a graph. All snapshots share one.
type index struct {
	files   map[string]*Location // by every name that a binary may give a file
	byPlace map[[2]string]*Location
	modules map[string]result.Module
	byPath  map[string]*gotool.Package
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

func newIndex(tool *gotool.Tool, graph *gotool.Graph) *index {
	x := &index{
		files: map[string]*Location{}, byPlace: map[[2]string]*Location{},
		modules: map[string]result.Module{}, byPath: map[string]*gotool.Package{},
	}
	for _, pkg := range graph.All {
		if pkg.Name == "main" && strings.HasSuffix(pkg.ID, ".test") {
			continue
		}
		if x.byPath[pkg.ImportPath()] == nil || pkg.ForTest == pkg.ImportPath() {
			x.byPath[pkg.ImportPath()] = pkg
		}
	}
	for _, pkg := range graph.All {
		if x.byPath[pkg.ImportPath()] == pkg {
			x.add(tool, pkg)
		}
	}
	return x
}

func (x *index) add(tool *gotool.Tool, pkg *gotool.Package) {
	module, root := pkg.Home()
	m := result.Module{Path: module, Dir: root, Main: pkg.InMainModule()}
	trimmed := module + "/"
	switch {
	case pkg.Standard:
		m.Version, m.Dir, trimmed = tool.Version, filepath.Join(tool.GOROOT, "src"), ""
	case pkg.Module != nil && pkg.Module.Version != "":
		m.Version, trimmed = pkg.Module.Version, module+"@"+pkg.Module.Version+"/"
	}
	if _, ok := x.modules[module]; !ok {
		x.modules[module] = m
	}
	for _, file := range pkg.Files() {
		rel, err := filepath.Rel(root, file)
		if err != nil {
			rel = filepath.Base(file)
		}
		l := &Location{Path: file, Module: module, Name: filepath.ToSlash(rel), Owner: pkg}
		x.byPlace[[2]string{module, l.Name}] = l
		x.files[filepath.ToSlash(file)] = l
		// These are the names under -trimpath.
		x.files[trimmed+l.Name] = l
		x.files[path.Join(pkg.ImportPath(), path.Base(l.Name))] = l
	}
}

// Locate returns the file that a binary built from the graph calls name, or nil.
func (x *index) Locate(name string) *Location { return x.files[name] }

// LocatePath returns the file with the given absolute path, or nil.
func (x *index) LocatePath(path string) *Location { return x.files[filepath.ToSlash(path)] }

// LocatePlace returns the file that a place is in, or nil.
func (x *index) LocatePlace(place result.Place) *Location {
	return x.byPlace[[2]string{place.Module, place.File}]
}

// Module describes a module of the graph.
func (x *index) Module(path string) (result.Module, bool) {
	m, ok := x.modules[path]
	return m, ok
}

// Listed returns the package with the given import path, unchecked, or nil.
func (x *index) Listed(path string) *gotool.Package { return x.byPath[path] }

// canonical picks one variant of a package that is compiled in several, so that
// each file has one syntax tree.
func (x *index) canonical(listed *gotool.Package) *gotool.Package {
	return cmp.Or(x.byPath[listed.ImportPath()], listed)
}
