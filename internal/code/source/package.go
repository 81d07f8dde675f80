package source

import (
	"bufio"
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/gcexportdata"

	"github.com/unheap/unheap/internal/gotool"
)

// A Package is a parsed and checked package, with its internal tests if the
// graph has them. Each package sees its imports through export data, so a
// function of another package is found by Program.Declaration, not by identity.
type Package struct {
	Listed *gotool.Package
	Fset   *token.FileSet
	Files  []*File
	Types  *types.Package
	Info   *types.Info
	Sizes  types.Sizes
	// Err is the first error in parsing or checking. Info then has gaps.
	Err error

	funcs map[string]*Func
	// cgo holds what cgo declared for the package, or is nil.
	cgo *ast.File
}

type loader struct {
	program *Program
	fset    *token.FileSet
	// imports holds the imported packages, by the tests that they were
	// compiled for, since those may see more of a package.
	imports map[string]map[string]*types.Package
	// unlinked holds the standard packages that only edited files import.
	unlinked map[string]*types.Package
}

func newLoader(p *Program) *loader {
	return &loader{program: p, fset: token.NewFileSet(), imports: map[string]map[string]*types.Package{}}
}

func (l *loader) load(listed *gotool.Package) *Package {
	pkg := &Package{
		Listed: listed, Fset: l.fset, Sizes: types.SizesFor("gc", l.program.Tool.GOARCH),
		Types: types.NewPackage(listed.ImportPath(), listed.Name),
		Info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
			Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{}, Scopes: map[ast.Node]*types.Scope{},
			Instances: map[*ast.Ident]types.Instance{}, FileVersions: map[*ast.File]string{},
		},
	}
	var trees []*ast.File
	for _, path := range listed.Files() {
		if file := l.parse(pkg, path); file != nil {
			pkg.Files, trees = append(pkg.Files, file), append(trees, file.AST)
		}
	}
	cursors := inspector.New(trees).Root().Children()
	i := 0
	for cursor := range cursors {
		pkg.Files[i].Cursor = cursor
		i++
	}
	l.check(pkg, trees)
	return pkg
}

func (l *loader) parse(pkg *Package, path string) *File {
	location := l.program.Locate(slashed(path))
	if location == nil {
		return nil
	}
	src, err := l.program.Read(location)
	if err != nil {
		pkg.Err = cmp.Or(pkg.Err, err)
		return nil
	}
	tree, err := parser.ParseFile(l.fset, path, src, parser.ParseComments|parser.SkipObjectResolution)
	pkg.Err = cmp.Or(pkg.Err, err)
	return &File{Location: location, Pkg: pkg, Src: src, AST: tree, Token: l.fset.File(tree.FileStart), LineDirectives: HasLineDirective(src)}
}

func (l *loader) check(pkg *Package, trees []*ast.File) {
	defer func() {
		// The checker may meet language features that are newer than itself.
		if r := recover(); r != nil {
			pkg.Err = fmt.Errorf("checking %s: %v", pkg.Listed.ID, r)
		}
	}()
	config := &types.Config{
		Importer: importer{l, pkg.Listed}, FakeImportC: true, Sizes: pkg.Sizes,
		Error: func(err error) { pkg.Err = cmp.Or(pkg.Err, err) },
	}
	if pkg.cgo = l.useCgo(pkg.Listed, config); pkg.cgo != nil {
		trees = append(trees, pkg.cgo)
	}
	if m := pkg.Listed.Module; m != nil && m.GoVersion != "" {
		config.GoVersion = "go" + m.GoVersion
	}
	// Errors reach config.Error.
	_ = types.NewChecker(config, l.fset, pkg.Types, pkg.Info).Files(trees)
}

type importer struct {
	*loader
	from *gotool.Package
}

func (im importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	listed := im.program.Graph.Lookup(cmp.Or(im.from.ImportMap[path], path))
	if listed == nil && im.unlinked != nil {
		return im.importUnlinked(path)
	}
	if listed == nil || listed.Export == "" {
		return nil, fmt.Errorf("package %s was not compiled", path)
	}
	// Only an external test sees what the internal tests export.
	world := ""
	if im.from.ForTest != im.from.ImportPath() {
		world = im.from.ForTest
	}
	if im.imports[world] == nil {
		im.imports[world] = map[string]*types.Package{}
	}
	if pkg := im.imports[world][listed.ImportPath()]; pkg != nil && pkg.Complete() {
		return pkg, nil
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
	return gcexportdata.Read(r, token.NewFileSet(), im.imports[world], listed.ImportPath())
}
