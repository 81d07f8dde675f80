//go:build ignore

// This file is added to package runtime. It hears the orders of recorder.Control, each by an
// event. A thread of the system's waits for those, since one of Go's would hide a deadlock.

package runtime

import "unsafe"

//go:cgo_import_dynamic runtime.unheapRegisterWait RegisterWaitForSingleObject%6 "kernel32.dll"
var unheapRegisterWait stdFunction

var unheapWait uintptr // never unregistered

func unheapControlInit() {
	defer UnheapWorkFor(UnheapWorkFor(UnheapItself))
	for _, variable := range [...]string{"UNHEAP_CONTROL_r", "UNHEAP_CONTROL_c", "UNHEAP_CONTROL_t"} {
		if event, _, ok := unheapFile(variable); ok && UnheapEnabled() {
			const forever, mayTakeLong = 1<<32 - 1, 0x10 // INFINITE, WT_EXECUTELONGFUNCTION
			var hear any = unheapHear
			callback, order := compileCallback(*efaceOf(&hear), false), variable[len(variable)-1]
			stdcall(unheapRegisterWait, uintptr(unsafe.Pointer(&unheapWait)), event, callback, uintptr(order), forever, mayTakeLong)
		}
	}
}

// unheapHear stands in for SIGTERM too, which Windows sends only when the console closes.
func unheapHear(order, _ uintptr) uintptr {
	defer UnheapWorkFor(UnheapWorkFor(UnheapItself))
	const terminate = 15 // SIGTERM
	if order != 't' {
		unheapObey(byte(order))
	} else if !sigsend(terminate) && !unheapDelaysDeath(terminate) {
		unheapRaise(terminate)
	}
	return 0
}
