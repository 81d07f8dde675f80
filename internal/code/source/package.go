package source

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/unheap/unheap/internal/gotool"
)

// A Package is a parsed and checked package, with its internal tests if the
// graph has them.
type Package struct {
	Listed *gotool.Package
	Fset   *token.FileSet
	Types  *types.Package
	Info   *types.Info
	Sizes  types.Sizes
	// Err is the first error in parsing or checking. Info then has gaps.
	Err error

	files []*File
	// addFile checks a further file, if the package's bodies are checked on demand.
	addFile func(*ast.File)

	// broken is the first error outside the tests, which importers inherit.
	broken     error
	indexFuncs sync.Once
	funcs      map[string]*Func
	// cgo holds what cgo declared for the package, or is nil.
	cgo *ast.File
}

// Files returns the package's files.
func (pkg *Package) Files() []*File {
	for _, f := range pkg.files {
		f.checked()
	}
	return pkg.files
}

func (pkg *Package) trees() []*ast.File {
	trees := make([]*ast.File, len(pkg.files))
	for i, f := range pkg.files {
		trees[i] = f.AST
	}
	return trees
}

// API lists the declarations that an importer's compiling may depend on. Even a
// private type may be handed out, or be compared or converted.
func (pkg *Package) API() []string {
	var api []string
	scope := pkg.Types.Scope()
	for _, name := range scope.Names() {
		switch obj := scope.Lookup(name).(type) {
		case *types.TypeName:
			api = append(api, obj.String())
			if named, ok := obj.Type().(*types.Named); ok {
				for m := range named.Methods() {
					if m.Exported() {
						api = append(api, m.String())
					}
				}
			}
		case *types.Const:
			if obj.Exported() {
				api = append(api, obj.String()+" = "+obj.Val().ExactString())
			}
		default:
			if obj.Exported() {
				api = append(api, obj.String())
			}
		}
	}
	return api
}

func (pkg *Package) fail(path string, err error) {
	pkg.Err = cmp.Or(pkg.Err, err)
	if !strings.HasSuffix(path, "_test.go") {
		pkg.broken = cmp.Or(pkg.broken, err)
	}
}

// parse returns a package of the given files that is yet to be checked.
func (p *Program) parse(listed *gotool.Package, paths []string) *Package {
	fset := p.cache.fset
	pkg := &Package{
		Listed: listed, Fset: fset, Sizes: types.SizesFor("gc", p.Tool.GOARCH),
		Types: types.NewPackage(listed.ImportPath(), listed.Name),
		Info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
			Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{}, Scopes: map[ast.Node]*types.Scope{},
			Instances: map[*ast.Ident]types.Instance{}, FileVersions: map[*ast.File]string{},
		},
	}
	for _, path := range paths {
		src, err := p.overlay.ReadFile(path)
		if err != nil {
			pkg.fail(path, err)
			continue
		}
		tree, err := parser.ParseFile(fset, path, src, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			pkg.fail(path, err)
		}
		// What go test generates is not in the index.
		location := cmp.Or(p.LocatePath(path), &Location{Path: path, Owner: listed})
		f := &File{Location: location, Pkg: pkg, Src: src, AST: tree, Token: fset.File(tree.FileStart), LineDirectives: HasLineDirective(src)}
		pkg.files = append(pkg.files, f)
		p.cache.parsed.Add(int64(len(src)))
		// The FileSet outlives any number of edited snapshots.
		runtime.AddCleanup(pkg.Types, fset.RemoveFile, f.Token)
	}
	for i, c := range slices.Collect(inspector.New(pkg.trees()).Root().Children()) {
		pkg.files[i].Cursor, pkg.files[i].decls = c, slices.Collect(c.Children())
	}
	return pkg
}

// An importerFunc is a types.Importer.
type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	return f(path)
}

func (pkg *Package) config(importer importerFunc) *types.Config {
	config := &types.Config{Importer: importer, FakeImportC: true, Sizes: pkg.Sizes, Error: func(err error) {
		at, _ := errors.AsType[types.Error](err)
		// Without its bodies a file has unused imports, and the compiler has seen it whole.
		if !at.Soft || pkg.addFile == nil {
			pkg.fail(pkg.Fset.PositionFor(at.Pos, false).Filename, err)
		}
	}}
	if m := pkg.Listed.Module; m != nil && m.GoVersion != "" {
		config.GoVersion = "go" + m.GoVersion
	}
	return config
}

// checker returns a function that adds files to the package's types.
func (pkg *Package) checker(config *types.Config) func([]*ast.File) {
	checker := types.NewChecker(config, pkg.Fset, pkg.Types, pkg.Info)
	return func(trees []*ast.File) {
		defer func() {
			// The checker may meet language features that are newer than itself.
			if r := recover(); r != nil {
				pkg.fail("", fmt.Errorf("checking %s: %v", pkg.Listed.ID, r))
			}
		}()
		_ = checker.Files(trees) // errors reach config.Error
	}
}
