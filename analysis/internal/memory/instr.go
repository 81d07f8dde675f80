package memory

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/unheap/unheap/internal/code/syntax"
)

func (m *interpreter) eval(s *state, v ssa.Value) value {
	switch v := v.(type) {
	case nil:
		return nil
	case *ssa.Const:
		return m.constant(v)
	case *ssa.Global:
		return pointTo(m.namedRoot(global, v.String()))
	case *ssa.Function:
		p := m.namedRoot(local, fmt.Sprintf("func %p", v))
		p.closure = v
		return pointTo(p)
	}
	return s.env[v]
}

func (m *interpreter) evalAll(s *state, names []ssa.Value) []value {
	values := make([]value, len(names))
	for i, name := range names {
		values[i] = m.eval(s, name)
	}
	return values
}

func (m *interpreter) constant(c *ssa.Const) value {
	switch t := c.Type(); {
	case c.Value == nil:
		return m.zero(t)
	case isString(t):
		return pointTo(m.literal(c.Value))
	case isBool(t), isNumber(t) && m.byPath:
		return value{{to: m.literal(c.Value), flags: scalar}}
	}
	return nil
}

func (m *interpreter) zero(t types.Type) value {
	var v value
	for _, l := range m.leaves(t) {
		if isBool(l.typ) {
			v = append(v, m.boolean(false).nest(l.at)...)
		} else {
			v = append(v, ref{at: l.at, to: m.nilPlace()})
		}
	}
	return v
}

func (m *interpreter) boolean(b bool) value {
	return value{{to: m.literal(constant.MakeBool(b)), flags: scalar}}
}

// execute runs an instruction that has exactly one outcome.
func (m *interpreter) execute(s *state, instr ssa.Instruction) {
	switch instr := instr.(type) {
	case *ssa.Phi: // set by jump
	case *ssa.Store:
		m.assign(s, instr)
	case *ssa.MapUpdate:
		table, key := m.eval(s, instr.Map), m.eval(s, instr.Key)
		m.use(s, key)
		m.write(s, table, "")
		entry := m.element(table, key)
		m.store(s, m.field(entry, "/"+mapKey), key)
		m.store(s, entry, m.eval(s, instr.Value))
	case *ssa.Send:
		m.share(s, m.eval(s, instr.X), Sent, m.frame.pos, "it is sent on a channel")
	case *ssa.Go:
		m.start(s, m.prepare(s, instr))
	case *ssa.Defer:
		c := m.prepare(s, instr)
		c.deferred = true
		s.defers = appended(s.defers, c)
	case ssa.Value:
		m.define(s, instr, m.compute(s, instr))
	}
}

// compute returns the value of an instruction, or nil if nothing is known.
func (m *interpreter) compute(s *state, instr ssa.Value) value {
	switch instr := instr.(type) {
	case *ssa.Alloc:
		p := m.fresh(local, "")
		if t := elem(instr.Type()); isNumber(t) && m.byPath {
			s.heap[p] = value{{to: m.literal(constant.MakeInt64(0)), flags: scalar}}
		} else if !isAggregate(t) {
			m.set(s, pointTo(p), m.zero(t))
		}
		return pointTo(p)
	case *ssa.MakeSlice, *ssa.MakeMap, *ssa.MakeChan:
		return pointTo(m.fresh(local, ""))
	case *ssa.MakeClosure:
		p := m.fresh(local, "")
		p.closure = instr.Fn.(*ssa.Function)
		for i, v := range instr.Bindings {
			m.set(s, pointTo(m.walk(p, captureStep(i))), m.eval(s, v))
		}
		return pointTo(p)
	case *ssa.MakeInterface:
		return m.box(s, instr)
	case *ssa.ChangeInterface:
		m.noteConversion(s, instr.X, instr.Type())
		return m.eval(s, instr.X)
	case *ssa.TypeAssert:
		return m.unbox(s, instr)
	case *ssa.ChangeType:
		return m.eval(s, instr.X)
	case *ssa.SliceToArrayPointer:
		return m.eval(s, instr.X)
	case *ssa.Convert:
		return m.convert(s, instr.X, instr.Type())
	case *ssa.MultiConvert:
		m.use(s, m.eval(s, instr.X))
	case *ssa.Slice:
		return m.slice(s, instr)
	case *ssa.Extract:
		return m.eval(s, instr.Tuple).part(resultStep(instr.Index))
	case *ssa.Field:
		if t, ok := core(instr.X.Type()).(*types.Struct); ok && len(m.leaves(instr.Type())) > 0 {
			return m.eval(s, instr.X).part(fieldStep(t, instr.Field))
		}
	case *ssa.FieldAddr:
		if t, _ := fieldOf(instr); t != nil {
			return m.field(m.eval(s, instr.X), fieldStep(t, instr.Field))
		}
	case *ssa.IndexAddr:
		return m.index(s, instr)
	case *ssa.Index:
		if is[*types.Array](instr.X.Type()) {
			return m.eval(s, instr.X).part("/" + anyElement).with(vague)
		}
		m.use(s, m.eval(s, instr.X))
	case *ssa.Lookup:
		return m.lookup(s, instr)
	case *ssa.Range:
		return m.eval(s, instr.X)
	case *ssa.Next:
		return m.next(s, instr)
	case *ssa.UnOp:
		return m.unary(s, instr)
	case *ssa.BinOp:
		return m.binary(s, instr)
	}
	return nil
}

// isVariable reports whether addr is a plain variable. Numbers are followed
// only there, since summaries say nothing about them.
func isVariable(addr ssa.Value) bool {
	return syntax.Is[*ssa.Alloc](addr) || syntax.Is[*ssa.FreeVar](addr)
}

func (m *interpreter) assign(s *state, instr *ssa.Store) {
	if isOnlyNamed(instr.Addr) {
		return
	}
	s.retractAbout(instr.Addr)
	addr, v, t := m.eval(s, instr.Addr), m.eval(s, instr.Val), instr.Val.Type()
	if _, ok := instr.Addr.(*ssa.IndexAddr); ok || len(m.leaves(t)) == 0 && !syntax.Is[*ssa.FieldAddr](instr.Addr) {
		m.write(s, addr, "")
	} else {
		m.use(s, addr)
	}
	if isAggregate(t) {
		m.reset(s, addr)
		s.disown(addr)
		v = m.complete(v, t)
	}
	if isAggregate(t) || syntax.Is[*ssa.Const](instr.Val) || isEmptied(instr.Val) || s.awaitsDecoding(addr) {
		m.noteZeroing(s, addr)
	}
	if isDataOfString(instr.Addr) {
		v = m.asString(s, v, "a header makes a string of it, with no copy")
	}
	if !isNumber(t) || isVariable(instr.Addr) {
		m.store(s, addr, v)
	}
}

// complete adds the parts of a struct or array that v says nothing of, as when it
// comes from generic code. An assignment replaces those too.
func (m *interpreter) complete(v value, t types.Type) value {
	if !m.byPath {
		return v
	}
	for _, r := range m.unknown(t, "rest") {
		if !slices.ContainsFunc(v, func(o ref) bool { return o.at == r.at }) {
			v = appended(v, r)
		}
	}
	return v
}

func (m *interpreter) unary(s *state, instr *ssa.UnOp) value {
	x := m.eval(s, instr.X)
	switch instr.Op {
	case token.NOT:
		return x.with(negated)
	case token.ARROW:
		m.receive(s, instr.X)
	case token.MUL:
		if fn := m.funcIn(instr); fn != nil {
			return m.eval(s, fn)
		}
		m.use(s, x)
		if m.arenas[loadedField(instr)] {
			return nil
		}
		if p := x.only(); isNumber(instr.Type()) && isVariable(instr.X) && p != nil {
			return s.heap[p]
		}
		v := m.load(s, x, instr.Type(), instr.X)
		if _, ok := instr.X.(*ssa.Global); ok && instr.Type() == syntax.ErrorType && len(v) == 1 && v[0].to.root.origin == global {
			v[0].to.nonNil = true // a sentinel such as io.EOF
		}
		return v
	}
	return nil
}

func (m *interpreter) binary(s *state, instr *ssa.BinOp) value {
	x, y := m.eval(s, instr.X), m.eval(s, instr.Y)
	if isString(instr.X.Type()) {
		m.use(s, x)
		m.use(s, y)
	} else if isAggregate(instr.X.Type()) {
		m.use(s, slices.DeleteFunc(slices.Concat(x, y), func(r ref) bool { return r.borrow == nil }))
	} else if is[*types.Pointer](instr.X.Type()) {
		m.noteComparison(s, x, y)
	}
	if isAddress(instr.Type()) {
		return x.memory().with(offset)
	}
	if !isBool(instr.Type()) {
		return nil
	}
	// Opposite tests share one identity.
	op, sense := instr.Op, scalar
	if op == token.NEQ || op == token.GEQ || op == token.LEQ {
		op, sense = negations[op], scalar|negated
	}
	if c, ok := instr.Y.(*ssa.Const); ok && c.IsNil() {
		return x.with(sense ^ negated)
	}
	if len(x) != 1 || len(y) != 1 {
		return nil
	}
	a, b := x[0].to, y[0].to
	switch {
	case isBool(instr.X.Type()):
		if truth, ok := s.truth(y); ok && truth {
			return x.with(sense)
		} else if ok {
			return x.with(sense ^ negated)
		}
		return nil
	case a.value != nil && b.value != nil && a.value.Kind() == b.value.Kind():
		if (x[0].flags|y[0].flags)&^scalar == 0 {
			return m.boolean(constant.Compare(a.value, instr.Op, b.value))
		}
		return nil
	case !m.byPath || (x[0].flags|y[0].flags)&^scalar != 0:
		return nil
	case a == b && op == token.EQL && is[*types.Pointer](instr.X.Type()):
		return m.boolean(instr.Op == token.EQL)
	}
	return value{{to: m.comparison(a, op, b), flags: sense}}
}

func (m *interpreter) convert(s *state, from ssa.Value, to types.Type) value {
	x := m.eval(s, from)
	if !isAddress(to) && !isAddress(from.Type()) {
		m.use(s, x) // a conversion to or from a string, which copies
		return nil
	}
	if t := elem(from.Type()); t != nil {
		m.load(s, x, t, from) // settles what it holds, before the cast hides that
	}
	if isNumber(to) {
		return nil
	}
	return x.memory()
}

// box stores a value in an interface. Only a struct or array needs new memory.
func (m *interpreter) box(s *state, instr *ssa.MakeInterface) value {
	// An implicit conversion has no position, but the call that it is for does.
	if users := *instr.Referrers(); len(users) == 1 && users[0].Pos().IsValid() && accumulates(instr.X.Type()) {
		m.frame.pos = users[0].Pos()
	}
	m.noteConversion(s, instr.X, instr.Type())
	x := m.eval(s, instr.X)
	for _, r := range x.memory() {
		if r.at == "" && (r.to.origin == pooled || r.to.outer() == nil && is[*types.Pointer](instr.X.Type())) {
			r.to.boxedAs = typeName(instr.X.Type())
		}
		if r.at == "" && isReplacedByDecoding(instr.X.Type()) {
			r.to.replaced = true
		}
	}
	if !isAggregate(instr.X.Type()) && (len(x.memory()) > 0 || isString(instr.X.Type())) {
		return x
	}
	box := pointTo(m.fresh(local, ""))
	m.set(s, box, x)
	return box
}

func (m *interpreter) unbox(s *state, instr *ssa.TypeAssert) value {
	v := m.eval(s, instr.X)
	if p := v.only(); p != nil && p.origin == pooled && accumulates(instr.AssertedType) {
		p.accumulates = true
	}
	if t := instr.AssertedType; isAggregate(t) || isBool(t) || len(m.leaves(t)) == 0 {
		v = m.load(s, v, t, nil)
	}
	if t := instr.AssertedType; !isString(t) && !is[*types.Interface](t) && !isAggregate(t) {
		v = slices.DeleteFunc(slices.Clone(v), func(r ref) bool {
			return r.to.text || r.to.boxedAs != "" && r.to.boxedAs != typeName(t) // it has another type
		})
	}
	if v = tokenBytes(m.eval(s, instr.X), v, instr.AssertedType); !instr.CommaOk {
		return v
	}
	// Code that asks whether an argument has some type is mostly told no.
	return v.each(func(r *ref) {
		if r.to.root.origin == param {
			r.flags |= doubtful
		}
	}).nest(resultStep(0))
}
