//go:build unix

package speed

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/recorder"
)

// BenchmarkRecorder compares a plain test binary's time per op with that of the
// binary that counts, and with that under the stock profile of every allocation.
// Many short runs take turns, so that each kind meets a quiet moment.
func BenchmarkRecorder(b *testing.B) {
	const turns = 20
	unheap := buildUnheap(b)
	for _, w := range []struct{ name, pkg, bench, ops string }{
		{"loop", "./" + loop, "Itoa", "1000000x"},
		{"lesson", "../../examples/digest", "Naive", "10x"},
		{"parser", "go/parser", "Parse", "40x"},
		{"xml", "encoding/xml", "Unmarshal", "500x"},
		{"template", "text/template/parse", "ParseLarge", "4x"},
	} {
		b.Run(w.name, func(b *testing.B) {
			dir := w.pkg
			if !strings.HasPrefix(dir, ".") {
				dir = strings.TrimSpace(execute(b, ".", "go", "list", "-f={{.Dir}}", w.pkg).output)
			}
			bench, temp := "^Benchmark"+w.bench+"$", b.TempDir()
			plainBinary, recordedBinary := filepath.Join(temp, "plain"), keepBinary(b, dir, unheap, bench)
			execute(b, dir, "go", "test", "-c", "-o", plainBinary)
			args := []string{"-test.run=^$", "-test.bench=" + bench, "-test.benchtime=" + w.ops}
			profiling := append([]string{"-test.memprofilerate=1", "-test.memprofile=" + filepath.Join(temp, "heap")}, args...)

			var plain, recorded, stock best
			for b.Loop() {
				for range turns {
					plain.add(execute(b, dir, plainBinary, args...).metric(b, "ns/op"))
					recorded.add(record(b, dir, recordedBinary, args).metric(b, "ns/op"))
				}
				stock.add(execute(b, dir, plainBinary, profiling...).metric(b, "ns/op"))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(plain), "plain-ns")
			b.ReportMetric(float64(recorded/plain), "recorder/plain")
			b.ReportMetric(float64(stock/plain), "memprofile/plain")
		})
	}
}

// keepBinary returns a copy of the binary that unheap counts with.
func keepBinary(b *testing.B, dir, unheap, bench string) string {
	binary := filepath.Join(b.TempDir(), "recorded")
	script := binary + ".sh"
	if err := os.WriteFile(script, []byte(`cp "$1" "${0%.sh}" && exec "$@"`), 0o600); err != nil {
		b.Fatal(err)
	}
	execute(b, dir, unheap, "-lifetimes=false", "-branches=false", "-bench", bench, "-benchtime=1x", "-exec", gotool.JoinCommand([]string{"sh", script}))
	return binary
}

// record runs such a binary as unheap does, and fails unless the recorder counted.
func record(b *testing.B, dir, binary string, args []string) run {
	plan, err := recorder.Plan{}.Save(binary + ".plan")
	if err != nil {
		b.Fatal(err)
	}
	var out strings.Builder
	cmd := gotool.Command(b.Context(), binary, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out, &out
	cmd.Env = append(cmd.Environ(), plan)
	counted := false
	err = recorder.Connect(cmd, binary+".report", false, cmd.Run, func(r *recorder.Reader) {
		for rec, err := r.Next(); err == nil; rec, err = r.Next() {
			w := rec.Window()
			counted = counted || w != nil && len(w.Stacks) > 0
		}
	})
	if err != nil || !counted {
		b.Fatalf("%s counted nothing: %v\n%s", binary, err, out.String())
	}
	return run{output: out.String()}
}
