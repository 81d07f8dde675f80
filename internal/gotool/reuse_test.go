package gotool

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
)

const sample = `
-- go.mod --
module m

go 1.26
-- p/p.go --
package p

import (
	_ "embed"

	"m/dep"
)

//go:embed data.txt
var Data string

var N = dep.N + 1
-- p/data.txt --
one
-- p/p_test.go --
package p
-- dep/dep.go --
package dep

var N = 1
-- dep/dep.s --
// Empty.
-- other/other.go --
package other
`

// A run is what unheap does in the module, with the changes that a test makes to it.
type run struct {
	t       *testing.T
	dir     string
	flags   []string
	overlay Overlay
	// adjust is called once the toolchain is known, and meanwhile once the packages are listed. undo takes that back.
	adjust          func(*Tool)
	meanwhile, undo func()
}

func (r *run) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// write gives each version of a file the same time, so that only its content tells.
func (r *run) write(name, content string) {
	path := filepath.Join(r.dir, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o777))
	r.must(os.WriteFile(path, []byte(content), 0o666))
	r.must(os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
}

func (r *run) reset() {
	r.must(os.RemoveAll(r.dir))
	for _, file := range txtar.Parse([]byte(sample)).Files {
		r.write(file.Name, string(file.Data))
	}
}

// build compiles and links the tests of p, and reports how many of the two it got.
func (r *run) build(ctx context.Context) (got int) {
	tool, err := Open(r.t.Context(), r.dir, r.flags)
	r.must(err)
	defer tool.Close()
	if r.adjust != nil {
		r.adjust(tool)
	}
	listed, err := tool.List(r.t.Context(), []string{"./p"}, true)
	r.must(err)
	build, err := tool.NewBuild(r.overlay, false)
	r.must(err)
	if build = build.Reusing(tool.Inputs(listed)); r.meanwhile != nil {
		r.meanwhile()
	}
	if _, log, err := build.Compile(ctx, []string{"./p"}, true); err == nil {
		log.Close()
		got++
	}
	if _, err := build.LinkTest(ctx, listed.Named[0], nil); err == nil {
		got++
	}
	return got
}

// reused reports how many of the two it gets when no go command can start.
func (r *run) reused() int { return r.build(cancelled(r.t)) }

func cancelled(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}

func newRun(t *testing.T) *run {
	env, err := readEnv(t.Context(), ".")
	if err != nil {
		t.Fatal(err)
	}
	r := &run{t: t, dir: filepath.Join(t.TempDir(), "m")}
	// The user's cache folder is in one of the last three, and Go's would follow it.
	t.Setenv("GOCACHE", env.GOCACHE)
	t.Setenv("GOMODCACHE", env.GOMODCACHE)
	t.Setenv("GOFLAGS", "")
	t.Setenv("GOENV", filepath.Join(r.dir, "go.env"))
	if _, downloaded := Below(env.GOMODCACHE, env.GOROOT); downloaded {
		t.Skip("with a new cache folder, this toolchain would compile its library again")
	}
	for _, name := range []string{"XDG_CACHE_HOME", "LocalAppData", "HOME"} {
		t.Setenv(name, filepath.Join(filepath.Dir(r.dir), "home"))
	}
	r.reset()
	return r
}

func TestReuseIsNeverStale(t *testing.T) {
	first := newRun(t)
	tools := t.TempDir()
	first.adjust = func(tool *Tool) { tool.toolDir = tools }
	if before, built, after := first.reused(), first.build(t.Context()), first.reused(); before != 0 || built != 2 || after != 2 {
		t.Fatalf("got %d outputs before a build, %d from it and %d after it; want 0, 2 and 2", before, built, after)
	}
	for _, test := range []struct {
		name   string
		change func(*run)
		want   int
	}{
		{"another package", func(r *run) { r.write("other/other.go", "package other // edited") }, 2},
		{"a file's time", func(r *run) { r.must(os.Chtimes(filepath.Join(r.dir, "p/p.go"), time.Time{}, time.Now())) }, 2},
		{"a test", func(r *run) { r.write("p/p_test.go", "package p ") }, 0},
		{"a dependency", func(r *run) { r.write("dep/dep.go", "package dep\n\nvar N = 2\n") }, 0},
		{"assembly", func(r *run) { r.write("dep/dep.s", "// Other.\n") }, 0},
		{"an embedded file", func(r *run) { r.write("p/data.txt", "two\n") }, 0},
		{"a new file", func(r *run) { r.write("dep/more.go", "package dep") }, 0},
		{"go.mod", func(r *run) { r.write("go.mod", "module m\n\ngo 1.26\n\ngodebug panicnil=1\n") }, 0},
		{"a flag", func(r *run) { r.flags = []string{"-ldflags=-X=m/p.Data=x"} }, 0},
		{"GOFLAGS", func(r *run) { r.t.Setenv("GOFLAGS", "-gcflags=-l") }, 0},
		{"the environment", func(r *run) { r.t.Setenv("GO_EXTLINK_ENABLED", "1") }, 0},
		{"go env -w", func(r *run) { r.write("go.env", "CGO_LDFLAGS=-O1\n") }, 0},
		{"the release of Go", func(r *run) { r.adjust = func(tool *Tool) { tool.toolDir, tool.Version = tools, "go1.99" } }, 0},
		{"unheap's recorder", func(r *run) { r.overlay = Overlay{filepath.Join(r.dir, "p/p_test.go"): []byte("package p ")} }, 0},
		{"a rebuilt linker", func(r *run) { r.must(os.WriteFile(filepath.Join(tools, "link"), nil, 0o666)) }, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := *first
			r.t = t
			r.reset()
			if test.change(&r); r.reused() != test.want {
				t.Errorf("%d of the two outputs are reused, want %d", r.reused(), test.want)
			}
		})
	}
}

func TestNothingIsKeptOfUnknownInputs(t *testing.T) {
	for name, prepare := range map[string]func(*run){
		"a file is saved during the build": func(r *run) {
			r.meanwhile, r.undo = func() { r.write("dep/dep.go", "package dep\n\nvar N = 2\n") }, r.reset
		},
		"a file is added during the build": func(r *run) {
			r.meanwhile, r.undo = func() { r.write("dep/more.go", "package dep") }, r.reset
		},
		"a file is added to an embedded folder during the build": func(r *run) {
			r.write("p/tree.go", "package p\n\nimport \"embed\"\n\n//go:embed tree\nvar tree embed.FS\n")
			r.write("p/tree/kept", "")
			r.write("p/tree/sub/.hidden", "")
			r.meanwhile = func() { r.write("p/tree/sub/new", "") }
			r.undo = func() { r.must(os.Remove(filepath.Join(r.dir, "p/tree/sub/new"))) }
		},
		"C code may read anything": func(r *run) {
			r.t.Setenv("CGO_ENABLED", "1")
			if _, err := exec.LookPath("gcc"); err != nil {
				r.t.Skip(err)
			}
			r.must(os.Remove(filepath.Join(r.dir, "dep/dep.s")))
			r.write("dep/c.go", "package dep\n\nimport \"C\"\n")
		},
		"the linker gets outside flags": func(r *run) { r.flags = []string{"-ldflags=-extldflags=-O1"} },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(t)
			if prepare(r); r.build(t.Context()) != 2 {
				t.Fatal("it does not build")
			}
			if r.meanwhile = nil; r.undo != nil {
				r.undo()
			}
			if r.reused() != 0 {
				t.Error("the build is reused")
			}
		})
	}
}
