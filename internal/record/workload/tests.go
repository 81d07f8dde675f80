package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/result"
)

// Record runs the tests and then the benchmarks of a recorded test binary. It
// returns the runs so far even with an error, which is a failure outside them.
func Record(ctx context.Context, bin Binary, opts Options, procs int, plan recorder.Plan) ([]*Run, error) {
	plan.Short, plan.Limit = opts.Benchtime == "", opts.Timeout
	// Each gets its own process, since a failed test would stop the benchmarks.
	var passes [][]string
	if opts.Run != "" {
		passes = append(passes, []string{"-test.run=" + opts.Run})
	}
	if opts.Bench != "" {
		passes = append(passes, []string{"-test.run=^$", "-test.bench=" + opts.Bench, "-test.benchtime=" + cmp.Or(opts.Benchtime, "1s")})
	}
	var runs []*Run
	for _, flags := range passes {
		s := &series{bin: bin, opts: opts, procs: procs, flags: flags}
		err := s.run(ctx, plan)
		if err == nil {
			err = s.repeatDisturbed(ctx, plan)
		}
		if runs = append(runs, s.runs...); err != nil {
			return runs, err
		}
	}
	return runs, nil
}

// A series is the processes that it takes to get through a binary's workloads.
// After a crash, the next one skips those that are done.
type series struct {
	bin   Binary
	opts  Options
	procs int
	flags []string

	plan    recorder.Plan
	runs    []*Run
	calls   []*Run // of the test that is running
	began   map[string]time.Time
	crashes int // since a workload last passed
	// beforeCrash counts the runs that ended before the last crash.
	beforeCrash int
}

func (s *series) run(ctx context.Context, plan recorder.Plan) error {
	s.plan, s.began = plan, map[string]time.Time{}
	s.plan.Ops = map[string]int{}
	maps.Copy(s.plan.Ops, plan.Ops)
	for {
		if again, err := s.process(ctx); !again || err != nil {
			return err
		}
	}
}

// repeatDisturbed measures each disturbed workload again, alone in a process.
// Leaving the other goroutine out would be wrong: it may be a worker that is
// started once and serves every workload.
func (s *series) repeatDisturbed(ctx context.Context, plan recorder.Plan) error {
	for _, run := range s.runs {
		if !run.Disturbed || run.Status != result.OK {
			continue
		}
		name := run.Name
		if run.Kind != result.Benchmark {
			name, _, _ = strings.Cut(name, "/")
		}
		alone, only := &series{bin: s.bin, opts: s.opts, procs: s.procs, flags: s.flags}, plan
		only.Only, only.Ops = true, map[string]int{name: plan.Ops[name]}
		// One that cannot run alone keeps its first figures, and stays marked.
		if _ = alone.run(ctx, only); ctx.Err() != nil {
			return ctx.Err()
		}
		for _, again := range alone.runs {
			if i := slices.IndexFunc(s.runs, func(r *Run) bool { return r.ID == again.ID }); i >= 0 && again.Status == result.OK && s.runs[i].Status == result.OK {
				s.runs[i] = again
			}
		}
	}
	return nil
}

func (s *series) process(outer context.Context) (again bool, err error) {
	ctx, cancel := context.WithCancelCause(outer)
	defer cancel(nil)
	flags := s.flags
	if s.opts.Verbose != nil {
		flags = append(slices.Clone(flags), "-test.v")
	}
	cmd := s.bin.TestCommand(ctx, s.opts, s.procs, flags...)
	setting, err := s.plan.Save(s.bin.scratchFile("plan"))
	if err != nil {
		return false, err
	}
	if cmd.Env = append(append(cmd.Env, setting), s.opts.Env...); len(s.opts.Lives) > 0 {
		cmd.Env = append(cmd.Env, recorder.FollowLives(s.opts.Lives))
	}
	output := keepOutput(cmd, s.opts.Verbose)

	limit := cmp.Or(s.opts.Timeout, 1<<62)
	clock := time.AfterFunc(limit, func() { cancel(timeoutError(limit)) })
	defer clock.Stop()
	before := len(s.runs)
	var reader *recorder.Reader
	var readErr error
	err = recorder.Connect(cmd, s.bin.scratchFile("report"), false, func() error { return s.bin.run(cmd) }, func(r *recorder.Reader) {
		reader, readErr = r, s.read(r, func(sooner time.Duration) { clock.Reset(min(limit, sooner)) })
	})
	if err != nil {
		return false, cmp.Or(outer.Err(), err)
	}
	if len(reader.Open()) > 0 {
		for _, dir := range reader.TempDirs {
			_ = os.RemoveAll(dir) // it had no chance to
		}
	}

	status, why := result.Failed, crash(output, cmd.ProcessState)
	if timeout, ok := errors.AsType[timeoutError](context.Cause(ctx)); ok {
		status, why = result.TimedOut, timeout.Error()
	}
	switch {
	case outer.Err() != nil:
		return false, outer.Err()
	case errors.Is(readErr, recorder.ErrSilent):
		return false, silent(cmd.ProcessState, why)
	case len(reader.Open()) > 0:
		s.crashed(reader.Open(), status, why)
		return true, nil
	case !errors.Is(readErr, io.EOF):
		return false, readErr
	case status == result.TimedOut, !cmd.ProcessState.Success() && !slices.ContainsFunc(s.runs[before:], failed):
		return false, cmp.Or(unknownFlag(output), fmt.Errorf("the test binary failed outside any workload (in init or TestMain?): %s", why))
	}
	return false, nil
}

func failed(r *Run) bool { return r.Status.IsFailure() }

// run fails only if the binary does not start. How it ended is in ProcessState.
func (b Binary) run(cmd *gotool.Cmd) error {
	if err := cmd.Start(); err != nil {
		return cannotStart(b, err)
	}
	_ = cmd.Wait()
	return nil
}

func cannotStart(bin Binary, err error) error {
	return fmt.Errorf("cannot start a binary for %s/%s (if that is not this machine, name an emulator with -exec): %w",
		bin.Tool.GOOS, bin.Tool.GOARCH, err)
}

func silent(state *os.ProcessState, why string) error {
	if !state.Success() {
		return fmt.Errorf("%w: %s", recorder.ErrSilent, why)
	}
	return fmt.Errorf("%w, so the binary that ran was not built with it, or -exec did not pass the environment on; check -exec, -toolexec and GOFLAGS, or try -recorder=stock", recorder.ErrSilent)
}

// read takes in a report until it ends.
func (s *series) read(reader *recorder.Reader, restartClock func(limit time.Duration)) error {
	for {
		rec, err := reader.Next()
		if err != nil {
			return err
		}
		if rec.Kind.IsCalls() && s.opts.Lives == nil {
			s.calls = appendCalls(s.calls, s.bin, rec)
			continue
		} else if rec.Kind != result.AllocsPerRun {
			restartClock(s.patience(rec))
		}
		if rec.Status != recorder.Running {
			s.ended(rec)
		} else if s.began[rec.Name] = time.Now(); s.opts.Started != nil {
			s.opts.Started(rec.Name)
		}
	}
}

func (s *series) ended(rec *recorder.Recording) {
	s.plan.Ops[rec.Name] = recorder.Skip
	run := &Run{
		ID: s.id(rec), Status: rec.Status, Error: logged(rec.Output),
		Window: rec.Window(), Elapsed: time.Since(s.began[rec.Name]), Disturbed: rec.Disturbed, Calls: s.calls,
	}
	s.calls = nil
	if s.plan.KeepPools && run.Kind == result.Benchmark && run.Window != nil {
		run.Window.PoolsKept = true
	}
	switch rec.Status {
	case recorder.Group:
		s.shareSetUp(run)
		return
	case result.OK:
		s.crashes = 0
	case result.Skipped:
		run.Window = nil
	case result.Failed:
		inside := func(r *Run) bool { return failed(r) && strings.HasPrefix(r.Name, rec.Name+"/") }
		if run.Kind == result.Benchmark && run.Error == "" && slices.ContainsFunc(s.runs, inside) {
			return // the sub-benchmark that failed speaks for itself
		}
		run.Error = cmp.Or(run.Error, "it failed")
	}
	s.runs = append(s.runs, run)
}

// shareSetUp adds to each sub-benchmark's time what their group took for itself,
// since none can run without that.
func (s *series) shareSetUp(group *Run) {
	members := slices.DeleteFunc(slices.Clone(s.runs), func(r *Run) bool { return !strings.HasPrefix(r.Name, group.Name+"/") })
	own := group.Elapsed
	for _, r := range members {
		own -= r.Elapsed
	}
	for _, r := range members {
		r.Elapsed += max(own, 0)
	}
}

// crashed blames the innermost workload, or the test around an AllocsPerRun.
func (s *series) crashed(open []*recorder.Recording, status result.Status, why string) {
	guilty := open[len(open)-1]
	// Sub-benchmarks with new names on each run would never be skipped.
	const patience = 20
	if s.crashes++; guilty.Kind == result.AllocsPerRun || s.crashes > patience {
		guilty = open[0]
	}
	s.plan.Ops[guilty.Name], s.calls, s.beforeCrash = recorder.Skip, nil, len(s.runs)
	s.runs = append(s.runs, &Run{ID: s.id(guilty), Status: status, Error: why})
}

func (s *series) id(rec *recorder.Recording) result.ID {
	return result.ID{Package: s.bin.Package.ID, Kind: rec.Kind, Name: rec.Name, Procs: rec.Procs}
}
