package faulty

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"strconv"
	"sync"
	"time"
	"unsafe"
)

var buffers, slices, arrays, hashes, maps sync.Pool

func usedAfterPut(w io.Writer) {
	b := buffers.Get().(*bytes.Buffer)
	buffers.Put(b)
	b.WriteString("x") // want "used after it was put back"
	b.WriteString("one finding is enough")
}

func viewUsedAfterPut(w io.Writer) {
	b := buffers.Get().(*bytes.Buffer)
	data := b.Bytes()[1:]
	buffers.Put(b)
	w.Write(data) // want "used after"
}

func copiedTooLate() string {
	b := buffers.Get().(*bytes.Buffer)
	data := b.Bytes()
	buffers.Put(b)
	return string(data) // want "used after"
}

func printedAfterPut() {
	p := slices.Get().(*[]byte)
	data := *p
	slices.Put(p)
	fmt.Printf("%s", data) // want "used after"
}

func indexedAfterPut() byte {
	data := slices.Get().([]byte)
	slices.Put(data[:0])
	return data[0] // want "used after"
}

func readerAfterPut() {
	b := buffers.Get().(*bytes.Buffer)
	lines := bufio.NewScanner(bytes.NewReader(b.Bytes()))
	buffers.Put(b)
	lines.Scan() // want "used after"
}

func putOnOneBranch(fail bool) int {
	b := buffers.Get().(*bytes.Buffer)
	if fail {
		buffers.Put(b)
	}
	return b.Len() // want "used after"
}

func putInLoop(names []string) {
	b := buffers.Get().(*bytes.Buffer)
	for _, name := range names {
		b.WriteString(name) // want "used after"
		buffers.Put(b)
	}
}

func parameterAfterPut(b *bytes.Buffer) {
	buffers.Put(b)
	b.Reset() // want "used after"
}

func resetDeferredFirst() {
	b := buffers.Get().(*bytes.Buffer)
	defer b.Reset() // want "used after"
	defer buffers.Put(b)
}

func elementAfterPut(list []*bytes.Buffer) {
	for i := range list {
		buffers.Put(list[i])
		list[i].Reset() // want "used after"
	}
}

func twice() {
	b := buffers.Get()
	buffers.Put(b)
	buffers.Put(b) // want "put back twice"
}

func twiceByDefer(fail bool) {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b) // want "put back twice"
	if fail {
		buffers.Put(b)
	}
}

func returned() []byte {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	return b.Bytes() // want "returned although it is put back"
}

func returnedItself() *bytes.Buffer {
	b := buffers.Get().(*bytes.Buffer)
	buffers.Put(b)
	return b // want "returned"
}

func returnedNamed() (data []byte, err error) {
	b := buffers.Get().(*bytes.Buffer)
	defer func() {
		b.Reset()
		buffers.Put(b)
	}()
	data = bytes.TrimSpace(b.Bytes())
	return // want "returned"
}

func returnedAppended(n int) []byte {
	p := slices.Get().(*[]byte)
	defer slices.Put(p)
	return strconv.AppendInt(append((*p)[:0], '#'), int64(n), 10) // want "returned"
}

func returnedPutByAddress() []byte {
	b := (*slices.Get().(*[]byte))[:0]
	b = fmt.Appendf(b, "%d", 1)
	defer slices.Put(&b)
	return b // want "returned"
}

func returnedString() string {
	p := slices.Get().(*[]byte)
	b := append((*p)[:0], "abc"...)
	s := unsafe.String(&b[0], len(b))
	*p = b
	slices.Put(p)
	return s // want "returned"
}

func returnedCast() string {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	data := b.Bytes()
	return *(*string)(unsafe.Pointer(&data)) // want "returned"
}

func returnedArray(r io.Reader) []byte {
	a := arrays.Get().(*[512]byte)
	defer arrays.Put(a)
	n, _ := r.Read(a[:])
	return a[:n] // want "returned"
}

func returnedSum() []byte {
	p := slices.Get().(*[]byte)
	defer slices.Put(p)
	var h hash.Hash = sha256.New()
	return h.Sum((*p)[:0]) // want "returned"
}

func returnedMap() map[string]int {
	m := maps.Get().(map[string]int)
	defer maps.Put(m)
	return m // want "returned"
}

type response struct {
	code int
	body []byte
}

func returnedInStruct() (*response, response) {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	return &response{body: b.Bytes()}, response{} // want "returned"
}

func returnedInValue() response {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	return response{200, b.Bytes()} // want "returned"
}

func returnedReader() io.Reader {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	return io.NopCloser(bytes.NewReader(b.Bytes())) // want "returned"
}

func returnedPiece() []byte {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	return bytes.Split(b.Bytes(), []byte(","))[1] // want "returned"
}

func returnedFromIterator() []byte {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	var last []byte
	for line := range bytes.Lines(b.Bytes()) {
		last = line
	}
	return last // want "returned"
}

func returnedClosure() func() int {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	return func() int { return b.Len() } // want "returned"
}

func collected(names []string) (all [][]byte) {
	for _, name := range names {
		b := buffers.Get().(*bytes.Buffer)
		b.WriteString(name)
		all = append(all, b.Bytes())
		buffers.Put(b)
	}
	return all // want "returned"
}

var latest []byte

func storedInGlobal() {
	b := buffers.Get().(*bytes.Buffer)
	latest = b.Bytes() // want "stored where it outlives"
	buffers.Put(b)
}

func (r *response) storedInField() {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	r.body = b.Bytes() // want "stored"
}

func storedInMap(cache map[string][]byte) {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	cache["k"] = b.Bytes() // want "stored"
}

func storedInSyncMap(cache *sync.Map) {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	cache.Store("k", b.Bytes()) // want "stored"
}

type queue struct{ items [][]byte }

func (q *queue) push(item []byte) { q.items = append(q.items, item) }

func (q *queue) storedByAppend() {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	q.items = append(q.items, b.Bytes()) // want "stored"
}

func storedByCallee(q *queue) {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	q.push(b.Bytes()) // want "stored"
}

func sent(out chan<- []byte) {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	out <- b.Bytes() // want "sent on a channel"
}

func sentInSelect(ctx context.Context, out chan<- response) {
	b := buffers.Get().(*bytes.Buffer)
	select {
	case out <- response{body: b.Bytes()}: // want "sent on a channel"
	case <-ctx.Done():
	}
	buffers.Put(b)
}

func send(out chan<- []byte, data []byte) { out <- data }

func sentByCallee(out chan<- []byte) {
	b := buffers.Get().(*bytes.Buffer)
	send(out, b.Bytes()) // want "sent on a channel"
	buffers.Put(b)
}

func captured(w io.Writer) {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	go func() { b.WriteTo(w) }() // want "another goroutine may still use it"
}

func passedToGoroutine(w io.Writer, wg *sync.WaitGroup) {
	b := buffers.Get().(*bytes.Buffer)
	go w.Write(b.Bytes())     // want "another goroutine"
	wg.Go(func() { b.Len() }) // want "another goroutine"
	buffers.Put(b)
}

func abandonedOnTimeout(r io.Reader) {
	a := arrays.Get().(*[512]byte)
	defer arrays.Put(a)
	done := make(chan int, 1)
	go func() { // want "another goroutine"
		n, _ := r.Read(a[:])
		done <- n
	}()
	select {
	case <-done:
	case <-time.After(time.Second):
	}
}

type encoder struct {
	bytes.Buffer
	scratch [64]byte
	out     *bytes.Buffer
	tokens  []string
}

var encoders sync.Pool

func embeddedBuffer() []byte {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	return e.Bytes() // want "returned"
}

func arrayField() []byte {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	return strconv.AppendInt(e.scratch[:0], 1, 10) // want "returned"
}

func bufferField() []byte {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.out.Reset()
	return e.out.Bytes() // want "returned"
}

func (e *encoder) scan(s string) { e.tokens = append(e.tokens[:0], s) }

func sliceField(s string) []string {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.scan(s)
	return e.tokens // want "returned"
}
