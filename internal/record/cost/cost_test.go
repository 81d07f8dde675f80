package cost_test

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/cli"
	"github.com/unheap/unheap/internal/result"
)

// These tests run on busy machines, so they assert counts and where samples
// fall, and never a time.

type outcome struct {
	*result.Result
	stdout, stderr string
}

func unheap(t *testing.T, want int, stdin string, args ...string) outcome {
	t.Helper()
	if testing.Short() {
		t.Skip("sampling the CPU takes seconds")
	}
	file := filepath.Join(t.TempDir(), "r.json")
	var stdout, stderr bytes.Buffer
	if got := cli.Main(append([]string{"-o", file}, args...), strings.NewReader(stdin), &stdout, &stderr); got != want {
		t.Fatalf("exit status %d, want %d:\n%s", got, want, &stderr)
	}
	r, err := result.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	return outcome{r, stdout.String(), stderr.String()}
}

// costed returns a workload, after checking what holds for every cost.
func (o outcome) costed(t *testing.T, name string) *result.Workload {
	t.Helper()
	i := slices.IndexFunc(o.Workloads, func(w *result.Workload) bool { return w.Name == name })
	if i < 0 || o.Workloads[i].Cost == nil {
		t.Fatalf("%s has no cost:\n%s", name, o.stderr)
	}
	c := o.Workloads[i].Cost
	if c.NsPerOp <= 0 || c.AllocCPUShare+c.GCCPUShare > 1.0001 || c.STWMaxNs > c.STWTotalNs || c.Goroutines < 1 || c.Threads < 1 {
		t.Errorf("%s has an impossible cost: %+v", name, c)
	}
	if got := sum(c.Stacks.Samples); got != c.Samples {
		t.Errorf("%s: the stacks hold %d samples of %d", name, got, c.Samples)
	}
	if got := sum(c.Timeline.Cycles); got != int64(c.GCCycles) || len(c.Timeline.Cycles) > 200 {
		t.Errorf("%s: the timeline has %d cycles of %d, in %d steps", name, got, c.GCCycles, len(c.Timeline.Cycles))
	}
	return o.Workloads[i]
}

func sum(list []int64) (total int64) {
	for _, n := range list {
		total += n
	}
	return total
}

// line returns the cost of the line that ends with a comment.
func (o outcome) line(c *result.Cost, comment string) result.LineCost {
	for _, line := range c.Lines {
		if text, _ := o.Line(line.Place()); strings.HasSuffix(text, "// "+comment) {
			return line
		}
	}
	return result.LineCost{}
}

func TestSharingAgreesWithGCTrace(t *testing.T) {
	if _, err := exec.LookPath("env"); err != nil {
		t.Skip("setting GODEBUG for the benchmark alone needs the env command")
	}
	bench := filepath.Join(t.TempDir(), "r.bench")
	o := unheap(t, 0, "", "-C", "../../..", "./examples/sharing", "-cost", "-sort=cpu", "-bench=Record", "-benchtime=8000000x",
		"-v", "-exec=env GODEBUG=gctrace=1", "-o", bench)

	if c := o.costed(t, "BenchmarkRecordByCopy").Cost; c.GCCycles+c.STWCount != 0 || c.AllocCPUShare != 0 || !strings.Contains(c.Conclusion, "nothing to gain") {
		t.Errorf("the copy has %d cycles, %d pauses and %v allocating: %s", c.GCCycles, c.STWCount, c.AllocCPUShare, c.Conclusion)
	}
	w := o.costed(t, "BenchmarkRecordByPointer")
	c, site := w.Cost, w.Sites[0].Cost
	if c.N != 8000000 || c.GCCycles < 10 || c.STWCount < 2*c.GCCycles-1 || c.AllocCPUShare < 0.1 || c.Time.PausedNs == 0 {
		t.Errorf("the pointer has too little cost: %+v", c)
	}
	if site.AllocCPUShare < 0.9*c.AllocCPUShare || math.Abs(site.GCCPUShareEstimate-c.GCCPUShare) > 1e-9 {
		t.Errorf("the only steady site has %+v, of %v allocating and %v collecting", site, c.AllocCPUShare, c.GCCPUShare)
	}

	// The last process is the pointer's run for the cost. The harness's own
	// collections are forced ones, and the last cycle may not have ended.
	last := o.stderr[strings.LastIndex(o.stderr, "gc 1 @"):]
	traced := len(regexp.MustCompile(`gc \d+ @.* P\r?\n`).FindAllString(last, -1))
	if traced < c.GCCycles-1 || traced > c.GCCycles+1 {
		t.Errorf("%d cycles, but gctrace shows %d", c.GCCycles, traced)
	}
	t.Logf("%d cycles; gctrace shows %d", c.GCCycles, traced)

	for _, want := range []string{`RecordByPointer   1 alloc/op   \d+ B/op   [\d.]+ [nµ]s/op`, `GC    no cycles, no pauses`, `GC    \d+ cycles, \d+ pauses \(`} {
		if !regexp.MustCompile(want).MatchString(o.stdout) {
			t.Errorf("the report lacks %s:\n%s", want, o.stdout)
		}
	}
	if text, _ := os.ReadFile(bench); !regexp.MustCompile(`ByPointer\S* 8000000 [\d.]+ ns/op`).Match(text) {
		t.Errorf("the .bench file lacks ns/op:\n%s", text)
	}
}

func TestOnlyTheWindowCounts(t *testing.T) {
	o := unheap(t, 2, "", "-C", "testdata/work", "-cost", "-benchtime=60x", "-bench=SetUp|Blocked|Paused|Collects|OneLine|FailsAgain")

	for _, name := range []string{"BenchmarkSetUp", "BenchmarkPaused/a+b/c"} {
		if c := o.costed(t, name).Cost; c.N != 60 || c.GCCycles+c.STWCount != 0 || o.line(c, "churn").Cum != 0 {
			t.Errorf("%s has %d ops, %d cycles, %d pauses and %v in its set-up", name, c.N, c.GCCycles, c.STWCount, o.line(c, "churn").Cum)
		}
	}
	c := o.costed(t, "BenchmarkSetUp").Cost
	if spin, call := o.line(c, "spin"), o.line(c, "call"); spin.Flat < 0.5 || spin.Alloc != 0 || call.Cum < spin.Flat || call.Flat > 0.25 {
		t.Errorf("the hot line has %+v, and its caller %+v", spin, call)
	}
	if c.Goroutines != 1 || c.Time.Total() > c.Timeline.StepNs*int64(len(c.Timeline.Cycles)) {
		t.Errorf("one goroutine's time is given as %+v for %d, in %d ns", c.Time, c.Goroutines, c.DurationNs)
	}
	if spin := o.line(o.costed(t, "BenchmarkBlocked").Cost, "spin"); spin.Flat < 0.5 {
		t.Errorf("beside goroutines that wait, the hot line has %+v", spin)
	}
	if c := o.costed(t, "BenchmarkPaused/a+b/c").Cost; !c.TooFewSamples {
		t.Errorf("%d samples are taken to be enough", c.Samples)
	}
	if c := o.costed(t, "BenchmarkCollects").Cost; c.GCCycles != 60 || c.STWCount < 120 {
		t.Errorf("60 collections are given as %d, with %d pauses", c.GCCycles, c.STWCount)
	}

	// Both sites have the same line and count, so only the runtime function parts them.
	shares := map[result.Cause]float64{}
	for _, site := range o.costed(t, "BenchmarkOneLine").Sites {
		shares[site.Cause] += site.Cost.AllocCPUShare
	}
	if shares[result.AppendGrowth] <= shares[result.Stored] {
		t.Errorf("4096 bytes cost no more than 16: %v", shares)
	}

	last := o.Workloads[len(o.Workloads)-1]
	if last.Cost != nil || last.Status != result.OK || !regexp.MustCompile(`(?s)BenchmarkFailsAgain was counted, but .*not twice`).MatchString(o.stderr) {
		t.Errorf("a failed second run gives status %s, cost %v and:\n%s", last.Status, last.Cost, o.stderr)
	}
}

// Left to itself, package testing would run this one for an hour.
func TestStoppedTimerEndsTheRun(t *testing.T) {
	t.Parallel()
	o := unheap(t, 0, "", "-C", "testdata/work", "-cost", "-bench=MostlyStopped")
	if c := o.costed(t, "BenchmarkMostlyStopped").Cost; c.STWCount != 0 {
		t.Errorf("%d of the timer's own pauses were counted", c.STWCount)
	}
}

func TestTracingStaysOutOfTheTime(t *testing.T) {
	t.Parallel()
	c := unheap(t, 0, "", "-C", "testdata/work", "-cost", "-bench=Switches", "-benchtime=1000000x").costed(t, "BenchmarkSwitches").Cost
	if c.Goroutines != 2 || c.NsPerOp == float64(c.DurationNs)/float64(c.N) || !strings.Contains(strings.Join(c.Notes, " "), "a further run without it") {
		t.Errorf("%d goroutines, %v ns/op, %d ns for %d ops, %d samples, notes %q", c.Goroutines, c.NsPerOp, c.DurationNs, c.N, c.Samples, c.Notes)
	}
}

func TestProgramEndings(t *testing.T) {
	t.Parallel()
	for ending, code := range map[string]int{"return": 0, "exit": 3, "panic": 2, "signal": 143} {
		if ending == "signal" && runtime.GOOS == "windows" {
			continue
		}
		o := unheap(t, 0, "1\n2\n3\n4\n5\n", "-C", "testdata/work", "run", "-cost", "./program", "--", ending)
		w := o.costed(t, "program")
		if c := w.Cost; *w.ExitCode != code || c.GCCycles != 5 || c.STWCount < 10 || c.Goroutines != 1 || c.NsPerOp != float64(c.DurationNs) {
			t.Errorf("%s: exit status %d, %d cycles, %d pauses, %d goroutines", ending, *w.ExitCode, c.GCCycles, c.STWCount, c.Goroutines)
		}
		if notes := strings.Join(w.Cost.Notes, " "); strings.Contains(notes, "ended") {
			t.Errorf("%s: %s", ending, notes)
		}
		for _, node := range w.Cost.Stacks.Stack {
			if slices.ContainsFunc(o.Stack(node), func(f result.Frame) bool { return strings.Contains(f.Function, "runtime.unheap") }) {
				t.Errorf("%s: a sample of the recorder's counts: %v", ending, o.Stack(node))
			}
		}
		if strings.Count(o.stdout, "read 5\n") != 1 {
			t.Errorf("%s: the output is\n%s\n%s", ending, o.stdout, o.stderr)
		}
	}
}
