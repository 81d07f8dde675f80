//go:build unix

package recorder

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// pipe returns the ends of a named pipe, made at path.
func pipe(path string) (r, w *os.File, err error) {
	_ = os.Remove(path) // that of an earlier run
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, nil, fmt.Errorf("cannot make the named pipe %s; set TMPDIR to a folder on a local disk: %w", path, err)
	}
	// Only this mode does not wait for the other end.
	if w, err = os.OpenFile(path, os.O_RDWR, 0); err != nil {
		return nil, nil, err
	}
	if r, err = os.Open(path); err != nil {
		return nil, nil, errors.Join(err, w.Close())
	}
	return r, w, nil
}

// share returns what tells the binary where f is. That is its path, since the
// descriptors are the user's: the binary inherits them, or -exec closes them.
func share(f *os.File) string { return f.Name() }
