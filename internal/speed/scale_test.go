//go:build unix

package speed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A shape is the size of a generated module.
type shape struct{ packages, sites, stacks int }

// generate writes a module in which each package's benchmark allocates at every
// site, and under every stack.
func (s shape) generate(b *testing.B) string {
	var src strings.Builder
	src.WriteString("package p\n\nimport \"testing\"\n\nvar sink *[16]byte\n\n")
	for i := range s.sites {
		fmt.Fprintf(&src, "//go:noinline\nfunc site%d() { sink = new([16]byte) }\n\n", i)
	}
	src.WriteString(`func walk(path, depth int) {
	if depth == 0 {
		sink = new([16]byte)
	} else if path&1 == 0 {
		walk(path>>1, depth-1)
	} else {
		walk(path>>1, depth-1)
	}
}

func BenchmarkAll(b *testing.B) {
	for range b.N {
`)
	for i := range s.sites {
		fmt.Fprintf(&src, "\t\tsite%d()\n", i)
	}
	fmt.Fprintf(&src, "\t\tfor path := range %d {\n\t\t\twalk(path, 20)\n\t\t}\n\t}\n}\n", s.stacks)

	dir := b.TempDir()
	files := map[string]string{"go.mod": "module example.com/scale\n\ngo 1.26\n"}
	for i := range s.packages {
		files[fmt.Sprintf("p%d/p_test.go", i)] = src.String()
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}

// BenchmarkTenfold compares a module with one ten times its size: the CPU time and peak
// memory of a report that reuses no binary, and the CPU time to compare its result with itself.
func BenchmarkTenfold(b *testing.B) {
	unheap := buildUnheap(b)
	b.Setenv("GOCACHE", strings.TrimSpace(execute(b, ".", "go", "env", "GOCACHE").output)) // it would follow XDG_CACHE_HOME
	for _, test := range []struct {
		name   string
		shapes [2]shape
	}{
		{"packages", [2]shape{{3, 10, 10}, {30, 10, 10}}},
		{"sites", [2]shape{{1, 1000, 10}, {1, 10_000, 10}}},
		{"stacks", [2]shape{{1, 10, 20_000}, {1, 10, 200_000}}},
	} {
		b.Run(test.name, func(b *testing.B) {
			var report, peak, diff [2]best
			for i, s := range test.shapes {
				dir, saved := s.generate(b), filepath.Join(b.TempDir(), "result.json")
				for range b.N + 1 { // the first fills Go's build cache
					b.Setenv("XDG_CACHE_HOME", b.TempDir())
					r := execute(b, dir, unheap, "-benchtime=2x", "-o", saved, "./...")
					report[i].add(r.cpu)
					peak[i].add(r.peak)
					diff[i].add(execute(b, dir, unheap, "diff", saved, saved).cpu)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(report[1]), "large-cpu-s")
			b.ReportMetric(float64(report[1]/report[0]), "cpu-ratio")
			b.ReportMetric(float64(peak[1]/peak[0]), "memory-ratio")
			b.ReportMetric(float64(diff[1]/diff[0]), "diff-ratio")
		})
	}
}
