package result

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Site is an allocating expression in the user's code, with one type and one
// reason. Its File is empty if no frame of the user's was on the stack.
type Site struct {
	// Key identifies the expression across edits. Sites that differ only in
	// their reason share a key.
	Key string `json:"key"`
	Place
	Function string `json:"function"`
	Expr     string `json:"expr"`
	Type     string `json:"type"`
	// TestCode marks a site in a _test.go file: the workload's own code.
	TestCode bool `json:"test_code,omitempty"`

	Count       int64   `json:"count"`
	Bytes       int64   `json:"bytes"`
	AllocsPerOp float64 `json:"allocs_per_op"`
	BytesPerOp  float64 `json:"bytes_per_op"`
	// Steady is set if the count grows with the number of ops. SteadyCount
	// and SteadyBytes leave out what set-up code allocated at the same site.
	Steady      bool  `json:"steady"`
	SteadyCount int64 `json:"steady_count"`
	SteadyBytes int64 `json:"steady_bytes"`
	// Slack is how far the repeats of tests show that SteadyCount may be off. It is not saved.
	Slack int64 `json:"-"`
	// MinSize and MaxSize bound the bytes that one allocation asked for.
	MinSize int64 `json:"min_size"`
	MaxSize int64 `json:"max_size"`
	// ElemSize is the size of an element, if the site allocates a slice.
	ElemSize int64 `json:"elem_size,omitempty"`
	// NeverInlined is set if the compiler says that it cannot inline Function. Only
	// fix needs it, so it is not saved.
	NeverInlined bool `json:"-"`
	// Entries holds the starts of the names of the runtime functions that it calls
	// to allocate, or is nil if they are not known. Only -cost needs it.
	Entries []string `json:"-"`
	// Life is set, if the workload's lives were measured, on the sites that recur
	// or that keep objects alive. One that recurs and has none was not reached.
	Life *Life `json:"life,omitempty"`
	// Cost is set by -cost.
	Cost *SiteCost `json:"cost,omitempty"`

	Explanation
	// Via holds the library frames below the user's call, outermost first.
	Via []Frame `json:"via"`
	// Callers holds the calls of Function, the one that allocates most first.
	Callers []Caller     `json:"callers"`
	Stacks  []StackCount `json:"stacks,omitempty"`
	// Ancestors holds the nearest calls above Function, the one that allocates
	// most first. Only fix needs them, so they are not saved.
	Ancestors []Caller `json:"-"`
}

// InProduct returns the site's place or, for a site in a test, the last place on its way
// to the heap that is in the code under test.
func (s *Site) InProduct() (Place, bool) {
	if !s.TestCode {
		return s.Place, true
	}
	for _, step := range slices.Backward(append(slices.Clip(s.Flow), Step{Place: s.Because})) {
		if step.Module == s.Module && !strings.HasSuffix(step.File, "_test.go") {
			return step.Place, true
		}
	}
	return s.Place, false
}

// An Explanation says why an expression allocates, and what to do.
type Explanation struct {
	Way
	// Also holds the other causes that apply, so that one fix is not enough.
	Also []Cause `json:"also"`
	// OtherWays holds the value's other ways to the heap.
	OtherWays []Way   `json:"other_ways,omitempty"`
	Advice    string  `json:"advice"`
	Fix       FixKind `json:"fix_kind,omitempty"`
	// Remedy names the advice, and Subject what its one change is made to: sites
	// that are equal in both go with one change. Subject is empty if the change is
	// to this site alone.
	Remedy  Remedy `json:"remedy,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Generated is set if the site's file is written by a program.
	Generated bool `json:"generated,omitempty"`
	// Example is code that carries out the advice, where words are not enough.
	Example string `json:"example,omitempty"`
	// Rule names the rule of unheap fix that applies here, if one does.
	Rule  string   `json:"rule,omitempty"`
	Notes []string `json:"notes,omitempty"`
	// ReasonHasSizes is set if the reason gives the range of the site's sizes.
	ReasonHasSizes bool `json:"reason_has_sizes,omitempty"`
}

// Places returns the places that all of the ways refer to.
func (x *Explanation) Places() []Place {
	places := x.Way.Places()
	for _, w := range x.OtherWays {
		places = append(places, w.Places()...)
	}
	return places
}

// A Way is one sufficient reason for an allocation.
type Way struct {
	Cause Cause `json:"cause"`
	// Because is the place in the user's code to change, and Label says in a
	// few words what happens there.
	Because Place  `json:"because"`
	Label   string `json:"because_label,omitempty"`
	// LabelLacksCause is set on one of OtherWays whose label does not tell its cause.
	LabelLacksCause bool   `json:"label_lacks_cause,omitempty"`
	Reason          string `json:"reason"`
	// Flow follows the value from the site to the step that is to blame.
	Flow []Step `json:"flow"`
	// Branch is set if that step runs only under a condition.
	Branch *Branch `json:"branch,omitempty"`
}

// Places returns the places that the way refers to.
func (w *Way) Places() []Place {
	places := []Place{w.Because}
	for _, step := range w.Flow {
		places = append(places, step.Place)
	}
	if w.Branch != nil {
		places = append(places, w.Branch.Place)
	}
	return places
}

// A Step is one move of a value toward the heap.
type Step struct {
	Place
	Text string `json:"text"`
	// Label is a few words for the place, on a step that hands the value to
	// another function.
	Label string `json:"label,omitempty"`
}

// A Branch is a block of the user's code that runs only under a condition.
type Branch struct {
	Place
	// Text is its heading, such as "if err != nil".
	Text string `json:"text"`
	// After is set if the block is what follows an early exit, at Place.
	After bool `json:"after,omitempty"`
	// Taken says whether the workload ran the block. It is nil if unknown.
	Taken *bool `json:"taken,omitempty"`
}

// Cold reports whether the workload is known never to have run the branch.
func (b *Branch) Cold() bool { return b != nil && b.Taken != nil && !*b.Taken }

// A Frame is a line of a function.
type Frame struct {
	Function string `json:"function"`
	Module   string `json:"module"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// Place returns the frame's line.
func (f Frame) Place() Place { return Place{Module: f.Module, File: f.File, Line: f.Line} }

// ShortName drops the folders from the import path in a function's name. A
// function that cgo wrote is named as the source calls it.
func ShortName(function string) string {
	if _, name, ok := strings.Cut(function, "._Cfunc_"); ok {
		return "C." + name
	}
	name, _, _ := strings.Cut(function, "[")
	start := strings.LastIndexByte(name, '/') + 1
	// A major version is no name, so the folder before it stands in.
	if version := majorVersion.FindString(function[start:]); version != "" && start > 0 {
		return path.Base(function[:start]) + function[start+len(version)-1:]
	}
	return function[start:]
}

var majorVersion = regexp.MustCompile(`^v([2-9]|[1-9]\d)\.`)

// A Caller is a call through which some of a site's allocations were made.
type Caller struct {
	Frame
	Count int64 `json:"count"`
}

// A Cause is why an allocation happens. Readers must expect new ones.
type Cause string

// The causes that code outside package advice decides on. One that only advice
// knows needs no constant.
const (
	Returned         Cause = "returned"
	Stored           Cause = "stored"
	InterfaceCall    Cause = "interface-call"
	Boxed            Cause = "boxed"
	Captured         Cause = "captured"
	VariableSize     Cause = "variable-size"
	TooLarge         Cause = "too-large"
	AppendGrowth     Cause = "append-growth"
	Map              Cause = "map"
	StringConcat     Cause = "string-concat"
	StringConversion Cause = "string-conversion"
	Channel          Cause = "channel"
	Goroutine        Cause = "goroutine"
	PoolMiss         Cause = "pool-miss"
	Library          Cause = "library"
	Runtime          Cause = "runtime"
	Unknown          Cause = "unknown"
)

// A Remedy is the name of a piece of advice. Readers must expect new ones.
type Remedy string

// NoRemedy says that no change at the site is known to save the allocation.
const NoRemedy Remedy = "nothing"

// A FixKind is the kind of change that a piece of advice asks for.
type FixKind string

// The kinds of fix.
const (
	FastPath         FixKind = "fast path or lazy work"
	Preallocate      FixKind = "preallocate"
	Pool             FixKind = "pool"
	Redesign         FixKind = "redesign"
	ReuseBuffer      FixKind = "reuse a buffer"
	AppendAPI        FixKind = "Append-style API"
	Conversion       FixKind = "string/bytes conversion"
	DropIntermediate FixKind = "drop an intermediate"
	DropClosure      FixKind = "drop a closure"
	CheaperCall      FixKind = "cheaper library call"
	ByValue          FixKind = "value instead of pointer"
	FmtToAppend      FixKind = "fmt or + to append"
	StackBuffer      FixKind = "stack buffer"
	Hoist            FixKind = "hoist an invariant"
	SplitToCut       FixKind = "Split to Cut"
	ConcreteType     FixKind = "call the concrete type"
	ColdCopy         FixKind = "cold-branch copy"
)

// A SiteGroup identifies the sites that read best as one: a library call often
// allocates in many places inside.
type SiteGroup struct {
	Place, Because Place
	Cause          Cause
	// Function and Type are empty where they do not tell groups apart.
	Function, Type string
}

// Group returns the group that s is shown in.
func (s *Site) Group() SiteGroup {
	g := SiteGroup{Place: s.Place, Because: s.Because, Cause: s.Cause}
	if s.File == "" || s.Cause != Library && s.Cause != PoolMiss && s.Cause != Runtime {
		g.Function, g.Type = s.Function, s.Type
	}
	return g
}
