package source

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"

	"github.com/unheap/unheap/internal/gotool"
)

// Edited returns the program with some files replaced, and compiles nothing.
// Other packages still see the export data of the old text, so the edits must
// leave exported declarations as they are.
func (p *Program) Edited(files gotool.Overlay) *Program {
	edited := *p
	edited.overlay = p.overlay.With(files)
	edited.packages = maps.Clone(p.packages)
	edited.loader = newLoader(&edited)
	if p.loader.unlinked == nil {
		p.loader.unlinked = map[string]*types.Package{}
	}
	edited.loader.imports, edited.loader.unlinked = p.loader.imports, p.loader.unlinked
	for path := range files {
		if l := p.Locate(slashed(path)); l != nil {
			delete(edited.packages, p.canonical(l.Owner).ID)
		}
	}
	return &edited
}

// importUnlinked reads a standard package that an edit imports and the graph
// lacks. Its declarations are enough, and cheaper than a build.
func (im importer) importUnlinked(path string) (*types.Package, error) {
	if pkg := im.unlinked[path]; pkg != nil {
		return pkg, nil
	}
	tool := im.program.Tool
	context := build.Default
	context.GOOS, context.GOARCH, context.CgoEnabled = tool.GOOS, tool.GOARCH, false
	listed, err := context.ImportDir(tool.StdDir(path), 0)
	if err != nil {
		return nil, err
	}
	fset := token.NewFileSet()
	trees := make([]*ast.File, len(listed.GoFiles))
	for i, name := range listed.GoFiles {
		if trees[i], err = parser.ParseFile(fset, filepath.Join(listed.Dir, name), nil, parser.SkipObjectResolution); err != nil {
			return nil, err
		}
	}
	pkg, err := (&types.Config{Importer: im, IgnoreFuncBodies: true}).Check(path, fset, trees, nil)
	if err != nil {
		return nil, err
	}
	im.unlinked[path] = pkg
	return pkg, nil
}
