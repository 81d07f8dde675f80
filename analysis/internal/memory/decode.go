package memory

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A decoder sets what its input names, and leaves the rest of a struct or map as
// it was. So the target fills up as a buffer does, and is followed in the same
// way, by a part that stands for the rest.

// decoders lists such functions, each with the index of its target among the operands.
var decoders = map[string]int{
	"encoding/json.Unmarshal":               1,
	"(*encoding/json.Decoder).Decode":       1,
	"encoding/xml.Unmarshal":                1,
	"(*encoding/xml.Decoder).Decode":        1,
	"(*encoding/xml.Decoder).DecodeElement": 1,
	"(*encoding/gob.Decoder).Decode":        1,
}

func (m *interpreter) noteDecoding(s *state, c *call, target value, operand ssa.Value) {
	if boxed, ok := operand.(*ssa.MakeInterface); ok && isOnlyValidated(boxed.X) {
		return
	}
	if p := target.only(); p != nil && p.origin == local && !p.replaced {
		target = s.heap[p] // the address of a variable that holds the pointer or map
	}
	if p := target.only(); p != nil && !p.replaced && isZeroingFollowed(p) {
		m.touch(s, pointTo(m.child(p, decoded)), c.name+" sets only what its input names", false)
	}
}

// isOnlyValidated reports whether a value comes from a pool, and goes only to decoders and back, so that nothing reads it.
func isOnlyValidated(v ssa.Value) bool {
	taken, ok := v.(*ssa.TypeAssert)
	if !ok {
		return false
	}
	get, ok := taken.X.(*ssa.Call)
	return ok && staticName(&get.Call) == "(*sync.Pool).Get" && !isRead(get)
}

func isRead(v ssa.Value) bool {
	return slices.ContainsFunc(*v.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.MakeInterface, *ssa.TypeAssert:
			return isRead(user.(ssa.Value))
		case ssa.CallInstruction:
			_, decodes := decoders[staticName(user.Common())]
			return !decodes && staticName(user.Common()) != "(*sync.Pool).Put"
		}
		return true
	})
}

// noteZeroing takes the zeroing of any part of an object for that of the whole.
// Which fields the input always names is for its author to know.
func (m *interpreter) noteZeroing(s *state, part value) {
	for _, r := range part.memory() {
		for p := r.to; p != nil; p = p.parent {
			if p.outer() == nil && isZeroingFollowed(p) {
				m.drain(s, pointTo(m.child(p, decoded)))
			}
		}
	}
}

// awaitsDecoding reports whether addr is in a pooled value that is as yet untouched,
// so that an assignment sets a default.
func (s *state) awaitsDecoding(addr value) bool {
	p := addr.only()
	return p != nil && p.root.origin == pooled && !slices.ContainsFunc(p.root.kids, func(kid *place) bool { return s.fills[kid].dirty && kid.step == decoded })
}

// isZeroingFollowed reports whether p is from a pool, or is an argument that may be.
func isZeroingFollowed(p *place) bool {
	return p.origin == pooled || p.root.origin == param && p.depth == 1 && p.step == deref
}

// isEmptied reports whether v is x[:0].
func isEmptied(v ssa.Value) bool {
	slice, ok := v.(*ssa.Slice)
	return ok && isZero(slice.High)
}

// isReplacedByDecoding reports whether t leads to something other than a struct
// or map, or to one that decodes itself.
func isReplacedByDecoding(t types.Type) bool {
	if slices.ContainsFunc([]string{"UnmarshalJSON", "UnmarshalXML", "UnmarshalText", "UnmarshalBinary", "GobDecode"},
		func(name string) bool { return method(t, name) != nil }) {
		return true
	}
	if is[*types.Pointer](t) && is[*types.Pointer](elem(t)) {
		return !is[*types.Struct](elem(elem(t))) || isReplacedByDecoding(elem(t))
	}
	return is[*types.Pointer](t) && !is[*types.Struct](elem(t)) && !is[*types.Map](elem(t))
}
