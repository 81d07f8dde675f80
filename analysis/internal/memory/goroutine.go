package memory

import (
	"cmp"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A share is a reference that another goroutine has, and may still be using.
type share struct {
	ref  ref
	kind Kind
	pos  token.Pos
	text string
}

const maxShares = 16

func (m *interpreter) share(s *state, v value, kind Kind, pos token.Pos, text string) {
	m.useAll(s, v)
	m.forgetConstants(s, v)
	for _, r := range v.memory() {
		if len(s.shares) < maxShares {
			s.shares = appended(s.shares, share{r, kind, pos, text})
		}
	}
}

// checkSharedBorrows looks for changed strings and stale views in the hands of other goroutines.
func (m *interpreter) checkSharedBorrows(s *state) {
	for _, sh := range s.shares {
		m.reach(s, value{sh.ref}, func(r ref) {
			m.checkBorrow(s, r, sh.pos, "another goroutine may still have the string")
			m.checkView(s, r, sh.pos, "another goroutine may still have the view")
		})
	}
}

func (m *interpreter) checkShares(s *state, rel *release) {
	for _, sh := range s.shares {
		m.reach(s, value{sh.ref}, func(r ref) {
			if s.releaseOf(r.to) == rel {
				m.blame(rel, sh.kind, sh.pos, rel.after(history(r).then(sh.pos, sh.text)))
			}
		})
	}
}

// wait takes any waiting as proof that other goroutines are done with what
// they were given. Which goroutine was waited for cannot be told.
func (m *interpreter) wait(s *state) {
	m.waits, s.shares = true, nil
}

func (m *interpreter) receive(s *state, channel ssa.Value) {
	if !isDeadline(channel) {
		m.wait(s)
	}
}

// isDeadline reports whether a channel is a timer or a context's Done, which
// say nothing about the progress of another goroutine.
func isDeadline(channel ssa.Value) bool {
	if call, ok := channel.(*ssa.Call); ok && call.Call.IsInvoke() {
		return call.Call.Method.Name() == "Done" && typeName(call.Call.Value.Type()) == "context.Context"
	}
	t := elem(channel.Type())
	return t != nil && typeName(t) == "time.Time"
}

// choose returns a state for each case of a select statement.
func (m *interpreter) choose(s *state, instr *ssa.Select) []*state {
	if !m.byPath {
		for _, c := range instr.States {
			if c.Dir == types.RecvOnly {
				m.receive(s, c.Chan)
			}
		}
		return []*state{s}
	}
	var states []*state
	chosen := func(index int) *state {
		next := s.clone()
		next.env[instr] = value{{at: resultStep(0), to: m.literal(constant.MakeInt64(int64(index))), flags: scalar}}
		states = append(states, next)
		return next
	}
	for i, c := range instr.States {
		if next := chosen(i); c.Dir == types.RecvOnly {
			m.receive(next, c.Chan)
		} else {
			m.share(next, m.eval(s, c.Send), Sent, c.Pos, "it is sent on a channel")
		}
	}
	if !instr.Blocking {
		chosen(-1)
	}
	return states
}

// start runs a go statement. Of what the goroutine does, only two things are
// certain enough to follow: a write to a string, and a Put that nothing delays.
func (m *interpreter) start(s *state, c *call) {
	for _, v := range append(c.args, c.callee) {
		m.share(s, v, Captured, c.pos, "a new goroutine gets it")
	}
	fn := c.instr.Common().StaticCallee()
	if fn == nil || !m.byPath {
		return
	}
	summary := m.summaryOf(fn)
	if summary == nil {
		return
	}
	for i := range summary.Cases {
		if b := m.bind(s, c, &summary.Cases[i], i); b.possible(s) {
			b.writeStrings()
		}
	}
	if always := cmp.Or(summary.Merged, &summary.Cases[0]); !summary.Waits {
		m.bind(s, c, always, 0).releaseRemotely()
	}
}

func (b *binding) writeStrings() {
	for _, a := range b.Accesses {
		for _, r := range b.resolve(a.Of) {
			if a.Kind == writes && r.to.text && !r.has(scalar|doubtful) {
				b.m.writeString(r, "the goroutine")
			}
		}
	}
}

func (b *binding) releaseRemotely() {
	for _, put := range b.Releases {
		for _, r := range b.state.releasable(slices.Concat(b.released(put)...)) {
			if r.to.origin == pooled && !put.Guarded && b.state.released[r.to] == nil {
				rel := &release{pos: b.call.pos, text: "the new goroutine puts it back", trail: r.trail, remote: true}
				b.m.markReleased(b.state, r.to, r.to, rel)
			}
		}
	}
}
