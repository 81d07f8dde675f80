//go:build unix

package gotool

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// Isolate makes cmd start in a process group of its own.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}

// Kill ends a started, isolated command and all that it started.
func Kill(cmd *exec.Cmd) error { return Signal(cmd, syscall.SIGKILL) }

// Signal sends sig to a started command: to its group, if it is isolated.
func Signal(cmd *exec.Cmd, sig os.Signal) error {
	number, ok := sig.(syscall.Signal)
	if !ok || cmd.SysProcAttr == nil || !cmd.SysProcAttr.Setpgid {
		return cmd.Process.Signal(sig)
	}
	err := syscall.Kill(-cmd.Process.Pid, number)
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
}

// Inherit lets cmd inherit f, and returns the number that it has there. The
// number is high, so that the child's own files keep their usual ones.
func Inherit(cmd *exec.Cmd, f *os.File) (uintptr, error) {
	const fd = 63
	cmd.ExtraFiles = append(make([]*os.File, fd-3), f)
	return fd, nil
}

// ExitCode returns a process's exit status as a shell would report it.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// RelayedSignals are the signals that a measured program should get in
// unheap's place.
var RelayedSignals = []os.Signal{
	syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2,
}
