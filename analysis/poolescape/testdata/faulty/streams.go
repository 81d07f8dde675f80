package faulty

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"io"
	"sync"
)

var streamBuffers, streamReaders, streamBytes sync.Pool

func readLater(data []byte) (string, error) {
	buf := streamBuffers.Get().(*bytes.Buffer)
	buf.Reset()
	buf.Write(data)
	r := bufio.NewReader(buf)
	streamBuffers.Put(buf)
	return r.ReadString('\n') // want "used after"
}

func decodeLater(in io.Reader, v *int) error {
	r := streamReaders.Get().(*bufio.Reader)
	r.Reset(in)
	dec := json.NewDecoder(r)
	streamReaders.Put(r)
	return dec.Decode(v) // want "used after"
}

func decoder(in io.Reader) *json.Decoder {
	r := streamReaders.Get().(*bufio.Reader)
	defer streamReaders.Put(r)
	r.Reset(in)
	return json.NewDecoder(r) // want "returned"
}

func closeLater(data []byte) {
	buf := streamBuffers.Get().(*bytes.Buffer)
	buf.Reset()
	w := gzip.NewWriter(buf)
	defer w.Close() // want "used after"
	w.Write(data)
	streamBuffers.Put(buf)
}

func flushLater(row []string) {
	buf := streamBuffers.Get().(*bytes.Buffer)
	buf.Reset()
	w := csv.NewWriter(buf)
	w.Write(row)
	streamBuffers.Put(buf)
	w.Flush() // want "used after"
}

func unzipper(data []byte) (io.Reader, error) {
	buf := streamBuffers.Get().(*bytes.Buffer)
	defer streamBuffers.Put(buf)
	buf.Reset()
	buf.Write(data)
	return gzip.NewReader(buf) // want "returned"
}

func scanLater() bool {
	p := streamBytes.Get().(*[]byte)
	sc := bufio.NewScanner(bytes.NewReader(*p))
	streamBytes.Put(p)
	return sc.Scan() // want "used after"
}

func scanInto(in io.Reader) bool {
	p := streamBytes.Get().(*[]byte)
	sc := bufio.NewScanner(in)
	sc.Buffer(*p, 1<<20)
	streamBytes.Put(p)
	return sc.Scan() // want "used after"
}

func copyLater(w io.Writer) {
	p := streamBytes.Get().(*[]byte)
	r := bufio.NewReader(io.LimitReader(bytes.NewReader(*p), 10))
	streamBytes.Put(p)
	io.Copy(w, r) // want "used after"
}

func byteLater() (byte, error) {
	p := streamBytes.Get().(*[]byte)
	r := bytes.NewReader(*p)
	streamBytes.Put(p)
	return r.ReadByte() // want "used after"
}

func flushOwn(w *bufio.Writer) {
	buf := streamBuffers.Get().(*bytes.Buffer)
	buf.Reset()
	w.Reset(buf)
	w.WriteString("x")
	streamBuffers.Put(buf)
	w.Flush() // want "used after"
}

// A tallied pool counts its calls, and the count does not decide the Put.
type tallied struct {
	calls, limit int
	pool         sync.Pool
}

func (t *tallied) put(buf *bytes.Buffer) {
	if t.calls++; t.calls > 1000 {
		t.limit = buf.Cap()
	}
	if limit := t.limit; limit == 0 || buf.Cap() <= limit {
		buf.Reset()
		t.pool.Put(buf)
	}
}

func (t *tallied) text(s string) []byte {
	buf := t.pool.Get().(*bytes.Buffer)
	defer t.put(buf)
	buf.WriteString(s)
	return buf.Bytes() // want "returned"
}
