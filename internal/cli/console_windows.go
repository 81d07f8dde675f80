package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// errClosedPipe comes of writing to a pipe whose reader has left.
const errClosedPipe = windows.ERROR_NO_DATA

// enableEscapes has a console act on escape sequences, which it would otherwise print.
func enableEscapes(console *os.File) bool {
	handle := windows.Handle(console.Fd())
	var mode uint32
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
