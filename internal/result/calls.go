package result

import "slices"

// The names that -op takes besides those of functions.
const (
	HTTP = "http"
	API  = "api"
)

// NoRoute names the requests that reached neither a pattern nor a handler of the user's.
const NoRoute = "(no route)"

// Calls is what only a workload of calls or requests has.
type Calls struct {
	// Op is the name that -op takes to measure it.
	Op string `json:"op"`
	// These bound what one call allocated.
	MinAllocs int64 `json:"min_allocs"`
	MaxAllocs int64 `json:"max_allocs"`
	MinBytes  int64 `json:"min_bytes"`
	MaxBytes  int64 `json:"max_bytes"`
	// Server is what net/http itself allocated to read and answer a request over
	// HTTP/1. It is no part of the workload's other figures.
	Server *Rate `json:"server,omitempty"`
	// Tests holds those that made the calls. A program has none.
	Tests []*TestCalls `json:"tests,omitempty"`
}

// TestCalls is one test's part of a workload, in one run of the test.
type TestCalls struct {
	Name string `json:"name"`
	// Source is a hash of the test's code, of the test code that it uses, and of its test data's sizes.
	Source string `json:"source"`
	Calls  int    `json:"calls"`
	// Repeats counts the later runs that passed and made such calls. Without any, first use counts as steady.
	Repeats int `json:"repeats"`
	// Allocs is the steady allocations of all the calls, and Slack how far chance may move that.
	Allocs int64 `json:"allocs"`
	Slack  int64 `json:"slack"`
	// Unfinished counts the goroutines that the calls started, and that outlasted the test. What they allocate later is missing.
	Unfinished int `json:"unfinished,omitempty"`
	// Counts says how many calls made each number of allocations, in rising order. It is empty if those are many.
	Counts []CallCount `json:"counts,omitempty"`
}

// A CallCount is the calls that allocated equally often.
type CallCount struct {
	Allocs int64 `json:"allocs"`
	Calls  int64 `json:"calls"`
}

// Unrepeated returns the tests whose figures include first use.
func (c *Calls) Unrepeated() (names []string) {
	for _, t := range c.Tests {
		if t.Repeats == 0 {
			names = append(names, t.Name)
		}
	}
	return names
}

// Unfinished returns the tests whose calls left goroutines running.
func (c *Calls) Unfinished() (names []string) {
	for _, t := range c.Tests {
		if t.Unfinished > 0 {
			names = append(names, t.Name)
		}
	}
	return names
}

// Changed is the outcome of a test that makes other calls than before, or may do so.
const Changed Outcome = "changed"

// A TestChange is what became of one test's calls. More and Fewer are the code's doing,
// and New, Gone and Changed the test's.
type TestChange struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Extended is set if the test has gained calls, and yet its old ones allocate more.
	Extended bool `json:"extended,omitempty"`
}

// TestsDiffer reports whether the two sides' figures come from different calls.
func (c *Change) TestsDiffer() bool {
	return slices.ContainsFunc(c.Tests, func(t TestChange) bool { return t.Extended || t.Outcome != More && t.Outcome != Fewer })
}
