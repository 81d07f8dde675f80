// Package stringheader defines an analyzer that finds strings that are cast to
// slices.
package stringheader

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/buildssa"
	"golang.org/x/tools/go/ssa"

	"github.com/unheap/unheap/analysis/internal/report"
)

const doc = `find string headers that are cast to slice headers

A string is two words, a pointer and a length. A slice is three. The cast reads
the slice's capacity from whatever lies after the string, so that reslicing may
panic and append may overwrite other memory.

	b := *(*[]byte)(unsafe.Pointer(&s)) // safe: unsafe.Slice(unsafe.StringData(s), len(s))

A cast is accepted if the code sets the capacity itself, or never reads it.`

// Analyzer reports casts that take a slice's capacity from beyond a string.
var Analyzer = &analysis.Analyzer{
	Name:     "stringheader",
	Doc:      doc,
	Requires: []*analysis.Analyzer{buildssa.Analyzer},
	Run:      run,
}

const message = "a string header is cast to a slice header, so the capacity is whatever follows it in memory; " +
	"use []byte(s), or unsafe.Slice(unsafe.StringData(s), len(s)) for bytes that are only read"

func run(pass *analysis.Pass) (any, error) {
	for _, fn := range pass.ResultOf[buildssa.Analyzer].(*buildssa.SSA).SrcFuncs {
		for _, block := range fn.Blocks {
			for _, instr := range block.Instrs {
				if cast, ok := instr.(*ssa.Convert); ok && isUnsafePointer(cast.X.Type()) && isSliceHeader(pointee(cast.Type())) {
					check(pass, cast)
				}
			}
		}
	}
	return nil, nil
}

func check(pass *analysis.Pass, cast *ssa.Convert) {
	source := stringSource(cast.X, 0)
	if source == nil || !readsCapacity(cast) {
		return
	}
	report.Diagnostic(pass, analysis.Diagnostic{
		Pos: cast.Pos(), Category: "garbage-capacity", Message: message,
		Related: []analysis.RelatedInformation{
			{Pos: source.Pos(), Message: "this points to two words: a string's data and length"},
			{Pos: cast.Pos(), Message: "this reads three: data, length and capacity"},
		},
	})
}

// stringSource returns the conversion that made v out of a pointer to a string
// header, or nil. The type that the memory started with is the one that counts.
func stringSource(v ssa.Value, depth int) *ssa.Convert {
	if depth > 8 {
		return nil
	}
	switch v := v.(type) {
	case *ssa.Phi:
		for _, edge := range v.Edges {
			if source := stringSource(edge, depth+1); source != nil {
				return source
			}
		}
	case *ssa.ChangeType:
		return stringSource(v.X, depth+1)
	case *ssa.Convert:
		if inner, ok := v.X.(*ssa.Convert); ok {
			return stringSource(inner, depth+1)
		}
		if isStringHeader(pointee(v.X.Type())) && !hasCapacityAfter(v.X) {
			return v
		}
	}
	return nil
}

// hasCapacityAfter reports whether addr is a field that an int follows.
func hasCapacityAfter(addr ssa.Value) bool {
	field, ok := addr.(*ssa.FieldAddr)
	if !ok {
		return false
	}
	s, ok := pointee(field.X.Type()).(*types.Struct)
	return ok && field.Field+1 < s.NumFields() && isWord(s.Field(field.Field+1).Type())
}

// readsCapacity reports whether the third word behind the pointer can matter.
func readsCapacity(pointer ssa.Value) bool {
	return slices.ContainsFunc(*pointer.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.FieldAddr:
			return user.Field == 2
		case *ssa.UnOp:
			return user.Op == token.MUL && needsCapacity(user)
		}
		return true
	})
}

// needsCapacity reports whether a slice is put to any use that involves its
// capacity before that is repaired.
func needsCapacity(slice ssa.Value) bool {
	return slices.ContainsFunc(*slice.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.Field:
			return user.Field == 2
		case *ssa.Store:
			return user.Val != slice || !setsCapacity(user.Addr)
		case *ssa.IndexAddr:
			return false
		case *ssa.Call:
			builtin, ok := user.Call.Value.(*ssa.Builtin)
			return !ok || builtin.Name() != "len" && builtin.Name() != "copy"
		}
		return true
	})
}

// setsCapacity reports whether the third word of a variable is assigned to.
func setsCapacity(pointer ssa.Value) bool {
	users := pointer.Referrers()
	return users != nil && slices.ContainsFunc(*users, func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.Convert:
			return setsCapacity(user)
		case *ssa.FieldAddr:
			return user.Field == 2 && slices.ContainsFunc(*user.Referrers(), func(i ssa.Instruction) bool {
				_, ok := i.(*ssa.Store)
				return ok
			})
		}
		return false
	})
}

// pointee returns the underlying type that t points to, or nil.
func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem().Underlying()
	}
	return nil
}

func isStringHeader(t types.Type) bool {
	if s, ok := t.(*types.Struct); ok && s.NumFields() == 1 {
		return isStringHeader(s.Field(0).Type().Underlying())
	}
	return t != nil && (isBasic(t, types.String) || isHeader(t, 2) || allowsString(t))
}

// allowsString reports whether t is a constraint such as ~string.
func allowsString(t types.Type) bool {
	c, ok := t.(*types.Interface)
	return ok && !c.IsMethodSet() &&
		!types.Satisfies(types.Typ[types.Int], c) && types.Satisfies(types.Typ[types.String], c)
}

func isSliceHeader(t types.Type) bool {
	_, ok := t.(*types.Slice)
	return ok || isHeader(t, 3)
}

// isHeader reports whether t is a struct of a data pointer and then lengths.
func isHeader(t types.Type, words int) bool {
	s, ok := t.(*types.Struct)
	if !ok || s.NumFields() != words {
		return false
	}
	data := s.Field(0).Type()
	return (isUnsafePointer(data) || isBasic(data, types.Uintptr) || pointee(data) != nil) &&
		isWord(s.Field(1).Type()) && isWord(s.Field(words-1).Type())
}

func isWord(t types.Type) bool { return isBasic(t, types.Int) || isBasic(t, types.Uintptr) }

func isUnsafePointer(t types.Type) bool { return isBasic(t, types.UnsafePointer) }

func isBasic(t types.Type, kind types.BasicKind) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Kind() == kind
}
