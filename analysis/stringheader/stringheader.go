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

	"github.com/unheap/unheap/analysis/internal/header"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/vet/report"
)

const doc = `find string headers that are cast to slice headers

A string is two words, a pointer and a length. A slice is three. The cast reads
the slice's capacity from whatever lies after the string, so that reslicing may
panic and append may overwrite other memory.

	b := *(*[]byte)(unsafe.Pointer(&s)) // safe: unsafe.Slice(unsafe.StringData(s), len(s))

A cast is accepted if the code sets the capacity itself, or never reads it. A
slice that gets a string's data and length, and no capacity, is reported too.`

// Analyzer reports casts that take a slice's capacity from beyond a string.
var Analyzer = &analysis.Analyzer{
	Name:       "stringheader",
	Doc:        doc,
	Requires:   buildssa.Analyzer.Requires,
	Run:        run,
	ResultType: report.ResultType,
}

func finding(pos token.Pos, fault string, steps []analysis.RelatedInformation) []report.Finding {
	return []report.Finding{{
		Diagnostic: analysis.Diagnostic{Pos: pos, Category: "garbage-capacity", Message: fault, Related: steps},
		Advice:     "use []byte(s), or unsafe.Slice(unsafe.StringData(s), len(s)) for bytes that are only read",
	}}
}

func run(pass *analysis.Pass) (any, error) {
	var found []report.Finding
	if !hasUnsafePointer(pass.TypesInfo) {
		return found, nil // most packages, which are spared the SSA form
	}
	built, err := buildssa.Analyzer.Run(pass)
	if err != nil {
		return nil, err
	}
	code := built.(*buildssa.SSA)
	for _, fn := range append([]*ssa.Function{code.Pkg.Func("init")}, code.SrcFuncs...) {
		for _, block := range fn.Blocks {
			for _, instr := range block.Instrs {
				switch instr := instr.(type) {
				case *ssa.Convert:
					found = append(found, checkCast(instr)...)
				case *ssa.Alloc:
					found = append(found, checkUnset(instr)...)
				}
			}
		}
	}
	return report.All(pass, found), nil
}

func hasUnsafePointer(info *types.Info) bool {
	for _, expr := range info.Types {
		if header.IsBasic(expr.Type, types.UnsafePointer) {
			return true
		}
	}
	return false
}

func checkCast(cast *ssa.Convert) []report.Finding {
	if !header.IsBasic(cast.X.Type(), types.UnsafePointer) || !isSliceHeader(pointee(cast.Type())) {
		return nil
	}
	source := stringSource(cast.X, 0)
	if source == nil || !readsCapacity(cast) {
		return nil
	}
	return finding(cast.Pos(), "a string header is cast to a slice header, so the capacity is whatever follows it in memory", []analysis.RelatedInformation{
		{Pos: source.Pos(), Message: "this points to two words: a string's data and length"},
		{Pos: cast.Pos(), Message: "this reads three: data, length and capacity"},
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
	return ok && field.Field+1 < s.NumFields() && header.IsLength(s.Field(field.Field+1).Type())
}

// readsCapacity reports whether the third word behind the pointer can matter.
func readsCapacity(pointer ssa.Value) bool {
	return slices.ContainsFunc(*pointer.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.FieldAddr, *ssa.IndexAddr:
			return wordOf(user) == capacityWord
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
			return wordOf(user) == capacityWord
		case *ssa.Store:
			return user.Val != slice || !setsCapacity(user.Addr)
		case *ssa.IndexAddr, *ssa.Index:
			return false
		case *ssa.Convert:
			return false // string(b)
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
		case *ssa.FieldAddr, *ssa.IndexAddr:
			return wordOf(user) == capacityWord && slices.ContainsFunc(*user.(ssa.Value).Referrers(), func(i ssa.Instruction) bool { return syntax.Is[*ssa.Store](i) })
		}
		return false
	})
}
