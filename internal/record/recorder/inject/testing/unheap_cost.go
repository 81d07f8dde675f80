//go:build ignore

// This file is added to package testing. For -cost it traces one benchmark, and
// marks in the trace when the timer runs.

package testing

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// unheapWallFactor bounds a paced run's whole time, as a multiple of its
// -test.benchtime, for a benchmark whose timer is mostly stopped.
const unheapWallFactor = 3

var unheapCost struct {
	b     *B
	paced bool
	reset time.Time
}

// unheapCostWants leaves out other benchmarks of the same name as the traced one.
func unheapCostWants(name string) bool {
	traced := os.Getenv("UNHEAP_COST")
	return traced == "" || strings.HasPrefix(traced+"/", name+"/")
}

func unheapCostBegin(b *B) {
	if name := os.Getenv("UNHEAP_COST"); name != "" && name == unheapName(b.name) {
		unheapCost.b, unheapCost.paced = b, os.Getenv("UNHEAP_COST_PACED") != ""
		runtime.UnheapTraceBegin()
	}
}

func unheapCostEnd(b *B) {
	if b != unheapCost.b {
		return
	}
	if !b.failed && !b.skipped {
		runtime.UnheapMark("ops", strconv.Itoa(b.N))
		runtime.UnheapMark("ns", strconv.FormatInt(int64(b.duration), 10))
	}
	runtime.UnheapTraceEnd()
}

// unheapCostMark is called between the timer's readings of the clock and of
// the memory statistics, so that neither the marks nor those pauses are timed.
func unheapCostMark(b *B, mark string) {
	if b != unheapCost.b {
		return
	}
	if mark == "reset" {
		unheapCost.reset = time.Now()
	}
	runtime.UnheapMark(mark, "")
}

// unheapCostNext returns the ops for a paced run to go on to after n, or 0.
func unheapCostNext(b *B, n int) int {
	spent := max(b.Elapsed(), time.Since(unheapCost.reset)/unheapWallFactor)
	if spent >= b.benchTime.d || n >= maxBenchPredictIters {
		return 0
	}
	return predictN(int64(b.benchTime.d), int64(n), int64(spent), int64(n))
}

// unheapCostLaunch runs a paced b.N benchmark after its first op.
func unheapCostLaunch(b *B) {
	if b != unheapCost.b || !unheapCost.paced || b.loop.n != 0 || b.benchTime.n != 0 {
		return
	}
	for n := unheapCostNext(b, 1); n > 0 && !b.failed; n = unheapCostNext(b, n) {
		b.runN(n)
	}
	b.benchTime.n = 1 // launch takes this to mean that it is done
}

// unheapCostLoop decides whether a paced b.Loop benchmark goes on.
func unheapCostLoop(b *B) (more, decided bool) {
	if b != unheapCost.b || !unheapCost.paced {
		return false, false
	}
	n := unheapCostNext(b, int(b.loop.n))
	b.loop.n = max(b.loop.n, uint64(n))
	return n > 0, true
}
