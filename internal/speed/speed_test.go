//go:build unix

package speed

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"
)

const loop = "testdata/loop"

// A run is one finished command.
type run struct {
	output  string
	seconds float64
	// cpu is in seconds, with that of all children.
	cpu float64
	// peak is the resident memory of the largest process, in the system's unit.
	peak float64
}

func execute(b *testing.B, dir, name string, args ...string) run {
	b.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	start := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	state := cmd.ProcessState
	return run{string(out), time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss)}
}

// metric reads a figure from a benchmark's line.
func (r run) metric(b *testing.B, unit string) float64 {
	b.Helper()
	m := regexp.MustCompile(`([\d.]+) ` + unit).FindStringSubmatch(r.output)
	if m == nil {
		b.Fatalf("there is no %s in:\n%s", unit, r.output)
	}
	value, _ := strconv.ParseFloat(m[1], 64)
	return value
}

func buildUnheap(b *testing.B) string {
	b.Setenv("GOFLAGS", "")
	binary := filepath.Join(b.TempDir(), "unheap")
	execute(b, "../..", "go", "build", "-buildvcs=false", "-o", binary)
	return binary
}

// A best keeps the least of some figures, since noise only adds.
type best float64

func (least *best) add(figure float64) {
	if *least == 0 || best(figure) < *least {
		*least = best(figure)
	}
}

// BenchmarkWarmRun compares the time to a report with that of go test, with
// the build cache warm for both.
func BenchmarkWarmRun(b *testing.B) {
	unheap := buildUnheap(b)
	execute(b, loop, unheap, "net/url")
	execute(b, loop, "go", "test", "-run=^$", "net/url")
	var ours, theirs best
	for b.Loop() {
		ours.add(execute(b, loop, unheap, "net/url").seconds)
		theirs.add(execute(b, loop, "go", "test", "-run=^$", "-bench=.", "-benchmem", "net/url").seconds)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(ours), "unheap-s")
	b.ReportMetric(float64(theirs/ours), "gotest/unheap")
}

// BenchmarkTenfoldOps compares peak memory at ten times the iterations: of the
// recorded binary, and of the largest process, unheap and the linker included.
func BenchmarkTenfoldOps(b *testing.B) {
	unheap := buildUnheap(b)
	execute(b, loop, unheap)
	var binary, largest [2]best
	for b.Loop() {
		for i, ops := range []string{"-benchtime=5000000x", "-benchtime=50000000x"} {
			r := execute(b, loop, unheap, "-v", ops)
			binary[i].add(r.metric(b, "maxrss"))
			largest[i].add(r.peak)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(binary[1]/binary[0]), "binary-memory-ratio")
	b.ReportMetric(float64(largest[1]/largest[0]), "peak-memory-ratio")
}
