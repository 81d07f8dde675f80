package lives_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

const cases = "testdata/cases"

func open(t *testing.T, dir string) *gotool.Tool {
	t.Helper()
	tool, err := gotool.Open(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tool.Close() })
	return tool
}

// comments calls f with the rest of each line of the files that has the mark.
func comments(t *testing.T, mark string, files []string, f func(file string, line int, rest string)) {
	t.Helper()
	for _, file := range files {
		src, err := os.ReadFile(filepath.Join(cases, file))
		if err != nil {
			t.Fatal(err)
		}
		for i, text := range strings.Split(string(src), "\n") {
			if _, rest, ok := strings.Cut(text, mark); ok {
				f(file, i+1, rest)
			}
		}
	}
}

func figure(life *result.Life, name string) float64 {
	or := func(f *float64) float64 {
		if f == nil {
			return math.NaN()
		}
		return *f
	}
	figures := map[string]float64{
		"max_alive": float64(life.MaxAlive), "retained": life.RetainedBytesPerOp,
		"unused": or(life.UnusedShare), "duplicate": or(life.DuplicateShare), "pinned": or(life.PinnedShare),
	}
	for _, kind := range result.LifeKinds {
		figures[string(kind)], figures[string(kind)+"_bytes"] = *life.Shares.Of(kind), *life.OfBytes().Of(kind)
	}
	if s := life.Sizes; s != nil && s.Reserve != nil {
		figures["min"], figures["median"], figures["max"], figures["reserve"] = float64(s.Min), float64(s.Median), float64(s.Max), float64(s.Reserve.Size)
	}
	if figures["outlasts"], figures["sized"] = 0, 0; life.Outlasts {
		figures["outlasts"] = 1
	}
	if life.Sizes != nil {
		figures["sized"] = 1
	}
	if life.AtEnd != nil {
		figures["at_end"] = float64(life.AtEnd.Objects)
	}
	if f, ok := figures[name]; ok {
		return f
	}
	return math.NaN()
}

// check compares the busiest sites of each commented line with the comment.
func check(t *testing.T, r *result.Result, files ...string) {
	t.Helper()
	comments(t, "// life: ", files, func(file string, line int, want string) {
		want, holder, _ := strings.Cut(want, " held_by=")
		words, found := strings.Fields(want), false
		for _, w := range r.Workloads {
			var most int64
			for _, s := range w.Sites {
				if s.File != file || s.Line != line || s.Count < most || w.Lives == nil || !w.Recurs(s) && s.Life == nil {
					continue
				}
				most, found = s.Count, true
				if s.Life == nil {
					t.Errorf("%s:%d: %s has no life: %+v", file, line, s.Expr, w.Lives)
					continue
				}
				if words[0] != "-" && words[0] != string(s.Life.Kind) || holder != "" && holder != s.Life.HeldBy {
					t.Errorf("%s:%d: %s is %s %+v, held by %q", file, line, s.Expr, s.Life.Kind, s.Life.Shares, s.Life.HeldBy)
				}
				for _, word := range words[1:] {
					name, text, _ := strings.Cut(word, "=")
					if value, _ := strconv.ParseFloat(text, 64); !(math.Abs(figure(s.Life, name)-value) < 0.005) {
						t.Errorf("%s:%d: %s has %s=%v, want %v", file, line, s.Expr, name, figure(s.Life, name), value)
					}
				}
			}
		}
		if !found {
			t.Errorf("%s:%d: no site", file, line)
		}
	})
	var want, got []string
	comments(t, "// waits: ", files, func(file string, line int, state string) { want = append(want, fmt.Sprint(file, line, state)) })
	for _, w := range r.Workloads {
		if w.Lives != nil {
			for _, leak := range w.Lives.Goroutines {
				if got = append(got, fmt.Sprint(leak.WaitsAt.File, leak.WaitsAt.Line, leak.State)); leak.Count < 100 || leak.StartedAt.Line == 0 {
					t.Errorf("%s: %+v", w.Name, leak)
				}
			}
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("goroutines pile up at %v, want %v", got, want)
	}
}

func TestWorkloadsWithOps(t *testing.T) {
	t.Parallel()
	// A rare leak shows only in a long run.
	long := map[result.ID]int{{Package: "example.com/cases", Name: "BenchmarkFail"}: 500_000, {Package: "example.com/cases", Name: "BenchmarkLoseOne"}: 500_000}
	m, err := measure.Tests(t.Context(), open(t, cases), measure.Options{Options: workload.Options{Run: ".", Bench: ".", Benchtime: "2000x"}, Lives: true, Ops: long})
	if err != nil || !m.Complete() || len(m.Warnings) > 0 {
		t.Fatal(err, m)
	}
	check(t, m.Result, "kinds.go", "holders.go", "reports.go")
	for _, w := range m.Workloads {
		if !w.Kind.HasOps() {
			continue
		}
		leaks, total := slices.Contains(strings.Fields("Remember Globals Forget Limiter Scanner Check Select LoseOne LoseMany Fail"), strings.TrimPrefix(w.Name, "Benchmark")), w.Lives.UnknownAllocsPerOp
		for _, kind := range result.LifeKinds {
			total += *w.Lives.AllocsPerOp.Of(kind)
		}
		if !w.Lives.Measured() || leaks != (*w.RetainedBytesPerOp > 0) || math.Abs(total-w.SteadyAllocsPerOp) > 1e-4 {
			t.Errorf("%s: %+v, of %v steady allocations, and %v bytes retained", w.Name, w.Lives, w.SteadyAllocsPerOp, w.RetainedBytesPerOp)
		}
	}
}

func TestProgram(t *testing.T) {
	t.Parallel()
	run := func(lives bool, launch workload.Launch) *measure.Measurement {
		m, err := measure.Program(t.Context(), open(t, cases), measure.Options{Spec: measure.Spec{Patterns: []string{"./program"}}, Lives: lives}, launch)
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	plain, followed := run(false, workload.Launch{}).Workloads[0], run(true, workload.Launch{})
	check(t, followed.Result, "program/main.go")
	w := followed.Workloads[0]
	if w.Lives.AtEnd == nil || w.Lives.AtEnd.Objects < 50_100 || w.Lives.AtPeak.Bytes < 450*64<<10 {
		t.Errorf("alive at the end: %+v, and at the peak: %+v", w.Lives.AtEnd, w.Lives.AtPeak)
	}
	// Maps split their tables by chance, and goroutines allocate as the program ends.
	if math.Abs(w.AllocsPerOp/plain.AllocsPerOp-1) > 0.002 || math.Abs(w.BytesPerOp/plain.BytesPerOp-1) > 0.01 || max(w.Unaccounted(), -w.Unaccounted()) > 8 {
		t.Errorf("following lives made %v allocations and %v bytes of %v and %v", w.AllocsPerOp, w.BytesPerOp, plain.AllocsPerOp, plain.BytesPerOp)
	}
	if !testing.Short() {
		if w := run(true, workload.Launch{Args: []string{"sleep"}, Timeout: 3 * time.Second}).Workloads[0]; w.Lives.AtEnd == nil {
			t.Errorf("a program that SIGTERM ended has %+v", w.Lives)
		}
	}
}

// Whatever goes wrong in the second run, the counts of the first stand.
func TestTrouble(t *testing.T) {
	t.Parallel()
	m, err := measure.Tests(t.Context(), open(t, "testdata/trouble"), measure.Options{
		Options: workload.Options{Bench: ".", Benchtime: "10x", Timeout: 3 * time.Second, Args: []string{"-seen", t.TempDir()}}, Lives: true,
	})
	if err != nil || !m.Complete() {
		t.Fatal(err, m)
	}
	missing := map[string]string{"BenchmarkCrash": "panic: twice", "BenchmarkHang": "did not finish", "BenchmarkNoLoop": "no loop", "BenchmarkSlow": "", "BenchmarkClosure": "", "BenchmarkSyntax": ""}
	for _, w := range m.Workloads {
		want := missing[w.Name]
		if delete(missing, w.Name); w.SteadyAllocsPerOp < 1 || !strings.Contains(w.Lives.Missing, want) || w.Lives.Measured() != (want == "") || w.Name != "BenchmarkSyntax" && w.Lives.UnknownAllocsPerOp > 0 {
			t.Errorf("%s has %v allocations and %+v", w.Name, w.SteadyAllocsPerOp, w.Lives)
		}
	}
	if len(missing) > 0 {
		t.Errorf("not run: %v", missing)
	}
}

// A runtime that does not compile with the hooks for lives still counts.
func TestMisfit(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("it compiles the standard library again")
	}
	tool := open(t, cases)
	graph, err := tool.Find(t.Context(), []string{"runtime"}, false)
	if err != nil {
		t.Fatal(err)
	}
	const file, name = "mgc.go", "func (t gcTrigger) test()"
	path := filepath.Join(graph.Named[0].Dir, file)
	src, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(src), name) {
		t.Fatal("the runtime has changed", err)
	}
	overlay := gotool.Overlay{path: []byte(strings.Replace(string(src), name, "func (renamed gcTrigger) test() bool { return renamed.due() }; func (t gcTrigger) due()", 1))}
	m, err := measure.Program(t.Context(), tool, measure.Options{Spec: measure.Spec{Patterns: []string{"./program"}, Overlay: overlay}, Lives: true}, workload.Launch{})
	if err != nil || !m.Exact || m.Workloads[0].AllocsPerOp < 200_000 || !strings.Contains(m.Workloads[0].Lives.Missing, "does not fit") {
		t.Fatal(err, m.Workloads[0].Lives, m.Warnings)
	}
}
