//go:build unix

package speed

import (
	"path/filepath"
	"testing"
)

// BenchmarkServer has 32 clients ask the lesson's service on loopback: in a plain binary, and
// under run -op http with as many requests and with ten times as many.
func BenchmarkServer(b *testing.B) {
	unheap, server := buildUnheap(b), filepath.Join(b.TempDir(), "server")
	execute(b, "testdata/server", "go", "build", "-o", server)
	var plain, recorded best
	var peak [2]best
	for b.Loop() {
		plain.add(execute(b, ".", server, "30000").metric(b, "ns/request"))
		for i, requests := range []string{"30000", "300000"} {
			r := execute(b, "testdata/server", unheap, "run", "-op", "http", ".", "--", requests)
			if peak[i].add(r.metric(b, "maxrss")); i == 0 {
				recorded.add(r.metric(b, "ns/request"))
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(plain/recorded), "throughput-ratio")
	b.ReportMetric(float64(peak[1]/peak[0]), "memory-ratio")
}
