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
func (c *checker) timed() []result.ID {
	const most, usual, quick = 40, 16, 100
	var known, others []result.ID
	packages := map[string]bool{}
	for _, w := range c.e.original.Workloads {
		if slices.ContainsFunc(c.e.steps, func(s step) bool { return s.affects(w) }) {
			known, packages[w.Package] = append(known, w.ID), true
		} else if w.N >= quick {
			others = append(others, w.ID)
		}
	}
	others = slices.DeleteFunc(others, func(id result.ID) bool { return !packages[id.Package] })
	return append(spread(known, most), spread(others, max(usual-len(known), 4))...)
}

// spread returns at most n of the ids, evenly spaced.
func spread(ids []result.ID, n int) []result.ID {
	picked := make([]result.ID, min(n, len(ids)))
	for i := range picked {
		picked[i] = ids[i*len(ids)/len(picked)]
	}
	return picked
}

// blameTime times the whole patch. If a benchmark is slower, it looks for a
// single step that is slower by itself.
func (c *checker) blameTime(ctx context.Context, final *version) (int, string, error) {
	var err error
	if c.timings, err = c.time(ctx, nil, final.overlay, c.timed()); err != nil {
		return -1, "", err
	}
	for _, w := range c.e.original.Workloads {
		if timing := c.timings.ByID[w.ID]; timing == nil || timing.Trend != result.Slower {
			continue
		}
		if i, why, err := c.slowest(ctx, w); i >= 0 || err != nil {
			return i, why, err
		}
		c.timings.Warnings = append(c.timings.Warnings, w.Name+" is slower with the patch, but no single change was found to make it so")
	}
	return -1, "", nil
}

func (s step) affects(w *result.Workload) bool {
	return slices.ContainsFunc(w.Sites, func(site *result.Site) bool { return counts(w, site) && s.owns(site) }) ||
		slices.ContainsFunc(s.gains, func(g saving) bool { return g.ID == w.ID })
}

func (c *checker) slowest(ctx context.Context, w *result.Workload) (int, string, error) {
	c.e.report("looking for the change that slows %s", w.Name)
	// find halves a run of steps, and follows each half that is slower.
	var find func(first, last int) (int, string, error)
	find = func(first, last int) (int, string, error) {
		timings, err := c.time(ctx, c.e.steps[first].before, c.e.steps[last].after, []result.ID{w.ID})
		timing := timings.ByID[w.ID]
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
	return find(0, len(c.e.steps)-1)
}

func (c *checker) time(ctx context.Context, before, after gotool.Overlay, ids []result.ID) (verify.Timings, error) {
	sides := [2]*verify.Built{c.built, nil}
	for i, overlay := range []gotool.Overlay{before, after} {
		if overlay == nil {
			continue
		}
		var err error
		if sides[i], err = c.build(ctx, overlay); err != nil {
			return verify.Timings{}, err
		}
	}
	// Each benchmark is run twenty to forty times.
	each := min(max(150*time.Millisecond/time.Duration(max(len(ids), 1)), 4*time.Millisecond), 25*time.Millisecond)
	opts := c.e.Options.Options
	return verify.Time(ctx, sides[0], sides[1], ids, verify.TimeOptions{Each: each, Timeout: opts.Timeout, Exec: opts.Exec, Args: opts.Args, Short: opts.Short})
}
