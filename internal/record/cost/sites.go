package cost

import (
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

// A siteIndex finds the sites that a sample in the allocator belongs to. A
// sample has no column or type, so it goes by the recorded stacks that share
// the most innermost lines with it, and by the runtime function that it is in.
type siteIndex struct {
	root *branch
	// onLine serves a path through a library that the recorded run never took.
	onLine  map[result.Place][]claim
	samples map[*result.Site]float64
}

// A branch holds the sites whose stacks start with the lines that lead to it.
type branch struct {
	outer  map[result.Place]*branch
	claims []claim
}

// A claim is a site, with its allocations along one path.
type claim struct {
	site  *result.Site
	count int64
}

func withClaim(claims []claim, site *result.Site, count int64) []claim {
	if n := len(claims); n > 0 && claims[n-1].site == site {
		claims[n-1].count += count
		return claims
	}
	return append(claims, claim{site, count})
}

func newSiteIndex(w *result.Workload, tree *result.Stacks) *siteIndex {
	// Callers tell apart the sites of an inlined function, and few are needed.
	const callers = 4
	x := &siteIndex{root: &branch{}, onLine: map[result.Place][]claim{}, samples: map[*result.Site]float64{}}
	for _, site := range w.Sites {
		line := result.Place{Module: site.Module, File: site.File, Line: site.Line}
		x.onLine[line] = withClaim(x.onLine[line], site, site.Count)
		for _, part := range site.Stacks {
			frames := tree.Stack(part.Stack)
			own := slices.IndexFunc(frames, func(f result.Frame) bool { return f.File == site.File && f.Module == site.Module })
			at := x.root
			for _, f := range frames[:min(len(frames), own+1+callers)] {
				at = at.grow(f.Place())
				at.claims = withClaim(at.claims, site, part.Count)
			}
		}
	}
	return x
}

func (b *branch) grow(line result.Place) *branch {
	if b.outer == nil {
		b.outer = map[result.Place]*branch{}
	}
	if b.outer[line] == nil {
		b.outer[line] = &branch{}
	}
	return b.outer[line]
}

// add takes n samples in the runtime function entry, called from frames.
func (x *siteIndex) add(entry string, frames []explain.Resolved, n int64) {
	at, depth := x.root, 0
	for ; depth < len(frames) && at.outer[frames[depth].Place()] != nil; depth++ {
		at = at.outer[frames[depth].Place()]
	}
	claims := at.claims
	if own := slices.IndexFunc(frames, func(f explain.Resolved) bool { return f.Own }); own >= depth {
		claims = x.onLine[frames[own].Place()]
	}
	if fitting := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return !enters(c.site, entry) }); len(fitting) > 0 {
		claims = fitting
	}
	var total int64
	for _, c := range claims {
		total += c.count
	}
	for _, c := range claims {
		x.samples[c.site] += float64(n) * float64(c.count) / float64(max(total, 1))
	}
}

// enters reports whether a site can have called the runtime function.
func enters(site *result.Site, function string) bool {
	return site.Entries == nil || slices.ContainsFunc(site.Entries, func(prefix string) bool { return strings.HasPrefix(function, "runtime."+prefix) })
}

// fill sets the cost of every site, once the workload has its own.
func (x *siteIndex) fill(w *result.Workload) {
	// The run for the cost is longer, so what is not steady weighs nothing in it.
	weight := func(s *result.Site) float64 {
		if w.SteadyBytesPerOp > 0 {
			return float64(s.SteadyBytes)
		}
		return float64(s.Bytes)
	}
	var bytes float64
	for _, site := range w.Sites {
		bytes += weight(site)
	}
	for _, site := range w.Sites {
		share := x.samples[site] / float64(max(w.Cost.Samples, 1))
		site.Cost = &result.SiteCost{
			AllocCPUShare: share, AllocNsPerOp: share * float64(w.Cost.CPUNs) / float64(w.Cost.N),
			GCCPUShareEstimate: w.Cost.GCCPUShare * weight(site) / max(bytes, 1),
		}
	}
}
