//go:build unix

package speed

import "testing"

// BenchmarkVet compares the CPU time of unheap vet with that of go vet: after an edit, and once more with nothing changed.
func BenchmarkVet(b *testing.B) {
	tools, s := [2]string{buildUnheap(b), "go"}, newService(b)
	for _, tool := range tools {
		execute(b, s.dir, tool, "vet")
	}
	var edited, unchanged [2]best
	for b.Loop() {
		for i, tool := range tools {
			s.edit()
			edited[i].add(execute(b, s.dir, tool, "vet").cpu)
			unchanged[i].add(execute(b, s.dir, tool, "vet").cpu)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(unchanged[0]/unchanged[1]), "unchanged-ratio")
	b.ReportMetric(float64(edited[0]/edited[1]), "edited-ratio")
}
