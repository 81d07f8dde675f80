// Package poolreset defines an analyzer that finds pooled buffers and hashes
// that are never reset.
package poolreset

import "github.com/unheap/unheap/analysis/internal/memory"

const doc = `find pooled buffers and hashes that are never reset

A pool hands a value out as it was put in. Unless it is reset after Get or
before Put, one caller's data ends up in the next caller's result.

	buf := pool.Get().(*bytes.Buffer) // safe: follow with buf.Reset()
	defer pool.Put(buf)
	buf.WriteString(name)

The analyzer covers bytes.Buffer, strings.Builder, hashes, writers with a
Reset(io.Writer) method, and slices that are appended to, whether they are
pooled themselves or are fields of a pooled struct. It also covers a pooled
struct or map that JSON, XML or gob is decoded into, since a decoder sets only
what its input names.`

// Analyzer reports pooled values that are reset neither after Get nor before Put.
var Analyzer = memory.Reporter("poolreset", doc, memory.NotReset, memory.NotZeroed)
