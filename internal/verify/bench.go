package verify

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/workload"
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
	printed := map[string]result.ID{}
	var patterns []string
	for _, id := range batch {
		printed[printedName(id)] = id
		patterns = append(patterns, "^"+strings.ReplaceAll(regexp.QuoteMeta(id.Name), "/", "$/^")+"$")
	}
	ctx, cancel := context.WithTimeout(ctx, opts.Timeout*time.Duration(len(batch)))
	defer cancel()
	run := workload.Options{Exec: opts.Exec, Args: opts.Args, Short: opts.Short}
	if len(run.Exec) == 0 {
		run.Exec = gotool.SplitCommand(b.tool.Flags.Value("exec"))
	}
	// With -test.v a result stays on one line, whatever the benchmark prints.
	cmd, err := workload.Binary{Tool: b.tool, Package: p, Path: binary}.TestCommand(ctx, run, batch[0].Procs,
		"-test.run=^$", "-test.v", "-test.bench="+strings.Join(patterns, "|"), "-test.benchtime="+opts.Each.String())
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	readTimes(stdout, printed, times)
	if err := cmd.Wait(); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("the test binary failed: %w", err)
	}
	return nil
}

func printedName(id result.ID) string {
	if id.Procs == 1 {
		return id.Name
	}
	return id.Name + "-" + strconv.Itoa(id.Procs)
}

func readTimes(r io.Reader, printed map[string]result.ID, times samples) {
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadBytes('\n')
		if m := resultLine.FindSubmatch(line); m != nil {
			id, wanted := printed[string(m[1])]
			if ns, err := strconv.ParseFloat(string(m[2]), 64); wanted && err == nil {
				times[id] = append(times[id], ns)
			}
		}
		if err != nil {
			return
		}
	}
}
