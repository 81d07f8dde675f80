package same

import (
	"context"
	"math/bits"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/verify/same/agent"
	"github.com/unheap/unheap/internal/verify/same/inputs"
)

// A target is the search of one entry point. Its trials follow from the seed: the
// clock only decides how far it gets.
type target struct {
	*inputs.Entry
	gen   *inputs.Generator
	queue []trial
	// corpus holds the programs that showed new coverage, and near those of them
	// that ran changed code.
	corpus, near []seed
	// byStatement holds those by changed statement, so that a rare one gets its share.
	byStatement [][]seed
	features    map[feature]bool

	// tried counts all trials, and inputs those that both versions ran alike.
	tried, inputs, recorded int
	reached                 map[int]bool
	// work estimates what its trials cost, and heavy what the large ones did.
	work, heavy uint64
	// due is the time that it has spent, over its share of all.
	spent time.Duration
	due   float64
	// barred counts the batches in a row that had nothing left to run.
	barred int
	// retries counts the searches for a cause in earlier trials, and outlasts the
	// programs that repeat a call many times.
	retries, outlasts int

	// touches is set if the guard stopped the entry point, and stopped if it stopped any of its trials.
	touches, stopped bool
	// doubt, if not empty, says what was seen and could not be confirmed.
	doubt   string
	remarks []string
}

type seed struct {
	program inputs.Program
	work    uint64
	reached []int32
}

// A feature is something that a trial may be the first to show.
type feature struct {
	side  side
	probe int32
	// excess is the order of magnitude by which the new version allocates more.
	excess int
}

func newTarget(e *inputs.Entry, gen *inputs.Generator) *target {
	return &target{Entry: e, gen: gen, byStatement: make([][]seed, len(e.Reaches)), features: map[feature]bool{}, reached: map[int]bool{}}
}

// isCalledBy reports whether a step calls the entry point, if only through an interface.
func (t *target) isCalledBy(s inputs.Step) bool {
	return s.Unit == t.Unit || s.Unit == nil && s.Op == agent.Method && s.Name == t.Func.Name()
}

func (t *target) remark(text string) {
	if !slices.Contains(t.remarks, text) {
		t.remarks = append(t.remarks, text)
	}
}

const (
	batchSize = 32
	// heavyWork is the estimate for a trial of a millisecond or so.
	heavyWork = 100_000
)

func (h *host) search(ctx context.Context, recorded *recording, budget time.Duration) error {
	h.warm = h.newPair()
	defer h.warm.close()
	for _, t := range h.targets {
		if len(t.Funcs) > 0 {
			t.queue = recorded.seeds(t)
			h.charge(t, 0)
		}
	}
	for {
		t := h.next(budget)
		if t == nil {
			return nil
		}
		turn, found := time.Now(), len(h.findings)
		if err := h.batch(ctx, t); err != nil {
			return err
		}
		if len(h.findings) > found { // shrinking has a limit of its own
			continue
		}
		h.searched += time.Since(turn)
		h.charge(t, time.Since(turn))
	}
}

// isExplained reports whether all the changed functions that a target reaches
// have been blamed often enough.
func (h *host) isExplained(t *target) bool {
	return len(h.findings) >= 3 && !slices.ContainsFunc(t.Reaches, func(s int) bool {
		blamed := 0
		for _, f := range h.findings {
			if h.Statements[f.blame].Unit == h.Statements[s].Unit {
				blamed++
			}
		}
		return blamed < 3
	})
}

func (t *target) nextTrial() trial {
	if len(t.queue) > 0 && (t.tried < 2*batchSize || t.gen.IntN(2) == 0) {
		next := t.queue[0]
		t.queue = t.queue[1:]
		return next
	}
	g := t.gen
	g.Tame = t.heavy > t.work/3 || t.tried < 4*batchSize
	stress := agent.Stress(max(g.IntN(5)-1, 0))
	if len(t.corpus) == 0 || t.tried%16 != 0 && (g.IntN(5) == 0 || t.tried < 4*batchSize && g.IntN(2) == 0) {
		return trial{program: g.New(), stress: stress}
	}
	pick := func() inputs.Program {
		from := t.corpus
		if len(t.near) > 0 && g.IntN(4) > 0 {
			from = t.near
			for range 2 * g.IntN(4) {
				if some := t.byStatement[g.IntN(len(t.byStatement))]; len(some) > 0 && len(some) < len(from) {
					from = some
				}
			}
		}
		// Of two, the lighter is the better, and the later has been tried less.
		a, b := from[g.IntN(len(from))], from[len(from)-1-g.IntN(len(from))*g.IntN(len(from))/len(from)]
		if b.work < 2*a.work || !g.Tame && g.IntN(2) == 0 {
			return b.program
		}
		return a.program
	}
	// Blow-ups only show on large inputs, so some come early whatever they cost.
	if t.tried%16 == 0 && (!g.Tame || t.tried < 8*batchSize) {
		return trial{program: g.Inflate(pick())}
	}
	p := g.Mutate(pick(), pick())
	if stress == agent.AppendToResults {
		p = g.Holding(p)
	}
	return trial{program: p, stress: stress}
}

// batch runs some trials in both versions, and looks into those that may differ.
func (h *host) batch(ctx context.Context, t *target) error {
	var trials []trial
	req := agent.Request{Target: t.Name}
	for range batchSize {
		next := t.nextTrial()
		if t.tried++; len(next.program) > 0 && !slices.ContainsFunc(next.program, func(s inputs.Step) bool { return h.isBarred(t, s) }) {
			trials, req.Trials = append(trials, next), append(req.Trials, agent.Trial{Program: next.program.Wire(), Stress: next.stress})
		}
	}
	if t.barred++; len(trials) == 0 {
		return nil
	}
	t.barred = 0
	answers, err := h.warm.run(ctx, req, [2]int{})
	if err != nil {
		return err
	}
	if h.warm[after].process != nil {
		h.initial = h.warm[after].Reached
	}
	for i, now := range answers[after] {
		old, agree := answers[before][i], true
		if old.End == agent.Stopped || now.End == agent.Stopped {
			return h.findTouch(ctx, t, trials[i])
		}
		if f := h.judge(trials[i], old, now); f != nil || old.Hash != now.Hash && comparable(old, now) {
			if agree, err = h.investigate(ctx, t, trials[:i+1], f); err != nil {
				return err
			}
		}
		h.learn(t, trials[i], old, now, agree)
	}
	return nil
}

// isBarred reports whether a step calls what keeps trying to touch the world, or
// another function that has hung or is known to differ.
func (h *host) isBarred(t *target, s inputs.Step) bool {
	return h.stops[s.Callee()] >= 3+t.inputs/200 ||
		!t.isCalledBy(s) && (s.Op == agent.Method && h.hangs[s.Callee()] > 0 || slices.ContainsFunc(h.findings, func(f *finding) bool { return f.target.Unit == s.Unit }))
}

// findTouch finds the step of a trial that the guard stopped.
func (h *host) findTouch(ctx context.Context, t *target, stopped trial) error {
	for i, s := range stopped.program {
		answers, err := h.warm.run(ctx, trial{program: stopped.program[:i+1]}.request(), [2]int{})
		if err != nil {
			return err
		}
		if answers[before][0].End != agent.Stopped && answers[after][0].End != agent.Stopped {
			continue
		}
		h.stops[s.Callee()]++
		t.stopped = true
		for _, other := range h.targets {
			other.touches = other.touches || other.isCalledBy(s)
		}
		break
	}
	return nil
}

// learn takes note of a trial's coverage and cost.
func (h *host) learn(t *target, tr trial, old, now agent.Answer, agree bool) {
	work := 2000 + max(old.Statements, now.Statements) + max(old.Bytes, now.Bytes)/16 + 200*uint64(old.Observed)
	if old.End == agent.OutOfTime {
		work += 1000 * heavyWork
		h.hangs[tr.program[min(old.Steps, len(tr.program)-1)].Callee()]++
	}
	if size := uint64(h.Size(tr.program)); size > 4<<10 {
		work += 8 * size
	}
	if t.work += work; work > heavyWork {
		t.heavy += work
	}
	if !comparable(old, now) {
		return
	}
	if old.End == agent.Undefined && now.Steps > old.Steps && tr.program[old.Steps].Unit == t.Unit {
		t.remark("some inputs that gave a runtime error no longer do")
	}
	for _, c := range now.Changes {
		if c.Kind == agent.Substring && tr.program[c.Step].Unit == t.Unit && !h.tolerated[changeShape(c)] {
			h.substrings[changeShape(c)] = t
		}
	}
	if agree && old.End != agent.Undefined && now.End <= agent.Panicked {
		t.inputs++
		for _, s := range now.Reached {
			h.reach(t, int(s))
			h.passes[s]++
		}
	}
	known := len(t.features)
	for s, a := range []agent.Answer{old, now} {
		for _, probe := range a.Features {
			t.features[feature{side: side(s), probe: probe}] = true
		}
	}
	covered := len(t.features)
	if now.Bytes > 32<<10 && now.Bytes > 4*old.Bytes {
		t.features[feature{excess: bits.Len64(now.Bytes)}] = true
	}
	if now.Statements > 1000 && now.Statements > 8*old.Statements {
		t.features[feature{excess: -bits.Len64(now.Statements)}] = true
	}
	if len(t.features) > covered { // more of the same may be a blow-up
		for range 4 {
			t.queue = slices.Insert(t.queue, 0, trial{program: t.gen.Inflate(tr.program)})
		}
	}
	if len(t.features) == known && len(t.corpus) > 0 || old.End != agent.Finished || !agree || tr.program.IsLong() {
		return
	}
	s := seed{tr.program, work, now.Reached}
	if t.corpus = append(t.corpus, s); len(now.Reached) > 0 {
		t.addNear(s)
	}
}

// addNear keeps a seed that ran changed code, and queues it under each stress. The
// first two to run a statement go first, with their variants and in one program.
// The very first is also followed by calls like itself.
func (t *target) addNear(s seed) {
	t.near = append(t.near, s)
	var first bool
	var peer inputs.Program
	for _, statement := range s.reached {
		if i := slices.Index(t.Reaches, int(statement)); i >= 0 {
			if first = first || t.byStatement[i] == nil; len(t.byStatement[i]) == 1 {
				peer = t.byStatement[i][0].program
			}
			t.byStatement[i] = append(t.byStatement[i], s)
		}
	}
	trials := []trial{
		{program: s.program, stress: agent.OverwriteInputs},
		{program: s.program, stress: agent.OverwriteResults},
		{program: t.gen.Holding(s.program), stress: agent.AppendToResults},
	}
	if !first && peer == nil {
		t.queue = append(t.queue, trials...)
		return
	}
	if peer != nil { // a buffer is only used again if the later call fits in it
		trials = append(trials, trial{program: peer.Then(s.program).Then(peer)})
	}
	for _, p := range t.gen.Variants(s.program) {
		trials = append(trials, trial{program: p})
	}
	if first {
		for range 4 {
			trials = append(trials, trial{program: s.program.Then(t.gen.Mutate(s.program, s.program))})
		}
		for range 2 {
			if p := t.gen.Outlast(s.program); p != nil && t.outlasts < 4 {
				trials, t.outlasts = append(trials, trial{program: p}), t.outlasts+1
			}
		}
	}
	t.queue = append(trials, t.queue...)
}
