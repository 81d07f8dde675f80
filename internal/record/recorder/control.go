package recorder

import (
	"errors"
	"os"
	"runtime"

	"github.com/unheap/unheap/internal/gotool"
)

// A Control gives orders to the recorder of a running program, through a named pipe.
type Control struct{ r, w *os.File }

// NewControl has the program listen to a pipe at path. The caller must close the control.
func NewControl(cmd *gotool.Cmd, path string) (*Control, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New("-live and -warmup do not work on Windows; with -op, a report tells start-up from what is steady without them")
	}
	r, w, err := pipe(path)
	cmd.Env = append(cmd.Environ(), "UNHEAP_CONTROL="+path)
	return &Control{r, w}, err
}

// Report has the recorder report the run so far, as a workload inside the program's.
func (c *Control) Report() { c.send('r') }

// Restart has the recorder forget the run so far.
func (c *Control) Restart() { c.send('c') }

func (c *Control) send(order byte) {
	_, _ = c.w.Write([]byte{order}) // both ends are open here
}

// Close removes nothing, since the pipe lies in a scratch folder.
func (c *Control) Close() { _, _ = c.r.Close(), c.w.Close() }
