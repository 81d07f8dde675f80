//go:build unix

package speed

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// BenchmarkStockWorkflow runs unheap beside the three commands that it
// replaces, at equal iterations. A count's error is against go test -benchmem.
func BenchmarkStockWorkflow(b *testing.B) {
	const pkg, bench, benchtime, ops = "fmt", "-bench=ScanInts$", "-benchtime=500x", 500
	unheap, dir := buildUnheap(b), b.TempDir()
	saved, heap := filepath.Join(dir, "r.json"), filepath.Join(dir, "heap")
	var seconds, peak [2]best
	var truth float64
	for i := range b.N + 1 { // the first round fills the build cache
		ours := execute(b, loop, unheap, pkg, bench, benchtime, "-o", saved)
		test := execute(b, loop, "go", "test", pkg, "-run=^$", bench, benchtime, "-benchmem", "-memprofilerate=1", "-memprofile="+heap, "-o="+heap+".test")
		list := execute(b, loop, "go", "tool", "pprof", "-sample_index=alloc_objects", "-list=fmt", heap)
		notes := execute(b, loop, "go", "build", "-gcflags=-m=2", pkg)
		if truth = test.metric(b, "allocs/op"); i > 0 {
			seconds[0].add(ours.seconds)
			seconds[1].add(test.seconds + list.seconds + notes.seconds)
			peak[0].add(ours.peak)
			peak[1].add(max(test.peak, list.peak, notes.peak))
		}
	}
	r, err := result.Load(saved)
	if err != nil {
		b.Fatal(err)
	}
	percentOff := func(count int64) float64 { return 100 * math.Abs(float64(count)/ops-truth) / truth }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(seconds[0]/seconds[1]), "time-ratio")
	b.ReportMetric(float64(peak[0]/peak[1]), "memory-ratio")
	b.ReportMetric(percentOff(r.Workloads[0].Attributed), "unheap-error-%")
	b.ReportMetric(percentOff(profiledCount(b, heap)), "profile-error-%")
}

func profiledCount(b *testing.B, file string) (count int64) {
	data, err := os.ReadFile(file)
	if err != nil {
		b.Fatal(err)
	}
	p, err := profile.ParseData(data)
	if err != nil {
		b.Fatal(err)
	}
	stacks, err := sample.FromProfile(p, "alloc")
	if err != nil {
		b.Fatal(err)
	}
	for _, s := range stacks {
		count += s.Count
	}
	return count
}
