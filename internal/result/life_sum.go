package result

import (
	"cmp"
	"slices"

	"github.com/unheap/unheap/internal/intern"
)

// Held adds up the kept and growing objects that have a holder.
func (l *Life) Held() Alive {
	held := Alive{Holders: l.Holders}
	for _, h := range l.Holders {
		held.Objects, held.Bytes = held.Objects+h.Objects, held.Bytes+h.Bytes
	}
	return held
}

// LifeOfAll returns the life of sites that are shown as one, or nil if none has any. Its shares
// add up to less than 1 if only some have. MaxAlive is a bound, since each may peak at another time.
func LifeOfAll(sites []*Site) *Life {
	if len(sites) == 1 {
		return sites[0].Life
	}
	var all *Life
	var count, sized int64
	var sizes *Site
	var unused, duplicate, pinned mean
	for _, s := range sites {
		count += s.Count
	}
	for _, s := range sites {
		l := s.Life
		if l == nil {
			continue
		}
		all = cmp.Or(all, new(Life))
		for _, kind := range LifeKinds {
			*all.Shares.Of(kind) += *l.Shares.Of(kind) * float64(s.Count) / float64(max(count, 1))
		}
		all.MaxAlive += l.MaxAlive
		all.RetainedBytesPerOp += l.RetainedBytesPerOp
		all.Holders = addHolders(all.Holders, l.Holders)
		all.AtEnd, all.AtPeak = addAlive(all.AtEnd, l.AtEnd), addAlive(all.AtPeak, l.AtPeak)
		unused.add(l.UnusedShare, s.Bytes)
		duplicate.add(l.DuplicateShare, s.Count)
		pinned.add(l.PinnedShare, l.Held().Bytes)
		if l.Sizes != nil {
			if sized += s.Count; sizes == nil || s.Count > sizes.Count {
				sizes = s
			}
		}
	}
	if all == nil {
		return nil
	}
	all.Kind = all.Shares.Largest()
	all.UnusedShare, all.DuplicateShare, all.PinnedShare = unused.value(), duplicate.value(), pinned.value()
	if len(all.Holders) > 0 {
		all.HeldBy = all.Holders[0].String()
	}
	// Spreads do not add up, so the busiest stands for the rest, if growth is most of what they do.
	if sizes != nil && 2*sized > count {
		all.Sizes = sizes.Life.Sizes
	}
	return all
}

// A mean is a weighted one, of the shares that are known.
type mean struct{ sum, weight float64 }

func (m *mean) add(share *float64, weight int64) {
	if share != nil {
		m.sum, m.weight = m.sum+*share*float64(weight), m.weight+float64(weight)
	}
}

func (m *mean) value() *float64 {
	if m.weight == 0 {
		return nil
	}
	return new(m.sum / m.weight)
}

func addAlive(a, b *Alive) *Alive {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return &Alive{Objects: a.Objects + b.Objects, Bytes: a.Bytes + b.Bytes, Holders: addHolders(a.Holders, b.Holders)}
}

func addHolders(a, b []Holder) (all []Holder) {
	index := map[string]int{}
	for _, h := range slices.Concat(a, b) {
		i := intern.Index(index, h.String(), &all, Holder{Path: h.Path})
		all[i].Objects, all[i].Bytes = all[i].Objects+h.Objects, all[i].Bytes+h.Bytes
	}
	slices.SortStableFunc(all, func(a, b Holder) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return all
}

// Leaks reports whether objects or goroutines pile up in the workload.
func (w *Workload) Leaks() bool {
	return w.Lives.Measured() && (len(w.Lives.Goroutines) > 0 || slices.ContainsFunc(w.Sites, func(s *Site) bool { return s.Life.Grows() }))
}
