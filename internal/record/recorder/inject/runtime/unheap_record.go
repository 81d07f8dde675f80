//go:build ignore

// This file is added to package runtime. It counts allocations by stack and
// type, in memory that the collector neither owns nor scans. Nothing here may
// allocate or use a write barrier, so addresses are kept as uintptr.

package runtime

import (
	"internal/goarch"
	"internal/runtime/atomic"
	"internal/runtime/gc"
	"internal/runtime/sys"
	"unsafe"
)

const (
	unheapMaxProcs  = 4096
	unheapMaxDepth  = 256
	unheapChunkSize = 256 << 10
	unheapGuessBits = 3

	// Once the tables take unheapMemoryLimit, new stacks keep fewer frames.
	// That makes most of them alike, and no count is lost.
	unheapMemoryLimit = 256 << 20
	unheapShortDepth  = 24
)

// unheapSums adds up allocations.
type unheapSums struct {
	count     uint64
	bytes     uint64 // rounded up to size classes; tiny objects are left out
	tinyCount uint64
	tinyBytes uint64 // as requested, since tiny objects share blocks
	min, max  uint64
	byClock   uint64 // the part of count on goroutines that timers drive
}

// An unheapEntry is followed in memory by its return addresses. What every
// allocation touches comes last, to share their cache lines.
type unheapEntry struct {
	hash   uint64
	origin uintptr   // for the pass that follows lives
	below  [2]uint64 // for ops: functions that are known to be on the stack
	// next holds entries that have come after this one: see guess.
	next [1 << unheapGuessBits]uintptr
	unheapSums
	// The latest allocation asked for size, and counts as latest bytes.
	size, latest uintptr
	tiny         bool
	typ, depth   uintptr
}

//go:nosplit
func (e *unheapEntry) pcs() []uintptr {
	return (*[unheapMaxDepth]uintptr)(add(unsafe.Pointer(e), unsafe.Sizeof(*e)))[:e.depth]
}

func unheapEntrySize(depth uintptr) uintptr {
	return alignUp(unsafe.Sizeof(unheapEntry{})+depth*goarch.PtrSize, 8)
}

// An unheapChunk holds entries. They are only ever appended, so a report can
// read them while other threads record.
type unheapChunk struct {
	next atomic.Uintptr
	used atomic.Uintptr
	data [unheapChunkSize - 16]byte
}

// An unheapTable belongs to one P, so it needs no lock.
type unheapTable struct {
	recent  uintptr // the entry of the latest allocation
	slots   uintptr // open addressing, over entry addresses
	mask    uintptr
	entries uintptr
	first   atomic.Uintptr // *unheapChunk, or 0 until the table is used
	last    uintptr        // the chunk being filled
	buffer  uintptr        // see pcs

	_ [128 - 7*goarch.PtrSize]byte // keeps Ps off each other's cache lines
}

var (
	unheapTables [unheapMaxProcs]unheapTable
	unheapMemory atomic.Uintptr
)

// unheapRecord is called for every allocation while debug.malloc is set, with
// its caller's frame pointer. It returns the entry that counts it, if one does.
//
// Most allocations repeat the guessed entry, and return before acquirem. All that
// is called up to there must be nosplit: after a preemption, the window could be
// closed, and the table another P's.
//
//go:noinline
//go:nosplit
func unheapRecord(size uintptr, typ *_type, fp unsafe.Pointer) *unheapEntry {
	var e *unheapEntry
	if framepointer_enabled && unheapState.Load() == unheapOn {
		if t := unheapTableOf(getg().m); t.recent != 0 {
			guess := (*unheapEntry)(unsafe.Pointer(*t.guess(fp, typ)))
			if guess != nil && guess.typ == uintptr(unsafe.Pointer(typ)) && guess.isStackAt(fp) {
				e, t.recent = guess, uintptr(unsafe.Pointer(guess))
				if size == e.size && unheapIsUsual(getg()) {
					e.repeat()
					return e
				}
			}
		}
	}
	mp := acquirem()
	if !unheapAdmit(mp.curg, size, typ) {
		releasem(mp)
		return nil
	}
	if e == nil {
		e = unheapLookUp(fp, typ)
	}
	if unheapByClock(mp.curg) {
		e.byClock++
	}
	e.size, e.min, e.max = size, min(e.min, uint64(size)), max(e.max, uint64(size))
	e.latest, e.tiny = unheapBytes(size, typ)
	e.repeat()
	releasem(mp)
	return e
}

// repeat counts an allocation of the latest size.
//
//go:nosplit
func (e *unheapEntry) repeat() {
	if e.count++; e.tiny {
		e.tinyCount++
		e.tinyBytes += uint64(e.latest)
	} else {
		e.bytes += uint64(e.latest)
	}
}

// unheapAdmit reports whether the tables are to count an allocation of gp's.
func unheapAdmit(gp *g, size uintptr, typ *_type) bool {
	if unheapState.Load() != unheapOn && !unheapAwaitThaw() {
		return false
	}
	switch owner := unheapOwnerOf(gp); owner {
	case unheapOwners.current:
	case UnheapItself:
		bytes, _ := unheapBytes(size, typ)
		unheapLeftOut.mallocs.Add(1)
		unheapLeftOut.bytes.Add(int64(bytes))
		return false
	default:
		unheapNoteOwner(owner)
	}
	return true
}

// unheapBytes returns what an object adds to the sums.
func unheapBytes(size uintptr, typ *_type) (bytes uintptr, tiny bool) {
	noscan := typ == nil || !typ.Pointers()
	if noscan && size < maxTinySize {
		return size, true
	}
	bytes = roundupsize(size, noscan)
	if !noscan && !heapBitsInSpan(size) && size <= maxSmallSize-gc.MallocHeaderSize {
		bytes += gc.MallocHeaderSize
	}
	return bytes, false
}

// guess returns the place of the entry that is likely to come now. Checking a
// guess takes far less than copying, hashing and comparing the stack. Few stacks
// ever follow a given one, and their sizes in bytes and their types tell most apart.
//
//go:nosplit
func (t *unheapTable) guess(fp unsafe.Pointer, typ *_type) *uintptr {
	key := uint32(getg().stack.hi - uintptr(fp) + uintptr(unsafe.Pointer(typ)))
	return &(*unheapEntry)(unsafe.Pointer(t.recent)).next[key*0x9e3779b9>>(32-unheapGuessBits)]
}

// isStackAt reports whether the frames from fp up are the entry's. It is safe on
// any stack, since it follows only links that were followed to make the entry.
// One that the unwinder made differs in its first frame, which is unheapRecord.
//
//go:nosplit
func (e *unheapEntry) isStackAt(fp unsafe.Pointer) bool {
	for _, pc := range e.pcs() {
		if *(*uintptr)(add(fp, goarch.PtrSize)) != pc {
			return false
		}
		fp = *(*unsafe.Pointer)(fp)
	}
	return fp == nil || e.depth == unheapMaxDepth
}

// unheapLookUp reads the stack and returns its entry, which becomes the guess.
//
//go:noinline
func unheapLookUp(fp unsafe.Pointer, typ *_type) *unheapEntry {
	gp, depth := getg(), 0
	t := unheapTableOf(gp.m)
	if t.slots == 0 {
		t.init()
	}
	if gp == gp.m.curg && !tracefpunwindoff() && !gp.m.hasCgoOnStack() {
		depth = fpTracebackPCs(fp, t.pcs()[:])
	} else {
		// The unwinder is slow, but works without frame pointers, across C frames,
		// and from the system stack, where a go statement allocates.
		pc, sp := sys.GetCallerPC(), sys.GetCallerSP()
		systemstack(func() {
			var u unwinder
			u.initAt(pc, sp, 0, gp, unwindSilentErrors|unwindJumpStack)
			for ; u.valid() && depth < unheapMaxDepth; u.next() {
				t.pcs()[depth] = u.symPC() + 1
				depth++
			}
		})
	}
	e := t.entry(uintptr(depth), uintptr(unsafe.Pointer(typ)))
	if t.recent != 0 {
		*t.guess(fp, typ) = uintptr(unsafe.Pointer(e))
	}
	t.recent = uintptr(unsafe.Pointer(e))
	return e
}

//go:nosplit
func unheapTableOf(mp *m) *unheapTable {
	id := uint(mp.p.ptr().id)
	if id >= unheapMaxProcs {
		throw("unheap: GOMAXPROCS is too high for the recorder")
	}
	return &unheapTables[id]
}

func (t *unheapTable) init() {
	t.buffer, t.last = uintptr(unheapReserve(unheapMaxDepth*goarch.PtrSize)), uintptr(unheapReserve(unheapChunkSize))
	t.first.Store(t.last)
	t.resize(1 << 10)
}

// pcs holds the stack that is being looked up.
func (t *unheapTable) pcs() *[unheapMaxDepth]uintptr {
	return (*[unheapMaxDepth]uintptr)(unsafe.Pointer(t.buffer))
}

// unheapReserve returns zeroed memory that no memory statistic counts, so
// that recording does not move the collector's pace or GOMEMLIMIT.
func unheapReserve(size uintptr) unsafe.Pointer {
	p := sysAllocOS(size, "unheap")
	if p == nil {
		throw("unheap: out of memory for the recorder's tables")
	}
	return p
}

func (t *unheapTable) slot(i uintptr) *uintptr {
	return (*uintptr)(unsafe.Pointer(t.slots + i&t.mask*goarch.PtrSize))
}

// entry finds or adds the entry for the stack in t.pcs.
func (t *unheapTable) entry(depth, typ uintptr) *unheapEntry {
	pcs := t.pcs()[:depth]
	hash := uint64(typ)
	for _, pc := range pcs {
		hash = (hash<<23 | hash>>41 + uint64(pc)) * 0x9e3779b97f4a7c15
	}
	hash ^= hash >> 32
	for i := uintptr(hash); ; i++ {
		slot := t.slot(i)
		if *slot == 0 {
			if depth > unheapShortDepth && unheapMemory.Load() > unheapMemoryLimit {
				return t.entry(unheapShortDepth, typ)
			}
			return t.insert(slot, hash, depth, typ)
		}
		e := (*unheapEntry)(unsafe.Pointer(*slot))
		if e.hash == hash && e.typ == typ && e.depth == depth &&
			memequal(add(unsafe.Pointer(e), unsafe.Sizeof(*e)), unsafe.Pointer(t.buffer), depth*goarch.PtrSize) {
			return e
		}
	}
}

func (t *unheapTable) insert(slot *uintptr, hash uint64, depth, typ uintptr) *unheapEntry {
	size := unheapEntrySize(depth)
	c := (*unheapChunk)(unsafe.Pointer(t.last))
	if c.used.Load()+size > uintptr(len(c.data)) {
		if c.next.Load() == 0 {
			c.next.Store(uintptr(unheapReserve(unheapChunkSize)))
		}
		unheapMemory.Add(unheapChunkSize)
		t.last = c.next.Load()
		c = (*unheapChunk)(unsafe.Pointer(t.last))
	}
	e := (*unheapEntry)(unsafe.Pointer(&c.data[c.used.Load()]))
	*e = unheapEntry{hash: hash, typ: typ, depth: depth, unheapSums: unheapSums{min: ^uint64(0)}}
	copy(e.pcs(), t.pcs()[:depth])
	c.used.Add(size)

	*slot = uintptr(unsafe.Pointer(e))
	if t.entries++; t.entries*2 > t.mask {
		t.resize((t.mask + 1) * 4)
	}
	return e
}

func (t *unheapTable) resize(slots uintptr) {
	if t.slots != 0 {
		sysFreeOS(unsafe.Pointer(t.slots), (t.mask+1)*goarch.PtrSize)
	}
	t.slots, t.mask = uintptr(unheapReserve(slots*goarch.PtrSize)), slots-1
	t.each(func(e *unheapEntry) {
		i := uintptr(e.hash)
		for *t.slot(i) != 0 {
			i++
		}
		*t.slot(i) = uintptr(unsafe.Pointer(e))
	})
}

func (t *unheapTable) each(visit func(*unheapEntry)) {
	for c := (*unheapChunk)(unsafe.Pointer(t.first.Load())); c != nil; c = (*unheapChunk)(unsafe.Pointer(c.next.Load())) {
		for at, end := uintptr(0), c.used.Load(); at < end; {
			e := (*unheapEntry)(unsafe.Pointer(&c.data[at]))
			visit(e)
			at += unheapEntrySize(e.depth)
		}
	}
}

func unheapEachTable(visit func(*unheapTable)) {
	for id := range unheapTables {
		if t := &unheapTables[id]; t.first.Load() != 0 {
			visit(t)
		}
	}
}

// clear empties the table and keeps its memory. The world must be stopped.
func (t *unheapTable) clear() {
	if t.entries == 0 {
		return
	}
	memclrNoHeapPointers(unsafe.Pointer(t.slots), (t.mask+1)*goarch.PtrSize)
	for c := (*unheapChunk)(unsafe.Pointer(t.first.Load())); c != nil; c = (*unheapChunk)(unsafe.Pointer(c.next.Load())) {
		c.used.Store(0)
	}
	t.entries, t.last, t.recent = 0, t.first.Load(), 0
}
