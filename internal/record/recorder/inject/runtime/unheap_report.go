//go:build ignore

// This file is added to package runtime. It writes the records that
// recorder.Reader reads, without allocating.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// unheapColumnBase is recorder.columnBase: see there.
const (
	unheapColumnBase = 1 << 29
	unheapColumnBits = 10
)

// unheapPlainLine undoes the column encoding, so that runtime.Caller and
// tracebacks report what they would without unheap.
func unheapPlainLine(line int32) int32 {
	if line >= unheapColumnBase {
		return (line - unheapColumnBase) >> unheapColumnBits
	}
	return line
}

type unheapWriter struct {
	open   bool
	fd     uintptr
	holder atomic.Int64 // one more than the ID of the thread that is writing
	used   int
	buf    [32 << 10]byte

	// described remembers most return addresses that were reported. One
	// that is forgotten is only reported again.
	described [1 << 16]uintptr
}

var unheapOut unheapWriter

func unheapOpenReport(fd uintptr) {
	unheapOut.fd, unheapOut.open = fd, true
	unheapWrite(func() {
		unheapOut.number('H')
		unheapOut.text(buildVersion)
	})
}

// unheapWrite sends the records that emit writes, with no others in between.
func unheapWrite(emit func()) {
	systemstack(func() {
		w := &unheapOut
		self := getg().m.id + 1
		if w.holder.Load() == self {
			// A fatal signal came in mid-record; nothing valid can follow.
			w.open = false
			return
		}
		for !w.holder.CompareAndSwap(0, self) {
			usleep(100)
		}
		emit()
		w.flush()
		w.holder.Store(0)
	})
}

func (w *unheapWriter) flush() {
	const interrupted = -4 // EINTR
	for at := 0; at < w.used && w.open; {
		switch n := write(w.fd, unsafe.Pointer(&w.buf[at]), int32(w.used-at)); {
		case n > 0:
			at += int(n)
		case n != interrupted:
			w.open = false // the reader sees that the report stops short
		}
	}
	w.used = 0
}

func (w *unheapWriter) byte(b byte) {
	if w.used == len(w.buf) {
		w.flush()
	}
	w.buf[w.used] = b
	w.used++
}

func (w *unheapWriter) number(n uint64) {
	for ; n >= 0x80; n >>= 7 {
		w.byte(byte(n) | 0x80)
	}
	w.byte(byte(n))
}

func (w *unheapWriter) text(s string) {
	w.number(uint64(len(s)))
	for i := range len(s) {
		w.byte(s[i])
	}
}

// UnheapBegin reports that a workload starts. Workloads nest.
func UnheapBegin(kind, name string, procs int) {
	unheapWrite(func() {
		unheapOut.number('B')
		unheapOut.text(kind)
		unheapOut.text(name)
		unheapOut.number(uint64(procs))
	})
}

// UnheapEnd reports that the innermost workload is over.
func UnheapEnd(status, output string) {
	unheapWrite(func() {
		if unheapOwners.disturbed.Load() {
			unheapOut.number('D')
		}
		unheapOut.number('E')
		unheapOut.text(status)
		unheapOut.text(output)
	})
}

// UnheapPace reports how long an op of the benchmark took.
func UnheapPace(nanoseconds int64) {
	unheapWrite(func() {
		unheapOut.number('P')
		unheapOut.number(uint64(nanoseconds))
	})
}

// UnheapTempDir reports a folder that package testing means to remove.
func UnheapTempDir(dir string) {
	unheapWrite(func() {
		unheapOut.number('T')
		unheapOut.text(dir)
	})
}

// UnheapCheckpoint reports each stack's count after n ops, which shows the
// stacks that grow with n. It returns the totals.
func UnheapCheckpoint(n int) (mallocs, bytes uint64) {
	unheapWrite(func() {
		w := &unheapOut
		if n == 1 {
			// Package testing makes the first op by another call than the
			// rest, so these stacks will not come again under the same hash.
			unheapEachTable(func(t *unheapTable) {
				t.each(func(e *unheapEntry) { w.stack(e, &e.unheapSums) })
			})
		}
		w.number('C')
		w.number(uint64(n))
		unheapEachTable(func(t *unheapTable) {
			t.each(func(e *unheapEntry) {
				if count := e.count; count > 0 {
					w.number(count)
					w.number(e.hash)
					mallocs += count
					bytes += e.bytes + e.tinyBytes
				}
			})
		})
		w.number(0)
	})
	return mallocs, bytes
}

// UnheapReport reports the closed window: n ops, for which the caller counted
// the given allocations.
func UnheapReport(n int, mallocs, bytes uint64) {
	unheapWrite(func() { unheapOut.window(n, mallocs, bytes) })
}

func unheapReportExit(windowOpen bool) {
	unheapWrite(func() {
		if windowOpen {
			unheapOut.window(1, unheapTotal.mallocs, unheapTotal.bytes)
		}
		unheapOut.number('X')
	})
	unheapOut.open = false
}

func (w *unheapWriter) window(n int, mallocs, bytes uint64) {
	unheapEachTable(func(t *unheapTable) {
		t.each(func(e *unheapEntry) { w.stack(e, &e.unheapSums) })
	})
	w.number('W')
	w.number(uint64(n))
	w.number(mallocs - min(mallocs, unheapLeftOut.mallocs.Load()))
	w.number(bytes - min(bytes, unheapLeftOut.bytes.Load()))
	w.number(unheapTotal.collections)
	// The runtime makes a goroutine only if none that has ended is at hand.
	w.number(min(unheapOwners.started.Load(), uint64(atomic.Loaduintptr(&allglen))))
}

func (w *unheapWriter) stack(e *unheapEntry, s *unheapSums) {
	for _, pc := range e.pcs() {
		w.frames(pc)
	}
	w.number('S')
	w.number(e.hash)
	if e.typ == 0 {
		w.text("")
		w.number(0)
	} else {
		typ := (*_type)(unsafe.Pointer(e.typ))
		w.text(toRType(typ).string())
		w.number(uint64(typ.Size_))
	}
	for _, n := range [...]uint64{s.count, s.bytes, s.tinyCount, s.tinyBytes, s.min, s.max, s.byClock, uint64(e.depth)} {
		w.number(n)
	}
	for _, pc := range e.pcs() {
		w.number(uint64(pc))
	}
}

// frames describes a return address, innermost inlined call first, unless that was done.
func (w *unheapWriter) frames(pc uintptr) {
	known := &w.described[pc%uintptr(len(w.described))]
	if *known == pc {
		return
	}
	*known = pc
	w.number('F')
	w.number(uint64(pc))
	if f := findfunc(pc - 1); f.valid() {
		for u, uf := newInlineUnwinder(f, pc-1); uf.valid(); uf = u.next(uf) {
			fn := u.srcFunc(uf)
			file, _ := u.fileLine(uf)
			line, _ := pcvalue(f, f.pcln, uf.pc, false) // with its column still encoded
			flags := uint64(1)
			if fn.funcID == abi.FuncIDWrapper {
				flags |= 2
			}
			w.number(flags)
			w.text(fn.name())
			w.text(file)
			w.number(uint64(max(line, 0)))
		}
	}
	w.number(0)
}
