package result

// A TestOutcome is how one test, subtest or example ended. An empty Name
// stands for the package's test binary as a whole.
type TestOutcome struct {
	Package string `json:"package"`
	Name    string `json:"name"`
	Status  Status `json:"status"`
	// Output is the start of what a failed test printed.
	Output string `json:"output,omitempty"`
}

func (t TestOutcome) String() string {
	if t.Name == "" {
		return "the tests of " + t.Package
	}
	return t.Name + " in " + t.Package
}

// A Timing compares a benchmark's time in two versions of the code, from
// interleaved runs without the recorder.
type Timing struct {
	// Before and After are medians, in nanoseconds per op.
	Before float64 `json:"before_ns_per_op"`
	After  float64 `json:"after_ns_per_op"`
	// Runs is the number of runs of each version.
	Runs int `json:"runs"`
	// P is the chance that noise alone makes a difference this clear.
	P     float64 `json:"p"`
	Trend Trend   `json:"trend"`
}

// Change returns the relative change of the median: -0.25 is a quarter less.
func (t *Timing) Change() float64 {
	if t.Before == 0 {
		return 0
	}
	return t.After/t.Before - 1
}

// A Trend is what the statistics make of a change in time.
type Trend string

// The trends.
const (
	Faster  Trend = "faster"
	Slower  Trend = "slower"
	Unclear Trend = "no clear change"
)
