package correct

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"sync"
)

var relays sync.Pool

func relay() *bytes.Buffer {
	b := relays.Get().(*bytes.Buffer)
	b.Reset()
	return b
}

func onlyTypeAndAddress() {
	b := relay()
	relays.Put(b)
	fmt.Printf("%d%% %T %p", 1, b, b)
	runtime.KeepAlive(b)
}

func withCopy(f func(*bytes.Buffer) []byte) []byte {
	b := relay()
	defer relays.Put(b)
	return bytes.Clone(f(b))
}

func copiedByHelper() []byte {
	return withCopy(func(b *bytes.Buffer) []byte { return b.Bytes() })
}

func withTwo(f func(a, b *bytes.Buffer)) {
	a, b := relay(), relay()
	f(a, b)
	relays.Put(a)
	relays.Put(b)
}

func twoLent(x *int) {
	withTwo(func(a, b *bytes.Buffer) { *x = a.Len() + b.Len() })
}

func lendOrGive(give bool, f func(*bytes.Buffer)) {
	b := relay()
	f(b)
	if !give {
		relays.Put(b)
	}
}

func givenForGood() (kept *bytes.Buffer) {
	lendOrGive(true, func(b *bytes.Buffer) { kept = b })
	return kept
}

func finishIn(mode int, b *bytes.Buffer) {
	if mode == 1 {
		relays.Put(b)
	}
}

func inAnotherMode() {
	b := relay()
	finishIn(0, b)
	finishIn(1, b)
}

func putAfterSignal() {
	b, done := relay(), make(chan bool)
	go func() {
		<-done
		relays.Put(b)
	}()
	b.WriteByte(1)
	close(done)
}

func outgrown(old, more []byte) []byte {
	longer := append(old, more...)
	if cap(longer) != cap(old) {
		relays.Put(old[:0])
	}
	return longer
}

func eachPieceCopied() [][]byte {
	b := relay()
	defer relays.Put(b)
	pieces := bytes.Fields(b.Bytes())
	for i := range pieces {
		pieces[i] = bytes.Clone(pieces[i])
	}
	return pieces
}

var batch = 4

func refilledEachRound(list []*bytes.Buffer, more func() bool) {
	for more() {
		for i := 0; i < batch; i++ {
			list[i] = relay()
		}
		for i := 0; i < batch; i++ {
			relays.Put(list[i])
		}
	}
}

func besideAnError(r io.Reader) (b *bytes.Buffer, err error) {
	b = relay()
	if _, err = b.ReadFrom(r); err != nil {
		relays.Put(b)
		return
	}
	return
}

type order struct{ pins int }

func (o *order) finish() {
	if o.pins == 0 {
		relays.Put(o)
	}
}

func pinned(o *order) {
	o.pins = 1
	o.finish()
	o.pins = 0
	o.finish()
}

type (
	outlet  struct{ to io.Writer }
	station struct{ out *outlet }
)

func (s *station) open() {
	if s.out == nil {
		s.out = &outlet{}
	}
}

func (s *station) divertAndRestore() {
	s.open()
	b := relay()
	defer relays.Put(b)
	before := s.out.to
	s.out.to = b
	s.out.to.Write(nil)
	s.out.to = before
}

type draft struct{ words []int }

func (d *draft) take() (words []int) {
	if len(d.words) > 32 {
		words, d.words = d.words, nil
	} else {
		words = append(words, d.words...)
	}
	return words
}

func detachedOrCopied() []int {
	d := relays.Get().(*draft)
	defer relays.Put(d)
	d.words = append(d.words[:0], 1)
	return d.take()
}

func putInTheLastRound(words []string) {
	b := relay()
	for i, word := range words {
		b.WriteString(word)
		if i == len(words)-1 {
			relays.Put(b)
		}
	}
}
