//go:build ignore

// This file is added to package runtime. It keeps track of whom each goroutine
// works for: a workload, unheap itself, or the process as a whole.

package runtime

import "internal/runtime/atomic"

// An UnheapOwner is one of these, or else the number of a workload. A goroutine
// inherits the owner of the one that starts it.
type UnheapOwner uintptr

const (
	unheapProcess UnheapOwner = iota // initialisation, TestMain and the runtime
	// UnheapItself marks work that the program would not do without unheap,
	// which no count includes.
	UnheapItself
	unheapTimer // time.AfterFunc, on behalf of any workload so far
	unheapFirstWorkload
)

var unheapOwners struct {
	begun, depth int
	// open holds the workloads that have begun and not ended, outermost first.
	open    [32]UnheapOwner
	current UnheapOwner
	// disturbed is set when a goroutine of an earlier workload allocates in a window.
	disturbed atomic.Bool
	// started counts the user's goroutines since the window was cleared.
	started atomic.Uint64
}

// unheapOwnerOf borrows a field that only a build for Valgrind uses. A new one
// could change the size class of goroutines, and so the bytes that are counted.
// Below the owner, it counts how often in a row a timer has woken the goroutine.
func unheapOwnerOf(gp *g) UnheapOwner {
	if valgrindenabled || gp == nil {
		return unheapProcess
	}
	return UnheapOwner(gp.valgrindStackID / (unheapPeriodic + 1))
}

func unheapSetOwner(gp *g, owner UnheapOwner) {
	if !valgrindenabled {
		gp.valgrindStackID = uintptr(owner) * (unheapPeriodic + 1)
	}
}

const unheapPeriodic = 3

// unheapWake hears of a goroutine that is about to be woken. Timers run outside any.
func unheapWake(gp *g) {
	if getg().m.curg != nil {
		unheapSetOwner(gp, unheapOwnerOf(gp))
	} else if !valgrindenabled && !unheapByClock(gp) {
		gp.valgrindStackID++
	}
}

// unheapByClock reports whether timers alone drive a goroutine.
func unheapByClock(gp *g) bool {
	return !valgrindenabled && gp != nil && (gp.valgrindStackID&unheapPeriodic == unheapPeriodic || unheapOwnerOf(gp) == unheapTimer)
}

// unheapIsUsual reports, by one comparison, that a goroutine is the innermost
// workload's and that timers do not drive it.
//
//go:nosplit
func unheapIsUsual(gp *g) bool {
	return !valgrindenabled && gp.valgrindStackID-uintptr(unheapOwners.current)*(unheapPeriodic+1) < unheapPeriodic
}

// UnheapWorkFor sets this goroutine's owner, and returns the one that it had.
func UnheapWorkFor(owner UnheapOwner) UnheapOwner {
	before := unheapOwnerOf(getg())
	unheapSetOwner(getg(), owner)
	return before
}

func unheapInherit(child, parent *g) {
	owner := unheapOwnerOf(parent)
	switch {
	case owner == UnheapItself:
	case isSystemGoroutine(child, false):
		owner = unheapProcess
	case parent == getg():
		owner = unheapTimer // the scheduler's stack is the caller
	default:
		unheapOwners.started.Add(1)
	}
	unheapSetOwner(child, owner)
}

// UnheapEnter makes this goroutine, and those that it starts, a new workload's.
func UnheapEnter() {
	o := &unheapOwners
	o.current = unheapFirstWorkload + UnheapOwner(o.begun)
	o.open[min(o.depth, len(o.open)-1)] = o.current
	o.begun++
	o.depth++
	o.disturbed.Store(false)
	UnheapWorkFor(o.current)
}

// UnheapLeave gives this goroutine back to the workload around the innermost one.
func UnheapLeave() {
	o := &unheapOwners
	o.current = unheapProcess
	if o.depth--; o.depth > 0 {
		o.current = o.open[min(o.depth, len(o.open))-1]
	}
	o.disturbed.Store(false)
	UnheapWorkFor(o.current)
}

// unheapNoteOwner hears of each allocation that the innermost workload does not own.
func unheapNoteOwner(owner UnheapOwner) {
	o := &unheapOwners
	if owner == unheapProcess || o.begun == o.depth {
		return
	}
	for _, open := range o.open[:min(o.depth, len(o.open))] {
		if open == owner {
			return
		}
	}
	o.disturbed.Store(true)
}
