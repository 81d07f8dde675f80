// Package staleview defines an analyzer that finds views of a reader's or a
// buffer's memory that are kept past the next read.
package staleview

import "github.com/unheap/unheap/analysis/internal/memory"

const doc = `find views of a reader's or buffer's memory that are kept too long

Some methods save a copy by returning their receiver's own memory, which a later
call overwrites. Tests rarely notice, because a small input fits in one buffer.

	for sc.Scan() {
		lines = append(lines, sc.Bytes()) // safe: bytes.Clone(sc.Bytes()), or sc.Text()
	}

The analyzer covers bufio.Scanner, bufio.Reader, bytes.Buffer, csv.Reader with
ReuseRecord, sql.RawBytes and the tokens of xml.Decoder.`

// Analyzer reports views that are used after their memory was reused.
var Analyzer = memory.Reporter("staleview", doc, memory.StaleView)
