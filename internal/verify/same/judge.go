package same

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify/same/agent"
	"github.com/unheap/unheap/internal/verify/same/inputs"
)

// The kinds of difference that only the driver can tell.
const (
	leftOver   agent.Kind = "state"
	dataRace   agent.Kind = "race"
	moreMemory agent.Kind = "memory"
	moreTime   agent.Kind = "time"
)

// A trial is a program and the way to run it.
type trial struct {
	program inputs.Program
	stress  agent.Stress
	patient bool
}

// extraTime is what a patient trial gets on top, so that a slowdown shows on a slow machine too.
const extraTime = 4 * time.Second

func (t trial) request() agent.Request {
	req := agent.Request{Trials: []agent.Trial{{Program: t.program.Wire(), Stress: t.stress}}, Patient: t.patient}
	if t.patient {
		req.MoreTime = extraTime
	}
	return req
}

// A finding is a difference that a trial showed.
type finding struct {
	trial
	kind agent.Kind
	// shape is the same for like differences in other trials.
	shape string
	// sharing is set if it counts only as long as the old version never shows the same shape.
	sharing       bool
	check         inputs.Check
	before, after string
	// answer is the new version's.
	answer agent.Answer

	// These are set once it has been confirmed.
	target     *target
	blame      int
	difference *result.Difference
}

// judge returns the first difference between the answers to a trial, or nil. If
// they hold no facts, it only sees those that need none.
func (h *host) judge(t trial, old, now agent.Answer) *finding {
	if h.tolerate(old); !comparable(old, now) {
		return nil
	}
	for _, judge := range []func(trial, agent.Answer, agent.Answer) *finding{h.judgeFacts, h.judgePanic, h.judgeSharing, h.judgeCost} {
		if f := judge(t, old, now); f != nil && !h.muted[f.shape] {
			f.answer = now
			return f
		}
	}
	return nil
}

// tolerate notes what did not last in the old version, since it then need not in the new.
func (h *host) tolerate(old agent.Answer) {
	for _, c := range old.Changes {
		h.tolerated[changeShape(c)] = true
	}
}

// comparable reports whether the old version set a standard that the new can be held to.
func comparable(old, now agent.Answer) bool {
	return old.End != agent.Invalid && old.End <= agent.Panicked && !old.Unsteady && now.End != agent.Invalid && now.End != agent.Stopped
}

func (h *host) judgeFacts(t trial, old, now agent.Answer) *finding {
	for f, other := range agent.Differences(old.Facts, now.Facts) {
		if f.Unstable || f.Step >= now.Steps || h.muted[f.Shape()] || !other.Unstable && h.excused(f, other) {
			continue
		}
		found := &finding{trial: t, kind: f.Kind, shape: f.Shape(), check: inputs.Check{Fact: f, Repeat: other.Unstable}, before: f.Value, after: valueOf(f, other.Value)}
		if other.Value == f.Value {
			found.after = "at times something else"
		}
		return found
	}
	return nil
}

// valueOf says what has become of a fact that the new version may lack.
func valueOf(f agent.Fact, value string) string {
	switch {
	case value != "":
		return value
	case f.Value == "true":
		return "false"
	}
	return "another type"
}

// incidental matches what differs between two builds of any code: lines in a
// stack trace, and addresses.
var incidental = regexp.MustCompile(`\.go:\d+(?::\d+)?(?: \+0x[0-9a-f]+)?|\b0x[0-9a-f]{6,12}\b`)

// excused reports whether two values differ in nothing that counts.
func (h *host) excused(old, now agent.Fact) bool {
	if old.AtMost {
		was, _ := strconv.Atoi(old.Value) // both are counts
		is, _ := strconv.Atoi(now.Value)
		return is < was
	}
	_, oldRoot := h.listed(before).Home()
	_, newRoot := h.listed(after).Home()
	return incidental.ReplaceAllString(strings.ReplaceAll(old.Value, oldRoot, newRoot), "") == incidental.ReplaceAllString(now.Value, "") && now.Value != ""
}

// judgePanic holds the new version to the panics that the old one called for. An
// input that gave a runtime error was never within the function's contract.
func (h *host) judgePanic(t trial, old, now agent.Answer) *finding {
	f := &finding{trial: t, kind: agent.Panic, before: "returns", after: "panics: " + now.Panic}
	step := now.Steps
	switch {
	case now.End == agent.Crashed && old.End == agent.Finished:
		step, f.after = len(t.program)-1, "crashes: "+now.Panic
	case (now.End == agent.Panicked || now.End == agent.Undefined) && now.Steps < old.Steps:
	case old.End == agent.Panicked && old.Steps < now.Steps:
		step, f.check.Panics, f.before, f.after = old.Steps, true, "panics: "+old.Panic, "returns"
	case old.OwnPanic && old.Steps == now.Steps && (now.OwnPanic || now.End == agent.Undefined) && old.Panic != now.Panic &&
		!h.excused(agent.Fact{Value: old.Panic}, agent.Fact{Value: now.Panic}):
		f.check.Panics, f.check.PanicText, f.before = true, old.Panic, "panics: "+old.Panic
	default:
		return nil
	}
	f.program, f.check.Step, f.shape = t.program[:step+1], step, "panic "+t.program[step].Name
	return f
}

func changeShape(c agent.Change) string {
	if c.Kind == agent.Append { // its origin is the slice that was appended to
		return string(c.Kind) + " " + c.Origin
	}
	return c.Shape()
}

func (h *host) judgeSharing(t trial, old, now agent.Answer) *finding {
	for _, c := range now.Changes {
		if c.Kind == agent.Substring || old.End != agent.Finished || h.tolerated[changeShape(c)] || h.muted[changeShape(c)] {
			continue
		}
		// Once a stress has reached the old version, what later steps see is anyone's guess.
		if c.Kind != agent.Overwritten && slices.ContainsFunc(old.Changes, func(o agent.Change) bool { return o.Kind == c.Kind && o.Root != c.Root }) {
			continue
		}
		// Two runs of what has a clock or random numbers differ without any stress.
		if slices.ContainsFunc(old.Facts, func(f agent.Fact) bool {
			return f.Expr == c.Expr && (f.Unstable || f.Step == c.Step && f.Value != c.Value)
		}) {
			continue
		}
		return &finding{trial: t, kind: c.Kind, shape: changeShape(c), sharing: true, check: inputs.Check{Fact: c.Fact, Edits: c.Edits}, before: c.Value, after: valueOf(c.Fact, c.Now)}
	}
	return nil
}

// A rewrite may trade some memory for fewer allocations: a slab, or room for
// each element of its input. These bounds are well beyond that.
const (
	spareBytes     = 4 << 20
	timesOldBytes  = 8
	timesInputSize = 24

	spareTime    = 250 * time.Millisecond
	timesOldTime = 50
)

func (h *host) judgeCost(t trial, old, now agent.Answer) *finding {
	if old.End != agent.Finished {
		return nil
	}
	last := len(t.program) - 1
	f := &finding{trial: t, check: inputs.Check{Fact: agent.Fact{Step: last}}}
	switch {
	case now.Bytes > spareBytes && now.Bytes > spareBytes+timesOldBytes*old.Bytes+timesInputSize*uint64(h.Size(t.program)):
		f.kind, f.check.Bytes = moreMemory, now.Bytes/2
		f.before, f.after = "allocates under "+result.Size(int64(old.Bytes>>16+1)<<16), "allocates "+result.Size(int64(now.Bytes>>20<<20))
		if now.End == agent.OutOfMemory {
			f.after += " or more"
		}
	case now.Time > spareTime+timesOldTime*old.Time:
		f.kind, f.check.Time = moreTime, now.Time/4
		f.before, f.after = fmt.Sprint("takes ", old.Time.Round(time.Microsecond)), fmt.Sprint("takes ", now.Time.Round(time.Millisecond))
		if now.End == agent.OutOfTime {
			f.after += " or more"
		}
	case !t.patient && (now.End == agent.OutOfFuel && now.Statements > 10*old.Statements || now.End == agent.OutOfTime && now.Time > 10*old.Time):
		f.kind, f.patient = moreTime, true // only a run to the end can tell
	default:
		return nil
	}
	// The old version may only have been cheap because a stream failed early.
	if slices.ContainsFunc(t.program.Wire(), func(s agent.Step) bool { return s.Faulty }) {
		return nil
	}
	f.shape = string(f.kind) + " " + t.program[last].Name
	return f
}
