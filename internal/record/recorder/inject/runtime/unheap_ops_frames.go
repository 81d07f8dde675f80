//go:build ignore

// This file is added to package runtime. It tells which functions are on a
// goroutine's stack, inlined or not, and which calls of print are hooks.

package runtime

import (
	"internal/abi"
	"internal/goarch"
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"internal/stringslite"
	"unsafe"
)

// An unheapFrame is a function at a return address.
type unheapFrame struct {
	// function is a hash of the name, which is the same for all type arguments.
	function uint64
	// A frame of the runtime's, or a wrapper that the compiler made, is hidden.
	hidden, inTest, servesHTTP bool
}

// unheapFrames is innermost first.
type unheapFrames []unheapFrame

// unheapAnyServeHTTP stands for every method of that name.
const unheapAnyServeHTTP = 1

// An unheapPC describes a return address.
type unheapPC struct {
	next   *unheapPC
	pc     uintptr
	hook   unheapHook
	frames unheapFrames
	// Before its first statement, a function moves parameters and results to the heap. If this is
	// such a place, prologue is the function. If that is inlined, it has no frame yet.
	prologue uint64
	inlined  bool
}

// unheapPCs holds lists of them, which are only ever added to at the front.
var unheapPCs [1 << 14]atomic.Uintptr

func unheapDescribe(pc uintptr) *unheapPC {
	list := &unheapPCs[(pc^pc>>14)%uintptr(len(unheapPCs))]
	for at := (*unheapPC)(unsafe.Pointer(list.Load())); at != nil; at = at.next {
		if at.pc == pc {
			return at
		}
	}
	at := unheapNewPC(pc)
	for {
		first := list.Load()
		if at.next = (*unheapPC)(unsafe.Pointer(first)); list.CompareAndSwap(first, uintptr(unsafe.Pointer(at))) {
			return at
		}
	}
}

func unheapNewPC(pc uintptr) *unheapPC {
	at, f := unheapNew[unheapPC](1), findfunc(pc-1)
	if at.pc = pc; !f.valid() {
		return at
	}
	u, first := newInlineUnwinder(f, pc-1)
	depth := 0
	for uf := first; uf.valid(); uf = u.next(uf) {
		depth++
	}
	at.frames = unsafe.Slice(unheapNew[unheapFrame](depth), depth)
	for i, uf := 0, first; uf.valid(); i, uf = i+1, u.next(uf) {
		fn := u.srcFunc(uf)
		file, _ := u.fileLine(uf)
		name := fn.name()
		inTest := stringslite.HasSuffix(file, "_test.go") || stringslite.HasPrefix(name, "testing.(*common).Cleanup.")
		at.frames[i] = unheapFrame{
			function: unheapFunctionHash(name), inTest: inTest, servesHTTP: stringslite.HasSuffix(name, ".ServeHTTP"),
			hidden: fn.funcID == abi.FuncIDWrapper || stringslite.HasPrefix(name, "runtime.") || stringslite.Index(name, "._unheapHook") >= 0,
		}
	}
	line, _ := pcvalue(f, f.pcln, pc-1, false)
	if unheapHookBase <= line && line < unheapColumnBase {
		at.hook = unheapHook(line - unheapHookBase)
	}
	if depth == 1 && line == f.startLine {
		at.prologue = at.frames[0].function
	} else if line >= unheapColumnBase {
		at.prologue, at.inlined = unheapInlinedAfter(f, pc, first.index, line), true
	}
	return at
}

// unheapInlinedAfter returns the function that is inlined soon after pc, into the
// frame with the given index and by a call at the given position, or 0.
func unheapInlinedAfter(f funcInfo, pc uintptr, parent, line int32) uint64 {
	const soon = 1 << 10
	if f.npcdata <= abi.PCDATA_InlTreeIndex || pcdatastart(f, abi.PCDATA_InlTreeIndex) == 0 {
		return 0
	}
	table := f.datap.pctab[pcdatastart(f, abi.PCDATA_InlTreeIndex):]
	for end, index, ok := f.entry(), int32(-1), true; ok && end < pc+soon; {
		start := end
		if table, ok = step(table, &end, &index, end == f.entry()); !ok || start < pc {
			continue
		}
		for u, uf := newInlineUnwinder(f, start); u.isInlined(uf); uf = u.next(uf) {
			if caller := u.next(uf); caller.index == parent {
				if at, _ := pcvalue(f, f.pcln, caller.pc, false); at == line {
					return unheapFunctionHash(u.srcFunc(uf).name())
				}
			}
		}
	}
	return 0
}

func unheapFunctionHash(name string) (hash uint64) {
	inBrackets := 0
	for i := range len(name) {
		if inBrackets += bool2int(name[i] == '[') - bool2int(name[i] == ']'); inBrackets == 0 {
			hash = unheapMix(hash, uintptr(name[i]))
		}
	}
	return hash
}

// unheapNew returns n values that lie outside the heap, for good.
func unheapNew[T any](n int) *T {
	var value *T
	unheapLives.lock.lock()
	value = (*T)(unheapTake(uintptr(n) * unsafe.Sizeof(*value)))
	unheapLives.lock.unlock()
	return value
}

// unheapEachFrame visits this goroutine's frames from the innermost on, while visit returns true.
// It leaves out those that a panic has passed, which stay on the stack while deferred functions run.
//
//go:noinline
func unheapEachFrame(visit func(*unheapFrame) bool) {
	gp := getg()
	if !tracefpunwindoff() && !gp.m.hasCgoOnStack() && gp._panic == nil {
		for fp := unsafe.Pointer(getfp()); fp != nil && unheapDescribe(*(*uintptr)(add(fp, goarch.PtrSize))).frames.each(visit); {
			fp = *(*unsafe.Pointer)(fp)
		}
		return
	}
	pc, sp := sys.GetCallerPC(), sys.GetCallerSP()
	systemstack(func() {
		var u unwinder
		for u.initAt(pc, sp, 0, gp, unwindSilentErrors); u.valid() && unheapUnpassed(gp, &u).each(visit); {
			u.next()
		}
	})
}

// unheapUnpassed returns the functions of a frame that no panic has passed.
func unheapUnpassed(gp *g, u *unwinder) unheapFrames {
	frames := unheapDescribe(u.symPC() + 1).frames
	for p := gp._panic; p != nil; p = p.link {
		if sp := u.frame.sp; uintptr(p.startSP) <= sp && sp < uintptr(p.sp) {
			return nil
		} else if sp == uintptr(p.sp) && len(frames) > 0 {
			frames = frames[len(frames)-1:] // a function that defers is never inlined
		}
	}
	return frames
}

func (frames unheapFrames) each(visit func(*unheapFrame) bool) bool {
	for i := range frames {
		if !visit(&frames[i]) {
			return false
		}
	}
	return true
}

// unheapOnStack reports whether a function has more than so many frames on the stack.
func unheapOnStack(function uint64, beyond int) bool {
	unheapEachFrame(func(f *unheapFrame) bool {
		if !f.hidden && (f.function == function || f.servesHTTP && function == unheapAnyServeHTTP) {
			beyond--
		}
		return beyond >= 0
	})
	return beyond < 0
}

// unheapCalledByTest reports whether the caller of the function with a hook is test
// code. The wrapper of a go or defer statement has that statement's file.
func unheapCalledByTest() (byTest bool) {
	above := false
	unheapEachFrame(func(f *unheapFrame) bool {
		byTest = above && f.inTest
		done := byTest || above && !f.hidden
		above = above || !f.hidden
		return !done
	})
	return byTest
}

// function returns the innermost one that is not hidden, or 0.
func (at *unheapPC) function() uint64 {
	for _, f := range at.frames {
		if !f.hidden {
			return f.function
		}
	}
	return 0
}
