package memory

import (
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// apply runs a call by its summary.
func (m *interpreter) apply(s *state, c *call, summary *Summary) []outcome {
	if summary.Waits {
		m.wait(s)
	}
	cases := summary.Cases
	if summary.Merged != nil && !m.tellsApart(s, c, summary) {
		cases = []Case{*summary.Merged}
	}
	var outcomes []outcome
	for i := range cases {
		next := s
		if i < len(cases)-1 {
			next = s.clone()
		}
		// A lone case is never ruled out, since what is known may be stale.
		if b := m.bind(next, c, &cases[i], i); len(cases) == 1 || b.assume() {
			b.others = cases
			outcomes = append(outcomes, m.lend(outcome{next, b.run()}, c, b.Lends)...)
		}
	}
	return outcomes
}

// tellsApart reports whether a call's cases could differ in a way that
// matters. Each one costs a path.
func (m *interpreter) tellsApart(s *state, c *call, summary *Summary) bool {
	if !m.byPath || summary.PathSensitive {
		return m.byPath
	}
	stores := func(c Case) bool { return len(c.Stores) > 0 || len(c.Shares) > 0 }
	return len(s.released) > 0 || slices.ContainsFunc(summary.Cases, stores) && len(c.args) > 0
}

// A binding ties one Case to one call.
type binding struct {
	*Case
	m      *interpreter
	state  *state
	call   *call
	others []Case
	tag    string
	views  []*view // that it returns

	element string // tags the element that an unknown index stands for
}

func (m *interpreter) bind(s *state, c *call, cs *Case, index int) *binding {
	return &binding{Case: cs, m: m, state: s, call: c, tag: strconv.Itoa(int(c.pos)) + "." + strconv.Itoa(index) + "."}
}

func (b *binding) possible(s *state) bool {
	return !slices.ContainsFunc(b.Bounds, b.call.excludes) && !slices.ContainsFunc(b.Given, func(c Condition) bool {
		truth, known := s.truth(b.resolve(c.Of))
		return known && truth != c.Truth
	})
}

func (b *binding) assume() bool {
	return !slices.ContainsFunc(b.Bounds, b.call.excludes) &&
		!slices.ContainsFunc(b.Given, func(c Condition) bool { return !b.state.assume(b.resolve(c.Of), c.Truth) })
}

// run applies the case, and returns the call's result.
func (b *binding) run() value {
	m, s, c := b.m, b.state, b.call
	// Every path means the state before the call, so all are read first.
	result := b.values(b.Result, "result")
	cells, contents := make([]value, len(b.Stores)), make([]value, len(b.Stores))
	for i, store := range b.Stores {
		b.element = "stored" // not one of the elements that are read
		cells[i] = b.resolve(store.Cell)
		b.element = "read"
		contents[i] = b.values(store.Value, strconv.Itoa(i))
	}
	released, pools := make([][]value, len(b.Releases)), make([]*place, len(b.Releases))
	for i, rel := range b.Releases {
		released[i], pools[i] = b.released(rel), b.resolve(rel.Pool).only()
	}

	b.access()
	for _, v := range b.views {
		s.open(v)
	}
	b.fill()
	for _, sh := range b.Shares {
		m.share(s, b.resolve(sh.What), sh.Kind, c.pos, c.name+" hands it to another goroutine")
	}
	for i, v := range contents {
		v = b.borrow(v)
		if m.byPath && b.keeps(b.Stores[i]) {
			v = v.each(func(r *ref) {
				// A reference that stays where it was has not been stored anew.
				if !slices.ContainsFunc(cells[i], func(cell ref) bool { return b.holds(cell.to, r.to) }) {
					r.trail = &note{r.trail, c.pos, "in " + c.name + ", a reference to it is stored", storedByCallee}
				}
			})
		}
		m.set(s, cells[i], v)
	}
	for i, values := range released {
		for _, v := range values {
			m.release(s, c, v, pools[i])
		}
	}

	result = b.borrow(result)
	for i, r := range result {
		if r.to.root.taken == nil || r.to.root.taken.pos != c.pos {
			result[i] = m.viewFrom(c, result[i:i+1])[0]
		}
	}
	return result
}

// released returns what rel puts back. Memory that is not known to come from a
// pool is taken to fail a test of its type.
func (b *binding) released(rel Release) []value {
	v := b.resolve(rel.What)
	if rel.Guarded {
		v = slices.DeleteFunc(v.with(doubtful), func(r ref) bool {
			return r.to.root.origin != pooled && r.to.root.origin != param
		})
	}
	if !rel.Each {
		return []value{v}
	}
	var elements []value
	if list, ok := b.call.operands[rel.What.Index].(*ssa.Slice); ok && isArgumentList(list.X) && v.only() != nil {
		for _, cell := range v.only().kids {
			elements = append(elements, b.state.heap[cell])
		}
	}
	return elements
}

// keeps reports whether a store looks meant to last. Much code leaves a pointer
// to its last reader or writer lying in a field, and never looks at it again.
func (b *binding) keeps(store Store) bool {
	if store.Cell.Root == ObjectRoot {
		return true
	}
	if store.Served {
		return false
	}
	inTable := store.Cell.Root == GlobalRoot || strings.Contains(store.Cell.Steps, anyElement)
	isData := func(v ssa.Value) bool { return is[*types.Slice](v.Type()) || isString(v.Type()) }
	return slices.ContainsFunc(store.Value, func(t Target) bool {
		switch to := t.To; {
		case to.Root == ObjectRoot:
			return inTable || !b.Objects[to.Index].Pooled && slices.ContainsFunc(b.call.operands, isData)
		case to.Root != ParamRoot || b.isOptional(to):
			return false
		case store.Cell.Root == ParamRoot && store.Cell.Index == to.Index:
			return false // it only moves
		case inTable || to.Index >= len(b.call.operands) || strings.Count(to.Steps, deref) > 1:
			return true
		default:
			arg := b.call.operands[to.Index]
			return isData(arg) || isAggregate(arg.Type())
		}
	})
}

// isOptional reports whether some setting decides that an argument is stored,
// with no sign of it in the result. The caller may well know the setting.
func (b *binding) isOptional(arg Path) bool {
	stores := func(s Store) bool {
		return slices.ContainsFunc(s.Value, func(t Target) bool { return t.To.Root == ParamRoot && t.To.Index == arg.Index })
	}
	return slices.ContainsFunc(b.others, func(c Case) bool {
		setting := slices.ContainsFunc(c.Given, func(g Condition) bool { return g.Of.Index != arg.Index })
		return setting && slices.Equal(c.Result, b.Result) && !slices.ContainsFunc(c.Stores, stores)
	})
}

func (b *binding) holds(cell, target *place) bool {
	if v, ok := b.state.heap[cell]; ok {
		return slices.ContainsFunc(v, func(r ref) bool { return r.to == target })
	}
	return target.parent == cell
}

func (b *binding) access() {
	m, s, name := b.m, b.state, b.call.name
	m.relaying = true
	defer func() { m.relaying = false }()
	for _, a := range b.Accesses {
		switch v := b.resolve(a.Of).with(a.Flags); a.Kind {
		case reads:
			m.use(s, v)
		case readsAll:
			m.useAll(s, v)
		case writes:
			m.write(s, v, name)
		case appends:
			m.extend(s, v, name)
		case removes:
			m.dropElements(s, v)
			m.recordAccess(s, v, removes)
		case advances, reloads:
			if !isListed(b.call) && !m.asksWhatIsBuffered() {
				m.endViews(s, v, a.Kind, name+" may overwrite it")
			}
		}
	}
}

func (b *binding) fill() {
	m, s := b.m, b.state
	// The methods of a buffer were judged by name, whatever lies inside.
	if c := b.call; c.instr.Common().Signature().Recv() != nil && len(c.operands) > 0 && len(b.Fills) > 0 && accumulates(c.operands[0].Type()) {
		return
	}
	for _, f := range b.Fills {
		v, text := b.resolve(f.Of), b.call.name+" uses it with what the last user left"
		// The callee's first touch and its last each use the value or reset it.
		for _, uses := range []bool{f.Stale, f.Dirty} {
			if uses {
				m.touch(s, v, text, false)
			} else {
				m.reset(s, v)
			}
		}
	}
}

// borrow turns a summary's mark into a borrow of the caller's memory.
func (b *binding) borrow(v value) value {
	return v.each(func(r *ref) {
		if r.has(borrowed) {
			r.flags &^= borrowed
			*r = b.m.asString(b.state, value{*r}, b.call.name+" makes a string of it, with no copy")[0]
		}
	})
}

func (b *binding) values(targets []Target, tag string) value {
	var v value
	for _, t := range targets {
		var to value
		if t.To.Root >= UnknownRoot {
			p := b.m.fresh(opaque, b.tag+tag+t.At+strconv.Itoa(int(t.To.Root)))
			p.nonNil, p.text, p.typed = t.To.Root == NonNilRoot, t.To.Root == TextRoot, true
			to = pointTo(p)
		} else if to = b.resolve(t.To); len(to) == 0 {
			to = pointTo(b.m.fresh(opaque, b.tag+tag+t.At))
		}
		if t.Owner.Root != NoRoot && b.m.byPath && !isListed(b.call) {
			view := b.m.newView(b.call, b.resolve(t.Owner), t.Flags&sturdy != 0)
			to = to.each(func(r *ref) { r.view = view })
			b.views = append(b.views, view)
		}
		v = v.union(b.m.derive(to, t.Flags&^sturdy, b.tag+tag).nest(t.At))
	}
	return v
}

// resolve returns the places that a path stands for in the caller.
func (b *binding) resolve(path Path) value {
	m, steps := b.m, path.Steps
	var v value
	switch path.Root {
	case NilRoot:
		return pointTo(m.nilPlace())
	case TrueRoot, FalseRoot:
		return pointTo(m.boolean(path.Root == TrueRoot)[0].to)
	case GlobalRoot:
		v = pointTo(m.namedRoot(global, path.Global))
	case ObjectRoot:
		v = pointTo(b.object(path.Index))
	case ParamRoot:
		// The steps up to the first deref select within the argument itself.
		at, rest, ok := strings.Cut(steps, "/"+deref)
		if !ok {
			return nil
		}
		arg := b.call.callee
		if path.Index < len(b.call.args) {
			arg = b.call.args[path.Index]
		}
		marks, _, _ := strings.Cut(rest, "/")
		v, steps = arg.part(at), rest[len(marks):]
	}
	if steps == "" {
		return v
	}
	for step := range strings.SplitSeq(steps[1:], "/") {
		if marks, ok := strings.CutPrefix(step, deref); ok {
			v = b.follow(v, marks)
		} else if step == anyElement {
			v = m.element(v, pointTo(m.fresh(opaque, b.tag+b.element)))
		} else {
			v = m.field(v, "/"+step)
		}
	}
	return v
}

func (b *binding) follow(cells value, marks string) value {
	v := b.m.held(b.state, cells)
	for _, cell := range cells {
		if first := b.m.children[edge{cell.to, deref}]; first != nil {
			first.owned = first.owned || strings.Contains(marks, ownedMark)
			first.written = first.written || strings.Contains(marks, writtenMark)
			if !first.typed && strings.ContainsAny(marks, textMark+mutableMark) {
				first.typed, first.text = true, strings.Contains(marks, textMark)
			}
		}
	}
	return v
}

func (b *binding) object(index int) *place {
	o, tag := b.Objects[index], b.tag+"object"+strconv.Itoa(index)
	var p *place
	switch {
	case o.Pooled:
		p = b.m.take(b.call, b.resolve(o.Pool).only(), tag)
		// A generic pool does not know what it holds, but its caller does.
		result := b.call.instr.Value()
		p.accumulates = o.Accumulates || result != nil && len(b.Objects) == 1 && accumulates(result.Type())
	case o.Local:
		p = b.m.fresh(local, tag)
	default:
		p = b.m.fresh(opaque, tag)
	}
	p.nonNil, p.text, p.effect = o.NonNil, o.Text, o.Effect
	return p
}
