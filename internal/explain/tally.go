package explain

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/unheap/unheap/internal/code/probe"
	"github.com/unheap/unheap/internal/intern"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// A Tally is one workload's allocations, by site.
type Tally struct {
	explainer *Explainer
	window    *sample.Window
	sites     []*siteStacks
	stacks    map[*result.Site][]*sample.Stack
	diagnoses map[*result.Site]*Diagnosis
}

type siteStacks struct {
	*Diagnosis
	stacks []*stack
}

// Tally sorts a window's stacks into sites.
func (e *Explainer) Tally(window *sample.Window) *Tally {
	t := &Tally{explainer: e, window: window}
	// First use gets a site of its own, so that it does not blur a steady one.
	type part struct {
		*Diagnosis
		once bool
	}
	byDiagnosis, byIdentity := map[part]int{}, map[string]int{}
	for _, raw := range window.Stacks {
		s := e.split(raw)
		key := e.keyOf(s)
		d := e.diagnoses[key]
		if d == nil {
			d = e.diagnose(s)
			e.diagnoses[key] = d
		}
		i, known := byDiagnosis[part{d, raw.Once}]
		if !known {
			i = intern.Index(byIdentity, d.identity()+strconv.FormatBool(raw.Once), &t.sites, &siteStacks{Diagnosis: d})
			byDiagnosis[part{d, raw.Once}] = i
		}
		t.sites[i].stacks = append(t.sites[i].stacks, s)
	}
	return t
}

// Probes returns the statements that decide whether the branches in the
// workload's explanations were taken.
func (t *Tally) Probes() (probes probe.Set) {
	for _, site := range t.sites {
		probes = site.appendProbes(probes)
	}
	return probes
}

// ProbesOf is Probes for some of the sites that Fill has made.
func (t *Tally) ProbesOf(sites []*result.Site) (probes probe.Set) {
	for _, site := range sites {
		probes = t.diagnoses[site].appendProbes(probes)
	}
	return probes
}

func (d *Diagnosis) appendProbes(probes probe.Set) probe.Set {
	// A path that is always open makes the others a side issue.
	if slices.ContainsFunc(d.Paths, func(p *EscapePath) bool { return len(p.branches) == 0 }) {
		return probes
	}
	for _, path := range d.Paths {
		for _, b := range path.branches {
			if b.probe != (probe.Probe{}) && !slices.Contains(probes, b.probe) {
				probes = append(probes, b.probe)
			}
		}
	}
	return probes
}

// Fill puts the counts and sites in w, and their stacks and source in r. ran
// says, of the probes that were tried, whether the statement ran, and describe
// words a diagnosis.
func (t *Tally) Fill(w *result.Workload, r *result.Result, ran probe.Ran, describe func(Diagnosis) result.Explanation) {
	n := float64(t.window.N)
	w.N, w.Exact, w.Sites = t.window.N, t.window.Exact, []*result.Site{}
	t.stacks, t.diagnoses = map[*result.Site][]*sample.Stack{}, map[*result.Site]*Diagnosis{}
	var bytes, steady, steadyBytes int64
	var places []result.Place
	var diagnoses []*Diagnosis
	classifier := t.classifier(w.Procs)
	for _, group := range t.sites {
		site := group.count(&r.Stacks)
		if w.Kind.HasOps() {
			site.SteadyCount, site.SteadyBytes = steadyPart(classifier, group.stacks)
		}
		site.Steady = site.SteadyCount > 0
		site.AllocsPerOp, site.BytesPerOp = float64(site.Count)/n, float64(site.Bytes)/n
		d := *group.Diagnosis
		d.Site, d.Workload, d.heaviest, d.ran = *site, w, slices.MaxFunc(group.stacks, compareWeight), ran
		t.diagnoses[site], diagnoses = &d, append(diagnoses, &d)
		places = append(places, group.ownCalls()...)
		for _, f := range site.Via {
			t.explainer.program.AddModule(&r.Code, f.Module)
		}
		for _, c := range site.Callers {
			t.explainer.program.AddModule(&r.Code, c.Module)
		}
		w.Sites = append(w.Sites, site)
		for _, s := range group.stacks {
			t.stacks[site] = append(t.stacks[site], s.Stack)
		}
		w.Attributed += site.Count
		bytes, steady, steadyBytes = bytes+site.Bytes, steady+site.SteadyCount, steadyBytes+site.SteadyBytes
	}
	for _, site := range w.Sites {
		t.diagnoses[site].Siblings = diagnoses
		site.Explanation = describe(*t.diagnoses[site])
		places = append(append(places, site.Place), site.Places()...)
	}
	t.explainer.Quote(&r.Code, places)
	slices.SortStableFunc(w.Sites, func(a, b *result.Site) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(b.Bytes, a.Bytes),
			cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	count := w.Attributed
	if counted := t.window.Counted; counted != nil {
		w.Counted, count, bytes = &counted.Allocs, counted.Allocs, counted.Bytes
	}
	w.AllocsPerOp, w.BytesPerOp = float64(count)/n, float64(bytes)/n
	w.SteadyAllocsPerOp, w.SteadyBytesPerOp = float64(steady)/n, float64(steadyBytes)/n
}

// compareWeight orders stacks by their counts, and ties alike in every run.
func compareWeight(a, b *stack) int {
	if a.Count != b.Count {
		return cmp.Compare(a.Count, b.Count)
	}
	return slices.CompareFunc(b.frames, a.frames, func(x, y *frame) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.column, y.column))
	})
}

// Reword describes the sites again that have got a life since Fill.
func (t *Tally) Reword(describe func(Diagnosis) result.Explanation) {
	for site, d := range t.diagnoses {
		if d.Life = site.Life; d.Life != nil {
			before := site.Explanation
			// A rule carries out the advice, and so goes if that changes its kind.
			if site.Explanation = describe(*d); site.Fix == before.Fix {
				site.Rule = before.Rule
			}
		}
	}
}

// Stacks returns those of each site that Fill has made.
func (t *Tally) Stacks() map[*result.Site][]*sample.Stack { return t.stacks }

// count returns the site with its totals, callers and stacks.
func (t *siteStacks) count(tree *result.Stacks) *result.Site {
	site := t.Site
	site.MinSize, site.Callers = t.stacks[0].MinSize, []result.Caller{}
	callers, nodes := map[result.Frame]int{}, map[int]int{}
	for _, s := range t.stacks {
		site.Count += s.Count
		site.Bytes += s.Bytes
		site.Slack += s.Slack
		site.MinSize, site.MaxSize = min(site.MinSize, s.MinSize), max(site.MaxSize, s.MaxSize)
		if caller := s.caller(); caller != nil {
			i := intern.Index(callers, caller.Frame, &site.Callers, result.Caller{Frame: caller.Frame})
			site.Callers[i].Count += s.Count
		}
		node := s.addTo(tree)
		i := intern.Index(nodes, node, &site.Stacks, result.StackCount{Stack: node})
		site.Stacks[i].Count += s.Count
		site.Stacks[i].Bytes += s.Bytes
	}
	site.Entries = t.entries()
	slices.SortStableFunc(site.Callers, func(a, b result.Caller) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return &site
}

// entries returns the starts of the runtime functions that made the site's
// allocations. Where those were not recorded, the operation tells them.
func (t *siteStacks) entries() (prefixes []string) {
	for i, en := range entries {
		if slices.ContainsFunc(t.stacks, func(s *stack) bool {
			return s.entry == entry(i) || s.entry == unrecorded && t.Op != nil && en.kinds&t.Op.Kind != 0
		}) {
			prefixes = append(prefixes, en.prefixes...)
		}
	}
	return prefixes
}

// ownCalls returns the user's calls on the way to the site, to which a flame
// graph links.
func (t *siteStacks) ownCalls() (places []result.Place) {
	seen := map[*frame]bool{}
	for _, s := range t.stacks {
		for _, f := range s.frames {
			if f.Own && !f.wrapper && !seen[f] {
				seen[f], places = true, append(places, f.Place())
			}
		}
	}
	return places
}

// addTo leaves out the allocator's frames, unless the stack has no others.
func (s *stack) addTo(tree *result.Stacks) int {
	node := result.NoStack
	if s.Cut || len(s.Frames) == 0 {
		node = tree.Push(node, result.CutFrame)
	}
	frames := s.frames
	if len(frames) == 0 {
		frames = s.runtime
	}
	for i, f := range slices.Backward(frames) {
		if !f.wrapper || i == 0 || i == s.user {
			node = tree.Push(node, f.Frame)
		}
	}
	return node
}
