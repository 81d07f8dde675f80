package memory

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// field returns the address of a part of what addr points to.
func (m *interpreter) field(addr value, steps string) value {
	return addr.memory().each(func(r *ref) { r.to = m.walk(r.to, steps) })
}

// element returns the address of an element of a slice, array or map. An
// unknown index is taken to differ from all others, so that a loop over a list
// does not seem to handle one element twice.
func (m *interpreter) element(container, index value) value {
	return container.memory().each(func(r *ref) {
		key := index.only()
		if key == nil || r.has(offset) || len(index) > 1 || index[0].flags&^scalar != 0 {
			key = m.fresh(opaque, "index")
		}
		r.to = m.child(r.to, elementStep(key))
	})
}

// maxSiblings bounds the search through the other elements of a table.
const maxSiblings = 24

// content returns what a cell holds.
func (m *interpreter) content(s *state, cell ref) value {
	m.steps++
	if v, ok := s.heap[cell.to]; ok {
		if m.relaying {
			m.noteServed(s, cell.to)
		}
		return v.with(cell.flags & (vague | doubtful))
	}
	v := value{{to: m.child(cell.to, deref), flags: cell.flags & (vague | doubtful), trail: cell.trail}}
	// An element that was not stored to by this index may be any of the others.
	for p := cell.to; p.outer() != nil; p = p.parent {
		if !p.isElement() {
			continue
		}
		steps, siblings := cell.to.stepsFrom(p), p.parent.kids
		for _, sibling := range siblings[max(0, len(siblings)-maxSiblings):] {
			other := m.find(sibling, steps)
			for _, r := range s.heap[other].memory() {
				// What the other held from the start is as unknown as this one.
				if sibling.isElement() && r.to.parent != other {
					v = v.union(value{r}.with(vague))
				}
			}
		}
	}
	return v
}

// load reads a value of type t. from is the address in the code, if it has one.
func (m *interpreter) load(s *state, addr value, t types.Type, from ssa.Value) value {
	var v value
	for _, l := range m.leaves(t) {
		var part value
		for _, cell := range addr.memory() {
			cell.to = m.walk(cell.to, l.at)
			part = part.union(m.content(s, cell))
			if first := m.children[edge{cell.to, deref}]; first != nil {
				m.describe(first, l, from)
			}
		}
		switch {
		case isBool(l.typ):
			part = part.with(scalar)
		case isString(l.typ):
			part = m.asString(s, part, "a cast makes a string of it, with no copy")
		}
		v = append(v, part.nest(l.at)...)
	}
	return v
}

// describe records what the type of a pointer tells about its target.
func (m *interpreter) describe(target *place, l leaf, from ssa.Value) {
	if !target.typed {
		target.typed, target.text = true, isString(l.typ)
	}
	field := l.field
	if field == nil {
		_, field = fieldOf(from)
	}
	if field != nil && m.reused[field.Origin()] {
		target.owned = true
	}
}

// store is set for an assignment that a finding may have to point at.
func (m *interpreter) store(s *state, addr, v value) {
	if m.byPath && slices.ContainsFunc(addr, func(r ref) bool { return r.to.parent != nil || r.to.origin != local }) {
		v = v.each(func(r *ref) { r.trail = &note{r.trail, m.frame.pos, "a reference to it is stored", storedHere} })
	}
	m.set(s, addr, v)
}

// set writes v through addr. If addr may point to several places, each of
// them may also keep what it held.
func (m *interpreter) set(s *state, addr, v value) {
	addr = addr.memory()
	certain := addr.only()
	allVague := !slices.ContainsFunc(addr, func(r ref) bool { return !r.has(vague) })
	for i, r := range v {
		if slices.ContainsFunc(v[:i], func(o ref) bool { return o.at == r.at }) {
			continue
		}
		var part value
		for _, o := range v[i:] {
			if o.at == r.at {
				o.at = ""
				part = append(part, o)
			}
		}
		// Clearing is taken at its word: doubt must not keep a reference alive.
		clears := len(part.memory()) == 0 && !r.has(scalar)
		for _, target := range addr {
			if target.has(vague) && !allVague && !clears {
				continue // or the elements of a list would seem to share everything
			}
			m.steps++
			cell := m.walk(target.to, r.at)
			if clears && cell.isElement() && cell.step != anyElement {
				m.dropElements(s, pointTo(cell.parent))
			}
			if target.to == certain || clears {
				s.heap[cell] = part
			} else if old, ok := s.heap[cell]; ok {
				s.heap[cell] = part.union(withoutPooled(s.unspent(old)))
			} else {
				s.heap[cell] = part.union(s.unspent(value{{to: m.child(cell, deref), flags: r.flags & scalar}}))
			}
		}
	}
}

// withoutPooled is for a store that may have missed its cell. It is taken to
// replace the pooled memory that an equally unsure store left there.
func withoutPooled(v value) value {
	return slices.DeleteFunc(slices.Clone(v), func(r ref) bool { return r.to.origin == pooled && lastStore(r) != nil })
}

// unspent returns v without what was put back, which is what a store that
// follows a Put is meant to replace.
func (s *state) unspent(v value) value {
	if len(s.released) == 0 {
		return v
	}
	return slices.DeleteFunc(slices.Clone(v), func(r ref) bool { return s.releaseOf(r.to) != nil })
}

// shuffle notes that the elements of a slice may have moved, so that the index
// of one that was put back now means another.
func (m *interpreter) shuffle(s *state, container value) {
	if len(s.released) == 0 {
		return
	}
	for _, r := range container.memory() {
		for _, kid := range r.to.kids {
			if first := m.children[edge{kid, deref}]; kid.isElement() && first != nil && s.isInPool(first) {
				s.heap[kid] = pointTo(m.fresh(opaque, kid.step))
			}
		}
	}
}

// dropElements forgets what was stored in a slice, array or map.
func (m *interpreter) dropElements(s *state, container value) {
	for _, r := range container.memory() {
		for _, kid := range r.to.kids {
			if kid.isElement() {
				kid.parts(func(cell *place) { delete(s.heap, cell) })
			}
		}
	}
	m.shuffle(s, container)
}

// maxReach bounds the objects that one value is searched through.
const maxReach = 24

// reach visits the refs of v, and those held in the objects that it leads to.
// It enters only objects made during this call: an older one, such as the
// receiver, holds much that its user never looks at.
func (m *interpreter) reach(s *state, v value, visit func(ref)) {
	var seen []*place
	var follow func(value)
	follow = func(v value) {
		for _, r := range v.memory() {
			if r.has(doubtful) {
				continue
			}
			visit(r)
			if r.to.isOutside() || len(r.to.kids) == 0 && s.heap[r.to] == nil ||
				len(seen) == maxReach || s.releaseOf(r.to) != nil || slices.Contains(seen, r.to) {
				continue
			}
			seen = append(seen, r.to)
			for _, cell := range m.inReach(s, r.to) {
				m.steps++
				follow(s.heap[cell])
			}
		}
	}
	follow(v)
}

// forgetConstants is for variables that other code is about to get hold of.
func (m *interpreter) forgetConstants(s *state, v value) {
	for _, r := range v.memory() {
		if r.to.closure != nil {
			r.to.parts(func(cell *place) {
				for _, captured := range s.heap[cell].memory() {
					forgetConstant(s, captured.to)
				}
			})
		}
		forgetConstant(s, r.to)
	}
}

func forgetConstant(s *state, variable *place) {
	if v, ok := s.heap[variable]; ok && variable.origin == local && len(v.memory()) == 0 {
		delete(s.heap, variable)
	}
}
