package vet

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/unheap/unheap/internal/gotool"
)

// The go command takes a package whose facts are cached, and whose output is
// not, for one that printed nothing.
func TestLostOutput(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	t.Setenv("GOCACHE", cache)
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod": {Data: []byte("module m\ngo 1.26\n")},
		"m.go":   {Data: []byte(`package m; import "unsafe"; func F(s string) []byte { return *(*[]byte)(unsafe.Pointer(&s)) }`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	tool, err := gotool.Open(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer tool.Close()
	wantFinding := func() {
		t.Helper()
		if doc, err := Run(t.Context(), tool, nil); err != nil || len(doc.Findings) != 1 {
			t.Fatalf("got %+v and error %v, want one finding", doc, err)
		}
	}

	wantFinding()
	entries, _ := filepath.Glob(filepath.Join(cache, "*", "*-d"))
	lost := 0
	for _, entry := range entries {
		if data, _ := os.ReadFile(entry); bytes.Contains(data, []byte("garbage-capacity")) && os.Remove(entry) == nil {
			lost++
		}
	}
	if lost != 1 {
		t.Fatalf("the build cache held the finding %d times, want once", lost)
	}
	wantFinding()
}
