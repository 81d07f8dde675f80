//go:build ignore

package runtime

import (
	"internal/strconv"
	"internal/stringslite"
	"unsafe"
)

//go:cgo_import_dynamic runtime.unheapOpenProcess OpenProcess%3 "kernel32.dll"
//go:cgo_import_dynamic runtime.unheapSetVariable SetEnvironmentVariableA%2 "kernel32.dll"
var unheapOpenProcess, unheapSetVariable stdFunction

// unheapVariable has room for a C string, which must not come from the heap.
var unheapVariable [64]byte

// unheapUnset goes to the system, since package os does not read the runtime's copy here.
func unheapUnset(variable string) {
	unheapVariable[copy(unheapVariable[:], variable)] = 0
	stdcall(unheapSetVariable, uintptr(unsafe.Pointer(&unheapVariable)), 0)
}

// unheapOpen copies the handle that recorder.handleName names. No child inherits the copy.
func unheapOpen(name string) (uintptr, bool) {
	const self, mayDuplicate, sameAccess = ^uintptr(0), 0x40, 2 // GetCurrentProcess(), PROCESS_DUP_HANDLE, DUPLICATE_SAME_ACCESS
	owner, number, _ := stringslite.Cut(name, ":")
	pid, _ := strconv.Atoi(owner)
	theirs, _ := strconv.Atoi(number)
	process := stdcall(unheapOpenProcess, mayDuplicate, 0, uintptr(pid))
	if process == 0 {
		return 0, false
	}
	var ours uintptr
	stdcall(_DuplicateHandle, process, uintptr(theirs), self, uintptr(unsafe.Pointer(&ours)), 0, 0, sameAccess)
	stdcall(_CloseHandle, process)
	return ours, ours != 0
}

// unheapUnhandled runs on a goroutine when the program has no use for Ctrl-C, or for
// another of the console's events. Windows ends the process once this returns.
func unheapUnhandled(sig uint32) {
	if unheapDelaysDeath(sig) {
		block()
	}
	unheapExit()
}

// unheapRaise ends the process as Windows does after such an event.
func unheapRaise(uint32) {
	const controlCExit = 0xC000013A - 1<<32 // STATUS_CONTROL_C_EXIT
	unheapExit()
	exit(controlCExit)
}

// unheapSystemThread keeps this thread, the profiler's, from hiding a deadlock.
func unheapSystemThread() {
	lock(&sched.lock)
	sched.nmsys++
	checkdead()
	unlock(&sched.lock)
}
