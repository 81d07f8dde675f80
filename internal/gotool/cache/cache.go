// Package cache keeps files from one run of unheap to the next, in the user's cache
// folder. It is for what Go's build cache does not hold, such as test binaries. Those
// are large and soon outdated, so it has a fixed size, where Go's goes by age.
//
// A cache only saves time: whatever goes wrong in it is a miss, and no error.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/atomicfile"
)

// A Key stands for all that an entry's content depends on.
type Key [sha256.Size]byte

// A Cache is a folder of entries. Any number of processes may share it.
type Cache struct {
	Dir string
	// Limit is the most bytes that it keeps.
	Limit int64
}

// Default returns the user's cache, if the user has a folder for it.
func Default() (Cache, bool) {
	dir, err := os.UserCacheDir()
	return Cache{filepath.Join(dir, "unheap", "builds"), 1 << 30}, err == nil
}

func (c Cache) path(key Key) string { return filepath.Join(c.Dir, hex.EncodeToString(key[:])) }

// checksum starts with the key, so that a file of zeros is no entry.
func checksum(key Key) hash.Hash32 {
	sum := crc32.NewIEEE()
	sum.Write(key[:])
	return sum
}

// An Entry is a content that has been checked. It stays whole until it is closed.
type Entry struct {
	*io.SectionReader
	io.Closer
}

// Get returns the entry for a key, or nil. The caller must close it.
func (c Cache) Get(key Key) *Entry {
	file, err := os.Open(c.path(key))
	if err != nil {
		return nil
	}
	// The content is followed by its checksum, since a crash may leave a file with holes.
	size, _ := file.Seek(-crc32.Size, io.SeekEnd)
	var stored uint32
	sum := checksum(key)
	if err = binary.Read(file, binary.BigEndian, &stored); err == nil {
		_, err = io.Copy(sum, io.NewSectionReader(file, 0, size))
	}
	if err != nil || sum.Sum32() != stored {
		_ = file.Close() // it was only read
		return nil
	}
	_ = os.Chtimes(file.Name(), time.Time{}, time.Now()) // without this it only goes sooner
	return &Entry{io.NewSectionReader(file, 0, size), file}
}

// Put stores a content, and drops the entries that were used least recently, down to the limit.
func (c Cache) Put(key Key, content io.Reader) {
	if os.MkdirAll(c.Dir, 0o700) != nil {
		return
	}
	_ = atomicfile.Write(c.path(key), func(w io.Writer) error {
		sum := checksum(key)
		if _, err := io.Copy(w, io.TeeReader(content, sum)); err != nil {
			return err
		}
		return binary.Write(w, binary.BigEndian, sum.Sum32())
	})
	entries, _ := os.ReadDir(c.Dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total += file.Size(); total > c.Limit {
			_ = os.Remove(filepath.Join(c.Dir, file.Name()))
		}
	}
}
