package memory

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A borrow is the making of a string that shares the bytes of a slice.
type borrow struct {
	of      *place
	partial bool  // whether the string covers only some of the bytes
	inside  bool  // whether it starts after the first of them
	end     int32 // as in a ref
	tested  bool  // whether a test calls the package under test for it
}

// A loan is the state of a borrow on one path.
type loan struct {
	borrow      *borrow
	overwritten *note
}

// asString marks the mutable memory in a string value as borrowed.
func (m *interpreter) asString(s *state, v value, how string) value {
	mutable := func(r ref) bool { return r.isMemory() && r.to.typedMutable() && r.borrow == nil }
	if !m.byPath || !slices.ContainsFunc(v, mutable) {
		return v
	}
	return v.each(func(r *ref) {
		if mutable(*r) {
			r.borrow = &borrow{of: r.to, partial: r.has(short | offset), inside: r.has(offset), end: r.end}
			r.borrow.tested, r.view = m.callsUnderTest(), nil
			m.makesStrings = true
			r.trail = r.trail.then(m.frame.pos, how)
			s.borrows = appended(s.borrows, loan{borrow: r.borrow})
		}
	})
}

// typedMutable reports whether p is known to be other than a string's bytes.
func (p *place) typedMutable() bool {
	p = p.object()
	return !p.text && (p.typed || p.parent == nil)
}

// write checks a change to the elements that v points to. by names the
// function that makes it, if there is one.
func (m *interpreter) write(s *state, v value, by string) {
	m.use(s, v)
	m.recordAccess(s, v, writes)
	m.shuffle(s, v)
	for _, r := range v {
		if r.has(scalar | doubtful) {
			continue
		}
		r.to.object().written = true
		r.to.refilled = r.to.refilled || !r.has(offset)
		if r.to.text {
			m.writeString(r, by)
		}
	}
	m.overwrite(s, v, by)
}

func (m *interpreter) writeString(r ref, by string) {
	pos, root := m.frame.pos, r.to.root
	trail := r.trail.then(pos, writeText(by))
	switch {
	case by == "" && r.trail != nil && m.probed[r.trail.pos]:
	case root.origin == param && r.to.depth == 1 && root.index < len(m.fn.Params):
		m.edits = append(m.edits, edit{parameter{m.fn, root.index}, pos, trail})
	default:
		m.faults.add(StringWrite, pos, trail)
	}
}

// extend checks an append, which overwrites only if the slice was shortened.
func (m *interpreter) extend(s *state, v value, by string) {
	m.use(s, v)
	for _, r := range v {
		switch {
		case r.has(full):
		case r.has(short):
			m.write(s, value{r}, by)
		default:
			r.to.object().written = true
			m.recordAccess(s, value{r}, appends)
		}
	}
}

func writeText(by string) string {
	if by == "" {
		return "the bytes are written to"
	}
	return by + " writes to the bytes"
}

// overlaps reports whether a write through r reaches the string. One at an
// unknown offset is taken to miss a string made from part of the buffer, which
// is how arenas work.
func (b *borrow) overlaps(r ref) bool {
	return !r.has(offset) || !b.partial || !b.inside && r.end > 0 && r.end <= b.end
}

// overwrite marks the strings that share v's bytes as changed.
func (m *interpreter) overwrite(s *state, v value, by string) {
	for i, l := range s.borrows {
		hits := func(r ref) bool {
			return r.isMemory() && !r.has(doubtful) && r.to == l.borrow.of && l.borrow.overlaps(r)
		}
		if l.overwritten == nil && slices.ContainsFunc(v, hits) {
			s.borrows = slices.Clone(s.borrows)
			s.borrows[i].overwritten = &note{pos: m.frame.pos, text: writeText(by)}
			m.checkSharedBorrows(s)
		}
	}
}

func (m *interpreter) checkBorrow(s *state, r ref, pos token.Pos, text string) {
	if r.borrow == nil || r.has(doubtful) {
		return
	}
	for _, l := range s.borrows {
		if w := l.overwritten; l.borrow == r.borrow && w != nil {
			m.faults.add(StringChange, w.pos, r.trail.then(w.pos, w.text).then(pos, text))
		}
	}
}

type parameter struct {
	fn    *ssa.Function
	index int
}

// An edit is a write to the bytes of a function's own string parameter.
type edit struct {
	parameter
	pos   token.Pos
	trail *note
}

// noteBorrowedArguments records which parameters get a string that is really a slice.
func (m *interpreter) noteBorrowedArguments(c *call, fn *ssa.Function) {
	for i, arg := range c.args {
		if slices.ContainsFunc(arg, func(r ref) bool { return r.borrow != nil }) && !m.inTestFile(c.pos) {
			m.getsBorrowed[parameter{fn, i}] = true
		}
	}
}

// reportEdits leaves out the way that parsers edit in place: the package makes
// strings of its own buffer and passes them, directly or by way of private
// fields, to a private function that rewrites them.
func (an *analyzer) reportEdits(funcs []*ssa.Function) {
	for _, e := range an.edits {
		private := e.fn.Object() != nil && !e.fn.Object().Exported()
		if !private || !an.getsBorrowed[e.parameter] && (!an.makesStrings || !an.getsOnlyPrivateFields(e.parameter, funcs)) {
			an.faults.add(StringWrite, e.pos, e.trail)
		}
	}
}

func (an *analyzer) getsOnlyPrivateFields(p parameter, funcs []*ssa.Function) bool {
	called := false
	for instr := range instructions(funcs...) {
		call, ok := instr.(ssa.CallInstruction)
		if !ok || call.Common().StaticCallee() != p.fn || an.inTestFile(call.Pos()) {
			continue
		}
		if field := loadedField(call.Common().Args[p.index]); field == nil || field.Exported() {
			return false
		}
		called = true
	}
	return called
}
