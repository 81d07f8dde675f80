//go:build ignore

// This file is added to package runtime. It adds calls up by workload, and reports those.
// Its memory grows with the stacks and with the calls that are open at once, and not with their number.

package runtime

import (
	"internal/runtime/sys"
	"unsafe"
)

// An unheapRow is what a call, or a workload, allocated with one stack.
type unheapRow struct {
	next  *unheapRow
	entry *unheapEntry
	unheapSums
	// A workload's calls fall into levels, each twice as long as the one before. recent holds
	// the counts in the latest level that the row has seen, and in the one before that.
	level  int
	recent [2]uint64
}

// An unheapWorkload is the calls of a function, or the requests for a route.
type unheapWorkload struct {
	isRequest bool
	function  unheapHook // its number, or 0
	pattern   string
	rows      *unheapRow
	unheapSpread
}

type unheapSpread struct {
	calls       uint64
	least, most unheapAmount
	// counts holds how many calls made each number of allocations, while there is room.
	counts [16]struct{ allocs, calls uint64 }
	served uint64
	server unheapAmount
	byUser bool
	// unfinished counts the goroutines that the calls started, and that outlast their test.
	unfinished uint64
}

// unheapBooks is under unheapCalls.lock.
var unheapBooks struct {
	workloads unheapList[*unheapWorkload]
	rows      unheapList[*unheapRow]
	// These index the two lists, from 1.
	byName, byStack unheapIndex
}

// unheapWorkloadOf takes a pattern in parts.
func unheapWorkloadOf(isRequest bool, function unheapHook, pattern ...string) *unheapWorkload {
	b := &unheapBooks
	hash, size := unheapMix(0, uintptr(2*function)+uintptr(bool2int(isRequest))+1), 0
	for _, part := range pattern {
		hash, size = unheapMix(hash, stringHash(part, 0)), size+len(part)
	}
	unheapCalls.lock.lock()
	at := b.byName.at(hash)
	if *at == 0 {
		w, text, filled := unheapNew[unheapWorkload](1), unsafe.Slice(unheapNew[byte](size+1), size), 0
		for _, part := range pattern {
			filled += copy(text[filled:], part)
		}
		w.isRequest, w.function, w.pattern = isRequest, function, unsafe.String(unsafe.SliceData(text), size)
		b.workloads.add(w)
		*at = uint32(len(b.workloads.items))
	}
	w := b.workloads.items[*at-1]
	unheapCalls.lock.unlock()
	return w
}

func (s *unheapSums) add(more *unheapSums) {
	if s.count == 0 {
		*s = *more
		return
	}
	s.count, s.bytes, s.byClock = s.count+more.count, s.bytes+more.bytes, s.byClock+more.byClock
	s.min, s.max = min(s.min, more.min), max(s.max, more.max)
}

// add notes an allocation, and keeps it back, since a request learns its route late.
func (c *unheapCall) add(e *unheapEntry, size uintptr, byClock bool) {
	const mostRows = 1024
	bytes := e.latest
	if bytes < maxTinySize {
		bytes = maxTinySize / (maxTinySize / bytes) // its part of a block that holds as many as fit
	}
	c.lock.lock()
	if c.inServer && c.goid == getg().m.curg.goid {
		c.server.count(bytes)
		c.lock.unlock()
		return
	}
	bucket := &c.buckets[e.hash%uint64(len(c.buckets))]
	row := *bucket
	for row != nil && row.entry.hash != e.hash {
		row = row.next
	}
	if row == nil {
		if row = c.spare; row == nil {
			row = unheapNew[unheapRow](1)
		}
		c.spare, c.rows = row.next, c.rows+1
		row.next, row.entry, row.count, *bucket = *bucket, e, 0, row
	}
	row.add(&unheapSums{count: 1, bytes: uint64(bytes), min: uint64(size), max: uint64(size), byClock: uint64(bool2int(byClock))})
	if c.total.count(bytes); c.rows > mostRows {
		unheapCalls.lock.lock()
		c.book(false)
		unheapCalls.lock.unlock()
	}
	c.lock.unlock()
}

// book moves the call's rows to its workload. If it is the last time, the call is part of the spread.
func (c *unheapCall) book(last bool) {
	w := c.workload
	if c.epoch != unheapCalls.epoch || c.kind == unheapHandler && !c.reached {
		w = nil
	}
	if w != nil && c.ordinal == 0 {
		w.calls++
		c.ordinal = w.calls
		unheapFollow.rehearse(c)
	}
	for i := 0; c.rows > 0; i++ {
		for row := c.buckets[i]; row != nil; row = c.buckets[i] {
			if w != nil {
				w.add(row, sys.Len64(c.ordinal))
			}
			c.buckets[i], row.next, c.spare, c.rows = row.next, c.spare, row, c.rows-1
		}
	}
	if w != nil && last {
		w.note(c)
		c.epoch-- // it is in the books
	}
}

func (w *unheapWorkload) add(from *unheapRow, level int) {
	b := &unheapBooks
	at := b.byStack.at(unheapMix(from.entry.hash, uintptr(unsafe.Pointer(w))))
	if *at == 0 {
		row := unheapNew[unheapRow](1)
		row.next, row.entry, w.rows = w.rows, from.entry, row
		b.rows.add(row)
		*at = uint32(len(b.rows.items))
	}
	row := b.rows.items[*at-1]
	row.add(&from.unheapSums)
	if row.reach(level); row.level-level < len(row.recent) {
		row.recent[row.level-level] += from.count
	}
}

func (row *unheapRow) reach(level int) {
	for ; row.level < level; row.level++ {
		row.recent = [...]uint64{0, row.recent[0]}
	}
}

func (s *unheapSpread) note(c *unheapCall) {
	if s.counts[0].calls == 0 {
		s.least = c.total
	}
	s.least = unheapAmount{min(s.least.objects, c.total.objects), min(s.least.bytes, c.total.bytes)}
	s.most = unheapAmount{max(s.most.objects, c.total.objects), max(s.most.bytes, c.total.bytes)}
	for i := range s.counts {
		if n := &s.counts[i]; n.calls == 0 || n.allocs == c.total.objects {
			n.allocs, n.calls = c.total.objects, n.calls+1
			break
		}
	}
	if s.byUser = s.byUser || c.byUser; c.served {
		s.served, s.server = s.served+1, s.server.plus(c.server)
	}
}

// UnheapReportCalls reports the calls once their goroutines are
// at rest. It returns how many there were.
func UnheapReportCalls() (calls uint64) {
	defer UnheapWorkFor(UnheapWorkFor(UnheapItself))
	const patience, pause = 400e6, 1e6
	for deadline, busy := nanotime()+patience, true; busy; {
		Gosched()
		unheapStopped(func() {
			if busy = nanotime() < deadline && unheapCallsBusy(deadline); !busy {
				forEachGRace(unheapNoteUnfinished)
				calls = unheapReportWorkloads(true)
			}
		})
		if busy {
			timeSleep(pause)
		}
	}
	return calls
}

// UnheapForgetCalls leaves all calls so far out of the next report.
func UnheapForgetCalls() { unheapStopped(unheapForgetCalls) }

// unheapCallsBusy needs the world stopped.
func unheapCallsBusy(deadline int64) (busy bool) {
	forEachGRace(func(gp *g) {
		if c, status := unheapCallOf(gp), readgstatus(gp)&^_Gscan; c != nil && c.epoch == unheapCalls.epoch && status != _Gdead {
			busy = busy || status != _Gwaiting || unheapWakesBy(gp, deadline)
		}
	})
	return busy
}

// unheapWakesBy reports whether a waiting goroutine is sure to go on by then, and not just for periodic work.
func unheapWakesBy(gp *g, deadline int64) bool {
	switch gp.waitreason {
	case waitReasonPreempted, waitReasonGCAssistWait, waitReasonStoppingTheWorld:
		return true
	}
	isDue := func(t *timer) bool {
		return t != nil && !t.isFake && t.period == 0 && 0 < t.when && t.when < deadline && !unheapByClock(gp)
	}
	for s := gp.waiting; s != nil; s = s.waitlink {
		if c := s.c.get(); c != nil && isDue(c.timer) {
			return true
		}
	}
	return gp.waitreason == waitReasonSleep && isDue(gp.timer)
}

func unheapNoteUnfinished(gp *g) {
	for c := unheapCallOf(gp); c != nil; c = c.outer {
		if c.goid != gp.goid && c.epoch == unheapCalls.epoch && c.workload != nil {
			c.workload.unfinished++
		}
	}
}

// unheapLastOps reports as a program ends.
func unheapLastOps() {
	if gp := getg(); unheapCalls.program && unheapOut.open && gp == gp.m.curg && gp.m.locks == 0 && gp.m.preemptoff == "" {
		unheapStopped(func() {
			if unheapCalls.program {
				unheapCalls.program = false
				unheapReportWorkloads(true)
			}
		})
	}
}

// unheapForgetCalls needs the world stopped.
func unheapForgetCalls() {
	unheapCalls.epoch++
	for _, w := range unheapBooks.workloads.items {
		for row := w.rows; row != nil && w.calls > 0; row = row.next {
			row.count, row.level, row.recent = 0, 0, [2]uint64{}
		}
		w.unheapSpread = unheapSpread{}
	}
}

// unheapReportWorkloads needs the world stopped. Unless it is the last time, it leaves out the
// requests that are open, whose route may change.
func unheapReportWorkloads(last bool) (calls uint64) {
	for c := unheapCalls.all; c != nil; c = c.next {
		if last || c.ended || c.kind != unheapHandler {
			c.book(last)
		}
	}
	for _, w := range unheapBooks.workloads.items {
		if calls += w.calls; w.calls > 0 && unheapFollow.name == "" {
			unheapWrite(func() { unheapOut.calls(w) })
		}
	}
	return calls
}

func (out *unheapWriter) calls(w *unheapWorkload) {
	out.number('B')
	out.text([...]string{"call", "request"}[bool2int(w.isRequest)])
	out.text(w.pattern)
	out.number(uint64(gomaxprocs))

	// The early calls are those before the last two levels, or else before the last one.
	level := sys.Len64(w.calls)
	recent := min(level-1, 2)
	out.number('C')
	out.number(1<<(level-max(recent, 1)) - 1)
	for row := w.rows; row != nil; row = row.next {
		row.reach(level)
		if early := row.count - row.recent[0] - row.recent[1]*uint64(recent/2); early > 0 {
			out.number(early)
			out.number(row.entry.hash)
		}
	}
	out.number(0)

	var total unheapAmount
	for row := w.rows; row != nil; row = row.next {
		if row.count > 0 {
			out.stack(row.entry, &row.unheapSums)
			total = total.plus(unheapAmount{row.count, row.bytes})
		}
	}
	out.number('W')
	for _, n := range [...]uint64{w.calls, total.objects, total.bytes, uint64(memstats.numgc), uint64(len(allgs))} {
		out.number(n)
	}
	out.number('K')
	for _, n := range [...]uint64{
		uint64(w.function), uint64(bool2int(w.byUser)), w.least.objects, w.least.bytes, w.most.objects, w.most.bytes, w.served, w.server.objects, w.server.bytes, w.unfinished,
	} {
		out.number(n)
	}
	for _, n := range &w.counts {
		if n.calls > 0 {
			out.number(n.calls)
			out.number(n.allocs)
		}
	}
	out.number(0)
	out.number('E')
	out.text("ok")
	out.text("")
}
