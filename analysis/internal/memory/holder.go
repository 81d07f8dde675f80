package memory

import (
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A reusable holder, such as a parser or a reader, is pointed at its input, does
// its work, and is pointed at the next. In between it has a stale reference,
// which does no harm. So a reference that is left behind is a fault only if
// nothing shows that it has served its purpose.

// noteServed records that a callee reads what this function left in a field of
// an argument. The field was then a way to pass it down. What goes into a list
// or map is meant to stay.
func (m *machine) noteServed(s *state, cell *place) {
	if _, stored := s.heap[cell]; stored && cell.root.origin == param && cell.isNameable() {
		put(&m.served, cell, true)
	}
}

// serveAll is for a holder that is given to code which is not in sight.
func (m *machine) serveAll(s *state, holder value) {
	for _, r := range holder.memory() {
		if r.to.root.origin == param {
			r.to.parts(func(cell *place) { m.noteServed(s, cell) })
		}
	}
}

// isSetter reports whether c calls a method of an interface that, by its name,
// replaces what the receiver holds.
func isSetter(c *call) bool {
	return c.instr.Common().IsInvoke() && (soundsLikeReset(c.name) || strings.HasPrefix(strings.ToLower(c.name), "set"))
}

// repoint makes a holder let go of pooled memory that is not its own.
func (m *machine) repoint(s *state, holder value) {
	for _, h := range holder.memory() {
		foreign := func(r ref) bool { return r.to.root.origin == pooled && r.to.root != h.to.root }
		h.to.parts(func(cell *place) {
			if slices.ContainsFunc(s.heap[cell], foreign) {
				s.heap[cell] = pointTo(m.fresh(opaque, "repointed"))
			}
		})
	}
}

// runsInPlace reports whether fn is a closure that only its parent calls. The
// parent runs it in place, and sees what becomes of the variables that it sets.
func runsInPlace(fn *ssa.Function) bool {
	if fn.Parent() == nil {
		return false
	}
	for instr := range instructions(fn.Parent()) {
		if closure, ok := instr.(*ssa.MakeClosure); ok && closure.Fn == fn {
			return !slices.ContainsFunc(*closure.Referrers(), func(user ssa.Instruction) bool {
				call, ok := user.(*ssa.Call)
				return !ok || call.Call.Value != closure
			})
		}
	}
	return false
}
