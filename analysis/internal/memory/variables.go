package memory

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// What a whole package does with its fields and variables is found before any
// function is run.

// reusedFields returns the struct fields whose memory the package empties in
// order to fill it again. Such memory goes into a pool along with its struct.
// Any other field may point to something shared, such as the caller's input.
func reusedFields(funcs []*ssa.Function) map[*types.Var]bool {
	reused := map[*types.Var]bool{}
	for instr := range instructions(funcs...) {
		if field := loadedField(emptied(instr)); field != nil {
			reused[field] = true
		}
	}
	return reused
}

// arenaFields returns the private slice fields that the package never shortens,
// and of which it hands out the end: x.buf[len(x.buf)-n:]. No byte of such an
// arena is used twice, so what it handed out stays valid after a Put.
func arenaFields(funcs []*ssa.Function) map[*types.Var]bool {
	arenas := map[*types.Var]bool{}
	for instr := range instructions(funcs...) {
		slice, ok := instr.(*ssa.Slice)
		if !ok {
			continue
		}
		field := loadedField(slice.X)
		if field == nil || field.Exported() || !is[*types.Slice](field.Type()) {
			continue
		}
		if slice.High != nil && (slice.Low == nil || isZero(slice.Low)) {
			arenas[field] = false
		} else if _, settled := arenas[field]; !settled && countsFromEnd(slice.Low, field) {
			arenas[field] = true
		}
	}
	return arenas
}

// countsFromEnd reports whether index is a length that field had, or that less something.
func countsFromEnd(index ssa.Value, field *types.Var) bool {
	if diff, ok := index.(*ssa.BinOp); ok && diff.Op == token.SUB {
		index = diff.X
	}
	length, ok := index.(*ssa.Call)
	return ok && calleeName(&length.Call) == "len" && len(length.Call.Args) == 1 && loadedField(length.Call.Args[0]) == field
}

// loadedField returns the struct field that v is read from, or nil.
func loadedField(v ssa.Value) *types.Var {
	load, ok := v.(*ssa.UnOp)
	if !ok {
		return nil
	}
	_, field := fieldOf(load.X)
	return field
}

// emptied returns the x of x[:0], clear(x) or x.Reset(), or nil.
func emptied(instr ssa.Instruction) ssa.Value {
	switch instr := instr.(type) {
	case *ssa.Slice:
		if isZero(instr.High) && instr.Max == nil {
			return instr.X
		}
	case *ssa.Call:
		args := arguments(&instr.Call)
		switch calleeName(&instr.Call) {
		case "clear":
			if len(args) == 1 {
				return args[0]
			}
		case "Reset":
			if len(args) > 0 && accumulates(args[0].Type()) {
				return args[0]
			}
		}
	}
	return nil
}

func isZero(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.Value != nil && c.Value.ExactString() == "0"
}

// funcVariables returns the package-level variables that start as a function,
// and that the package never assigns to again.
func funcVariables(init *ssa.Function, funcs []*ssa.Function) map[*ssa.Global]*ssa.Function {
	vars := map[*ssa.Global]*ssa.Function{}
	for instr := range instructions(append([]*ssa.Function{init}, funcs...)...) {
		if store, ok := instr.(*ssa.Store); ok {
			variable, _ := store.Addr.(*ssa.Global)
			if code, ok := store.Val.(*ssa.Function); ok && variable != nil && store.Parent() == init {
				vars[variable] = code
			} else {
				delete(vars, variable)
			}
		}
	}
	return vars
}

// funcIn returns the function that v loads from such a variable, or nil.
func (an *analyzer) funcIn(v ssa.Value) *ssa.Function {
	if load, ok := v.(*ssa.UnOp); ok {
		if variable, ok := load.X.(*ssa.Global); ok {
			return an.funcVars[variable]
		}
	}
	return nil
}
