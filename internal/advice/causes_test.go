package advice_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/imports"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

var update = flag.Bool("update", false, "rewrite docs/causes.md")

// fixtures are what the statement that runs an example may use.
const fixtures = `
var (
	text    = "the quick brown fox jumps over the lazy dog = 1234567890"
	data    = []byte(text)
	words   = strings.Fields(text)
	reader  = bytes.NewReader(nil)
	at      cursor
	numbers []int
)
`

func writeExamples(t *testing.T, dir string, code func(*advice.Cause) string) {
	src := "package p\n" + `import ("bytes"; "fmt"; "image"; "io"; "slices"; "strconv"; "strings"; "sync"; "testing")` + fixtures
	for i, lesson := range advice.Causes {
		if lesson.Before != "" {
			src += fmt.Sprintf("%s\nfunc Benchmark%d(b *testing.B) { for range b.N { %s } }\n", code(lesson), i, lesson.Call)
		}
	}
	tidy, err := imports.Process("p_test.go", []byte(src), nil)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "p_test.go"), tidy, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestExamplesAllocateAsTheySay(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module m\ngo 1.26\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	writeExamples(t, filepath.Join(dir, "before"), func(l *advice.Cause) string { return l.Before })
	writeExamples(t, filepath.Join(dir, "after"), func(l *advice.Cause) string { return l.After })
	tool, err := gotool.Open(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer tool.Close()
	m, err := measure.Tests(t.Context(), tool, measure.Options{
		Spec: measure.Spec{Patterns: []string{"./..."}}, Options: workload.Options{Bench: ".", Benchtime: "200x"},
	})
	if err != nil || !m.Complete() {
		t.Fatal(err, m.Problems)
	}
	find := func(pkg string, i int) *result.Workload {
		return m.Workloads[slices.IndexFunc(m.Workloads, func(w *result.Workload) bool { return w.Package == pkg && w.Name == fmt.Sprint("Benchmark", i) })]
	}
	for i, lesson := range advice.Causes {
		if lesson.Before == "" {
			continue
		}
		before, after := find("m/before", i), find("m/after", i)
		if len(before.Sites) == 0 || before.Sites[0].Cause != lesson.Name || !before.Sites[0].Steady {
			t.Errorf("the example of %s has the sites %+v", lesson.Name, before.Sites)
		}
		if after.SteadyAllocsPerOp >= before.SteadyAllocsPerOp {
			t.Errorf("the example of %s goes from %v allocations to %v", lesson.Name, before.SteadyAllocsPerOp, after.SteadyAllocsPerOp)
		}
	}
}

// The lessons in docs/causes.md follow its own text, from the line below.
const lessonsStart = "<!-- The rest comes from internal/advice; refresh it with go test ./internal/advice -update. -->\n"

func TestDocsHoldTheLessons(t *testing.T) {
	const file = "../../docs/causes.md"
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), lessonsStart)
	want += lessonsStart
	for _, lesson := range advice.Causes {
		want += fmt.Sprintf("\n## %s\n\nThe allocation happens because %s.\n\n%s\n", lesson.Name, lesson.Title, lesson.Page())
	}
	if *update {
		err = os.WriteFile(file, []byte(want), 0o666)
	} else if string(page) != want {
		t.Error("docs/causes.md is out of date; run go test ./internal/advice -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}
