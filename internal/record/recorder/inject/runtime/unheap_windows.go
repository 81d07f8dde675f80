//go:build ignore

package runtime

import "internal/strconv"

// unheapOpen takes the number of an inherited handle. No child gets it: os/exec
// passes on only those that it is given, and package syscall removes the variable.
func unheapOpen(handle string) (uintptr, bool) {
	n, err := strconv.Atoi(handle)
	return uintptr(n), err == nil
}

// unheapRaise is never called here, where no signal is delayed.
func unheapRaise(uint32) {}
