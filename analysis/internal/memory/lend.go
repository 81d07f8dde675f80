package memory

import (
	"slices"
	"strconv"
)

// A lending is pooled memory that a function passes to its caller's callback.
type lending struct {
	Callback
	memory *place
}

func (m *machine) noteCallback(s *state, c *call) {
	fn := c.callee.only()
	if fn == nil || fn.root.origin != param || fn.parent != fn.root {
		return
	}
	for i, arg := range c.args {
		for _, r := range arg.memory() {
			l := lending{Callback{Param: fn.root.index, Arg: i}, r.to}
			if r.to.root.origin == pooled && s.releaseOf(r.to) == nil && !slices.Contains(m.lent, l) {
				m.lent = append(m.lent, l)
			}
		}
	}
}

// takenBack returns what was lent and, on the path of s, put back afterwards.
func (m *machine) takenBack(s *state) []Callback {
	var callbacks []Callback
	for _, l := range m.lent {
		if s.releaseOf(l.memory) != nil {
			callbacks = unionOf(callbacks, []Callback{l.Callback})
		}
	}
	return callbacks
}

// lend runs the first callback that a helper lends pooled memory to, and then
// puts the memory back as the helper does.
func (m *machine) lend(s *state, c *call, lends []Callback) []*state {
	var fn *place
	if len(lends) > 0 && lends[0].Param < len(c.args) {
		fn = c.args[lends[0].Param].only()
	}
	if fn == nil || !m.canInline(fn.closure) {
		return []*state{s}
	}
	args := make([]value, len(fn.closure.Params))
	for _, to := range lends {
		if to.Param == lends[0].Param && to.Arg < len(args) {
			args[to.Arg] = pointTo(m.take(c, nil, "lent"+strconv.Itoa(to.Arg)))
			m.reset(s, args[to.Arg])
		}
	}
	var states []*state
	for _, out := range m.inline(s, fn, args, false) {
		for _, memory := range args {
			m.release(out.state, c, memory, nil)
		}
		states = append(states, out.state)
	}
	return states
}
