package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

func expectReplaceable[Document any](t *testing.T, formats []format[Document], doc *Document) {
	t.Helper()
	for _, f := range formats {
		var report bytes.Buffer
		if err := f.write(&report, doc); err != nil {
			t.Fatal(err)
		}
		if err := checkWritable(saved(t, "r"+f.extension, report.String()), f.extension); err != nil {
			t.Errorf("%T as %s: %v", doc, f.extension, err)
		}
	}
}

func saved(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEarlierReportsAreReplaced(t *testing.T) {
	r := rt.Result(rt.Workload("BenchmarkA", 10, rt.Site("F a", 1, 10)))
	expectReplaceable(t, resultFormats, r)
	expectReplaceable(t, resultFormats, rt.Result(rt.Workload("TestA", 1)))
	expectReplaceable(t, resultFormats, rt.Result())
	expectReplaceable(t, diffFormats, rt.FailedDiff(rt.Awkward))
	expectReplaceable(t, surveyFormats, &result.Survey{Header: r.Header})
	expectReplaceable(t, vetFormats, &result.Vet{Header: result.Header{Format: 1, Command: "vet"}})
	for _, heading := range []string{"diff --git", "diff -u"} {
		expectReplaceable(t, fixFormats, &result.Fix{Header: r.Header, Before: r, After: r, Patch: heading + " a/m.go b/m.go\n--- a/m.go\n+++ b/m.go\n"})
	}
}

// TestOtherFilesAreKept names a package and a revision that do not exist, so
// the refusal must come before the work.
func TestOtherFilesAreKept(t *testing.T) {
	var heap bytes.Buffer
	if err := pprof.WriteHeapProfile(&heap); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ command, name, content string }{
		{"measure", "README.md", "### unheap\n\nWe use it.\n"},
		{"run", "package.json", `{"name": "x", "format": 1}`},
		{"explain", "task.JSON", `{"format": 1, "command": "run"}`},
		{"check", "index.html", "<!DOCTYPE html>\n<title>unheap</title>"},
		{"diff", "lint.sarif", `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "gosec"}}}]}`},
		{"vet", "notes.md", "notes"},
		{"profile", "heap.pb.gz", heap.String()},
		{"show", "old.bench", "goos: linux\ngoarch: amd64\npkg: m\nBenchmarkA-2 \t 10\t 5 ns/op\t 0 B/op\t 0 allocs/op\n"},
		{"fix", "theirs.patch", "diff -u a/m.go b/m.go\n--- a/m.go\t2026-01-02 03:04:05\n+++ b/m.go\t2026-01-02 03:04:06\n"},
		{"fix", "mine.patch", "diff --git a/m.go b/m.go\nindex 587be6b..975fbec 100644\n--- a/m.go\n"},
	} {
		path := saved(t, c.name, c.content)
		var out strings.Builder
		status := Main([]string{c.command, "nonesuch", "-o", path}, nil, &out, &out)
		if now, _ := os.ReadFile(path); status != incomplete || !strings.Contains(out.String(), "is not a report of unheap's") || string(now) != c.content {
			t.Errorf("%s -o %s: exit status %d, and %s", c.command, c.name, status, &out)
		}
	}
}
