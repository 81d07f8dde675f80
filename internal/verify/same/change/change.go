// Package change finds what differs between two versions of the user's code:
// the functions, their statements, and the functions that may reach those.
package change

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
)

// A Change is two versions of the code, and what differs.
type Change struct {
	Old, New *Version
	// Changed holds the new version's units that have changed statements.
	Changed []*Unit
	// Statements holds those statements. Their indices number their probes.
	Statements []*Statement
}

// A Version is the user's packages that some named ones are built from.
type Version struct {
	*source.Program
	// Packages has dependencies first.
	Packages []*source.Package
	Units    []*Unit

	byKey    map[string]*Unit
	byObject map[types.Object]*Unit
	meanings map[types.Object]string
	pools
}

// A Unit is a function, or the declaration of some of a package's variables.
type Unit struct {
	// Name is as in a site.
	Name string
	File *source.File
	// Node is an *ast.FuncDecl or an *ast.ValueSpec.
	Node ast.Node
	// Func is nil for variables.
	Func       *types.Func
	Statements []*Statement
	// Changed holds the indices of its changed statements, and Reaches those of
	// all that a call of it may run. Distance counts the calls to the nearest.
	Changed, Reaches []int
	Distance         int
	Callers, Callees []*Unit

	key string
}

// A Statement is one of a block or a case, without the statements within it.
type Statement struct {
	Unit *Unit
	Node ast.Stmt
	// Leads is set if it is the first of its list, or may be jumped over.
	Leads bool

	fingerprint string
}

// Find compares two programs, which must have been compiled without their tests.
func Find(before, after *source.Program) (*Change, error) {
	c := new(Change)
	var err error
	if c.Old, err = newVersion(before); err != nil {
		return nil, err
	}
	if c.New, err = newVersion(after); err != nil {
		return nil, err
	}
	for _, u := range c.New.Units {
		for _, s := range changedStatements(c.Old.byKey[u.key], u) {
			u.Changed, c.Statements = append(u.Changed, len(c.Statements)), append(c.Statements, s)
		}
		if len(u.Changed) > 0 {
			c.Changed = append(c.Changed, u)
		}
	}
	c.New.link()
	for _, u := range c.Changed {
		spread(u)
	}
	return c, nil
}

func newVersion(program *source.Program) (*Version, error) {
	v := &Version{Program: program, byKey: map[string]*Unit{}, byObject: map[types.Object]*Unit{}, meanings: map[types.Object]string{}}
	for _, listed := range program.Graph.All {
		if !listed.InMainModule() || !listed.Exists() || program.Graph.Err(listed) != nil {
			continue
		}
		pkg := program.Package(listed)
		if pkg.Err != nil {
			return nil, fmt.Errorf("reading %s: %w", listed.ID, pkg.Err)
		}
		v.Packages = append(v.Packages, pkg)
		for _, f := range pkg.Files() {
			v.addUnits(f)
		}
	}
	for _, u := range v.Units {
		v.addStatements(u)
	}
	v.findPools()
	return v, nil
}

func (v *Version) addUnits(f *source.File) {
	add := func(name string, node ast.Node, names ...*ast.Ident) *Unit {
		key := f.Pkg.Types.Path() + "." + name
		u := &Unit{Name: key, File: f, Node: node, key: key}
		if f.Pkg.Types.Name() == "main" {
			u.Name = "main." + name
		}
		if name == "init" || name == "_" {
			u.key += " in " + path.Base(f.Name)
		}
		for v.byKey[u.key] != nil {
			u.key += "'"
		}
		v.Units, v.byKey[u.key] = append(v.Units, u), u
		for _, name := range names {
			v.byObject[f.Pkg.Info.Defs[name]] = u
		}
		return u
	}
	for _, fn := range f.Funcs() {
		add(fn.Name(), fn.Decl, fn.Decl.Name).Func, _ = f.Pkg.Info.Defs[fn.Decl.Name].(*types.Func)
	}
	for _, decl := range f.AST.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.VAR {
			for _, spec := range decl.Specs {
				spec := spec.(*ast.ValueSpec)
				add(spec.Names[0].Name, spec, spec.Names...)
			}
		}
	}
}

// Key is the same for a unit in both versions, and differs for all of one version.
func (u *Unit) Key() string { return u.key }

// Unit returns the declaration of a function or of a package's variable, or nil.
func (v *Version) Unit(obj types.Object) *Unit {
	if fn, ok := obj.(*types.Func); ok {
		obj = fn.Origin()
	}
	return v.byObject[obj]
}

// Lookup returns the unit with a key, or nil.
func (v *Version) Lookup(key string) *Unit { return v.byKey[key] }

// Owns reports whether a package is one of the user's.
func (v *Version) Owns(pkg *types.Package) bool { return pkg != nil && v.Named(pkg.Path()) != nil }

// Named returns the user's package with an import path, or nil.
func (v *Version) Named(path string) *source.Package {
	if i := slices.IndexFunc(v.Packages, func(p *source.Package) bool { return p.Types.Path() == path }); i >= 0 {
		return v.Packages[i]
	}
	return nil
}
