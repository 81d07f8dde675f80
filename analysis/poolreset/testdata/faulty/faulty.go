package faulty

import (
	"bytes"
	"fmt"
	"hash"
	"strconv"
	"strings"
	"sync"

	"example.com/cases/pools"
)

var buffers, builders, hashes, slices, states, mixed, held sync.Pool

func buffer(name string) string {
	b := buffers.Get().(*bytes.Buffer) // want "reset neither after Get nor before Put"
	defer buffers.Put(b)
	b.WriteString(name)
	return b.String()
}

func builder(n int) string {
	b := builders.Get().(*strings.Builder) // want "reset neither"
	fmt.Fprint(b, n)
	s := b.String()
	builders.Put(b)
	return s
}

func sum(data []byte) []byte {
	h := hashes.Get().(hash.Hash) // want "reset neither"
	defer hashes.Put(h)
	h.Write(data)
	return h.Sum(nil)
}

func slice(n int64) string {
	p := slices.Get().(*[]byte) // want "reset neither"
	defer slices.Put(p)
	*p = strconv.AppendInt(*p, n, 10)
	return string(*p)
}

func forgottenOnError(name string) (string, bool) {
	b := buffers.Get().(*bytes.Buffer) // want "reset neither"
	defer buffers.Put(b)
	b.WriteString(name)
	if name == "?" {
		return "", false
	}
	s := b.String()
	b.Reset()
	return s, true
}

type state struct {
	head, body bytes.Buffer
}

func (s *state) reset()          { s.head.Reset() }
func (s *state) add(text string) { s.body.WriteString(text) }

func oneFieldForgotten(text string) {
	s := states.Get().(*state) // want "reset neither"
	s.reset()
	s.add(text)
	states.Put(s)
}

func helpers(name string) string {
	b := pools.Get() // want "reset neither"
	defer pools.Put(b)
	b.WriteString(name)
	return b.String()
}

var generic pools.Of[*bytes.Buffer]

func genericPool(name string) {
	b := generic.Get() // want "reset neither"
	defer func() { generic.Put(b) }()
	b.WriteString(name)
}

// Each of these two would be right if it had the pool to itself.

func resetsAfterGet(name string) {
	b := mixed.Get().(*bytes.Buffer)
	b.Reset()
	b.WriteString(name)
	mixed.Put(b)
}

func resetsBeforePut(name string) {
	b := mixed.Get().(*bytes.Buffer) // want "reset neither"
	b.WriteString(name)
	b.Reset()
	mixed.Put(b)
}

type writer struct{ kept *bytes.Buffer }

func newWriter() *writer {
	return &writer{kept: held.Get().(*bytes.Buffer)} // want "reset neither"
}

func (w *writer) add(s string) { w.kept.WriteString(s) }
func (w *writer) close()       { held.Put(w.kept) }
