//go:build unix

package cli

import (
	"os"
	"syscall"
)

// errClosedPipe comes of writing to a pipe whose reader has left.
const errClosedPipe = syscall.EPIPE

// enableEscapes has nothing to do, since a terminal knows escape sequences from the start.
func enableEscapes(*os.File) bool { return true }
