package measure_test

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

const (
	situations = "testdata/situations"
	ops        = 1000
)

func openTool(t *testing.T) *gotool.Tool {
	t.Helper()
	tool, err := gotool.Open(t.Context(), situations, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tool.Close)
	return tool
}

func run(t *testing.T, tool *gotool.Tool, spec measure.Spec, opts workload.Options) *result.Result {
	t.Helper()
	opts.Benchtime = "1000x"
	m, err := measure.Tests(t.Context(), tool, measure.Options{Spec: spec, Options: opts, CPU: []int{4}})
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range m.Workloads {
		if w.Status != result.OK {
			t.Errorf("%s: %s: %s", w.Name, w.Status, w.Error)
		}
	}
	if len(m.Problems) > 0 {
		t.Fatal(m.Problems)
	}
	return m.Result
}

func find(t *testing.T, r *result.Result, name string) *result.Workload {
	t.Helper()
	i := slices.IndexFunc(r.Workloads, func(w *result.Workload) bool { return w.Name == name })
	if i < 0 {
		t.Fatalf("there is no workload %s", name)
	}
	return r.Workloads[i]
}

// count adds up the sites of one type.
func count(w *result.Workload, typeName string) (n int64) {
	for _, s := range w.Sites {
		if s.Type == typeName {
			n += s.Count
		}
	}
	return n
}

func site(t *testing.T, w *result.Workload, typeName string) *result.Site {
	t.Helper()
	i := slices.IndexFunc(w.Sites, func(s *result.Site) bool { return s.Type == typeName })
	if i < 0 {
		t.Fatalf("%s has no site of type %s", w.Name, typeName)
	}
	return w.Sites[i]
}

func TestSituations(t *testing.T) {
	t.Parallel()
	testSituations(t, nil)
}

// testSituations runs the binaries under the emulator, if one is given.
func testSituations(t *testing.T, emulator []string) {
	tests := "."
	if emulator != nil {
		tests = "Line" // an emulated binary cannot start itself
	}
	r := run(t, openTool(t), measure.Spec{}, workload.Options{Bench: ".", Run: tests, Exec: emulator})
	exactly := func(name, typeName string, want int64) func(*testing.T) {
		return func(t *testing.T) {
			if w := find(t, r, name); count(w, typeName) != want || w.Unaccounted() != 0 || !w.Exact {
				t.Errorf("%d of %s, want %d; %d unaccounted for", count(w, typeName), typeName, want, w.Unaccounted())
			}
		}
	}
	t.Run("tiny objects", exactly("BenchmarkTiny", "int32", ops))
	t.Run("set-up before ResetTimer", exactly("BenchmarkSetUp", "[64]byte", 0))
	t.Run("paused timer", exactly("BenchmarkPaused", "[64]byte", 0))
	t.Run("running timer", exactly("BenchmarkPaused", "[16]byte", ops))
	t.Run("nine in ten", exactly("BenchmarkNineInTen", "[16]byte", ops*9/10))
	t.Run("a benchmark that prints", exactly("BenchmarkPrints/size-1", "[16]byte", ops))
	t.Run("many stacks", exactly("BenchmarkManyStacks", "[32]byte", ops*64))
	t.Run("deep recursion", exactly("BenchmarkDeep", "[32]byte", ops))
	t.Run("RunParallel", exactly("BenchmarkParallel", "situations.Box[[4]int]", ops))
	if emulator == nil {
		t.Run("a test that runs its own binary", exactly("TestRunsItself", "[4096]byte", 0))
	}

	t.Run("ResetTimer's own allocation", func(t *testing.T) {
		for _, s := range find(t, r, "BenchmarkSetUp").Sites {
			if s.Cause != result.Runtime {
				t.Errorf("unexpected site %s, via %v", s.Expr, s.Via)
			}
		}
	})
	t.Run("each stack is kept", func(t *testing.T) {
		if got := len(site(t, find(t, r, "BenchmarkManyStacks"), "[32]byte").Stacks); got != ops*64 {
			t.Errorf("%d stacks", got)
		}
	})
	t.Run("a wrong guess is not counted", func(t *testing.T) {
		stacks := site(t, find(t, r, "BenchmarkIrregular"), "[32]byte").Stacks
		if len(stacks) != 2 || stacks[0].Count != ops*6/10 || stacks[1].Count != ops*4/10 {
			t.Errorf("the stacks are %+v", stacks)
		}
	})
	t.Run("a deep stack is marked as cut", func(t *testing.T) {
		frames := r.Stack(site(t, find(t, r, "BenchmarkDeep"), "[32]byte").Stacks[0].Stack)
		if !strings.HasSuffix(frames[0].Function, ".walk") || frames[len(frames)-1] != result.CutFrame {
			t.Errorf("the stack runs from %v to %v", frames[0], frames[len(frames)-1])
		}
	})
	t.Run("a go statement is blamed for its goroutine", func(t *testing.T) {
		if s := site(t, find(t, r, "BenchmarkGo"), "goroutine"); s.Cause != result.Goroutine || !strings.HasPrefix(s.Expr, "go func()") {
			t.Errorf("%s is blamed, as %s", s.Expr, s.Cause)
		}
	})
	t.Run("another goroutine", func(t *testing.T) {
		// One allocation can be under way at each end of the window.
		if w := find(t, r, "BenchmarkNeighbour"); count(w, "situations.Box[[8]int]") == 0 || w.Unaccounted() < -2 || w.Unaccounted() > 2 {
			t.Errorf("the runtime counted %d, and the sites hold %d", *w.Counted, w.Attributed)
		}
	})
	t.Run("noise is counted, but not steady", func(t *testing.T) {
		w := find(t, r, "BenchmarkNoise")
		if site(t, w, "[128]byte").Cause != result.PoolMiss || count(w, "[]int") == 0 || w.SteadyAllocsPerOp != 0 || w.Unaccounted() != 0 {
			t.Errorf("%v steady allocations, %d unaccounted for", w.SteadyAllocsPerOp, w.Unaccounted())
		}
	})
	t.Run("names", func(t *testing.T) {
		w := find(t, r, "BenchmarkNames")
		if s := site(t, w, "situations.Box[*int32]"); s.Function != "example.com/situations.Wrap" {
			t.Errorf("the function is %s", s.Function)
		}
		if s := site(t, w, "uint64"); s.Cause != result.Boxed {
			t.Errorf("the integer's cause is %s", s.Cause)
		}
		if s := site(t, w, "runtime.timeTimer"); s.Cause != result.Library || s.Via[0].Function != "time.NewTimer" {
			t.Errorf("the timer's cause is %s, via %v", s.Cause, s.Via)
		}
	})
	t.Run("bytes agree with go test", func(t *testing.T) { compareWithGoTest(t, r, emulator) })
}

// A short run compares with the first op, which package testing calls in another way.
func TestSetUpIsNotSteadyInShortRuns(t *testing.T) {
	t.Parallel()
	m, err := measure.Tests(t.Context(), openTool(t), measure.Options{Options: workload.Options{Bench: "TimedSetUp", Benchtime: "2x"}})
	if err != nil {
		t.Fatal(err)
	}
	if w := m.Workloads[0]; site(t, w, "[64]byte").Steady || !site(t, w, "[16]byte").Steady {
		t.Errorf("%v of %v allocations per op are steady", w.SteadyAllocsPerOp, w.AllocsPerOp)
	}
}

func compareWithGoTest(t *testing.T, r *result.Result, emulator []string) {
	cmd := exec.Command("go", "test", "-run=^$", "-bench=Tiny|Irregular|Bytes|Paused|Names", "-benchmem", "-benchtime=1000x", "-cpu=1",
		"-exec="+strings.Join(emulator, " "))
	cmd.Dir = situations
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for lines := benchfmt.NewReader(bytes.NewReader(out), ""); lines.Scan(); compared++ {
		plain := lines.Result().(*benchfmt.Result)
		wantAllocs, _ := plain.Value("allocs/op")
		wantBytes, _ := plain.Value("B/op")
		w := find(t, r, "Benchmark"+plain.Name.String())
		// The runtime's own allocations, such as a new thread, differ from run to run.
		if math.Floor(w.SteadyAllocsPerOp) != wantAllocs || math.Abs(w.SteadyBytesPerOp-wantBytes) > 1+wantBytes/100 {
			t.Errorf("%s: %v allocations of %v bytes, and go test says %v of %v", w.Name, w.SteadyAllocsPerOp, w.SteadyBytesPerOp, wantAllocs, wantBytes)
		}
	}
	if compared != 5 {
		t.Errorf("compared %d benchmarks in:\n%s", compared, out)
	}
}

func TestCallbackFromC(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the C compiler")
	}
	t.Parallel()
	if out, _ := exec.Command("go", "env", "CGO_ENABLED").Output(); string(bytes.TrimSpace(out)) != "1" {
		t.Skip("cgo needs a C compiler")
	}
	r := run(t, openTool(t), measure.Spec{Patterns: []string{"./callback"}}, workload.Options{Bench: "."})
	if s := site(t, find(t, r, "BenchmarkCallback"), "[48]byte"); s.Count != ops || s.In(s.File) != "callback/export.go:9:9" || s.Cause != result.Stored {
		t.Errorf("%d at %s, as %s", s.Count, s.In(s.File), s.Cause)
	}
}

func TestToolchainInModuleCache(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the standard library again")
	}
	cache := t.TempDir()
	root := filepath.Join(cache, "toolchain")
	if err := os.Symlink(openTool(t).GOROOT, root); err != nil {
		t.Skip(err)
	}
	// The build cache must stay where it is when the user's cache folder moves.
	builds, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"GOMODCACHE": cache, "GOROOT": root, "GOTOOLCHAIN": "local", "GOCACHE": string(bytes.TrimSpace(builds)), "XDG_CACHE_HOME": t.TempDir(),
		"PATH": filepath.Join(root, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
	} {
		t.Setenv(name, value)
	}
	tool := openTool(t)
	if r := run(t, tool, measure.Spec{}, workload.Options{Bench: "Tiny"}); !tool.InModCache(tool.GOROOT) || !r.Exact || count(r.Workloads[0], "int32") != ops {
		t.Errorf("with GOROOT=%s: %+v", tool.GOROOT, r.Workloads[0])
	}
}

// futureGo returns an overlay that edits package testing, as a later release might.
func futureGo(t *testing.T, tool *gotool.Tool, edit func(src string) (kept, moved string)) gotool.Overlay {
	file := filepath.Join(tool.StdDir("testing"), "benchmark.go")
	src, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	kept, moved := edit(string(src))
	return gotool.Overlay{file: []byte(kept), filepath.Join(tool.StdDir("testing"), "moved.go"): []byte("package testing\n" + moved)}
}

func TestInsertionPointMoves(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles package testing again")
	}
	t.Parallel()
	tool := openTool(t)
	overlay := futureGo(t, tool, func(src string) (string, string) {
		start := strings.Index(src, "func (b *B) StopTimer()")
		end := start + strings.Index(src[start:], "\n}\n") + len("\n}\n")
		return src[:start] + src[end:], "import \"runtime\"\n" + src[start:end]
	})
	r := run(t, tool, measure.Spec{Overlay: overlay}, workload.Options{Bench: "Paused"})
	if w := r.Workloads[0]; !r.Exact || count(w, "[16]byte") != ops || count(w, "[64]byte") != 0 {
		t.Errorf("warnings %q, workload %+v", r.Warnings, w)
	}
}

func TestInsertionPointIsMissing(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the standard library again")
	}
	t.Parallel()
	tool := openTool(t)
	overlay := futureGo(t, tool, func(src string) (string, string) { return strings.ReplaceAll(src, "stopOrScaleBLoop", "renamed"), "" })
	r := run(t, tool, measure.Spec{Overlay: overlay}, workload.Options{Bench: "NineInTen|Prints|kSetUp", Run: "Line"})
	if r.Exact || !strings.Contains(strings.Join(r.Warnings, "\n"), "stopOrScaleBLoop is not as unheap knows it") {
		t.Errorf("exact is %v, with the warnings %q", r.Exact, r.Warnings)
	}
	w := find(t, r, "BenchmarkNineInTen")
	if s := site(t, w, "[16]byte"); w.Exact || s.Count != ops*9/10 || s.Cause != result.Stored || !s.Steady {
		t.Errorf("the stock profile gave %+v", s)
	}
	if count(find(t, r, "BenchmarkPrints/size-1"), "[16]byte") != ops || count(find(t, r, "BenchmarkSetUp"), "[64]byte") != 0 {
		t.Error("the stock profile misread a benchmark that prints, or counted set-up")
	}
	find(t, r, "TestLine")
}
