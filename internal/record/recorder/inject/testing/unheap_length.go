//go:build ignore

// This file is added to package testing. It chooses how many ops a benchmark
// runs; docs/recorder.md has the reasons. It may run inside the window of a
// b.Loop benchmark, so it must not allocate.

package testing

import (
	"math"
	"runtime"
	"time"
)

const (
	// A short run is enough for figures that have settled. The top-level benchmarks
	// share unheapShortRuns, and a sub-benchmark is taken for one of many.
	unheapShortRuns      = 3 * time.Second
	unheapSubBenchmarks  = 16
	unheapShortRun       = 25 * time.Millisecond
	unheapShortRunMinOps = 10_000
	unheapShortRunMaxOps = 2_000_000
	// Rounded up, a long run is about as long as that of go test.
	unheapLongRun       = 800 * time.Millisecond
	unheapLongRunMaxOps = 100_000_000
	unheapSlowOp        = 5 * time.Second // a slower op runs only once
)

// unheapBenchmarks counts the top-level benchmarks that -test.bench matches.
var unheapBenchmarks int

// An unheapPoint is a benchmark at a checkpoint.
type unheapPoint struct {
	n     float64
	perOp float64 // in nanoseconds
	// wall is the time since the timer was reset, whether it ran or not.
	wall           time.Duration
	mallocs, bytes float64
	live           float64 // the bytes that survive a collection, or 0 if unknown
}

// fit returns how many ops take the given time.
func (p *unheapPoint) fit(d time.Duration) float64 { return float64(d) / max(p.perOp, 0.1) }

// unheapOtherNext, if it is set, takes the place of next.
var unheapOtherNext func(r *unheapRun, n int) int

// next takes a checkpoint after n ops, and returns the ops to go on to, or 0.
func (r *unheapRun) next(n int) int {
	if unheapOtherNext != nil {
		return unheapOtherNext(r, n)
	}
	before, round := r.now, time.Since(r.roundBegan)
	now := &r.now
	*now = unheapPoint{n: float64(n), perOp: float64(r.b.Elapsed()) / float64(n), wall: time.Since(r.reset)}
	if before.n > 0 {
		// Time outside the timer counts too, but only if it grows with n.
		now.perOp = max(now.perOp, float64(now.wall-before.wall)/(now.n-before.n))
	}
	mallocs, bytes := runtime.UnheapCheckpoint(n)
	now.mallocs, now.bytes = float64(mallocs), float64(bytes)

	if !r.pinned {
		// The next round number after the goal would show nothing new.
		if goal := r.choose(&before); n != r.goal || goal >= 3*n {
			r.goal = goal
		}
	}
	if n >= r.goal {
		// A gate's runs must repeat, so only its last check may go beyond them.
		mayGoOn := unheapPlan.short && (unheapPlan.recheck || !r.pinned && !unheapPlan.gate)
		if !mayGoOn || r.extended || !now.warming(&before) {
			return 0
		}
		r.goal, r.pinned, r.extended = unheapNextRound(n), true, true
	}
	// Every way to a number of ops leads over the same powers of ten, so that a
	// benchmark which keeps state from round to round repeats its figures.
	next := 10
	for next <= n && next <= r.goal/10 {
		next *= 10
	}
	if next <= n || next > r.goal/2 {
		next = r.goal
	}
	// Unless the user gave the number, fewer ops are better than a timeout.
	if limit := unheapPlan.limit; unheapPlan.short && limit > 0 && n > 1 {
		if most := now.n + now.fit(limit/4*3-time.Since(r.began)-round); float64(next) > most {
			if next = unheapRoundDown(most); next < 2*n {
				return 0
			}
			r.goal, r.pinned, r.extended = next, true, true
		}
	}
	r.roundBegan = time.Now()
	return next
}

// warming reports whether the allocations grow, but ever more slowly, as when a
// cache is about to be full, and there is time for another round to tell.
func (p *unheapPoint) warming(before *unheapPoint) bool {
	rate := p.mallocs / p.n
	return before.n >= 10 && rate > 0.005 && p.mallocs > 1.2*before.mallocs && rate < 0.8*before.mallocs/before.n &&
		p.fit(5*time.Second) >= 2*p.n
}

// choose returns the ops to aim for, going by the last two checkpoints.
func (r *unheapRun) choose(before *unheapPoint) int {
	now := &r.now
	if now.fit(unheapSlowOp) <= 1 {
		return 1
	}
	// It takes two rounds to tell set-up from the steady state, and twice the ops
	// between two rare events to see that they recur.
	patience, ample := time.Second, 100.0
	share := unheapShortRuns / time.Duration(max(unheapBenchmarks, 1))
	if r.b.level > 1 {
		share /= unheapSubBenchmarks
	}
	if unheapPlan.gate {
		// A gate must also see what the code may do after a change.
		patience, ample, share = 10*time.Second, 200, 3*unheapLongRun
	}
	if before.n >= 10 && unheapMoved(before.bytes/before.n, now.bytes/now.n, 0.25, 64) {
		ample = 1000
	}
	long := max(2, unheapRoundUp(min(now.fit(unheapLongRun), unheapLongRunMaxOps)), unheapRoundDown(min(now.fit(patience), ample)))
	if now.fit(4*patience) >= 20 {
		long = max(long, 20)
	}
	short := max(unheapShortRunMinOps, unheapRoundDown(min(now.fit(max(share, unheapShortRun)), unheapShortRunMaxOps)))
	if short < long && r.settled(before) {
		return short
	}
	return long
}

// settled reports whether every op seems to do the same, so that a longer run
// would give the same figures.
func (r *unheapRun) settled(before *unheapPoint) bool {
	now := &r.now
	if now.n < unheapShortRunMinOps/10 {
		return false
	}
	allocs := now.mallocs / now.n
	if allocs >= 0.5 {
		now.live = r.liveBytes()
	}
	// The slack is for one-time costs, which weigh more in the earlier round.
	slack := now.n / before.n
	return math.Abs(allocs-math.Round(allocs)) <= 0.01 &&
		!unheapMoved(before.mallocs/before.n, allocs, 0.01, 0.002*slack) &&
		!unheapMoved(before.bytes/before.n, now.bytes/now.n, 0.01, 0.5*slack) &&
		// What is kept may fill a cache, which allocates no more once it is full.
		(before.live == 0 || now.live-before.live < 2*now.n)
}

func unheapMoved(from, to, share, slack float64) bool {
	return math.Abs(to-from) > max(share*to, slack)
}

// liveBytes takes no time, as far as the benchmark's figures go.
func (r *unheapRun) liveBytes() float64 {
	if r.b.timerOn {
		r.b.StopTimer()
		defer r.b.StartTimer()
	}
	start := time.Now()
	live := runtime.UnheapLiveBytes()
	r.reset = r.reset.Add(time.Since(start))
	return float64(live)
}

// unheapRoundDown returns 1, 2 or 5 times a power of ten. Round numbers make
// round figures: one op in ten reads 0.1.
func unheapRoundDown(ops float64) int {
	n := 1
	for float64(unheapNextRound(n)) <= ops {
		n = unheapNextRound(n)
	}
	return n
}

func unheapRoundUp(ops float64) int {
	n := unheapRoundDown(ops)
	if float64(n) < ops {
		return unheapNextRound(n)
	}
	return n
}

func unheapNextRound(n int) int {
	lead := n
	for lead >= 10 {
		lead /= 10
	}
	if lead == 2 {
		return n / 2 * 5
	}
	return 2 * n
}
