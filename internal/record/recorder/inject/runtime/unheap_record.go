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

// An unheapEntry is followed in memory by its return addresses.
type unheapEntry struct {
	hash uint64
	unheapSums
	typ    uintptr
	depth  uintptr
	next   uintptr // the entry that last came after this one
	origin uintptr // for the pass that follows lives
	// For ops, latest is the bytes of the latest allocation, and below holds
	// functions that are known to be on the stack.
	latest uintptr
	below  [2]uint64
}

func (e *unheapEntry) pcs() []uintptr {
	return unsafe.Slice((*uintptr)(add(unsafe.Pointer(e), unsafe.Sizeof(*e))), e.depth)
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
	slots   uintptr // open addressing, over entry addresses
	mask    uintptr
	entries uintptr
	first   uintptr // *unheapChunk
	last    uintptr // the chunk being filled
	recent  uintptr // the entry of the latest allocation
	pcs     [unheapMaxDepth]uintptr
}

var (
	unheapTables [unheapMaxProcs]atomic.Uintptr
	unheapMemory atomic.Uintptr
)

// unheapRecord is called for every allocation while debug.malloc is set. It
// returns the entry that counts it, if one does.
//
//go:noinline
func unheapRecord(size uintptr, typ *_type) *unheapEntry {
	if unheapState.Load() != unheapOn && !unheapAwaitThaw() {
		return nil
	}
	mp := acquirem()
	if unheapState.Load() == unheapOff {
		// The world stopped, and the window closed, after the first check.
		releasem(mp)
		return nil
	}
	noscan := typ == nil || !typ.Pointers()
	tiny, bytes := noscan && size < maxTinySize, uint64(size)
	if !tiny {
		bytes = uint64(roundupsize(size, noscan))
		if !noscan && !heapBitsInSpan(size) && size <= maxSmallSize-gc.MallocHeaderSize {
			bytes += gc.MallocHeaderSize
		}
	}
	switch owner := unheapOwnerOf(mp.curg); owner {
	case unheapOwners.current:
	case UnheapItself:
		unheapLeftOut.mallocs.Add(1)
		unheapLeftOut.bytes.Add(int64(bytes))
		releasem(mp)
		return nil
	default:
		unheapNoteOwner(owner)
	}
	id := 0
	if pp := mp.p.ptr(); pp != nil {
		id = int(pp.id)
	}
	t := unheapTableOf(id)
	if t == nil {
		t = unheapNewTable(id)
	}
	var e *unheapEntry
	if getg() == mp.curg && !tracefpunwindoff() && !mp.hasCgoOnStack() {
		// Start one frame up: the hook that called us says nothing.
		fp := *(*unsafe.Pointer)(unsafe.Pointer(getfp()))
		if e = t.expected(); e == nil || e.typ != uintptr(unsafe.Pointer(typ)) || !e.isStackAt(fp) {
			e = t.follow(fpTracebackPCs(fp, t.pcs[:]), typ)
		}
	} else {
		e = t.follow(unheapUnwind(t), typ)
	}
	t.recent, e.latest = uintptr(unsafe.Pointer(e)), uintptr(bytes)

	if e.count++; unheapByClock(mp.curg) {
		e.byClock++
	}
	e.min = min(e.min, uint64(size))
	e.max = max(e.max, uint64(size))
	if tiny {
		e.tinyCount++
		e.tinyBytes += bytes
	} else {
		e.bytes += bytes
	}
	releasem(mp)
	return e
}

// expected returns the entry that came next the last time, or nil. A benchmark
// repeats its allocations in order, and checking a guess takes far less than
// copying, hashing and comparing the stack.
func (t *unheapTable) expected() *unheapEntry {
	if t.recent == 0 {
		return nil
	}
	return (*unheapEntry)(unsafe.Pointer((*unheapEntry)(unsafe.Pointer(t.recent)).next))
}

// follow returns the entry for the stack in t.pcs, and expects it in this
// place from now on.
func (t *unheapTable) follow(depth int, typ *_type) *unheapEntry {
	e := t.entry(uintptr(depth), uintptr(unsafe.Pointer(typ)))
	if t.recent != 0 {
		(*unheapEntry)(unsafe.Pointer(t.recent)).next = uintptr(unsafe.Pointer(e))
	}
	return e
}

// isStackAt reports whether the frames from fp up are the entry's.
func (e *unheapEntry) isStackAt(fp unsafe.Pointer) bool {
	pc := uintptr(unsafe.Pointer(e)) + unsafe.Sizeof(*e)
	for end := pc + e.depth*goarch.PtrSize; pc < end; pc += goarch.PtrSize {
		if fp == nil || *(*uintptr)(add(fp, goarch.PtrSize)) != *(*uintptr)(unsafe.Pointer(pc)) {
			return false
		}
		fp = *(*unsafe.Pointer)(fp)
	}
	return fp == nil || e.depth == unheapMaxDepth
}

// unheapUnwind is the slow way to read the stack. It works without frame
// pointers, across C frames, and from the system stack, where a go statement
// allocates.
//
//go:noinline
func unheapUnwind(t *unheapTable) (depth int) {
	pc, sp, gp := sys.GetCallerPC(), sys.GetCallerSP(), getg()
	systemstack(func() {
		var u unwinder
		u.initAt(pc, sp, 0, gp, unwindSilentErrors|unwindJumpStack)
		for ; u.valid() && depth < len(t.pcs); u.next() {
			t.pcs[depth] = u.symPC() + 1
			depth++
		}
	})
	return depth
}

// unheapTableOf returns a P's table, or nil. It is small enough to inline.
func unheapTableOf(id int) *unheapTable {
	if uint(id) >= unheapMaxProcs {
		return nil
	}
	return (*unheapTable)(unsafe.Pointer(unheapTables[id].Load()))
}

func unheapNewTable(id int) *unheapTable {
	if id >= len(unheapTables) {
		throw("unheap: GOMAXPROCS is too high for the recorder")
	}
	t := (*unheapTable)(unheapReserve(unsafe.Sizeof(unheapTable{})))
	t.first = uintptr(unheapReserve(unheapChunkSize))
	t.last = t.first
	t.resize(1 << 10)
	unheapTables[id].Store(uintptr(unsafe.Pointer(t)))
	return t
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
	pcs := t.pcs[:depth]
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
			memequal(add(unsafe.Pointer(e), unsafe.Sizeof(*e)), unsafe.Pointer(&t.pcs), depth*goarch.PtrSize) {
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
	copy(e.pcs(), t.pcs[:depth])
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
	for c := (*unheapChunk)(unsafe.Pointer(t.first)); c != nil; c = (*unheapChunk)(unsafe.Pointer(c.next.Load())) {
		for at, end := uintptr(0), c.used.Load(); at < end; {
			e := (*unheapEntry)(unsafe.Pointer(&c.data[at]))
			visit(e)
			at += unheapEntrySize(e.depth)
		}
	}
}

func unheapEachTable(visit func(*unheapTable)) {
	for id := range unheapTables {
		if t := unheapTables[id].Load(); t != 0 {
			visit((*unheapTable)(unsafe.Pointer(t)))
		}
	}
}

// clear empties the table and keeps its memory. The world must be stopped.
func (t *unheapTable) clear() {
	if t.entries == 0 {
		return
	}
	memclrNoHeapPointers(unsafe.Pointer(t.slots), (t.mask+1)*goarch.PtrSize)
	for c := (*unheapChunk)(unsafe.Pointer(t.first)); c != nil; c = (*unheapChunk)(unsafe.Pointer(c.next.Load())) {
		c.used.Store(0)
	}
	t.entries, t.last, t.recent = 0, t.first, 0
}
