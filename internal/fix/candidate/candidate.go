// Package candidate picks the sites that are worth rewriting, and the changes
// that are worth their lines.
package candidate

import (
	"cmp"
	"slices"

	"github.com/unheap/unheap/internal/result"
)

// A Site is a site of the user's code, in the workload where it allocates most.
type Site struct {
	*result.Site
	Workload result.ID
	// Whole is what the site's expression allocates in that workload: a call of
	// a library is often many sites.
	Whole *result.Rate
}

// ID is the same for a site in all workloads: its place, and that of its reason.
func (s Site) ID() [2]result.Place { return [2]result.Place{s.Place, s.Because} }

// ancestors returns the functions in the first few frames above a site, by how much
// they allocate there.
func ancestors(r *result.Result, s *result.Site) (all []result.Caller) {
	const depth, most = 3, 8
	for _, stack := range s.Stacks {
		frames := r.Stack(stack.Stack)
		frames = frames[slices.IndexFunc(frames, func(f result.Frame) bool { return f.File == s.File && f.Module == s.Module })+1:]
		for _, frame := range frames[:min(depth, len(frames))] {
			if i := slices.IndexFunc(all, func(c result.Caller) bool { return c.Function == frame.Function }); i >= 0 {
				all[i].Count += stack.Count
			} else {
				all = append(all, result.Caller{Frame: frame, Count: stack.Count})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b result.Caller) int { return cmp.Compare(b.Count, a.Count) })
	return all[:min(most, len(all))]
}

// Sites returns each place that counts, once for each reason, the largest first.
// One that has a life gets its ancestors, if r has the stacks.
func Sites(r *result.Result) []Site {
	var all []Site
	for _, w := range r.Workloads {
		wholes := map[result.Place]*result.Rate{}
		for _, s := range w.Sites {
			if _, inProduct := s.InProduct(); w.Status == result.OK && w.Recurs(s) && s.File != "" && inProduct && s.Cause != result.Runtime {
				whole := cmp.Or(wholes[s.Place], new(result.Rate))
				whole.AllocsPerOp += s.AllocsPerOp
				whole.BytesPerOp += s.BytesPerOp
				all, wholes[s.Place] = append(all, Site{s, w.ID, whole}), whole
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Site) int {
		return cmp.Or(cmp.Compare(b.Whole.AllocsPerOp, a.Whole.AllocsPerOp), cmp.Compare(b.AllocsPerOp, a.AllocsPerOp))
	})
	seen := map[[2]result.Place]*result.Site{}
	var distinct []Site
	for _, s := range all {
		key := s.ID()
		if first := seen[key]; first != nil {
			// A rule that picks a size should know them all.
			first.MinSize, first.MaxSize = min(first.MinSize, s.MinSize), max(first.MaxSize, s.MaxSize)
			continue
		}
		site := *s.Site
		if site.Stacks, seen[key] = nil, &site; s.Life != nil && len(r.Frames) > 0 {
			site.Ancestors = ancestors(r, s.Site)
		}
		distinct = append(distinct, Site{&site, s.Workload, s.Whole})
	}
	return distinct
}
