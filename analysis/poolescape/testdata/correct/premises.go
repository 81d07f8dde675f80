package correct

import (
	"bytes"
	"context"
	"io"
)

type outbox struct {
	limit   int
	flags   uint
	pending []*bytes.Buffer
}

func (o *outbox) batches() bool { return o.limit > 1 }

func sameField(o *outbox, w io.Writer) {
	b := relay()
	if o.limit > 0 {
		relays.Put(b)
	}
	if o.limit <= 0 {
		b.WriteTo(w)
		relays.Put(b)
	}
}

func sameGetter(o *outbox) {
	b := relay()
	if o.batches() {
		o.pending = append(o.pending, b)
	}
	if !o.batches() {
		relays.Put(b)
	}
}

func sameBits(o *outbox, queue chan<- []byte) {
	b := relay()
	if o.flags&2 != 0 {
		queue <- b.Bytes()
	}
	if o.flags&2 == 0 {
		relays.Put(b)
	}
}

func sameLength(o *outbox, text []byte) {
	b := relay()
	if len(text) > 0 {
		o.pending = append(o.pending, b)
	}
	if len(text) != 0 {
		return
	}
	relays.Put(b)
}

func sameType(o *outbox, w io.Writer) {
	b := relay()
	if _, ok := w.(io.Closer); ok {
		relays.Put(b)
	}
	if _, ok := w.(io.Closer); !ok {
		o.pending = append(o.pending, b)
	}
}

func sameContext(ctx context.Context, o *outbox) {
	b := relay()
	if ctx.Err() != nil {
		relays.Put(b)
	}
	if ctx.Err() == nil {
		o.pending = append(o.pending, b)
	}
}

func otherConstant(o *outbox, mode string) {
	b := relay()
	if mode == "drop" {
		relays.Put(b)
	}
	if mode == "keep" {
		o.pending = append(o.pending, b)
	}
}

func copiedIfSmall() []byte {
	b := relay()
	out := b.Bytes()
	if b.Cap() <= 1024 {
		out = bytes.Clone(out)
	}
	if b.Cap() < 1024 {
		relays.Put(b)
	}
	return out
}

func pushedAndPopped(o *outbox) {
	b := relay()
	o.pending = append(o.pending, b)
	o.pending = o.pending[:len(o.pending)-1]
	relays.Put(b)
}

func copyUnlessEmpty(text []byte) []byte {
	if len(text) == 0 {
		return text
	}
	return bytes.Clone(text)
}

func emptyOrCopied() []byte {
	b := relay()
	defer relays.Put(b)
	return copyUnlessEmpty(b.Bytes())
}

type shared struct {
	closes int
	body   *bytes.Buffer
}

func (s *shared) close() {
	if s.closes++; s.closes < 2 {
		relays.Put(s.body)
	}
}

func countsItsCloses(s *shared) {
	defer s.close()
	s.close()
}
