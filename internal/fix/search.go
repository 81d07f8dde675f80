package fix

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/unheap/unheap/internal/fix/candidate"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/rewrite"
)

// search runs rounds until no trial is left. The version that it returns may
// lack the packages that had nothing more to gain.
func (e *engine) search(ctx context.Context, now *version, rules []*rewrite.Rule) (*version, error) {
	for n := 1; ; n++ {
		batch, packages := e.nextBatch(now, rules)
		if len(batch) == 0 {
			if !e.retryChanged(now) {
				return now, nil
			}
			continue
		}
		e.Report(fmt.Sprintf("round %d: trying %d more, with %d kept", n, len(batch), len(e.steps)))
		r := round{engine: e, base: now, packages: packages}
		var err error
		if now, err = r.run(ctx, batch); err != nil {
			return nil, err
		}
	}
}

// A round is some trials, each measured against one version.
type round struct {
	*engine
	base     *version
	packages []string
}

// An outcome is what a set of trials, made together, came to.
type outcome struct {
	steps []step
	*version
}

// run keeps the trials that gain, and returns the version that they lead to.
func (r round) run(ctx context.Context, batch []*trial) (*version, error) {
	kept, whole, err := r.filter(ctx, batch)
	for err == nil && whole == nil && len(kept) > 0 {
		// Each is good by itself. They must also be good together.
		if whole, err = r.try(ctx, kept); err != nil || whole == nil {
			break
		}
		if why := r.regression(whole.version); why != "" {
			if len(kept) == 1 {
				r.reject(kept[0], why)
			}
			kept, whole = kept[:len(kept)/2], nil
		}
	}
	if err != nil || whole == nil {
		return r.base, err
	}
	r.steps = append(r.steps, whole.steps...)
	return whole.version, nil
}

// regression also holds the bytes to those of the original, since small rises add up.
func (r round) regression(v *version) string {
	return cmp.Or(regression(r.base.Result, v.Result), moreBytes(r.original.Result, v.Result))
}

// filter returns the trials that gain, and drops the rest. If it has measured
// just those together, it returns that too.
func (r round) filter(ctx context.Context, batch []*trial) (kept []*trial, whole *outcome, err error) {
	tried, err := r.try(ctx, batch)
	if err != nil || tried == nil {
		return nil, nil, err
	}
	batch = nil
	for _, s := range tried.steps {
		batch = append(batch, s.trial)
	}
	if len(batch) > 1 && !separable(r.base.charged, tried.charged, batch) {
		for half := range slices.Chunk(batch, (len(batch)+1)/2) {
			good, _, err := r.filter(ctx, half)
			if err != nil {
				return nil, nil, err
			}
			kept = append(kept, good...)
		}
		return kept, nil, nil
	}
	for _, s := range tried.steps {
		var why string
		if s.gains, why = s.judge(r.base.charged, tried.charged, len(batch) == 1); why != "" {
			r.reject(s.trial, why)
		} else {
			kept = append(kept, s.trial)
		}
	}
	if len(kept) < len(batch) {
		tried = nil
	}
	return kept, tried, nil
}

// try makes the trials one on top of the other, and measures the result. A
// trial that an earlier one spoils is left for a later round.
func (r round) try(ctx context.Context, batch []*trial) (*outcome, error) {
	draft, overlay := rewrite.NewDraft(r.base.Program), r.base.overlay
	var steps []step
	for _, t := range batch {
		next, summary, err := t.apply(draft)
		var files gotool.Overlay
		if err == nil {
			files, err = next.Files()
		}
		if err != nil {
			if len(steps) == 0 {
				r.reject(t, err.Error())
			}
			continue
		}
		s := step{trial: t, summary: summary, before: overlay, after: r.base.overlay.With(files), seenIn: r.base.overlay}
		s.adds = candidate.Added(func(path string) []byte { return r.files.in(s.before, path) }, s.after)
		steps, draft, overlay = append(steps, s), next, s.after
	}
	if len(steps) == 0 {
		return nil, nil
	}
	v, err := r.measure(ctx, overlay, r.packages)
	return &outcome{steps, v}, err
}

func (r round) reject(t *trial, why string) {
	r.dropped[t.signature] = rejection{reason: why, site: t.site, source: sourceAround(r.base.Program, t.site)}
}
