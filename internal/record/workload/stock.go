package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// RecordStock is Record for a binary without the recorder. It uses the stock
// heap profile, which misses most tiny objects and ignores the timer.
func RecordStock(ctx context.Context, bin Binary, opts Options, procs int, plan recorder.Plan) ([]*Run, error) {
	s := &stock{bin: bin, opts: opts, procs: cmp.Or(procs, runtime.GOMAXPROCS(0)), plan: plan}
	for _, kind := range []struct {
		kind            result.Kind
		prefix, pattern string
		measure         func(ctx context.Context, name, below string)
	}{{result.Test, "Test", opts.Run, s.test}, {result.Benchmark, "Benchmark", opts.Bench, s.benchmarks}} {
		if kind.pattern == "" {
			continue
		}
		top, below, _ := strings.Cut(kind.pattern, "/")
		list, err := s.execute(ctx, "-test.list="+cmp.Or(top, "."))
		if err != nil {
			return s.runs, cmp.Or(ctx.Err(), err)
		}
		names := slices.DeleteFunc(strings.Fields(list), func(name string) bool { return !strings.HasPrefix(name, kind.prefix) })
		for i, name := range names {
			switch {
			case ctx.Err() != nil, slices.Contains(names[:i], name):
			case slices.Contains(names[i+1:], name):
				s.measure(kind.kind, name, func() (*sample.Window, error) {
					return nil, errors.New("two functions have this name, and the stock recorder cannot tell them apart; rename one")
				})
			default:
				kind.measure(ctx, name, below)
			}
		}
	}
	return s.runs, ctx.Err()
}

type stock struct {
	bin   Binary
	opts  Options
	procs int
	plan  recorder.Plan
	runs  []*Run
}

// execute runs the binary, and returns its output, even if it failed.
func (s *stock) execute(ctx context.Context, flags ...string) (string, error) {
	limit := cmp.Or(s.opts.Timeout, 1<<62)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := s.bin.TestCommand(ctx, s.opts, s.procs, flags...)
	output := keepOutput(cmd, nil)
	switch err := s.bin.run(cmd); {
	case err != nil:
		return "", err
	case ctx.Err() != nil:
		return output.String(), timeoutError(limit)
	case unknownFlag(output) != nil:
		return "", unknownFlag(output)
	case !cmd.ProcessState.Success():
		return output.String(), errors.New(crash(output, cmd.ProcessState))
	}
	return output.String(), nil
}

func (s *stock) profile(ctx context.Context, flags ...string) (*profile.Profile, string, error) {
	file := s.bin.scratchFile("heap.pb.gz")
	output, err := s.execute(ctx, append(flags, "-test.memprofilerate=1", "-test.memprofile="+file)...)
	if err != nil {
		return nil, "", err
	}
	p, err := readProfile(file)
	return p, output, err
}

var errSkipped = errors.New("the benchmark printed no result")

func (s *stock) measure(kind result.Kind, name string, measure func() (*sample.Window, error)) {
	if !s.plan.Wants(name) {
		return
	}
	if s.opts.Started != nil {
		s.opts.Started(name)
	}
	window, err := measure()
	run := &Run{ID: result.ID{Package: s.bin.Package.ID, Kind: kind, Name: name, Procs: s.procs}, Status: result.OK, Window: window}
	switch {
	case errors.Is(err, errSkipped):
		run.Status = result.Skipped
	case errors.As(err, new(timeoutError)):
		run.Status, run.Error = result.TimedOut, err.Error()
	case err != nil:
		run.Status, run.Error = result.Failed, err.Error()
	}
	s.runs = append(s.runs, run)
}

func (s *stock) test(ctx context.Context, name, below string) {
	s.measure(result.Test, name, func() (*sample.Window, error) {
		p, _, err := s.profile(ctx, "-test.run="+Exactly(name)+"/"+below)
		if err != nil {
			return nil, err
		}
		return profiled(p, &sample.Window{N: 1}, "runtime.main")
	})
}

// benchmarks finds the sub-benchmarks by running each once.
func (s *stock) benchmarks(ctx context.Context, top, below string) {
	output, _ := s.execute(ctx, "-test.run=^$", "-test.v", "-test.benchtime=1x", "-test.bench="+strings.TrimSuffix(Exactly(top)+"/"+below, "/"))
	names := []string{top}
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, top+"/") && !strings.ContainsAny(line, " \t") {
			names = append(names, line)
		}
	}
	for i, name := range names {
		if i+1 == len(names) || !strings.HasPrefix(names[i+1], name+"/") {
			s.measure(result.Benchmark, name, func() (*sample.Window, error) { return s.benchmark(ctx, name) })
		}
	}
}

// benchmark takes a run of n ops from one of 2n, which cancels the set-up.
func (s *stock) benchmark(ctx context.Context, name string) (*sample.Window, error) {
	var report Report
	run := func(n int) (*profile.Profile, error) {
		p, output, err := s.profile(ctx, "-test.run=^$", "-test.benchmem", "-test.bench="+Exactly(name), fmt.Sprintf("-test.benchtime=%dx", n))
		var found bool
		if report, found = lastReport(output); !found && err == nil {
			err = errSkipped
		}
		return p, err
	}
	n := s.plan.Ops[name]
	if count, isCount := strings.CutSuffix(s.opts.Benchtime, "x"); n == 0 && isCount {
		n, _ = strconv.Atoi(count) // the flag was checked
	}
	if n == 0 {
		if _, err := run(1); err != nil {
			return nil, err
		}
		for n = 1000; n > 2 && float64(n)*report.Ns > 2e8; {
			n = max(n/10, 2)
		}
	}
	// With 1x a benchmark function is called once, and otherwise twice.
	base := max(n, 2)
	short, err := run(base)
	if err != nil {
		return nil, err
	}
	long, err := run(base + n)
	if err != nil {
		return nil, err
	}
	short.Scale(-1)
	difference, err := profile.Merge([]*profile.Profile{long, short})
	if err != nil {
		return nil, err
	}
	counted := &sample.Totals{Allocs: int64(report.Allocs) * int64(n), Bytes: int64(report.Bytes) * int64(n)}
	return profiled(difference, &sample.Window{N: n, Counted: counted}, "runtime.main")
}

// Exactly returns the pattern for -test.run or -test.bench that matches one name.
func Exactly(name string) string {
	parts := strings.Split(result.TestingName(name), "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	return strings.Join(parts, "/")
}

// profiled fills the window with the stacks that do not pass through harness.
func profiled(p *profile.Profile, w *sample.Window, harness string) (*sample.Window, error) {
	stacks, err := sample.FromProfile(p, "alloc")
	if err != nil {
		return nil, err
	}
	w.Stacks = slices.DeleteFunc(stacks, func(s *sample.Stack) bool {
		return slices.ContainsFunc(s.Frames, func(f *sample.Frame) bool { return f.Function == harness })
	})
	return w, nil
}

func readProfile(file string) (*profile.Profile, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return profile.ParseData(data)
}

// RecordStockProgram is RecordProgram for a program built with
// recorder.PatchMain, which reports only if its main function returns.
func RecordStockProgram(bin Binary, launch Launch) (*Run, error) {
	file := bin.scratchFile("heap.pb.gz")
	cmd := launch.command(bin)
	cmd.Env = append(cmd.Env, recorder.ProfileSetting+file)
	run, err := launch.supervise(bin, cmd)
	if err != nil {
		return nil, err
	}
	if p, err := readProfile(file); err == nil {
		run.Window, _ = profiled(p, &sample.Window{N: 1}, recorder.ProfileWriter) // Go's own profile has both columns
	} else if run.Status == result.OK {
		run.Status, run.Error = result.Failed, "the stock recorder reports only when main returns or panics, and this program ended in another way"
	}
	return run, nil
}
