package memory

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

type parameter struct {
	fn    *ssa.Function
	index int
}

// An edit is a write to the bytes of a function's own string parameter.
type edit struct {
	parameter
	pos   token.Pos
	trail *note
}

// noteBorrowedArguments records which parameters get a string that is really a slice.
func (m *machine) noteBorrowedArguments(c *call, fn *ssa.Function) {
	for i, arg := range c.args {
		if slices.ContainsFunc(arg, func(r ref) bool { return r.borrow != nil }) && !m.inTestFile(c.pos) {
			m.getsBorrowed[parameter{fn, i}] = true
		}
	}
}

// reportEdits leaves out the way that parsers edit in place: the package makes
// strings of its own buffer and passes them, directly or by way of private
// fields, to a private function that rewrites them.
func (an *analyzer) reportEdits(funcs []*ssa.Function) {
	for _, e := range an.edits {
		private := e.fn.Object() != nil && !e.fn.Object().Exported()
		if !private || !an.getsBorrowed[e.parameter] && (!an.makesStrings || !an.getsOnlyPrivateFields(e.parameter, funcs)) {
			an.faults.add(StringWrite, e.pos, e.trail)
		}
	}
}

func (an *analyzer) getsOnlyPrivateFields(p parameter, funcs []*ssa.Function) bool {
	called := false
	for instr := range instructions(funcs...) {
		call, ok := instr.(ssa.CallInstruction)
		if !ok || call.Common().StaticCallee() != p.fn || an.inTestFile(call.Pos()) {
			continue
		}
		load, ok := call.Common().Args[p.index].(*ssa.UnOp)
		if !ok {
			return false
		}
		if _, field := fieldOf(load.X); field == nil || field.Exported() {
			return false
		}
		called = true
	}
	return called
}
