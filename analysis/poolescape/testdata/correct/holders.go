package correct

import (
	"bytes"
	"io"
	"sync"
)

type summer struct {
	input  []byte
	reader *bytes.Reader
}

func (s *summer) point(input []byte) { s.input = input }

func (s *summer) total() (n int) {
	for _, c := range s.input {
		n += int(c)
	}
	return n
}

func (s *summer) totalOf(input []byte) int {
	s.input = input
	return s.total()
}

func pointedAndRun(s *summer) int {
	b := relay()
	defer relays.Put(b)
	s.point(b.Bytes())
	return s.total()
}

func runByHelper(s *summer) int {
	b := relay()
	defer relays.Put(b)
	return s.totalOf(b.Bytes())
}

func readerReused(s *summer, w io.Writer) {
	b := relay()
	defer relays.Put(b)
	s.reader.Reset(b.Bytes())
	io.Copy(w, s.reader)
}

type label struct{ text []byte }

func (l *label) SetText(text []byte) { l.text = text }

func newLabel(text []byte) any { return &label{text} }

func setBeforeEachUse(rounds int, show func(any)) {
	var current any
	for range rounds {
		func() {
			b := relay()
			defer relays.Put(b)
			if l, ok := current.(interface{ SetText([]byte) }); ok {
				l.SetText(b.Bytes())
			} else {
				current = newLabel(b.Bytes())
			}
			show(current)
		}()
	}
}

type parcel struct {
	id   int
	body *bytes.Buffer
}

func otherFieldInClosure(later func(func() int)) {
	b := relay()
	p := parcel{id: 1, body: b}
	relays.Put(b)
	later(func() int { return p.id })
}

func ownerOfSpentField(p parcel, done func(any)) {
	relays.Put(p.body)
	done(&p)
}

type queue[T any] struct{ items []T }

func (q *queue[T]) pop() (item T, ok bool) {
	if len(q.items) > 0 {
		item, q.items, ok = q.items[0], q.items[1:], true
	}
	return item, ok
}

func replacedByGenericCode(p parcel, q *queue[parcel], w io.Writer) {
	for more := true; more; p, more = q.pop() {
		p.body.WriteTo(w)
		relays.Put(p.body)
	}
}

func readToTheEnd(s *summer, w io.Writer) {
	b := relay()
	defer relays.Put(b)
	for s.input = b.Bytes(); len(s.input) > 0; {
		n, _ := w.Write(s.input)
		s.input = s.input[n:]
	}
}

func (s *summer) forget() {
	if s.input != nil {
		s.input = nil
	}
}

func clearedIfSet(s *summer) {
	b := relay()
	defer relays.Put(b)
	defer s.forget()
	s.input = b.Bytes()
}

type crew struct {
	idle sync.Pool
	wake sync.Cond
}

type worker struct{ crew *crew }

func (w *worker) retire() {
	w.crew.idle.Put(w)
	w.crew.wake.Signal()
}
