//go:build ignore

// This file is added to package runtime. For -cost it takes an execution trace
// with CPU samples in it. It keeps off the heap, which package pprof would not:
// the heap's size decides when collections run.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// unheapSampleRate is in hertz. A kernel with a slower tick gives fewer.
const unheapSampleRate = 1000

var unheapCost struct {
	enabled, whole bool
	fd             uintptr
	starting       bool
	tracing        atomic.Bool
	// The trace's writer releases written at its end, and one goroutine at a
	// time holds ending.
	written, ending uint32
}

func unheapCostInit() {
	unheapCost.fd, unheapCost.whole, unheapCost.enabled = unheapFile("UNHEAP_TRACE")
	unheapCost.ending = 1
	if unheapCost.enabled && unheapCost.whole {
		UnheapTraceBegin()
	}
}

// UnheapTraceBegin starts the trace, if unheap asked for one. There is only one.
func UnheapTraceBegin() {
	if !unheapCost.enabled {
		return
	}
	defer UnheapWorkFor(UnheapWorkFor(UnheapItself))
	unheapCost.enabled, unheapCost.starting = false, true
	err := StartTrace()
	if unheapCost.starting = false; err != nil {
		return
	}
	unheapCost.tracing.Store(true)
	go unheapWriteTrace()
	if unheapCost.whole {
		const tracersTimers = 2
		unheapBeforeDeath(UnheapTraceEnd, tracersTimers)
	}
	// With no profile to fill, the samples go to the trace alone.
	setcpuprofilerate(unheapSampleRate)
}

// UnheapMark puts one of the marks that package cost reads in the trace.
func UnheapMark(mark, value string) {
	if unheapCost.tracing.Load() {
		trace_userLog(0, "unheap:"+mark, value)
	}
}

// UnheapTraceEnd returns once the whole trace is written.
func UnheapTraceEnd() {
	if !unheapCost.tracing.Load() {
		return
	}
	defer UnheapWorkFor(UnheapWorkFor(UnheapItself))
	semacquire(&unheapCost.ending)
	if unheapCost.tracing.Load() {
		UnheapMark("end", "")
		setcpuprofilerate(0)
		StopTrace()
		semacquire(&unheapCost.written)
		unheapCost.tracing.Store(false)
	}
	semrelease(&unheapCost.ending)
}

func unheapWriteTrace() {
	const interrupted = -4 // EINTR
	for data := ReadTrace(); data != nil; data = ReadTrace() {
		for len(data) > 0 {
			if n := write(unheapCost.fd, unsafe.Pointer(&data[0]), int32(len(data))); n > 0 {
				data = data[n:]
			} else if n != interrupted {
				break // the reader sees that the trace stops short
			}
		}
	}
	semrelease(&unheapCost.written)
}

// unheapProfBuf is newProfBuf for the trace's CPU samples, whose megabytes
// would count as live heap. Both sizes are powers of two, and no tag is ever set.
func unheapProfBuf(hdrsize, bufwords, tags int) *profBuf {
	unheapCost.starting = false
	b := newProfBuf(hdrsize, 1, 1)
	unheapCost.starting = true
	memory := sysAllocOS(uintptr(bufwords+tags)*8, "unheap")
	if memory == nil {
		throw("unheap: out of memory")
	}
	b.data = unsafe.Slice((*uint64)(memory), bufwords)
	b.tags = unsafe.Slice((*unsafe.Pointer)(add(memory, uintptr(bufwords)*8)), tags)
	return b
}
