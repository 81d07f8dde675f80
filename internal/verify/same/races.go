package same

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/verify/same/agent"
	"github.com/unheap/unheap/internal/verify/same/inputs"
)

// A racer runs programs in several goroutines under the race detector.
type racer struct {
	*host
	workers pair
	sharing inputs.Sharing
}

// checkRaces looks for races that the old version does not have: first with
// nothing shared but the packages' variables, then with an object too.
func (h *host) checkRaces(ctx context.Context) error {
	r := &racer{host: h}
	defer func() { r.workers.close() }()
	for _, t := range h.targets {
		if !h.c.doc.RacesChecked || h.findingOf(t) != nil || len(t.near) == 0 || h.isExplained(t) {
			continue
		}
		for _, r.sharing = range []inputs.Sharing{inputs.ShareNothing, inputs.ShareForOneMethod, inputs.ShareForAllMethods} {
			raced, err := r.check(ctx, t)
			if err != nil && ctx.Err() == nil {
				h.c.doc.RacesChecked = false
				h.c.note("races were not checked, since that needs cgo and a C compiler: %s", firstLine(err.Error()))
			}
			if raced || err != nil {
				break
			}
		}
	}
	return ctx.Err()
}

// check reports whether either version raced.
func (r *racer) check(ctx context.Context, t *target) (raced bool, err error) {
	samples := t.samples(r.sharing == inputs.ShareForAllMethods)
	i, answer, err := r.firstRace(ctx, after, samples...)
	if i < 0 || err != nil {
		return false, err
	}
	// It is enough that the old version races on any input: it never promised otherwise.
	if j, _, err := r.firstRace(ctx, before, samples...); j >= 0 || err != nil {
		if j >= 0 && r.sharing == inputs.ShareNothing {
			t.remark("it has a data race when goroutines call it at once, but the old version has one too, so that does not count")
		}
		return true, err
	}
	p := r.Shrink(samples[i], func(p inputs.Program) bool {
		if !slices.ContainsFunc(p, t.isCalledBy) || r.sharing == inputs.ShareForOneMethod && !t.isCalledBy(p[len(p)-1]) {
			return false
		}
		j, smaller, _ := r.firstRace(ctx, after, p) // an error is no race
		if j == 0 {
			answer = smaller
		}
		return j == 0
	}, r.c.allowance(2*time.Second, 12))
	return true, r.accept(ctx, t, &finding{
		trial: trial{program: p}, kind: dataRace, shape: "race " + t.Name, answer: answer, before: "no race", after: "a data race",
		check: inputs.Check{Fact: agent.Fact{Step: len(p) - 1}, Concurrent: p.Concurrent(r.sharing)},
	})
}

// firstRace returns the index of the first program that races in a version, or -1.
func (r *racer) firstRace(ctx context.Context, s side, programs ...inputs.Program) (int, agent.Answer, error) {
	for i, p := range programs {
		wire := p.Concurrent(r.sharing)
		if wire == nil {
			continue
		}
		if r.workers[s] == nil {
			r.c.doing("checking %s for races", r.path())
			binary, err := r.link(ctx, s, true, nil)
			if err != nil {
				return -1, agent.Answer{}, err
			}
			r.workers[s] = r.newWorker(binary)
		}
		a, err := r.workers[s].ask(ctx, agent.Request{Trials: []agent.Trial{{Program: wire, Stress: agent.Concurrent}}})
		if err != nil || strings.HasPrefix(a.Panic, raceReport) {
			return i, a, err
		}
		if a.End == agent.OutOfTime {
			break
		}
	}
	return -1, agent.Answer{}, nil
}

// samples returns some light programs that between them run all the changed
// statements that any did. Unless whole, each ends with a call of the entry point.
func (t *target) samples(whole bool) (programs []inputs.Program) {
	const enough = 24
	seeds, covered := slices.Clone(t.near), map[int32]bool{}
	slices.SortStableFunc(seeds, func(a, b seed) int { return cmp.Compare(a.work, b.work) })
	for i, s := range seeds {
		wanted := i%(len(seeds)/enough+1) == 0 && s.work < heavyWork
		for _, statement := range s.reached {
			wanted, covered[statement] = wanted || !covered[statement], true
		}
		for last, step := range slices.Backward(s.program) {
			if !wanted || !t.isCalledBy(step) {
				continue
			}
			if whole {
				programs = append(programs, s.program)
			} else {
				programs = append(programs, s.program[:last+1].Essence(), s.program[:last+1])
			}
			break
		}
	}
	return programs
}
