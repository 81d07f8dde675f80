package rewrite

import (
	"go/ast"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

const twoPackages = `
-- go.mod --
module m
go 1.24
-- lib/lib.go --
package lib

// Größe is not ASCII.
func Old() *int { return new(int) }
-- app/app.go --
package app

import "m/lib"

func Use() *int { return lib.Old() }
`

// renaming returns a rule that renames Old to Renamed in some packages.
func renaming(paths ...string) *Rule {
	return &Rule{Forms: []Form{func(c *Change) error {
		for _, path := range paths {
			for n := range ast.Preorder(c.Program.Import(path).Files()[0].AST) {
				if id, ok := n.(*ast.Ident); ok && id.Name == "Old" {
					c.Replace(id, "Renamed")
				}
			}
		}
		return nil
	}}}
}

func TestDraft(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	module, err := txtar.FS(txtar.Parse([]byte(twoPackages)))
	must(err)
	dir := t.TempDir()
	must(os.CopyFS(dir, module))
	tool, err := gotool.Open(t.Context(), dir, nil)
	must(err)
	defer tool.Close()
	build, err := tool.NewBuild(nil, false)
	must(err)
	graph, log, err := build.Compile(t.Context(), []string{"./..."}, false)
	must(err)
	log.Close()

	deep := source.New(tool, graph, nil)
	for _, program := range []*source.Program{deep, deep.Shallow()} {
		lib, app := program.Import("m/lib").Files()[0], program.Import("m/app").Files()[0]
		site := &result.Site{Place: lib.Place(lib.Funcs()[0].Decl.Body.List[0])}
		if _, _, err := NewDraft(program).Apply(renaming("m/lib"), site); err == nil || !strings.Contains(err.Error(), "undefined: lib.Old") {
			t.Errorf("a change that breaks an importer gave %v", err)
		}

		draft, _, err := NewDraft(program).Apply(renaming("m/lib", "m/app"), site)
		must(err)
		if got := draft.Last().Paths; !slices.Equal(got, []string{app.Path, lib.Path}) {
			t.Errorf("the change touches %v", got)
		}
		files, err := draft.Files()
		must(err)
		fix, err := draft.SuggestedFix("rename")
		must(err)
		edits := map[*source.File][]edit.Edit{}
		for _, e := range fix.TextEdits {
			f := program.FileAt(e.Pos)
			edits[f] = append(edits[f], edit.Edit{Start: f.Token.Offset(e.Pos), End: f.Token.Offset(e.End), New: string(e.NewText)})
		}
		for _, f := range []*source.File{lib, app} {
			want := strings.ReplaceAll(string(f.Src), "Old", "Renamed")
			fixed, err := edit.Apply(f.Src, edits[f])
			must(err)
			if string(files[f.Path]) != want || string(fixed) != want {
				t.Errorf("the draft gives\n%s\nand its suggested fix\n%s\nwant\n%s", files[f.Path], fixed, want)
			}
		}
	}
}
