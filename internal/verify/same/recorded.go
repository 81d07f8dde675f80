package same

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/verify/same/agent"
	"github.com/unheap/unheap/internal/verify/same/inputs"
)

// A recording is the calls that the tests made in both versions. It stays in memory.
type recording struct {
	// calls holds the first new one for each key, and order those keys.
	calls map[int]*agent.Call
	order []int
	// outcomes holds, for each version and key, the lists of facts that were seen.
	outcomes [2]map[int][][]agent.Fact
}

// mostRecordedBytes bounds what is kept of one run of the tests.
const mostRecordedBytes = 64 << 20

func (h *host) record(ctx context.Context) (*recording, error) {
	r := &recording{calls: map[int]*agent.Call{}, outcomes: [2]map[int][][]agent.Fact{{}, {}}}
	if h.withoutTests || len(h.testFiles(after)) == 0 {
		return r, nil
	}
	return r, cmp.Or(h.recordOnce(ctx, r, before), h.recordOnce(ctx, r, after))
}

// recordOnce runs a version's tests, and each benchmark for one op. Whether they
// pass is not its concern.
func (h *host) recordOnce(ctx context.Context, r *recording, s side) error {
	p, err := start(ctx, h.binaries[s], h.c.Options.Options, agent.Record, "-test.run="+cmp.Or(h.c.Run, "^$"), "-test.bench="+h.c.Bench, "-test.benchtime=1x")
	if err != nil {
		return err
	}
	defer p.stop()
	limit := max(h.c.Time/2, 5*time.Second)
	p.watchdog.Reset(limit)
	for size := 0; ; {
		call := new(agent.Call)
		if p.out.Decode(call) != nil {
			break
		}
		seen := r.outcomes[s][call.Key]
		if size > mostRecordedBytes || slices.ContainsFunc(seen, func(facts []agent.Fact) bool { return slices.Equal(facts, call.Facts) }) {
			continue
		}
		for _, f := range call.Facts {
			size += 100 + len(f.Expr) + len(f.Value)
		}
		if r.outcomes[s][call.Key] = append(seen, call.Facts); s == after && r.calls[call.Key] == nil {
			r.calls[call.Key], r.order = call, append(r.order, call.Key)
		}
	}
	if !p.watchdog.Stop() {
		h.c.note("only the first %v of the tests of %s were recorded", limit, h.path())
	}
	return ctx.Err()
}

// seeds returns some of a target's recorded calls as trials. First come, for each
// changed statement, the shortest call that ran it, if possible without an error:
// an edit of that is the likeliest to reach the statement and to show in a result.
// Its generator also learns the texts that any call was given.
func (r *recording) seeds(t *target) (trials []trial) {
	const enough = 400
	var own, rare, near, far []*agent.Call
	ranks := map[*agent.Call]int{}
	for _, key := range r.order {
		call := r.calls[key]
		if t.gen.Learn(call.Args); call.Name == t.Key() {
			own, ranks[call] = append(own, call), sizeOf(call.Args)
			if slices.ContainsFunc(call.Facts, func(f agent.Fact) bool { return f.Kind == agent.Error && f.Value == "false" }) { // err == nil
				ranks[call] += mostRecordedBytes
			}
		}
	}
	slices.SortStableFunc(own, func(a, b *agent.Call) int { return ranks[a] - ranks[b] })
	covered := map[int32]bool{}
	for _, call := range own {
		switch {
		case slices.ContainsFunc(call.Reached, func(s int32) bool { return !covered[s] }):
			for _, s := range call.Reached {
				covered[s] = true
			}
			rare = append(rare, call)
		case len(call.Reached) > 0:
			near = append(near, call)
		default:
			far = append(far, call)
		}
	}
	for _, calls := range [][]*agent.Call{rare, near, far} {
		for i := 0; i < len(calls); i += len(calls)/enough + 1 {
			if p := t.gen.Adopt(calls[i], r.calls); p != nil {
				trials = append(trials, trial{program: p})
			}
		}
	}
	return trials
}

func sizeOf(values []agent.Value) (size int) {
	for _, v := range values {
		size += 1 + len(v.Text) + sizeOf(v.Elems)
	}
	return size
}

// contradiction returns a fact that held for a call in every run of the old
// version, and in none of the new, with what the new showed.
func (h *host) contradiction(r *recording, key int) (was, is agent.Fact, found bool) {
	old, now := r.outcomes[before][key], r.outcomes[after][key]
	name := r.calls[key].Name
	released := slices.Concat(h.Old.Releases(name), h.New.Releases(name))
	receivers := 0 // a recorded call does not count its receiver among the arguments
	if u := h.New.Lookup(name); u != nil && u.Func.Signature().Recv() != nil {
		receivers = 1
	}
	for f, other := range agent.Differences(old[0], now[0]) {
		if slices.ContainsFunc(released, func(j int) bool { return f.Root == fmt.Sprintf(agent.ArgumentVar, 1, j-receivers) }) {
			continue
		}
		holds := func(facts []agent.Fact) bool { return slices.Contains(facts, f) }
		if !h.excused(f, other) && !slices.ContainsFunc(now, holds) && !slices.ContainsFunc(old, func(facts []agent.Fact) bool { return !holds(facts) }) {
			return f, other, true
		}
	}
	return was, is, false
}

// compareRecorded compares the calls that both versions' tests made, whether or
// not their arguments can be made again. To tell noise, the tests run again.
func (h *host) compareRecorded(ctx context.Context, r *recording) error {
	const rounds = 6
	byKey := map[string]*target{}
	for _, t := range h.targets {
		byKey[t.Key()] = t
	}
	shared := slices.DeleteFunc(slices.Clone(r.order), func(key int) bool {
		return byKey[r.calls[key].Name] == nil || len(r.calls[key].Facts) == 0 || r.outcomes[before][key] == nil
	})
	differs := func(key int) bool {
		_, _, found := h.contradiction(r, key)
		return found
	}
	// Other tests may have set other variables, and what was not captured may differ.
	sameTests := maps.Equal(h.testFiles(before), h.testFiles(after))
	for round := 1; round < rounds; round++ {
		if !slices.ContainsFunc(shared, func(key int) bool {
			return h.findingOf(byKey[r.calls[key].Name]) == nil && !h.isExplained(byKey[r.calls[key].Name]) && differs(key)
		}) {
			break
		}
		h.c.doing("running the tests of %s again, since a call differs", h.path())
		if err := cmp.Or(h.recordOnce(ctx, r, after), h.recordOnce(ctx, r, before)); err != nil {
			return err
		}
	}
	for _, key := range shared {
		call := r.calls[key]
		t := byKey[call.Name]
		switch was, is, found := h.contradiction(r, key); {
		case !found || h.findingOf(t) == nil && h.variesAlone(ctx, t, r, call):
			t.inputs, t.recorded = t.inputs+1, t.recorded+1
			for _, s := range call.Reached {
				t.reached[int(s)] = true
			}
		case h.findingOf(t) != nil:
		case !sameTests || h.isExplained(t) || isReordered(r.outcomes[before][key][0], r.outcomes[after][key][0]) && t.replay(call, r) == nil:
			t.doubt = fmt.Sprintf("the call at %s gives another result, which could not be confirmed", call.Site)
		default:
			h.acceptRecorded(t, r, call, was, is)
		}
	}
	return nil
}

// replay returns a program that makes a recorded call again, or nil.
func (t *target) replay(call *agent.Call, r *recording) inputs.Program {
	if call.Opaque || len(t.Funcs) == 0 {
		return nil
	}
	return t.gen.Adopt(call, r.calls)
}

// variesAlone reports whether many runs of a call in the old version disagree. The few
// runs of the tests may all see a small map in one order.
func (h *host) variesAlone(ctx context.Context, t *target, r *recording, call *agent.Call) bool {
	p := t.replay(call, r)
	if p == nil || slices.ContainsFunc(p, func(s inputs.Step) bool { return h.isBarred(t, s) }) {
		return false
	}
	w, req := h.newWorker(h.binaries[before]), trial{program: p}.request()
	defer w.close()
	req.Runs = manyRuns
	old, err := w.ask(ctx, req)
	return err == nil && slices.ContainsFunc(old.Facts, func(f agent.Fact) bool { return f.Unstable })
}

// isReordered reports whether two outcomes hold the same values, as they do after a range over a map.
func isReordered(a, b []agent.Fact) bool {
	values := func(facts []agent.Fact) (all []string) {
		for _, f := range facts {
			all = append(all, f.Value)
		}
		return slices.Sorted(slices.Values(all))
	}
	return slices.Equal(values(a), values(b))
}

func (h *host) acceptRecorded(t *target, r *recording, call *agent.Call, was, is agent.Fact) {
	f := &finding{kind: was.Kind, target: t, before: was.Value, after: valueOf(was, is.Value), answer: agent.Answer{Reached: call.Reached}}
	f.blame = h.blame(f)
	test := inputs.Test{Input: "// the call at " + call.Site, Subject: h.Plain(was.Expr)}
	if p := t.replay(call, r); len(p) == 1 && len(t.Funcs) == 1 {
		test = h.Test(testName(t), p, inputs.Check{Fact: was})
	}
	f.difference, h.findings = h.describe(f, test), append(h.findings, f)
}
