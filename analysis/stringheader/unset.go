package stringheader

import (
	"go/types"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/unheap/unheap/internal/vet/report"
)

// An assembly is what a function does to a variable that holds a slice header.
type assembly struct {
	text     *ssa.Store // gives it a string's data
	copy     *ssa.Store // moves it to another variable
	capacity bool       // the capacity is set, or may be
	asSlice  bool       // it is read as a slice, in a way that needs the capacity
}

// checkUnset finds a slice that is put together from a string's two words alone.
func checkUnset(variable *ssa.Alloc) []report.Finding {
	if !isSliceHeader(pointee(variable.Type())) {
		return nil
	}
	var a assembly
	if a.follow(variable); a.text == nil || a.capacity || !a.asSlice {
		return nil
	}
	return finding(a.text.Pos(), "a string header is copied into a slice header, and the capacity is left below the length", []analysis.RelatedInformation{
		{Pos: variable.Pos(), Message: "this starts with a capacity of 0"},
		{Pos: a.text.Pos(), Message: "it gets a string's bytes, and nothing sets its capacity"},
	})
}

// follow visits the uses of a pointer to the variable, under any type.
func (a *assembly) follow(pointer ssa.Value) {
	for _, user := range *pointer.Referrers() {
		switch user := user.(type) {
		case *ssa.Convert:
			a.follow(user)
		case *ssa.UnOp:
			_, isSlice := user.Type().Underlying().(*types.Slice)
			a.asSlice = a.asSlice || isSlice && needsCapacity(user)
			if !isSlice {
				a.followCopies(user)
			}
		case *ssa.Store:
			load, _ := user.Val.(*ssa.UnOp)
			if user.Addr == pointer && isStringHeader(user.Val.Type().Underlying()) {
				a.text = user
			} else if user != a.copy && (load == nil || load.X != pointer) { // a return statement stores a named result to itself
				a.capacity = true
			}
		case *ssa.FieldAddr, *ssa.IndexAddr:
			a.followWord(user.(ssa.Value), wordOf(user))
		default:
			a.capacity = true
		}
	}
}

// followCopies goes from a composite literal to the variable that it initialises.
func (a *assembly) followCopies(literal ssa.Value) {
	for _, user := range *literal.Referrers() {
		if store, ok := user.(*ssa.Store); ok && a.copy == nil {
			if variable, ok := store.Addr.(*ssa.Alloc); ok {
				a.copy = store
				a.follow(variable)
			}
		}
	}
}

func (a *assembly) followWord(addr ssa.Value, word int) {
	a.capacity = a.capacity || word == capacityWord || word == noWord
	for _, user := range *addr.Referrers() {
		if store, ok := user.(*ssa.Store); ok && word == dataWord && isStringData(store.Val) {
			a.text = store
		}
	}
}

// isStringData reports whether v was read from a string's header.
func isStringData(v ssa.Value) bool {
	load, ok := v.(*ssa.UnOp)
	if !ok {
		return false
	}
	switch addr := load.X.(type) {
	case *ssa.FieldAddr:
		return isStringHeader(pointee(addr.X.Type()))
	case *ssa.IndexAddr:
		return stringSource(addr.X, 0) != nil
	}
	return false
}
