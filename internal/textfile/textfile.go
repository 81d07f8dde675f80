// Package textfile reads a text file that a user may have saved, up to a limit.
package textfile

import (
	"bytes"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge is the error for a file over the limit.
var ErrTooLarge = errors.New("file too large")

// Read returns a file's text in UTF-8. It drops a byte-order mark, and decodes
// the UTF-16 that PowerShell writes. The text of an empty file is not nil.
func Read(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, ErrTooLarge
	}
	// A pipe has no size, and may have no end. Chunks keep what it takes to find
	// that out near the limit, where a growing buffer would take thrice as much.
	raw := &io.LimitedReader{R: f, N: limit + 1}
	text := transform.NewReader(raw, unicode.BOMOverride(transform.Nop))
	var chunks [][]byte
	for size := info.Size() + 1; err == nil; size = 1 << 20 {
		var n int
		chunk := make([]byte, size)
		n, err = io.ReadFull(text, chunk)
		chunks = append(chunks, chunk[:n])
	}
	switch {
	case raw.N == 0:
		return nil, ErrTooLarge
	case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case len(chunks) == 1:
		return chunks[0], nil
	}
	return bytes.Join(chunks, nil), nil
}
