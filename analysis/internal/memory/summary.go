package memory

// A Summary is what a function does to the memory of its caller.
type Summary struct {
	// Cases are the ways that the function can return, such as with an error
	// and without. Merged stands for them all, if there are several.
	Cases  []Case
	Merged *Case

	Waits         bool // it may wait for another goroutine
	PathSensitive bool // it takes from a pool, puts back, borrows or returns a view
}

// A Case is one way for a function to return. Its paths are to be read in the
// state before the call.
type Case struct {
	Given    []Condition
	Bounds   []Bound
	Objects  []Object
	Accesses []Access
	Stores   []Store
	Fills    []Fill
	Shares   []Share
	Releases []Release
	Lends    []Callback
	Result   []Target
}

// A Path names a place in terms that a caller understands.
type Path struct {
	Root   RootKind
	Index  int    // of the parameter, or in Objects
	Global string // its full name
	Steps  string
}

// A RootKind says where a Path starts.
type RootKind uint8

// The kinds of root.
const (
	NoRoot RootKind = iota
	ParamRoot
	GlobalRoot
	ObjectRoot
	NilRoot
	TrueRoot
	FalseRoot
	UnknownRoot // something that shares memory with nothing else
	NonNilRoot  // the same, and not nil
	TextRoot    // the same, and a string
)

// In a Path, a deref step carries what is known about its target.
const (
	ownedMark   = "o"
	writtenMark = "w"
	textMark    = "t"
	mutableMark = "m"
)

// A Condition is something that the function found to be true or not nil, or
// the opposite.
type Condition struct {
	Of    Path
	Truth bool
}

// An Object is memory that the caller has not seen before.
type Object struct {
	Local       bool // the function allocated it
	NonNil      bool
	Text        bool
	Pooled      bool
	Accumulates bool
	Pool        Path
	Effect      *Summary // what calling it does, if it is a closure
}

// A Target is a ref in a summary.
type Target struct {
	At    string
	To    Path
	Flags Flags
	Owner Path // the reader or buffer, if it is a view
}

// A Store is what a cell holds after the call.
type Store struct {
	Cell   Path
	Value  []Target
	Served bool // the function has passed it down that way
}

// An Access is something that the function does to memory.
type Access struct {
	Of    Path
	Kind  AccessKind
	Flags Flags
}

// An AccessKind is a way to touch memory.
type AccessKind uint8

const (
	reads    AccessKind = iota
	readsAll            // along with all that it holds
	writes
	appends
	removes  // elements from a map
	advances // a reader or buffer, which ends all but its sturdy views
	reloads  // it, which ends them all
)

// A Fill is what the function does to a buffer or hash.
type Fill struct {
	Of    Path
	Stale bool // it is used before any reset
	Dirty bool // it is used after the last reset
}

// A Share is memory that another goroutine still has after the call.
type Share struct {
	What Path
	Kind Kind
}

// A Release is memory that the function puts into a pool.
type Release struct {
	What, Pool Path
	Guarded    bool // only if it has a certain type
	Each       bool // What is a variadic parameter, and its elements are put back
}

// A Callback says that a function calls its parameter Param with pooled memory
// as argument Arg, and puts the memory back afterwards.
type Callback struct {
	Param, Arg int
	Forwarded  bool // the function returns what the callback does
}
