package source_test

import (
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
)

// In this module top imports mid, which imports base. The tests of ping and
// pong each import the other.
const module = `
-- go.mod --
module m
go 1.24
-- base/base.go --
package base

import "strings"

type Node struct{ Text strings.Builder }

func New() *Node { return new(Node) }
-- base/export_test.go --
package base

func (n *Node) ForTest() {}
-- base/base_test.go --
package base_test

import (
	"m/base"
	"m/mid"
)

var _ *base.Node = mid.Root
var _ = mid.Root.ForTest
-- mid/mid.go --
package mid

import "m/base"

var Root = base.New()
-- top/top.go --
package top

import "m/mid"

var Text = &mid.Root.Text
-- apart/apart.go --
package apart

import "bytes"

var Buffer bytes.Buffer
-- ping/ping.go --
package ping

type Ping struct{}
-- ping/ping_test.go --
package ping

import "m/pong"

var other pong.Pong
-- pong/pong.go --
package pong

type Pong struct{}
-- pong/pong_test.go --
package pong

import "m/ping"

var other ping.Ping
`

var paths = []string{"m/top", "m/base_test", "m/mid", "m/base", "m/apart", "m/ping", "m/pong", "strings"}

func load(t *testing.T) *source.Program {
	files, err := txtar.FS(txtar.Parse([]byte(module)))
	must(t, err)
	dir := t.TempDir()
	must(t, os.CopyFS(dir, files))
	tool, err := gotool.Open(t.Context(), dir, nil)
	must(t, err)
	t.Cleanup(tool.Close)
	build, err := tool.NewBuild(nil, false)
	must(t, err)
	graph, log, err := build.Compile(t.Context(), []string{"./..."}, true)
	must(t, err)
	log.Close()
	return source.New(tool, graph, nil)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// object returns what a package's last mention of a name refers to.
func object(p *source.Program, path, name string) (obj types.Object) {
	pkg := p.Import(path)
	for _, f := range pkg.Files() {
		for n := range ast.Preorder(f.AST) {
			if id, ok := n.(*ast.Ident); ok && id.Name == name {
				obj = pkg.Info.ObjectOf(id)
			}
		}
	}
	return obj
}

// edited replaces text in a package's first file, without checking it.
func edited(p *source.Program, path, old, text string) *source.Program {
	file := p.Listed(path).Files()[0]
	src, _ := p.Read(p.LocatePath(file))
	return p.Edited(gotool.Overlay{file: []byte(strings.Replace(string(src), old, text, 1))})
}

func wantErr(t *testing.T, p *source.Program, path, want string) {
	t.Helper()
	if err := p.Import(path).Err; (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s has the error %v, want %q", path, err, want)
	}
}

func TestProgram(t *testing.T) {
	t.Parallel()
	program := load(t)
	kinds := map[string]func() *source.Program{"deep": program.Deep, "shallow": program.Shallow}

	t.Run("one identity", func(t *testing.T) {
		p := program.Deep()
		for _, c := range []struct{ user, name, home string }{
			{"m/top", "Text", "m/base"},
			{"m/mid", "New", "m/base"},
			{"m/base_test", "ForTest", "m/base"},
			{"m/ping", "Pong", "m/pong"},
			{"m/pong", "Ping", "m/ping"},
		} {
			used := object(p, c.user, c.name)
			if used == nil || used != object(p, c.home, c.name) {
				t.Fatalf("%s has its own %s", c.user, c.name)
			}
			if f := p.FileAt(used.Pos()); f == nil || f.Pkg != p.Import(c.home) || f.Pkg.SyntaxAt(used.Pos()).Brief() != c.name {
				t.Errorf("%s does not lead to its declaration", c.name)
			}
		}
		if builder := object(p, "m/base", "Builder"); p.FileAt(builder.Pos()) != nil {
			t.Error("a position from export data is in a file")
		}
	})

	t.Run("shallow parses one package", func(t *testing.T) {
		p := program.Shallow()
		if size := len(p.Import("m/top").Files()[0].Src); p.Loaded() != size {
			t.Errorf("parsed %d bytes for a package of %d", p.Loaded(), size)
		}
		if fn := p.Declaration(object(p, "m/mid", "New").(*types.Func)); fn == nil || fn.FullName() != "m/base.New" {
			t.Errorf("base.New is declared by %v", fn)
		}
	})

	for kind, fresh := range kinds {
		t.Run(kind+"/an edit reaches importers", func(t *testing.T) {
			before := fresh()
			top, old := before.Import("m/top"), object(before, "m/base", "Text")
			half := edited(before, "m/base", "Text strings", "Body strings")
			wantErr(t, half, "m/top", "Text undefined")
			after := edited(half, "m/top", "Root.Text", "Root.Body")
			for _, path := range paths {
				wantErr(t, before, path, "")
				wantErr(t, after, path, "")
			}
			if object(after, "m/top", "Body") != object(after, "m/base", "Body") {
				t.Error("top has its own Body")
			}
			if before.Import("m/top") != top || after.FileAt(old.Pos()) != nil {
				t.Error("the snapshots are mixed up")
			}
			if after.Import("m/apart") != before.Import("m/apart") || after.Import("m/mid") != half.Import("m/mid") {
				t.Error("a package that did not change was checked again")
			}
		})

		t.Run(kind+"/an edit adds imports", func(t *testing.T) {
			p := edited(fresh(), "m/apart", `import "bytes"`, `import ("bytes"; "container/ring"; "m/ping"); var _ ring.Ring; var _ ping.Ping`)
			wantErr(t, p, "m/apart", "")
			wantErr(t, edited(p, "m/ping", "Ping", "Gone"), "m/apart", "undefined: ping.Ping")
			wantErr(t, edited(p, "m/ping", "struct{}", "missing"), "m/apart", "undefined: missing")
			wantErr(t, edited(p, "m/ping", "package ping", `package ping; import _ "m/apart"`), "m/apart", "import cycle")
		})
	}

	t.Run("dropped snapshots leave the FileSet", func(t *testing.T) {
		p := program.Deep()
		fset := p.Import("m/apart").Fset
		pos := edited(p, "m/apart", "Buffer", "Other").Import("m/apart").Files()[0].AST.Pos()
		for tries := 0; fset.File(pos) != nil; tries++ {
			if runtime.GC(); tries == 1000 {
				t.Fatal("the file is still there")
			}
		}
		if f := p.Import("m/apart").Files()[0]; p.FileAt(f.AST.Pos()) != f {
			t.Error("the file of a live snapshot is gone")
		}
	})
}

// This means most under -race.
// TestBodiesOnDemand holds a library that is checked file by file to one that is checked whole.
func TestBodiesOnDemand(t *testing.T) {
	t.Parallel()
	deep := load(t)
	shallow := deep.Shallow()
	describe := func(f *source.File) (lines []string) {
		params := map[types.Object]bool{}
		for _, fn := range f.Funcs() {
			for _, v := range source.Parameters(fn.Signature()) {
				params[v] = true
			}
		}
		for c := range f.Cursor.Preorder() {
			if e, ok := c.Node().(ast.Expr); ok {
				id, _ := e.(*ast.Ident)
				lines = append(lines, fmt.Sprint(f.Place(e), f.Pkg.Info.TypeOf(e), f.Pkg.Info.ObjectOf(id), params[f.Pkg.Info.ObjectOf(id)]))
			}
		}
		return append(lines, f.Pkg.Info.FileVersions[f.AST])
	}
	for _, path := range []string{"strings", "sync", "reflect", "slices"} {
		files := deep.Import(path).Files()
		first := len(shallow.File(files[0].Location).Pkg.Info.Uses)
		for _, whole := range files {
			if !slices.Equal(describe(shallow.File(whole.Location)), describe(whole)) {
				t.Errorf("%s has other types when it is checked on demand", whole.Name)
			}
		}
		if pkg := shallow.Import(path); pkg.Err != nil || path == "reflect" && 2*first > len(pkg.Info.Uses) {
			t.Errorf("%s: error %v; its first file took %d of %d uses", path, pkg.Err, first, len(pkg.Info.Uses))
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	t.Parallel()
	program := load(t)
	for _, shared := range []*source.Program{program, program.Shallow()} {
		var group sync.WaitGroup
		for i := range paths {
			group.Go(func() {
				p := shared
				if i%2 == 1 {
					p = edited(p, "m/mid", "var Root", "var Added int\nvar Root")
				}
				for j := range paths {
					path := paths[(i+j)%len(paths)]
					if shared != program && p.Listed(path).Standard {
						continue
					}
					pkg := p.Import(path)
					wantErr(t, p, pkg.Types.Path(), "")
					pkg.Func("New")
					for _, obj := range pkg.Info.Uses {
						if obj.Pkg() != nil {
							obj.Pkg().Scope().Names()
						}
					}
					for _, f := range pkg.Files() {
						if at, _ := f.At(f.Place(f.AST.Name)); at.Node() != f.AST.Name {
							t.Errorf("%s: the package's name is not at its place", f.Name)
						}
					}
				}
			})
		}
		group.Wait()
	}
}
