//go:build ignore

// This file is added to package runtime. It has the containers of the pass that
// follows lives, and a cell for each object. All lie outside the heap.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"
)

// An unheapLock is held without preemption, so never while the world is stopped.
type unheapLock struct{ held atomic.Uint32 }

func (l *unheapLock) lock() {
	acquirem()
	for !l.held.CompareAndSwap(0, 1) {
		osyield()
	}
}

func (l *unheapLock) unlock() {
	l.held.Store(0)
	releasem(getg().m)
}

// An unheapList is a slice whose items move when it grows.
type unheapList[T any] struct{ items []T }

func (l *unheapList[T]) add(item T) *T {
	n := len(l.items)
	if n == cap(l.items) {
		l.resize(n + 1)
	}
	l.items = l.items[:n+1]
	l.items[n] = item
	return &l.items[n]
}

func (l *unheapList[T]) resize(n int) {
	if old := l.items; n > cap(old) {
		size, room := unsafe.Sizeof(old[0]), max(n, 2*cap(old), 1024)
		l.items = unsafe.Slice((*T)(unheapReserve(uintptr(room)*size)), room)
		if cap(old) > 0 {
			memmove(unsafe.Pointer(&l.items[0]), unsafe.Pointer(unsafe.SliceData(old)), uintptr(len(old))*size)
			sysFreeOS(unsafe.Pointer(unsafe.SliceData(old)), uintptr(cap(old))*size)
		}
	}
	l.items = l.items[:n]
}

func (l *unheapList[T]) clear() { l.items = l.items[:0] }

// An unheapIndex maps hashes to numbers.
type unheapIndex struct {
	slots []unheapSlot
	used  int
}

type unheapSlot struct {
	hash  uint64
	value uint32
}

func unheapMix(hash uint64, more uintptr) uint64 {
	hash = (hash + uint64(more) + 1) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>29) * 0xbf58476d1ce4e5b9
	return hash ^ hash>>32
}

// at returns the place of a hash's number, which is 0 if it has none. The place
// is good until the next call.
func (x *unheapIndex) at(hash uint64) *uint32 {
	if old := x.slots; 2*x.used >= len(old) {
		const size = unsafe.Sizeof(unheapSlot{})
		room := max(4*len(old), 256)
		x.slots, x.used = unsafe.Slice((*unheapSlot)(unheapReserve(uintptr(room)*size)), room), 0
		for _, slot := range old {
			if slot.hash != 0 {
				*x.at(slot.hash) = slot.value
			}
		}
		if len(old) > 0 {
			sysFreeOS(unsafe.Pointer(&old[0]), uintptr(len(old))*size)
		}
	}
	hash = max(hash, 1)
	for i := uint(hash); ; i++ {
		slot := &x.slots[i&uint(len(x.slots)-1)]
		if slot.hash == 0 {
			slot.hash = hash
			x.used++
		}
		if slot.hash == hash {
			return &slot.value
		}
	}
}

func (x *unheapIndex) clear() {
	if x.used > 0 {
		clear(x.slots)
		x.used = 0
	}
}

// unheapArena hands out memory that never moves. Its users hold unheapLives.lock,
// or have stopped the world.
var unheapArena struct {
	next, end uintptr
	// free holds arrays of cells, by the logarithm of their length.
	free [16]uintptr
}

func unheapTake(size uintptr) unsafe.Pointer {
	const chunk = 1 << 20
	a := &unheapArena
	if size = alignUp(size, 8); a.end-a.next < size {
		a.next = uintptr(unheapReserve(chunk))
		a.end = a.next + chunk
	}
	a.next += size
	return unsafe.Pointer(a.next - size)
}

// An unheapCell describes the object in one slot of a span. Every allocation
// overwrites it, so there is no need to hear when an object is freed.
type unheapCell struct {
	origin uint32 // its index, or 0 for an object that is older than the pass
	op     uint32 // in which it was born
	mark   uint32 // the walk that last reached it, and the flags below
}

const (
	unheapReturned = 1 << iota // it was reachable from a call's results
	unheapSampled              // this walk lists the references to it
	unheapMarkUnit
)

// A span keeps the address and the length of its cells in a field that only
// the spans of user arenas need.
func unheapHasCells(s *mspan) bool {
	return s.userArenaChunkFree.limit.a == uintptr(sys.Len64(uint64(s.nelems)-1))+1
}

func unheapGiveCells(s *mspan) {
	at, class := &s.userArenaChunkFree.base.a, &s.userArenaChunkFree.limit.a
	free := &unheapArena.free
	if 0 < *class && *class < uintptr(len(free)) {
		*(*uintptr)(unsafe.Pointer(*at)), free[*class] = free[*class], *at
	}
	want := uintptr(sys.Len64(uint64(s.nelems)-1)) + 1
	size := unsafe.Sizeof(unheapCell{}) << (want - 1)
	if *at = free[want]; *at != 0 {
		free[want] = *(*uintptr)(unsafe.Pointer(*at))
		memclrNoHeapPointers(unsafe.Pointer(*at), size)
	} else {
		*at = uintptr(unheapTake(size))
	}
	atomic.Storeuintptr(class, want)
}

func unheapCellOf(s *mspan, index uintptr) *unheapCell {
	return (*unheapCell)(unsafe.Pointer(s.userArenaChunkFree.base.a + index*unsafe.Sizeof(unheapCell{})))
}

// unheapSpanOf returns the span of the object that p points into, or nil.
func unheapSpanOf(p uintptr) *mspan {
	if s := spanOfHeap(p); s != nil && !s.isUserArenaChunk {
		return s
	}
	return nil
}
