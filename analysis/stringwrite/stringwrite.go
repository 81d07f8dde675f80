// Package stringwrite defines an analyzer that finds writes to bytes that a
// string shares.
package stringwrite

import "github.com/unheap/unheap/analysis/internal/memory"

const doc = `find writes to bytes that a string shares

Package unsafe can convert between string and []byte without a copy, but all
other code still counts on a string never changing.

	b := unsafe.Slice(unsafe.StringData(s), len(s)) // safe: []byte(s)
	b[0] = 'x'                                      // crashes if s is a constant

	key := unsafe.String(&buf[0], n) // safe: string(buf[:n])
	seen[key] = true
	r.Read(buf) // changes the key inside the map

The analyzer follows both conversions through helpers, and through the older
forms with pointer casts and reflect's headers.`

// Analyzer reports writes to bytes borrowed from a string or lent to one.
var Analyzer = memory.Reporter("stringwrite", doc, memory.StringWrite, memory.StringChange)
