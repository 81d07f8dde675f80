package correct

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"
	"strings"
	"sync"

	"example.com/cases/pools"
)

var raw sync.Pool

func copies() (string, string, []byte, []byte, []byte, []byte, []byte, string, string, error) {
	b := pools.Get()
	defer pools.Put(b)
	data := b.Bytes()
	made := make([]byte, len(data))
	copy(made, data)
	return string(data), b.String(), bytes.Clone(data), slices.Clone(data), append([]byte(nil), data...),
		append(data[:0:0], data...), made, strings.Clone(pools.String(data)), hex.EncodeToString(data),
		fmt.Errorf("bad: %s", data)
}

func appendStyle(dst []byte) []byte {
	b := pools.Get()
	defer pools.Put(b)
	return append(dst, b.Bytes()...)
}

func numbers() (int, byte, [32]byte) {
	b := pools.Get()
	data := b.Bytes()
	first, sum := data[0], sha256.Sum256(data)
	pools.Put(b)
	return len(data), first, sum
}

func sum(data []byte) []byte {
	h := raw.Get().(hash.Hash)
	defer raw.Put(h)
	h.Reset()
	h.Write(data)
	return h.Sum(nil)
}

func builder() string {
	b := raw.Get().(*strings.Builder)
	defer raw.Put(b)
	b.Reset()
	b.WriteString("x")
	return b.String()
}

func putThenReturn(fail bool) *bytes.Buffer {
	b := pools.Get()
	if fail {
		pools.Put(b)
		return nil
	}
	return b
}

func putOnError(r io.Reader) (_ *bytes.Buffer, err error) {
	b := pools.Get()
	defer func() {
		if err != nil {
			pools.Put(b)
		}
	}()
	if _, err = b.ReadFrom(r); err != nil {
		return nil, err
	}
	return b, nil
}

func putUnlessKept(keep bool) []byte {
	b := pools.Get()
	kept := false
	defer func() {
		if !kept {
			pools.Put(b)
		}
	}()
	if keep {
		kept = true
		return b.Bytes()
	}
	return nil
}

func putUnlessCleared(keep bool) *bytes.Buffer {
	b := pools.Get()
	defer func() {
		if b != nil {
			pools.Put(b)
		}
	}()
	if keep {
		result := b
		b = nil
		return result
	}
	return nil
}

func sameTestTwice(n int) {
	b := pools.Get()
	if n > 4 {
		pools.Put(b)
	}
	fmt.Println(n)
	if n <= 4 {
		b.Reset()
		pools.Put(b)
	}
}

func takenAgain() int {
	b := pools.Get()
	pools.Put(b)
	b = pools.Get()
	defer pools.Put(b)
	return b.Len()
}

func eachRound(names []string) (all []string) {
	for _, name := range names {
		b := pools.Get()
		if name == "" {
			pools.Put(b)
			continue
		}
		b.WriteString(name)
		all = append(all, b.String())
		pools.Put(b)
	}
	return all
}

func swapped(rounds int) *bytes.Buffer {
	b := pools.Get()
	for range rounds {
		next := pools.Get()
		next.Write(b.Bytes())
		pools.Put(b)
		b = next
	}
	return b
}

func wholeList(n int, w io.Writer) {
	var list []*bytes.Buffer
	for range n {
		list = append(list, pools.Get())
	}
	for _, b := range list {
		b.WriteTo(w)
		pools.Put(b)
	}
}

func deferredInLoop(n int) {
	for range n {
		b := pools.Get()
		defer pools.Put(b)
		b.Reset()
	}
}

func waited(w io.Writer) {
	b := pools.Get()
	defer pools.Put(b)
	var wg sync.WaitGroup
	wg.Go(func() { b.WriteTo(w) })
	wg.Wait()
}

func acknowledged(out chan<- []byte, ack <-chan bool) {
	b := pools.Get()
	out <- b.Bytes()
	<-ack
	pools.Put(b)
}

func goroutinePuts(w io.Writer) {
	b := pools.Get()
	go func() {
		defer pools.Put(b)
		b.WriteTo(w)
	}()
}

func receiverPuts(ctx context.Context, out chan<- *bytes.Buffer) {
	b := pools.Get()
	select {
	case out <- b:
	case <-ctx.Done():
		pools.Put(b)
	default:
		pools.Put(b)
	}
}

func sendsCopy(out chan<- string) {
	b := pools.Get()
	defer pools.Put(b)
	out <- b.String()
}

type entry struct {
	buf     *bytes.Buffer
	data    []byte
	pending map[int]*bytes.Buffer
}

func (e *entry) storedForNow() {
	b := pools.Get()
	defer func() {
		e.buf = nil
		pools.Put(b)
	}()
	e.buf = b
}

func (e *entry) storedAndDeleted(id int) {
	b := pools.Get()
	e.pending[id] = b
	delete(e.pending, id)
	pools.Put(b)
}

func (e *entry) storesCopy() {
	b := pools.Get()
	defer pools.Put(b)
	e.data = append(e.data[:0], b.Bytes()...)
}

func (e *entry) close() { pools.Put(e.buf) }

func (e *entry) rotate() {
	pools.Put(e.buf)
	e.buf = pools.Get()
}

func (e *entry) rotateTwice() {
	e.rotate()
	e.rotate()
	e.buf.Reset()
}

func (e *entry) adopt(b *bytes.Buffer) error {
	if e.buf != nil {
		return errors.New("taken")
	}
	e.buf = b
	return nil
}

func (e *entry) putIfRefused() {
	b := pools.Get()
	if err := e.adopt(b); err != nil {
		pools.Put(b)
	}
}

func notOwned(input []byte) (string, *pools.Peer, []byte, error) {
	m := pools.Acquire()
	defer m.Release()
	m.Input = input
	return m.Name, m.Peer, m.Input[1:], m.Err
}

func detached() []byte {
	m := pools.Acquire()
	defer m.Release()
	return m.Detach()
}

func detachedByHand() []byte {
	m := pools.Acquire()
	body := m.Body
	*m = pools.Message{}
	m.Release()
	return body
}

func afterSuccess() int {
	b := pools.Get()
	if err := pools.Finish(b); err != nil {
		return 0
	}
	pools.Done(b, false)
	defer pools.Put(b)
	return b.Len()
}

func closedTwice() int {
	w := pools.NewWriter()
	defer w.Close()
	w.Add("x")
	w.Close()
	return w.Count()
}

func counted(s *pools.Shared) int {
	s.Ref()
	s.Unref()
	defer s.Unref()
	return len(s.Data)
}

func lentAndCopied() (s string) {
	pools.With(func(b *bytes.Buffer) { s = b.String() })
	return s
}

func cleanupLater(register func(func())) {
	b := pools.Get()
	register(func() { pools.Put(b) })
	b.Reset()
}

func handsOverWithRelease() ([]byte, func()) {
	b := pools.Get()
	return b.Bytes(), func() { pools.Put(b) }
}

func pooledOnlyIfSmall(n int) []byte {
	var data []byte
	small := n < 512
	if small {
		p := raw.Get().(*[]byte)
		defer raw.Put(p)
		data = (*p)[:n]
	} else {
		data = make([]byte, n)
	}
	if small {
		return bytes.Clone(data)
	}
	return data
}

// The rest are shapes from real code that need care not to be reported.

func putFirstAndShift(chunks []*bytes.Buffer) {
	for len(chunks) > 0 {
		pools.Put(chunks[0])
		copy(chunks, chunks[1:])
		chunks = chunks[:len(chunks)-1]
	}
}

// wrap returns its argument only for a type that it is never given.
func wrap(w io.Writer) *bytes.Buffer {
	if b, ok := w.(*bytes.Buffer); ok {
		return b
	}
	return pools.Get()
}

func wrapped(w io.Writer) {
	pools.Put(wrap(w))
	w.Write(nil)
}

func (e *entry) remember(b *bytes.Buffer) { e.buf = b }

func leftLying(e *entry) {
	b := pools.Get()
	e.remember(b)
	pools.Put(b)
}

func numberPutTwice(p *sync.Pool) {
	var ticket any = 7
	p.Put(ticket)
	p.Put(ticket)
}
