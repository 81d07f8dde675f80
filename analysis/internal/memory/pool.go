package memory

import (
	"cmp"
	"go/token"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A release is one call of Put, direct or through helpers.
type release struct {
	pos     token.Pos
	text    string
	trail   *note // of the argument
	pool    *place
	block   *ssa.BasicBlock
	counted bool // whether a reference count decides it
	guarded bool // whether a test of an argument's type decides it
	unsure  bool // so guarded, and nothing shows that the argument has that type
	remote  bool // whether a new goroutine does it, at some later time
	tested  bool // whether a test calls the package under test for it
}

func (r *release) after(trail *note) *note { return trail.then(r.pos, r.text) }

// pointsToPool reports whether field links an object to its own pool. That is the
// same for every user of the object.
func (r *release) pointsToPool(field *place) bool {
	return field.outer() != nil && r.pool.under(field)
}

// blame reports a fault that follows from rel.
func (m *interpreter) blame(rel *release, kind Kind, pos token.Pos, path *note) {
	if m.frame != nil && areExclusive(rel.block, m.frame.instr.Block()) {
		return
	}
	if !rel.unsure && (!rel.remote || kind == UsedAfterPut || kind == PutTwice) {
		m.faults.add(kind, pos, path)
	}
}

// take returns the memory that a call gets from a pool.
func (m *interpreter) take(c *call, pool *place, tag string) *place {
	p := m.fresh(pooled, tag)
	p.pool, p.taken = pool, &note{pos: c.pos, text: c.name + " takes the memory from a pool"}
	return p
}

// history returns the trail of r, from the Get if there was one.
func history(r ref) *note {
	trail := r.to.root.taken
	for _, n := range r.trail.steps() {
		trail = trail.then(n.pos, n.text)
	}
	return trail
}

// releaseOf returns the Put that gave p away, or nil.
func (s *state) releaseOf(p *place) *release {
	for ; p != nil && len(s.released) > 0; p = p.outer() {
		if rel := s.released[p]; rel != nil {
			return rel
		}
	}
	return nil
}

// suppress keeps one mistake from being reported at every later line.
func (s *state) suppress(rel *release) {
	maps.DeleteFunc(s.released, func(_ *place, other *release) bool { return other == rel })
}

// releasable returns the refs of v that Put is sure enough to be given.
func (s *state) releasable(v value) value {
	v = v.memory()
	// New memory does not count: it is what a pool falls back on.
	certain := slices.DeleteFunc(slices.Clone(v), func(r ref) bool { return r.to.root.origin == local || r.to.root.origin == opaque }).only()
	if certain == nil {
		certain = v.only()
	} else if certain.root.origin != pooled && v.only() == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(v), func(r ref) bool {
		if nonNil, ok := s.known[r.to]; ok && !nonNil && !r.has(grown) {
			return true
		}
		return r.has(vague) || r.to.text || r.to != certain && r.to.origin != pooled
	})
}

func (m *interpreter) release(s *state, c *call, v value, pool *place) {
	if _, last := inOneRound(c.instr.Block()); last || isOutgrown(c.instr.Block()) {
		return
	}
	m.putAgain(s, c, v)
	for _, r := range s.releasable(v) {
		if s.released[r.to] != nil {
			continue
		}
		rel := &release{pos: c.pos, text: m.putText(c), trail: r.trail, pool: pool, block: c.instr.Block(), counted: isCounted(c.instr.Block()), guarded: r.has(doubtful)}
		rel.unsure, rel.tested = rel.guarded && r.to.root.origin != pooled, m.isUnderTest(c.instr)
		m.checkReset(s, r, rel)
		m.markReleased(s, r.to, r.to, rel)
		m.checkShares(s, rel)
		s.dropAlternatives(r.to)
	}
}

// dropAlternatives settles cells that may or may not have held p all along,
// such as the head of a list that p was probably unlinked from.
func (s *state) dropAlternatives(p *place) {
	leftover := func(r ref) bool { return r.to == p && lastStore(r) == nil }
	for cell, v := range s.heap {
		if cell.parent != nil && v.only() == nil && slices.ContainsFunc(v, leftover) {
			if v = slices.DeleteFunc(slices.Clone(v), leftover); len(v) > 0 {
				s.heap[cell] = v
			}
		}
	}
}

func (m *interpreter) putText(c *call) string {
	if c.deferred || m.deferring {
		return "the deferred " + cmp.Or(calleeName(c.instr.Common()), "call") + " puts it back when the function returns"
	}
	return c.name + " puts it back"
}

// markReleased marks p as released, with the memory that it keeps for its next
// user. What was detached from it first stays with the caller.
func (m *interpreter) markReleased(s *state, p, top *place, rel *release) {
	put(&s.released, p, rel)
	p.parts(func(cell *place) {
		held, ok := s.heap[cell]
		if first := m.children[edge{cell, deref}]; !ok && first != nil {
			held = pointTo(first)
		}
		for _, r := range held.memory() {
			target := r.to.object()
			if target.text || r.borrow != nil || r.has(vague|doubtful) || s.released[target] != nil {
				continue
			}
			reused := target.owned || target.written && target.root.origin == pooled
			// The first case is a pointer to a slice.
			if cell == top && r.to == target || reused && (target.under(top) || top.root.origin == local) {
				m.markReleased(s, target, top, rel)
			}
		}
	})
}

// putAgain reports the part of v that is in the pool already.
func (m *interpreter) putAgain(s *state, c *call, v value) {
	for _, r := range s.releasable(v) {
		again := value{r}
		if r.to.origin == local {
			again = again.union(s.releasable(s.heap[r.to])) // Put(&slice)
		}
		for _, r := range again {
			if first := s.releaseOf(r.to); first != nil {
				if once, _ := inOneRound(c.instr.Block()); once && first.pos == c.pos {
					continue
				}
				m.blame(first, PutTwice, c.pos, first.after(history(r)).then(c.pos, m.putText(c)+", for the second time"))
				s.suppress(first)
			}
		}
	}
}

// checkPutTwice runs before a helper's arguments count as used, so that the
// fault gets its proper name.
func (m *interpreter) checkPutTwice(s *state, c *call, summary *Summary) {
	if summary == nil || len(s.released) == 0 {
		return
	}
	for i := range summary.Cases {
		b := m.bind(s, c, &summary.Cases[i], i)
		if !b.possible(s) {
			continue
		}
		for _, rel := range b.Releases {
			for _, v := range b.released(rel) {
				m.putAgain(s, c, v)
			}
		}
	}
}

// use checks a read or write of the memory that v points to.
func (m *interpreter) use(s *state, v value) {
	m.recordAccess(s, v, reads)
	for _, r := range v {
		m.useRef(s, r)
	}
}

// useAll is use for v and all that it holds.
func (m *interpreter) useAll(s *state, v value) {
	m.reach(s, v, func(r ref) {
		m.recordAccess(s, value{r}, readsAll)
		if rel := s.releaseOf(r.to); rel == nil || !isSpent(r, rel) {
			m.useRef(s, r)
		}
	})
	m.use(s, v)
}

func (m *interpreter) useRef(s *state, r ref) {
	if !r.isMemory() || r.has(doubtful) {
		return
	}
	if rel := s.releaseOf(r.to); rel != nil && !rel.pointsToPool(r.to) {
		if pos := m.frame.pos; !rel.tested || !m.isExamining() {
			m.blame(rel, UsedAfterPut, pos, rel.after(history(r)).then(pos, "it is used here, when another goroutine may have it"))
		}
		s.suppress(rel)
	}
	if r.borrow != nil && r.borrow.tested && m.isExamining() {
		s.borrows = slices.DeleteFunc(slices.Clone(s.borrows), func(l loan) bool { return l.borrow == r.borrow && l.overwritten != nil })
	}
	m.checkView(s, r, m.frame.pos, "the view is used here")
	m.checkBorrow(s, r, m.frame.pos, "the string is used here, with its new contents")
}

// isInPool reports whether p was reached through released memory.
func (s *state) isInPool(p *place) bool {
	return p.leadsBackTo(func(a *place) bool { return s.released[a] != nil })
}
