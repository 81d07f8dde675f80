package gotool

import (
	"errors"
	"os"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A processGroup is a command and all that it starts. They belong to a job, which
// Windows ends when its handle closes, as it does when unheap dies.
type processGroup struct{ job windows.Handle }

func startGroup(cmd *exec.Cmd, _ bool) (*processGroup, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	f := &processGroup{job}
	f.limit(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	if err := cmd.Start(); err != nil {
		f.release(false)
		return nil, err
	}
	// This fails for a process that has ended already.
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return f, nil
}

func (f *processGroup) limit(flags uint32) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	// The job is our own, and the limits are valid.
	_, _ = windows.SetInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}

func (f *processGroup) release(killAll bool) {
	if !killAll {
		f.limit(0)
	}
	_ = windows.CloseHandle(f.job)
}

// Kill ends a running command and all that it started.
func (c *Cmd) Kill() error {
	<-c.started
	if windows.TerminateJobObject(c.processGroup.job, 1) != nil {
		return c.Process.Kill()
	}
	return nil
}

// Signal cannot send one on Windows, where the console sends Ctrl-C to every process.
func (c *Cmd) Signal(sig os.Signal) error {
	if sig == os.Interrupt {
		return nil
	}
	return errors.ErrUnsupported
}

// ExitCode returns a process's exit status.
func ExitCode(state *os.ProcessState) int { return state.ExitCode() }

// RelayedSignals are the signals that a measured program should get in
// unheap's place.
var RelayedSignals = []os.Signal{os.Interrupt}

// tempVariable names the temporary folder. Windows reads TEMP only if this is not set.
const tempVariable = "TMP"
