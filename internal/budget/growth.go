package budget

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/result"
)

// Unrecorded is why growth is not judged in a workload whose entry lacks it.
const Unrecorded = FileName + " has not recorded what is retained"

// LeakGate returns the gate that holds a measurement to the growth on record. In an
// update, all that is not on record is new, so that it is run on before it is recorded.
func (b *Budget) LeakGate(update bool) compare.LeakGate {
	return compare.LeakGate{
		Earlier: func(w *result.Workload) *compare.Retention {
			switch e := b.find(w.ID); {
			case e != nil && e.Retained != nil:
				return e.retention(w)
			case update:
				return new(compare.Retention)
			}
			return &compare.Retention{Unknown: Unrecorded}
		},
		Allows: func(id result.ID, _ *result.LeakChange) bool {
			return slices.ContainsFunc(b.holding(id), func(e *Entry) bool { return e.AllowGrowth != nil && *e.AllowGrowth })
		},
	}
}

// retention returns the recorded growth, under the keys that now uses.
func (e *Entry) retention(now *result.Workload) *compare.Retention {
	whole := map[string]string{}
	for _, s := range now.Sites {
		whole[e.short(s.Key)] = s.Key
	}
	r := &compare.Retention{Leaks: map[string]*result.LeakChange{}, Kept: map[string]int64{}}
	for key, holder := range e.Growing {
		key = cmp.Or(whole[key], key)
		r.Leaks[key] = &result.LeakChange{Key: key, HeldBy: holder}
	}
	for key, bytes := range e.Kept {
		r.Kept[cmp.Or(whole[key], key)] = int64(min(bytes, 1<<60))
	}
	return r
}

// recordGrowth records the leaks of a workload whose lives were measured.
func (e *Entry) recordGrowth(w *result.Workload, leaks []*result.LeakChange) {
	growing, kept, retained := map[string]string{}, map[string]float64{}, 0.0
	for _, s := range w.Sites {
		if bytes, ok := e.Kept[e.short(s.Key)]; ok {
			kept[e.short(s.Key)] = bytes
		}
	}
	for _, l := range leaks {
		key := e.short(l.Key)
		_, fills := kept[key]
		switch {
		case l.Outcome == result.LeakGone, l.Outcome == result.LeakUnknown && fills:
		case l.Outcome == result.LeakLevelsOff:
			if bytes := float64(l.AliveBytes); !compare.SameKept(kept[key], bytes) {
				kept[key] = bytes
			}
		default:
			delete(kept, key)
			growing[key], retained = l.HeldBy, retained+l.RetainedBytesPerOp
		}
	}
	if retained = math.Ceil(retained); e.Retained == nil || !maps.Equal(e.Growing, growing) || !compare.SameRetained(*e.Retained, retained) {
		e.Retained = &retained
	}
	e.Growing, e.Kept = growing, kept
}
