package recorder

import (
	"os"
	"strconv"
	"syscall"

	"github.com/unheap/unheap/internal/gotool"
)

func pipe(string) (r, w *os.File, err error) { return os.Pipe() }

// share returns what tells the binary where f is: a handle that it inherits.
func share(cmd *gotool.Cmd, f *os.File) (string, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	handle := syscall.Handle(f.Fd())
	cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, handle)
	return strconv.FormatUint(uint64(handle), 10), syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
}
