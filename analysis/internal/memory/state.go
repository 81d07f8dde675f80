package memory

import (
	"go/constant"
	"hash/maphash"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A state is what is known at one point of one path, or of several merged.
// Its slices are shared with other states, so they are only ever replaced.
type state struct {
	env         map[ssa.Value]value
	heap        map[*place]value // only the places that were stored to
	known       map[*place]bool  // the outcome of tests: true, or not nil
	released    map[*place]*release
	fills       map[*place]fill
	borrows     []loan
	views       []viewState
	emptied     []*place // buffers that were reset or read from, and not filled since
	shares      []share
	accesses    []access
	defers      []*call
	constraints []constraint
}

func (s *state) clone() *state {
	c := *s
	c.env, c.heap, c.known = maps.Clone(s.env), maps.Clone(s.heap), maps.Clone(s.known)
	c.released, c.fills = maps.Clone(s.released), maps.Clone(s.fills)
	return &c
}

// put sets an entry of a map that most states never need.
func put[V any](m *map[*place]V, p *place, v V) {
	if *m == nil {
		*m = map[*place]V{}
	}
	(*m)[p] = v
}

// appended returns a longer slice without touching the shared one.
func appended[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

func unionOf[T comparable](a, b []T) []T {
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = appended(a, item)
		}
	}
	return a
}

// truth returns whether v is true, or not nil, if that is known.
func (s *state) truth(v value) (truth, ok bool) {
	for i, r := range v {
		t, known := s.known[r.to]
		switch {
		case r.has(grown) || r.at != "":
			return false, false
		case r.to.isLiteral():
			c := r.to.value
			t, known = c != nil && (c.Kind() != constant.Bool || constant.BoolVal(c)), true
		case r.to.nonNil:
			t, known = true, true
		}
		if t = t != r.has(negated); !known || i > 0 && t != truth {
			return false, false
		}
		truth = t
	}
	return truth, len(v) > 0
}

// assume records the outcome of a test, and reports whether it is possible.
func (s *state) assume(v value, outcome bool) bool {
	if truth, ok := s.truth(v); ok {
		return truth == outcome
	}
	if p := v.only(); p != nil {
		r := v[slices.IndexFunc(v, func(r ref) bool { return r.to == p })]
		outcome = outcome != r.has(negated)
		if before, ok := s.known[p]; ok && !r.has(grown) {
			return before == outcome
		}
		put(&s.known, p, outcome)
	}
	return true
}

// merge makes s stand for the paths of o as well.
func (m *interpreter) merge(s, o *state) {
	m.steps += (len(s.env) + len(s.heap)) / 2
	for name, v := range s.env {
		if w, ok := o.env[name]; ok {
			s.env[name] = v.union(w)
		} else {
			delete(s.env, name) // not defined on every path, so not used again
		}
	}
	var oneSided []*place
	for cell, v := range s.heap {
		if w, ok := o.heap[cell]; ok {
			s.heap[cell] = v.union(w)
		} else {
			oneSided = append(oneSided, cell)
		}
	}
	for cell, w := range o.heap {
		if _, ok := s.heap[cell]; !ok {
			s.heap[cell] = w
			oneSided = append(oneSided, cell)
		}
	}
	slices.SortFunc(oneSided, byID)
	for _, cell := range oneSided {
		// A new variable is set as it is made, so the other path never had it.
		if v := s.heap[cell]; cell.parent != nil || cell.origin != local {
			s.heap[cell] = v.union(value{{to: m.child(cell, deref), flags: v[0].flags & scalar}})
		}
	}
	maps.DeleteFunc(s.known, func(p *place, truth bool) bool {
		other, ok := o.known[p]
		return !ok || other != truth
	})
	maps.DeleteFunc(s.released, func(p *place, _ *release) bool { return o.released[p] == nil })
	for p, f := range o.fills {
		if mine, ok := s.fills[p]; ok {
			f = mine.merge(f)
		}
		put(&s.fills, p, f)
	}
	s.retract(func(p constraint) bool { return !slices.Contains(o.constraints, p) })
	s.borrows = unionOf(s.borrows, o.borrows)
	for _, v := range o.views {
		if !slices.ContainsFunc(s.views, func(mine viewState) bool { return mine.view == v.view }) {
			s.views = appended(s.views, v)
		}
	}
	s.emptied = slices.DeleteFunc(slices.Clone(s.emptied), func(p *place) bool { return !slices.Contains(o.emptied, p) })
	s.shares = unionOf(s.shares, o.shares)
	if len(s.accesses) < maxAccesses {
		s.accesses = unionOf(s.accesses, o.accesses)
	}
	if len(o.defers) > len(s.defers) {
		s.defers = o.defers
	}
}

// Up to fewPaths states are kept apart whatever they hold. Beyond that, those
// that agree about pooled and borrowed memory are merged, and any beyond
// manyPaths are dropped.
const (
	fewPaths  = 6
	manyPaths = 48
)

// limitStates limits the number of states that enter a block.
func (m *interpreter) limitStates(states []*state, block *ssa.BasicBlock) []*state {
	if len(states) <= 1 || m.byPath && len(states) <= fewPaths {
		return states
	}
	var kept []*state
	alike := map[uint64]*state{}
	for _, s := range states {
		var key uint64
		if m.byPath {
			key = s.fingerprint(block)
		}
		if first := alike[key]; first != nil {
			m.merge(first, s)
		} else if len(kept) < manyPaths {
			alike[key] = s
			kept = append(kept, s)
		}
	}
	return kept
}

var seed = maphash.MakeSeed()

func hashPair[A, B comparable](a A, b B) uint64 {
	return maphash.Comparable(seed, struct {
		a A
		b B
	}{a, b})
}

// fingerprint sums up what s knows about pooled and borrowed memory.
func (s *state) fingerprint(block *ssa.BasicBlock) uint64 {
	var sum uint64
	matters := func(r ref) bool {
		return !r.has(scalar) && (r.to.root.origin == pooled || r.borrow != nil || r.view != nil || s.releaseOf(r.to) != nil)
	}
	for name, v := range s.env {
		if instr, ok := name.(ssa.Instruction); ok && instr.Parent() == block.Parent() && !instr.Block().Dominates(block) {
			continue
		}
		for _, r := range v {
			if matters(r) {
				sum += hashPair(name, r.to)
			}
		}
		// A flag that is tested again may be what keeps two paths apart.
		if users := name.Referrers(); users != nil && len(*users) > 1 && isBool(name.Type()) {
			if truth, known := s.truth(v); known {
				sum += hashPair(name, truth)
			}
		}
	}
	for cell, v := range s.heap {
		for _, r := range v {
			if matters(r) {
				sum += hashPair(cell, r.to)
			}
		}
	}
	for p, rel := range s.released {
		sum += hashPair(p, rel.pos)
	}
	for p, f := range s.fills {
		sum += hashPair(p, [2]bool{f.stale != nil, f.dirty})
	}
	for _, l := range s.borrows {
		sum += hashPair(l.borrow, l.overwritten != nil)
	}
	for _, v := range s.views {
		sum += hashPair(v.view, v.ended != nil)
	}
	for _, sh := range s.shares {
		sum += hashPair(sh.pos, sh.kind)
	}
	for i, c := range s.defers {
		sum += hashPair(c.pos, i)
	}
	return sum
}
