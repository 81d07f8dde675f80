package pool

import (
	"bytes"
	"encoding/json"
	"io"
	"sync"
)

var (
	last  []byte
	cache sync.Map
)

func keep(values ...any) { last = values[0].([]byte) }

func kept(w io.Writer, n int) {
	a := make([]byte, n) // refuse `make([]byte, n)` reason `through last = a`
	last = a
	b := make([]byte, n) // refuse `make([]byte, n)` reason `through keep(b)`
	keep(b)
	c := make([]byte, n) // refuse `make([]byte, n)` reason `through cache.Store`
	cache.Store(n, c)
	d := make([]byte, n) // refuse `make([]byte, n)` reason `through w.Write(d)`
	go w.Write(d)
	for range n {
		e := make([]byte, n) // refuse `make([]byte, n)` reason `many times in one call`
		w.Write(e)
	}
	f := make([]byte, n) // refuse `make([]byte, n)` life `result` reason `is result`
	w.Write(f)
}

func view() []byte {
	var buf bytes.Buffer // refuse `buf`
	buf.WriteString("x")
	return buf.Bytes()
}

func reader(n int) io.Reader {
	p := make([]byte, n) // refuse `make([]byte, n)`
	return bytes.NewReader(p)
}

func through(f func([]byte) []byte, n int) []byte {
	p := make([]byte, n) // refuse `make([]byte, n)`
	return f(p)
}

func null(words []string) (int, error) {
	var list []string
	for _, w := range words {
		list = append(list, w) // refuse `append(list, w)` reason `nil from empty`
	}
	data, err := json.Marshal(list)
	return len(data), err
}

func forked(n int) int {
	var base []int
	base = append(base, n) // refuse `append(base, n)` reason `depends on the capacity`
	a, b := append(base, 1), append(base, 2)
	return a[1] + b[1]
}

func emptied(words []string) int {
	seen := map[string]bool{}
	for _, w := range words {
		seen[w] = true // refuse `seen[w]` reason `could take keys out`
		delete(seen, "")
	}
	return len(seen)
}

func quoted(text string) (int, error) {
	var buf bytes.Buffer // refuse `buf` reason `could tell a used buffer`
	buf.WriteString(text)
	data, err := json.Marshal(len(text) > 0 || buf.Bytes() == nil)
	return len(data), err
}
