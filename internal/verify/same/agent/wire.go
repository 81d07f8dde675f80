package agent

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Qualify returns the Go expression for a package's member. The path stands
// between NUL bytes, which no Go source holds, until an import gives it a name.
func Qualify(path, name string) string { return "\x00" + path + "\x00." + name }

// A Program is a sequence of calls, as data that both versions can run.
type Program []Step

// An Op is what a step does.
type Op uint8

// The ops.
const (
	Function Op = iota // call the registry's function Name
	Method             // call the method Name of the first argument
	Invoke             // call the first argument
	Declare            // make a variable of the registry's type Name from the one argument
	Assign             // set the field Name of the first argument to the second
)

// A Step is one statement of a program.
type Step struct {
	// ID is what later steps refer to it by.
	ID   int
	Op   Op
	Name string
	// Args holds one value for each parameter. A variadic one gets a list.
	Args []Value
	// Faulty is set if a reader or writer that fails takes part. How far the
	// call gets is then its own business, so only its error is observed.
	Faulty bool
	// Used is set if a later step refers to it.
	Used bool
	// Releases holds the arguments that it may put in a pool, and Ends the steps
	// whose values go with them. None of these is looked at again.
	Releases, Ends []int
	// Shared steps run once in a concurrent run, before the goroutines start.
	Shared bool
}

// A Form says how to read a Value.
type Form uint8

// The forms.
const (
	Zero     Form = iota // the type's zero value
	Number               // Bits holds a bool, an integer, or the bits of a float64
	Text                 // a string or a slice of bytes
	List                 // a slice or an array: Elems, and Repeat more copies of the last
	Map                  // Elems holds keys and values in turn
	Struct               // Elems holds the fields in Names
	Pointer              // to Elems[0]
	Typed                // an interface that holds Elems[0], of the type that Text names
	Ref                  // result number Result of step ID
	Callback             // a function that returns the Lists in Elems in turn; its calls are observed
	Pure                 // one that picks among them by the length of its first argument's text; only its calls are counted, if it has an ID
	Order                // a comparison of two values by their text, or if Bits is 1 by its length
	Sequence             // an iterator over the Lists in Elems
	Echo                 // among a function's results: its first argument
	Unknown              // in a recorded call only: what could not be captured
)

// A Value is an argument, without its type. Values are never changed in place.
type Value struct {
	Form   Form
	Bits   uint64
	Text   string
	Elems  []Value
	Names  []string
	Repeat int
	// Distinct adds its index to each repeated string or int.
	Distinct bool
	// Spare is a slice's capacity beyond its length.
	Spare int
	// ID is the step of a Ref, or numbers a function within its program.
	ID, Result int
}

// SpareByte fills the spare capacity of a slice of bytes or other integers.
const SpareByte = '#'

// A Stress is what a run does beyond making the calls.
type Stress uint8

// The stresses.
const (
	Plain            Stress = iota
	OverwriteInputs         // run again, and overwrite each call's arguments when it returns
	OverwriteResults        // run again, and overwrite each call's results
	AppendToResults         // append to every slice in the results
	Concurrent              // run in several goroutines, for the race detector
)

// A Request asks for some programs to be run, each with an Answer.
type Request struct {
	// Target names the entry point for which coverage is kept.
	Target string
	Trials []Trial
	// Runs, if not 0, asks for the facts, and for that many runs to find the
	// unstable ones. There are fewer if they would take long.
	Runs int
	// Patient lifts the limit on statements, and leaves that on time.
	Patient bool
	// MoreTime is added to that limit.
	MoreTime time.Duration
	// Narrow asks for the one edit that makes a change, where one is enough.
	Narrow bool
}

// A Trial is a program and the way to run it.
type Trial struct {
	Program Program
	Stress  Stress
}

// An End is how a run ended.
type End uint8

// The ends. The driver sets the last two, when the process dies.
const (
	Finished  End = iota
	Invalid       // the program does not fit this version's types
	Stale         // it was about to use a result that a later call had overwritten
	Undefined     // a runtime error
	Panicked      // a call of panic
	OutOfFuel     // too many statements
	OutOfMemory
	OutOfTime // the process then exits
	Crashed
	Stopped // by the guard
)

// An Answer is what one trial showed.
type Answer struct {
	End End
	// Steps is the number of steps that returned.
	Steps int
	// Hash sums up the facts, which are sent only on request.
	Hash  uint64
	Facts []Fact
	Runs  int
	// Observed is the number of facts.
	Observed int
	// Unsteady is set if the runs did not all end alike.
	Unsteady bool
	// Changes holds the facts that did not last.
	Changes []Change
	// Panic describes a panic, and Stack gives its lines as file:line, innermost first.
	Panic string
	Stack []string
	// OwnPanic is set if the user's code called panic, and not a library.
	OwnPanic bool

	Bytes, Statements uint64
	Time              time.Duration
	// Reached holds the changed statements that ran. Features holds the coverage
	// that this process had not seen for the target.
	Reached, Features []int32
}

// A Kind is a kind of difference in behaviour.
type Kind string

// The kinds that a fact or a change can have.
const (
	Result       Kind = "result"
	NilOrEmpty   Kind = "nil"
	Error        Kind = "error"
	Argument     Kind = "argument"
	Written      Kind = "written"
	Called       Kind = "callback"
	Panic        Kind = "panic"
	Overwritten  Kind = "overwritten"
	SharesInput  Kind = "shares-input"
	SharesResult Kind = "shares-result"
	Append       Kind = "append"
	Substring    Kind = "substring"
)

// A Fact is one observation, in a form that a Go test can repeat.
type Fact struct {
	// Step is the index of the step after which it held.
	Step int
	Kind Kind
	// Expr is a Go expression over the variable Root, and Value a Go constant.
	Root, Expr, Value string
	// Origin says what Root is, in words that hold for any program.
	Origin string
	// Required is set if it is a difference for the other version to lack the fact.
	Required bool
	// AtMost is set for a count that may fall.
	AtMost bool
	// Unstable is set if it did not hold in every run.
	Unstable bool
}

// The formats of variables: result j of a step, its argument j, argument j of
// a callback's call i, and the number of a callback's calls.
const (
	ResultVar   = "r%d_%d"
	ArgumentVar = "a%d_%d"
	CallbackVar = "c%d_%d_%d"
	CountVar    = "n%d"
)

var subscript = regexp.MustCompile(`\[(?:-?\d+|"(?:[^"\\]|\\.)*")\]`)

// Shape is the same for facts about one field of one function's result or
// argument, whatever the program and the indices.
func (f Fact) Shape() string {
	expr := strings.ReplaceAll(f.Expr, f.Root, "_")
	if strings.Contains(expr, "[") {
		expr = subscript.ReplaceAllString(expr, "[]")
	}
	return string(f.Kind) + " " + f.Origin + " " + expr
}

// Differences yields each of the facts that others contradict, with its
// counterpart. That has no Value if they lack a required fact.
func Differences(facts, others []Fact) iter.Seq2[Fact, Fact] {
	type place struct {
		step int
		expr string
	}
	return func(yield func(Fact, Fact) bool) {
		if slices.Equal(facts, others) {
			return
		}
		byPlace := make(map[place]Fact, len(others))
		for _, f := range others {
			byPlace[place{f.Step, f.Expr}] = f
		}
		for _, f := range facts {
			other, ok := byPlace[place{f.Step, f.Expr}]
			if (ok || f.Required) && (other.Value != f.Value || other.Unstable) && !yield(f, other) {
				return
			}
		}
	}
}

// A Change is a fact that later calls, or a stress, made untrue.
type Change struct {
	Fact
	Now string
	// Edits is what the stress did. It is sent with the facts.
	Edits []Edit
}

// An Edit is a Go statement that writes to the variable Root after a step.
type Edit struct {
	Step       int
	Root, Code string
}

// A Call is one that a test made.
type Call struct {
	// Key is the same for calls with the same arguments, on objects with the same past.
	Key  int
	Name string
	// Site is the test's file:line.
	Site string
	// Among Args, a Ref's ID is the Key of the call that made the object, and its
	// Bits that of the last call of a method on it.
	Args []Value
	// Opaque is set if part of the arguments could not be captured.
	Opaque  bool
	Facts   []Fact
	Reached []int32
}

// A Hello is the first message of a process.
type Hello struct {
	// Guarded is set if the guard stopped a system call that was made to try it.
	Guarded bool
	// Reached holds the changed statements that ran as packages were initialized.
	Reached []int32
}

const (
	// ModeSetting is the environment variable that is Serve or Record.
	ModeSetting = "UNHEAP_SAME"
	Serve       = "serve"
	Record      = "record"
	// Greeting is a line that sets the messages off from what initializers print.
	Greeting = "\x00unheap same\n"
	// StoppedStatus is the exit status of a process that the guard stopped.
	StoppedStatus = 97
	// LimitText is in the message of a goroutine that dies of a limit.
	LimitText = "unheap: limit reached"
)
