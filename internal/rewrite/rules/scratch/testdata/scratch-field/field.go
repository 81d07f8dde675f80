package field

import (
	"encoding/binary"
	"io"
	"strings"
)

type encoder struct {
	w       io.Writer
	written int
}

func (e *encoder) put(v uint32) {
	var word [8]byte // fix `word`
	binary.BigEndian.PutUint32(word[e.written%4:], v)
	n, _ := e.w.Write(word[:])
	e.written += n + 1
}

func (e *encoder) nested(depth int) {
	var mark [1]byte // refuse `mark` reason `may call itself`
	if e.written++; depth > 0 {
		mark[0] = byte(depth)
		e.nested(depth - 1)
	}
	e.w.Write(mark[:])
}

type shared struct{ w io.Writer }

func (s *shared) put() {
	var word [8]byte // refuse `word`
	s.w.Write(word[:])
}

func Encode(values []uint32) string {
	var b strings.Builder
	e := &encoder{w: &b}
	for _, v := range values {
		e.put(v)
	}
	return b.String()
}
