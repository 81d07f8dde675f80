//go:build unix

package speed

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// A service is a module with a copy of the lesson's HTTP service, and benchmarks for it.
type service struct {
	*testing.B
	dir string
}

func newService(b *testing.B) service {
	s := service{b, b.TempDir()}
	for _, from := range []string{"../../examples/service", "testdata/service"} {
		s.must(os.CopyFS(s.dir, os.DirFS(from)))
	}
	s.must(os.RemoveAll(filepath.Join(s.dir, "serve")))
	s.must(os.WriteFile(filepath.Join(s.dir, "go.mod"), []byte("module example.com/service\n\ngo 1.26\n"), 0o666))
	return s
}

func (s service) must(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

// edit gives a handler a message that no cache has seen.
func (s service) edit() {
	path, message := filepath.Join(s.dir, "service.go"), regexp.MustCompile(`"an id is .*?"`)
	src, err := os.ReadFile(path)
	if s.must(err); !message.Match(src) {
		s.Fatalf("%s has no %s", path, message)
	}
	s.must(os.WriteFile(path, message.ReplaceAll(src, []byte(`"an id is `+rand.Text()+`"`)), 0o666))
}

// rivals returns the commands of a report and of go test, at equal ops.
func rivals(unheap, bench, ops string) [2][]string {
	return [2][]string{{unheap, "-bench", bench, "-benchtime", ops}, {"go", "test", "-run=^$", "-benchmem", "-bench", bench, "-benchtime", ops}}
}

// BenchmarkEditLoop compares the CPU time and the peak memory of a report with those
// of go test at equal ops: after an edit, and once more with nothing changed.
func BenchmarkEditLoop(b *testing.B) {
	unheap := buildUnheap(b)
	for _, test := range []struct {
		name, bench, ops string
	}{
		{"short", "Get|Health", "1000x"},
		{"long", "Get|Health", "100000x"},
		{"leak", "Search", "1000x"},
	} {
		b.Run(test.name, func(b *testing.B) {
			s := newService(b)
			var edited, unchanged, peak [2]best
			for b.Loop() {
				for i, command := range rivals(unheap, test.bench, test.ops) {
					s.edit()
					r := execute(b, s.dir, command[0], command[1:]...)
					edited[i].add(r.cpu)
					peak[i].add(r.peak)
					unchanged[i].add(execute(b, s.dir, command[0], command[1:]...).cpu)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(unchanged[0]/unchanged[1]), "unchanged-ratio")
			b.ReportMetric(float64(edited[0]/edited[1]), "edited-ratio")
			b.ReportMetric(float64(peak[0]/peak[1]), "edited-memory-ratio")
			b.ReportMetric(float64(edited[0]), "edited-cpu-s")
		})
	}
}

// BenchmarkFirstRun compares a report with go test when all caches are empty, and weighs what each leaves in them.
func BenchmarkFirstRun(b *testing.B) {
	unheap, s := buildUnheap(b), newService(b)
	var cpu, stored [2]best
	for b.Loop() {
		for i, command := range rivals(unheap, "Get|Health", "1000x") {
			caches := b.TempDir()
			b.Setenv("GOCACHE", filepath.Join(caches, "go-build"))
			b.Setenv("XDG_CACHE_HOME", caches)
			cpu[i].add(execute(b, s.dir, command[0], command[1:]...).cpu)
			stored[i].add(s.megabytes(caches))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(cpu[0]/cpu[1]), "cpu-ratio")
	b.ReportMetric(float64(stored[0]), "unheap-MB")
	b.ReportMetric(float64(stored[1]), "gotest-MB")
}

func (s service) megabytes(dir string) (total float64) {
	s.must(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil && !info.IsDir() {
			total += float64(info.Size()) / 1e6
		}
		return err
	}))
	return total
}
