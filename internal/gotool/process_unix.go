//go:build unix

package gotool

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A processGroup is a command and all that it starts. They join the process group of
// a watchdog, which kills them when its input closes, as it does when unheap dies.
type processGroup struct {
	watchdog *exec.Cmd
	input    io.WriteCloser
}

// watchdogScript also follows the process tree, for those that are in another group.
const watchdogScript = `trap '' HUP INT QUIT ABRT TERM USR1 USR2
end() { for child in $(pgrep -P "$1"); do end "$child"; done; kill -KILL "$1"; }
read -r pid && { read -r _; end "$pid"; }
kill -KILL 0`

func startGroup(cmd *exec.Cmd, foreground bool) (f *processGroup, err error) {
	f = &processGroup{watchdog: exec.Command("/bin/sh", "-c", watchdogScript)}
	f.watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if f.input, err = f.watchdog.StdinPipe(); err != nil {
		return nil, err
	}
	if err := f.watchdog.Start(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !foreground, Pgid: f.watchdog.Process.Pid}
	if err := cmd.Start(); err != nil {
		f.release(false)
		return nil, err
	}
	_, _ = fmt.Fprintln(f.input, cmd.Process.Pid) // a watchdog that someone killed is no reason to stop
	return f, nil
}

// release ends the watchdog, which never ends well.
func (f *processGroup) release(killAll bool) {
	pid := f.watchdog.Process.Pid
	if killAll {
		pid = -pid
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
	_ = f.watchdog.Wait()
}

// Kill ends a running command and all that it started.
func (c *Cmd) Kill() error { return c.Signal(syscall.SIGKILL) }

// Signal sends sig to a running command and, unless it is in the foreground, to
// all that it started.
func (c *Cmd) Signal(sig os.Signal) error {
	<-c.started
	group := c.processGroup.watchdog.Process.Pid
	own, err := syscall.Getpgid(c.Process.Pid)
	if err != nil || own != group {
		err = c.Process.Signal(sig)
	}
	if number, ok := sig.(syscall.Signal); ok && !c.Foreground {
		_ = syscall.Kill(-group, number) // the group may be empty
	}
	if errors.Is(err, syscall.ESRCH) {
		return os.ErrProcessDone
	}
	return err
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
	syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2,
}

// tempVariable names the temporary folder.
const tempVariable = "TMPDIR"
