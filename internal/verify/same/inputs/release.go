package inputs

import (
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/verify/same/agent"
	"github.com/unheap/unheap/internal/verify/same/change"
)

// declare links a Func to its declaration, and to what either version of that,
// or of a method behind an interface, puts in a pool.
func (a *API) declare(f *Func, fn *types.Func) {
	f.Unit = a.New.Unit(fn)
	for _, v := range []*change.Version{a.Old, a.New} {
		units := []*change.Unit{f.Unit}
		if f.Unit == nil {
			units = v.Releasers(fn)
		}
		for _, u := range units {
			f.releases = append(f.releases, v.Releases(u.Key())...)
			f.defers = f.defers || v.NamesRelease(u.Key())
		}
	}
	f.lends = f.method && namedOf(f.Params[0]) != nil && a.New.HoldsPool(namedOf(f.Params[0]))
}

// released returns the arguments that step i puts in a pool. For a function as
// in "buf, release := Get()", that is the function, and so all that came with it.
func (p Program) released(i int) (args []agent.Value) {
	s := p[i]
	if s.Op == agent.Invoke && len(s.Args) == 1 && p[p.index(s.Args[0].ID)].defers {
		return s.Args
	}
	for j, arg := range s.Args {
		if slices.Contains(s.releases, j) {
			args = append(args, arg)
		}
	}
	return args
}

// ends returns the IDs of the steps whose values a caller must leave alone once
// step i has run: what it puts in a pool, and all that may be, hold or be part of
// that. Readers and writers live on, and so does what holds the pool.
func (p Program) ends(i int) []int {
	ids := Step{Args: p.released(i)}.refs()
	for known := 0; known < len(ids); {
		known = len(ids)
		for _, s := range p[:i] {
			linked := slices.DeleteFunc(s.refs(), func(id int) bool {
				from := p[p.index(id)]
				return !slices.Contains(ids, id) && (from.provides != nil || s.lends && id == s.Args[0].ID)
			})
			if linked = append(linked, s.ID); slices.ContainsFunc(linked, func(id int) bool { return slices.Contains(ids, id) }) {
				ids = append(ids, slices.DeleteFunc(linked, func(id int) bool { return slices.Contains(ids, id) })...)
			}
		}
	}
	return ids
}

// mayRelease reports whether all that step i puts in a pool is its own, and goes there once.
func (p Program) mayRelease(i int) bool {
	args := p.released(i)
	ids := Step{Args: args}.refs()
	slices.Sort(ids)
	return !slices.ContainsFunc(args, func(v agent.Value) bool { return v.Repeat > 0 }) &&
		!slices.ContainsFunc(ids, func(id int) bool { return p[p.index(id)].variable }) && len(slices.Compact(ids)) == len(ids)
}
