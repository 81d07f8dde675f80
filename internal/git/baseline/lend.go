package baseline

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/unheap/unheap/internal/gotool"
)

// These bound what is copied from one folder of the working tree, which may be
// a cache or another language's packages.
const (
	mostFiles = 20_000
	mostBytes = 256 << 20
)

// lendIgnored copies the files that git ignores, and reports whether there were any.
func (b *Baseline) lendIgnored(ctx context.Context) (bool, error) {
	paths, err := b.repo.Ignored(ctx)
	if err != nil {
		return false, err
	}
	for _, path := range paths {
		if err := b.lend(filepath.Join(b.repo.Root, path)); err != nil {
			return false, err
		}
	}
	return len(paths) > 0, nil
}

// lend copies the files at or below a path of the working tree that the copy
// lacks, unless they are too many.
func (b *Baseline) lend(top string) error {
	var files []string
	var size int64
	// What cannot be read is left out, and missed only if the old code needs it.
	_ = filepath.WalkDir(top, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && !exists(b.inCopy(path)) {
			if info, err := d.Info(); err == nil {
				files, size = append(files, path), size+info.Size()
			}
		}
		if len(files) > mostFiles || size > mostBytes {
			files = nil
			return fs.SkipAll
		}
		return nil
	})
	// A root does not follow a link of the revision's out of the copy.
	root, err := os.OpenRoot(b.root)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // it holds nothing to flush
	for _, path := range files {
		rel, ok := gotool.Below(b.root, b.inCopy(path))
		if !ok || root.MkdirAll(filepath.Dir(rel), 0o777) != nil {
			continue
		}
		if err := copyFile(path, filepath.Join(b.root, rel)); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
