// Package manual teaches each cause. unheap help and docs/causes.md both come
// from here, and a test measures every example.
package manual

import "github.com/unheap/unheap/internal/result"

// A Lesson teaches one cause.
type Lesson struct {
	Cause result.Cause
	// Title completes "The allocation happens because".
	Title string
	Text  string
	// Before allocates for this cause, and After does the job without. Both
	// are empty where there is nothing to change.
	Before, After string
}

// Causes holds a lesson for every cause.
var Causes = []Lesson{{
	Cause: result.Returned,
	Title: "a reference to it outlives the function through a result",
	Text: "A function's stack frame is gone when it returns, so whatever a result points to must be on the heap. " +
		"Return the value itself, or let the caller supply the memory. If the function is small enough to be inlined, " +
		"each caller decides for itself.",
	Before: `//go:noinline
func origin() *image.Point {
	return &image.Point{X: 1, Y: 2}
}`,
	After: `//go:noinline
func origin() image.Point {
	return image.Point{X: 1, Y: 2}
}`,
}, {
	Cause: result.Stored,
	Title: "a reference is written to a global, a heap object or an outer loop's variable",
	Text: "The heap may not point into a stack. The compiler does not track where a pointer or a slice leads, " +
		"so a reference that is stored through one escapes, even if the object behind it is local. Store the value instead.",
	Before: `type cursor struct{ last *image.Point }

func (c *cursor) move(x, y int) {
	c.last = &image.Point{X: x, Y: y}
}`,
	After: `type cursor struct{ last image.Point }

func (c *cursor) move(x, y int) {
	c.last = image.Point{X: x, Y: y}
}`,
}, {
	Cause: result.InterfaceCall,
	Title: "it is passed to a call that the compiler cannot see into: an interface method or a func value",
	Text: "The compiler does not know which code such a call runs, so it assumes that the receiver and every argument are kept. " +
		"The call is often deep in a library. Call the concrete type, or reuse one buffer for all calls. " +
		"A call of a C function counts too, unless the cgo preamble marks it noescape and nocallback.",
	Before: `func magic(r *bytes.Reader) byte {
	var head [4]byte
	io.ReadFull(r, head[:])
	return head[0]
}`,
	After: `func magic(r *bytes.Reader) byte {
	var head [4]byte
	r.Read(head[:])
	return head[0]
}`,
}, {
	Cause: result.Boxed,
	Title: "a value is copied into an interface that escapes",
	Text: "An interface holds one pointer. Any other value is copied to the heap when the interface escapes, as every " +
		"argument of fmt does. Constants, empty values and integers below 256 need no copy. Use a typed or generic function.",
	Before: `func appendID(dst []byte, id int) []byte {
	return fmt.Appendf(dst, "id=%d", id)
}`,
	After: `func appendID(dst []byte, id int) []byte {
	return strconv.AppendInt(append(dst, "id="...), int64(id), 10)
}`,
}, {
	Cause: result.Captured,
	Title: "it is a closure or method value that escapes, or a variable that one captures",
	Text: "A closure that uses outer variables is a small object that holds them. When it escapes, so does each variable " +
		"that it shares. Keep the state in a struct with a method, or pass it as arguments.",
	Before: `//go:noinline
func counter() func() int {
	n := 0
	return func() int { n++; return n }
}`,
	After: `type count struct{ n int }

func (c *count) next() int { c.n++; return c.n }

//go:noinline
func counter() count { return count{} }`,
}, {
	Cause: result.VariableSize,
	Title: "its size is not a constant, and was too big for the stack at run time",
	Text: "A stack frame has a fixed size. For a slice of variable size the compiler sets 32 bytes aside, and uses the heap " +
		"for more, though nothing escapes. Start from a constant capacity that fits most inputs.",
	Before: `func checksum(s string) byte {
	scratch := make([]byte, len(s))
	copy(scratch, s)
	slices.Sort(scratch)
	return scratch[0]
}`,
	After: `func checksum(s string) byte {
	scratch := append(make([]byte, 0, 128), s...)
	slices.Sort(scratch)
	return scratch[0]
}`,
}, {
	Cause: result.TooLarge,
	Title: "its constant size is over the compiler's stack limit",
	Text: "The limit is 128 KiB for a declared variable, and 64 KiB for new, make and &T{}. " +
		"Work in smaller pieces, or keep one buffer for reuse.",
	Before: `func drain(r *bytes.Reader) int {
	buf := make([]byte, 1<<20)
	n, _ := r.Read(buf)
	return n
}`,
	After: `func drain(r *bytes.Reader) (total int) {
	buf := make([]byte, 4<<10)
	for r.Len() > 0 {
		n, _ := r.Read(buf)
		total += n
	}
	return total
}`,
}, {
	Cause: result.AppendGrowth,
	Title: "append ran out of capacity",
	Text: "A full slice is copied to a new array, about twice as large. The place to change is where the slice was made, " +
		"which unheap shows with the capacities that it reached.",
	Before: `func squares(n int) (all []int) {
	for i := range n {
		all = append(all, i*i)
	}
	return all
}`,
	After: `func squares(n int) []int {
	all := make([]int, 0, n)
	for i := range n {
		all = append(all, i*i)
	}
	return all
}`,
}, {
	Cause: result.Map,
	Title: "a map was made or grew",
	Text: "A map of up to 8 entries that does not escape lies on the stack. Any other has tables on the heap, which are " +
		"replaced as it grows. Give a size hint, reuse the map with clear, or use an array or a slice.",
	Before: `func distinct(s string) int {
	seen := map[byte]bool{}
	for i := range len(s) {
		seen[s[i]] = true
	}
	return len(seen)
}`,
	After: `func distinct(s string) (n int) {
	var seen [256]bool
	for i := range len(s) {
		if !seen[s[i]] {
			seen[s[i]] = true
			n++
		}
	}
	return n
}`,
}, {
	Cause: result.StringConcat,
	Title: "strings were joined",
	Text: "Each + expression copies its parts into a new string, which is on the heap if it escapes or is longer than 32 bytes. " +
		"In a loop, += copies everything again on each round.",
	Before: `func join(words []string) (line string) {
	for _, word := range words {
		line += word
	}
	return line
}`,
	After: `func join(words []string) string {
	return strings.Join(words, "")
}`,
}, {
	Cause: result.StringConversion,
	Title: "a string was converted to or from []byte, []rune or a rune",
	Text: "A conversion copies the bytes, to the heap if the result escapes or is longer than 32 bytes. The compiler skips the " +
		"copy for a comparison, a map lookup, a switch and a range. Most functions of strings have a twin in bytes.",
	Before: `func isComment(line []byte) bool {
	return strings.HasPrefix(string(line), "#")
}`,
	After: `func isComment(line []byte) bool {
	return bytes.HasPrefix(line, []byte("#"))
}`,
}, {
	Cause: result.Channel,
	Title: "a channel was made, or a reference was sent on one",
	Text: "Channels are always on the heap. So is whatever a sent value points to, since another goroutine may use it at any time. " +
		"Send values, and reuse channels.",
	Before: `var moves = make(chan *image.Point, 1)

func relay(x int) int {
	moves <- &image.Point{X: x}
	return (<-moves).X
}`,
	After: `var moves = make(chan image.Point, 1)

func relay(x int) int {
	moves <- image.Point{X: x}
	return (<-moves).X
}`,
}, {
	Cause: result.Goroutine,
	Title: "a go statement needs it or shares it",
	Text: "A goroutine may outlive the function that starts it, so its arguments and the variables that it shares are on the heap. " +
		"For short tasks, do the work in place, or hand it to goroutines that are already running.",
	Before: `func double(n int) (twice int) {
	var done sync.WaitGroup
	done.Add(1)
	go func() { twice = 2 * n; done.Done() }()
	done.Wait()
	return twice
}`,
	After: `func double(n int) int {
	return 2 * n
}`,
}, {
	Cause: result.PoolMiss,
	Title: "a sync.Pool was empty",
	Text: "A pool is empty at first, and collections empty it again, so a few misses are normal and are not steady. " +
		"A miss on every op means that values are not put back.",
	Before: `var buffers = sync.Pool{New: func() any { return new([512]byte) }}

func first(s string) byte {
	buf := buffers.Get().(*[512]byte)
	copy(buf[:], s)
	return buf[0]
}`,
	After: `var buffers = sync.Pool{New: func() any { return new([512]byte) }}

func first(s string) byte {
	buf := buffers.Get().(*[512]byte)
	defer buffers.Put(buf)
	copy(buf[:], s)
	return buf[0]
}`,
}, {
	Cause: result.Library,
	Title: "a function outside your code allocates, whatever the caller does with the result",
	Text: "The site is your call, and the frames below it are in via. Many such functions have a cheaper twin that appends to " +
		"your buffer or returns parts of its input, and the advice names it.",
	Before: `func key(setting string) string {
	return strings.Split(setting, "=")[0]
}`,
	After: `func key(setting string) string {
	name, _, _ := strings.Cut(setting, "=")
	return name
}`,
}, {
	Cause: result.Runtime,
	Title: "the Go runtime needed it for itself",
	Text: "The runtime allocates new threads, workers for the collector, records for waiting goroutines and deferred calls, " +
		"and caches for type assertions. It reuses them, so they are rarely steady, and there is usually nothing to change.",
}, {
	Cause: result.Unknown,
	Title: "unheap could not tell",
	Text: "The count and the line are exact, but unheap did not find the reason, and it does not guess. " +
		"`unheap explain file.go:line` lists what can allocate there, and `go build -gcflags=-m=2` gives the compiler's own notes.",
}}
