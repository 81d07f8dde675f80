//go:build unix

package recorder

import (
	"os"
	"syscall"

	"github.com/unheap/unheap/internal/gotool"
)

// A Control gives orders to the recorder of a running program, through a named pipe.
type Control struct {
	cmd  *gotool.Cmd
	r, w *os.File
}

// NewControl has the program listen to a pipe at path. That hides a deadlock from the runtime, so
// without a path there is no pipe, and only Terminate works. The caller must close the control.
func NewControl(cmd *gotool.Cmd, path string) (*Control, error) {
	if path == "" {
		return &Control{cmd: cmd}, nil
	}
	r, w, err := pipe(path)
	cmd.Env = append(cmd.Environ(), "UNHEAP_CONTROL="+path)
	return &Control{cmd, r, w}, err
}

func (c *Control) send(o order) {
	if o == terminateOrder {
		_ = c.cmd.Signal(syscall.SIGTERM) // the program may have ended
		return
	}
	_, _ = c.w.Write([]byte{byte(o)}) // both ends are open here
}

// Close removes nothing, since the pipe lies in a scratch folder.
func (c *Control) Close() { _, _ = c.r.Close(), c.w.Close() }
