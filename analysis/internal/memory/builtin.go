package memory

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/unheap/unheap/internal/code/syntax"
)

// builtin runs a call of a built-in function, those of unsafe included.
func (m *interpreter) builtin(s *state, c *call) value {
	if len(c.args) == 0 {
		return nil
	}
	first := c.args[0]
	switch c.name {
	case "append":
		if len(c.args) < 2 {
			return first
		}
		m.use(s, c.args[1])
		if s.lacksRoom(c.operands[0]) {
			first = first.with(full)
		}
		m.extend(s, first, "")
		result := m.derive(first, grown, "")
		if len(result) == 0 {
			result = pointTo(m.fresh(local, ""))
		}
		m.copyElements(s, result, c.args[1], c.operands[0].Type())
		return result.each(func(r *ref) {
			if isBlank(c.operands[1]) {
				r.flags |= cut // padding sets a length, and adds no data
			}
			if m.byPath && r.trail != nil && r.trail.kind != appendedTo {
				r.trail = &note{r.trail, m.frame.pos, "append reuses it while it has room", appendedTo}
			}
		})
	case "copy":
		m.use(s, c.args[1])
		m.write(s, first, "")
		m.copyElements(s, first, c.args[1], c.operands[0].Type())
	case "clear", "delete":
		m.write(s, first, "")
		m.dropElements(s, first)
		m.recordAccess(s, first, removes)
		m.noteZeroing(s, first)
	case "print", "println":
		for _, arg := range c.args {
			m.use(s, arg)
		}
	case "String":
		return m.asString(s, first, "unsafe.String makes a string of it, with no copy")
	case "StringData":
		return first.each(func(r *ref) { r.trail = r.trail.then(c.pos, "unsafe.StringData exposes the string's own bytes") })
	case "Slice":
		return first.each(func(r *ref) { r.flags &^= short })
	case "SliceData", "ssa:wrapnilchk":
		return first
	case "Add":
		return first.with(offset)
	}
	return nil
}

// isBlank reports whether v comes straight from make.
func isBlank(v ssa.Value) bool { return syntax.Is[*ssa.MakeSlice](v) && len(*v.Referrers()) == 1 }

// derive returns v after the changes in flags. Appending to nil, or to a slice
// with no room, gives new memory.
func (m *interpreter) derive(v value, flags Flags, tag string) value {
	var derived value
	for _, r := range v {
		noRoom := r.has(full) || isWholeText(r)
		if flags&(grown|scalar) == grown && (r.to == m.nilPlace() || noRoom && flags&cut == 0) {
			r = ref{at: r.at, to: m.fresh(local, "grown"+tag)}
		}
		r.flags = r.flags.then(flags)
		derived = derived.union(value{r})
	}
	return derived
}

func (m *interpreter) copyElements(s *state, dst, src value, slice types.Type) {
	if p := dst.only(); p != nil && p == src.only() {
		m.shuffle(s, dst)
		return
	}
	if t := elem(slice); t != nil && len(m.leaves(t)) > 0 {
		from := m.element(src, pointTo(m.fresh(opaque, "source")))
		if v := m.load(s, from, t, nil).memory(); len(v) > 0 {
			m.store(s, m.element(dst, nil), v)
		}
	}
}
