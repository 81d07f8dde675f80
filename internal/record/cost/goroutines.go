package cost

import (
	"strings"

	"golang.org/x/exp/trace"

	"github.com/unheap/unheap/internal/result"
)

// A goroutine keeps an account of its own, since whether it works for the
// runtime may show only after it has run.
type goroutine struct {
	state               trace.GoState
	assisting, sweeping bool
	owner               owner
	account
}

type owner uint8

const (
	unknownOwner owner = iota
	theWorkload
	theRuntime
)

// An account is complete up to the window's times now and paused.
type account struct {
	now, paused int64
	ran         bool
	samples     int64
	split       result.TimeSplit
}

// settled returns a goroutine with its account brought up to date.
func (r *reader) settled(id trace.GoID) *goroutine {
	g := r.live[id]
	if g == nil {
		const mainGoroutine = 1
		if g = new(goroutine); id == mainGoroutine {
			g.owner = theWorkload
		}
		r.live[id] = g
	}
	r.settle(g)
	return g
}

func (r *reader) settle(g *goroutine) {
	elapsed, paused := r.now-g.now, r.paused-g.paused
	g.now, g.paused = r.now, r.paused
	g.ran = g.ran || g.state == trace.GoRunning && elapsed > 0
	var part *int64
	switch {
	case g.assisting: // also while it waits for the collector to catch up
		part = &g.split.AssistingNs
	case g.state == trace.GoRunning && g.sweeping:
		part = &g.split.SweepingNs
	case g.state == trace.GoRunning:
		part = &g.split.RunningNs
	case g.state == trace.GoRunnable:
		part = &g.split.WaitingNs
	default:
		return
	}
	*part += elapsed - paused
	g.split.PausedNs += paused
}

func (r *reader) transition(event *trace.Event) {
	change := event.StateTransition()
	if change.Resource.Kind != trace.ResourceGoroutine {
		return
	}
	id := change.Resource.Goroutine()
	g := r.settled(id)
	_, g.state = change.Goroutine()
	if g.owner == unknownOwner {
		g.owner = ownerOf(change.Stack)
	}
	switch g.state {
	case trace.GoRunning:
		r.sawThread(event)
	case trace.GoNotExist:
		r.retire(g)
		delete(r.live, id)
	case trace.GoWaiting:
		// The collector holds a goroutine like this to scan its stack.
		if change.Reason == "preempted" {
			g.state = trace.GoRunnable
		}
	default:
	}
}

// ownerOf goes by the outermost frame, in which the goroutine started.
func ownerOf(stack trace.Stack) owner {
	found := unknownOwner
	for frame := range stack.Frames() {
		if found = theWorkload; strings.HasPrefix(frame.Func, "runtime.") {
			found = theRuntime
		}
	}
	return found
}

// retire moves a goroutine's account into the window's.
func (r *reader) retire(g *goroutine) {
	if r.settle(g); g.owner == theRuntime {
		return
	}
	if g.ran {
		r.goroutines++
	}
	r.runningSamples += g.samples
	r.split.RunningNs += g.split.RunningNs
	r.split.AssistingNs += g.split.AssistingNs
	r.split.SweepingNs += g.split.SweepingNs
	r.split.PausedNs += g.split.PausedNs
	r.split.WaitingNs += g.split.WaitingNs
}
