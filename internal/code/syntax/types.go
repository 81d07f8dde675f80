package syntax

import (
	"go/types"
	"slices"
)

func FitsInt32(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && slices.Contains([]types.BasicKind{types.Int8, types.Int16, types.Int32, types.Uint8, types.Uint16}, basic.Kind())
}

// IsBasic reports whether t's underlying type has any of the properties.
func IsBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// IsNamed reports whether t has one of some full names, such as "bytes.Buffer".
func IsNamed(t types.Type, names ...string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && slices.Contains(names, named.Obj().Pkg().Path()+"."+named.Obj().Name())
}

// Method returns the method of an addressable t that code in pkg knows by a name, or nil.
func Method(t types.Type, pkg *types.Package, name string) *types.Func {
	obj, _, _ := types.LookupFieldOrMethod(t, true, pkg, name)
	fn, _ := obj.(*types.Func)
	return fn
}

// Pointee returns what t points to, or t if it is no pointer.
func Pointee(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

var (
	ByteSlice = types.NewSlice(types.Typ[types.Byte])
	ErrorType = types.Universe.Lookup("error").Type()
)

// Contains reports whether a value of type t directly contains one whose
// underlying type matches.
func Contains(t types.Type, match func(types.Type) bool) bool {
	inVariable := func(v *types.Var) bool { return Contains(v.Type(), match) }
	switch t := t.Underlying().(type) {
	case *types.Array:
		return Contains(t.Elem(), match)
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), inVariable)
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(t.Variables()), inVariable)
	}
	return match(t.Underlying())
}

// HasReferences reports whether a t can refer to memory that can be changed.
// Numbers, strings, and structs and arrays of them cannot.
func HasReferences(t types.Type) bool {
	return Contains(t, func(t types.Type) bool {
		basic, ok := t.(*types.Basic)
		return !ok || basic.Kind() == types.UnsafePointer
	})
}
