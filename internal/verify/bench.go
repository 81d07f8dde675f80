package verify

import (
	"bufio"
	"context"
	"fmt"
	"go/token"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// resultLine is not anchored, since a benchmark may print half a line first.
var resultLine = regexp.MustCompile(`(Benchmark\S*)\s+\d+\s+([\d.]+) ns/op`)

// link returns a package and its plain test binary.
func (b *Built) link(ctx context.Context, path string) (*gotool.Package, string, error) {
	p := b.graph.Lookup(path)
	if !slices.Contains(b.good, p) || b.graph.TestMain(p) == nil {
		return nil, "", fmt.Errorf("the tests of %s were not built", path)
	}
	if b.binaries[path] == "" {
		binary, err := b.build.LinkTest(ctx, p, b.patterns)
		if err != nil {
			return nil, "", err
		}
		b.binaries[path] = binary
	}
	return p, b.binaries[path], nil
}

// bench runs benchmarks of one package and GOMAXPROCS once, and adds the
// nanoseconds per op of each to times.
func (b *Built) bench(ctx context.Context, batch []result.ID, opts TimeOptions, times samples) error {
	p, binary, err := b.link(ctx, batch[0].Package)
	if err != nil {
		return err
	}
	byName := map[string]result.ID{}
	var patterns []string
	for _, id := range batch {
		byName[id.Name] = id
		patterns = append(patterns, workload.Exactly(id.Name))
	}
	ctx, cancel := context.WithTimeout(ctx, opts.Timeout*time.Duration(len(batch)))
	defer cancel()
	run := workload.Options{Exec: opts.Exec, Args: opts.Args, Short: opts.Short}
	// With -test.v a result stays on one line, whatever the benchmark prints.
	cmd := workload.Binary{Tool: b.tool, Package: p, Path: binary}.TestCommand(ctx, run, batch[0].Procs,
		"-test.run=^$", "-test.v", "-test.bench="+strings.Join(patterns, "|"), "-test.benchtime="+opts.Each.String())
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
		if m := resultLine.FindStringSubmatch(line); m != nil {
			name := m[1]
			if procs > 1 {
				name = strings.TrimSuffix(name, "-"+strconv.Itoa(procs))
			}
			id, wanted := byName[result.Repeat(name, repeat)]
			if ns, err := strconv.ParseFloat(m[2], 64); wanted && err == nil {
				times[id] = append(times[id], ns)
			}
		}
		if err != nil {
			return
		}
	}
}
