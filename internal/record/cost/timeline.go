package cost

import "github.com/unheap/unheap/internal/result"

// A heapState is the heap and the collector at one moment.
type heapState struct {
	heap, goal          int64
	collecting, stopped bool
}

const (
	mostSteps = 200
	firstStep = 1000 // nanoseconds
)

// A timeline doubles its step whenever it is full, so it need not know the
// length of the run.
type timeline struct {
	stepNs int64
	steps  []step
}

type step struct {
	ns, low, high, goal   int64
	cycles, gcNs, pauseNs int64
}

// current returns the step that the next nanosecond falls in.
func (t *timeline) current(state heapState) *step {
	t.stepNs = max(t.stepNs, firstStep)
	if n := len(t.steps); n == 0 || t.steps[n-1].ns == t.stepNs {
		if n == mostSteps {
			t.fold()
		}
		t.steps = append(t.steps, step{low: state.heap})
	}
	s := &t.steps[len(t.steps)-1]
	s.low, s.high, s.goal = min(s.low, state.heap), max(s.high, state.heap), state.goal
	return s
}

func (t *timeline) fold() {
	for i := range mostSteps / 2 {
		a, b := t.steps[2*i], t.steps[2*i+1]
		t.steps[i] = step{
			ns: a.ns + b.ns, low: min(a.low, b.low), high: max(a.high, b.high), goal: b.goal,
			cycles: a.cycles + b.cycles, gcNs: a.gcNs + b.gcNs, pauseNs: a.pauseNs + b.pauseNs,
		}
	}
	t.steps, t.stepNs = t.steps[:mostSteps/2], 2*t.stepNs
}

// pass adds time that was spent in one state.
func (t *timeline) pass(ns int64, state heapState) {
	for ns > 0 {
		s := t.current(state)
		part := min(ns, t.stepNs-s.ns)
		s.ns, ns = s.ns+part, ns-part
		if state.collecting {
			s.gcNs += part
		}
		if state.stopped {
			s.pauseNs += part
		}
	}
}

// result returns the timeline, and the heap's peak.
func (t *timeline) result() (out result.Timeline, peak int64) {
	out.StepNs = t.stepNs
	for _, s := range t.steps {
		out.HeapLow, out.HeapHigh, out.HeapGoal = append(out.HeapLow, s.low), append(out.HeapHigh, s.high), append(out.HeapGoal, s.goal)
		out.Cycles, out.GCNs, out.PauseNs = append(out.Cycles, s.cycles), append(out.GCNs, s.gcNs), append(out.PauseNs, s.pauseNs)
		peak = max(peak, s.high)
	}
	return out, peak
}
