package faulty

import (
	"bytes"

	"example.com/cases/pools"
)

func helpers() string {
	b := pools.Get()
	defer pools.Put(b)
	return pools.String(b.Bytes()) // want "returned"
}

func helpersTwice() {
	b := pools.Get()
	pools.Put(b)
	pools.Put(b) // want "twice"
}

func releaseFunc() []byte {
	b, release := pools.Lease()
	defer release()
	return b.Bytes() // want "returned"
}

func lent() (data []byte) {
	pools.With(func(b *bytes.Buffer) { data = b.Bytes() })
	return data // want "returned"
}

func afterFailure() int {
	b := pools.Get()
	if err := pools.Finish(b); err != nil {
		return b.Len() // want "used after"
	}
	return 0
}

func byFlag() int {
	b := pools.Get()
	pools.Done(b, true)
	return b.Len() // want "used after"
}

var generic pools.Of[*bytes.Buffer]

func genericPool() []byte {
	b := generic.Get()
	defer generic.Put(b)
	return b.Bytes() // want "returned"
}

func genericUser[T any](p *pools.Of[[]T]) []T {
	list := p.Get()
	defer p.Put(list)
	return list[:1] // want "returned"
}

func poolInterface(p pools.BytePool) []byte {
	b := p.Get()
	defer p.Put(b)
	return b[:4] // want "returned"
}

func method() []byte {
	m := pools.Acquire()
	defer m.Release()
	return m.Payload() // want "returned"
}

func methodValue() []byte {
	m := pools.Acquire()
	release := m.Release
	defer release()
	return m.Body // want "returned"
}

func fieldAfterRelease() string {
	m := pools.Acquire()
	m.Release()
	return m.Name // want "used after"
}

func holder() []byte {
	w := pools.NewWriter()
	defer w.Close()
	return w.Bytes() // want "returned"
}

func holderUsed() {
	w := pools.NewWriter()
	w.Close()
	w.Add("x") // want "used after"
}

func render() *bytes.Buffer { return pools.Get() }

func twoLevels() []byte {
	b := render()
	done := func() { pools.Put(b) }
	data := b.Bytes()
	done()
	return data // want "returned"
}

func insideClosure() func() []byte {
	return func() []byte {
		b := pools.Get()
		defer pools.Put(b)
		return b.Bytes() // want "returned"
	}
}

var put = func(b *bytes.Buffer) { pools.Put(b) }

func funcVariable() []byte {
	b := pools.Get()
	defer put(b)
	return b.Bytes() // want "returned"
}

var hook func() int

func storedClosure() {
	b := pools.Get()
	hook = func() int { return b.Len() } // want "stored"
	pools.Put(b)
}

type handle struct{ buf *bytes.Buffer }

func (h handle) free() { pools.Put(h.buf) }

func valueReceiver() []byte {
	h := handle{pools.Get()}
	defer h.free()
	return h.buf.Bytes() // want "returned"
}

func marked() int {
	b := pools.Get()
	pools.Put(b)
	return b.Len() //unheap:ignore
}
