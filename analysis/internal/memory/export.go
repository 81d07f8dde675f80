package memory

import (
	"go/types"
	"slices"
	"strings"
)

// An exporter turns one exit into a Case.
type exporter struct {
	*interpreter
	Case
	state         *state
	objects       []*place
	pathSensitive bool
}

func (m *interpreter) export(e exit, summary *Summary) Case {
	x := &exporter{interpreter: m, state: e.state}
	s := e.state
	x.Result = x.targets(tuple(e.results), nil)
	for _, p := range m.exportedReleases(s) {
		x.Releases = append(x.Releases, Release{What: x.path(p), Pool: x.outside(s.released[p].pool), Guarded: s.released[p].guarded})
	}
	if m.releasesEach(s) {
		x.Releases = append(x.Releases, Release{What: Path{Root: ParamRoot, Index: len(m.fn.Params) - 1, Steps: "/" + deref}, Each: true})
	}
	x.Lends, x.Bounds = m.takenBack(e), s.bounds()
	if x.stores(); len(x.Stores) == maxStores || x.imprecise && len(e.results) > 0 {
		// The store that replaces a released field may have been lost.
		x.Releases = slices.DeleteFunc(x.Releases, func(r Release) bool { return strings.Count(r.What.Steps, deref) > 1 })
	}
	for _, a := range s.accesses {
		if changes := a.kind == writes || a.kind == appends; changes && a.of.depth > 1 && (x.imprecise || !a.of.isNameable()) ||
			a.kind >= advances && !a.of.isNameable() {
			a.kind = reads
		}
		x.Accesses = append(x.Accesses, Access{x.path(a.of), a.kind, a.flags})
	}
	for _, r := range tuple(e.results) {
		// The string that the last call returned is overwritten by this one's.
		if origin := r.to.root.origin; r.borrow != nil && r.to.refilled && !x.imprecise && (origin == global || r.to.isNameable()) {
			x.Accesses = unionOf(x.Accesses, []Access{{Of: x.path(r.to), Kind: writes}})
		}
	}
	for _, p := range s.conditions() {
		x.Given = append(x.Given, Condition{x.path(p), s.known[p]})
	}
	for _, p := range sortedPlaces(s.fills) {
		if f := s.fills[p]; p.depth <= maxDepth && p.root.origin == param || p.root.origin == pooled && slices.Contains(x.objects, p.root) {
			x.Fills = append(x.Fills, Fill{x.path(p), f.stale != nil && !x.imprecise, f.dirty && !x.imprecise})
		}
	}
	x.shares()
	summary.PathSensitive = summary.PathSensitive || x.pathSensitive || len(x.Releases) > 0 || len(x.Lends) > 0 || m.exposesText(e)
	return x.Case
}

// exposesText reports whether e returns a string parameter's bytes as a slice.
func (m *interpreter) exposesText(e exit) bool {
	return len(e.results) == 1 && is[*types.Slice](m.fn.Signature.Results().At(0).Type()) &&
		slices.ContainsFunc(e.results[0], func(r ref) bool { return r.to.text && r.to.root.origin == param && r.to.depth == 1 })
}

func (x *exporter) shares() {
	if x.waits {
		return // whether it waited for this goroutine is beyond a summary
	}
	for _, sh := range x.state.shares {
		x.reach(x.state, value{sh.ref}, func(r ref) {
			if r.to.root.origin == param && r.to.depth == 1 {
				x.Shares = unionOf(x.Shares, []Share{{x.path(r.to), sh.kind}})
			}
		})
	}
}

// stores exports the cells that the caller can reach: its own, and then those
// of each object that has come to light.
func (x *exporter) stores() {
	cells := sortedPlaces(x.state.heap)
	// The shallow ones matter most, should there be too many.
	slices.SortStableFunc(cells, func(a, b *place) int { return a.depth - b.depth })
	add := func(cell *place) {
		if cell.depth > maxDepth || len(x.Stores) == maxStores {
			return
		}
		store := Store{x.path(cell), x.targets(x.state.heap[cell], cell), x.hasServed(x.state, cell)}
		// Of an element that the caller cannot name, only news is worth telling.
		news := func(t Target) bool {
			return t.To.Root < UnknownRoot && t.Flags&scalar == 0 && (t.To.Root != store.Cell.Root || t.To.Index != store.Cell.Index || !strings.HasPrefix(t.To.Steps, store.Cell.Steps))
		}
		same := func(o Store) bool { return o.Cell == store.Cell && slices.Equal(o.Value, store.Value) }
		if len(store.Value) > 0 && (!strings.Contains(store.Cell.Steps, anyElement) || slices.ContainsFunc(store.Value, news) && !slices.ContainsFunc(x.Stores, same)) {
			x.Stores = append(x.Stores, store)
		}
	}
	for _, cell := range cells {
		if cell.root.origin == param || cell.root.origin == global && x.matters(x.state.heap[cell]) {
			add(cell)
		}
	}
	for i := 0; i < len(x.objects) && x.steps < 2*x.budget; i++ {
		for _, cell := range cells {
			if object := x.objects[i]; cell.root == object && (object.origin == pooled || x.matters(x.state.heap[cell])) {
				add(cell)
			}
		}
	}
}

// markDoubtful marks the doubtful alternatives of a result, or of what a cell holds.
func (x *exporter) markDoubtful(v value, cell *place) value {
	inCaller := cell != nil && cell.isOutside()
	return v.each(func(r *ref) {
		conflicts := func(o ref) bool {
			if o.at != r.at || o.to == r.to || !o.isMemory() || o.has(doubtful) {
				return false
			}
			origin := o.to.root.origin
			return inCaller && !cell.isElement() || o.to.root != r.to.root && (origin == param || origin == pooled)
		}
		switch {
		case r.has(scalar):
		case cell != nil && r.to.parent == cell:
			if x.imprecise || slices.ContainsFunc(v, func(o ref) bool { return o.to == r.to && !o.has(grown) }) {
				r.flags &^= grown // it does not always grow
			}
		case x.state.mayBeDetached(r.to):
			r.flags |= doubtful // probably handed over just where the field lets go of it
		case x.imprecise && (slices.ContainsFunc(v, conflicts) || inCaller && (r.borrow != nil || cell.depth > 1)):
			r.flags |= doubtful
		}
	})
}

// mayBeDetached reports whether the cell that held p was set to nil on some
// paths, and was left alone on others.
func (s *state) mayBeDetached(p *place) bool {
	held := s.heap[p.parent]
	return p.step == deref && slices.ContainsFunc(held, func(r ref) bool { return r.to == p && !r.has(cut|grown) }) &&
		slices.ContainsFunc(held, func(r ref) bool { return r.to.isLiteral() })
}

// matters reports whether v leads to the caller's memory or to a pool's.
func (x *exporter) matters(v value) bool {
	found := false
	x.reach(x.state, v, func(r ref) {
		origin := r.to.root.origin
		found = found || origin == param || origin == pooled && x.state.releaseOf(r.to) == nil || r.borrow != nil
	})
	return found
}

func (x *exporter) targets(v value, cell *place) []Target {
	var targets []Target
	for _, r := range x.markDoubtful(v, cell) {
		t := Target{At: r.at, Flags: r.flags}
		switch p := r.to; {
		case p == x.nilPlace():
			t.To.Root = NilRoot
		case p == x.boolean(true)[0].to:
			t.To.Root = TrueRoot
		case p == x.boolean(false)[0].to:
			t.To.Root = FalseRoot
		case r.has(scalar) && p.isLiteral():
			continue // a number
		case (p.depth <= maxDepth || p.parent == cell) && !r.has(doubtful) && !x.isAnonymous(r):
			t.To = x.path(p)
		}
		if t.To.Root == NoRoot {
			t = Target{At: r.at, To: Path{Root: x.anonymousRoot(r)}, Flags: r.flags & (scalar | negated)}
		} else if r.borrow != nil {
			t.Flags |= borrowed
			x.pathSensitive = true
		}
		if v := r.view; v != nil && cell == nil && v.owner.isNameable() && !r.has(doubtful) && slices.Contains(x.state.views, viewState{view: v}) {
			if t.Owner, x.pathSensitive = x.path(v.owner), true; v.sturdy {
				t.Flags |= sturdy
			}
		}
		targets = unionOf(targets, []Target{t})
	}
	return targets
}

// anonymousRoot describes memory that is not followed, of which all is alike.
func (x *exporter) anonymousRoot(r ref) RootKind {
	if r.to.text {
		return TextRoot
	}
	if truth, known := x.state.truth(pointTo(r.to)); truth && known {
		return NonNilRoot
	}
	return UnknownRoot
}

// isAnonymous reports whether nothing links r to memory that is followed.
func (x *exporter) isAnonymous(r ref) bool {
	switch root := r.to.root; root.origin {
	case param:
		return false
	case global:
		return r.to != root && r.to.nonNil // a sentinel error
	case pooled:
		return x.state.isInPool(r.to)
	case literal:
		return true
	default:
		return r.has(scalar) || r.borrow == nil && !x.matters(pointTo(r.to))
	}
}

// outside returns the path of a place that the caller could name, if p is one.
func (x *exporter) outside(p *place) Path {
	if p == nil || !p.isOutside() {
		return Path{}
	}
	return x.path(p)
}

func (x *exporter) path(p *place) Path {
	path := Path{Steps: exportSteps(p)}
	switch root := p.root; root.origin {
	case param:
		path.Root, path.Index = ParamRoot, root.index
	case global:
		path.Root, path.Global = GlobalRoot, root.name
	default:
		path.Root, path.Index = ObjectRoot, slices.Index(x.objects, root)
		if path.Index < 0 {
			if len(x.objects) >= maxObjects {
				return Path{}
			}
			path.Index = len(x.objects)
			x.objects, x.Objects = append(x.objects, root), append(x.Objects, x.object(root))
		}
	}
	return path
}

func (x *exporter) object(root *place) Object {
	o := Object{
		Local: root.origin == local, NonNil: root.nonNil || x.state.known[root], Text: root.text,
		Pooled: root.origin == pooled, Accumulates: root.accumulates, Pool: x.outside(root.pool), Effect: root.effect,
	}
	if root.closure != nil {
		if effect := x.summaryOf(root.closure); effect != nil && effect.PathSensitive {
			o.Effect = effect
		}
	}
	x.pathSensitive = x.pathSensitive || o.Pooled || o.Effect != nil
	return o
}

func exportSteps(p *place) string {
	if p.parent == nil {
		return ""
	}
	step := p.step
	switch {
	case p.isElement():
		step = anyElement
	case step == deref:
		if p.owned {
			step += ownedMark
		}
		if p.written {
			step += writtenMark
		}
		if p.text {
			step += textMark
		} else if p.typed {
			step += mutableMark
		}
	}
	return exportSteps(p.parent) + "/" + step
}
