package memory

import (
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/syntax"
)

// lastStore returns the step at which r was put where it is now, or nil.
func lastStore(r ref) *note {
	if r.trail != nil && (r.trail.kind == storedHere || r.trail.kind == storedByCallee) {
		return r.trail
	}
	return nil
}

// checkExit looks for memory that the caller can still reach, but should not.
func (m *interpreter) checkExit(e exit) {
	s := e.state
	// A field that Put was called on is spent, and its owner knows.
	dangling := func(r ref) *release {
		if rel := s.releaseOf(r.to); rel != nil && s.isReadable(r) && !rel.trail.includes(lastStore(r)) {
			return rel
		}
		return nil
	}
	for i, result := range e.results {
		if m.isLeftover(e, i) {
			continue
		}
		for _, r := range result.memory() {
			if rel := s.releaseOf(r.to); rel != nil && r.at == "" && s.isReadable(r) {
				m.reportReturn(e, r, rel)
			}
		}
		m.reach(s, result, func(r ref) {
			if rel := dangling(r); rel != nil {
				m.reportReturn(e, r, rel)
			}
			m.checkView(s, r, e.pos, "the view is returned")
			m.checkBorrow(s, r, e.pos, "the string is returned, with its new contents")
		})
	}
	for _, cell := range sortedPlaces(s.heap) {
		if !m.outlasts(s, cell) {
			continue
		}
		for _, stored := range s.heap[cell].memory() {
			// What only moves within its holder is not stored anew.
			at := lastStore(stored)
			if at == nil || !s.isReadable(stored) || stored.to.under(cell.object()) && stored.borrow == nil {
				continue
			}
			m.reach(s, value{stored}, func(r ref) {
				// Objects that other code builds often point back at what they were used with.
				incidental := r.to != stored.to && stored.to.closure == nil &&
					(r.trail == nil || r.to.origin == pooled && r.trail.kind != storedHere)
				// A closure that a test leaves in a mock is for that one call.
				if rel := dangling(r); rel != nil && !incidental && (!rel.tested || stored.to.closure == nil) {
					m.blame(rel, Stored, at.pos, rel.after(history(r)))
				}
				m.checkBorrow(s, r, at.pos, "the string stays stored, with its new contents")
			})
		}
	}
	m.checkStoredViews(s)
	m.noteKeptUnreset(e)
}

// outlasts reports whether what cell holds is surely left there for later code.
func (m *interpreter) outlasts(s *state, cell *place) bool {
	root := cell.root
	if !cell.isOutside() || s.isInPool(cell) || s.isDetached(cell) || m.hasServed(s, cell) {
		return false
	}
	captured := root.origin == param && root.index == len(m.fn.Params)
	mayBeCleared := slices.ContainsFunc(s.heap[cell], func(r ref) bool { return r.to == m.nilPlace() && !r.has(grown) })
	return !mayBeCleared && (!captured || !runsInPlace(m.fn))
}

// isReadable reports whether whoever gets r can read anything through it.
func (s *state) isReadable(r ref) bool {
	nonNil, known := s.known[r.to]
	return !r.has(doubtful|empty) && (nonNil || !known || r.has(grown))
}

// isLeftover reports whether a named result merely still holds the pooled
// pointer, beside an error that tells the caller to leave it alone.
func (m *interpreter) isLeftover(e exit, i int) bool {
	results := m.fn.Signature.Results()
	last := results.Len() - 1
	failed, known := e.state.truth(e.results[last])
	return failed && known && results.At(last).Type() == syntax.ErrorType && results.At(i).Name() != "" && is[*types.Pointer](results.At(i).Type()) &&
		slices.ContainsFunc(e.results[i], func(r ref) bool { return e.state.released[r.to] != nil })
}

func (m *interpreter) reportReturn(e exit, r ref, rel *release) {
	m.blame(rel, Returned, e.pos, rel.after(history(r)).then(e.pos, "the caller gets it, and the pool's next user will overwrite it"))
}

// isDetached reports whether a pointer on the way to p was overwritten.
func (s *state) isDetached(p *place) bool {
	return p.leadsBackTo(func(a *place) bool {
		now, ok := s.heap[a.parent]
		return ok && a.step == deref && !slices.ContainsFunc(now, func(r ref) bool { return r.to == a })
	})
}
