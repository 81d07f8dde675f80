package memory

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A call is a call whose operands have been evaluated.
type call struct {
	instr    ssa.CallInstruction
	pos      token.Pos
	name     string
	operands []ssa.Value // the receiver, if any, then the arguments
	args     []value     // the value of each operand
	callee   value       // for a call of a func value
	deferred bool
}

// An outcome is one way for a call to return.
type outcome struct {
	state  *state
	result value
}

func arguments(c *ssa.CallCommon) []ssa.Value {
	if c.IsInvoke() {
		return append([]ssa.Value{c.Value}, c.Args...)
	}
	return c.Args
}

func calleeName(c *ssa.CallCommon) string {
	if c.IsInvoke() {
		return c.Method.Name()
	}
	if fn := c.StaticCallee(); fn != nil && fn.Object() != nil {
		return fn.Object().Name()
	}
	if builtin, ok := c.Value.(*ssa.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

func (m *interpreter) prepare(s *state, instr ssa.CallInstruction) *call {
	common := instr.Common()
	c := &call{instr: instr, pos: m.frame.pos, name: cmp.Or(calleeName(common), "the call"), operands: arguments(common)}
	c.args = m.evalAll(s, c.operands)
	if _, static := common.Value.(*ssa.Function); !static && !common.IsInvoke() {
		c.callee = m.eval(s, common.Value)
	}
	return c
}

func (m *interpreter) runDefers(s *state) []*state {
	pos, states := m.frame.pos, []*state{s}
	defers := s.defers
	s.defers = nil
	for _, c := range slices.Backward(defers) {
		var next []*state
		for _, s := range states {
			m.frame.pos = c.pos
			for _, out := range m.invoke(s, c) {
				next = append(next, out.state)
			}
		}
		states = m.limitStates(next, m.frame.instr.Block())
	}
	m.frame.pos = pos
	return states
}

func (m *interpreter) invoke(s *state, c *call) []outcome {
	common := c.instr.Common()
	if _, ok := common.Value.(*ssa.Builtin); ok {
		return []outcome{{s, m.builtin(s, c)}}
	}
	switch poolMethod(common) {
	case "Get":
		taken := pointTo(m.take(c, c.args[0].only(), ""))
		if m.poolMayReset(common) {
			m.reset(s, taken)
		}
		return []outcome{{s, taken}}
	case "Put":
		if m.poolMayReset(common) {
			m.reset(s, c.args[1])
		}
		// A number has no memory that two callers could share.
		if boxed, ok := c.operands[1].(*ssa.MakeInterface); !ok || !isNumber(boxed.X.Type()) {
			m.release(s, c, c.args[1], c.args[0].only())
		}
		return []outcome{{s, nil}}
	}
	if c.name == "KeepAlive" && fullName(c) == "runtime.KeepAlive" {
		return []outcome{{s, nil}} // it reads nothing
	}
	var summary *Summary
	if fn, ok := common.Value.(*ssa.Function); ok {
		summary = m.summaryOf(fn)
		m.noteBorrowedArguments(c, fn)
	} else if fn := concreteMethod(c); fn != nil {
		summary = m.summaryOf(fn)
	} else if p := c.callee.only(); p != nil {
		if m.canInline(p.closure) {
			return m.inline(s, p, c.args, c.deferred)
		}
		if summary = p.effect; p.closure != nil {
			summary = m.summaryOf(p.closure)
		}
	}
	if body := rangeBody(c); body != nil && m.canInline(body.closure) {
		return m.iterate(s, c, body)
	}

	if m.scanRawBytes(s, c) {
		return []outcome{{s, nil}}
	}
	outcomes := m.noteViews(c, m.callOut(s, c, summary))
	for i := range outcomes {
		m.noteStreams(&outcomes[i], c)
	}
	return outcomes
}

// callOut runs a call that is not run in place.
func (m *interpreter) callOut(s *state, c *call, summary *Summary) []outcome {
	if len(s.views) > 0 && summary != nil && slices.ContainsFunc(summary.Cases, Case.fillsByIndex) {
		s.dropStaleElements()
	}
	m.checkPutTwice(s, c, summary)
	m.handOver(s, c)
	if result, ok := m.wellKnown(s, c); ok {
		return []outcome{{s, result}}
	}
	if summary == nil {
		return []outcome{{s, m.unresolved(s, c)}}
	}
	return m.apply(s, c, summary)
}

// concreteMethod returns the method that a call through an interface runs, if
// the same function put a pointer into that interface.
func concreteMethod(c *call) *ssa.Function {
	common := c.instr.Common()
	boxed, ok := common.Value.(*ssa.MakeInterface)
	if !ok || !common.IsInvoke() {
		return nil
	}
	obj, _, _ := types.LookupFieldOrMethod(boxed.X.Type(), false, common.Method.Pkg(), c.name)
	if fn, ok := obj.(*types.Func); ok && is[*types.Pointer](boxed.X.Type()) && types.Identical(fn.Signature().Recv().Type(), boxed.X.Type()) {
		return c.instr.Parent().Prog.FuncValue(fn.Origin())
	}
	return nil
}

// handOver treats the arguments of a call as used. What is passed as an
// interface or a func is beyond any summary, so all that it holds counts too.
func (m *interpreter) handOver(s *state, c *call) {
	if isSetter(c) {
		m.repoint(s, c.args[0])
	}
	for i, arg := range c.args {
		t := c.operands[i].Type()
		if is[*types.Interface](t) {
			m.serveAll(s, arg)
		}
		if is[*types.Slice](t) {
			t = elem(t)
		}
		if is[*types.Interface](t) || is[*types.Signature](t) || isString(t) || is[*types.Slice](t) {
			m.useAll(s, arg)
		} else if !isAggregate(t) || is[*types.Slice](c.operands[i].Type()) {
			m.use(s, arg)
		}
		m.forgetConstants(s, arg)
	}
	m.useAll(s, c.callee)
}

const maxInlining = 3

func (m *interpreter) canInline(fn *ssa.Function) bool {
	if fn == nil || len(fn.Blocks) == 0 || fn.Parent() == nil || !m.byPath {
		return false
	}
	depth := 0
	for f := m.frame; f != nil; f = f.caller {
		if depth++; f.fn == fn || depth > maxInlining {
			return false
		}
	}
	return true
}

// inline runs a closure in place. Unlike a summary, that keeps the link
// between what it does and the variables that it tests.
func (m *interpreter) inline(s *state, closure *place, args []value, deferred bool) []outcome {
	fn := closure.closure
	for i, p := range fn.Params {
		if delete(s.env, p); i < len(args) && len(args[i]) > 0 {
			s.env[p] = args[i]
		} else if v := m.unknown(p.Type(), p.Name()); len(v) > 0 {
			s.env[p] = v
		}
	}
	for i, v := range fn.FreeVars {
		s.env[v] = s.heap[m.walk(closure, captureStep(i))]
	}
	outer, wasDeferred := s.defers, m.deferring
	s.defers, m.deferring = nil, deferred || wasDeferred
	var outcomes []outcome
	for _, e := range m.run(fn, s) {
		e.state.defers = slices.Concat(outer, e.state.defers)
		outcomes = append(outcomes, outcome{e.state, tuple(e.results)})
	}
	m.deferring = wasDeferred
	return outcomes
}

func tuple(results []value) value {
	if len(results) == 1 {
		return results[0]
	}
	var v value
	for i, result := range results {
		v = append(v, result.nest(resultStep(i))...)
	}
	return v
}

// rangeBody returns the closure that stands for the body of a loop over an
// iterator, if c starts such a loop.
func rangeBody(c *call) *place {
	if len(c.args) == 1 {
		if p := c.args[0].only(); p != nil && p.closure != nil && p.closure.Synthetic == "range-over-func yield" {
			return p
		}
	}
	return nil
}

// iterate runs the body of a loop over an iterator up to twice.
func (m *interpreter) iterate(s *state, c *call, body *place) []outcome {
	m.useAll(s, c.callee)
	var pieces value
	for _, r := range c.callee {
		if r.has(sequence) {
			r.flags = r.flags&^sequence | vague | offset | cut | short
			pieces = append(pieces, r)
		}
	}
	var done []outcome
	running := []*state{s}
	for range 2 {
		var next []*state
		for _, s := range running {
			done = append(done, outcome{state: s.clone()})
			for _, out := range m.inline(s, body, []value{pieces}, false) {
				if more, ok := out.state.truth(out.result); ok && !more {
					done = append(done, outcome{state: out.state})
				} else {
					next = append(next, out.state)
				}
			}
		}
		running = m.limitStates(next, m.frame.instr.Block())
	}
	for _, s := range running {
		done = append(done, outcome{state: s})
	}
	return done
}
