package fix

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
)

// A trial is one rule, or several in turn, on one site.
type trial struct {
	site  *result.Site
	path  string // of the site's file
	rules []*rewrite.Rule
	// functions are those whose allocations the trial answers for.
	functions []string
	// signature tells its edits from those of any other trial.
	signature string
	// gains holds what it was measured to save.
	gains []saving
}

func (t *trial) owns(s *result.Site) bool { return slices.Contains(t.functions, s.Function) }

func (t *trial) apply(draft *rewrite.Draft) (*rewrite.Draft, string, error) {
	var summaries []string
	for _, rule := range t.rules {
		next, summary, err := draft.Apply(rule, t.site)
		if err != nil {
			return nil, "", err
		}
		draft, summaries = next, append(summaries, summary)
	}
	return draft, strings.Join(summaries, ", and "), nil
}

// with returns the trial with one more rule, which has left the footprint.
func (t trial) with(rule *rewrite.Rule, fp rewrite.Footprint) *trial {
	t.rules, t.signature = append(slices.Clip(t.rules), rule), t.signature+fp.Signature
	for _, fn := range fp.Funcs {
		name := fn.FullName()
		if fn.File.Pkg.Listed.Name == "main" {
			name = "main." + fn.Name()
		}
		t.functions = append(slices.Clip(t.functions), name)
	}
	return &t
}

// A rejection says why a trial was dropped.
type rejection struct {
	reason string
	// final is set if the trial is never to be made again. Otherwise it gets
	// another chance if the site's function, whose text was source, changes.
	final  bool
	site   *result.Site
	source string
}

// retryChanged gives another chance to the trials whose function has changed since.
func (e *engine) retryChanged(now *version) bool {
	current := map[string]string{}
	for _, s := range hotSites(now.Result) {
		current[s.Function] = sourceAround(now.Program, s.Site)
	}
	before := len(e.dropped)
	for signature, r := range e.dropped {
		if !r.final && current[r.site.Function] != "" && current[r.site.Function] != r.source && !e.retried[signature] {
			delete(e.dropped, signature)
			e.retried[signature] = true
		}
	}
	return len(e.dropped) < before
}

func sourceAround(program *source.Program, site *result.Site) string {
	if f := program.File(program.LocatePlace(site.Place)); f != nil {
		if at, ok := f.At(site.Place); ok && f.FuncAround(at) != nil {
			return f.Text(f.FuncAround(at).Decl)
		}
	}
	return ""
}

// A hotSite is a site of the user's code, in the workload where it allocates most.
type hotSite struct {
	*result.Site
	workload result.ID
	// whole is what the site's expression allocates in that workload: a call of
	// a library is often many sites.
	whole *result.Rate
}

// hotSites returns each place that counts, once for each reason, the largest first.
func hotSites(r *result.Result) []hotSite {
	var all []hotSite
	for _, w := range r.Workloads {
		wholes := map[result.Place]*result.Rate{}
		for _, s := range w.Sites {
			if w.Status == result.OK && w.Recurs(s) && s.File != "" && !s.TestCode && s.Cause != result.Runtime {
				whole := cmp.Or(wholes[s.Place], new(result.Rate))
				whole.AllocsPerOp += s.AllocsPerOp
				whole.BytesPerOp += s.BytesPerOp
				all, wholes[s.Place] = append(all, hotSite{s, w.ID, whole}), whole
			}
		}
	}
	slices.SortStableFunc(all, func(a, b hotSite) int {
		return cmp.Or(cmp.Compare(b.whole.AllocsPerOp, a.whole.AllocsPerOp), cmp.Compare(b.AllocsPerOp, a.AllocsPerOp))
	})
	seen := map[[2]result.Place]*result.Site{}
	var distinct []hotSite
	for _, s := range all {
		key := [2]result.Place{s.Place, s.Because}
		if first := seen[key]; first != nil {
			// A rule that picks a size should know them all.
			first.MinSize, first.MaxSize = min(first.MinSize, s.MinSize), max(first.MaxSize, s.MaxSize)
			continue
		}
		site := *s.Site
		site.Stacks, seen[key] = nil, &site
		distinct = append(distinct, hotSite{&site, s.workload, s.whole})
	}
	return distinct
}

// An offer is a trial, or a rule's reason for making none.
type offer struct {
	trial *trial
	rule  *rewrite.Rule
	err   error
}

// offers yields what each rule makes of a site, and then all of them together:
// where a value has two ways to the heap, closing one saves nothing.
func (e *engine) offers(program *source.Program, site *result.Site) iter.Seq[offer] {
	return func(yield func(offer) bool) {
		location := program.LocatePlace(site.Place)
		if location == nil {
			return
		}
		draft := rewrite.NewDraft(program)
		empty := &trial{site: site, path: location.Path, functions: []string{site.Function}}
		applicable := false
		for _, rule := range e.Rules {
			next, err := e.applyRule(draft, rule, site)
			o := offer{rule: rule, err: err}
			if err == nil {
				o.trial, applicable = empty.with(rule, next.Last()), true
			}
			if !errors.Is(err, rewrite.ErrNoMatch) && !yield(o) {
				return
			}
		}
		together := empty
		for i := 0; applicable && i < len(e.Rules); i++ {
			if next, err := e.applyRule(draft, e.Rules[i], site); err == nil {
				draft, together = next, together.with(e.Rules[i], next.Last())
			}
		}
		if len(together.rules) > 1 {
			yield(offer{trial: together, rule: together.rules[0]})
		}
	}
}

func (e *engine) applyRule(draft *rewrite.Draft, rule *rewrite.Rule, site *result.Site) (*rewrite.Draft, error) {
	next, _, err := draft.Apply(rule, site)
	if err == nil && slices.ContainsFunc(next.Last().Paths, func(path string) bool { return e.tool.UserOverlay()[path] != nil }) {
		return nil, errors.New("the file comes from your -overlay")
	}
	return next, err
}

// nextBatch returns a new trial for as many functions as have one, and the
// packages whose workloads could show what they do.
func (e *engine) nextBatch(now *version) (batch []*trial, packages []string) {
	var busy []string
	edited := map[string]bool{}
	for _, site := range hotSites(now.Result) {
		if slices.Contains(busy, site.Function) {
			continue
		}
		for o := range e.offers(now.Program, site.Site) {
			if o.trial == nil || e.dropped[o.trial.signature].reason != "" {
				continue
			}
			edited[now.Program.LocatePlace(site.Place).Owner.ImportPath()] = true
			if !slices.ContainsFunc(o.trial.functions, func(name string) bool { return slices.Contains(busy, name) }) {
				batch, busy = append(batch, o.trial), append(busy, o.trial.functions...)
			}
			break
		}
	}
	graph := now.Program.Graph
	for _, pkg := range graph.Named {
		if main := graph.TestMain(pkg); main != nil && slices.ContainsFunc(graph.Closure(main), func(p *gotool.Package) bool { return edited[p.ImportPath()] }) {
			packages = append(packages, pkg.ID)
		}
	}
	return batch, packages
}

// Annotate names, in each site that counts, a rule that can rewrite it in few enough lines.
func Annotate(program *source.Program, workloads []*result.Workload) {
	// A rule that accepts a site has its package checked once more.
	budget := 32 << 20
	promises := map[string]*promise{}
	for _, s := range hotSites(&result.Result{Workloads: workloads}) {
		location := program.LocatePlace(s.Place)
		if location == nil || !location.Owner.InMainModule() || budget < 0 || program.Tool.NewerThanUnheap() {
			continue
		}
		if p, signature := promiseFor(program, s.Site); p != nil {
			p = cmp.Or(promises[signature], p)
			promises[signature], p.sites = p, append(p.sites, s)
			for _, f := range program.Package(location.Owner).Files {
				budget -= len(f.Src)
			}
		}
	}
	rules := map[[2]result.Place]string{}
	for _, p := range promises {
		if p.worthItsLines() {
			for _, s := range p.sites {
				rules[[2]result.Place{s.Place, s.Because}] = p.rule
			}
		}
	}
	for _, w := range workloads {
		for _, s := range w.Sites {
			if w.Recurs(s) {
				s.Rule = rules[[2]result.Place{s.Place, s.Because}]
			}
		}
	}
}
