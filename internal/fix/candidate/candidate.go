// Package candidate picks the sites that are worth rewriting, and the changes
// that are worth their lines. It runs nothing, so that a measurement can name the
// rule that fix would try by the same standard as fix keeps a change.
package candidate

import (
	"cmp"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/rules"
)

// A Site is a site of the user's code, in the workload where it allocates most.
type Site struct {
	*result.Site
	Workload result.ID
	// Whole is what the site's expression allocates in that workload: a call of
	// a library is often many sites.
	Whole *result.Rate
}

// Sites returns each place that counts, once for each reason, the largest first.
func Sites(r *result.Result) []Site {
	var all []Site
	for _, w := range r.Workloads {
		wholes := map[result.Place]*result.Rate{}
		for _, s := range w.Sites {
			if w.Status == result.OK && w.Recurs(s) && s.File != "" && !s.TestCode && s.Cause != result.Runtime {
				whole := cmp.Or(wholes[s.Place], new(result.Rate))
				whole.AllocsPerOp += s.AllocsPerOp
				whole.BytesPerOp += s.BytesPerOp
				all, wholes[s.Place] = append(all, Site{s, w.ID, whole}), whole
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Site) int {
		return cmp.Or(cmp.Compare(b.Whole.AllocsPerOp, a.Whole.AllocsPerOp), cmp.Compare(b.AllocsPerOp, a.AllocsPerOp))
	})
	seen := map[[2]result.Place]*result.Site{}
	var distinct []Site
	for _, s := range all {
		key := [2]result.Place{s.Place, s.Because}
		if first := seen[key]; first != nil {
			// A rule that picks a size should know them all.
			first.MinSize, first.MaxSize = min(first.MinSize, s.MinSize), max(first.MaxSize, s.MaxSize)
			continue
		}
		site := *s.Site
		site.Stacks, seen[key] = nil, &site
		distinct = append(distinct, Site{&site, s.Workload, s.Whole})
	}
	return distinct
}

// Annotate names, in each site that counts, a rule that can rewrite it in few enough lines.
func Annotate(program *source.Program, workloads []*result.Workload) {
	for len(workloads) > 0 {
		n := slices.IndexFunc(workloads, func(w *result.Workload) bool { return w.Package != workloads[0].Package })
		if n < 0 {
			n = len(workloads)
		}
		annotatePackage(program, workloads[:n])
		if workloads = workloads[n:]; program.IsLarge() {
			program = program.Shallow()
		}
	}
}

func annotatePackage(program *source.Program, workloads []*result.Workload) {
	// A rule that accepts a site has its package checked once more.
	budget := 32 << 20
	promises := map[string]*promise{}
	for _, s := range Sites(&result.Result{Workloads: workloads}) {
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

// A promise is a rule's change that has not been measured. It is taken to save
// all that is allocated at the sites for which the rule makes just this change.
type promise struct {
	rule  string
	adds  Size
	sites []Site
}

// promiseFor returns the change of the first rule that can rewrite a site, and the
// signature of its edits, or nil.
func promiseFor(program *source.Program, site *result.Site) (*promise, string) {
	for _, rule := range rules.All() {
		draft, _, err := rewrite.NewDraft(program).Apply(rule, site)
		if err != nil {
			continue
		}
		if after, err := draft.Files(); err == nil {
			before := func(path string) []byte { return program.File(program.LocatePath(path)).Src }
			return &promise{rule: rule.Name, adds: Added(before, after)}, draft.Last().Signature
		}
	}
	return nil, ""
}

func (p *promise) worthItsLines() bool {
	saved, most := map[result.ID]float64{}, 0.0
	for _, s := range p.sites {
		saved[s.Workload] += s.AllocsPerOp
		most = max(most, saved[s.Workload])
	}
	return p.adds.TooLongFor(most) == ""
}
