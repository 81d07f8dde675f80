//go:build ignore

package runtime

import _ "unsafe" // for go:linkname

// unheapGuard is the state of the guard of unheap same.
var unheapGuard struct {
	armed, trial, tried bool
	// exempt is the goroutine that talks to unheap.
	exempt uint64
	// large is the number of bytes left for large allocations.
	large int64
}

const (
	unheapStoppedStatus = 97
	unheapLarge         = 32 << 10
)

// UnheapArm arms the guard for all goroutines but the caller.
func UnheapArm(trial bool) {
	g := &unheapGuard
	g.armed, g.trial, g.exempt, g.large = true, trial, getg().goid, 1<<63-1
}

// UnheapTried reports whether a trial saw a call.
func UnheapTried() bool { return unheapGuard.tried }

// UnheapGoroutine identifies the caller's goroutine.
func UnheapGoroutine() uint64 { return getg().goid }

// UnheapStop comes before every way out of the process. It exits, since a panic
// could be recovered, and an error could be taken for behaviour. On macOS, the
// assembly of package syscall calls it.
//
//go:linkname UnheapStop
//go:nosplit
func UnheapStop() {
	if !unheapGuard.armed || getg().goid == unheapGuard.exempt {
		return
	}
	if unheapGuard.tried = true; !unheapGuard.trial {
		exit(unheapStoppedStatus)
	}
}

// UnheapAllow sets the bytes left for large allocations, and returns what was left.
func UnheapAllow(bytes int64) (left int64) {
	left, unheapGuard.large = unheapGuard.large, bytes
	return left
}

// unheapCharge panics in place of a large allocation that is over the allowance.
func unheapCharge(size uintptr) {
	gp := getg()
	if !unheapGuard.armed || gp != gp.m.curg || gp.m.locks != 0 || gp.goid == unheapGuard.exempt || isSystemGoroutine(gp, false) {
		return
	}
	if unheapGuard.large -= int64(size); unheapGuard.large < 0 {
		panic(plainError("unheap: limit reached"))
	}
}

// UnheapEmptyPools does what two collections do to every sync.Pool. With one
// processor, holding on to it is as good as stopping the world.
func UnheapEmptyPools() {
	mp := acquirem()
	if poolcleanup != nil && gomaxprocs == 1 {
		poolcleanup()
		poolcleanup()
	}
	releasem(mp)
}
