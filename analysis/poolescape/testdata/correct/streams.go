package correct

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"sync"
	"sync/atomic"
)

var streamBuffers, streamReaders sync.Pool

func closedAgain(data []byte) string {
	buf := streamBuffers.Get().(*bytes.Buffer)
	buf.Reset()
	w := gzip.NewWriter(buf)
	defer w.Close()
	w.Write(data)
	w.Close()
	s := buf.String()
	streamBuffers.Put(buf)
	return s
}

func readerClosed(data []byte) ([]byte, error) {
	buf := streamBuffers.Get().(*bytes.Buffer)
	buf.Reset()
	buf.Write(data)
	r, err := gzip.NewReader(buf)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	all, err := io.ReadAll(r)
	streamBuffers.Put(buf)
	return all, err
}

func pointedElsewhere(other io.Reader, data []byte) {
	buf := streamBuffers.Get().(*bytes.Buffer)
	buf.Reset()
	r, w := bufio.NewReader(buf), gzip.NewWriter(buf)
	streamBuffers.Put(buf)
	r.Reset(other)
	r.ReadByte()
	w.Reset(io.Discard)
	w.Write(data)
}

func askedLater(in io.Reader, v *int) (int64, error) {
	r := streamReaders.Get().(*bufio.Reader)
	r.Reset(in)
	dec, sc := json.NewDecoder(r), bufio.NewScanner(r)
	dec.Decode(v)
	sc.Scan()
	streamReaders.Put(r)
	return dec.InputOffset(), sc.Err()
}

type flagged struct{ refs atomic.Int32 }

// The count decides the Put by way of a flag.
func (f *flagged) drop() {
	last := false
	if f.refs.Add(-1) == 0 {
		last = true
	}
	if last {
		streamBuffers.Put(f)
	}
}

func dropBoth(f *flagged) {
	f.drop()
	f.drop()
}
