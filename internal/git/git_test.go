package git

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// repo makes a repository with one commit, untouched by the user's settings.
func repo(t *testing.T, files map[string]string) string {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	dir := t.TempDir()
	git(t, dir, "init", "-q", "-b", "main")
	commit(t, dir, files)
	return dir
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	settings := []string{"-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"}
	out, err := run(t.Context(), dir, append(settings, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func commit(t *testing.T, dir string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	git(t, dir, "add", "-A")
	git(t, dir, "commit", "-q", "-m", "change")
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestExport(t *testing.T) {
	dir := repo(t, map[string]string{"a/x.go": "old", "testdata/é b": "data", ".gitattributes": "testdata export-ignore\n"})
	git(t, dir, "submodule", "add", "-q", repo(t, map[string]string{"lib.go": "lib"}), "lib")
	commit(t, dir, nil)
	commit(t, dir, map[string]string{"a/x.go": "new", "a/y.go": "added"})
	git(t, dir, "config", "core.splitIndex", "true")
	git(t, dir, "sparse-checkout", "set", "a")
	untouched := contents(t, dir)

	t.Setenv("GIT_DIR", filepath.Join(dir, ".git")) // as in a hook
	r, err := Open(t.Context(), filepath.Join(dir, "a"))
	if err != nil || r.Root != dir {
		t.Fatalf("Open = %+v, %v", r, err)
	}
	old, err := r.Resolve(t.Context(), "HEAD~1")
	if err != nil {
		t.Fatal(err)
	}
	out := filepath.Join(t.TempDir(), "old")
	if warnings, err := r.Export(t.Context(), old, out); err != nil || len(warnings) > 0 {
		t.Fatal(warnings, err)
	}
	got := contents(t, out)
	want := []string{".gitattributes", ".gitmodules", "a/x.go", "lib/lib.go", "testdata/é b"}
	if names := slices.Sorted(maps.Keys(got)); !slices.Equal(names, want) || got["a/x.go"] != "old" {
		t.Errorf("exported %q", got)
	}
	if !maps.Equal(contents(t, dir), untouched) {
		t.Error("the export changed the repository")
	}
}

func TestResolve(t *testing.T) {
	dir := repo(t, map[string]string{"a": "1"})
	first := git(t, dir, "rev-parse", "HEAD")
	git(t, dir, "tag", "-a", "-m", "release", "v1")
	git(t, dir, "checkout", "-q", "-b", "topic")
	commit(t, dir, map[string]string{"a": "2"})
	git(t, dir, "checkout", "-q", "main")
	commit(t, dir, map[string]string{"a": "3"})
	shallow := filepath.Join(t.TempDir(), "shallow")
	git(t, dir, "clone", "-q", "--depth=1", "--no-local", dir, shallow)

	for _, c := range []struct{ dir, rev, want string }{
		{dir, "v1", first},
		{dir, "topic...", first},
		{dir, "nonesuch", `the repository has no revision "nonesuch"`},
		{dir, "--all", `the repository has no revision "--all"`},
		{dir, "HEAD:a", "the repository has no revision"},
		{shallow, "HEAD~1", "this shallow clone has no revision"},
	} {
		got, err := (&Repo{Root: c.dir}).Resolve(t.Context(), c.rev)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.rev, got, c.want)
		}
	}

	outside := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(outside))
	if _, err := Open(t.Context(), outside); err == nil || !strings.Contains(err.Error(), "is not in a git repository") {
		t.Errorf("outside a repository: %v", err)
	}
}

// TestExportFromPartialClone has a repository that is due for a gc, and an old
// object that only its index holds.
func TestExportFromPartialClone(t *testing.T) {
	files := map[string]string{"in/a.go": "a"}
	for i := range 5 {
		files[fmt.Sprint("out/", i)] = fmt.Sprint("file ", i)
	}
	origin, dir := repo(t, files), t.TempDir()
	git(t, origin, "config", "uploadpack.allowFilter", "true")
	git(t, dir, "clone", "-q", "--no-local", "--filter=blob:none", "--sparse", origin, ".")
	git(t, dir, "sparse-checkout", "set", "in")
	if err := os.WriteFile(filepath.Join(dir, "in", "a.go"), []byte("staged"), 0o666); err != nil {
		t.Fatal(err)
	}
	git(t, dir, "add", "in")
	for key, value := range map[string]string{"gc.autoPackLimit": "1", "gc.pruneExpire": "now", "gc.autoDetach": "false"} {
		git(t, dir, "config", key, value)
	}
	packs := func() int {
		names, _ := filepath.Glob(filepath.Join(dir, ".git", "objects", "pack", "*.pack")) // the pattern is valid
		return len(names)
	}
	before, out := packs(), t.TempDir()

	if _, err := (&Repo{Root: dir}).Export(t.Context(), "HEAD", out); err != nil {
		t.Fatal(err)
	}
	if got := contents(t, out); !maps.Equal(got, files) {
		t.Errorf("exported %q", got)
	}
	if got := packs(); got != before+1 {
		t.Errorf("%d packs became %d, want one fetch and no gc", before, got)
	}
	if got := git(t, dir, "show", ":in/a.go"); got != "staged" {
		t.Errorf("the staged file holds %q", got)
	}
}
