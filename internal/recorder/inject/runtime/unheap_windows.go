//go:build ignore

package runtime

// unheapHideFromChildren has nothing to do here: os/exec passes on only the
// handles that it is given, and package syscall removes the setting.
func unheapHideFromChildren(uintptr) {}

// unheapDie is never called here, where no signal is delayed.
func unheapDie(uint32) {}
