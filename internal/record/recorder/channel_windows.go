package recorder

import (
	"fmt"
	"os"
)

func pipe(string) (r, w *os.File, err error) { return os.Pipe() }

// share returns what tells the binary where f is.
func share(f *os.File) string { return handleName(f.Fd()) }

// handleName lets the binary copy a handle of unheap's. One to inherit would not get past every -exec.
func handleName(handle uintptr) string { return fmt.Sprint(os.Getpid(), ":", handle) }
