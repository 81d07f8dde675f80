package cases

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

//go:generate stringer -type=Kind

var (
	text  = strings.Repeat("word ", 10)
	raw   = []byte(text)
	saved string
	boxed any
	list  []int
)

func boxing() {
	boxed = size * 10 // site size * 10 | int | boxed
	boxed = size      // below 256, so free
	boxed = "constant"
	fmt.Fprint(discard, text, T{n: size}) // site text | string | boxed ; site T{n: size} | cases.T | boxed
}

func multiline() {
	fmt.Fprint(discard,
		text,       // site text | string | boxed
		saved+text, // site saved+text | string | boxed ; site saved+text | string | string-concat *
	)
}

func concat() int {
	saved = text[:2] + "!" + text[:2]           // site text[:2] + "!" + text[:2] | string | string-concat stored
	short, long := text[:2]+text[:2], text+text // site text+text | string | string-concat
	long += "." + short                         // site long += "." + short | string | string-concat
	return len(long)
}

func conversions() int {
	saved = string(raw[:4])            // site string(raw[:4]) | string | string-conversion stored
	discard.Write([]byte("abc"))       // site []byte("abc") | []byte | string-conversion interface-call
	discard.Write([]byte(text + "\n")) // site []byte(text + "\n") | []byte | string-concat interface-call
	return len([]rune(text)[1:])       // site []rune(text) | []rune | string-conversion
}

func reservedOneShort() {
	all := make([]int, 0, size-1) // site make([]int, 0, size-1) | []int | stored variable-size @all // @short
	for i := range size {
		all = append(all, i) // site append(all, i) | []int | append-growth @short ! too small
	}
	list = all // @all
}

//go:noinline
func fill(dst []int) []int {
	return append(dst, 1, 2, 3, 4, 5, 6, 7, 8, 9) // site * | []int | append-growth @caller
}

func grownInCallee() {
	var mine []int // @caller
	fill(mine)
}

type stack struct{ items []string }

func newStack() stack {
	return stack{items: make([]string, 0, 1)} // site * | []string | stored @push // @field
}

//go:noinline
func (s *stack) push(item string) {
	s.items = append(s.items, item) // site append(s.items, item) | []string | append-growth @field // @push
}

//go:noinline
func (s *stack) pushTwo() { s.push("a"); s.push("b") }

func grownField() {
	s := newStack()
	s.pushTwo()
}

//go:noinline
func movedFromStack() []int {
	var few []int // @few
	for i := range 3 {
		few = append(few, i) // site append(few, i) | []int | append-growth @few
	}
	return few
}

func maps() int {
	seen := map[int]bool{} // @seen
	for i := range size {
		seen[i] = true // site seen[i] | map[int]bool | map @seen ! make(map[int]bool, size)
	}
	sized := make(map[string]int, size) // site make(map[string]int, size) | map[string]int | map
	return len(seen) + len(sized)
}

func buffers() {
	var b strings.Builder    // @builder
	b.WriteString(text)      // site b.WriteString(text) | []byte | library @builder ! the one allocation
	buf := new(bytes.Buffer) // site new(bytes.Buffer) | bytes.Buffer | interface-call @print // @buffer
	fmt.Fprint(buf, "x")     // site fmt.Fprint(buf, "x") | []byte | library @buffer // @print
}

var moment = time.Unix(0, 0).UTC()

func twins() {
	saved = strconv.Itoa(size * 100)    // site strconv.Itoa(size * 100) | string | library ! strconv.AppendInt
	saved = moment.Format(time.RFC3339) // site moment.Format(time.RFC3339) | string | library ! AppendFormat
	saved = strings.Split(text, " ")[0] // site strings.Split(text, " ") | []string | library ! strings.Cut
}

var pool = sync.Pool{New: func() any {
	return new(T) // site new(T) | cases.T | pool-miss @get
}}

func forgottenPut() {
	pool.Get().(*T).n++ // @get
}

//go:noinline
func keepAll(values ...int) {
	list = values // @variadic
}

func defaults() []string {
	return []string{text, saved} // site []string{text, saved} | []string | stored @literal
}

var settings struct{ order []string }

// The compiler puts this allocation on the caller's line.
func inlinedLiteral() {
	settings.order = defaults()               // @literal
	pointer := func(n int) *int { return &n } // site n | int | stored @pointer
	number = pointer(size)                    // @pointer
}

func variadic() {
	keepAll(size, size) // site keepAll(size, size) | []int | stored @variadic
}

func primes() []int64 {
	return []int64{2, 3, 5} // site []int64{2, 3, 5} | []int64 | stored @primes
}

var odd []int64

// The variable on the caller's line has the size of the array, but stays on the stack.
func inlinedLookalike() {
	all := primes()
	odd = all[1:] // @primes
}

func zero[E any]() (e E) { return e }

//go:noinline
func maker[E any]() func() E {
	return zero[E] // site zero[E] | func() E | captured ! not generic
}

func genericValue() { maker[int]()() }
