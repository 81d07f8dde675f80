// Package atomicfile replaces a file in one step, so that a failure or a full
// disk leaves the old content whole.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the file with what write produces. It keeps the file's mode,
// and follows a symbolic link.
func Write(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		// A pipe or a device cannot be replaced.
		return fill(path, os.O_WRONLY, write)
	}
	temp := filepath.Join(filepath.Dir(path), ".unheap-"+rand.Text())
	err = fill(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, write)
	if err == nil && old != nil {
		err = os.Chmod(temp, old.Mode())
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temp) // it may never have been made
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &fs.PathError{Op: "cannot write", Path: path, Err: err}
}

func fill(path string, flag int, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, flag, 0o666)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(f)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	return cmp.Or(err, f.Close())
}
