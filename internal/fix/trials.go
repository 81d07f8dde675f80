package fix

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/fix/candidate"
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
	// paths are the files that it edits.
	paths []string
	// signature tells its edits from those of any other trial.
	signature string
	// assumption is what it rests on, if it is a suggestion.
	assumption string
	// gains holds what it was measured to save.
	gains []saving
}

func (t *trial) owns(s *result.Site) bool { return slices.Contains(t.functions, s.Function) }

func (t *trial) overlaps(functions []string) bool {
	return slices.ContainsFunc(t.functions, func(name string) bool { return slices.Contains(functions, name) })
}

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
	t.paths, t.assumption = slices.Concat(t.paths, fp.Paths), fp.Assumption
	for _, fn := range fp.Funcs {
		t.functions = append(slices.Clip(t.functions), functionName(fn))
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
	for _, s := range candidate.Sites(now.Result) {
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

// An offer is a trial, or a rule's reason for making none.
type offer struct {
	trial *trial
	draft *rewrite.Draft // with just the trial made
	rule  *rewrite.Rule
	err   error
}

// offers yields what each rule makes of a site, and then all of them together:
// where a value has two ways to the heap, closing one saves nothing.
func offers(program *source.Program, rules []*rewrite.Rule, site *result.Site) iter.Seq[offer] {
	return func(yield func(offer) bool) {
		location := program.LocatePlace(site.Place)
		if location == nil {
			return
		}
		draft := rewrite.NewDraft(program)
		empty := &trial{site: site, path: location.Path, functions: []string{site.Function}}
		applicable := false
		for _, rule := range rules {
			next, err := applyRule(program.Tool, draft, rule, site)
			o := offer{rule: rule, err: err}
			if err == nil {
				o.trial, o.draft, applicable = empty.with(rule, next.Last()), next, true
			}
			if !errors.Is(err, rewrite.ErrNoMatch) && !yield(o) {
				return
			}
		}
		together := empty
		for i := 0; applicable && i < len(rules); i++ {
			if rules[i].Suggests() {
				continue
			}
			if next, err := applyRule(program.Tool, draft, rules[i], site); err == nil {
				draft, together = next, together.with(rules[i], next.Last())
			}
		}
		if len(together.rules) > 1 {
			yield(offer{trial: together, draft: draft, rule: together.rules[0]})
		}
	}
}

func applyRule(tool *gotool.Tool, draft *rewrite.Draft, rule *rewrite.Rule, site *result.Site) (*rewrite.Draft, error) {
	next, _, err := draft.Apply(rule, site)
	if err == nil && slices.ContainsFunc(next.Last().Paths, func(path string) bool { return tool.UserOverlay()[path] != nil && tool.Buffers()[path] == nil }) {
		return nil, errors.New("the file comes from your -overlay")
	}
	return next, err
}

// nextBatch returns a new trial for as many functions as have one, and the
// packages whose workloads could show what they do.
func (e *engine) nextBatch(now *version, rules []*rewrite.Rule) (batch []*trial, packages []string) {
	var busy []string
	edited := map[string]bool{}
	for _, site := range candidate.Sites(now.Result) {
		if slices.Contains(busy, site.Function) || !e.wants(site.Site) || e.inHelper(now, site.Place) {
			continue
		}
		for o := range offers(now.Program, rules, site.Site) {
			if o.trial == nil || e.dropped[o.trial.signature].reason != "" {
				continue
			}
			for _, path := range o.trial.paths {
				edited[now.Program.LocatePath(path).Owner.ImportPath()] = true
			}
			if !o.trial.overlaps(busy) {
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

func (e *engine) wants(site *result.Site) bool { return e.Site == "" || e.Site == site.Key }
