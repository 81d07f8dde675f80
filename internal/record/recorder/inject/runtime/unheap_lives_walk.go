//go:build ignore

// This file is added to package runtime. It walks the heap, with the world stopped,
// to see which objects are alive. Unlike a collection, that frees nothing, runs no
// finalizer, empties no pool, and can start from any roots.

package runtime

import (
	"internal/goarch"
	"internal/runtime/gc"
	"internal/runtime/sys"
	"internal/stringslite"
	"unsafe"
)

type unheapWalker struct {
	mark uint32
	// results is set while it marks what a call returns, and holders while it
	// notes the way to each object.
	results, holders bool
	work             uint64 // the pointers that it has looked at, roughly
	bytes            uintptr

	// found holds the objects that roots point at, and next the pointers in the objects
	// that have been scanned. level is where drain sorts those.
	found       unheapList[unheapPending]
	next, level unheapList[unheapPointer]
	buckets     [1 << 12]uint32
	// pools waits until the end: the list of all pools is no pool's holder.
	pools unheapList[unheapPending]
	from  unheapSource

	// stack and stackObjects belong to the goroutine in hand.
	stack        stack
	stackObjects unheapList[unheapStackObject]
	stackQueue   unheapList[int]
	frames       unheapList[unheapFramePart]
}

var unheapWalk unheapWalker

type unheapPending struct {
	base uintptr
	way  uint32
}

// An unheapPointer lies at slot, in an object, and continues a way.
type unheapPointer struct {
	to, slot uintptr
	way      uint32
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
		w.found.add(w.pools.items[last])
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

// reach follows the pointer p, which lies in the root w.from, at slot if that is not 0.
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
	if w.results {
		unheapOps.noteRoot(cell, p)
	}
	if !w.reached(cell) {
		object := unheapPending{base: s.objBase(p)}
		if w.holders {
			object.way = w.from.wayAt(slot)
		}
		if w.visit(s, cell, object) {
			w.found.add(object)
		}
	}
	if cell.mark&unheapSampled != 0 {
		unheapWays.refer(cell.origin, s.objBase(p), s.elemsize, p, slot, &w.from)
	}
}

func (w *unheapWalker) reached(cell *unheapCell) bool { return cell.mark&^(unheapMarkUnit-1) == w.mark }

// visit marks and counts an object, and reports whether to scan it.
func (w *unheapWalker) visit(s *mspan, cell *unheapCell, object unheapPending) bool {
	cell.mark = w.mark | cell.mark&unheapReturned
	o := unheapLives.origins.items[cell.origin]
	if w.bytes += s.elemsize; o.site != nil {
		w.count(o, cell, o.sizeIn(s), object.way)
	}
	if w.holders && (o.site == nil || unheapOps.inSetUp(cell.op)) {
		unheapWays.ways.items[object.way].untimed += s.elemsize
	}
	if o.isPools && !w.results {
		w.pools.add(object)
		return false
	}
	return !s.spanclass.noscan() && !(o.isPool && w.results) // what was put back is no result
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
		unheapWays.hold(o, way, size, aged)
		if aged && size >= unheapSmallestSample && o.seen.sampled < unheapSamples {
			o.seen.sampled++
			cell.mark |= unheapSampled
		}
	}
}

// drain goes breadth first, so that each way is a short one.
func (w *unheapWalker) drain() {
	from := w.from
	for n := len(w.stackQueue.items); n > 0; n = len(w.stackQueue.items) {
		object := &w.stackObjects.items[w.stackQueue.items[n-1]]
		w.stackQueue.items, w.from = w.stackQueue.items[:n-1], object.from
		w.block(object.at, object.pointers, object.mask)
	}
	w.from = from
	for _, object := range w.found.items {
		s := spanOfUnchecked(object.base)
		w.scan(s, w.cell(s, object.base), object)
	}
	for w.found.clear(); len(w.next.items) > 0; {
		w.sortLevel()
		level := w.level.items
		for i, p := range level {
			if ahead := i + 12; ahead < len(level) {
				w.prefetch(level[ahead].to)
			}
			w.follow(p)
		}
	}
}

// sortLevel moves next to level, roughly in the order of addresses. In the order of a
// map or a tree, nearly every read would miss the processor's caches.
func (w *unheapWalker) sortLevel() {
	pointers := w.next.items
	if len(pointers) < len(w.buckets) {
		w.level, w.next = w.next, w.level
		w.next.clear()
		return
	}
	// Each bucket has a few stretches of 128 KiB.
	bucket := func(p uintptr) *uint32 { return &w.buckets[p>>17%uintptr(len(w.buckets))] }
	clear(w.buckets[:])
	for i := range pointers {
		*bucket(pointers[i].to)++
	}
	start := uint32(0)
	for i, n := range &w.buckets {
		w.buckets[i], start = start, start+n
	}
	w.level.resize(len(pointers))
	for _, p := range pointers {
		at := bucket(p.to)
		w.level.items[*at] = p
		*at++
	}
	w.next.clear()
}

func (w *unheapWalker) prefetch(p uintptr) {
	if s := unheapSpanOf(p); s != nil {
		if sys.Prefetch(uintptr(unsafe.Pointer(w.cell(s, p)))); !s.spanclass.noscan() {
			sys.Prefetch(p)
		}
	}
}

func (w *unheapWalker) follow(p unheapPointer) {
	s := unheapSpanOf(p.to)
	if s == nil {
		return
	}
	cell := w.cell(s, p.to)
	if !w.reached(cell) {
		if object := (unheapPending{s.objBase(p.to), p.way}); w.visit(s, cell, object) {
			w.scan(s, cell, object)
		}
	}
	if cell.mark&unheapSampled != 0 {
		holder := spanOfUnchecked(p.slot)
		from := unheapSourceOf(holder, w.cell(holder, p.slot), unheapPending{base: holder.objBase(p.slot)})
		unheapWays.refer(cell.origin, s.objBase(p.to), s.elemsize, p.to, p.slot, &from)
	}
}

func unheapHasHeader(s *mspan) bool {
	return !heapBitsInSpan(s.elemsize) && s.spanclass.sizeclass() != 0
}

func unheapSourceOf(s *mspan, cell *unheapCell, object unheapPending) unheapSource {
	from := unheapSource{kind: unheapFromType, way: object.way, at: object.base, typ: unheapLives.origins.items[cell.origin].typ}
	if unheapHasHeader(s) {
		from.at += gc.MallocHeaderSize
	}
	if from.typ == nil {
		from.kind = unheapFromOpaque
	}
	return from
}

func (w *unheapWalker) scan(s *mspan, cell *unheapCell, object unheapPending) {
	if unheapHasHeader(s) && *(*uintptr)(unsafe.Pointer(object.base)) == 0 {
		return
	}
	from := unheapSourceOf(s, cell, object)
	w.work += 4
	for tp, end := s.typePointersOfUnchecked(object.base), object.base+s.elemsize; ; {
		var slot uintptr
		if tp, slot = tp.nextFast(); slot == 0 {
			if tp, slot = tp.next(end); slot == 0 {
				return
			}
		}
		if p := *(*uintptr)(unsafe.Pointer(slot)); p != 0 {
			pointer := unheapPointer{to: p, slot: slot}
			if w.work++; w.holders {
				pointer.way = from.wayAt(slot)
			}
			w.next.add(pointer)
		}
	}
}
