// Package header recognises the types that code uses to take strings and
// slices apart.
package header

import "go/types"

// The sizes of the two headers, in words.
const (
	String = 2 // data and length
	Slice  = 3 // data, length and capacity
)

// Words returns [String] or [Slice] for a struct or array that is laid out like
// that header, and otherwise 0. Examples are reflect.StringHeader, [3]uintptr
// and struct{ string; int }.
func Words(t types.Type) int {
	n := 0
	switch t := t.Underlying().(type) {
	case *types.Array:
		if IsBasic(t.Elem(), types.Uintptr) {
			n = int(min(t.Len(), Slice+1))
		}
	case *types.Struct:
		if t.NumFields() < 2 {
			return 0
		}
		if first := t.Field(0).Type(); IsBasic(first, types.String) {
			n = String
		} else if isData(first) {
			n = 1
		} else {
			return 0
		}
		for i := 1; i < t.NumFields(); i++ {
			if n++; !IsLength(t.Field(i).Type()) {
				return 0
			}
		}
	}
	if n != String && n != Slice {
		return 0
	}
	return n
}

// IsLength reports whether t can stand for a header's length or capacity.
func IsLength(t types.Type) bool { return IsBasic(t, types.Int) || IsBasic(t, types.Uintptr) }

func isData(t types.Type) bool {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return IsBasic(p.Elem(), types.Byte)
	}
	return IsBasic(t, types.UnsafePointer) || IsBasic(t, types.Uintptr)
}

// IsBasic reports whether t is a basic type of some kind, by whatever name.
func IsBasic(t types.Type, kind types.BasicKind) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Kind() == kind
}
