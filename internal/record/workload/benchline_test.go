package workload

import "testing"

func TestParseReport(t *testing.T) {
	for line, want := range map[string]Report{
		"BenchmarkA/b-2   \t     100\t        12.50 ns/op\n":                                {"BenchmarkA/b-2", 12.5, 0, 0},
		"half\ta lineBenchmarkA/Benchmark\t1000000000\t 0.25 ns/op\r\n":                     {"BenchmarkA/Benchmark", 0.25, 0, 0},
		"      10\t 3 ns/op\t 1.50 MB/s\t 7.000 hits/op\t      48 B/op\t       2 allocs/op": {"", 3, 48, 2},
		"BenchmarkA\n":             {},
		"it took 5 ns/op\n":        {},
		"BenchmarkA\t1\tx ns/op\n": {},
	} {
		if got, ok := ParseReport(line); got != want || ok != (want != Report{}) {
			t.Errorf("%q: got %+v, %v", line, got, ok)
		}
	}
}
