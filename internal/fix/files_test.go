package fix

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/gotool"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// twoFiles returns a snapshot of a.go and b.go, and a patch of both.
func twoFiles(t *testing.T) (a, b string, files snapshot, patch gotool.Overlay) {
	dir := t.TempDir()
	a, b = filepath.Join(dir, "a.go"), filepath.Join(dir, "b.go")
	must(t, os.WriteFile(a, []byte("old"), 0o600))
	must(t, os.WriteFile(b, []byte("old"), 0o600))
	return a, b, snapshot{a: []byte("old"), b: []byte("old")}, gotool.Overlay{a: []byte("new"), b: []byte("new")}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", filepath.Base(path), got, err, want)
	}
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(path), ".unheap-*")); len(left) > 0 {
		t.Errorf("temporary files are left: %v", left)
	}
}

func TestWriteKeepsModesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("modes and links are those of Unix")
	}
	a, b, files, patch := twoFiles(t)
	target := filepath.Join(t.TempDir(), "target.go")
	must(t, os.Chmod(a, 0o754))
	must(t, os.Rename(b, target))
	must(t, os.Symlink(target, b))

	must(t, files.write(patch))
	wantText(t, a, "new")
	wantText(t, target, "new")
	if info, err := os.Stat(a); err != nil || info.Mode().Perm() != 0o754 {
		t.Errorf("the mode changed: %v, %v", info, err)
	}
	if _, err := os.Readlink(b); err != nil {
		t.Errorf("the link was replaced: %v", err)
	}
}

func TestWriteAllOrNone(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"cannot be staged":   func(string) error { return nil },
		"cannot be replaced": func(path string) error { return os.MkdirAll(filepath.Join(path, "inside"), 0o777) },
	} {
		t.Run(name, func(t *testing.T) {
			a, b, files, patch := twoFiles(t)
			must(t, os.Remove(b))
			must(t, spoil(b))
			if files.write(patch) == nil {
				t.Error("there was no error")
			}
			wantText(t, a, "old")
		})
	}
}

func TestAChangedNeighbourCounts(t *testing.T) {
	_, b, files, patch := twoFiles(t)
	delete(patch, b)
	must(t, files.unchanged(patch))
	must(t, os.WriteFile(b, []byte("edited"), 0o600))
	if err := files.unchanged(patch); err == nil || !strings.Contains(err.Error(), "b.go changed") {
		t.Errorf("got %v, want b.go to have changed", err)
	}
}

func TestANewNeighbourCounts(t *testing.T) {
	a, _, files, patch := twoFiles(t)
	must(t, os.WriteFile(filepath.Join(filepath.Dir(a), ".#a.go"), []byte("an editor's lock"), 0o600))
	must(t, files.unchanged(patch))
	must(t, os.WriteFile(filepath.Join(filepath.Dir(a), "c.go"), []byte("new"), 0o600))
	if err := files.unchanged(patch); err == nil || !strings.Contains(err.Error(), "c.go changed") {
		t.Errorf("got %v, want c.go to have changed", err)
	}
}
