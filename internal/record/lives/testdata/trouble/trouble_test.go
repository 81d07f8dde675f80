//go:build !plan9
// +build !plan9

// The module is too old for generics.
package trouble

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var (
	seen = flag.String("seen", "", "a folder that outlasts the process")
	sink []byte
	runs = map[string]bool{}
)

// again reports whether an earlier process ran the benchmark.
func again(b *testing.B) bool {
	path := filepath.Join(*seen, b.Name())
	if _, err := os.Stat(path); err == nil && !runs[path] {
		return true
	}
	runs[path] = true
	return os.WriteFile(path, nil, 0o600) != nil
}

func BenchmarkCrash(b *testing.B) {
	if again(b) {
		panic("twice")
	}
	for i := 0; i < b.N; i++ {
		sink = make([]byte, 64)
	}
}

func BenchmarkHang(b *testing.B) {
	if again(b) {
		time.Sleep(time.Hour)
	}
	for i := 0; i < b.N; i++ {
		sink = make([]byte, 64)
	}
}

func BenchmarkNoLoop(b *testing.B) {
	i := 0
next:
	if sink = make([]byte, 64); i < b.N {
		i++
		goto next
	}
}

// It is followed for as few ops as can be.
func BenchmarkSlow(b *testing.B) {
	for b.Loop() {
		take(pair())
		time.Sleep(105 * time.Millisecond)
	}
}

// A mark makes the closure capture its variable otherwise.
func BenchmarkClosure(b *testing.B) {
	name := b.Name()
	for i := 0; i < b.N; i++ {
		done := make(chan int)
		go func() { done <- len(name) }()
		_ = strings.Repeat(name, <-done)
	}
}

func pair() ([]byte, error)               { return make([]byte, 64), nil }
func five() (a, b, c, d, e []byte)        { return }
func take(data []byte, err error)         { sink = data }
func fill(to *bytes.Buffer, s ...string)  { to.WriteString(strings.Join(s, "")) }
func seq(n int) map[int]string            { return map[int]string{n: ""} }
func adder(s string) func(string) *string { return func(t string) *string { s += t; return &s } }

// Marks must fit wherever a call can stand.
func BenchmarkSyntax(b *testing.B) {
	words := []string{"a", "b"}
	var buffer bytes.Buffer
outer:
	for n := b.N; n > 0; n-- {
		take(pair())
		_, _, _, _, _ = five()
		five()
		(fill(&buffer, words...))
		if fill(new(bytes.Buffer), words...); buffer.Len() == 0 {
			continue outer
		} else if data, err := pair(); err == nil {
			sink = data
		}
		for fill(&buffer); n < 0; fill(&buffer) {
		}
		switch v := interface{}(adder("a")("b")).(type) {
		case *string:
			fill(&bytes.Buffer{}, *v)
		}
		for k := range seq(len(seq(n))) {
			words := strings.Fields(words[k%2])
			fill(&buffer, words[0],
				strings.ToUpper(
					words[0],
				))
		}
		if _, ok := seq(n)[n]; !ok {
			goto label
		}
	label:
		fill(&buffer)
		func() { defer fill(&buffer); go seq(1) }()
		const size = len([2]int{})
		_ = [size]error{error(nil)}
		buffer.Reset()
	}
}
