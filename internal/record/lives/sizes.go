package lives

import (
	"cmp"
	"slices"

	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// sizes returns the spread of the slices, buffers or maps that grew at a site, even
// if they went on to grow at another.
func (s *study) sizes(origins []*sample.Origin) *result.Sizes {
	var growths []*sample.Growth
	seen := map[*sample.Growth]bool{}
	for _, o := range origins {
		for _, g := range s.growths[o] {
			// What is kept has not reached its size when its op ends.
			if !seen[g] && o.Kept.Allocs == 0 {
				seen[g], growths = true, append(growths, g)
			}
		}
	}
	if len(growths) == 0 || !s.typical(growths, origins) {
		return nil
	}
	slices.SortFunc(growths, func(a, b *sample.Growth) int { return cmp.Compare(a.Final, b.Final) })
	at := func(percent int) *sample.Growth { return growths[max((len(growths)*percent+99)/100, 1)-1] }
	sizes := &result.Sizes{
		Unit: growths[0].Unit, Samples: int64(len(growths)), Min: at(0).Final, Median: at(50).Final, P90: at(90).Final, Max: at(100).Final,
		ReserveMax: reserve(growths, at(100)),
	}
	for percent := 5; percent <= 100; percent += 5 {
		r := reserve(growths, at(percent))
		if r.BytesRatio <= 1 && r.AllocsRatio < 1 && (sizes.Reserve == nil || r.AllocsRatio < sizes.Reserve.AllocsRatio) {
			sizes.Reserve = &r
		}
	}
	return sizes
}

// typical reports whether the sampled arrays are about as large as all of the site's. They
// are not if the sample has missed a rare large one, or has hit one by chance.
func (s *study) typical(growths []*sample.Growth, origins []*sample.Origin) bool {
	var sampled sample.Totals
	for _, g := range growths {
		for _, array := range g.Arrays {
			if slices.Contains(origins, array.Origin) {
				sampled.Allocs, sampled.Bytes = sampled.Allocs+1, sampled.Bytes+array.Bytes
			}
		}
	}
	all := made(slices.DeleteFunc(slices.Clone(origins), func(o *sample.Origin) bool { return len(s.growths[o]) == 0 }))
	factor := ratio(sampled.Bytes, sampled.Allocs) / ratio(all.Bytes, all.Allocs)
	return 0.5 <= factor && factor <= 2
}

// reserve estimates what starting each at the size that one of them ended with would
// do. One that needs more is taken to grow through the larger of the arrays that it had.
func reserve(growths []*sample.Growth, size *sample.Growth) result.Reservation {
	var before, after sample.Totals
	for _, g := range growths {
		after.Allocs, after.Bytes = after.Allocs+size.Needed.Allocs, after.Bytes+size.Needed.Bytes
		var soFar int64
		for _, array := range g.Arrays {
			before.Allocs, before.Bytes, soFar = before.Allocs+1, before.Bytes+array.Bytes, soFar+array.Bytes
			// A large map has many arrays of one size, and doubles.
			larger := array.Bytes > size.Needed.Bytes || g.Unit == result.UnitEntries && soFar > 2*size.Needed.Bytes
			if g.Final > size.Final && larger {
				after.Allocs, after.Bytes = after.Allocs+1, after.Bytes+array.Bytes
			}
		}
	}
	return result.Reservation{Size: size.Final, AllocsRatio: ratio(after.Allocs, before.Allocs), BytesRatio: ratio(after.Bytes, max(before.Bytes, 1))}
}
