package atomicfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Edit replaces a file with what edit makes of its content, unless that is nil.
// A missing file has nil content. Edits of one file take turns, and one that
// another program overtakes is refused.
func Edit(path string, read func(path string) ([]byte, error), edit func([]byte) ([]byte, error)) error {
	unlock, err := lock(path)
	if err != nil {
		return err
	}
	defer unlock()
	old, err := read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited, err := edit(old)
	if err != nil || edited == nil {
		return err
	}
	return Write(path, func(w io.Writer) error {
		if _, err := w.Write(edited); err != nil {
			return err
		}
		// An editor heeds no lock. A file that cannot be read differs too.
		if now, _ := read(path); !bytes.Equal(now, old) {
			return errors.New("it was saved at this very moment, and is left as it is; try again")
		}
		return nil
	})
}

// lock makes a lock file as git does, which works on every file system and
// between containers.
func lock(path string) (unlock func(), err error) {
	const timeout = 10 * time.Second
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	name := path + ".lock"
	for start := time.Now(); time.Since(start) < timeout; time.Sleep(10 * time.Millisecond) {
		f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			_ = f.Close()                              // it is empty
			return func() { _ = os.Remove(name) }, nil // the next edit reports one that stays
		} else if !errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
		}
	}
	return nil, fmt.Errorf("cannot write %s: it is locked; if no other unheap is running, delete %s", path, name)
}
