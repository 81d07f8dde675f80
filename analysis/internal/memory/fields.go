package memory

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// reusedFields returns the struct fields whose memory the package empties in
// order to fill it again. Such memory goes into a pool along with its struct.
// Any other field may point to something shared, such as the caller's input.
func reusedFields(funcs []*ssa.Function) map[*types.Var]bool {
	reused := map[*types.Var]bool{}
	for instr := range instructions(funcs...) {
		if load, ok := emptied(instr).(*ssa.UnOp); ok {
			if _, field := fieldOf(load.X); field != nil {
				reused[field] = true
			}
		}
	}
	return reused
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
