package result

// A Survey is the document of unheap explain: what the compiler decided,
// without running anything. Its sites are possibilities, not counts.
type Survey struct {
	Header
	Functions []*Function `json:"functions"`
	Messages
	Code
}

// A Function is what the compiler decided about one declared function.
type Function struct {
	Name string `json:"function"`
	Place
	// Inlining is nil if the compiler said nothing, as for a generic function
	// that is never instantiated.
	Inlining *Inlining       `json:"inlining,omitempty"`
	Params   []Param         `json:"params"`
	Sites    []*PossibleSite `json:"sites"`
}

// Inlining says whether calls of a function can be replaced by its body.
type Inlining struct {
	Inlinable bool `json:"inlinable"`
	// Cost and Budget are in the compiler's units, or 0 if it gave none.
	Cost   int    `json:"cost,omitempty"`
	Budget int    `json:"budget,omitempty"`
	Reason string `json:"reason"`
}

// A Leak says where a parameter's pointers can go.
type Leak string

// The kinds of leak.
const (
	LeaksNowhere  Leak = "none"
	LeaksToResult Leak = "result"
	LeaksContent  Leak = "content"
	LeaksToHeap   Leak = "heap"
)

// A Param is a parameter or receiver that holds pointers.
type Param struct {
	Name string `json:"name"`
	Place
	Leak Leak `json:"leak"`
	// Text says what the leak means for a caller.
	Text string `json:"text"`
	// Way is how an argument reaches the heap, if it does.
	Way *Way `json:"way,omitempty"`
}

// A PossibleSite is an expression that can allocate.
type PossibleSite struct {
	Place
	Expr string `json:"expr"`
	Type string `json:"type"`
	// When says under what condition it allocates, if not each time it runs.
	When string `json:"when,omitempty"`
	Explanation
}
