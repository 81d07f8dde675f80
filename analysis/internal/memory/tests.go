package memory

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A test may break the rules on purpose, to see what its own package's Release
// has reset, or that its conversion really makes no copy.

func (an *analyzer) inTestFile(pos token.Pos) bool {
	file := an.pass.Fset.File(pos)
	return file != nil && strings.HasSuffix(file.Name(), "_test.go")
}

// isUnderTest reports whether a test file makes a call into the package that it tests.
func (an *analyzer) isUnderTest(call ssa.CallInstruction) bool {
	var callee types.Object
	if common := call.Common(); common.IsInvoke() {
		callee = common.Method
	} else if fn := common.StaticCallee(); fn != nil {
		callee = fn.Object()
	}
	return callee != nil && callee.Pkg() != nil && an.inTestFile(call.Pos()) && !an.inTestFile(callee.Pos()) &&
		callee.Pkg().Path() == strings.TrimSuffix(an.pass.Pkg.Path(), "_test")
}

func (m *interpreter) callsUnderTest() bool {
	call, ok := m.frame.instr.(*ssa.Call)
	return ok && m.isUnderTest(call)
}

// isExamining reports whether the current instruction is there for a test to
// judge its outcome: a value that is checked, an effect that is asserted, or a panic.
func (m *interpreter) isExamining() bool {
	return recovers(m.frame.fn) || isChecked(m.frame.instr, map[ssa.Instruction]bool{}) ||
		m.callsUnderTest() && precedesAssertion(m.frame.instr)
}

func precedesAssertion(instr ssa.Instruction) bool {
	list := instr.Block().Instrs
	return slices.ContainsFunc(list[slices.Index(list, instr):], func(later ssa.Instruction) bool {
		call, ok := later.(*ssa.Call)
		return ok && isAssertion(&call.Call)
	})
}

func recovers(fn *ssa.Function) bool {
	for instr := range instructions(fn.AnonFuncs...) {
		if call, ok := instr.(*ssa.Call); ok && calleeName(&call.Call) == "recover" {
			return true
		}
	}
	return false
}

// isChecked reports whether instr leads to a branch or an assertion.
func isChecked(instr ssa.Instruction, seen map[ssa.Instruction]bool) bool {
	if seen[instr] {
		return false
	}
	seen[instr] = true
	result, _ := instr.(ssa.Value)
	switch instr := instr.(type) {
	case *ssa.If:
		return true
	case *ssa.Call:
		if isAssertion(&instr.Call) {
			return true
		}
	case *ssa.Store:
		// The arguments of a variadic call, or a table of cases.
		if result = wholeOf(instr.Addr); !isVariable(result) {
			return false
		}
	case *ssa.MapUpdate:
		if table, ok := instr.Map.(*ssa.MakeMap); ok {
			result = table
		}
	}
	return result != nil && slices.ContainsFunc(*result.Referrers(), func(user ssa.Instruction) bool { return isChecked(user, seen) })
}

// wholeOf returns what addr is a field or element of, at any depth.
func wholeOf(addr ssa.Value) ssa.Value {
	switch part := addr.(type) {
	case *ssa.IndexAddr:
		return wholeOf(part.X)
	case *ssa.FieldAddr:
		return wholeOf(part.X)
	}
	return addr
}

// noteComparison is for a test that asks whether the pool handed the same
// memory back. It knows that it holds a pointer to what it put there.
func (m *interpreter) noteComparison(s *state, x, y value) {
	if len(s.released) == 0 || len(x.memory()) == 0 || len(y.memory()) == 0 || !m.inTestFile(m.frame.pos) {
		return
	}
	for _, r := range slices.Concat(x, y) {
		if rel := s.released[r.to]; rel != nil {
			s.suppress(rel)
		}
	}
}

// isAssertion reports whether a call is given the means to fail a test. The
// methods of package testing only print.
func isAssertion(call *ssa.CallCommon) bool {
	args := arguments(call)
	if len(args) > 0 && call.Signature().Recv() != nil && strings.HasPrefix(typeName(args[0].Type()), "testing.") {
		return false
	}
	return slices.ContainsFunc(args, func(arg ssa.Value) bool {
		return slices.ContainsFunc([]string{"Errorf", "Fatalf", "Helper"}, func(name string) bool { return method(arg.Type(), name) != nil })
	})
}
