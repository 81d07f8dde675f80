package workload

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/result"
)

// RecordCalls runs the tests of a binary with hooks, for up to plan.Rounds rounds. For each test
// it returns the runs of one process, of which the first says whether the test passes.
func RecordCalls(ctx context.Context, bin Binary, opts Options, procs int, plan recorder.Plan) ([][]*Run, error) {
	const mostCrashes = 20
	opts.Env = []string{recorder.RecordCalls}
	tests, cut, err := recordRounds(ctx, bin, opts, procs, plan)
	for range mostCrashes {
		if len(cut) == 0 || err != nil {
			break
		}
		var again [][]*Run
		plan.Only, plan.Ops = true, cut
		again, cut, _ = recordRounds(ctx, bin, opts, procs, plan) // the first figures stand
		for _, runs := range again {
			// One that needs the tests before it fails now.
			i := slices.IndexFunc(tests, func(before []*Run) bool { return before[0].Name == runs[0].Name })
			if i >= 0 && runs[0].Status == result.OK && len(runs[0].Calls) > 0 && len(runs) >= len(tests[i]) {
				tests[i] = runs
			}
		}
	}
	return tests, cmp.Or(err, ctx.Err())
}

// recordRounds also returns the tests whose rounds were cut short by a crash of another, as may happen in a repeat.
func recordRounds(ctx context.Context, bin Binary, opts Options, procs int, plan recorder.Plan) (tests [][]*Run, cut map[string]int, err error) {
	s := &series{bin: bin, opts: opts, procs: procs, flags: []string{"-test.run=" + opts.Run}}
	err = s.run(ctx, plan)
	index := map[string]int{}
	for _, run := range s.runs {
		if _, seen := index[run.Name]; !seen {
			index[run.Name], tests = len(tests), append(tests, nil)
		}
		tests[index[run.Name]] = append(tests[index[run.Name]], run)
	}
	cut = map[string]int{}
	for _, run := range s.runs[:s.beforeCrash] {
		runs := tests[index[run.Name]]
		if last := runs[len(runs)-1]; last.Status == result.OK && len(last.Calls) > 0 && len(runs) < plan.Rounds && (len(runs) == 1 || last.Elapsed < time.Second/4) {
			cut[run.Name] = 0
		}
	}
	return tests, cut, err
}

// FollowCalls runs the plan's tests again and again, while the lives of one workload are followed. See
// recorder.FollowCalls for the setting. The run is nil if the tests made none of the workload's calls.
func FollowCalls(ctx context.Context, bin Binary, opts Options, procs int, plan recorder.Plan, setting string) (*Run, error) {
	opts.Env, opts.Verbose, opts.Started = []string{recorder.RecordCalls, setting}, nil, nil
	s := &series{bin: bin, opts: opts, procs: procs, flags: []string{"-test.run=" + opts.Run}, plan: plan, began: map[string]time.Time{}}
	_, err := s.process(ctx)
	if len(s.runs) == 0 {
		return nil, err
	}
	return s.runs[0], nil // the process may have failed since, as a test can when it is repeated
}

// patience returns how long to wait for a workload that begins. A test may hang when it is repeated.
func (s *series) patience(rec *recorder.Recording) time.Duration {
	if s.plan.Rounds > 0 && rec.Status == recorder.Running {
		if i := slices.IndexFunc(s.runs, func(r *Run) bool { return r.Name == rec.Name }); i >= 0 {
			return 5*time.Second + 10*s.runs[i].Elapsed
		}
	}
	return 1 << 62
}

// appendCalls adds a workload of calls or requests, once it is whole.
func appendCalls(calls []*Run, bin Binary, rec *recorder.Recording) []*Run {
	if w := rec.Window(); w != nil && w.Calls != nil {
		id := result.ID{Package: bin.Package.ID, Kind: rec.Kind, Name: rec.Name, Procs: rec.Procs}
		return append(calls, &Run{ID: id, Status: result.OK, Window: w})
	}
	return calls
}
