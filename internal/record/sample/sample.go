// Package sample holds allocations by call stack, as the recorder or a heap
// profile gives them, before they are explained.
package sample

import (
	"net/url"
	"slices"
	"strings"
	"time"
)

// A Frame is a call in a stack. Stacks of one binary share their frames, so
// equal pointers mean the same call.
type Frame struct {
	Function string
	// File is as the binary names it.
	File   string
	Line   int
	Column int // 0 if unknown
	// Inlined is set if the compiler inlined Function into the next frame.
	Inlined bool
	// Wrapper is set for a function that the compiler made up.
	Wrapper bool
}

// Package returns the import path of the frame's function.
func (f *Frame) Package() string {
	name, _, _ := strings.Cut(f.Function, "[")
	slash := strings.LastIndexByte(name, '/') + 1
	base, _, _ := strings.Cut(name[slash:], ".")
	return unescape(name[:slash] + base)
}

// Name returns the function as people write it, without the compiler's shapes
// for type arguments and its escapes in import paths.
func (f *Frame) Name() string {
	name := f.Function
	if open, end := strings.IndexByte(name, '['), strings.LastIndexByte(name, ']'); 0 <= open && open < end {
		name = name[:open] + "[...]" + name[end+1:]
	}
	return unescape(name)
}

func unescape(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		return plain
	}
	return name
}

// A Stack is the allocations of one type that one call stack made.
type Stack struct {
	// ID is equal for the same stack in all windows of one process that has the recorder.
	ID uint64
	// Frames is innermost first. A heap profile leaves out the runtime's.
	Frames []*Frame
	// Cut is set if outer frames are missing.
	Cut bool
	// Type is the runtime's name for the type, or for a slice's element. It is
	// empty if the runtime or the profile did not know.
	Type     string
	TypeSize int64

	Count int64
	// Bytes is rounded up to size classes, as the runtime counts it.
	Bytes int64
	// MinSize and MaxSize bound the bytes that one allocation asked for.
	MinSize, MaxSize int64
	// Rounded is set if those sizes are size classes, as in a heap profile.
	Rounded bool
	// Early is Count as it was after Window.EarlyN ops.
	Early int64
	// ByClock is the part of Count that a background goroutine made while only timers woke it.
	ByClock int64
	// In a window that is Repeated, Once marks what the repeats did not allocate again, and
	// Slack is how far they show that Count may be off.
	Once  bool
	Slack int64
}

// Enlarges reports whether the runtime made these for a map, or for a slice of at least
// so many bytes, that had run out of room.
func (s *Stack) Enlarges(sliceBytes int64) bool {
	return slices.ContainsFunc(s.Frames, func(f *Frame) bool {
		return f.Function == "runtime.growslice" && s.MaxSize >= sliceBytes || f.Function == "internal/runtime/maps.(*table).rehash"
	})
}

// A Window is everything that was allocated during N ops.
type Window struct {
	N int
	// EarlyN is the ops of a shorter run, or 0 if there was none.
	EarlyN int
	// Exact is set if Stacks holds every allocation.
	Exact bool
	// Counted is what the runtime itself counted. It is nil for a profile.
	Counted *Totals
	// Collections is the number of garbage collections.
	Collections int64
	// Goroutines bounds how many of those that the ops started were alive at once.
	Goroutines int64
	// PoolsKept is set if pools missed only when all their values were in use.
	PoolsKept bool
	Stacks    []*Stack
	// OpTime is how long an op of a benchmark took with the recorder, with the timer running or not.
	OpTime time.Duration
	// Lives is set in the pass that follows them.
	Lives *Lives
	// Calls is set if the ops are calls or requests. Repeated is set if tests made
	// them, whose repeats have told what is steady.
	Calls    *Calls
	Repeated bool
}

// Calls is what the recorder saw of single calls or requests.
type Calls struct {
	// Function is the number of the function, or of a request's handler if it had no pattern, or else 0.
	Function int
	// ByUser is set if a request reached a handler that is no test code.
	ByUser      bool
	Least, Most Totals
	// Counts holds how many calls made each number of allocations. It lacks some if those are many.
	Counts map[int64]int64
	// Server is what net/http allocated for itself in the Served requests that it read and answered.
	Served int64
	Server Totals
	// Unfinished counts the goroutines that the calls started, and that outlasted the wait after their test.
	Unfinished int
}

// Totals counts allocations and their bytes.
type Totals struct{ Allocs, Bytes int64 }
