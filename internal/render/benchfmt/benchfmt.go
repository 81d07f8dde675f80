// Package benchfmt writes a result in the Go benchmark format, for benchstat.
package benchfmt

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/unheap/unheap/internal/result"
)

// Result writes one line for each workload that passed. The format has only
// benchmarks, so a test TestX is written as BenchmarkTestX.
func Result(w io.Writer, r *result.Result) error {
	out := benchfmt.NewWriter(w)
	for _, workload := range r.Workloads {
		if workload.Status != result.OK || workload.N == 0 {
			continue
		}
		line := &benchfmt.Result{
			Name: benchfmt.Name(name(workload)), Iters: workload.N,
			Values: []benchfmt.Value{{Value: workload.BytesPerOp, Unit: "B/op"}, {Value: workload.AllocsPerOp, Unit: "allocs/op"}},
		}
		line.Values = slices.DeleteFunc(line.Values, func(v benchfmt.Value) bool {
			return v.Unit == "B/op" && workload.Lacks(result.Bytes) || v.Unit == "allocs/op" && workload.Lacks(result.Counts)
		})
		if cost := workload.Cost; cost != nil {
			line.Iters = cost.N
			line.Values = slices.Insert(line.Values, 0, benchfmt.Value{Value: cost.NsPerOp, Unit: "ns/op"})
		}
		for _, setting := range [][2]string{{"goos", r.GOOS}, {"goarch", r.GOARCH}, {"pkg", workload.Package}} {
			line.Config = append(line.Config, benchfmt.Config{Key: setting[0], Value: []byte(word(setting[1])), File: true})
		}
		if err := out.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// name returns what follows "Benchmark", with GOMAXPROCS as go test writes it.
func name(w *result.Workload) string {
	name := word(w.Name)
	if w.Kind == result.Benchmark {
		name = strings.TrimPrefix(name, "Benchmark")
	} else if w.Kind.IsCalls() {
		name = "Op/" + name
	} else if w.Kind != result.Test && w.Kind != result.AllocsPerRun {
		name = "Program/" + name
	}
	// Without a suffix, a name that ends in -1 would be read as having one.
	digits := strings.TrimRight(name, "0123456789")
	if w.Procs > 1 || digits != name && strings.HasSuffix(digits, "-") {
		name += fmt.Sprint("-", max(w.Procs, 1))
	}
	return name
}

func word(text string) string { return strings.Join(strings.Fields(text), "_") }
