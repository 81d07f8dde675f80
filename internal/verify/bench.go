package verify

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"go/token"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// bench runs benchmarks of one package and GOMAXPROCS once, and adds the
// nanoseconds per op of each to times.
func (t timer) bench(ctx context.Context, bin workload.Binary, batch []result.ID, times samples) error {
	byName := map[string]result.ID{}
	var patterns []string
	for _, id := range batch {
		byName[id.Name] = id
		patterns = append(patterns, workload.Exactly(id.Name))
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(t.opts.Timeout, 10*time.Minute)*time.Duration(len(batch)))
	defer cancel()
	// With -test.v a result stays on one line, whatever the benchmark prints.
	cmd := bin.TestCommand(ctx, t.opts, batch[0].Procs,
		"-test.run=^$", "-test.v", "-test.bench="+strings.Join(patterns, "|"), "-test.benchtime="+t.each.String())
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	readTimes(stdout, batch[0].Procs, byName, times)
	if err := cmd.Wait(); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("the test binary failed: %w", err)
	}
	return nil
}

func readTimes(r io.Reader, procs int, byName map[string]result.ID, times samples) {
	// Each benchmark's name is printed alone as it starts.
	starts, repeat := map[string]int{}, 0
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadString('\n')
		if name := strings.TrimSpace(line); strings.HasPrefix(name, "Benchmark") && token.IsIdentifier(name) {
			repeat = starts[name]
			starts[name]++
		}
		if report, ok := workload.ParseReport(line); ok {
			if procs > 1 {
				report.Name = strings.TrimSuffix(report.Name, "-"+strconv.Itoa(procs))
			}
			if id, wanted := byName[result.Repeat(report.Name, repeat)]; wanted {
				times[id] = append(times[id], report.Ns)
			}
		}
		if err != nil {
			return
		}
	}
}
