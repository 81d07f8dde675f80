package agent

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

var readable = strings.NewReplacer("\x00", "")

func TestObserve(t *testing.T) {
	type record struct {
		Name   string
		Next   *record
		hidden int
	}
	loop := &record{Name: "a", hidden: 1}
	loop.Next = loop
	for _, c := range []struct {
		value any // a pointer to it
		want  []string
	}{
		{new([]int), []string{"len(x): 0", "x == nil: true"}},
		{&[]int{}, []string{"len(x): 0", "x == nil: false"}},
		{new(math.Copysign(0, -1)), []string{`fmt.Sprint(float64(x)): "-0"`}},
		{&loop, []string{"x == nil: false", `x.Name: "a"`, "x.Next == nil: false"}},
		{new(io.Reader(strings.NewReader("private"))), []string{"x == nil: false"}},
		{new(any(int8(1))), []string{"x == nil: false", `fmt.Sprintf("%T", x): "int8"`, "x.(int8): 1"}},
		{new(fmt.Errorf("a: %w", io.EOF)), []string{"x == nil: false", `x.Error(): "a: EOF"`, "errors.Is(x, io.EOF): true"}},
	} {
		o := &observer{Registry: &Registry{Errors: map[string]error{"io.EOF": io.EOF, "fs.ErrClosed": fs.ErrClosed}}, root: &root{name: "x", kind: Result}}
		o.walk("x", reflect.ValueOf(c.value).Elem(), 0)
		var got []string
		for _, f := range o.facts {
			got = append(got, readable.Replace(f.Expr+": "+f.Value))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%T: got %q, want %q", c.value, got, c.want)
		}
	}
}

func TestStresses(t *testing.T) {
	var scratch []byte
	table := []byte("table")
	name := Qualify("p", "F")
	for _, c := range []struct {
		f      any
		stress Stress
		want   Kind
	}{
		{func(b []byte) []byte { scratch = append(scratch[:0], b...); return scratch }, Plain, Overwritten},
		{func(b []byte) string { return unsafe.String(&b[0], len(b)) }, OverwriteInputs, SharesInput},
		{func([]byte) []byte { return table }, OverwriteResults, SharesResult},
		{func(b []byte) (_, _ []byte) { c := slices.Clone(b); return c[:1], c[1:] }, AppendToResults, Append},
		{slices.Clone[[]byte], Plain, ""},
		{slices.Clone[[]byte], OverwriteInputs, ""},
		{slices.Clone[[]byte], OverwriteResults, ""},
		{slices.Clone[[]byte], AppendToResults, ""},
	} {
		r := &Registry{Users: []string{"p"}, Funcs: map[string]any{name: c.f}}
		p := Program{{ID: 1, Name: name, Args: []Value{{Form: Text, Text: "ab"}}}, {ID: 2, Name: name, Args: []Value{{Form: Text, Text: "cd"}}}}
		var got Kind
		for _, change := range r.try(Trial{p, c.stress}, new(Request), nil, func() {}).Changes {
			got = change.Kind
		}
		if got != c.want || string(table) != "table" {
			t.Errorf("stress %d: got %q, want %q; the table is left as %q", c.stress, got, c.want, table)
		}
	}
}

func TestOneEditIsEnough(t *testing.T) {
	type pair struct{ A, B int }
	shared, name := new(pair), Qualify("p", "F")
	r := &Registry{Users: []string{"p"}, Funcs: map[string]any{name: func() *pair { return shared }}}
	changes := r.try(Trial{Program{{ID: 1, Name: name}, {ID: 2, Name: name}}, OverwriteResults}, &Request{Runs: 1, Narrow: true}, nil, func() {}).Changes
	if len(changes) != 2 || len(changes[1].Edits) != 1 || changes[1].Edits[0].Code != "r1_0.B = 42" {
		t.Errorf("got %+v", changes)
	}
}

func TestEnds(t *testing.T) {
	for want, f := range map[End]any{
		Finished:  func(int) error { return errors.ErrUnsupported },
		Invalid:   func(string) {},
		Undefined: func(i int) byte { return "a"[i] },
		Panicked:  func(int) { panic("no") },
		OutOfFuel: func(int) {
			defer func() { _ = recover() }()
			for {
				Hit(0)
			}
		},
	} {
		r := &Registry{Funcs: map[string]any{"f": f}}
		if got := r.try(Trial{Program: Program{{Name: "f", Args: []Value{{Form: Number, Bits: 5}}}}}, new(Request), nil, func() {}); got.End != want {
			t.Errorf("got end %d, want %d", got.End, want)
		}
	}
}

func TestNoiseIsUnstable(t *testing.T) {
	n := 0
	r := &Registry{Funcs: map[string]any{"f": func() (int, string) { n++; return n, "steady" }}}
	facts := r.try(Trial{Program: Program{{Name: "f"}}}, &Request{Runs: 2}, nil, func() {}).Facts
	if len(facts) != 2 || !facts[0].Unstable || facts[1].Unstable {
		t.Errorf("got %+v", facts)
	}
}
