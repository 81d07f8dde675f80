//go:build ignore

// This file is added to package testing. It makes a workload of each
// top-level test, with its subtests, and of each AllocsPerRun call.

package testing

import (
	"runtime"
	"strconv"
	"sync/atomic"
	"time"
)

var (
	unheapTest    atomic.Pointer[common] // the top-level test being measured
	unheapSubtest atomic.Pointer[common] // the test or subtest that is running

	unheapInAllocsPerRun atomic.Bool
	unheapAllocsCalls    = map[string]int{}
)

func unheapIsTopLevel(t *T, level int) bool {
	return unheapPlan.active && unheapPlan.rounds == 0 && !unheapInBenchmarks && t.level == level && unheapTest.Load() == nil
}

func unheapWantsTest(parent *T, name string) bool {
	if !unheapIsTopLevel(parent, 0) {
		return true
	}
	unheapCount(name, parent.tstate.match)
	return unheapPlan.wants(unheapName(name))
}

func unheapTestBegin(t *T) {
	if unheapIsTopLevel(t, 1) {
		unheapTest.Store(&t.common)
		runtime.UnheapEnter()
		runtime.UnheapBegin("test", unheapName(t.name), cpuList[0])
		runtime.UnheapSwitch(runtime.UnheapClear | runtime.UnheapStart)
	}
	if unheapTest.Load() != nil {
		unheapSubtest.Store(&t.common)
	}
}

func unheapTestEnd(t *T) {
	unheapSubtest.CompareAndSwap(&t.common, t.parent)
	if unheapTest.Load() != &t.common {
		return
	}
	unheapReport(1)
	runtime.UnheapEnd(unheapStatus(&t.common), unheapOutput(&t.common))
	runtime.UnheapLeave()
	unheapTest.Store(nil)
	unheapSubtest.Store(nil)
}

// unheapStaysSerial keeps top-level tests from running beside each other,
// since the runtime has one count for the whole process.
func unheapStaysSerial(t *T) bool {
	if unheapTest.Load() == &t.common {
		return true
	}
	unheapSubtest.CompareAndSwap(&t.common, t.parent)
	return false
}

func unheapPause() runtime.UnheapOwner       { return runtime.UnheapWorkFor(runtime.UnheapItself) }
func unheapResume(owner runtime.UnheapOwner) { runtime.UnheapWorkFor(owner) }

func unheapTempDir(c *common) {
	if unheapPlan.active && c.tempDirErr == nil {
		runtime.UnheapTempDir(c.tempDir)
	}
}

func unheapReport(n int) {
	runtime.UnheapSwitch(runtime.UnheapStop)
	mallocs, bytes := runtime.UnheapCounted()
	runtime.UnheapReport(n, mallocs, bytes)
}

func unheapStatus(c *common) string {
	switch {
	case c.Failed():
		return "failed"
	case c.Skipped():
		return "skipped"
	}
	return "ok"
}

func unheapOutput(c *common) string {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if !c.failed && !c.skipped {
		return ""
	}
	return string(c.output)
}

// An unheapAllocs is one call of AllocsPerRun.
type unheapAllocs struct {
	runs     int
	done     int
	measured bool
	finished bool
	began    time.Time // in the pass that follows lives
}

// begin sets the test's own window aside.
func (a *unheapAllocs) begin(runs int) {
	test := unheapSubtest.Load()
	if test == nil || !unheapInAllocsPerRun.CompareAndSwap(false, true) {
		return
	}
	a.runs, a.measured = runs, true
	unheapReport(1)
	name := unheapName(test.name)
	unheapAllocsCalls[name]++
	runtime.UnheapBegin("allocs-per-run", name+"/allocs#"+strconv.Itoa(unheapAllocsCalls[name]), 1)
}

func (a *unheapAllocs) start() {
	if a.measured {
		runtime.UnheapArm(runtime.UnheapClear | runtime.UnheapStart)
	}
}

func (a *unheapAllocs) step() {
	if a.measured && a.done == max(a.runs/10, 1) {
		runtime.UnheapCheckpoint(a.done)
	}
	a.done++
}

func (a *unheapAllocs) stop() {
	if a.measured {
		a.finished = true
		runtime.UnheapArm(runtime.UnheapStop)
	}
}

func (a *unheapAllocs) end() {
	if !a.measured {
		return
	}
	if a.finished && a.runs > 0 {
		unheapReport(a.runs)
		runtime.UnheapEnd("ok", "")
	} else {
		runtime.UnheapEnd("failed", "AllocsPerRun did not finish its runs")
	}
	unheapInAllocsPerRun.Store(false)
	runtime.UnheapSwitch(runtime.UnheapClear | runtime.UnheapStart)
}
