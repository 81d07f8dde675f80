//go:build ignore

// This file is added to package runtime. It follows the objects of a whole program,
// which has no ops, by walking its heap now and then.

package runtime

import "internal/runtime/atomic"

// Walks may take unheapFreeTime, and one part in unheapTimeShare of the rest of the run.
const (
	unheapFreeTime  = 300e6
	unheapTimeShare = 8
	unheapCheapWalk = 50e6
	unheapMaxAsks   = 6
)

var unheapProgram struct {
	began, spent, cost int64  // in nanoseconds
	walked             uint64 // the size of the heap that cost that much, most of all its pointers
	// The next checkpoint, and the next look for a new peak, are due when so many bytes
	// have been allocated in all. The last walk came at looked, and found alive,
	// and the last that was worth a report came at reported.
	dueAllocated, dueLook, looked, reported uint64
	alive                                   uintptr
	largest                                 uintptr // the most that a walk has found
	rising, listing                         bool
	// busy is set while a goroutine decides on a walk, or takes one.
	busy atomic.Uint32
	// tiny holds, for each P, how full the block of tiny objects would be, and the
	// spare blocks that are yet to be left out. Each has a line of the cache to itself.
	tiny [unheapMaxProcs]struct {
		used, spare uint8
		_           [62]byte
	}
}

func unheapFollowProgram() {
	defer UnheapWorkFor(UnheapWorkFor(UnheapItself))
	p := &unheapProgram
	p.began, p.listing, unheapLives.ops = nanotime(), true, 1
	p.dueAllocated, p.dueLook = 16<<10, 16<<10
	unheapBeforeDeath(unheapLastCensus, 0)
}

// unheapPackTiny takes from the runtime's count the block that a tiny object would
// have shared, so that a program's bytes are the same as without this pass.
func unheapPackTiny(mp *m, size uintptr) {
	if mp.p == 0 {
		return
	}
	block := &unheapProgram.tiny[mp.p.ptr().id]
	if end := alignUp(uintptr(block.used), min(size&-size, 8)) + size; block.used > 0 && end <= maxTinySize {
		if block.used, block.spare = uint8(end), block.spare+1; block.spare == 64 {
			unheapLeaveOutSpare(mp.p.ptr())
		}
	} else if block.used == 0 || size < uintptr(block.used) {
		block.used = uint8(size)
	}
}

func unheapLeaveOutSpare(pp *p) {
	block := &unheapProgram.tiny[pp.id]
	unheapLeftOut.bytes.Add(maxTinySize * int64(block.spare))
	block.spare = 0
}

// unheapProgramBirth hears of the nth object of one of a site's stacks, which is about
// to be made, and reports whether to look at its content.
func unheapProgramBirth(site *unheapSite, nth uint64, mayStop bool) bool {
	p := &unheapProgram
	if !mayStop || p.dueAllocated == ^uint64(0) {
		return p.listing
	}
	due := unheapAllocated() >= p.dueAllocated
	// A program's collections stay where they were, so the list ends before each.
	full := p.listing && (len(unheapContents.objects.items) >= unheapAmpleContents || unheapCollectionDue())
	// Ask at a stack's 3rd, 9th, 33rd... object.
	asks := site.peak <= 2 && site.asked < unheapMaxAsks && nth > 2 && (nth-1)&(nth-2) == 0 && (nth-1)&0xaaaaaaaaaaaaaaaa != 0
	if (due || full || asks || unheapAllocated() >= p.dueLook) && p.busy.CompareAndSwap(0, 1) {
		unheapProgramCensus(site, due, full, asks)
		p.busy.Store(0)
	}
	return p.listing
}

func unheapAllocated() uint64 { return gcController.totalAlloc.Load() }

func unheapCollectionDue() bool {
	trigger, _ := gcController.trigger()
	return gcController.heapLive.Load() >= trigger
}

func unheapProgramCensus(site *unheapSite, due, full, asks bool) {
	p := &unheapProgram
	start, heap, work := nanotime(), gcController.heapScan.Load()+gcController.heapLive.Load()/64, unheapWalk.work
	cost := float64(p.cost) * float64(heap) / float64(max(p.walked, 1))
	// Half of the budget is saved for checkpoints, and for the way up to a peak.
	budget := unheapFreeTime + (start-p.began-p.spent)/unheapTimeShare
	if !due && !p.rising || full && !due {
		budget /= 2
	}
	// To tell growth takes a walk in the last three fifths of the run, whatever it costs,
	// and many more where they are cheap.
	all := unheapAllocated()
	needed := due && all/5 > p.reported/2 || p.cost < unheapCheapWalk && cost < 4*unheapCheapWalk && (due || all > p.reported+p.reported/12)
	if p.spent+int64(cost) > budget && !needed {
		if p.dueLook = all + all/32; due {
			p.dueAllocated = p.dueLook
		}
		if full {
			unheapStopped(func() { unheapContents.reset(); p.listing = false })
		}
		return
	}
	unheapStopped(func() {
		unheapLookAtProgram(due, false)
		if site.peak = max(site.peak, site.young+1); asks || site.young > 0 {
			site.asked++
		}
		if due || full {
			unheapContents.report(false)
			unheapContents.reset()
			p.listing = due && !unheapCollectionDue()
		}
	})
	// What a busy machine adds is not the walk's cost.
	const slowestWork = 30 // nanoseconds
	p.cost, p.walked = min(nanotime()-start, slowestWork*int64(unheapWalk.work-work)), heap
	p.spent += p.cost
}

func unheapLookAtProgram(checkpoint, last bool) {
	l, p := &unheapLives, &unheapProgram
	if checkpoint {
		l.op, l.ops = l.op+1, l.ops+1
	}
	unheapWalk.census(true, "", nil)
	for _, site := range l.sites.items[1:] {
		site.peak = max(site.peak, site.young)
	}
	alive, all := unheapWalk.bytes, unheapAllocated()
	if checkpoint || alive > p.largest+p.largest/64 || all > p.reported+p.reported/32 {
		unheapReportCensus(last)
		unheapReportOrigins()
		p.largest, p.reported = max(p.largest, alive), all
	}
	if checkpoint {
		p.dueAllocated = all + max(all/4, 16<<10)
	}
	// While much of what is allocated stays alive, a peak may be near.
	step := min(max(uint64(alive)/2, all/256), all/12)
	if p.rising = alive > p.alive && uint64(alive-p.alive) > (all-p.looked)/4; p.rising {
		// Objects that are dear to walk get larger steps.
		step = uint64(max(alive, p.largest)) / 24
		step = max(step, min(uint64(p.cost), 6*step))
	}
	p.dueLook, p.looked, p.alive = all+max(step, 16<<10), all, alive
}

// unheapLastCensus sees what is alive as the program ends.
func unheapLastCensus() {
	unheapLastOps()
	if !unheapLives.program || !unheapOut.open || getg() != getg().m.curg || getg().m.locks > 0 || getg().m.preemptoff != "" {
		return
	}
	unheapStopped(func() {
		if p := &unheapProgram; p.dueAllocated != ^uint64(0) {
			for _, pp := range allp {
				unheapLeaveOutSpare(pp)
			}
			unheapLookAtProgram(true, true)
			unheapContents.report(true)
			unheapContents.reset()
			p.dueAllocated, p.dueLook, p.listing = ^uint64(0), ^uint64(0), false
		}
	})
}
