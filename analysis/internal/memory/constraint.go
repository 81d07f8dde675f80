package memory

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A constraint is the outcome that a path took at a test which could not be decided.
//
// Code often asks one question twice, once to hand memory on and once to put it
// back. A path that answers in both ways would show a fault that never happens.
// So an expression is taken to keep its value until the function assigns to it.
type constraint struct {
	subject string // the expression, spelled alike wherever it recurs
	op      token.Token
	limit   constant.Value
	block   *ssa.BasicBlock // of the latest test of the subject
}

const (
	maxConstraints = 24
	maxKeyDepth    = 6 // levels of an expression
)

var (
	zero = constant.MakeInt64(0)
	one  = constant.MakeInt64(1)

	negations = map[token.Token]token.Token{
		token.EQL: token.NEQ, token.LSS: token.GEQ, token.GTR: token.LEQ,
		token.NEQ: token.EQL, token.GEQ: token.LSS, token.LEQ: token.GTR,
	}
)

// constraintOf states an outcome of cond as a comparison with a constant.
func constraintOf(cond ssa.Value, outcome bool) constraint {
	p := constraint{op: token.NEQ, limit: zero}
	if not, ok := cond.(*ssa.UnOp); ok && not.Op == token.NOT {
		return constraintOf(not.X, !outcome)
	} else if test, ok := cond.(*ssa.BinOp); !ok {
		p.subject = exprKey(cond, 0)
	} else if c, ok := test.Y.(*ssa.Const); !ok {
		p.subject, p.op = exprKey(test.X, 0)+"-"+exprKey(test.Y, 0), test.Op
	} else if p.subject, p.op = exprKey(test.X, 0), test.Op; c.Value != nil {
		p.limit = c.Value
	}
	if !outcome {
		p.op = negations[p.op]
	}
	return p
}

// exprKey names a value by how it is computed. A call with no arguments but a
// receiver counts as a getter.
func exprKey(v ssa.Value, depth int) string {
	of := func(operand ssa.Value) string { return exprKey(operand, depth+1) }
	if depth < maxKeyDepth {
		switch v := v.(type) {
		case *ssa.Const, *ssa.Global:
			return "(" + v.String() + ")"
		case *ssa.Alloc, *ssa.FreeVar:
			if v.Pos().IsValid() { // the same inside a closure and around it
				return fmt.Sprintf("(var %d)", v.Pos())
			}
		case *ssa.FieldAddr:
			return fmt.Sprintf("(%s.%d)", of(v.X), v.Field)
		case *ssa.Field:
			return fmt.Sprintf("(%s.%d)", of(v.X), v.Field)
		case *ssa.Convert:
			return of(v.X)
		case *ssa.BinOp:
			return "(" + of(v.X) + v.Op.String() + of(v.Y) + ")"
		case *ssa.UnOp:
			if v.Op != token.ARROW {
				return v.Op.String() + of(v.X)
			}
		case *ssa.Extract:
			if test, ok := v.Tuple.(*ssa.TypeAssert); ok {
				return fmt.Sprintf("(%s.(%s)#%d)", of(test.X), test.AssertedType, v.Index)
			}
		case *ssa.Call:
			name, args := calleeName(&v.Call), arguments(&v.Call)
			if len(args) == 1 && (name == "len" || name == "cap" || v.Call.Signature().Recv() != nil) {
				return name + "(" + of(args[0]) + ")"
			}
		}
	}
	return fmt.Sprintf("(%p)", v)
}

// contradicts reports whether no value of the subject satisfies both constraints.
func (p constraint) contradicts(q constraint) bool {
	if p.limit.Kind() != q.limit.Kind() {
		return false
	}
	fits := func(v constant.Value) bool {
		return constant.Compare(v, p.op, p.limit) && constant.Compare(v, q.op, q.limit)
	}
	if p.limit.Kind() != constant.Int {
		return p.op == token.EQL && !fits(p.limit) || q.op == token.EQL && !fits(q.limit)
	}
	isLength := strings.HasPrefix(p.subject, "len(") && !strings.Contains(p.subject, "-")
	for _, limit := range []constant.Value{p.limit, q.limit} {
		for _, v := range []constant.Value{constant.BinaryOp(limit, token.SUB, one), limit, constant.BinaryOp(limit, token.ADD, one)} {
			if fits(v) && (!isLength || constant.Sign(v) >= 0) {
				return false
			}
		}
	}
	return true
}

// constrain records an outcome of a test, and reports whether it agrees with the earlier ones.
func (s *state) constrain(test *ssa.If, outcome bool) bool {
	p := constraintOf(test.Cond, outcome)
	p.block = test.Block()
	kept := slices.Clone(s.constraints[max(0, len(s.constraints)-maxConstraints):])
	for i, q := range kept {
		if q.subject == p.subject {
			if p.contradicts(q) {
				return false
			}
			kept[i].block = p.block
		}
	}
	s.constraints = append(kept, p)
	return true
}

// lacksRoom reports whether the path has found some size to exceed the capacity of a slice.
func (s *state) lacksRoom(slice ssa.Value) bool {
	if len(s.constraints) == 0 {
		return false
	}
	capacity := "cap(" + exprKey(slice, 0) + ")"
	return slices.ContainsFunc(s.constraints, func(p constraint) bool {
		return p.op == token.GTR && strings.HasSuffix(p.subject, "-"+capacity) ||
			p.op == token.LSS && strings.HasPrefix(strings.TrimPrefix(p.subject, "("), capacity+"-")
	})
}

// noteEmpty marks a slice or string if an outcome of cond leaves it no elements.
func (m *interpreter) noteEmpty(s *state, cond ssa.Value, outcome bool) {
	x := foundEmpty(cond, outcome)
	if x == nil {
		return
	}
	if v, ok := s.env[x]; ok && !is[*types.Map](x.Type()) {
		s.env[x] = v.with(empty)
		if load, ok := x.(*ssa.UnOp); ok {
			if cell := m.eval(s, load.X).only(); s.heap[cell] != nil {
				s.heap[cell] = s.heap[cell].with(empty)
			}
		}
	}
}

// foundEmpty returns the x for which an outcome of cond means len(x) == 0 or x == "", or nil.
func foundEmpty(cond ssa.Value, outcome bool) ssa.Value {
	test, ok := cond.(*ssa.BinOp)
	if !ok || constant.Compare(one, test.Op, zero) == outcome || constant.Compare(zero, test.Op, zero) != outcome {
		return nil
	}
	if c, ok := test.Y.(*ssa.Const); ok && c.Value != nil && c.Value.ExactString() == `""` {
		return test.X
	}
	if length, ok := test.X.(*ssa.Call); ok && isZero(test.Y) && calleeName(&length.Call) == "len" && len(length.Call.Args) == 1 {
		return length.Call.Args[0]
	}
	return nil
}

func (s *state) retract(outdated func(constraint) bool) {
	if slices.ContainsFunc(s.constraints, outdated) {
		s.constraints = slices.DeleteFunc(slices.Clone(s.constraints), outdated)
	}
}

// retractAbout is for an assignment through addr.
func (s *state) retractAbout(addr ssa.Value) {
	if len(s.constraints) > 0 {
		name := exprKey(addr, 0)
		s.retract(func(p constraint) bool { return strings.Contains(p.subject, name) })
	}
}

// retractWithin lets the tests that a loop or closure makes come out differently in its next run.
func (s *state) retractWithin(start *ssa.BasicBlock) {
	s.retract(func(p constraint) bool { return p.block.Parent() == start.Parent() && start.Dominates(p.block) })
}
