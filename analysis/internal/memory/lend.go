package memory

import (
	"go/types"
	"slices"
	"strconv"
)

// A lending is pooled memory that a function passes to its caller's callback.
type lending struct {
	Callback
	memory *place
	result *place // what the callback returns first, if the function could return the same
}

// noteCallback records what a call of a func parameter lends, and returns its result.
func (m *interpreter) noteCallback(s *state, c *call) value {
	fn := c.callee.only()
	if fn == nil || fn.root.origin != param || fn.parent != fn.root {
		return nil
	}
	var result value
	if results := c.instr.Common().Signature().Results(); types.Identical(results, m.fn.Signature.Results()) && results.Len() > 0 {
		result = m.unknown(results.At(0).Type(), "callback")
	}
	for i, arg := range c.args {
		for _, r := range arg.memory() {
			l := lending{Callback{Param: fn.root.index, Arg: i}, r.to, result.only()}
			if r.to.root.origin == pooled && s.releaseOf(r.to) == nil && !slices.Contains(m.lent, l) {
				m.lent = append(m.lent, l)
			}
		}
	}
	if m.fn.Signature.Results().Len() > 1 {
		return result.nest(resultStep(0))
	}
	return result
}

// takenBack returns what was lent and, on the way to e, put back afterwards.
func (m *interpreter) takenBack(e exit) []Callback {
	var callbacks []Callback
	for _, l := range m.lent {
		if e.state.releaseOf(l.memory) != nil {
			l.Forwarded = l.result != nil && slices.ContainsFunc(e.results[0], func(r ref) bool { return r.to == l.result })
			callbacks = unionOf(callbacks, []Callback{l.Callback})
		}
	}
	return callbacks
}

// lend runs the first callback that a helper lends pooled memory to, and then
// puts the memory back as the helper does.
func (m *interpreter) lend(after outcome, c *call, lends []Callback) []outcome {
	var fn *place
	if len(lends) > 0 && lends[0].Param < len(c.args) {
		fn = c.args[lends[0].Param].only()
	}
	if fn == nil || !m.canInline(fn.closure) {
		return []outcome{after}
	}
	s := after.state
	args := make([]value, len(fn.closure.Params))
	for _, to := range lends {
		if to.Param == lends[0].Param && to.Arg < len(args) {
			args[to.Arg] = pointTo(m.take(c, nil, "lent"+strconv.Itoa(to.Arg)))
			m.reset(s, args[to.Arg])
		}
	}
	var outcomes []outcome
	for _, out := range m.inline(s, fn, args, false) {
		for _, memory := range args {
			m.release(out.state, c, memory, nil)
		}
		if !lends[0].Forwarded {
			out.result = after.result
		}
		outcomes = append(outcomes, out)
	}
	return outcomes
}
