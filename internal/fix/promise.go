package fix

import (
	"cmp"
	"context"
	"go/token"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/fix/candidate"
	"github.com/unheap/unheap/internal/fix/placement"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/rules"
)

// Promise sets the Rule of each site whose allocation Run should remove. It makes
// Run's trials and holds them to Run's conditions, but asks the compiler where Run
// would measure. If the compiler cannot be asked, it promises nothing.
func Promise(ctx context.Context, m *measure.Measurement, patterns []string) {
	program, workloads := m.Program, m.Workloads
	for len(workloads) > 0 && !program.Tool.NewerThanUnheap() {
		n := slices.IndexFunc(workloads, func(w *result.Workload) bool { return w.Package != workloads[0].Package })
		if n < 0 {
			n = len(workloads)
		}
		promisePackage(ctx, m, program, patterns, workloads[:n])
		if workloads = workloads[n:]; program.IsLarge() {
			program = program.Shallow()
		}
	}
}

// A promise is a trial that has not been measured, with the sites that it is made for.
type promise struct {
	*trial
	adds    candidate.Size
	sites   []candidate.Site
	summary string
}

// promiseRounds bounds the compilations. As in Run, a round changes a function once.
const promiseRounds = 3

func promisePackage(ctx context.Context, m *measure.Measurement, program *source.Program, patterns []string, workloads []*result.Workload) {
	open, edited := draftPromises(program, workloads, shownSites(m, workloads))
	if len(open) == 0 {
		return
	}
	if slices.Contains(edited, gotool.NamedByFiles) {
		edited = patterns
	}
	base, err := placement.Compile(ctx, program.Tool, m.Inputs, edited, slices.ContainsFunc(open, func(p *promise) bool { return p.needsTests(program) }))
	if err != nil {
		return
	}
	kept := map[[2]result.Place]*promise{}
	for round := 0; round < promiseRounds && len(open) > 0; round++ {
		var batch []*promise
		var patch gotool.Overlay
		batch, open, patch = nextPromises(program, open)
		effect, err := base.With(ctx, patch)
		if err != nil {
			break
		}
		for _, p := range batch {
			p.sites = slices.DeleteFunc(slices.Clone(p.sites), func(s candidate.Site) bool { return !p.removes(s.Site, effect) })
			if p.harms(effect, batch) || !p.isWorthIt(workloads) {
				continue
			}
			for _, s := range p.sites {
				kept[s.ID()] = cmp.Or(kept[s.ID()], p)
			}
		}
		// A site's later trials are for when the earlier ones fail.
		open = slices.DeleteFunc(open, func(p *promise) bool {
			return !slices.ContainsFunc(p.sites, func(s candidate.Site) bool { return kept[s.ID()] == nil })
		})
	}
	for _, w := range workloads {
		for _, s := range w.Sites {
			if p := kept[candidate.Site{Site: s}.ID()]; p != nil && w.Recurs(s) && p.covers(s) {
				p.announce(&s.Explanation)
			}
		}
	}
}

// shownSites returns the sites of those functions in which one is shown. A trial may be worth its lines only with them all.
func shownSites(m *measure.Measurement, workloads []*result.Workload) []candidate.Site {
	sites := candidate.Sites(&result.Result{Workloads: workloads})
	if m.Shown == nil {
		return sites
	}
	shown := map[string]bool{}
	for _, w := range workloads {
		for _, s := range m.Shown(w) {
			shown[s.Function] = true
		}
	}
	return slices.DeleteFunc(sites, func(s candidate.Site) bool { return !shown[s.Function] })
}

// needsTests reports whether what the trial does may show only in the tests: they may be
// its callers, or the only code that instantiates a generic function.
func (p *promise) needsTests(program *source.Program) bool {
	return slices.ContainsFunc(p.rules, func(r *rewrite.Rule) bool { return r.Leaves == rewrite.LeavesToCallers }) ||
		slices.ContainsFunc(p.paths, func(path string) bool {
			return slices.ContainsFunc(program.File(program.LocatePath(path)).Funcs(), (*source.Func).IsGeneric)
		})
}

// announce names the rule. Where the advice knew no change, the rule's own takes its place.
func (p *promise) announce(x *result.Explanation) {
	x.Rule = p.rules[0].Name
	if x.Remedy == result.NoRemedy || x.Remedy == "" {
		x.Remedy, x.Subject, x.Advice = result.Remedy(x.Rule), "", strings.ToUpper(p.summary[:1])+p.summary[1:]+"."
	}
}

// draftPromises returns the trials that would be worth their lines if all their
// sites went, the largest site's first, and the packages that they edit.
func draftPromises(program *source.Program, workloads []*result.Workload, sites []candidate.Site) (promises []*promise, edited []string) {
	// A rule that accepts a site has its package checked once more.
	budget := 32 << 20
	before := func(path string) []byte { return program.File(program.LocatePath(path)).Src }
	for _, s := range sites {
		location := program.LocatePlace(s.Place)
		if location == nil || !location.Owner.InMainModule() || budget < 0 {
			continue
		}
		for o := range offers(program, rules.Safe(), s.Site) {
			if o.trial == nil {
				continue
			}
			for _, f := range program.Package(location.Owner).Files() {
				budget -= len(f.Src)
			}
			if i := slices.IndexFunc(promises, func(p *promise) bool { return p.signature == o.trial.signature }); i >= 0 {
				promises[i].sites = append(promises[i].sites, s)
			} else if after, err := o.draft.Files(); err == nil {
				promises = append(promises, &promise{trial: o.trial, adds: candidate.Added(before, after), sites: []candidate.Site{s}})
			}
		}
	}
	promises = slices.DeleteFunc(promises, func(p *promise) bool { return !p.isWorthIt(workloads) })
	for _, p := range promises {
		for _, path := range p.paths {
			edited = append(edited, program.LocatePath(path).Owner.ImportPath())
		}
	}
	slices.Sort(edited)
	return promises, slices.Compact(edited)
}

// nextPromises makes one trial in as many functions as have one.
func nextPromises(program *source.Program, open []*promise) (batch, rest []*promise, patch gotool.Overlay) {
	draft := rewrite.NewDraft(program)
	for _, p := range open {
		if slices.ContainsFunc(batch, func(other *promise) bool { return other.overlaps(p.functions) }) {
			rest = append(rest, p)
		} else if next, summary, err := p.apply(draft); err != nil {
			rest = append(rest, p)
		} else if files, err := next.Files(); err == nil {
			batch, draft, patch, p.summary = append(batch, p), next, files, cmp.Or(summary, p.rules[0].Title)
		}
	}
	return batch, rest, patch
}

// covers reports whether s is one of the trial's sites, or is inside the same call and goes with it.
func (p *promise) covers(s *result.Site) bool {
	return slices.ContainsFunc(p.sites, func(own candidate.Site) bool { return own.ID() == candidate.Site{Site: s}.ID() }) &&
		!slices.ContainsFunc(p.rules, func(r *rewrite.Rule) bool { return r.Keeps != nil && r.Keeps(s) })
}

// isWorthIt reports whether Run would keep the trial, if it saved all that its sites allocate.
func (p *promise) isWorthIt(workloads []*result.Workload) bool {
	most := 0.0
	for _, w := range workloads {
		saved := 0.0
		for _, s := range w.Sites {
			if w.Recurs(s) && p.covers(s) {
				saved += s.AllocsPerOp
			}
		}
		if !onlyMoves(w, p.site, p.adds) {
			most = max(most, saved)
		}
	}
	return most > 0 && p.adds.TooLongFor(most) == ""
}

// removes reports whether the compiler agrees that a site's allocation goes.
func (p *promise) removes(site *result.Site, effect *placement.Effect) bool {
	come, leave := effect.Heap(p.changed(false))
	// What a library allocates is not among the compiler's notes on the user's code.
	escaped, escapes := effect.Escapes(site)
	escaped = escaped && site.Cause != result.Library
	switch slices.MaxFunc(p.rules, func(a, b *rewrite.Rule) int { return cmp.Compare(a.Leaves, b.Leaves) }).Leaves {
	case rewrite.LeavesNothing:
		return escaped && !escapes && come < leave && !p.convertsResult(site) || !escaped && come <= leave
	case rewrite.LeavesResult:
		// A conversion of the result is that result, in its new form.
		return escaped && !escapes && site.Cause != result.StringConversion
	case rewrite.LeavesFallback:
		return come <= leave && !escapesInTakenBranch(site)
	case rewrite.LeavesToCallers:
		come, leave = effect.Heap(p.changed(true))
		return come <= leave
	case rewrite.LeavesToWorkload:
		return false
	default:
		// A variable that still escapes is allocated as often, wherever its value comes from.
		return !escapes || !token.IsIdentifier(site.Expr)
	}
}

// convertsResult reports whether a site converts what a call of the same trial makes. The two then become
// one allocation in the library, which the compiler's notes on the user's code do not show.
func (p *promise) convertsResult(site *result.Site) bool {
	return site.Cause == result.StringConversion && slices.ContainsFunc(p.sites, func(call candidate.Site) bool {
		return call.Cause == result.Library && call.File == site.File && call.Line == site.Line
	})
}

// escapesInTakenBranch reports whether the workload ran a branch in which the value escapes.
// A fallback there allocates as the site did.
func escapesInTakenBranch(site *result.Site) bool {
	taken := func(b *result.Branch) bool { return b != nil && b.Taken != nil && *b.Taken }
	return taken(site.Branch) || slices.ContainsFunc(site.OtherWays, func(w result.Way) bool { return taken(w.Branch) })
}

// changed returns the trial's functions, and with callers those that were seen to call them.
func (p *promise) changed(callers bool) (functions []string) {
	for _, name := range p.functions {
		functions = append(functions, placement.Declared(name))
	}
	for _, c := range p.site.Callers {
		if callers {
			functions = append(functions, placement.Declared(c.Function))
		}
	}
	return functions
}

// harms reports whether the patch does harm that may be this trial's.
func (p *promise) harms(effect *placement.Effect, batch []*promise) bool {
	return slices.ContainsFunc(effect.Harms, func(h placement.Harm) bool {
		blames := func(p *promise) bool { return slices.Contains(p.changed(true), h.Function) }
		return blames(p) || !slices.ContainsFunc(batch, blames)
	})
}
