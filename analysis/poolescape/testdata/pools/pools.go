// Package pools wraps sync.Pool in the ways that libraries do.
package pools

import (
	"bytes"
	"sync"
	"sync/atomic"
	"unsafe"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func Get() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

func Put(b *bytes.Buffer) {
	if b.Cap() > 1<<16 {
		return
	}
	b.Reset()
	buffers.Put(b)
}

func Lease() (*bytes.Buffer, func()) {
	b := Get()
	return b, func() { Put(b) }
}

func With(use func(*bytes.Buffer)) {
	b := Get()
	defer Put(b)
	use(b)
}

// Finish puts b back only if it fails.
func Finish(b *bytes.Buffer) error {
	if b.Len() == 0 {
		Put(b)
		return bytes.ErrTooLarge
	}
	return nil
}

func Done(b *bytes.Buffer, release bool) {
	if release {
		Put(b)
	}
}

func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

type Of[T any] struct{ pool sync.Pool }

func (p *Of[T]) Get() T  { return p.pool.Get().(T) }
func (p *Of[T]) Put(v T) { p.pool.Put(v) }

type BytePool interface {
	Get() []byte
	Put([]byte)
}

type Message struct {
	Body  []byte
	Input []byte
	Name  string
	Peer  *Peer
	Err   error
}

type Peer struct{ ID int }

var messages Of[*Message]

func Acquire() *Message { return messages.Get() }

func (m *Message) Release() {
	m.Body = m.Body[:0]
	messages.Put(m)
}

func (m *Message) Payload() []byte { return m.Body }

func (m *Message) Detach() []byte {
	if len(m.Body) == 0 {
		return nil
	}
	body := m.Body
	m.Body = nil
	return body
}

// A Writer holds a pooled buffer until it is closed.
type Writer struct {
	buf    *bytes.Buffer
	closed bool
	count  int
}

func NewWriter() *Writer { return &Writer{buf: Get()} }

func (w *Writer) Add(s string)  { w.buf.WriteString(s) }
func (w *Writer) Bytes() []byte { return w.buf.Bytes() }
func (w *Writer) Count() int    { return w.count }

func (w *Writer) Close() {
	if w.closed {
		return
	}
	w.closed = true
	Put(w.buf)
}

type Shared struct {
	refs atomic.Int32
	Data []byte
}

var shared Of[*Shared]

func (s *Shared) Ref() { s.refs.Add(1) }

func (s *Shared) Unref() {
	if s.refs.Add(-1) == 0 {
		shared.Put(s)
	}
}
