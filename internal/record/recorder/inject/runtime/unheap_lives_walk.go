//go:build ignore

// This file is added to package runtime. It walks the heap, with the world stopped,
// to see which objects are alive. Unlike a collection, that frees nothing, runs no
// finalizer, empties no pool, and can start from any roots.

package runtime

import (
	"internal/abi"
	"internal/goarch"
	"internal/runtime/gc"
	"internal/stringslite"
	"unsafe"
)

type unheapWalker struct {
	mark uint32
	// results is set while it marks what a call returns, and holders while it
	// notes the way to each object.
	results, holders bool
	rooted           bool   // the pointer in hand lies outside the heap
	work             uint64 // the pointers that it has looked at, roughly
	bytes            uintptr

	queue unheapList[unheapPending]
	head  int
	// pools waits until the end: the list of all pools is no pool's holder.
	pools unheapList[unheapPending]
	from  unheapSource

	// stack and stackObjects belong to the goroutine in hand.
	stack        stack
	stackObjects unheapList[unheapStackObject]
	stackQueue   unheapList[int]
}

var unheapWalk unheapWalker

type unheapPending struct {
	base uintptr
	way  uint32
}

// An unheapStackObject is a variable on a stack whose address is taken.
type unheapStackObject struct {
	at, size, pointers uintptr
	mask               *byte
	reached            bool
	from               unheapSource
}

// begin starts a walk for which no object has been reached.
func (w *unheapWalker) begin(results, holders bool) {
	w.mark += unheapMarkUnit
	w.results, w.holders, w.bytes = results, holders, 0
	// The scheduler's structures point at each other, and at what it caches.
	for _, pp := range allp {
		w.pass(uintptr(unsafe.Pointer(pp)))
	}
	for mp := allm; mp != nil; mp = mp.alllink {
		w.pass(uintptr(unsafe.Pointer(mp)))
	}
	for _, gp := range allgs {
		w.pass(uintptr(unsafe.Pointer(gp)))
	}
	w.work += uint64(len(allgs))
}

// pass keeps the walk out of an object.
func (w *unheapWalker) pass(p uintptr) {
	if s := unheapSpanOf(p); s != nil {
		w.cell(s, p).mark = w.mark
	}
}

func (w *unheapWalker) cell(s *mspan, p uintptr) *unheapCell {
	if !unheapHasCells(s) {
		unheapGiveCells(s)
	}
	return unheapCellOf(s, s.objIndex(p))
}

// census counts all that is alive, in each origin and site. Of several ways to
// an object it takes the one from the named variables, or else from a global.
func (w *unheapWalker) census(holders bool, names string, variables []any) {
	l := &unheapLives
	for _, o := range l.origins.items {
		o.seen = unheapOrigin{}.seen
		for i := range o.cohorts {
			o.cohorts[i].alive, o.cohorts[i].aliveReturned = unheapAmount{}, unheapAmount{}
		}
		if o.site != nil {
			o.site.young = 0
		}
	}
	w.work += uint64(len(l.origins.items))
	w.begin(false, holders)
	if holders {
		unheapWays.begin()
	}
	if holders && len(variables) > 0 {
		w.enter(getg().m.curg)
		for _, v := range variables {
			var name string
			name, names, _ = stringslite.Cut(names, " ")
			w.variable(name, v)
		}
		w.drain()
	}
	w.stack = stack{}
	w.from = unheapSource{kind: unheapFromGlobal}
	for _, m := range activeModules() {
		w.block(m.data, m.edata-m.data, m.gcdatamask.bytedata)
		w.block(m.bss, m.ebss-m.bss, m.gcbssmask.bytedata)
	}
	w.drain()
	for _, gp := range allgs {
		w.goroutine(gp)
	}
	w.runtimeLists()
}

// variable starts from a pointer to a variable, which is not on another goroutine's stack.
func (w *unheapWalker) variable(name string, pointer any) {
	v := efaceOf(&pointer)
	p, typ := uintptr(v.data), v._type.Elem()
	if w.from = (unheapSource{kind: unheapFromType, typ: typ, at: p}); w.holders {
		w.from.way = unheapWays.variable(name, typ)
	}
	switch {
	case w.stack.lo <= p && p < w.stack.hi:
		w.reachStack(p, w.from)
	case unheapSpanOf(p) != nil:
		w.from.kind = unheapFromOpaque
		w.reach(p, 0)
	case typ.Pointers():
		w.block(p, typ.PtrBytes, getGCMask(typ))
	}
}

// unheapHasStack reports whether a goroutine's stack can be read. With the world
// stopped, one that runs is ours, or is on its way out of a system call.
func unheapHasStack(gp *g) bool {
	status := readgstatus(gp) &^ _Gscan
	return status != _Gidle && status != _Gdead && status != _Gdeadextra &&
		(status != _Grunning || gp == getg().m.curg || gp.syscallsp != 0)
}

// enter lists a goroutine's stack objects, which come in the order of their addresses.
func (w *unheapWalker) enter(gp *g) {
	w.stack = gp.stack
	w.stackObjects.clear()
	var u unwinder
	for u.init(gp, unwindSilentErrors); u.valid(); u.next() {
		frame := &u.frame
		if w.work += 20; frame.fn.funcID == abi.FuncID_asyncPreempt {
			// This frame and the next have no maps.
			if u.next(); !u.valid() {
				break
			}
			continue
		}
		_, _, objects := frame.getStackMap(false)
		for i := range objects {
			r := &objects[i]
			at := frame.varp + uintptr(r.off)
			if r.off >= 0 {
				at = frame.argp + uintptr(r.off)
			}
			if frame.varp != 0 && at >= frame.sp {
				pointers, mask := r.gcdata()
				w.stackObjects.add(unheapStackObject{at: at, size: uintptr(r.size), pointers: pointers, mask: mask})
			}
		}
	}
}

func (w *unheapWalker) goroutine(gp *g) {
	if !unheapHasStack(gp) || isSystemGoroutine(gp, false) {
		return
	}
	w.enter(gp)
	var u unwinder
	interrupted := false
	for u.init(gp, unwindSilentErrors); u.valid(); u.next() {
		frame := &u.frame
		w.from = unheapSource{kind: unheapFromFrame, at: frame.fp, pc: frame.pc, start: gp.startpc}
		if interrupts := frame.fn.funcID == abi.FuncID_asyncPreempt; interrupts || interrupted {
			// Any word here may be a pointer.
			for slot := frame.sp; slot < frame.argp+frame.argBytes(); slot += goarch.PtrSize {
				p := *(*uintptr)(unsafe.Pointer(slot))
				if s := unheapSpanOf(p); s == nil || !s.isFree(s.objIndex(p)) {
					w.reach(p, slot)
				}
			}
			interrupted = interrupts
			continue
		}
		locals, args, _ := frame.getStackMap(false)
		size := uintptr(locals.n) * goarch.PtrSize
		w.block(frame.varp-size, size, locals.bytedata)
		w.block(frame.argp, uintptr(args.n)*goarch.PtrSize, args.bytedata)
	}
	w.from = unheapSource{kind: unheapFromGoroutine, start: gp.startpc}
	w.reach(uintptr(gp.sched.ctxt), 0)
	for d := gp._defer; d != nil; d = d.link {
		w.reach(*(*uintptr)(unsafe.Pointer(&d.fn)), 0)
	}
	// Now the goroutine itself counts, with its timer, its labels and what it waits for.
	if p := uintptr(unsafe.Pointer(gp)); unheapSpanOf(p) != nil {
		w.cell(unheapSpanOf(p), p).mark = 0
		w.reach(p, 0)
	}
	w.drain()
	w.stack = stack{}
}

func (w *unheapWalker) runtimeLists() {
	w.from = unheapSource{kind: unheapFromTimer}
	for _, pp := range allp {
		for _, waiting := range pp.timers.heap {
			if waiting.timer.state&timerZombie == 0 {
				w.reach(uintptr(unsafe.Pointer(waiting.timer)), 0)
			}
		}
	}
	w.drain()
	w.from = unheapSource{kind: unheapFromCleanup}
	for _, s := range mheap_.allspans {
		for sp := s.specials; sp != nil && s.state.get() == mSpanInUse; sp = sp.next {
			switch sp.kind {
			case _KindSpecialFinalizer:
				w.reach(uintptr(unsafe.Pointer((*specialfinalizer)(unsafe.Pointer(sp)).fn)), 0)
			case _KindSpecialCleanup:
				w.block(uintptr(unsafe.Pointer(&(*specialCleanup)(unsafe.Pointer(sp)).cleanup)), unsafe.Sizeof(cleanupFn{}), &cleanupFnPtrMask[0])
			}
		}
	}
	w.work += uint64(len(mheap_.allspans))
	for w.drain(); len(w.pools.items) > 0; w.drain() {
		last := len(w.pools.items) - 1
		w.queue.add(w.pools.items[last])
		w.pools.items = w.pools.items[:last]
	}
}

// block follows the pointers that a mask marks.
func (w *unheapWalker) block(at, size uintptr, mask *byte) {
	const stride = 8 * goarch.PtrSize
	for off := uintptr(0); off < size; off += stride {
		bits := *addb(mask, off/stride)
		for slot := at + off; bits != 0 && slot < at+size; bits, slot = bits>>1, slot+goarch.PtrSize {
			if bits&1 != 0 {
				if p := *(*uintptr)(unsafe.Pointer(slot)); p != 0 {
					w.reach(p, slot)
				}
			}
		}
	}
}

// reach follows the pointer p, which lies in w.from, at slot if that is not 0.
func (w *unheapWalker) reach(p, slot uintptr) {
	w.work++
	s := unheapSpanOf(p)
	if s == nil {
		if w.stack.lo <= p && p < w.stack.hi {
			w.reachStack(p, w.from.beyond(p, slot, w.holders))
		}
		return
	}
	cell := w.cell(s, p)
	if w.results && w.rooted {
		unheapOps.noteRoot(s, p)
	}
	if cell.mark&^(unheapMarkUnit-1) != w.mark {
		cell.mark = w.mark | cell.mark&unheapReturned
		o := unheapLives.origins.items[cell.origin]
		next := unheapPending{base: s.objBase(p)}
		if w.holders {
			next.way = w.from.wayAt(slot)
		}
		if w.bytes += s.elemsize; o.site != nil {
			w.count(o, cell, o.sizeIn(s), next.way)
		}
		if o.isPools && !w.results {
			w.pools.add(next)
		} else if !s.spanclass.noscan() && !(o.isPool && w.results) { // what was put back is no result
			w.queue.add(next)
		}
	}
	if cell.mark&unheapSampled != 0 {
		unheapWays.refer(cell.origin, s.objBase(p), s.elemsize, p, slot, &w.from)
	}
}

// count adds an object that has just been reached to its origin's figures.
func (w *unheapWalker) count(o *unheapOrigin, cell *unheapCell, size uintptr, way uint32) {
	l := &unheapLives
	age, cohort := l.op-cell.op, &o.cohorts[cell.op%2]
	if age >= l.ops {
		return
	}
	if w.results {
		if age == 0 && cell.mark&unheapReturned == 0 && o.site.watching {
			cell.mark |= unheapReturned
			cohort.returned.count(size)
			o.site.returned++
		}
		return
	}
	o.seen.alive++
	o.seen.bytes += size
	if cell.op == o.site.op || l.program {
		o.site.young++
	}
	if age == 1 || age == 2 {
		if cohort.alive.count(size); cell.mark&unheapReturned != 0 {
			cohort.aliveReturned.count(size)
		}
	}
	if age >= 2 {
		o.seen.aged++
		o.seen.agedBytes += size
	}
	if aged := age >= 2 || l.program; w.holders && (aged || age > 0) {
		unheapWays.hold(o.id, way, size, aged)
		if aged && size >= unheapSmallestSample && o.seen.sampled < unheapSamples {
			o.seen.sampled++
			cell.mark |= unheapSampled
		}
	}
}

func (w *unheapWalker) reachStack(p uintptr, from unheapSource) {
	objects := w.stackObjects.items
	low := 0
	for high := len(objects); low < high; {
		if mid := (low + high) / 2; objects[mid].at+objects[mid].size <= p {
			low = mid + 1
		} else {
			high = mid
		}
	}
	if low < len(objects) && objects[low].at <= p && !objects[low].reached {
		if from.kind == unheapFromType && p != objects[low].at {
			from.kind = unheapFromOpaque
		}
		objects[low].reached, objects[low].from = true, from
		w.stackQueue.add(low)
	}
}

// drain goes breadth first, so that each way is a short one.
func (w *unheapWalker) drain() {
	from := w.from
	for {
		if n := len(w.stackQueue.items); n > 0 {
			object := &w.stackObjects.items[w.stackQueue.items[n-1]]
			w.stackQueue.items, w.from = w.stackQueue.items[:n-1], object.from
			w.block(object.at, object.pointers, object.mask)
			continue
		}
		if w.head > len(w.queue.items)/2 {
			w.queue.items, w.head = w.queue.items[:copy(w.queue.items, w.queue.items[w.head:])], 0
		}
		if w.head == len(w.queue.items) {
			break
		}
		w.head, w.rooted = w.head+1, false
		w.scan(w.queue.items[w.head-1])
	}
	w.from = from
}

func (w *unheapWalker) scan(object unheapPending) {
	s := spanOfUnchecked(object.base)
	data := object.base
	if !heapBitsInSpan(s.elemsize) && s.spanclass.sizeclass() != 0 {
		if data += gc.MallocHeaderSize; *(*uintptr)(unsafe.Pointer(object.base)) == 0 {
			return
		}
	}
	if w.holders {
		w.from.kind, w.from.at, w.from.way = unheapFromType, data, object.way
		if w.from.typ = unheapLives.origins.items[w.cell(s, data).origin].typ; w.from.typ == nil {
			w.from.kind = unheapFromOpaque
		}
	}
	w.work += 4
	for tp, end := s.typePointersOfUnchecked(object.base), object.base+s.elemsize; ; {
		var slot uintptr
		if tp, slot = tp.nextFast(); slot == 0 {
			if tp, slot = tp.next(end); slot == 0 {
				return
			}
		}
		if p := *(*uintptr)(unsafe.Pointer(slot)); p != 0 {
			w.reach(p, slot)
		}
	}
}
