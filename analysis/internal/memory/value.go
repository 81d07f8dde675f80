package memory

import (
	"slices"
	"strings"
)

// Flags say how a reference differs from the one that it was derived from.
type Flags uint16

const (
	scalar   Flags = 1 << iota // not a reference: a number, or the truth of the place
	negated                    // the opposite truth
	vague                      // one of several elements, and maybe not this one
	doubtful                   // a possibility too remote to report
	cut                        // its length was set at some time
	short                      // its length was set since the last append
	grown                      // appended to since its length was last set
	offset                     // it starts after the start of the memory
	full                       // no spare capacity, so append copies it
	borrowed                   // in a summary: it became a string without a copy
	sturdy                     // in a summary: it is a sturdy view
	sequence                   // an iterator over pieces of the memory
	empty                      // a test found its length to be zero
)

// then returns the flags of a reference that goes through the changes in next.
func (f Flags) then(next Flags) Flags {
	if next&cut != 0 {
		f &^= grown | full | empty
	}
	if next&grown != 0 {
		f &^= short | full | empty
	}
	return (f | next&^negated) ^ next&negated
}

// A ref says that a value may point to a place.
type ref struct {
	at     string // the steps to the pointer, within a struct or tuple value
	to     *place
	flags  Flags
	end    int32   // where it ends in the memory, if that is a constant
	borrow *borrow // set if this is a string that shares mutable bytes
	view   *view   // set if this is valid only until its owner's next read
	trail  *note
}

func (r ref) has(f Flags) bool { return r.flags&f != 0 }

// isMemory reports whether r points to something that the program can change.
func (r ref) isMemory() bool { return !r.has(scalar) && !r.to.isLiteral() }

func (r ref) same(o ref) bool {
	return r.to == o.to && r.at == o.at && r.flags == o.flags && r.borrow == o.borrow && r.view == o.view
}

// A value is all that an SSA value or a variable may point to. Values are
// shared between states, so they are never changed in place.
type value []ref

// maxRefs bounds the work on a pointer that can point to very many places.
const maxRefs = 8

func pointTo(p *place) value { return value{{to: p}} }

func (v value) union(w value) value {
	if len(v) == 0 {
		return w
	}
	v = slices.Clip(v)
	for _, r := range w {
		if v.hasRoomFor(r) {
			v = append(v, r)
		}
	}
	return v
}

func (v value) hasRoomFor(r ref) bool {
	room := maxRefs
	if origin := r.to.root.origin; origin == pooled || origin == param && r.to.depth == 1 || r.borrow != nil || r.view != nil {
		room *= 2
	}
	for _, o := range v {
		if o.at == r.at {
			if room--; room == 0 || o.same(r) {
				return false
			}
		}
	}
	return true
}

func (v value) each(change func(*ref)) value {
	v = slices.Clone(v)
	for i := range v {
		change(&v[i])
	}
	return v
}

func (v value) with(f Flags) value {
	if f == 0 {
		return v
	}
	return v.each(func(r *ref) { r.flags = r.flags.then(f) })
}

// nest makes v a part of a struct or tuple.
func (v value) nest(steps string) value {
	if steps == "" {
		return v
	}
	return v.each(func(r *ref) { r.at = steps + r.at })
}

// part is the inverse of nest.
func (v value) part(steps string) value {
	var part value
	for _, r := range v {
		if rest, ok := strings.CutPrefix(r.at, steps); ok && (rest == "" || rest[0] == '/') {
			r.at = rest
			part = append(part, r)
		}
	}
	return part
}

// without returns v less one of its parts.
func (v value) without(steps string) value {
	return slices.DeleteFunc(slices.Clone(v), func(r ref) bool { return len(value{r}.part(steps)) > 0 })
}

// memory returns the refs of v that point to memory.
func (v value) memory() value {
	other := func(r ref) bool { return !r.isMemory() }
	if !slices.ContainsFunc(v, other) {
		return v
	}
	return slices.DeleteFunc(slices.Clone(v), other)
}

// only returns the one place that v points to for certain, or nil.
func (v value) only() *place {
	var only *place
	for _, r := range v {
		if r.has(vague) {
			continue
		}
		if only != nil && only != r.to {
			return nil
		}
		only = r.to
	}
	return only
}
