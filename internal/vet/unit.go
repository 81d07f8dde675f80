package vet

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/packages"

	"github.com/unheap/unheap/analysis/suite"
	"github.com/unheap/unheap/internal/gotool"
)

// A unit is what the importers of a package need of it.
type unit struct {
	pkg     *packages.Package // gets the errors of parsing and type checking
	root    bool
	imports map[string]*unit // by the path in the source
	done    chan struct{}    // closed when the fields below are set

	types  *types.Package
	facts  map[factKey]analysis.Fact
	broken bool // it or one of its imports has errors
}

type factKey struct {
	of   types.Object
	kind reflect.Type
}

// checked is a unit during its turn, with all that is dropped afterwards.
type checked struct {
	*unit
	fset    *token.FileSet
	files   []*ast.File
	info    *types.Info
	visible map[*types.Package]*unit // the unit and all below it

	results     map[*analysis.Analyzer]any
	diagnostics []diagnostic
	err         error // of an analyzer
}

type diagnostic struct {
	analysis.Diagnostic
	check string
}

// Import makes a unit the importer of its own package.
func (u *unit) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if imported := u.imports[path]; imported != nil {
		return imported.types, nil
	}
	return nil, fmt.Errorf("go list did not find %s, or it is in an import cycle", path)
}

func (u *unit) check(fset *token.FileSet, overlay gotool.Overlay) *checked {
	c := &checked{unit: u, fset: fset, visible: map[*types.Package]*unit{}, results: map[*analysis.Analyzer]any{}}
	for _, imported := range u.imports {
		u.broken = u.broken || imported.broken
	}
	if u.broken = u.broken || len(u.pkg.Errors) > 0; u.broken || u.pkg.PkgPath == "unsafe" {
		return c
	}
	if c.parse(overlay); !u.broken {
		c.typeCheck()
	}
	if u.broken {
		return c
	}
	u.facts = map[factKey]analysis.Fact{}
	c.see(u)
	c.err = c.run(suite.Analyzers())
	return c
}

func (c *checked) fail(pos, message string) {
	c.broken, c.pkg.Errors = true, append(c.pkg.Errors, packages.Error{Pos: pos, Msg: message})
}

func (c *checked) parse(overlay gotool.Overlay) {
	for _, name := range c.pkg.CompiledGoFiles {
		src, err := overlay.ReadFile(name)
		if err != nil {
			c.fail(name, err.Error())
			continue
		}
		file, err := parser.ParseFile(c.fset, name, src, parser.ParseComments|parser.SkipObjectResolution)
		list, _ := errors.AsType[scanner.ErrorList](err)
		for _, err := range list {
			c.fail(err.Pos.String(), err.Msg)
		}
		c.files = append(c.files, file)
	}
}

func (c *checked) typeCheck() {
	config := &types.Config{Importer: c.unit, Sizes: c.pkg.TypesSizes, Error: func(err error) {
		if err, ok := errors.AsType[types.Error](err); ok {
			c.fail(c.fset.Position(err.Pos).String(), err.Msg)
		}
	}}
	if module := c.pkg.Module; module != nil && module.GoVersion != "" {
		config.GoVersion = "go" + module.GoVersion
	}
	c.info = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
	var err error
	if c.types, err = config.Check(c.pkg.PkgPath, c.fset, c.files, c.info); err != nil && !c.broken {
		c.fail("", err.Error())
	}
}

func (c *checked) see(u *unit) {
	if c.visible[u.types] == nil {
		c.visible[u.types] = u
		for _, imported := range u.imports {
			c.see(imported)
		}
	}
}

// run runs each analyzer once, after those that it requires. Of a dependency
// only the facts are wanted.
func (c *checked) run(analyzers []*analysis.Analyzer) error {
	for _, a := range analyzers {
		if _, ran := c.results[a]; ran {
			continue
		}
		if err := c.run(a.Requires); err != nil {
			return err
		}
		if !c.root && len(a.FactTypes) == 0 && a.ResultType == nil {
			continue
		}
		result, err := a.Run(&analysis.Pass{
			Analyzer: a, Fset: c.fset, Files: c.files, Pkg: c.types, TypesInfo: c.info, TypesSizes: c.pkg.TypesSizes,
			ResultOf:         c.results,
			Report:           func(d analysis.Diagnostic) { c.diagnostics = append(c.diagnostics, diagnostic{d, a.Name}) },
			ImportObjectFact: c.importFact,
			ExportObjectFact: func(of types.Object, fact analysis.Fact) { c.facts[factKey{of, reflect.TypeOf(fact)}] = fact },
		})
		if err != nil {
			return fmt.Errorf("%s: %w", a.Name, err)
		}
		c.results[a] = result
	}
	return nil
}

func (c *checked) importFact(of types.Object, into analysis.Fact) bool {
	owner := c.visible[of.Pkg()]
	if owner == nil {
		return false
	}
	fact, ok := owner.facts[factKey{of, reflect.TypeOf(into)}]
	if ok {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(fact).Elem())
	}
	return ok
}
