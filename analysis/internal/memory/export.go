package memory

import "slices"

// An exporter turns one exit into a Case.
type exporter struct {
	*machine
	Case
	state    *state
	objects  []*place
	delicate bool
}

func (m *machine) export(e exit, summary *Summary) Case {
	x := &exporter{machine: m, state: e.state}
	s := e.state
	x.Result = x.targets(tuple(e.results))
	for _, p := range m.exportedReleases(s) {
		x.Releases = append(x.Releases, Release{What: x.path(p), Pool: x.outside(s.released[p].pool)})
	}
	x.stores()
	for _, a := range s.accesses {
		x.Accesses = append(x.Accesses, Access{x.path(a.of), a.kind, a.flags})
	}
	for _, p := range s.conditions() {
		x.Given = append(x.Given, Condition{x.path(p), s.known[p]})
	}
	for _, p := range sortedPlaces(s.fills) {
		if f := s.fills[p]; p.depth <= maxDepth && p.root.origin == param || p.root.origin == pooled && slices.Contains(x.objects, p.root) {
			x.Fills = append(x.Fills, Fill{x.path(p), f.stale != nil, f.dirty})
		}
	}
	x.shares()
	summary.Delicate = summary.Delicate || x.delicate || len(x.Releases) > 0
	return x.Case
}

func (x *exporter) shares() {
	if x.waits {
		return // whether it waited for this goroutine is beyond a summary
	}
	for _, sh := range x.state.shares {
		x.reach(x.state, value{sh.ref}, func(r ref) {
			if r.to.root.origin == param && r.to.depth == 1 && !r.has(doubtful) {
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
		if cell.depth <= maxDepth && len(x.Stores) < maxStores {
			if v := x.targets(x.state.heap[cell]); len(v) > 0 {
				x.Stores = append(x.Stores, Store{x.path(cell), v})
			}
		}
	}
	for _, cell := range cells {
		if cell.root.origin == param || cell.root.origin == global && x.matters(x.state.heap[cell]) {
			add(cell)
		}
	}
	for i := 0; i < len(x.objects); i++ {
		for _, cell := range cells {
			if object := x.objects[i]; cell.root == object && (object.origin == pooled || x.matters(x.state.heap[cell])) {
				add(cell)
			}
		}
	}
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

func (x *exporter) targets(v value) []Target {
	var targets []Target
	for _, r := range v {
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
		case p.depth <= maxDepth && !x.isAnonymous(r):
			t.To = x.path(p)
		}
		if t.To.Root == NoRoot {
			t = Target{At: r.at, To: Path{Root: x.stranger(r)}, Flags: r.flags & (scalar | negated)}
		} else if r.borrow != nil {
			t.Flags |= borrowed
			x.delicate = true
		}
		targets = unionOf(targets, []Target{t})
	}
	return targets
}

// stranger describes memory with no story, of which all is alike.
func (x *exporter) stranger(r ref) RootKind {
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
	if p == nil || p.root.origin != param && p.root.origin != global {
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
		if effect := x.summaryOf(root.closure); effect != nil && effect.Delicate {
			o.Effect = effect
		}
	}
	x.delicate = x.delicate || o.Pooled || o.Effect != nil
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
