package fix

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify"
)

// timed picks the benchmarks to time: those known to run changed code, and then
// quick ones of the same packages, since a path that never allocated can slow too.
func (e *engine) timed() []result.ID {
	const most, usual, quick = 40, 16, 100
	var known, others []result.ID
	packages := map[string]bool{}
	for _, w := range e.original.Workloads {
		if slices.ContainsFunc(e.steps, func(s step) bool { return s.affects(w) }) {
			known, packages[w.Package] = append(known, w.ID), true
		} else if w.N >= quick {
			others = append(others, w.ID)
		}
	}
	others = slices.DeleteFunc(others, func(id result.ID) bool { return !packages[id.Package] })
	return append(evenlySpaced(known, most), evenlySpaced(others, max(usual-len(known), 4))...)
}

// evenlySpaced returns at most n of the ids, from all over the list.
func evenlySpaced(ids []result.ID, n int) []result.ID {
	picked := make([]result.ID, min(n, len(ids)))
	for i := range picked {
		picked[i] = ids[i*len(ids)/len(picked)]
	}
	return picked
}

// blameTime times the whole patch. If a benchmark is slower, and is so again when it is
// timed alone, it returns the first step with which it is. Several may each add too little to show.
func (e *engine) blameTime(ctx context.Context, final *version) (int, string, error) {
	var err error
	if e.timings, err = e.time(ctx, final.overlay, e.timed()); err != nil {
		return -1, "", err
	}
	for _, w := range e.original.Workloads {
		if !isSlower(e.timings[w.ID]) {
			continue
		}
		i, why, err := e.bisect(ctx, func(ctx context.Context, overlay gotool.Overlay) (string, error) {
			again, err := e.time(ctx, overlay, []result.ID{w.ID})
			if e.timings[w.ID] = again[w.ID]; !isSlower(again[w.ID]) {
				return "", err
			}
			return fmt.Sprintf("%s then takes %.0f%% longer", w.Name, 100*again[w.ID].Change()), err
		})
		if i >= 0 || err != nil {
			return i, why, err
		}
	}
	return -1, "", nil
}

func isSlower(t *result.Timing) bool { return t != nil && t.Trend == result.Slower }

func (s step) affects(w *result.Workload) bool {
	return slices.ContainsFunc(w.Sites, func(site *result.Site) bool { return w.Recurs(site) && s.owns(site) }) ||
		slices.ContainsFunc(s.gains, func(g saving) bool { return g.ID == w.ID })
}

func (e *engine) time(ctx context.Context, after gotool.Overlay, ids []result.ID) (verify.Timings, error) {
	now, err := e.build(ctx, after)
	if err != nil {
		return nil, err
	}
	// Each benchmark is run twenty to forty times.
	each := min(max(150*time.Millisecond/time.Duration(max(len(ids), 1)), 4*time.Millisecond), 25*time.Millisecond)
	return e.verifier.Time(ctx, e.verifier.Old, now, ids, verify.TimeOptions{Each: each})
}
