package explain

import (
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// A Resolved is a sampled frame as a result names it.
type Resolved struct {
	result.Frame
	// Own marks the user's code, and Runtime the Go runtime's.
	Own, Runtime bool
}

// Resolve places a frame in the program, as Tally does.
func (e *Explainer) Resolve(raw *sample.Frame) Resolved {
	f := e.frame(raw)
	return Resolved{Frame: f.Frame, Own: f.own, Runtime: f.runtime}
}

// Quote adds the source around some places to code.
func (e *Explainer) Quote(code *result.Code, places []result.Place) {
	q := newQuoter(e)
	for _, p := range places {
		q.place(p)
	}
	q.addTo(code)
}
