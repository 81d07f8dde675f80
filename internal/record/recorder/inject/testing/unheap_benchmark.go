//go:build ignore

// This file is added to package testing. It ties the recorder's window to the
// benchmark timer.

package testing

import (
	"runtime"
	"time"
)

// An unheapRun is the benchmark being measured.
type unheapRun struct {
	b     *B
	outer *unheapRun
	timed bool // -test.benchtime is a duration, so testing picks the ops
	// goal is the ops to run. Unless it is pinned, it changes from round to round.
	goal             int
	pinned, extended bool

	inside bool // its function has been called, and has not returned

	began, roundBegan time.Time
	reset             time.Time // when the timer was
	now               unheapPoint
}

var (
	// unheapInBenchmarks tells benchmarks from calls of Benchmark in a test.
	unheapInBenchmarks bool
	unheapBench        *unheapRun
)

func unheapWantsBenchmark(parent *B, name string) bool {
	if parent.bstate == nil {
		return true // a call of Benchmark
	}
	if parent.level == 0 {
		unheapCount(name, parent.bstate.match)
	}
	name = unheapName(name)
	return unheapPlan.wants(name) && unheapCostWants(name)
}

func unheapBenchmarkBegin(b *B) {
	if !unheapInBenchmarks {
		return
	}
	runtime.UnheapKeepPools = unheapPlan.pools
	runtime.UnheapSwitch(runtime.UnheapClear)
	name := unheapName(b.name)
	runtime.UnheapEnter()
	runtime.UnheapBegin("benchmark", name, cpuList[0])
	r := &unheapRun{b: b, outer: unheapBench, goal: unheapPlan.ops[name], began: time.Now(), roundBegan: time.Now()}
	if r.goal == 0 && !unheapPlan.short {
		r.goal, r.timed = benchTime.n, benchTime.n == 0
	}
	r.pinned = r.goal > 0
	// With a duration, Loop asks stopOrScaleBLoop, and so us, when to stop.
	b.benchTime = durationOrCountFlag{d: max(benchTime.d, 1)}
	unheapBench = r
}

func unheapBenchmarkEnd(b *B) {
	r := unheapMeasuring(b)
	if r == nil {
		return
	}
	// A panic lets testing go on for a moment, which must not pass this benchmark
	// and blame the next. Only a bare Goexit outlasts the wait.
	if r.inside && !b.Failed() && !b.Skipped() {
		time.Sleep(10 * time.Second)
	}
	unheapBench = r.outer
	runtime.UnheapSwitch(runtime.UnheapStop)
	status := unheapStatus(&b.common)
	if status == "ok" && b.hasSub.Load() {
		status = "group"
	} else if status == "ok" {
		runtime.UnheapPace(int64(max(b.duration/time.Duration(max(b.N, 1)), time.Duration(r.now.perOp))))
		runtime.UnheapReport(b.N, b.netAllocs, b.netBytes)
	}
	runtime.UnheapEnd(status, unheapOutput(&b.common))
	runtime.UnheapLeave()
}

func unheapMeasuring(b *B) *unheapRun {
	if r := unheapBench; r != nil && r.b == b {
		return r
	}
	return nil
}

func unheapInside(b *B, inside bool) {
	if r := unheapMeasuring(b); r != nil {
		r.inside = inside
	}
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
		r.reset = time.Now()
	default:
		runtime.UnheapSwitch(runtime.UnheapClear)
		r.reset = time.Now()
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
