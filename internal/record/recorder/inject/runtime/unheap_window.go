//go:build ignore

// This file is added to package runtime. It opens and closes the measured
// window, and closes it for good when the process ends.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/gc"
	"internal/stringslite"
)

// The values of unheapState.
const (
	unheapOff = iota
	unheapOn
	unheapFrozen // the last report is being taken; allocations wait for it
)

// The actions that UnheapArm takes. Without UnheapStart, the window closes.
const (
	UnheapStop  = 0
	UnheapStart = 1 << iota
	UnheapClear
)

var (
	unheapState atomic.Uint32

	unheapArmed struct {
		goid   atomic.Uint64
		action int
	}

	// unheapTotal is the runtime's own count for the window, up to the time
	// unheapMark when it last opened.
	unheapTotal, unheapMark unheapCounts

	// unheapLeftOut is the part of that count that UnheapItself made.
	unheapLeftOut struct{ mallocs, bytes atomic.Uint64 }

	unheapDebugMalloc bool // debug.malloc as it is without the recorder
)

type unheapCounts struct {
	mallocs, bytes, collections uint64
}

// unheapInit runs before any package is initialised. Without a file to report
// to, the binary behaves as usual.
func unheapInit() {
	if unheapCostInit(); unheapCost.whole {
		defer UnheapMark("start", "") // after the pause that opens the window
	}
	fd, whole, ok := unheapFile("UNHEAP_RECORDER")
	if !ok {
		return
	}
	unheapDebugMalloc = debug.malloc
	unheapOpenReport(fd)
	// The scheduler started this goroutine, as it does a timer's, and the first workers inherit from it.
	UnheapWorkFor(unheapProcess)
	if whole {
		UnheapBegin("program", "", int(gomaxprocs))
		UnheapSwitch(UnheapStart)
	}
}

// unheapFile opens the file in a variable that recorder.setFile set. A leading
// "+" asks for the whole program.
func unheapFile(variable string) (fd uintptr, whole, ok bool) {
	name, whole := stringslite.CutPrefix(unheapSetting(variable), "+")
	if name != "" {
		fd, ok = unheapOpen(name)
	}
	return fd, whole, ok
}

// unheapSetting takes a variable out of the environment, so that a binary which
// runs itself again does not act on it too.
func unheapSetting(variable string) string {
	value := gogetenv(variable)
	unheapUnset(variable)
	return value
}

// UnheapWarm gives each P room for timers. Otherwise the scavenger, when it
// first sleeps on that P, would allocate in whichever window happens to be open.
func UnheapWarm() {
	for _, pp := range allp {
		room := make([]timerWhen, 0, 1)
		pp.timers.lock()
		if cap(pp.timers.heap) == 0 {
			pp.timers.heap = room
		}
		pp.timers.unlock()
	}
}

// UnheapEnabled reports whether unheap started this process.
func UnheapEnabled() bool { return unheapOut.open }

// UnheapArm makes this goroutine's next ReadMemStats take the action. That
// happens while the world is stopped, so the recorder's window is the very
// one that the caller's own statistics cover.
func UnheapArm(action int) {
	unheapArmed.action = action
	unheapArmed.goid.Store(getg().goid)
}

// UnheapSwitch takes the action now.
func UnheapSwitch(action int) {
	var stats MemStats
	UnheapArm(action)
	ReadMemStats(&stats)
}

// unheapFire runs inside ReadMemStats, with the world stopped.
func unheapFire() {
	gp := getg().m.curg
	if gp == nil || unheapArmed.goid.Load() != gp.goid || unheapState.Load() == unheapFrozen {
		return
	}
	unheapArmed.goid.Store(0)
	unheapSettle(unheapState.Load() == unheapOn)
	if unheapArmed.action&UnheapClear != 0 {
		unheapEachTable((*unheapTable).clear)
		unheapMemory.Store(0)
		unheapTotal = unheapCounts{}
		unheapOwners.started.Store(0)
		unheapLeftOut.mallocs.Store(0)
		unheapLeftOut.bytes.Store(0)
	}
	if unheapArmed.action&UnheapStart != 0 {
		unheapState.Store(unheapOn)
		debug.malloc = true
	} else {
		unheapState.Store(unheapOff)
		debug.malloc = unheapDebugMalloc || traceAllocFreeEnabled()
	}
}

// unheapSettle brings unheapTotal up to date.
func unheapSettle(wasOn bool) {
	now := unheapReadCounts()
	if wasOn {
		unheapTotal.mallocs += now.mallocs - unheapMark.mallocs
		unheapTotal.bytes += now.bytes - unheapMark.bytes
		unheapTotal.collections += now.collections - unheapMark.collections
	}
	unheapMark = now
}

// unheapReadCounts returns what ReadMemStats would report as Mallocs and
// TotalAlloc, without stopping the world: a dying process cannot.
func unheapReadCounts() unheapCounts {
	now := unheapCounts{collections: uint64(memstats.numgc)}
	for i := range memstats.heapStats.stats {
		s := &memstats.heapStats.stats[i]
		now.mallocs += s.largeAllocCount + s.tinyAllocCount
		now.bytes += s.largeAlloc
		for class, n := range &s.smallAllocCount {
			now.mallocs += n
			now.bytes += n * uint64(gc.SizeClassToSize[class])
		}
	}
	for _, pp := range allp {
		if pp == nil || pp.mcache == nil {
			continue
		}
		now.mallocs += uint64(pp.mcache.tinyAllocs)
		for _, span := range &pp.mcache.alloc {
			n := uint64(span.allocCount - span.allocCountBeforeCache)
			now.mallocs += n
			now.bytes += n * uint64(span.elemsize)
		}
	}
	return now
}

// UnheapCounted returns the runtime's count for the window, once it is closed.
func UnheapCounted() (mallocs, bytes uint64) { return unheapTotal.mallocs, unheapTotal.bytes }

// unheapAwaitThaw holds an allocation back during the last report, and then
// says whether to record it.
func unheapAwaitThaw() bool {
	for unheapState.Load() == unheapFrozen {
		if getg().m.id == unheapExiting.Load()-1 {
			return false
		}
		usleep(1000)
	}
	return unheapState.Load() == unheapOn
}

// unheapExiting is one more than the ID of the thread that took the last report.
var unheapExiting atomic.Int64

// unheapExit reports the open window when the process ends, in whatever way.
// It may run in a signal handler, even on a thread without a goroutine.
//
//go:noinline
//go:nosplit
func unheapExit() {
	if gp := getg(); gp != nil && gp.m != nil && unheapOut.open {
		systemstack(unheapLastReport)
	}
}

func unheapLastReport() {
	self := getg().m.id + 1
	if !unheapExiting.CompareAndSwap(0, self) {
		// Do not end the process under another thread's report.
		for unheapExiting.Load() != self && unheapOut.open {
			usleep(1000)
		}
		return
	}
	wasOn := unheapState.Swap(unheapFrozen) == unheapOn
	if wasOn {
		// Let allocations that are already recorded reach the runtime's count.
		usleep(2000)
		unheapSettle(true)
	}
	unheapReportExit(wasOn)
	unheapState.Store(unheapOff)
}
