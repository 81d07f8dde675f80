package cost

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

// Fill sets the cost of a measured workload and of its sites, and adds the
// stacks and source that it refers to to r.
func (t *Trace) Fill(w *result.Workload, r *result.Result, explainer *explain.Explainer) error {
	c := &result.Cost{
		N: 1, DurationNs: t.now, GCCycles: t.cycles, STWCount: t.pauses, STWTotalNs: t.pauseTotal, STWMaxNs: t.longestPause,
		Time: t.split, Goroutines: t.goroutines, Threads: len(t.threads),
	}
	if w.Kind == result.Benchmark {
		if t.ops == 0 {
			return errors.New("it did not run to its end")
		}
		c.N, c.DurationNs = int(t.ops), t.ns
	}
	c.NsPerOp = cmp.Or(t.UntracedNsPerOp, float64(c.DurationNs)/float64(c.N))
	c.Timeline, c.HeapPeakBytes = t.timeline.result()

	p := &cpuProfile{lines: map[result.Place]*lineSamples{}, nodes: map[int]int64{}, sites: newSiteIndex(w, &r.Stacks)}
	for _, s := range slices.SortedFunc(maps.Keys(t.samples), func(a, b *stack) int { return a.order - b.order }) {
		p.add(s, t.samples[s], explainer, &r.Stacks)
	}
	c.Samples, c.CPUNs = p.total, t.split.RunningNs
	if t.runningSamples > 0 {
		c.CPUNs = int64(float64(t.split.RunningNs) / float64(t.runningSamples) * float64(p.total))
	}
	c.AllocCPUShare = p.share(p.byWork[allocating])
	c.GC = result.GCShares{
		Background: p.share(p.byWork[marking]), Assist: p.share(p.byWork[assisting]),
		Sweep: p.share(p.byWork[sweeping]), Other: p.share(p.byWork[otherGC]),
	}
	c.GCCPUShare = p.share(p.byWork[marking] + p.byWork[assisting] + p.byWork[sweeping] + p.byWork[otherGC])
	for _, node := range slices.Sorted(maps.Keys(p.nodes)) {
		c.Stacks.Stack, c.Stacks.Samples = append(c.Stacks.Stack, node), append(c.Stacks.Samples, p.nodes[node])
	}
	c.Lines = p.lineCosts()
	var places []result.Place
	for _, line := range c.Lines {
		places = append(places, line.Place())
	}
	explainer.Quote(&r.Code, places)

	w.Cost = c
	p.sites.fill(w)
	conclude(w)
	c.Notes = t.notes()
	return nil
}

// A cpuProfile adds samples up. It leaves out those of the tracer and the recorder.
type cpuProfile struct {
	total  int64
	byWork [kindsOfWork]int64
	lines  map[result.Place]*lineSamples
	nodes  map[int]int64
	sites  *siteIndex
}

type lineSamples struct {
	result.Frame
	flat, cum, alloc int64
}

func (p *cpuProfile) share(samples int64) float64 { return float64(samples) / float64(max(p.total, 1)) }

func (p *cpuProfile) add(s *stack, n int64, explainer *explain.Explainer, tree *result.Stacks) {
	doing := s.work()
	if doing == measuring {
		return
	}
	p.total += n
	p.byWork[doing] += n
	var frames []explain.Resolved
	for _, raw := range s.frames {
		if raw.Function != "runtime.goexit" {
			frames = append(frames, explainer.Resolve(raw))
		}
	}
	// Of the runtime's frames at the top, only the one that was called matters.
	called := slices.IndexFunc(frames, func(f explain.Resolved) bool { return !f.Runtime }) - 1
	if called == -2 {
		called = len(frames) - 1
	}
	if doing == allocating && called >= 0 {
		p.sites.add(frames[called].Function, frames[called+1:], n)
	}
	frames = frames[max(called, 0):]
	p.addLines(frames, doing, n)

	node := result.NoStack
	if s.cut() || len(frames) == 0 {
		node = tree.Push(node, result.CutFrame)
	}
	for i, f := range slices.Backward(frames) {
		if i == 0 && f.Runtime {
			f.Line = 0 // its many lines would only make the tree larger
		}
		node = tree.Push(node, f.Frame)
	}
	if doing != ownWork {
		node = tree.Push(node, result.Frame{Function: result.WorkFrames[doing-allocating]})
	}
	p.nodes[node] += n
}

func (p *cpuProfile) addLines(frames []explain.Resolved, doing work, n int64) {
	var seen []*lineSamples
	for _, f := range frames {
		if !f.Own {
			continue
		}
		line := p.lines[f.Place()]
		if line == nil {
			line = &lineSamples{Frame: f.Frame}
			p.lines[f.Place()] = line
		}
		if len(seen) == 0 {
			if line.flat += n; doing == allocating {
				line.alloc += n
			}
		}
		// A recursion passes through a line many times in one sample.
		if !slices.Contains(seen, line) {
			line.cum, seen = line.cum+n, append(seen, line)
		}
	}
}

func (p *cpuProfile) lineCosts() []result.LineCost {
	const most = 200
	lines := slices.SortedFunc(maps.Values(p.lines), func(a, b *lineSamples) int {
		return cmp.Or(cmp.Compare(b.cum, a.cum), cmp.Compare(a.Module, b.Module), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	lines = lines[:min(len(lines), most)]
	slices.SortStableFunc(lines, func(a, b *lineSamples) int { return cmp.Compare(b.flat, a.flat) })
	costs := []result.LineCost{}
	for _, line := range lines {
		costs = append(costs, result.LineCost{Frame: line.Frame, Flat: p.share(line.flat), Cum: p.share(line.cum), Alloc: p.share(line.alloc)})
	}
	return costs
}
