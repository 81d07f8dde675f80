// Package cost works out what allocations cost, from an execution trace with
// CPU samples in it. Each sample has a time there, so both can be cut to the
// window in which a benchmark's timer ran. See docs/cost.md.
package cost

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/exp/trace"

	"github.com/unheap/unheap/internal/result"
)

// A Trace is what happened in the measured window.
type Trace struct {
	// UntracedNsPerOp, if set before Fill, replaces the traced run's time per op.
	UntracedNsPerOp float64

	// ops and ns are a benchmark's own figures.
	ops, ns int64
	// cutShort is set if the process died before it could finish the trace.
	cutShort bool
	window
}

// A window holds all that ResetTimer throws away.
type window struct {
	// now is how long the window has been open, and paused for how much of
	// that the world was stopped.
	now, paused int64

	cycles, pauses           int
	pauseTotal, longestPause int64
	timeline                 timeline

	split      result.TimeSplit
	goroutines int
	threads    map[trace.ThreadID]bool

	samples map[*stack]int64
	// runningSamples were taken during split.RunningNs. That says how long a
	// sample stands for, whatever rate the kernel granted.
	runningSamples int64
	// outsideGo is set if samples of calls into the system were left out.
	outsideGo bool
}

func newWindow() window {
	return window{threads: map[trace.ThreadID]bool{}, samples: map[*stack]int64{}}
}

// A reader follows the state of the traced process.
type reader struct {
	Trace
	// byClock is set if the profiler samples threads whether or not they use the CPU.
	byClock     bool
	open, ended bool
	last        trace.Time
	state       heapState
	// pauseStart is when the world was stopped, if that was in the window.
	pauseStart trace.Time
	live       map[trace.GoID]*goroutine
	stacks     stackTable
}

// ErrNoWindow means that a trace does not show the workload.
var ErrNoWindow = errors.New("the trace does not show it")

// Read reads the trace that recorder.Trace asked for, of a binary for goos.
func Read(ctx context.Context, file io.Reader, goos string) (*Trace, error) {
	buffered := bufio.NewReader(file)
	if _, err := buffered.Peek(1); err != nil {
		return nil, ErrNoWindow
	}
	events, err := trace.NewReader(buffered)
	if err != nil {
		return nil, fmt.Errorf("cannot read the execution trace (%w); upgrade unheap if this Go is newer", err)
	}
	r := &reader{Trace: Trace{window: newWindow()}, byClock: goos == "windows", live: map[trace.GoID]*goroutine{}, stacks: newStackTable()}
	for n := 0; !r.ended; n++ {
		if n%(1<<16) == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		event, err := events.ReadEvent()
		if err != nil {
			r.cutShort = true
			break
		}
		r.take(&event)
	}
	if r.now == 0 && r.ops == 0 {
		return nil, ErrNoWindow
	}
	for _, g := range r.live {
		r.retire(g)
	}
	return &r.Trace, nil
}

func (r *reader) take(event *trace.Event) {
	if elapsed := int64(event.Time() - r.last); r.open && elapsed > 0 {
		r.timeline.pass(elapsed, r.state)
		if r.now += elapsed; r.state.stopped {
			r.paused += elapsed
		}
	}
	r.last = max(r.last, event.Time())

	switch event.Kind() {
	case trace.EventSync:
		r.stacks.nextGeneration()
	case trace.EventLog:
		r.mark(event)
	case trace.EventMetric:
		r.metric(event.Metric())
	case trace.EventRangeBegin, trace.EventRangeActive, trace.EventRangeEnd:
		r.span(event)
	case trace.EventStateTransition:
		r.transition(event)
	case trace.EventStackSample:
		if r.open {
			r.sample(event)
		}
	default:
	}
}

func (r *reader) sample(event *trace.Event) {
	s := r.stacks.intern(event.Stack())
	if r.byClock && s.mayWait() {
		r.outsideGo = r.outsideGo || s.work() != measuring
		return
	}
	r.samples[s]++
	if g := r.live[event.Goroutine()]; g != nil && g.state == trace.GoRunning && !g.assisting && !g.sweeping && !r.state.stopped {
		g.samples++
	}
}

// mark takes what the injected code logs.
func (r *reader) mark(event *trace.Event) {
	log := event.Log()
	// Only the injected code writes these, so the numbers are valid.
	switch log.Category {
	case "unheap:start":
		r.open = true
		r.sawThread(event)
	case "unheap:stop":
		r.open = false
	case "unheap:reset":
		r.window, r.pauseStart = newWindow(), 0
		for _, g := range r.live {
			g.account = account{}
		}
		r.sawThread(event)
	case "unheap:ops":
		r.ops, _ = strconv.ParseInt(log.Message, 10, 64)
	case "unheap:ns":
		r.ns, _ = strconv.ParseInt(log.Message, 10, 64)
	case "unheap:end":
		r.ended = true
	}
}

func (r *reader) sawThread(event *trace.Event) {
	if r.open && event.Thread() != trace.NoThread {
		r.threads[event.Thread()] = true
	}
}

func (r *reader) metric(m trace.Metric) {
	switch m.Name {
	case "/memory/classes/heap/objects:bytes":
		r.state.heap = int64(m.Value.Uint64())
	case "/gc/heap/goal:bytes":
		r.state.goal = int64(m.Value.Uint64())
	}
}

// span takes the start or the end of something that lasts.
func (r *reader) span(event *trace.Event) {
	begins, on := event.Kind() == trace.EventRangeBegin, event.Kind() != trace.EventRangeEnd
	switch span := event.Range(); {
	case span.Name == "GC concurrent mark phase":
		if r.state.collecting = on; begins && r.open {
			r.cycles++
			r.timeline.current(r.state).cycles++
		}
	case strings.HasPrefix(span.Name, "stop-the-world"):
		if r.state.stopped = on; begins && r.open {
			r.pauseStart = event.Time()
		} else if !on && r.pauseStart != 0 {
			pause := int64(event.Time() - r.pauseStart)
			r.pauses, r.pauseTotal, r.longestPause, r.pauseStart = r.pauses+1, r.pauseTotal+pause, max(r.longestPause, pause), 0
		}
	case span.Name == "GC mark assist":
		r.settled(span.Scope.Goroutine()).assisting = on
	case span.Name == "GC incremental sweep" && event.Kind() != trace.EventRangeActive && event.Goroutine() != trace.NoGoroutine:
		r.settled(event.Goroutine()).sweeping = on
	}
}
