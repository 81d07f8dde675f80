package stringheader

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/unheap/unheap/analysis/internal/header"
	"github.com/unheap/unheap/internal/code/syntax"
)

// The words of a header.
const (
	dataWord     = 0
	capacityWord = 2
	noWord       = -1
)

// wordOf returns the word of a header that v selects, or takes the address of.
func wordOf(v ssa.Instruction) int {
	switch v := v.(type) {
	case *ssa.FieldAddr:
		return fieldWord(pointee(v.X.Type()), v.Field)
	case *ssa.Field:
		return fieldWord(v.X.Type(), v.Field)
	case *ssa.IndexAddr:
		if index, ok := v.Index.(*ssa.Const); ok && header.Words(pointee(v.X.Type())) > 0 {
			return int(index.Int64())
		}
	}
	return noWord
}

func fieldWord(t types.Type, field int) int {
	if header.Words(t) == 0 {
		return noWord
	}
	if s := t.Underlying().(*types.Struct); field > 0 && header.IsBasic(s.Field(0).Type(), types.String) {
		return field + 1
	}
	return field
}

// pointee returns the underlying type that t points to, or the invalid type.
func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem().Underlying()
	}
	return types.Typ[types.Invalid]
}

func isStringHeader(t types.Type) bool {
	if s, ok := t.(*types.Struct); ok && s.NumFields() == 1 {
		return isStringHeader(s.Field(0).Type().Underlying())
	}
	return header.IsBasic(t, types.String) || header.Words(t) == header.String || allowsString(t)
}

// allowsString reports whether t is a constraint such as ~string.
func allowsString(t types.Type) bool {
	c, ok := t.(*types.Interface)
	return ok && !c.IsMethodSet() &&
		!types.Satisfies(types.Typ[types.Int], c) && types.Satisfies(types.Typ[types.String], c)
}

func isSliceHeader(t types.Type) bool {
	return syntax.Is[*types.Slice](t) || header.Words(t) == header.Slice
}
