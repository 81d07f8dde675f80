//go:build ignore && unix

// This file is added to package runtime. It takes the orders of recorder.Control.

package runtime

import "unsafe"

func unheapControlInit() {
	path := unheapSetting("UNHEAP_CONTROL")
	if path == "" || !UnheapEnabled() {
		return
	}
	defer UnheapWorkFor(UnheapWorkFor(UnheapItself))
	const readOnly = 0 // O_RDONLY
	if fd, ok := unheapOpenFor(path, readOnly); ok {
		unheapControl.fd = int32(fd)
		go unheapListen()
	}
}

var unheapControl struct {
	fd    int32
	order byte
}

func unheapListen() {
	const interrupted = -4 // EINTR
	for n := int32(1); n == 1 || n == interrupted; {
		entersyscallblock()
		n = read(unheapControl.fd, unsafe.Pointer(&unheapControl.order), 1)
		if exitsyscall(); n == 1 {
			unheapObey(unheapControl.order)
		}
	}
}

func unheapObey(order byte) {
	switch {
	case order == 'r':
		unheapStopped(func() {
			UnheapBegin("program", "", int(gomaxprocs))
			unheapSettle(true)
			unheapWrite(func() { unheapOut.window(1, unheapTotal.mallocs, unheapTotal.bytes) })
			unheapReportWorkloads(false)
			UnheapEnd("ok", "")
		})
	case unheapCalls.on:
		UnheapForgetCalls() // the calls' rows point into the tables, so those stay
	default:
		UnheapSwitch(UnheapClear | UnheapStart)
	}
}
