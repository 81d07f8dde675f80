package cost

import (
	"encoding/binary"
	"path"
	"strings"

	"golang.org/x/exp/trace"

	"github.com/unheap/unheap/internal/intern"
	"github.com/unheap/unheap/internal/record/sample"
)

// A stack is a sampled call stack, innermost first.
type stack struct {
	frames []*sample.Frame
	// order keeps results the same for the same trace.
	order int
}

// cut reports whether the profiler left outer frames out.
func (s *stack) cut() bool {
	const profilerDepth = 64
	return len(s.frames) >= profilerDepth && s.frames[len(s.frames)-1].Function != "runtime.goexit"
}

// mayWait reports whether a thread on Windows may be waiting, and not working. Every
// system call is a call of C there, and the runtime sleeps in a few calls of its own.
func (s *stack) mayWait() bool {
	for _, f := range s.frames {
		switch f.Function {
		case "runtime.cgocall", "runtime.semasleep", "runtime.usleep", "runtime.usleep.func1", "runtime.netpoll", "runtime.preemptM":
			return true
		case "runtime.stdcall", "runtime.systemstack":
		default:
			return false
		}
	}
	return false
}

// A stackTable gives equal stacks one pointer, across the trace's generations.
type stackTable struct {
	recent   map[trace.Stack]*stack
	byFrames map[string]*stack
	numbers  map[sample.Frame]int
	frames   []*sample.Frame
}

func newStackTable() stackTable {
	return stackTable{recent: map[trace.Stack]*stack{}, byFrames: map[string]*stack{}, numbers: map[sample.Frame]int{}}
}

// nextGeneration lets go of the tables that a trace.Stack points into.
func (t *stackTable) nextGeneration() { clear(t.recent) }

func (t *stackTable) intern(raw trace.Stack) *stack {
	if s := t.recent[raw]; s != nil {
		return s
	}
	s := &stack{order: len(t.byFrames)}
	var key []byte
	for f := range raw.Frames() {
		frame := sample.Frame{Function: f.Func, File: f.File, Line: int(f.Line)}
		n := intern.Index(t.numbers, frame, &t.frames, &frame)
		s.frames, key = append(s.frames, t.frames[n]), binary.LittleEndian.AppendUint32(key, uint32(n))
	}
	if known := t.byFrames[string(key)]; known != nil {
		s = known
	}
	t.recent[raw], t.byFrames[string(key)] = s, s
	return s
}

// A work is what a sample was doing. Where a stack shows several, as when an
// allocation has to assist the collector, the greatest counts.
type work uint8

const (
	ownWork    work = iota
	allocating      // from here to marking, in the order of result.WorkFrames
	otherGC
	sweeping
	assisting
	marking
	measuring // the tracer and the recorder
	kindsOfWork
)

// workers holds the starts of function names in package runtime. Growing a
// slice includes the copy, which goes away with the allocation.
var workers = [kindsOfWork][]string{
	allocating: {"malloc", "newobject", "newarray", "makeslice", "growslice", "moveSlice", "rawstring", "rawbyteslice", "rawruneslice", "convT"},
	otherGC: {
		"gcStart", "gcMarkDone", "gcMarkTermination", "GC", "_GC", "gcWriteBarrier", "wbBufFlush", "wbMove", "wbZero",
		"bulkBarrier", "bgscavenge", "forcegchelper",
	},
	sweeping:  {"bgsweep", "sweepone", "deductSweepCredit", "(*sweepLocked).", "(*mheap).reclaim"},
	assisting: {"gcAssistAlloc"},
	marking:   {"gcBgMarkWorker"},
}

func (s *stack) work() (found work) {
	for _, f := range s.frames {
		found = max(found, workOf(f))
	}
	return found
}

func workOf(f *sample.Frame) work {
	// The write barrier is assembly, with no package in its name.
	name, ok := strings.CutPrefix(f.Function, "runtime.")
	if !ok && !strings.HasPrefix(name, "gcWriteBarrier") {
		return ownWork
	}
	if file := path.Base(f.File); strings.HasPrefix(file, "trace") && !strings.HasPrefix(file, "traceback") ||
		strings.HasPrefix(file, "unheap_") || strings.HasSuffix(name, "MallocgcDebug") {
		return measuring
	}
	for kind, prefixes := range workers {
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				return work(kind)
			}
		}
	}
	return ownWork
}
