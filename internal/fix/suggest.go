package fix

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
)

// A siteID finds a site again after an edit.
type siteID struct{ key, typ string }

// evidence is what suggestions are made from, and held to.
type evidence struct {
	// lives are those of the code with the safe changes made.
	lives map[siteID]*result.Life
	// lastLived is the latest version that was measured with lives.
	lastLived *version
	// tests is the original code's tests, which stand for small inputs.
	tests *result.Result
}

func (e *engine) suggests() bool {
	return slices.ContainsFunc(e.steps, func(s step) bool { return s.assumption != "" })
}

// searchTiers makes the safe changes first, so that no assumption does what a proof can.
func (e *engine) searchTiers(ctx context.Context, now *version) (*version, error) {
	safe := slices.DeleteFunc(slices.Clone(e.Rules), (*rewrite.Rule).Suggests)
	now, err := e.search(ctx, now, safe)
	if err != nil || len(safe) == len(e.Rules) {
		return now, err
	}
	if e.lives == nil {
		e.Report("following the lives of what is left")
		if now, err = e.measureLives(ctx, now.overlay); err != nil {
			return nil, err
		}
		e.lives = livesOf(now.Result)
	} else if now, err = e.whole(ctx, now); err != nil {
		return nil, err
	}
	e.recall(now.Result)
	return e.search(ctx, now, e.Rules)
}

func (e *engine) measureLives(ctx context.Context, overlay gotool.Overlay) (*version, error) {
	if e.lastLived != nil && maps.EqualFunc(e.lastLived.overlay, overlay, bytes.Equal) {
		return e.lastLived, nil
	}
	opts := e.optionsFor(overlay, nil)
	opts.Lives = true
	v, err := e.measureWith(ctx, opts)
	e.lastLived = v
	return v, err
}

// livesOf returns each site's life where it allocates most, or in any workload where
// its objects outlive their op. Its reservation is the smallest of all, which wastes in none.
func livesOf(r *result.Result) map[siteID]*result.Life {
	outlives := func(s *result.Site) bool { return s.Life.Grows() || s.Life.Shares.Kept > 0 }
	chosen, least := map[siteID]*result.Site{}, map[siteID]*result.Reservation{}
	for _, w := range r.Workloads {
		for _, s := range w.Sites {
			if s.Life == nil || !w.Recurs(s) {
				continue
			}
			id := siteID{s.Key, s.Type}
			if other := chosen[id]; other == nil || outlives(s) || !outlives(other) && s.AllocsPerOp > other.AllocsPerOp {
				chosen[id] = s
			}
			if sizes := s.Life.Sizes; sizes != nil && sizes.Reserve != nil && (least[id] == nil || sizes.Reserve.Size < least[id].Size) {
				least[id] = sizes.Reserve
			}
		}
	}
	lives := map[siteID]*result.Life{}
	for id, s := range chosen {
		if lives[id] = new(*s.Life); s.Life.Sizes != nil {
			lives[id].Sizes = new(*s.Life.Sizes)
			lives[id].Sizes.Reserve = least[id]
		}
	}
	return lives
}

// recall gives sites the lives that they were seen to have, which spares each round a build.
func (e *engine) recall(r *result.Result) {
	for _, w := range r.Workloads {
		for _, s := range w.Sites {
			s.Life = e.lives[siteID{s.Key, s.Type}]
		}
	}
}

// leaks checks that no chunks pile up, as they would if they kept each other alive.
func (e *engine) leaks(ctx context.Context, overlay gotool.Overlay) (string, error) {
	v, err := e.measureLives(ctx, overlay)
	if err != nil {
		return "", err
	}
	for _, w := range v.Workloads {
		if slices.ContainsFunc(w.Sites, func(s *result.Site) bool { return s.Life.Grows() && e.inHelper(v, s.Place) }) {
			return "its memory then piles up in " + w.Name, nil
		}
	}
	return "", nil
}

// wastes checks the bytes of the tests, whose inputs are smaller and odder than a benchmark's.
func (e *engine) wastes(ctx context.Context, overlay gotool.Overlay) (string, error) {
	// slack is room for what a test makes once, such as a larger parser or a pool's first buffer.
	const slack = 512
	run := func(overlay gotool.Overlay) (*version, error) {
		opts := e.Options.Options
		opts.Overlay, opts.Progress, opts.Ops = overlay, nil, nil
		opts.Run, opts.Bench, opts.Op, opts.OpsByDefault, opts.CPU = ".", "", nil, false, nil
		return e.measureWith(ctx, opts)
	}
	if e.tests == nil {
		m, err := run(nil)
		if err != nil {
			return "", err
		}
		e.tests = m.Result
	}
	m, err := run(overlay)
	if err != nil {
		return "", err
	}
	changed := func(s *result.Site) bool {
		return slices.ContainsFunc(e.steps, func(step step) bool { return step.owns(s) })
	}
	for old, now := range pairs(e.tests, m.charged) {
		if now == nil || now.Status != result.OK {
			continue
		}
		// Only the changed functions count toward the rise, since a test may be random.
		_, was, is := compare.Functions(old, now, changed)
		_, all, _ := compare.Functions(old, now, func(s *result.Site) bool { return !s.TestCode })
		if rise := is.BytesPerOp - was.BytesPerOp; rise > slack && rise > byteTolerance*all.BytesPerOp {
			return fmt.Sprintf("%s then allocates %.0f more bytes", old.Name, rise), nil
		}
	}
	return "", nil
}
