package cases

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sort"
	"sync/atomic"

	"example.com/cases/helper"
	"example.com/lib"
)

type T struct {
	next *T
	n    int
}

type Stepper interface{ Step() }

func (t *T) Step() { t.n++ }

var (
	global  *T
	number  *int
	hook    func()
	never   bool
	always            = true
	size              = 100
	discard io.Writer = io.Discard
	mailbox           = make(chan *T, 1)
)

//go:noinline
func returned() *T {
	t := T{} // site t | cases.T | returned @returned
	p := &t
	return p // @returned
}

//go:noinline
func namedResult() (t *T) {
	t = new(T) // site new(T) | cases.T | returned @bare
	return     // @bare
}

func newT() *T {
	return &T{} // site &T{} | cases.T | stored @inlinedStore ; site &T{} | cases.T | interface-call @inlinedCall
}

//go:noinline
func step(s Stepper) {
	s.Step() // @inlinedCall
}

// One constructor escapes for another reason in each caller, or not at all.
func inlinedConstructor() {
	global = newT() // @inlinedStore
	step(newT())
	newT().Step()
}

func twoOnALine() {
	global, number = &T{}, new(int) // site &T{} | cases.T | stored ; site new(int) | int | stored
}

func sameTypeOnALine() {
	a, b := new(T), &T{n: 1} // site new(T) | cases.T | channel @sent ; site &T{n: 1} | cases.T | stored @kept
	mailbox <- a             // @sent
	global = b               // @kept
	<-mailbox
}

func outerLoop() int {
	var best *int
	for i := range 1 {
		x := i    // site x | int | stored @outer
		best = &x // @outer
	}
	return *best
}

func acrossPackages() {
	var buf [8]byte // site buf | [8]byte | interface-call @emit
	helper.Emit(discard, buf[:])
}

func intoLibrary() {
	var thing lib.Thing // site thing | lib.Thing | stored @keep
	lib.Keep(&thing)    // @keep
}

func fromLibrary() {
	lib.Keep(lib.NewThing()) // site lib.NewThing() | lib.Thing | stored
	lib.NewThing().A++
	lib.Make().A++                 // site lib.Make() | lib.Thing | library
	lib.Render(lib.Thing{A: size}) // site lib.Render(lib.Thing{A: size}) | []byte | library ! RenderTo
}

//go:noinline
func manyWays() *T {
	t := &T{}  // site &T{} | cases.T | stored returned @first
	global = t // @first
	return t
}

func coldBranch() {
	x := size // site x | int | * @cold ! cold
	if never {
		fmt.Println(&x) // @cold
	}
}

func warmBranch() {
	x := size // site x | int | stored @warm ! taken
	if always {
		number = &x // @warm
	}
}

func afterEarlyExit() {
	x := size // site x | int | stored @late ! cold
	if always {
		return
	}
	number = &x // @late
}

func report(x *int) {
	number = x // @report
}

func coldCallOfWarmHelper() {
	report(nil)
	x := size // site x | int | stored @report ! cold
	if never {
		report(&x)
	}
}

func closure() {
	n := 0          // site n | int | captured
	hook = func() { // site func(…) {…} | func() | captured
		n++
	}
}

func methodValue() {
	t := T{}      // site t | cases.T | captured @bound
	hook = t.Step // site t.Step | func() | captured // @bound
}

func goroutine() {
	done := make(chan int) // site make(chan int) | chan int | channel
	x := 0                 // site x | int | goroutine @go
	go func() {            // site func(…) {…} | func() | goroutine // @go
		x++
		done <- 1
	}()
	<-done
}

//go:noinline
func apply(f func(*T)) {
	var t T // site t | cases.T | interface-call @func ! only its life tells
	f(&t)   // @func
}

func funcValue() { apply((*T).Step) }

//go:noinline
func parameter(t T) { // site t | cases.T | stored @param
	global = &t // @param
}

//go:noinline
func heldByResult() *T {
	inner := T{}            // site inner | cases.T | returned @held
	return &T{next: &inner} // site &T{next: &inner} | cases.T | returned // @held
}

type header struct{ A, B uint32 }

var encoded = []byte("12345678")

func standardLibrary() {
	var r bytes.Reader // site r | bytes.Reader | interface-call @read
	r.Reset(encoded)
	var h header
	binary.Read(&r, binary.BigEndian, &h) // site binary.Read(&r, binary.BigEndian, &h) | []byte | library // @read
}

var errKept error

func constantError() {
	errKept = errors.New("no") // site errors.New("no") | errors.errorString | stored ! package-level
}

var latest atomic.Pointer[T]

func storedAtomically() {
	latest.Store(&T{}) // site &T{} | cases.T | stored
}

func generic() { global = helper.Last([]T{{}}) }

func tooLarge() byte {
	var big [200 << 10]byte // site big | [204800]byte | too-large
	return big[size]
}

func variableSize() byte {
	small := make([]byte, size/10)
	large := make([]byte, size) // site make([]byte, size) | []byte | variable-size
	return small[0] + large[0]
}

//go:noinline
func variableAndReturned() []byte {
	return make([]byte, size) // site make([]byte, size) | []byte | returned variable-size
}

type node struct{ depth int }

//go:noinline
func recursive(n *node) {
	for range n.depth {
		child := node{}   // site child | cases.node | stored @recurse
		recursive(&child) // @recurse
	}
}

//go:noinline
func typeSwitch(v any) {
	switch t := v.(type) { // site t | cases.T | stored @switched
	case int:
		size = t
	case T:
		global = &t // @switched
	}
}

var sequence = func(yield func(int) bool) { yield(1) }

func rangeOverFunc() (sum int) { // site sum | int | captured @range
	for i := range sequence { // site * | * | captured // @range
		sum += i
	}
	return sum
}

func deferInLoop() {
	for i := range 1 {
		defer report(number) // site defer report(number) | * | captured
		_ = i
	}
}

var ints = []int{3, 1, 2}

func sortSlice() {
	sort.Slice(ints, func(i, j int) bool { return ints[i] < ints[j] }) // site ints | []int | boxed ! slices.Sort ; site * | closure | library
}

// The compiler gives the variable for the result the position of the function.
func findOverFunc[E comparable](all func(func(E) bool), want E) (*T, bool) {
	for e := range all { // site * | func(E) bool | captured ; site * | int | captured ; site * | *cases.T | captured ; site * | several variables | captured
		if e == want {
			return nil, true
		}
	}
	return nil, false
}

func returnFromRange() { findOverFunc(sequence, size) }

var (
	keptInt *int
	keptAny any
)

func keepParameter(x int) int { // site x | int | stored @keptInt
	keptInt = &x // @keptInt
	return 1
}

//go:noinline
func keepSecond(_ int, v any) { keptAny = v } // @keptAny

// The compiler gives an inlined function's parameter the position of the call.
func parameterBesideBox() {
	keepSecond(keepParameter(size), size+1000) // site size+1000 | int | boxed @keptAny
}
