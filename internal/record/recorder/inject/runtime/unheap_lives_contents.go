//go:build ignore

// This file is added to package runtime. It lists some objects, and later reports
// how much of each was written, a hash of that, and which array it replaced.

package runtime

import (
	"internal/runtime/sys"
	"unsafe"
)

const (
	// A round lists about unheapAmpleContents objects, besides each site's first op.
	unheapAmpleContents = 1 << 14
	// While objects are listed, the collector waits, up to these limits.
	unheapMaxContents     = 1 << 19
	unheapMaxContentBytes = 256 << 20
)

type unheapObject struct {
	at, size   uintptr
	origin, op uint32
	unheapGrowth
}

// An unheapGrowth is set for a slice or a map that has grown out of the array at old.
type unheapGrowth struct {
	old uintptr
	// A slice needed room for length elements of elemSize bytes.
	length, elemSize uintptr
}

type unheapContentList struct {
	objects unheapList[unheapObject]
	listed  int
	// ceiling, unless it is 0, is the size of the heap below which no collection starts.
	ceiling uint64
	cut     bool // some of the op's objects are not listed
	grew    bool // a slice or a map has grown in this round

	// The next objects of a goroutine, up to left of them, are part of growth.
	growth unheapGrowth
	goid   uint64
	left   int
}

var unheapContents unheapContentList

func (c *unheapContentList) reset() {
	c.objects.clear()
	c.listed, c.ceiling, c.cut, c.grew = 0, 0, false, false
}

// unheapHoldsCollector keeps the memory of listed objects from being used again, and
// pools from being emptied while their values are watched.
func unheapHoldsCollector() bool {
	return unheapContents.ceiling != 0 && gcController.heapLive.Load() < unheapContents.ceiling
}

func unheapSliceGrows(old unsafe.Pointer, length int, elem *_type) {
	if c := &unheapContents; unheapLives.on && elem.Size_ > 0 {
		c.growth, c.goid, c.left = unheapGrowth{uintptr(old), uintptr(length), elem.Size_}, getg().goid, 1
	}
}

func unheapMapGrows(old uintptr, arrays int) {
	c := &unheapContents
	c.growth, c.goid, c.left = unheapGrowth{old: old}, getg().goid, arrays
}

// unheapGrowthOf returns the growth that an allocation is part of, if any.
func unheapGrowthOf(o *unheapOrigin) unheapGrowth {
	if c := &unheapContents; c.left > 0 && c.goid == getg().goid && o.isGroups == (c.growth.elemSize == 0) {
		c.left--
		return c.growth
	}
	return unheapGrowth{}
}

func unheapListObject(object unheapObject) {
	c := &unheapContents
	unheapLives.lock.lock()
	if c.ceiling == 0 {
		c.ceiling = gcController.heapLive.Load() + unheapMaxContentBytes
	}
	if len(c.objects.items) < unheapMaxContents && unheapHoldsCollector() {
		c.objects.add(object)
		c.listed++
	} else {
		c.cut = true
	}
	unheapLives.lock.unlock()
}

// report empties the list. If the op is not over, the latest walk tells which
// objects are still in use. The world must be stopped.
func (c *unheapContentList) report(over bool) {
	if len(c.objects.items) == 0 {
		return
	}
	unheapWrite(func() {
		w := &unheapOut
		w.number('O')
		w.flag(c.cut)
		for i := range c.objects.items {
			object := &c.objects.items[i]
			// The program may have asked for a collection.
			s := unheapSpanOf(object.at)
			if s == nil || !unheapHasCells(s) || object.at+object.size > s.limit {
				continue
			}
			cell := unheapCellOf(s, s.objIndex(object.at))
			if cell.origin != object.origin || cell.op != object.op {
				continue
			}
			origin, content := unheapLives.origins.items[object.origin], unsafe.Slice((*byte)(unsafe.Pointer(object.at)), object.size)
			written := unheapWritten(content)
			w.numbers(uintptr(object.origin), uintptr(origin.site.id), object.at, object.size, written, object.old, object.length, object.elemSize)
			w.number(uint64(memhash(unsafe.Pointer(object.at), object.size, written)))
			w.numbers(unheapEntries(origin, content), memhash(unsafe.Pointer(object.at), 0, min(written, 4))&0xffff)
			w.flag(!over && unheapWalk.reached(cell))
		}
		w.number(0)
	})
	c.objects.clear()
	c.cut = false
}

// unheapWritten takes the zeros at the end for memory that was never written.
func unheapWritten(content []byte) uintptr {
	n := len(content)
	for n >= 8 && [8]byte(content[n-8:n]) == [8]byte{} {
		n -= 8
	}
	for n > 0 && content[n-1] == 0 {
		n--
	}
	return uintptr(n)
}

// unheapEntries returns one more than the entries in a map's storage, or else 0. Each
// group begins with a byte for each of its eight slots, whose top bit is clear if it is full.
func unheapEntries(o *unheapOrigin, content []byte) uintptr {
	if !o.isGroups {
		return 0
	}
	entries := uintptr(1)
	for at := 0; at < len(content); at += int(o.typ.Size_) {
		entries += uintptr(8 - sys.OnesCount64(*(*uint64)(unsafe.Pointer(&content[at]))&0x8080808080808080))
	}
	return entries
}
