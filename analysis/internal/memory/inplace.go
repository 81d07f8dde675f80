package memory

import (
	"go/token"

	"golang.org/x/tools/go/ssa"
)

// An edit is a write to the bytes of a function's own string parameter.
type edit struct {
	fn    *ssa.Function
	param int
	pos   token.Pos
	trail *note
}

// reportEdits leaves out the way that parsers unescape in place: the package
// makes strings of its own buffer, keeps them in private fields, and passes
// only those fields to a private function that rewrites them.
func (u *unit) reportEdits(funcs []*ssa.Function) {
	for _, e := range u.edits {
		if !u.makesStrings || !u.getsOnlyPrivateFields(e, funcs) {
			u.faults.add(StringWrite, e.pos, e.trail)
		}
	}
}

func (u *unit) getsOnlyPrivateFields(e edit, funcs []*ssa.Function) bool {
	if obj := e.fn.Object(); obj == nil || obj.Exported() {
		return false
	}
	called := false
	for instr := range instructions(funcs...) {
		call, ok := instr.(ssa.CallInstruction)
		if !ok || call.Common().StaticCallee() != e.fn || u.inTestFile(call.Pos()) {
			continue
		}
		load, ok := call.Common().Args[e.param].(*ssa.UnOp)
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
