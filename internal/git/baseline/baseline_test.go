package baseline

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/verify"
)

func write(t *testing.T, dir, archive string) {
	for _, f := range txtar.Parse([]byte(strings.ReplaceAll(archive, "$TOP", filepath.ToSlash(dir)))).Files {
		path := filepath.Join(dir, f.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, f.Data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// open commits the folder repo of one archive, lays the other on top, and
// returns the commit as seen from repo/app.
func open(t *testing.T, committed, edited string) (*Baseline, *gotool.Tool) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GOFLAGS", "")
	top := t.TempDir()
	write(t, top, committed)
	for _, args := range []string{"init -q", "add -A", "-c user.name=t -c user.email=t@example.com commit -q -m old"} {
		cmd := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		cmd.Dir = filepath.Join(top, "repo")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	write(t, top, edited)
	tool, err := gotool.Open(t.Context(), filepath.Join(top, "repo", "app"), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tool.Close)
	b, err := Open(t.Context(), tool, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	return b, tool
}

// The old app builds only with the old lib, and with a module outside the repository.
const modules = `
-- repo/app/app.go --
package app

import (
	"lib"
	"outside"
)

var _ = lib.Old + outside.X
-- repo/lib/go.mod --
module lib
-- repo/lib/lib.go --
package lib

const Old = 1
-- outside/go.mod --
module outside
-- outside/x.go --
package outside

const X = 1
-- repo/app/go.mod --
module app

go 1.26
`

const replaces = "require (\nlib v0.0.0\noutside v0.0.0\n)\nreplace outside => ../../outside\n"

func TestLayouts(t *testing.T) {
	const newLib = "-- repo/lib/lib.go --\npackage lib\n-- repo/app/fresh/fresh.go --\npackage fresh\n"
	for name, c := range map[string]struct{ committed, edited string }{
		"relative replace":  {replaces + "replace lib => ../lib\n", ""},
		"absolute replace":  {replaces + "replace lib => \"$TOP/repo/lib\"\n", ""},
		"committed go.work": {"-- repo/go.work --\ngo 1.26\nuse (\n./app\n./lib\n../outside\n)\n", ""},
		"go.work above": {"", "-- go.work --\ngo 1.26\nuse (\n./repo/app\n./repo/lib\n./repo/added\n./outside\n)\n" +
			"-- repo/added/go.mod --\nmodule added\n"},
		"ignored code": {replaces + "replace lib => ../lib\n-- repo/.gitignore --\ngen.go\n" +
			"-- repo/app/gen.go --\npackage app\nconst gen = 1\n-- repo/app/use.go --\npackage app\nconst _ = gen\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			b, _ := open(t, modules+c.committed, c.edited+newLib)
			built, err := b.Build(t.Context(), []string{"./...", "./fresh", "./fresh/..."}, func(string) bool { return true })
			if err != nil || !slices.Equal(built.Patterns, []string{"app"}) || len(built.Problems) > 0 {
				t.Fatalf("%v, %+v", err, built)
			}
			if noted := len(b.Notes) > 0; noted != (name == "ignored code") {
				t.Errorf("notes: %q", b.Notes)
			}
		})
	}
}

func TestBorrowTests(t *testing.T) {
	b, tool := open(t, `
-- repo/app/go.mod --
module app

go 1.26
-- repo/app/app.go --
package app

func Old() {}
`, `
-- repo/app/app.go --
package app

func Old() {}
func New(string) {}
-- repo/app/fresh/fresh.go --
package fresh

const X = ""
-- repo/app/testdata/input --
-- repo/app/app_test.go --
package app

import (
	"app/fresh"
	"os"
	"strings"
	"testing"
)

func helper() { New(strings.ToUpper("a")) }

func TestNew(t *testing.T)   { helper() }
func TestFresh(t *testing.T) { t.Log(fresh.X) }

func TestOld(t *testing.T) {
	Old()
	if _, err := os.Stat("testdata/input"); err != nil {
		t.Fatal(err)
	}
}
`)
	overlay, err := b.BorrowTests(t.Context(), &gotool.Package{ID: "app", Dir: tool.Dir})
	if err != nil || overlay == nil {
		t.Fatalf("BorrowTests = %v, %v", overlay, err)
	}
	built, err := verify.Build(t.Context(), b.Tool.WithOverlay(overlay), []string{"app"})
	if err != nil {
		t.Fatal(err)
	}
	outcomes, err := new(verify.Verifier).Test(t.Context(), built, verify.TestOptions{})
	if err != nil || outcomes.Passed() != 1 || outcomes[len(outcomes)-1].Name != "TestOld" {
		t.Errorf("want only TestOld, passing; got %v, %v", outcomes, err)
	}
}

func TestImportPathThatEndsLikeAFile(t *testing.T) {
	b, _ := open(t, "-- repo/app/go.mod --\nmodule example.com/bus.go\n-- repo/app/bus.go --\npackage bus\n", "-- repo/app/new.go --\npackage bus\n")
	for pattern, want := range map[string][]string{"example.com/bus.go": {"example.com/bus.go"}, "bus.go": {"bus.go"}, "new.go": nil} {
		if got, err := b.existing(t.Context(), []string{pattern}, func(string) bool { return true }); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q and %v, want %q", pattern, got, err, want)
		}
	}
}
