//go:build ignore

// This file is added to package runtime. It has the functions that package
// lives puts into a copy of the user's tests. None lets an argument escape, but UnheapArgument.

package runtime

import (
	"internal/abi"
	"internal/runtime/sys"
	"internal/stringslite"
	"unsafe"
)

// UnheapOp begins an op. It takes pointers to the variables that the loop uses.
//
//go:noinline
func UnheapOp(names string, variables ...any) {
	if unheapLives.on {
		unheapOps.next(sys.GetCallerPC(), names, variables)
	}
}

// UnheapReturned follows a call without results. It takes pointers to the
// variables in its arguments.
func UnheapReturned(variables ...any) { unheapReturn(&struct{}{}, variables) }

//go:noinline
func unheapReturn(results any, variables []any) {
	if unheapOps.unreturned && unheapCalledByTests() {
		unheapOps.returned(results, variables)
	}
	for i := range variables {
		if offset := uintptr(efaceOf(&variables[i]).data) - uintptr(unsafe.Pointer(&UnheapArguments)); offset < unsafe.Sizeof(UnheapArguments) {
			UnheapArguments[offset/unsafe.Sizeof(offset)] = nil
		}
	}
}

// unheapCalledByTests tells an op's own call from one in a callback.
func unheapCalledByTests() bool {
	pc, sp, gp := sys.GetCallerPC(), sys.GetCallerSP(), getg()
	tests := true
	systemstack(func() {
		var frames unwinder
		for frames.initAt(pc, sp, 0, gp, unwindSilentErrors); tests && frames.valid(); frames.next() {
			for u, uf := newInlineUnwinder(frames.frame.fn, frames.symPC()); uf.valid(); uf = u.next(uf) {
				fn := u.srcFunc(uf)
				if stringslite.HasPrefix(fn.name(), "testing.") {
					return
				}
				file, _ := u.fileLine(uf)
				tests = tests && (stringslite.HasSuffix(file, "_test.go") || fn.funcID == abi.FuncIDWrapper ||
					stringslite.HasPrefix(fn.name(), "runtime.") || stringslite.HasPrefix(fn.name(), "sync.(*WaitGroup).Go"))
			}
		}
	})
	return tests
}

// UnheapArguments stand in for the variables that some arguments lack, until their
// call returns. Package marks knows how many there are.
var UnheapArguments [64]unsafe.Pointer

// UnheapArgument puts a pointer or a map in one of UnheapArguments.
func UnheapArgument[T any](slot int, p T) T {
	unheapKeepArgument(slot, *(*unsafe.Pointer)(unsafe.Pointer(&p)))
	return p
}

// unheapKeepArgument hides the store from the race detector.
//
//go:noinline
func unheapKeepArgument(slot int, p unsafe.Pointer) { UnheapArguments[slot] = p }

// The results of a call pass through one of these, and out of its method Of,
// which takes the variables as UnheapReturned does.
type (
	unheapResults1[A any]    struct{ a A }
	unheapResults2[A, B any] struct {
		a A
		b B
	}
	unheapResults3[A, B, C any] struct {
		a A
		b B
		c C
	}
	unheapResults4[A, B, C, D any] struct {
		a A
		b B
		c C
		d D
	}
)

func UnheapResults1[A any](a A) unheapResults1[A] { return unheapResults1[A]{a} }

func UnheapResults2[A, B any](a A, b B) unheapResults2[A, B] { return unheapResults2[A, B]{a, b} }

func UnheapResults3[A, B, C any](a A, b B, c C) unheapResults3[A, B, C] {
	return unheapResults3[A, B, C]{a, b, c}
}

func UnheapResults4[A, B, C, D any](a A, b B, c C, d D) unheapResults4[A, B, C, D] {
	return unheapResults4[A, B, C, D]{a, b, c, d}
}

func (r unheapResults1[A]) Of(variables ...any) A {
	unheapReturn(&r, variables)
	return r.a
}

func (r unheapResults2[A, B]) Of(variables ...any) (A, B) {
	unheapReturn(&r, variables)
	return r.a, r.b
}

func (r unheapResults3[A, B, C]) Of(variables ...any) (A, B, C) {
	unheapReturn(&r, variables)
	return r.a, r.b, r.c
}

func (r unheapResults4[A, B, C, D]) Of(variables ...any) (A, B, C, D) {
	unheapReturn(&r, variables)
	return r.a, r.b, r.c, r.d
}
