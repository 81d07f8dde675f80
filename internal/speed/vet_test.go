//go:build unix

package speed

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkVet compares the CPU time of unheap vet with that of go vet on the
// lesson's service, with nothing changed and after an edit.
func BenchmarkVet(b *testing.B) {
	unheap, dir := buildUnheap(b), b.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../examples/service")); err != nil {
		b.Fatal(err)
	}
	// With the lesson's import path, its command finds the copy.
	execute(b, dir, "go", "mod", "init", "github.com/unheap/unheap/examples/service")
	// Each edit is new, so that no run finds another's work in the cache.
	edit := func() {
		code := fmt.Appendf(nil, "package service\n\nfunc Edited() int64 { return %d }\n", time.Now().UnixNano())
		if err := os.WriteFile(filepath.Join(dir, "edited.go"), code, 0o666); err != nil {
			b.Fatal(err)
		}
	}
	tools := [2]string{"go", unheap}
	for _, tool := range tools {
		execute(b, dir, tool, "vet", "./...")
	}
	var edited, unchanged [2]best
	for b.Loop() {
		for i, tool := range tools {
			edit()
			edited[i].add(execute(b, dir, tool, "vet", "./...").cpu)
			unchanged[i].add(execute(b, dir, tool, "vet", "./...").cpu)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(edited[0]), "govet-cpu-s")
	b.ReportMetric(float64(edited[1]/edited[0]), "edited-cpu-ratio")
	b.ReportMetric(float64(unchanged[1]/unchanged[0]), "unchanged-cpu-ratio")
}
