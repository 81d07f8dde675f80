package measure

import (
	"strings"

	"github.com/unheap/unheap/internal/code/probe"
	"github.com/unheap/unheap/internal/result"
)

// A Watched is a function of which to learn whether the ops call it, and what they allocate in or below it.
type Watched struct {
	// Function is as people write it, and Name only its identifier.
	Function, Name string
	// Entry is the start of its body, and its declaration spans First to Last.
	Entry       probe.Probe
	First, Last int
}

// runsIn goes by the name too, since a closure on the same lines may be called from elsewhere.
func (f Watched) runsIn(path string, frame result.Frame) bool {
	return path == f.Entry.Path && f.First <= frame.Line && frame.Line <= f.Last &&
		strings.HasSuffix(strings.TrimSuffix(frame.Function, "[...]"), "."+f.Name)
}

// watch adds to a workload what it did with the watched functions.
func (t *tallied) watch(functions []Watched) {
	if t.tally == nil || !t.Kind.HasOps() {
		return
	}
	for _, f := range functions {
		use := result.FunctionUse{Steady: t.tally.SteadyBelow(t.workload, f.runsIn)}
		if ran, known := t.ran[f.Entry]; known || len(use.Steady) > 0 {
			use.Called = new(ran || len(use.Steady) > 0)
		}
		t.workload.Watched = append(t.workload.Watched, use)
	}
}
