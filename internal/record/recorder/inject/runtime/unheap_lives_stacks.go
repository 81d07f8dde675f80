//go:build ignore

// This file is added to package runtime. It finds the pointers on a goroutine's stack, for a walk.

package runtime

import (
	"internal/abi"
	"internal/goarch"
	"internal/stringslite"
	"unsafe"
)

// An unheapFramePart is a frame's variables or its arguments. If it has no mask, any word may be a pointer.
type unheapFramePart struct {
	from      unheapSource
	inRuntime bool
	at, size  uintptr
	mask      *byte
}

// An unheapStackObject is a variable on a stack whose address is taken.
type unheapStackObject struct {
	at, size, pointers uintptr
	mask               *byte
	reached            bool
	from               unheapSource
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
	w.frames.clear()
	var u unwinder
	interrupted, named := false, 0
	for u.init(gp, unwindSilentErrors); u.valid(); u.next() {
		frame := &u.frame
		from := unheapSource{kind: unheapFromFrame, at: frame.fp, pc: frame.pc, start: gp.startpc}
		// What the runtime's frames hold, such as a slice that is growing, is their caller's, in no variable.
		inRuntime := stringslite.HasPrefix(funcname(frame.fn), "runtime.")
		for ; !inRuntime && named < len(w.frames.items); named++ {
			if part := &w.frames.items[named]; part.inRuntime {
				part.from.at, part.from.pc = part.at-1<<30, frame.pc
			}
		}
		if interrupts := frame.fn.funcID == abi.FuncID_asyncPreempt; interrupts || interrupted {
			w.frames.add(unheapFramePart{from, inRuntime, frame.sp, frame.argp + frame.argBytes() - frame.sp, nil})
			interrupted = interrupts
			continue
		}
		if locals, args, _ := frame.getStackMap(false); locals.n+args.n > 0 {
			size := uintptr(locals.n) * goarch.PtrSize
			w.frames.add(unheapFramePart{from, inRuntime, frame.varp - size, size, locals.bytedata})
			w.frames.add(unheapFramePart{from, inRuntime, frame.argp, uintptr(args.n) * goarch.PtrSize, args.bytedata})
		}
	}
	// The outermost frame that has a pointer holds it longest.
	for i := len(w.frames.items) - 1; i >= 0; i-- {
		part := &w.frames.items[i]
		if w.from = part.from; part.mask != nil {
			w.block(part.at, part.size, part.mask)
			continue
		}
		for slot := part.at; slot < part.at+part.size; slot += goarch.PtrSize {
			p := *(*uintptr)(unsafe.Pointer(slot))
			if s := unheapSpanOf(p); s == nil || !s.isFree(s.objIndex(p)) {
				w.reach(p, slot)
			}
		}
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
