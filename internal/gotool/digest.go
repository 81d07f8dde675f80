package gotool

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/unheap/unheap/internal/gotool/cache"
)

// A digest hashes files, and notes when the newest of them was changed.
type digest struct {
	hash.Hash
	changed time.Time
}

func newDigest() *digest { return &digest{Hash: sha256.New()} }

func (d *digest) add(line []byte) { d.Write(append(line, '\n')) }

func (d *digest) key() cache.Key { return cache.Key(d.Sum(nil)) }

// stat notes a file's time, and returns nil if there is no such file.
func (d *digest) stat(path string) os.FileInfo {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if info.ModTime().After(d.changed) {
		d.changed = info.ModTime()
	}
	return info
}

// statFolders notes the times of the folders in which a pattern of //go:embed looks.
func (d *digest) statFolders(dir, pattern string) {
	for whole := true; fs.ValidPath(pattern) && pattern != "."; whole, pattern = false, path.Dir(pattern) {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // a bad pattern does not build
		for _, match := range matches {
			_ = filepath.WalkDir(filepath.Join(dir, match), func(path string, entry fs.DirEntry, err error) error {
				if err != nil || !entry.IsDir() {
					return nil
				}
				if d.stat(path); !whole {
					return fs.SkipDir
				}
				return nil
			})
		}
	}
}

// stamp adds a file by its size and time, as the go command's index of modules does.
func (d *digest) stamp(path string) {
	if info := d.stat(path); info != nil {
		d.add(fmt.Appendf(nil, "%q %d %d", path, info.Size(), info.ModTime().UnixNano()))
	}
}

// read adds a file by its content.
func (d *digest) read(path string) {
	if info := d.stat(path); info != nil {
		d.add(fmt.Appendf(nil, "%q %d", path, info.Size()))
		file, err := os.Open(path)
		if err == nil {
			defer file.Close()
			_, err = io.Copy(d, file)
		}
		d.add(fmt.Append(nil, err))
	}
}
