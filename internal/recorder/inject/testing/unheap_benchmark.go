//go:build ignore

// This file is added to package testing. It ties the recorder's window to the
// benchmark timer, and chooses how many ops to run.

package testing

import (
	"runtime"
	"time"
)

const (
	unheapUsualOps = 1000
	unheapMostOps  = 1_000_000
	unheapBudget   = 100 * time.Millisecond // for the last and longest run
	unheapSlowOp   = 5 * time.Second        // a slower op runs only once
)

// An unheapRun is the benchmark being measured.
type unheapRun struct {
	b     *B
	outer *unheapRun
	timed bool // -test.benchtime is a duration, so testing picks the ops
	ops   int  // the ops asked for, or 0 for a short run

	// The last checkpoint.
	n              int
	at             time.Time
	wall           time.Duration
	mallocs, bytes uint64
}

var (
	// unheapInBenchmarks tells benchmarks from calls of Benchmark in a test.
	unheapInBenchmarks bool
	unheapBench        *unheapRun
)

func unheapWantsBenchmark(name string) bool {
	return !unheapInBenchmarks || unheapPlan.wants(name)
}

func unheapBenchmarkBegin(b *B) {
	if !unheapInBenchmarks {
		return
	}
	runtime.UnheapKeepPools = unheapPlan.pools
	runtime.UnheapSwitch(runtime.UnheapClear)
	runtime.UnheapBegin("benchmark", b.name, cpuList[0])
	r := &unheapRun{b: b, outer: unheapBench, ops: unheapPlan.ops[b.name]}
	if r.ops == 0 && !unheapPlan.short {
		r.ops, r.timed = benchTime.n, benchTime.n == 0
	}
	// With a duration, Loop asks stopOrScaleBLoop, and so us, when to stop.
	b.benchTime = durationOrCountFlag{d: max(benchTime.d, 1)}
	unheapBench = r
}

func unheapBenchmarkEnd(b *B) {
	r := unheapMeasuring(b)
	if r == nil {
		return
	}
	unheapBench = r.outer
	runtime.UnheapSwitch(runtime.UnheapStop)
	status := unheapStatus(&b.common)
	if status == "ok" && b.hasSub.Load() {
		status = "group"
	} else if status == "ok" {
		runtime.UnheapReport(b.N, b.netAllocs, b.netBytes)
	}
	runtime.UnheapEnd(status, unheapOutput(&b.common))
}

func unheapMeasuring(b *B) *unheapRun {
	if r := unheapBench; r != nil && r.b == b {
		return r
	}
	return nil
}

// unheapTimer arms the ReadMemStats call that the timer is about to make.
func unheapTimer(b *B, action int) {
	if unheapMeasuring(b) != nil {
		runtime.UnheapArm(action)
	}
}

// unheapResetTimer runs after ResetTimer's own allocation.
func unheapResetTimer(b *B) {
	switch r := unheapMeasuring(b); {
	case r == nil:
	case b.timerOn:
		runtime.UnheapArm(runtime.UnheapClear | runtime.UnheapStart)
		r.at = time.Now()
	default:
		runtime.UnheapSwitch(runtime.UnheapClear)
		r.at = time.Now()
	}
}

// unheapBeforeRun takes a checkpoint of a run that testing is about to repeat
// with a larger b.N.
func unheapBeforeRun(b *B) {
	if r := unheapMeasuring(b); r != nil && r.timed && b.previousN > 0 {
		runtime.UnheapCheckpoint(b.previousN)
	}
}

// unheapLaunch runs a b.N benchmark after its first op.
func unheapLaunch(b *B) {
	r := unheapMeasuring(b)
	if r == nil || r.timed || b.loop.n != 0 {
		return
	}
	for n := r.next(1); n > 0 && !b.failed; n = r.next(n) {
		b.runN(n)
	}
	b.benchTime.n = 1 // launch takes this to mean that it is done
}

// unheapLoop decides whether a b.Loop benchmark goes on.
func unheapLoop(b *B) (more, decided bool) {
	r := unheapMeasuring(b)
	if r == nil {
		return false, false
	}
	if r.timed {
		runtime.UnheapCheckpoint(int(b.loop.n))
		return false, false
	}
	n := r.next(int(b.loop.n))
	b.loop.n = max(b.loop.n, uint64(n))
	return n > 0, true
}

// next takes a checkpoint after n ops, and returns the ops to go on to, or 0.
// It runs inside the window of a b.Loop benchmark, so it must not allocate.
func (r *unheapRun) next(n int) int {
	wall := time.Since(r.at)
	mallocs, bytes := runtime.UnheapCheckpoint(n)
	// Time outside the timer counts too, but only if it grows with n.
	perOp := r.b.Elapsed() / time.Duration(n)
	if r.n > 0 {
		perOp = max(perOp, (wall-r.wall)/time.Duration(n-r.n))
	}
	diluted := r.n == 0 || unheapDiluted(r.n, n, r.mallocs, mallocs, 0.02) && unheapDiluted(r.n, n, r.bytes, bytes, 0.5)
	r.n, r.wall, r.mallocs, r.bytes = n, wall, mallocs, bytes

	switch {
	case r.ops > 0 && n >= r.ops:
		return 0
	case r.ops > 0 && n < r.ops/10:
		return r.ops / 10
	case r.ops > 0:
		return r.ops
	case n >= unheapMostOps, n >= unheapUsualOps && diluted:
		return 0
	}
	// Round numbers make round figures: one op in ten reads 0.1.
	best, budget := 0, unheapBudget
	if !diluted {
		budget *= 4
	}
	for scale := 1; scale <= unheapMostOps; scale *= 10 {
		for _, step := range [...]int{scale, 2 * scale, 5 * scale} {
			overshoots := n < unheapUsualOps && step > unheapUsualOps
			if step > n && step <= 10*n && step <= unheapMostOps && !overshoots && perOp <= budget/time.Duration(step) {
				best = step
			}
		}
	}
	if best == 0 && n == 1 && perOp < unheapSlowOp {
		return 2 // it takes two runs to tell set-up from steady state
	}
	return best
}

// unheapDiluted reports whether n2 ops are enough for one-time costs to add
// no more than slack, or one percent, to the per-op figure.
func unheapDiluted(n1, n2 int, total1, total2 uint64, slack float64) bool {
	perOp := max(0, (float64(total2)-float64(total1))/float64(n2-n1))
	once := float64(total2) - perOp*float64(n2)
	return once/float64(n2) <= max(slack, min(perOp/100, 20*slack))
}
