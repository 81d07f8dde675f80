package verify

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"golang.org/x/perf/benchmath"

	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

const (
	rounds    = 10
	batchSize = 6 // benchmarks per process, so that the two versions run close in time

	// One run lasts between these bounds, so that all of them take about usualTotal.
	shortestRun = 10 * time.Millisecond
	longestRun  = 50 * time.Millisecond
	usualTotal  = 20 * time.Second
	// batchTimeout ends the rounds of a batch whose ops take seconds.
	batchTimeout = 30 * time.Second

	// Many benchmarks are compared at once, so the usual 0.05 would cry wolf.
	alpha = 0.01
	// Code that merely moves in memory changes its time by about this much.
	smallestChange = 0.03
)

// TimeOptions tune a comparison of time. The zero value is ready to use.
type TimeOptions struct {
	// Each is the length of one run of one benchmark. Zero picks a short one.
	Each time.Duration
	// Progress, if set, is told how many benchmarks have been timed.
	Progress func(done, total int)
}

// Timings holds the comparison of each benchmark that could be timed.
type Timings map[result.ID]*result.Timing

// samples holds nanoseconds per op, one figure per run.
type samples map[result.ID][]float64

// Time runs the benchmarks among ids in both versions by turns, and compares
// their times. A difference counts only if a second set of runs shows it too.
// The only error is ctx's.
func (v *Verifier) Time(ctx context.Context, before, after *Version, ids []result.ID, opts TimeOptions) (Timings, error) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id result.ID) bool { return id.Kind != result.Benchmark })
	share := usualTotal / time.Duration(2*rounds*max(len(ids), 1))
	t := timer{[2]*Version{before, after}, v.Options, cmp.Or(opts.Each, min(max(share, shortestRun), longestRun))}
	timings := Timings{}
	done := 0
	for _, batch := range batches(ids) {
		if opts.Progress != nil {
			opts.Progress(done, len(ids))
		}
		if err := t.compare(ctx, batch, timings); ctx.Err() != nil {
			return timings, ctx.Err()
		} else if err != nil {
			v.Warn("could not time every benchmark of %s: %v", batch[0].Package, err)
		}
		done += len(batch)
	}
	return timings, nil
}

// batches groups the benchmarks that one process can run.
func batches(ids []result.ID) [][]result.ID {
	order := func(a, b result.ID) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Procs, b.Procs))
	}
	slices.SortStableFunc(ids, order)
	var all [][]result.ID
	for _, id := range ids {
		if n := len(all); n > 0 && len(all[n-1]) < batchSize && order(all[n-1][0], id) == 0 {
			all[n-1] = append(all[n-1], id)
		} else {
			all = append(all, []result.ID{id})
		}
	}
	return all
}

// A timer runs the benchmarks of two versions by turns.
type timer struct {
	sides [2]*Version
	opts  workload.Options
	each  time.Duration
}

func (t timer) compare(ctx context.Context, batch []result.ID, into Timings) error {
	first, err := t.run(ctx, batch)
	if err != nil {
		return err
	}
	var changed []result.ID
	for _, id := range batch {
		switch timing := compareTimes(first[0][id], first[1][id]); {
		case timing == nil:
		case timing.Trend == result.Unclear:
			into[id] = timing
		default:
			changed = append(changed, id)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	second, err := t.run(ctx, changed)
	if err != nil {
		return err
	}
	for _, id := range changed {
		timing := compareTimes(slices.Concat(first[0][id], second[0][id]), slices.Concat(first[1][id], second[1][id]))
		// The second set tests one stated claim, so the usual level will do.
		if again := compareTimes(second[0][id], second[1][id]); again == nil || again.P > benchmath.DefaultThresholds.CompareAlpha || again.Change()*timing.Change() <= 0 {
			timing.Trend = result.Unclear
		}
		into[id] = timing
	}
	return nil
}

func (t timer) run(ctx context.Context, batch []result.ID) ([2]samples, error) {
	times := [2]samples{{}, {}}
	var binaries [2]workload.Binary
	for i, side := range t.sides {
		var err error
		if binaries[i], err = side.link(ctx, batch[0].Package); err != nil {
			return times, err
		}
	}
	limit := max(batchTimeout, 8*rounds*t.each*time.Duration(len(batch)))
	for round, start := 0, time.Now(); round < rounds && time.Since(start) < limit; round++ {
		// The order alternates, so that a drift in speed favours neither.
		for _, side := range [2]int{round % 2, 1 - round%2} {
			if err := t.bench(ctx, binaries[side], batch, times[side]); err != nil {
				return times, err
			}
		}
	}
	return times, nil
}

// compareTimes compares two sets of times. It returns nil if one is empty.
func compareTimes(before, after []float64) *result.Timing {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	thresholds := &benchmath.Thresholds{CompareAlpha: alpha}
	a, b := benchmath.NewSample(before, thresholds), benchmath.NewSample(after, thresholds)
	t := &result.Timing{
		Before: benchmath.AssumeNothing.Summary(a, 0.95).Center,
		After:  benchmath.AssumeNothing.Summary(b, 0.95).Center,
		Runs:   min(len(before), len(after)),
		P:      benchmath.AssumeNothing.Compare(a, b).P,
		Trend:  result.Unclear,
	}
	switch {
	case t.P >= alpha || math.Abs(t.Change()) < smallestChange:
	case t.After < t.Before:
		t.Trend = result.Faster
	default:
		t.Trend = result.Slower
	}
	return t
}
