package sample

import "github.com/unheap/unheap/internal/result"

// Lives is what the recorder saw of the objects in a workload's last round.
type Lives struct {
	// Ops counts the ops that were marked, which is 0 if the loop was not found.
	Ops     int
	Origins map[uint64]*Origin
	// Checkpoints holds the walks of the whole heap, in order.
	Checkpoints []*Checkpoint
	Growths     []Growth
}

// An Origin is the objects of one stack and type.
type Origin struct {
	// Hash is the recorder's name for Stack, which is nil if it made nothing in the window.
	Hash  uint64
	Stack *Stack
	// Site is equal for the origins of one expression, and so are the next three.
	Site uint64
	// Most is the most objects that it made in a watched op, and Peak the most of one op
	// that were seen alive at once. Asked counts the walks that could have seen more than two.
	Most, Peak, Asked int64

	// Of the Watched objects, Kept were alive after a later op. Of the rest, Returned were
	// reachable from a call's results, and Outlived were alive at the end of their op.
	Watched, Kept, Returned, Outlived Totals
	// Earlier is its aged bytes at the end of the round before.
	Earlier int64
	Content Content
}

// Content sums up the objects whose memory was read.
type Content struct{ Objects, Duplicates, Bytes, Written int64 }

// A Checkpoint is what was alive at one time.
type Checkpoint struct {
	// Op is the op that was about to begin, and Allocated the bytes that the process had allocated.
	Op        int
	Allocated int64
	// Last is set as a program ends.
	Last    bool
	Alive   map[*Origin]Alive
	Bytes   int64
	Waiters []Waiters
	// Holdings and References are kept only for the largest checkpoint and the last Detailed.
	Holdings   map[*Origin][]Holding
	References map[*Origin][]Reference
}

// Detailed is more than the checkpoints of a round of ops. A program has any number.
const Detailed = 16

// Alive counts live objects. The aged ones have outlived a later op.
type Alive struct{ Objects, Bytes, Aged, AgedBytes int64 }

// A Holding is the objects that one way leads to.
type Holding struct {
	Way            *Way
	Objects, Bytes int64
	Aged           bool
	// Untimed is the bytes on the same way that no op made.
	Untimed int64
}

// A Reference covers Length bytes of a sampled object, from Offset. If Root is not
// nil, that is so only if its type is a string's, and a slice has Length elements.
type Reference struct {
	Object               uint64
	Size, Offset, Length int64
	Root                 *Way
}

// A Way is a root, or a step and the way to where it starts.
type Way struct {
	Kind   WayKind
	Parent *Way
	// Offset is an address for a global, and else counts from the top of a frame down,
	// or from the start of an object.
	Offset uint64
	// PC is in the frame's or the closure's function, which Frames describes.
	PC     uint64
	Frames []*Frame
	// Start describes the function with which the goroutine began.
	Start []*Frame
	// Anchor lies in the same section of the binary as the global or the function.
	Anchor Symbol
	// Fields leads from an object to the pointer in it.
	Fields []Field
}

// A Symbol is a variable or a function, with its address in a process.
type Symbol struct {
	Name    string
	Address uint64
}

// A WayKind is what holds a pointer. The recorder knows the numbers.
type WayKind int

// The kinds of way.
const (
	InGlobal WayKind = iota + 1
	InFrame
	InGoroutine
	InTimer
	InCleanup
	InVariable
	InField
	InClosure
	InPool
	// InPointee is a stack object that Parent points at.
	InPointee
)

// A Field belongs to the struct type Owner of a package, if that has a name.
type Field struct{ Package, Owner, Name, Type string }

// Waiters is goroutines that one go statement started and that wait alike.
type Waiters struct {
	Count, StackBytes int64
	State             string
	// Frames is innermost first.
	Started, Frames []*Frame
}

// A Growth is one slice, buffer or map, from its first array on the heap to its last.
type Growth struct {
	Unit result.SizeUnit
	// Final is how many units it came to hold, and Needed what reserving those would allocate.
	Final  int64
	Needed Totals
	Arrays []Array
}

// An Array is one allocation of a Growth.
type Array struct {
	Origin *Origin
	Bytes  int64
}
