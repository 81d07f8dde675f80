package gotool

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Isolate does nothing on Windows, where Kill follows the process tree.
func Isolate(*exec.Cmd) {}

// Kill ends a started command and all that it started.
func Kill(cmd *exec.Cmd) error {
	if cmd.ProcessState != nil {
		// The process ID may belong to another program by now.
		return os.ErrProcessDone
	}
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
		return nil
	}
	return cmd.Process.Kill()
}

// Signal does nothing on Windows: the console sends Ctrl-C to every process.
func Signal(*exec.Cmd, os.Signal) error { return nil }

// Inherit lets cmd inherit f, and returns the handle that it has there.
func Inherit(cmd *exec.Cmd, f *os.File) (uintptr, error) {
	handle := syscall.Handle(f.Fd())
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: []syscall.Handle{handle}}
	return f.Fd(), syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
}

// ExitCode returns a process's exit status.
func ExitCode(state *os.ProcessState) int { return state.ExitCode() }

// RelayedSignals are the signals that a measured program should get in
// unheap's place.
var RelayedSignals = []os.Signal{os.Interrupt}
