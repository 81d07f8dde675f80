package text

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/result"
)

func render(t *testing.T, r *result.Result, term Terminal, by Grouping) string {
	var out strings.Builder
	if err := Result(&out, r, term, View{Order: Orders[0], By: by, Verbose: true}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func sample(t testing.TB) []byte {
	data, err := os.ReadFile("../../result/testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// load reads a result as unheap show would.
func load(t *testing.T, data []byte) (*result.Result, error) {
	file := filepath.Join(t.TempDir(), "result.json")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return result.Load(file)
}

func TestColorAndDifferenceInCounts(t *testing.T) {
	r, err := load(t, sample(t))
	if err != nil {
		t.Fatal(err)
	}
	r.Workloads[0].Attributed--
	out := render(t, r, Terminal{Color: true}, Groupings[0])
	for _, want := range []string{"\x1b[1mBenchmarkWindow\x1b[0m", "the runtime counted 2000, the sites hold 1999"} {
		if !strings.Contains(out, want) {
			t.Errorf("%q is missing from:\n%s", want, out)
		}
	}
}

func TestMarksLineUp(t *testing.T) {
	line := "\t\tx := f(\"日本\",\tnew(T))"
	at := result.Place{File: "p.go", Line: 1, Column: strings.Index(line, "new") + 1, EndLine: 1, EndColumn: len(line)}
	r := &result.Result{Workloads: []*result.Workload{{Status: result.OK, N: 1, Sites: []*result.Site{{Place: at}}}}}
	r.AddExcerpts(result.Excerpt{File: "p.go", Line: 1, Lines: []string{line}})
	want := "1 │ x := f(\"日本\", new(T))\n      │                ^^^^^^\n"
	if out := render(t, r, Terminal{}, Groupings[0]); !strings.Contains(out, want) {
		t.Errorf("got:\n%s", out)
	}
}

func TestSizesAreGivenOnce(t *testing.T) {
	for _, inReason := range []bool{false, true} {
		s := &result.Site{MinSize: 8, MaxSize: 64}
		s.ReasonHasSizes = inReason
		r := &result.Result{Workloads: []*result.Workload{{Status: result.OK, N: 1, Sites: []*result.Site{s}}}}
		if out := render(t, r, Terminal{}, Groupings[0]); strings.Contains(out, "Sizes: 8 B to 64 B") == inReason {
			t.Errorf("the reason gives the sizes: %t; got:\n%s", inReason, out)
		}
	}
}

func TestOnlyNothingIsZeroPercent(t *testing.T) {
	for part, want := range map[int64]string{0: "0%", 1: "<1%", 2: "1%", 199: ">99%", 200: "100%"} {
		if got := percent(part, 200); got != want {
			t.Errorf("%d of 200 is %s, want %s", part, got, want)
		}
	}
}

// Whatever a saved result holds, it is shown without a crash, and cannot drive
// the terminal.
func FuzzSavedResult(f *testing.F) {
	f.Add(sample(f))
	f.Add([]byte(strings.ReplaceAll(string(sample(f)), "Window", `\u001b[2J`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := load(t, data)
		if err != nil {
			return
		}
		for _, by := range Groupings {
			if out := render(t, r, Terminal{}, by); strings.ContainsAny(out, "\x1b\r") {
				t.Errorf("a control character got through in %q", out)
			}
		}
	})
}
