// Package tempting is the wrong way to end the lesson. Do not copy it.
package tempting

import (
	"sync"
	"unsafe"

	"github.com/unheap/unheap/examples/digest"
)

var words = sync.Pool{New: func() any { return new([digest.MaxLen]byte) }}

// Word returns a string and allocates nothing. The next call overwrites it.
func Word(n int) string {
	buf := words.Get().(*[digest.MaxLen]byte)
	defer words.Put(buf)
	word := digest.Append(buf[:0], n)
	return unsafe.String(unsafe.SliceData(word), len(word))
}
