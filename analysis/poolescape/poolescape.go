// Package poolescape defines an analyzer that finds pooled memory that lives
// on after it was put back.
package poolescape

import "github.com/unheap/unheap/analysis/internal/memory"

const doc = `find pooled memory that is used after Put

After Put, the next caller of Get owns the memory and will overwrite it. Tests
rarely notice, because they look at a result before the next call.

	buf := pool.Get().(*bytes.Buffer)
	defer pool.Put(buf)
	...
	return buf.Bytes() // safe: bytes.Clone(buf.Bytes()), or buf.String()

The analyzer reports memory that is used after Put, put back twice, or returned,
stored, sent or given to a goroutine although it is put back. It follows the
memory through slices, fields, casts, closures and calls, across packages.`

// Analyzer reports pooled memory that is used after Put or outlives it.
var Analyzer = memory.Reporter("poolescape", doc,
	memory.UsedAfterPut, memory.PutTwice, memory.Returned, memory.Stored, memory.Sent, memory.Captured)
