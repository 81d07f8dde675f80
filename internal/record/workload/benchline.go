package workload

import (
	"strings"

	"golang.org/x/perf/benchfmt"
)

// A Report is the figures per op that package testing prints for a benchmark.
type Report struct {
	// Name ends in the GOMAXPROCS, if that is not 1. It is sure to be on the line
	// only under -test.v: otherwise it comes before all that the benchmark prints.
	Name              string
	Ns, Bytes, Allocs float64
}

// ParseReport reads a line of a test binary's output, if it is a benchmark's result.
func ParseReport(line string) (r Report, ok bool) {
	// A benchmark may print half a line first, so the time is what marks a result.
	// The columns are the name, the ops, the time, and the other figures.
	head, _, found := strings.Cut(line, " ns/op")
	tab := strings.LastIndexByte(head, '\t')
	if !found || tab < 0 {
		return r, false
	}
	reader := benchfmt.NewReader(strings.NewReader("Benchmark 1"+line[tab:]), "")
	if !reader.Scan() {
		return r, false
	}
	parsed, ok := reader.Result().(*benchfmt.Result)
	if !ok {
		return r, false
	}
	if words := strings.Fields(head[:tab]); len(words) > 1 {
		name := words[len(words)-2]
		r.Name = name[max(strings.Index(name, "Benchmark"), 0):]
	}
	r.Ns = parsed.Values[0].OrigValue // Value is in seconds
	r.Bytes, _ = parsed.Value("B/op")
	r.Allocs, _ = parsed.Value("allocs/op")
	return r, true
}

// lastReport returns the result of the one benchmark that a binary ran.
func lastReport(output string) (last Report, found bool) {
	for line := range strings.Lines(output) {
		if r, ok := ParseReport(line); ok {
			last, found = r, true
		}
	}
	return last, found
}
