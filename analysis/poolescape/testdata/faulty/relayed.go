package faulty

import (
	"bytes"
	"io"
	"sync"
)

var relays sync.Pool

func relay() *bytes.Buffer { return relays.Get().(*bytes.Buffer) }

func relayAll(all ...*bytes.Buffer) {
	for _, b := range all {
		relays.Put(b)
	}
}

func afterVariadicPut() {
	a, b := relay(), relay()
	relayAll(a, b)
	b.WriteByte(1) // want "used after"
}

func withRelay[T any](f func(*bytes.Buffer) T) T {
	b := relay()
	defer relays.Put(b)
	return f(b)
}

func resultOfCallback() []byte {
	return withRelay(func(b *bytes.Buffer) []byte { return b.Bytes() }) // want "returned although"
}

func finishIn(mode int, b *bytes.Buffer) {
	if mode == 1 {
		relays.Put(b)
	}
}

func inTheModeThatPuts() {
	b := relay()
	finishIn(1, b)
	b.WriteByte(1) // want "used after"
}

type ticket struct{ id int }

func (t *ticket) Close() error {
	relays.Put(t)
	return nil
}

func closedThroughInterface() int {
	t := relays.Get().(*ticket)
	var c io.Closer = t
	c.Close()
	return t.id // want "used after"
}

func putInALaterRound(n int) {
	b := relay()
	for i := range n {
		if i == 2 {
			relays.Put(b)
			continue
		}
		b.WriteByte(1) // want "used after"
	}
}

func putByGoroutine(w io.Writer) int {
	b := relay()
	go func() {
		defer relays.Put(b)
		w.Write(b.Bytes())
	}()
	return b.Len() // want "used after"
}
