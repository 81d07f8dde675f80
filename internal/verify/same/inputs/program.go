package inputs

import (
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/verify/same/agent"
)

// A Program is an agent.Program with types. It is never changed in place.
type Program []Step

// A Step is a call.
type Step struct {
	*Func
	ID   int
	Args []agent.Value
}

// Wire returns the program for the agent.
func (p Program) Wire() agent.Program {
	wire := make(agent.Program, len(p))
	for i, s := range p {
		wire[i] = agent.Step{ID: s.ID, Op: s.Op, Name: s.Name, Args: s.Args, Faulty: s.faulty, Releases: s.releases, Ends: p.ends(i)}
		for _, id := range s.refs() {
			from := &wire[p.index(id)]
			from.Used, wire[i].Faulty = true, wire[i].Faulty || from.Faulty
		}
		// A receiver that is handed a faulty stream may hold on to it.
		if wire[i].Faulty && s.method && len(s.Results) == 0 {
			wire[p.index(s.Args[0].ID)].Faulty = true
		}
	}
	return wire
}

// A Sharing says what the goroutines of a concurrent run share, besides the packages' variables.
type Sharing int

// The ways to share.
const (
	ShareNothing       Sharing = iota
	ShareForOneMethod          // the objects that the last step uses
	ShareForAllMethods         // what constructors make
)

// Concurrent returns the program for a concurrent run, or nil if it has nothing
// to share in that way. Readers, writers and literals are never shared arguments.
func (p Program) Concurrent(sharing Sharing) agent.Program {
	wire, own, methods := p.Wire(), map[int]bool{}, map[*Func]bool{}
	if sharing == ShareNothing {
		return wire
	}
	for i, s := range p {
		if i < len(p)-1 && (sharing == ShareForOneMethod || !s.method || s.Op == agent.Assign) {
			continue
		}
		own[s.ID], methods[s.Func] = true, true
		for _, id := range s.refs() {
			own[id] = own[id] || (!s.method || id != s.Args[0].ID) && p[p.index(id)].Unit == nil
		}
	}
	shares := false
	for i, s := range p {
		own[s.ID] = own[s.ID] || slices.ContainsFunc(s.refs(), func(id int) bool { return own[id] })
		wire[i].Shared = !own[s.ID]
		shares = shares || own[s.ID] && slices.ContainsFunc(s.refs(), func(id int) bool { return !own[id] })
	}
	for i, s := range p {
		// Each goroutine would release it, or use what has been released.
		if slices.ContainsFunc(wire[i].Ends, func(id int) bool { return own[id] != own[s.ID] }) {
			return nil
		}
	}
	if !shares || sharing == ShareForAllMethods && len(methods) < 2 {
		return nil
	}
	return wire
}

func (p Program) index(id int) int {
	return slices.IndexFunc(p, func(s Step) bool { return s.ID == id })
}

// refs returns the IDs of the steps that s refers to.
func (s Step) refs() (ids []int) {
	var visit func([]agent.Value)
	visit = func(values []agent.Value) {
		for _, v := range values {
			if v.Form == agent.Ref {
				ids = append(ids, v.ID)
			}
			visit(v.Elems)
		}
	}
	visit(s.Args)
	return ids
}

// needs reports whether step i refers to step j, if only through others.
func (p Program) needs(i, j int) bool {
	return slices.ContainsFunc(p[i].refs(), func(id int) bool { return id == p[j].ID || p.needs(p.index(id), j) })
}

// isCall reports whether the step runs the user's code.
func (s Step) isCall() bool { return s.Unit != nil || s.Op == agent.Method || s.Op == agent.Invoke }

// Then returns a program that runs p and then q.
func (p Program) Then(q Program) Program { return slices.Concat(p, q.renumber(len(p))).tidy() }

// tidy drops the steps that lack what they refer to, use what has been put in a
// pool, or only make what nothing uses. It numbers the rest.
func (p Program) tidy() Program {
	var kept Program
	var ended []int
	for _, s := range p {
		if slices.ContainsFunc(s.refs(), func(id int) bool { return kept.index(id) < 0 || slices.Contains(ended, id) }) {
			continue
		}
		if next := append(kept, s); next.mayRelease(len(kept)) {
			kept, ended = next, append(ended, next.ends(len(kept))...)
		}
	}
	used := map[int]bool{}
	for i, s := range slices.Backward(kept) {
		if !used[s.ID] && !s.isCall() && !s.method {
			kept = slices.Delete(kept, i, i+1)
			continue
		}
		for _, id := range s.refs() {
			used[id] = true
		}
	}
	return kept.renumber(0)
}

func (p Program) renumber(after int) Program {
	functions := 0
	var visit func([]agent.Value) []agent.Value
	visit = func(values []agent.Value) []agent.Value {
		values = slices.Clone(values)
		for i, v := range values {
			if v.Form == agent.Ref {
				values[i].ID = after + p.index(v.ID) + 1
			} else if v.ID != 0 {
				functions++
				values[i].ID = functions
			}
			values[i].Elems = visit(v.Elems)
		}
		return values
	}
	out := make(Program, len(p))
	for i, s := range p {
		out[i] = Step{s.Func, after + i + 1, visit(s.Args)}
	}
	return out
}

// Size estimates the bytes of a program's arguments.
func (a *API) Size(p Program) (bytes int64) {
	var size func(v agent.Value, t types.Type) int64
	size = func(v agent.Value, t types.Type) int64 {
		n := int64(len(v.Text))
		for i, e := range v.Elems {
			part := a.partType(v, t, i)
			each := size(e, part)
			if _, isTuple := part.(*types.Tuple); !isTuple {
				each += a.Host.Sizeof(part)
			}
			if n += each; i == len(v.Elems)-1 {
				n += each * int64(v.Repeat)
			}
		}
		return n
	}
	for _, s := range p {
		for j, arg := range s.Args {
			bytes += size(arg, s.Params[j])
		}
	}
	return bytes
}

// partType returns the type of v.Elems[i]. That of a function's is a tuple.
func (a *API) partType(v agent.Value, t types.Type, i int) types.Type {
	switch u := t.Underlying().(type) {
	case *types.Tuple:
		return u.At(i).Type()
	case *types.Map:
		return []types.Type{u.Key(), u.Elem()}[i%2]
	case *types.Struct:
		field, _, _ := types.LookupFieldOrMethod(u, false, nil, v.Names[i])
		return field.Type()
	case *types.Signature:
		if v.Form == agent.Sequence {
			return yielded(u)
		}
		return u.Results()
	case interface{ Elem() types.Type }:
		return u.Elem()
	}
	return a.types[v.Text]
}

// with returns a copy of a slice with one element replaced.
func with[S ~[]E, E any](s S, i int, e E) S {
	s = slices.Clone(s)
	s[i] = e
	return s
}

// without returns a copy of a slice that lacks the elements from i up to j.
func without[S ~[]E, E any](s S, i, j int) S { return slices.Concat(s[:i], s[j:]) }

// Callee names what a step calls, even among methods of one name.
func (f *Func) Callee() string {
	if f.Unit != nil {
		return f.Unit.Key()
	}
	return f.Name
}

// HasEarlierCall reports whether step i follows another call of the same function,
// or one that it has nothing to do with.
func (p Program) HasEarlierCall(i int) bool {
	for j, s := range p[:i] {
		if s.isCall() && !p.needs(i, j) && (s.Func == p[i].Func || !s.method) {
			return true
		}
	}
	return false
}

// Essence returns the last step, with only those that make its arguments.
func (p Program) Essence() (essence Program) {
	for j, s := range p {
		if j == len(p)-1 || p.needs(len(p)-1, j) {
			essence = append(essence, s)
		}
	}
	return essence.tidy()
}
