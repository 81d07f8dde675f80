//go:build ignore && unix

// This file is added to package runtime. It hears the orders of recorder.Control in a named pipe.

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
