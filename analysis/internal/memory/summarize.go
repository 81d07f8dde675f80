package memory

import (
	"fmt"
	"slices"
	"strings"
)

// Bounds on the size of a summary.
const (
	maxDepth      = 3 // pointers followed from a parameter
	maxAccesses   = 32
	maxCases      = 8
	maxConditions = 6
	maxObjects    = 16
	maxStores     = 96
)

// simpleSteps is the work that a simple function takes. There, a reference that
// may point to several things stands for a branch that callers do take. In a
// larger one it is more often an effect of merging paths.
const simpleSteps = 300

// An access is a touch of the caller's memory.
type access struct {
	of    *place
	kind  AccessKind
	flags Flags
}

func (m *interpreter) recordAccess(s *state, v value, kind AccessKind) {
	for _, r := range v {
		a := access{of: r.to.object(), kind: kind}
		if kind == writes {
			a.flags = r.flags & offset
		}
		if kind == writes || kind == removes || kind >= advances {
			if a.of = r.to; a.of.isElement() {
				a.of, a.flags = a.of.parent, offset
			}
		}
		if m.relaying && a.of.depth > 1 && (kind == writes || kind == appends) {
			a.kind, a.flags = reads, 0 // so far down, the condition for it is long lost
		}
		// The caller assumes that its arguments themselves are read.
		implied := kind == reads && a.of.depth == 1
		if r.has(scalar|doubtful) || a.of.root.origin != param || a.of.depth == 0 || a.of.depth > maxDepth || a.of.text && kind != reads || implied {
			continue
		}
		if (len(s.accesses) < maxAccesses || a.of.depth == 1) && !slices.Contains(s.accesses, a) {
			s.accesses = appended(s.accesses, a)
		}
	}
}

func (m *interpreter) summarize(exits []exit) *Summary {
	if len(exits) == 0 {
		return nil
	}
	summary := &Summary{Waits: m.waits}
	m.imprecise = m.steps > simpleSteps
	for i := range exits {
		m.bindResults(&exits[i])
	}
	doubtBorrows(exits)
	doubtViews(exits)
	groups := exits
	for detail := byBounds; detail == byBounds || detail >= byReleases && len(groups) > maxCases; detail-- {
		groups = m.group(groups, detail)
	}
	for _, g := range groups {
		summary.Cases = append(summary.Cases, m.export(g, summary))
	}
	shareResets(summary.Cases)
	if len(groups) > 1 {
		all := groups[0]
		for _, g := range groups[1:] {
			m.doubt(all.state, g.state)
			m.doubt(g.state, all.state)
			m.mergeExits(&all, g)
		}
		merged := m.export(all, summary)
		summary.Merged = &merged
		if len(groups) > maxCases {
			summary.Cases, summary.Merged = []Case{merged}, nil
		}
	}
	return summary
}

// doubtBorrows is for a function that returns now a copy and now a borrowed
// string, by some rule that a summary cannot state. It presumably knows which is safe.
func doubtBorrows(exits []exit) {
	isCopy := func(r ref) bool { return r.isMemory() && r.to.text && r.at == "" && r.to.root.origin == opaque }
	for i := range exits[0].results {
		if !slices.ContainsFunc(exits, func(e exit) bool { return slices.ContainsFunc(e.results[i], isCopy) }) {
			continue
		}
		for _, e := range exits {
			e.results[i] = e.results[i].each(func(r *ref) {
				if r.borrow != nil && len(e.state.conditions()) == 0 {
					r.flags |= doubtful
				}
			})
		}
	}
}

// shareResets lets a reset count for every case that does the same with the
// pool. Whether a pool has a reset hook is settled where it is made.
func shareResets(cases []Case) {
	for i := range cases {
		c := &cases[i]
		for _, other := range cases {
			for _, f := range other.Fills {
				mentioned := slices.ContainsFunc(c.Fills, func(own Fill) bool { return own.Of == f.Of })
				if !f.Stale && !f.Dirty && !mentioned && slices.Equal(c.Releases, other.Releases) && slices.Equal(c.Objects, other.Objects) {
					c.Fills = append(c.Fills, f)
				}
			}
		}
	}
}

// How finely exits are told apart. Each level includes those before it.
const (
	byReleases = iota
	byLastResult
	byResults
	byConditions
	byBounds
)

// group merges the exits that are alike at some level of detail.
func (m *interpreter) group(exits []exit, detail int) []exit {
	var groups []exit
	var keys []string
	for _, e := range exits {
		var key strings.Builder
		for i, result := range e.results {
			if detail >= byResults || detail == byLastResult && i == len(e.results)-1 {
				truth, known := e.state.truth(result)
				fmt.Fprint(&key, truth, known)
			}
		}
		if detail == byBounds {
			fmt.Fprint(&key, e.state.bounds())
		}
		if detail >= byConditions {
			for _, p := range e.state.conditions() {
				fmt.Fprint(&key, p.id, e.state.known[p])
			}
		}
		for _, p := range m.exportedReleases(e.state) {
			fmt.Fprint(&key, " ", p.id)
		}
		fmt.Fprint(&key, m.takenBack(e), m.releasesEach(e.state))
		if i := slices.Index(keys, key.String()); i >= 0 {
			if len(e.results) > 0 { // which may tell the caller more than is followed
				m.doubt(groups[i].state, e.state)
				m.doubt(e.state, groups[i].state)
			}
			m.mergeExits(&groups[i], e)
		} else {
			groups, keys = append(groups, e), append(keys, key.String())
		}
	}
	return groups
}

// bindResults writes what the path knows into its results, before merging loses
// it. It also cuts references to released memory, which were reported here.
func (m *interpreter) bindResults(e *exit) {
	s := e.state
	s.env = nil
	for i, result := range e.results {
		e.results[i] = result.each(func(r *ref) {
			truth, known := s.truth(value{{to: r.to, flags: r.flags}})
			switch {
			case r.has(scalar) && known:
				r.to, r.flags = m.boolean(truth)[0].to, scalar
			case known && !truth:
				r.to = m.nilPlace()
			case !r.has(scalar) && s.releaseOf(r.to) != nil:
				r.to = m.newRoot(opaque)
			}
		})
	}
	for cell, v := range s.heap {
		if len(s.released) > 0 && cell.isOutside() {
			s.heap[cell] = v.each(func(r *ref) {
				if r.isMemory() && !r.to.under(cell) && s.releaseOf(r.to) != nil {
					r.to = m.namedRoot(opaque, "spent")
				}
			})
		}
	}
}

func (m *interpreter) mergeExits(e *exit, o exit) {
	m.merge(e.state, o.state)
	for i := range e.results {
		e.results[i] = e.results[i].union(o.results[i])
	}
}

// doubt marks what s has stored and o has not.
func (m *interpreter) doubt(s, o *state) {
	for cell, v := range s.heap {
		if cell.isOutside() {
			s.heap[cell] = v.each(func(r *ref) {
				if r.isMemory() && !r.to.under(cell) && !slices.ContainsFunc(o.heap[cell], r.same) {
					r.flags |= doubtful
				}
			})
		}
	}
	s.shares = slices.DeleteFunc(slices.Clone(s.shares), func(sh share) bool { return !slices.Contains(o.shares, sh) })
}

// exportedReleases returns the caller's memory that s has put back, without
// the parts that went along with it.
func (m *interpreter) exportedReleases(s *state) []*place {
	return slices.DeleteFunc(sortedPlaces(s.released), func(p *place) bool {
		rel := s.released[p]
		withParent := p.parent.leadsBackTo(func(a *place) bool { return s.released[a] == rel })
		return withParent || !p.isNameable() || rel.counted || s.isUnlinked(p.parent.object())
	})
}

// isUnlinked reports whether the pointer that led to an object was assigned to,
// as when a node is taken off a list. The caller cannot tell which node that was.
func (s *state) isUnlinked(object *place) bool {
	_, assigned := s.heap[object.parent]
	return assigned
}

// releasesEach reports whether s has put back an element of the function's
// variadic parameter, and so presumably all of them.
func (m *interpreter) releasesEach(s *state) bool {
	if !m.fn.Signature.Variadic() {
		return false
	}
	for p, rel := range s.released {
		if p.root.origin == param && p.root.index == len(m.fn.Params)-1 && p.depth == 2 && p.step == deref && p.parent.isElement() && !rel.counted && !rel.guarded {
			return true
		}
	}
	return false
}

// conditions returns the parts of the caller's memory whose truth s has tested.
func (s *state) conditions() []*place {
	tested := slices.DeleteFunc(sortedPlaces(s.known), func(p *place) bool { return !p.isNameable() })
	return tested[:min(len(tested), maxConditions)]
}

// isNameable reports whether a Path tells the caller exactly which place p is.
func (p *place) isNameable() bool {
	return p.root.origin == param && p.depth <= maxDepth && !strings.Contains(p.stepsFrom(p.root), "/[")
}
