package correct

import (
	"bufio"
	"bytes"
	"fmt"
	"hash"
	"io"
	"sync"

	"example.com/cases/pools"
)

var after, before, drained, hashes, slices, scratch, writers, states, held sync.Pool

func afterGet(name string) string {
	b := after.Get().(*bytes.Buffer)
	defer after.Put(b)
	b.Reset()
	b.WriteString(name)
	return b.String()
}

func onlyIfNeeded(name string) {
	b := after.Get().(*bytes.Buffer)
	defer after.Put(b)
	if b.Len() > 0 {
		b.Truncate(0)
	}
	b.WriteString(name)
}

func beforePut(n int) string {
	b := before.Get().(*bytes.Buffer)
	defer func() {
		b.Reset()
		before.Put(b)
	}()
	fmt.Fprint(b, n)
	return b.String()
}

func deferredReset(name string) string {
	b := before.Get().(*bytes.Buffer)
	defer before.Put(b)
	defer b.Reset()
	b.WriteString(name)
	return b.String()
}

func unused() { before.Put(before.Get().(*bytes.Buffer)) }

func readToTheEnd(w io.Writer, name string) {
	b := drained.Get().(*bytes.Buffer)
	b.WriteString(name)
	b.WriteTo(w)
	drained.Put(b)
}

func sum(data []byte) []byte {
	h := hashes.Get().(hash.Hash)
	defer hashes.Put(h)
	h.Reset()
	h.Write(data)
	return h.Sum(nil)
}

func resliced(name string) {
	p := slices.Get().(*[]byte)
	*p = append((*p)[:0], name...)
	slices.Put(p)
}

func lengthNeverStored(name string) string {
	p := scratch.Get().(*[]byte)
	defer scratch.Put(p)
	return string(append(*p, name...))
}

func redirected(w io.Writer) {
	b := writers.Get().(*bufio.Writer)
	b.Reset(w)
	b.WriteString("x")
	writers.Put(b)
}

type state struct{ body bytes.Buffer }

func zeroed(text string) {
	s := states.Get().(*state)
	*s = state{}
	s.body.WriteString(text)
	states.Put(s)
}

var (
	resetting pools.Resetting[*bytes.Buffer]
	hooked    pools.Hooked[*bytes.Buffer]
)

func helpers(name string) {
	a, b, c, d, p := pools.GetClean(), pools.GetTrusting(), resetting.Get(), hooked.Get(), pools.GetSlice()
	defer pools.PutDirty(a)
	defer pools.PutClean(b)
	defer resetting.Put(c)
	defer hooked.Put(d)
	defer pools.PutSlice(p)
	a.WriteString(name)
	b.WriteString(name)
	c.WriteString(name)
	d.WriteString(name)
	*p = append(*p, name...)
}

type writer struct{ kept *bytes.Buffer }

func newWriter() *writer { return &writer{kept: held.Get().(*bytes.Buffer)} }

func (w *writer) close() {
	w.kept.Reset()
	held.Put(w.kept)
}
