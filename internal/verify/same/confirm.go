package same

import (
	"context"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/verify/same/agent"
	"github.com/unheap/unheap/internal/verify/same/inputs"
)

// The numbers of runs that tell noise from behaviour. A map of two elements keeps
// its order in seven runs of eight, so only the many are trusted.
const (
	fewRuns  = 8
	manyRuns = 400
	// oldProcesses is for what is drawn once in a process, as a hash's seed is.
	oldProcesses = 4
)

// examine runs a trial again, for its facts. noisy is set if the old version's vary.
func (h *host) examine(ctx context.Context, workers pair, t trial) (f *finding, noisy bool, err error) {
	answers, err := workers.run(ctx, t.request(), [2]int{fewRuns, 1})
	if err != nil {
		return nil, false, err
	}
	old := answers[before][0]
	return h.judge(t, old, answers[after][0]), old.Unsteady || slices.ContainsFunc(old.Facts, func(f agent.Fact) bool { return f.Unstable }) || old.Hash != answers[after][0].Hash, nil
}

// investigate looks into the last of some trials, which may differ, and reports
// whether it does not. first is what was seen without facts, or nil.
func (h *host) investigate(ctx context.Context, t *target, trials []trial, first *finding) (agree bool, err error) {
	suspect := trials[len(trials)-1]
	if slices.ContainsFunc(suspect.program, func(s inputs.Step) bool { return h.isBarred(t, s) }) || h.findingOf(t) != nil {
		return false, nil
	}
	suspect.patient = first != nil && first.patient
	seen, noisy, err := h.examine(ctx, h.warm, suspect)
	if err != nil || seen == nil && (noisy || first != nil && first.kind == moreTime) {
		return true, err
	}
	var f *finding
	if seen != nil {
		// A clock may have ticked between the two.
		req := suspect.request()
		req.Runs = 4 * fewRuns
		if old, err := h.warm[before].ask(ctx, req); err != nil || isNoise(seen, old) {
			return true, err
		}
		if f, err = h.confirm(ctx, h.shrink(ctx, seen, false)); f == nil && h.muted[seen.shape] {
			return true, err
		}
	}
	// What the packages' variables kept from earlier trials may have had a part.
	const mostRetries = 6
	if f == nil && err == nil && t.retries < mostRetries {
		t.retries++
		whole := trial{stress: suspect.stress, patient: suspect.patient}
		for _, earlier := range trials {
			whole.program = whole.program.Then(earlier.program)
		}
		for _, again := range []trial{suspect, whole} {
			if f, err = h.confirm(ctx, &finding{trial: again}); f != nil {
				if smaller, _ := h.confirm(ctx, h.shrink(ctx, f, true)); smaller != nil {
					f = smaller
				}
				break
			}
		}
	}
	h.warm.close()
	if f != nil {
		err = h.accept(ctx, t, f)
	} else if seen != nil && t.retries == mostRetries {
		h.muted[seen.shape] = true
	}
	return f == nil, err
}

// isNoise reports whether further runs of the old version fail to show a finding's fact.
func isNoise(f *finding, old agent.Answer) bool {
	return f.check.Expr != "" && !f.sharing && !slices.Contains(old.Facts, f.check.Fact)
}

// shrink returns the smallest trial that it finds with the same kind of
// difference. With fresh, each attempt gets new processes.
func (h *host) shrink(ctx context.Context, f *finding, fresh bool) *finding {
	attempts := 200
	if f.kind == moreTime || f.kind == moreMemory {
		attempts = 3 // each is costly
	}
	more := h.c.allowance(min(max(h.c.Time/5, 2*time.Second), 6*time.Second), attempts)
	h.Shrink(f.program, func(p inputs.Program) bool {
		if fresh {
			h.warm.close()
		}
		smaller, _, _ := h.examine(ctx, h.warm, trial{p, f.stress, f.patient}) // confirm meets the same error
		if smaller != nil && smaller.kind == f.kind {
			f = smaller
		}
		return smaller == f
	}, func() bool { return ctx.Err() == nil && more() })
	return f
}

// confirm runs a finding's trial in new processes, the old version both before
// and after the new so that no tick of a clock lies between them. It returns what
// all of them agree on, or nil.
func (h *host) confirm(ctx context.Context, candidate *finding) (f *finding, err error) {
	ask := func(s side, runs int) (a agent.Answer) {
		w, req := h.newWorker(h.binaries[s]), candidate.request()
		defer w.close()
		if req.Runs, req.Narrow = runs, s == after; err == nil {
			a, err = w.ask(ctx, req)
		}
		return a
	}
	old := ask(before, manyRuns)
	if err == nil && isNoise(candidate, old) {
		h.muted[candidate.shape] = old.End != agent.OutOfTime
		return nil, nil
	}
	// If the new version varies, its test must repeat the call.
	now := ask(after, manyRuns/4)
	if f = h.judge(candidate.trial, old, now); err != nil || f == nil || f.patient != candidate.patient || f.check.Repeat && old.Runs < manyRuns {
		return nil, err
	}
	for range oldProcesses - 1 {
		if other := h.judge(candidate.trial, ask(before, fewRuns), now); err != nil || other == nil || other.shape != f.shape || other.check.Value != f.check.Value {
			h.muted[f.shape] = true
			return nil, err
		}
	}
	return f, nil
}

// accept gives a finding to the entry point that shows it.
func (h *host) accept(ctx context.Context, t *target, f *finding) error {
	steps := f.program[:f.check.Step+1]
	f.target = t
	for _, s := range steps {
		// Where memory is shared, it is the first call that handed it out.
		if i := slices.IndexFunc(h.targets, func(other *target) bool { return other.Unit == s.Unit }); i >= 0 && len(h.targets[i].Funcs) > 0 {
			if f.target = h.targets[i]; f.sharing && f.check.Declares(s) {
				break
			}
		}
	}
	if h.findingOf(f.target) != nil {
		h.muted[f.shape] = true
		return nil
	}
	if last := len(steps) - 1; !f.sharing && (f.check.Repeat && f.kind != dataRace || f.check.Expr != "" && steps.HasEarlierCall(last)) {
		f.kind = leftOver
	}
	f.blame = h.blame(f)
	h.findings = append(h.findings, f)
	if !f.sharing {
		return nil
	}
	// The old version may share that memory too, on other inputs or at another length.
	const probation = 600
	g, req := f.target.gen, agent.Request{}
	g.Tame = true
	programs := f.program.OtherLengths()
	for i := range probation {
		p := g.Mutate(f.program, f.program)
		if i%4 == 0 {
			p = g.New()
		} else if i%50 == 1 {
			p = g.Inflate(f.program)
		}
		programs = append(programs, p)
	}
	for _, p := range programs {
		if !slices.ContainsFunc(p, func(s inputs.Step) bool { return h.stops[s.Callee()] > 0 }) {
			req.Trials = append(req.Trials, agent.Trial{Program: p.Wire(), Stress: f.stress})
		}
	}
	defer h.warm.close()
	if err := h.warm[before].send(ctx, req); err != nil {
		return err
	}
	for _, old := range h.warm[before].receive(len(req.Trials)) {
		h.tolerate(old)
	}
	return nil
}

// findingOf returns a target's finding, or nil. One that the old version has
// since shown too is taken back, and the search goes on.
func (h *host) findingOf(t *target) *finding {
	i := slices.IndexFunc(h.findings, func(f *finding) bool { return f.target == t })
	if i >= 0 && h.findings[i].sharing && h.tolerated[h.findings[i].shape] {
		h.findings, i = slices.Delete(h.findings, i, i+1), -1
	}
	if i < 0 {
		return nil
	}
	return h.findings[i]
}
