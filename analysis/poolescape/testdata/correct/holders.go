package correct

import (
	"bytes"
	"io"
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
