// Package source gives typed syntax for the packages of a build. It parses and
// checks a package only when asked, and keeps going after errors, so that an
// odd package costs only its own detail.
package source

import (
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/unheap/unheap/internal/gotool"
)

// A Program is a snapshot of the source of a compiled package graph. It never
// changes, and is safe for concurrent use, as are its packages and files. (The
// exceptions are Shallow's libraries, and that Eval and CheckExpr may add to a scope.)
//
// The user's packages import each other from source, so an object that one of
// them declares is the same types.Object wherever it is used, and FileAt leads
// from it to its syntax. Other packages are imported from export data. Their
// objects too are the same for all importers, but are not those that Package
// gives for their own source; Declaration bridges that.
type Program struct {
	Tool  *gotool.Tool
	Graph *gotool.Graph
	*index

	overlay gotool.Overlay
	// importers holds the direct importers of each package, all canonical.
	importers map[*gotool.Package][]*gotool.Package
	edited    []*gotool.Package
	// fromSource holds the packages whose export data is not used. It holds
	// their importers too, whose export data would bring copies of their types.
	fromSource map[*gotool.Package]bool
	slots      map[string]*slot // by ID
	cache      *cache
	shallow    bool
}

// A slot holds a package once it is checked. Snapshots in which neither the
// package nor its imports differ share the slot.
type slot struct {
	pkg   *Package
	ready atomic.Bool // pkg may be read without the cache's lock
}

// New returns the source of a graph that Build.Compile made. The overlay holds
// the files whose text differs from that on disk.
func New(tool *gotool.Tool, graph *gotool.Graph, overlay gotool.Overlay) *Program {
	p := &Program{Tool: tool, Graph: graph, index: newIndex(tool, graph), overlay: overlay, importers: map[*gotool.Package][]*gotool.Package{}}
	for _, pkg := range p.byPath {
		for _, id := range pkg.Imports {
			if imported := graph.Lookup(id); imported != nil {
				imported = p.canonical(imported)
				p.importers[imported] = append(p.importers[imported], pkg)
			}
		}
	}
	return p.Deep()
}

// Deep returns a snapshot of the same text, as New would, with nothing checked yet.
func (p *Program) Deep() *Program {
	var users []*gotool.Package
	for _, pkg := range p.byPath {
		if pkg.InMainModule() || pkg.ImportPath() == gotool.NamedByFiles {
			users = append(users, pkg)
		}
	}
	return p.fresh(users)
}

// Shallow returns a snapshot of the same text with nothing checked yet, which
// imports even the user's packages from export data, unless there is none or an edit outdates it.
// A package then costs only its own size, and not that of all below it, and a
// library only the files that are asked for. Only one goroutine may ask for those.
func (p *Program) Shallow() *Program {
	next := p.fresh(slices.DeleteFunc(slices.Collect(maps.Values(p.byPath)), func(pkg *gotool.Package) bool { return pkg.Export != "" || !pkg.InMainModule() }))
	next.shallow = true
	return next
}

func (p *Program) fresh(fromSource []*gotool.Package) *Program {
	next := *p
	next.fromSource, next.slots, next.shallow = map[*gotool.Package]bool{}, map[string]*slot{}, false
	next.cache = &cache{fset: token.NewFileSet(), imported: map[string]*types.Package{}}
	for _, pkg := range p.Graph.All {
		next.slots[pkg.ID] = new(slot)
	}
	next.invalidate(slices.Concat(fromSource, p.edited))
	return &next
}

// Edited returns a snapshot with some of the graph's files replaced, and
// compiles nothing. Their packages and all above them are checked again when
// asked for. The others are shared with p, and so is the FileSet.
func (p *Program) Edited(files gotool.Overlay) *Program {
	next := *p
	next.overlay, next.importers = p.overlay.With(files), maps.Clone(p.importers)
	next.fromSource, next.slots = maps.Clone(p.fromSource), maps.Clone(p.slots)
	var edited []*gotool.Package
	for path, src := range files {
		if l := p.LocatePath(path); l != nil {
			next.addImports(l.Owner, src)
			if edited = append(edited, l.Owner); !slices.Contains(next.edited, l.Owner) {
				next.edited = append(slices.Clip(next.edited), l.Owner)
			}
		}
	}
	next.invalidate(edited)
	return &next
}

// addImports notes the imports of an edited file, which the graph may lack.
func (p *Program) addImports(pkg *gotool.Package, src []byte) {
	tree, _ := parser.ParseFile(token.NewFileSet(), "", src, parser.ImportsOnly) // checking reports the errors
	for _, spec := range tree.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if imported := p.Listed(path); imported != nil && !slices.Contains(p.importers[imported], pkg) {
			p.importers[imported] = append(slices.Clip(p.importers[imported]), pkg)
		}
	}
}

func (p *Program) invalidate(packages []*gotool.Package) {
	for _, pkg := range slices.Concat(packages, p.Dependents(packages...)) {
		p.fromSource[pkg], p.slots[pkg.ID] = true, new(slot)
	}
	// An external test must see one copy of its subject, also through a package
	// that lies between the two.
	for _, pkg := range p.Graph.All {
		if tested := p.Listed(pkg.ForTest); tested != nil && !p.fromSource[tested] && p.fromSource[p.canonical(pkg)] &&
			pkg.ImportPath() != pkg.ForTest+"_test" && seesTests(pkg) {
			p.invalidate([]*gotool.Package{tested})
		}
	}
}

// Dependents returns the packages that import any of the given ones, at any
// depth, in the graph's order. Imports of tests count.
func (p *Program) Dependents(packages ...*gotool.Package) []*gotool.Package {
	found := map[*gotool.Package]bool{}
	for queue := slices.Clone(packages); len(queue) > 0; queue = queue[1:] {
		for _, importer := range p.importers[p.canonical(queue[0])] {
			if !found[importer] {
				found[importer], queue = true, append(queue, importer)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Graph.All), func(pkg *gotool.Package) bool { return !found[pkg] })
}

// Read returns a file's text.
func (p *Program) Read(l *Location) ([]byte, error) { return p.overlay.ReadFile(l.Path) }

// File returns a file with its package checked, or nil if it cannot be read.
func (p *Program) File(l *Location) *File {
	if l == nil {
		return nil
	}
	files := p.Package(l.Owner).files
	if i := slices.IndexFunc(files, func(f *File) bool { return f.Path == l.Path }); i >= 0 {
		return files[i].checked()
	}
	return nil
}

// FileAt returns the file that holds pos. It is nil for a position from export
// data, or from a package that differs in this snapshot.
func (p *Program) FileAt(pos token.Pos) *File {
	if at := p.cache.fset.File(pos); at != nil {
		if f := p.File(p.LocatePath(at.Name())); f != nil && f.Token == at {
			return f
		}
	}
	return nil
}

// Package returns a package of the graph, parsed and checked.
func (p *Program) Package(listed *gotool.Package) *Package {
	listed = p.canonical(listed)
	s := p.slots[listed.ID]
	if !s.ready.Load() {
		p.load(listed)
		s.ready.Store(true)
	}
	return s.pkg
}

// Import returns the package with the given import path, or nil.
func (p *Program) Import(path string) *Package {
	if listed := p.Listed(path); listed != nil {
		return p.Package(listed)
	}
	return nil
}

// Loaded returns how many bytes of source have been parsed since the last New,
// Deep or Shallow.
func (p *Program) Loaded() int { return int(p.cache.parsed.Load()) }

// IsLarge reports whether it is time to start afresh: syntax and types take about a
// hundred times the size of their source.
func (p *Program) IsLarge() bool { return p.Loaded() > 4<<20 }
