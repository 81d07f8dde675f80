package memory

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/unheap/unheap/internal/code/syntax"
)

// A fill is what one path has done to a buffer or hash.
type fill struct {
	stale   *note // its first use, if that came before any reset
	offered bool  // that use only made it an io.Writer, so a reset is still in time
	dirty   bool  // it was used since the last reset
}

// merge gives the benefit of the doubt.
func (f fill) merge(o fill) fill {
	if o.stale == nil {
		f.stale = nil
	}
	f.dirty = f.dirty && o.dirty
	return f
}

// accumulates reports whether t keeps what is written to it until its Reset.
// A home-made buffer is judged by what happens to its slice instead.
func accumulates(t types.Type) bool {
	if name := typeName(t); name == "bytes.Buffer" || name == "strings.Builder" {
		return true
	} else if name == "" {
		return false
	}
	reset := method(t, "Reset")
	if reset == nil || method(t, "Write") == nil {
		return false
	}
	isHash := method(t, "Sum") != nil
	return isHash || reset.Params().Len() == 1 && typeName(reset.Params().At(0).Type()) == "io.Writer"
}

// noteMethod follows the methods of buffers and hashes by name.
func (m *interpreter) noteMethod(s *state, c *call) {
	common := c.instr.Common()
	if common.Signature().Recv() == nil || len(c.args) == 0 {
		return
	}
	recv, name := c.args[0], c.name
	if !accumulates(c.operands[0].Type()) {
		if common.IsInvoke() && isResetName(name) {
			m.reset(s, slices.Concat(c.args...))
		}
		return
	}
	switch {
	case isResetName(name):
		m.reset(s, recv)
	case name == "Len":
		for _, r := range recv.memory() {
			if _, used := s.fills[r.to]; !used {
				m.reset(s, value{r}) // it checks for leftovers itself
			}
		}
	case name == "WriteTo", name == "Next", name == "Flush" && m.boundWriters, strings.HasPrefix(name, "Read") && name != "ReadFrom":
		m.drain(s, recv)
	case strings.HasPrefix(name, "Write"), name == "ReadFrom":
		m.refill(s, recv, name)
		m.touch(s, recv, name+" adds to what the last user left", false)
	case name == "Bytes", name == "String", strings.HasPrefix(name, "Sum"):
		m.touch(s, recv, name+" includes what the last user left", false)
	}
}

// poolMayReset reports whether a call of Get or Put runs code that is not in
// sight, and that the caller may know to reset. A package cannot know that of an
// interface which it declares and leaves to others to implement.
func (an *analyzer) poolMayReset(call *ssa.CallCommon) bool {
	if !call.IsInvoke() {
		return false
	}
	pool, ok := types.Unalias(call.Value.Type()).(*types.Named)
	if !ok || pool.Obj().Pkg() != an.pass.Pkg || !types.IsInterface(pool) {
		return true
	}
	scope := an.pass.Pkg.Scope()
	return slices.ContainsFunc(scope.Names(), func(name string) bool {
		t, ok := scope.Lookup(name).(*types.TypeName)
		if !ok || types.IsInterface(t.Type()) {
			return false
		}
		put := method(types.NewPointer(t.Type()), "Put")
		return put != nil && (pool.TypeArgs().Len() > 0 || types.Identical(put, method(pool, "Put")))
	})
}

func isResetName(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"reset", "clear", "truncate", "init"}, func(verb string) bool { return strings.HasPrefix(name, verb) })
}

// bindsWriters reports whether a function that could be a pool's New makes a
// writer with a real destination. Only such a writer is ready again after Flush.
func bindsWriters(funcs []*ssa.Function) bool {
	makers := slices.DeleteFunc(slices.Clone(funcs), func(fn *ssa.Function) bool {
		return fn.Signature.Params().Len() > 0 || fn.Signature.Results().Len() != 1
	})
	for instr := range instructions(makers...) {
		if call, ok := instr.(*ssa.Call); ok && strings.HasPrefix(calleeName(&call.Call), "NewWriter") && len(call.Call.Args) > 0 && !discards(call.Call.Args[0]) {
			return true
		}
	}
	return false
}

// discards reports whether a writer is nil or io.Discard.
func discards(writer ssa.Value) bool {
	if load, ok := writer.(*ssa.UnOp); ok {
		return load.X.Name() == "Discard"
	}
	return syntax.Is[*ssa.Const](writer)
}

// refill notes that writing to a bytes.Buffer after Reset reuses its bytes.
func (m *interpreter) refill(s *state, buffer value, by string) {
	for _, r := range buffer.memory() {
		if f, ok := s.fills[r.to]; ok && !f.dirty && len(s.borrows) > 0 {
			bytes := m.held(s, m.field(value{r}, "/.buf"))
			m.overwrite(s, bytes.each(func(r *ref) { r.flags = 0 }), by)
		}
	}
}

// noteConversion follows a buffer or hash into an io.Reader or io.Writer.
func (m *interpreter) noteConversion(s *state, from ssa.Value, to types.Type) {
	if t := to.Underlying().(*types.Interface); t.NumMethods() == 0 || !accumulates(from.Type()) {
		return
	}
	switch v := m.eval(s, from); {
	case method(to, "Reset") != nil:
	case method(to, "Read") != nil:
		m.drain(s, v)
	case method(to, "Write") != nil:
		m.refill(s, v, "the writer's user")
		m.touch(s, v, "it is written to after what the last user left", true)
	}
}

func (m *interpreter) touch(s *state, v value, text string, offered bool) {
	for _, r := range v.memory() {
		f := s.fills[r.to]
		if !s.isFollowed(r.to) {
			f.stale, f.offered = &note{pos: m.frame.pos, text: text}, true
		}
		f.offered = f.offered && offered
		f.dirty = true
		r.to.object().written = true
		put(&s.fills, r.to, f)
	}
}

func (m *interpreter) drain(s *state, v value) {
	for _, r := range v.memory() {
		f := s.fills[r.to]
		f.dirty = false
		put(&s.fills, r.to, f)
	}
}

func (m *interpreter) reset(s *state, v value) {
	for _, r := range v.memory() {
		if r.to.root.origin == local && r.to.parent == nil && len(s.borrows) == 0 && len(s.fills) == 0 {
			continue // most assignments to struct variables
		}
		m.poolUses.noteReset(r.to)
		m.drain(s, value{r})
		for p, f := range s.fills {
			if p.under(r.to) {
				if f.dirty = false; f.offered {
					f.stale = nil
				}
				s.fills[p] = f
			}
		}
	}
}

// checkReset runs as r is put back.
func (m *interpreter) checkReset(s *state, r ref, rel *release) {
	root, isReset := r.to.root, false
	for _, p := range sortedPlaces(s.fills) {
		f := s.fills[p]
		isReset = isReset || r.to.under(p) && !f.dirty
		if !p.under(r.to) {
			continue
		}
		key := poolKey(rel.pool, p.stepsFrom(r.to))
		if f.dirty {
			m.poolUses.dirtyPuts = append(m.poolUses.dirtyPuts, poolUse{pool: key, pos: rel.pos})
		}
		if f.stale == nil || root.origin != pooled {
			continue
		}
		trail, kind := root.taken.then(f.stale.pos, f.stale.text), NotReset
		if p.step == decoded {
			if kind = NotZeroed; p.parent.replaced || p.parent != r.to {
				continue
			}
		}
		if f.dirty {
			m.faults.add(kind, root.taken.pos, trail.then(rel.pos, rel.text+", still full"))
		} else if kind == NotReset {
			m.poolUses.unresetGets = append(m.poolUses.unresetGets, poolUse{pool: key, pos: root.taken.pos, trail: trail})
		}
	}
	if field := fieldName(r.to); field != "" && !isReset && root.origin == param {
		m.poolUses.dirtyPuts = append(m.poolUses.dirtyPuts, poolUse{pool: poolKey(rel.pool, ""), field: field, pos: rel.pos})
	}
	m.checkLength(s, r, rel)
}

// checkLength reports a slice that only ever grows between Get and Put.
func (m *interpreter) checkLength(s *state, put ref, rel *release) {
	check := func(v value) {
		if slices.ContainsFunc(v, func(r ref) bool { return r.has(cut) }) {
			return
		}
		for _, r := range v.memory() {
			if root := r.to.root; r.has(grown) && root.origin == pooled && !s.isFollowed(r.to) {
				m.faults.add(NotReset, root.taken.pos, history(r).then(rel.pos, rel.text+", longer than it came"))
			}
		}
	}
	check(value{put})
	put.to.parts(func(cell *place) { check(s.heap[cell]) })
}

// isFollowed reports whether p is part of a buffer or hash that is followed by name.
func (s *state) isFollowed(p *place) bool {
	return p.leadsBackTo(func(a *place) bool {
		_, ok := s.fills[a]
		return ok
	})
}

// noteKeptUnreset records buffers that go from Get straight into a field.
func (m *interpreter) noteKeptUnreset(e exit) {
	for _, cell := range sortedPlaces(e.state.heap) {
		for _, r := range e.state.heap[cell].memory() {
			f, used := e.state.fills[r.to]
			if r.to.origin == pooled && r.to.accumulates && strings.HasPrefix(cell.step, ".") && (!used || f.stale != nil) && !e.state.isInPool(r.to) {
				m.poolUses.unresetGets = append(m.poolUses.unresetGets, poolUse{
					pool: poolKey(r.to.pool, ""), field: cell.step, pos: r.to.taken.pos, trail: history(r),
				})
			}
		}
	}
}

// fieldName returns the field that p was loaded from, or "".
func fieldName(p *place) string {
	if p.step == deref && strings.HasPrefix(p.parent.step, ".") {
		return p.parent.step
	}
	return ""
}

// poolKey names a part of a pool's values in the same way in every function,
// or returns "" if the pool has no such name.
func poolKey(pool *place, part string) string {
	if pool == nil || pool.root.name == "" || pool.root.name == "sync.Pool" {
		return ""
	}
	return pool.root.name + pool.stepsFrom(pool.root) + " " + part
}

// poolUses finds the functions that count on a reset before Put, where
// another function in the package puts values back without one.
type poolUses struct {
	unresetGets, dirtyPuts []poolUse
	resetFields            []string
}

type poolUse struct {
	pool  string
	field string // the field that holds the value between calls, if one does
	pos   token.Pos
	trail *note
}

func (h *poolUses) noteReset(p *place) {
	if field := fieldName(p); field != "" && !slices.Contains(h.resetFields, field) {
		h.resetFields = append(h.resetFields, field)
	}
}

func (h *poolUses) report(faults *Faults) {
	for _, get := range h.unresetGets {
		for _, put := range h.dirtyPuts {
			if get.pool != "" && get.pool == put.pool && get.field == put.field && !slices.Contains(h.resetFields, get.field) {
				faults.add(NotReset, get.pos, get.trail.then(put.pos, "this puts a value into the same pool with no reset"))
			}
		}
	}
}
