// Package escape turns what the compiler prints under -m=2 into typed facts.
//
// A fact is a decision, not a measurement: a value that escapes may allocate
// nothing, and one that does not may allocate all the same. Facts about an
// inlined body are placed at the outermost call.
package escape

import "slices"

// A Pos is a position in a source file.
type Pos struct {
	File         string // absolute
	Line, Column int
}

// A Kind is a kind of fact.
type Kind uint8

// The kinds of fact. Subject is the expression, variable or function named.
const (
	// Escapes: the expression's value is on the heap.
	Escapes Kind = iota + 1
	// Moved: the variable is on the heap.
	Moved
	// Stays: the expression, or what the parameter points to, does not escape.
	Stays
	// Flows: Steps holds the first way to the heap that the compiler found.
	Flows
	// Leaks: what the parameter points to, after Derefs dereferences, goes to
	// Target, which is a result's name, or empty for the heap.
	Leaks
	// Reaches is the detail behind Leaks. It is given for generic functions too.
	Reaches
	// ByReference and ByValue: how a closure captures the variable.
	ByReference
	ByValue
	// ZeroCopy: a conversion from a string shares its bytes.
	ZeroCopy
	// Inlined: a call of the function was inlined here.
	Inlined
	// CanInline and CannotInline: the verdict on a declaration.
	CanInline
	CannotInline
	// Devirtualized: the interface call goes straight to the type Target.
	Devirtualized
)

// A Fact is one thing that the compiler said about a position.
type Fact struct {
	Kind    Kind
	Column  int
	Subject string
	// Target is described under Kind and Obstacle.
	Target string
	// Function is where a fact of the kind Flows or Reaches holds.
	Function string
	Derefs   int
	// Cost and Budget are the inliner's, or 0.
	Cost, Budget int
	Obstacle     Obstacle
	// Last is the step that ends a flow, or nil.
	Last *Step
}

// An Obstacle is what keeps a function from being inlined.
type Obstacle uint8

// The obstacles.
const (
	OtherObstacle Obstacle = iota // Target has the compiler's words
	OverBudget
	HasStatement // of the kind Target, such as DEFER
	Marked       // with the directive Target
	HasCall      // of the function Target
)

// A Why is a kind of step. It is 0 for the kinds that nothing asks about.
type Why uint8

// The kinds of step.
const (
	Returned Why = iota + 1
	Sent
	Assigned
	tooLarge
)

// A Step is a move of a value.
type Step struct {
	Expr string
	Why  Why
	Pos  Pos
}

// TooLarge reports whether the fact says that a value's size put it on the heap.
func (f *Fact) TooLarge() bool {
	return f.Last != nil && f.Last.Why == tooLarge
}

type fileLine struct {
	File string
	Line int
}

// A Table holds facts by position.
type Table map[fileLine][]*Fact

// maxColumn is where the compiler stops counting columns.
const maxColumn = 255

// At returns the facts of the given kinds at a position.
func (t Table) At(pos Pos, kinds ...Kind) []*Fact {
	var found []*Fact
	for _, f := range t[fileLine{pos.File, pos.Line}] {
		here := f.Column == pos.Column || pos.Column >= maxColumn && (f.Column == 0 || f.Column == maxColumn)
		if here && slices.Contains(kinds, f.Kind) {
			found = append(found, f)
		}
	}
	return found
}
