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

// blameTime times the whole patch. If a benchmark is slower, it looks for a
// single step that is slower by itself.
func (e *engine) blameTime(ctx context.Context, final *version) (int, string, error) {
	var err error
	if e.timings, err = e.time(ctx, nil, final.overlay, e.timed()); err != nil {
		return -1, "", err
	}
	for _, w := range e.original.Workloads {
		if timing := e.timings[w.ID]; timing == nil || timing.Trend != result.Slower {
			continue
		}
		if i, why, err := e.slowest(ctx, w); i >= 0 || err != nil {
			return i, why, err
		}
		e.verifier.Warn("%s is slower with the patch, but no single change was found to make it so", w.Name)
	}
	return -1, "", nil
}

func (s step) affects(w *result.Workload) bool {
	return slices.ContainsFunc(w.Sites, func(site *result.Site) bool { return w.Recurs(site) && s.owns(site) }) ||
		slices.ContainsFunc(s.gains, func(g saving) bool { return g.ID == w.ID })
}

func (e *engine) slowest(ctx context.Context, w *result.Workload) (int, string, error) {
	e.Report("looking for the change that slows " + w.Name)
	// find halves a run of steps, and follows each half that is slower.
	var find func(first, last int) (int, string, error)
	find = func(first, last int) (int, string, error) {
		timings, err := e.time(ctx, e.steps[first].before, e.steps[last].after, []result.ID{w.ID})
		timing := timings[w.ID]
		if err != nil || timing == nil || timing.Trend != result.Slower {
			return -1, "", err
		}
		if first == last {
			return first, fmt.Sprintf("%s then takes %.0f%% longer", w.Name, 100*timing.Change()), nil
		}
		middle := (first + last) / 2
		if i, why, err := find(first, middle); i >= 0 || err != nil {
			return i, why, err
		}
		return find(middle+1, last)
	}
	return find(0, len(e.steps)-1)
}

func (e *engine) time(ctx context.Context, before, after gotool.Overlay, ids []result.ID) (verify.Timings, error) {
	old, err := e.build(ctx, before)
	if err != nil {
		return nil, err
	}
	now, err := e.build(ctx, after)
	if err != nil {
		return nil, err
	}
	// Each benchmark is run twenty to forty times.
	each := min(max(150*time.Millisecond/time.Duration(max(len(ids), 1)), 4*time.Millisecond), 25*time.Millisecond)
	return e.verifier.Time(ctx, old, now, ids, verify.TimeOptions{Each: each})
}
