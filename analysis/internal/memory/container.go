package memory

import (
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

func (m *interpreter) slice(s *state, instr *ssa.Slice) value {
	if isZero(instr.Max) {
		return pointTo(m.fresh(local, "")) // x[:0:0] can reach nothing of x
	}
	var flags Flags
	if instr.Low != nil && !isZero(instr.Low) {
		flags |= offset
	}
	if instr.High != nil {
		flags |= cut | short
	}
	if instr.Max != nil {
		flags |= full
	}
	x := m.eval(s, instr.X)
	if isZero(instr.High) || isPop(instr) {
		m.dropElements(s, x)
	}
	if m.byPath && is[*types.Pointer](instr.X.Type()) {
		x = x.each(func(r *ref) { r.trail = r.trail.then(m.frame.pos, "slicing it makes no copy") })
	}
	return x.with(flags).each(func(r *ref) {
		if instr.High != nil {
			r.end = smallConstant(instr.High)
		}
		if r.has(offset) {
			r.end = 0
		}
		if isZero(instr.High) {
			r.view = nil // it shows nothing of what was there
		}
	})
}

// isPop reports whether instr is x[:n-k], which takes the latest elements off a stack.
func isPop(instr *ssa.Slice) bool {
	high, ok := instr.High.(*ssa.BinOp)
	return ok && high.Op == token.SUB
}

func (m *interpreter) index(s *state, instr *ssa.IndexAddr) value {
	x := m.eval(s, instr.X)
	if is[*types.Pointer](instr.X.Type()) && isHeaderArray(elem(instr.X.Type())) && isZero(instr.Index) {
		return x // the data word, as in fieldStep
	}
	if t := elem(instr.Type()); len(m.leaves(t)) > 0 {
		return m.element(x, m.eval(s, instr.Index))
	}
	if isZero(instr.Index) || countsFromZero(instr.Index) {
		return x
	}
	return x.each(func(r *ref) {
		if r.end = 0; smallConstant(instr.Index) > 0 && !r.has(offset) {
			r.end = smallConstant(instr.Index) + 1
		}
		r.flags |= offset
	})
}

// smallConstant returns the value of an index if it is known, and otherwise 0.
func smallConstant(v ssa.Value) int32 {
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Value.Kind() == constant.Int {
		if n, exact := constant.Int64Val(c.Value); exact && n > 0 && n < 1<<30 {
			return int32(n)
		}
	}
	return 0
}

// countsFromZero reports whether v is the index of a loop that starts at 0.
func countsFromZero(v ssa.Value) bool {
	if next, ok := v.(*ssa.BinOp); ok {
		phi, ok := next.X.(*ssa.Phi)
		return ok && phi.Comment == "rangeindex" && next.Block() == phi.Block()
	}
	phi, ok := v.(*ssa.Phi)
	return ok && isZero(phi.Edges[0])
}

func (m *interpreter) lookup(s *state, instr *ssa.Lookup) value {
	x, key := m.eval(s, instr.X), m.eval(s, instr.Index)
	m.use(s, x)
	if isString(instr.Index.Type()) {
		m.use(s, key)
	}
	t := elem(instr.X.Type())
	if t == nil {
		return nil
	}
	v := m.load(s, m.element(x, key), t, nil)
	if instr.CommaOk {
		return v.nest(resultStep(0))
	}
	return v
}

func (m *interpreter) next(s *state, instr *ssa.Next) value {
	x := m.eval(s, instr.Iter)
	m.use(s, x)
	table, ok := core(instr.Iter.(*ssa.Range).X.Type()).(*types.Map)
	if !ok {
		return nil
	}
	entry := m.element(x, nil)
	key := m.load(s, m.field(entry, "/"+mapKey), table.Key(), nil)
	return key.nest(resultStep(1)).union(m.load(s, entry, table.Elem(), nil).nest(resultStep(2)))
}
