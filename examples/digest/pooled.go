package digest

import (
	"bytes"
	"crypto/sha256"
	"strconv"
	"sync"
)

// No buffer here passes 2 MB. Where sizes have no such bound, drop the large
// ones in place of putting them back.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Pooled is Sized with a buffer that calls share. Nothing that points into the
// buffer leaves the function, which is what makes the deferred Put safe.
func Pooled(n int) string {
	buf := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buf)
	buf.Reset()

	digits := strconv.Itoa(n)
	buf.Grow(repeats * len(digits))
	for range repeats {
		buf.WriteString(digits)
	}
	return spell(sha256.Sum256(buf.Bytes()))
}
