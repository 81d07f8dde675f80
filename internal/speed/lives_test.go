//go:build unix

package speed

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/result"
)

var modules = flag.String("modules", "", "`folders` of modules for BenchmarkLives, with commas between them")

// BenchmarkLives compares warm reports with lives and without, on net/url and on
// the root package of each module.
func BenchmarkLives(b *testing.B) {
	unheap := buildUnheap(b)
	measure := func(dir, pkg string) func(*testing.B) {
		return func(b *testing.B) {
			execute(b, dir, unheap, "-benchtime=1x", pkg)
			var with, without best
			saved := filepath.Join(b.TempDir(), "result.json")
			for b.Loop() {
				without.add(execute(b, dir, unheap, "-o", saved, "-lifetimes=false", pkg).seconds)
				with.add(execute(b, dir, unheap, "-o", saved, pkg).seconds)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(with), "lives-s")
			b.ReportMetric(100*shareWithLife(b, saved), "with-life-%")
			b.ReportMetric(float64(with/without), "time-ratio")
		}
	}
	b.Run("url", measure(loop, "net/url"))
	for dir := range strings.FieldsFuncSeq(*modules, func(r rune) bool { return r == ',' }) {
		b.Run(filepath.Base(dir), measure(dir, "."))
	}
}

// shareWithLife returns the share of a result's steady allocations whose site has a life.
func shareWithLife(b *testing.B, file string) float64 {
	r, err := result.Load(file)
	if err != nil {
		b.Fatal(err)
	}
	var all, known float64
	for _, w := range r.Workloads {
		if all += w.SteadyAllocsPerOp; w.Lives.Measured() {
			known += w.SteadyAllocsPerOp - w.Lives.UnknownAllocsPerOp
		}
	}
	return known / all
}

// BenchmarkLargeHeap runs a program that ends with 1 GB of small objects alive, with
// lives and without. own-ratio leaves out the builds, but also the walk at the end.
func BenchmarkLargeHeap(b *testing.B) {
	unheap := buildUnheap(b)
	execute(b, loop, unheap, "run", "-lifetimes", "./hoard", "--", "1", "1")
	var whole, own, peak [2]best
	for b.Loop() {
		for i, lives := range []string{"-lifetimes=false", "-lifetimes"} {
			r := execute(b, loop, unheap, "run", lives, "./hoard", "--", "1000", "1")
			whole[i].add(r.seconds)
			own[i].add(r.metric(b, "own-seconds"))
			peak[i].add(r.peak)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(whole[0]), "plain-s")
	b.ReportMetric(float64(whole[1]/whole[0]), "time-ratio")
	b.ReportMetric(float64(own[1]/own[0]), "own-ratio")
	b.ReportMetric(float64(peak[1]/peak[0]), "memory-ratio")
}

// BenchmarkLivesMemory compares the peak memory of a followed program that keeps
// 20 MB, and replaces them 10 or 100 times.
func BenchmarkLivesMemory(b *testing.B) {
	unheap := buildUnheap(b)
	var peak [2]best
	for b.Loop() {
		for i, rounds := range []string{"10", "100"} {
			peak[i].add(execute(b, loop, unheap, "run", "-lifetimes", "./hoard", "--", "20", rounds).metric(b, "maxrss"))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(peak[1]/peak[0]), "memory-ratio")
}
