package memory

import "golang.org/x/tools/go/ssa"

// funcVariables returns the package-level variables that start as a function,
// and that the package never assigns to again.
func funcVariables(init *ssa.Function, funcs []*ssa.Function) map[*ssa.Global]*ssa.Function {
	vars := map[*ssa.Global]*ssa.Function{}
	for _, fn := range append([]*ssa.Function{init}, funcs...) {
		for _, block := range fn.Blocks {
			for _, instr := range block.Instrs {
				store, ok := instr.(*ssa.Store)
				if !ok {
					continue
				}
				variable, _ := store.Addr.(*ssa.Global)
				if code, ok := store.Val.(*ssa.Function); ok && variable != nil && fn == init {
					vars[variable] = code
				} else {
					delete(vars, variable)
				}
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
