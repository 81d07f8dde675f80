//go:build ignore

// This file is added to package runtime. It gives a goroutine the last word in a
// program that a signal ends, since a signal handler can do next to nothing.

package runtime

import "internal/runtime/atomic"

var unheapDeath struct {
	awaited atomic.Bool
	// signal, if not 0, is about to end the process.
	signal atomic.Uint32
}

// unheapDelaysDeath reports whether a signal that ends the process is left to
// unheapBeforeDeath. A second signal does not wait.
func unheapDelaysDeath(sig uint32) bool {
	return unheapDeath.awaited.Load() && unheapDeath.signal.CompareAndSwap(0, sig)
}

// unheapBeforeDeath has finish called once a signal is about to end the program, or
// once it is deadlocked: the runtime notices that only when unheap's timers are gone.
func unheapBeforeDeath(finish func(), timers int) {
	unheapDeath.awaited.Store(true)
	go func() {
		const looks = 10 // one look races with the scheduler
		for stuck := 0; stuck < looks && unheapDeath.signal.Load() == 0; stuck++ {
			if timeSleep(20e6); !unheapStuck(timers) {
				stuck = -1
			}
		}
		finish()
		unheapDeath.awaited.Store(false)
		if sig := unheapDeath.signal.Load(); sig != 0 {
			unheapRaise(sig)
		}
	}()
}

// unheapStuck reports whether nothing but the given number of timers can wake a goroutine.
func unheapStuck(timers int) bool {
	for _, pp := range allp {
		timers -= int(pp.timers.len.Load()) - int(pp.timers.zombies.Load())
	}
	// C code can call in at any time.
	stuck := timers >= 0 && !netpollAnyWaiters() && !iscgo
	forEachG(func(gp *g) {
		stuck = stuck && (readgstatus(gp)&^_Gscan == _Gwaiting || gp == getg() || readgstatus(gp) == _Gdead || readgstatus(gp) == _Gdeadextra)
	})
	return stuck
}
