package memory

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"
)

// How much work one function may take, counted in instructions and cells. Most
// functions are run only for their summary, which a large one seldom needs.
const (
	summaryBudget = 20_000
	pathBudget    = 2_000_000
)

// An interpreter runs one function, along with the closures that it calls.
type interpreter struct {
	*analyzer
	forest
	fn     *ssa.Function
	byPath bool // whether paths are kept apart
	steps  int
	budget int
	frame  *frame
	waits  bool // whether it ever waits for another goroutine
	lent   []lending

	numbers []*place         // by parameter: its identity, if it is a number
	served  map[holding]bool // what callees have read from the fields that it set

	imprecise bool // whether it took more than simpleSteps
	relaying  bool // whether it is applying the accesses of a summary
	deferring bool // whether it is inside a deferred closure
}

// A frame is one run of a function or closure.
type frame struct {
	caller  *frame
	fn      *ssa.Function
	flow    *controlFlow
	waiting [][]*state // by block
	exits   []exit
	instr   ssa.Instruction
	pos     token.Pos         // of the latest instruction that had one
	made    map[string]*place // by the current instruction
}

// An exit is a path that has reached a return statement.
type exit struct {
	state   *state
	results []value
	pos     token.Pos
}

// analyze reports the faults in fn and summarises it.
func (an *analyzer) analyze(fn *ssa.Function) *Summary {
	m := &interpreter{
		analyzer: an, fn: fn, byPath: an.needsPaths(fn), numbers: make([]*place, len(fn.Params)),
		served: map[holding]bool{},
		forest: forest{children: map[edge]*place{}, named: map[string]*place{}},
	}
	if m.budget = summaryBudget; m.byPath {
		m.budget = pathBudget
	}
	s := &state{env: map[ssa.Value]value{}, heap: map[*place]value{}}
	for i, p := range fn.Params {
		root := m.newParam(i)
		root.name = typeName(p.Type())
		if s.env[p] = m.load(s, pointTo(root), p.Type(), nil); isNumber(p.Type()) {
			m.numbers[i] = m.newRoot(opaque)
			s.env[p] = value{{to: m.numbers[i], flags: scalar}}
		}
	}
	// A closure gets itself as a last parameter, with a field for each variable.
	self := m.child(m.newParam(len(fn.Params)), deref)
	for i, v := range fn.FreeVars {
		s.env[v] = m.load(s, pointTo(m.walk(self, captureStep(i))), v.Type(), nil)
	}
	exits := m.run(fn, s)
	if m.byPath {
		for _, e := range exits {
			m.checkExit(e)
		}
	}
	if m.steps > m.budget {
		return nil
	}
	return m.summarize(exits)
}

func (m *interpreter) newParam(index int) *place {
	root := m.newRoot(param)
	root.index = index
	return root
}

func captureStep(i int) string { return "/." + strconv.Itoa(i) }

// run follows s through fn to its returns. A path that panics is dropped.
func (m *interpreter) run(fn *ssa.Function, s *state) []exit {
	f := &frame{
		caller: m.frame, fn: fn, flow: m.flowOf(fn),
		waiting: make([][]*state, len(fn.Blocks)), made: map[string]*place{},
	}
	m.frame = f
	s.retractWithin(fn.Blocks[0])
	f.waiting[0] = []*state{s}
	m.runBlocks(f.flow.order, 0)
	m.frame = f.caller
	return f.exits
}

func (m *interpreter) runBlocks(blocks []*ssa.BasicBlock, nesting int) {
	for _, block := range blocks {
		body, isLoop := m.frame.flow.loops[block]
		if !isLoop {
			m.runBlock(block)
			continue
		}
		// The second round meets what the first one left behind.
		rounds := 2
		if nesting > 1 || !m.byPath && nesting > 0 {
			rounds = 1
		}
		for _, s := range m.frame.waiting[block.Index] {
			for _, list := range m.frame.flow.rewritten[block] {
				m.dropElements(s, m.eval(s, list))
			}
			if len(s.views) > 0 && nesting > 0 && fillsByIndex(appended(body, block)) {
				s.dropStaleElements()
			}
		}
		for round := 0; m.runsRound(block, round, rounds); round++ {
			m.runBlock(block)
			m.runBlocks(body, nesting+1)
		}
		m.runBlock(block) // lets the last round leave
		m.frame.waiting[block.Index] = nil
		for _, inner := range body {
			m.frame.waiting[inner.Index] = nil
		}
	}
}

// runsRound reports whether to run a round of a loop. A counter that starts as a
// constant may keep the first round from a Put, so one in the second earns a third.
func (m *interpreter) runsRound(header *ssa.BasicBlock, round, rounds int) bool {
	return slices.ContainsFunc(m.frame.waiting[header.Index], func(s *state) bool {
		return round < rounds || round == 2 && len(s.released) > 0
	})
}

func (m *interpreter) runBlock(block *ssa.BasicBlock) {
	f := m.frame
	states := m.limitStates(f.waiting[block.Index], block)
	f.waiting[block.Index] = nil
	var spare []*state
	for _, instr := range block.Instrs {
		if m.steps += len(states); len(states) == 0 || m.steps > m.budget {
			return
		}
		f.instr = instr
		if instr.Pos().IsValid() {
			f.pos = instr.Pos()
		}
		clear(f.made)
		next := spare[:0]
		for _, s := range states {
			next = m.step(next, s, instr)
		}
		if len(next) > len(states) {
			next = m.limitStates(next, block)
		}
		states, spare = next, states
	}
}

// step runs one instruction, and appends the states that follow it to next.
func (m *interpreter) step(next []*state, s *state, instr ssa.Instruction) []*state {
	switch instr := instr.(type) {
	case *ssa.Jump:
		m.jump(s, instr.Block(), 0)
	case *ssa.If:
		m.branch(s, instr)
	case *ssa.Return:
		e := exit{state: s, results: m.evalAll(s, instr.Results), pos: m.frame.pos}
		m.frame.exits = append(m.frame.exits, e)
	case *ssa.Panic:
	case *ssa.Select:
		return append(next, m.choose(s, instr)...)
	case *ssa.RunDefers:
		return append(next, m.runDefers(s)...)
	case *ssa.Call:
		for _, out := range m.invoke(s, m.prepare(s, instr)) {
			m.define(out.state, instr, out.result)
			next = append(next, out.state)
		}
	default:
		m.execute(s, instr)
		return append(next, s)
	}
	return next
}

func (m *interpreter) branch(s *state, instr *ssa.If) {
	cond := m.eval(s, instr.Cond)
	if truth, ok := s.truth(cond); ok {
		if truth {
			m.jump(s, instr.Block(), 0)
		} else {
			m.jump(s, instr.Block(), 1)
		}
		return
	}
	for i, s := range []*state{s.clone(), s} {
		if s.assume(cond, i == 0) && (!m.byPath || s.constrain(instr, i == 0)) {
			m.noteEmpty(s, instr.Cond, i == 0)
			m.jump(s, instr.Block(), i)
		}
	}
}

func (m *interpreter) jump(s *state, from *ssa.BasicBlock, succ int) {
	to := from.Succs[succ]
	pred := slices.Index(to.Preds, from)
	if to.Dominates(from) {
		s.retractWithin(to)
	}
	// All of a block's phis read before any of them writes.
	var incoming []value
	for _, instr := range to.Instrs {
		phi, ok := instr.(*ssa.Phi)
		if !ok {
			break
		}
		if _, isLoop := m.frame.flow.loops[to]; isLoop && isIndex(phi) {
			// As with range, one loop's elements are not those of the next.
			incoming = append(incoming, m.unknown(phi.Type(), phi.Name()))
		} else {
			incoming = append(incoming, m.eval(s, phi.Edges[pred]))
		}
	}
	for _, v := range m.frame.flow.spent[from.Index] {
		delete(s.env, v)
	}
	for i, v := range incoming {
		if phi := to.Instrs[i].(*ssa.Phi); len(v) > 0 {
			s.env[phi] = v
		} else {
			delete(s.env, phi)
		}
	}
	m.frame.waiting[to.Index] = append(m.frame.waiting[to.Index], s)
}

// isIndex reports whether v selects the elements of a list of references.
func isIndex(v ssa.Value) bool {
	return slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool {
		element, ok := user.(*ssa.IndexAddr)
		return ok && element.Index == v && !hasInfo(elem(element.Type()), types.IsNumeric)
	})
}

// fresh returns a new root. All paths through one run of an instruction get
// the same root for the same tag, so that they can be merged later.
func (m *interpreter) fresh(o origin, tag string) *place {
	tag = string(rune('a'+o)) + tag
	p := m.frame.made[tag]
	if p == nil {
		p = m.newRoot(o)
		m.frame.made[tag] = p
	}
	return p
}

// unknown returns a value of type t that shares memory with nothing else.
func (m *interpreter) unknown(t types.Type, tag string) value {
	if isNumber(t) && m.byPath {
		return value{{to: m.fresh(opaque, tag), flags: scalar}}
	}
	var v value
	for _, l := range m.leaves(t) {
		r := ref{at: l.at, to: m.fresh(opaque, tag+l.at)}
		r.to.typed, r.to.text = true, isString(l.typ)
		if isBool(l.typ) {
			r.flags = scalar
		}
		v = append(v, r)
	}
	return v
}

// define gives an instruction its value, or an unknown one if v is empty.
func (m *interpreter) define(s *state, name ssa.Value, v value) {
	if len(v) == 0 {
		v = m.unknown(name.Type(), "")
	}
	if len(s.borrows) > 0 && is[*types.Slice](name.Type()) {
		v = v.each(func(r *ref) { r.borrow = nil }) // bytes again, and free to change
	}
	if len(v) > 0 {
		s.env[name] = v
	}
}
