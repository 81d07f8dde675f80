package faulty

import (
	"bufio"
	"sync"
)

var unbound = sync.Pool{New: func() any { return bufio.NewWriter(nil) }}

func flushedOnly(p []byte) {
	w := unbound.Get().(*bufio.Writer) // want "reset neither"
	w.Write(p)
	w.Flush()
	unbound.Put(w)
}
