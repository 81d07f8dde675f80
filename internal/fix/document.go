package fix

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/fix/candidate"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite/rules"
)

// maxLeft is how many of the sites that remain are listed.
const maxLeft = 10

// describe fills in the document, given the version with every step made.
func (e *engine) describe(ctx context.Context, doc *result.Fix, final *version) error {
	doc.After = final.Result
	doc.Workloads = compare.Results(e.original.Result, final.Result).Changes
	doc.Left = e.left(final)
	if len(e.steps) == 0 {
		return nil
	}
	doc.Patch = e.patch(nil, final.overlay, final)
	for _, file := range slices.Sorted(maps.Keys(final.overlay)) {
		doc.Files = append(doc.Files, result.FixedFile{Path: file, Before: e.files[file], After: final.overlay[file]})
	}
	doc.Tests.Passed = e.passed
	doc.Warnings = append(doc.Warnings, e.verifier.Warnings...)
	for _, w := range doc.Workloads {
		w.Time = e.timings[w.ID]
	}

	e.Report("finding out which changes the tests reach")
	reach, err := e.reach(ctx, final.overlay)
	if err != nil {
		return err
	}
	totals := map[result.ID]result.Rate{}
	for w := range pairs(e.original.Result, e.original.Result) {
		_, totals[w.ID], _ = compare.Functions(w, w, everything)
	}
	for i, needs := range e.needs() {
		r := e.rewriteOf(e.steps[i], final)
		r.Reach, r.Gains = reach[i], applySavings(totals, e.steps[i].gains)
		for _, j := range needs {
			r.Needs = append(r.Needs, j+1)
		}
		doc.Rewrites = append(doc.Rewrites, r)
	}
	return nil
}

// patch lists first the files outside the current folder. There, git apply then
// fails at once, and cannot take one of them for a namesake inside.
func (e *engine) patch(before, after gotool.Overlay, final *version) string {
	var outside, inside []patchFile
	for _, file := range slices.Sorted(maps.Keys(after)) {
		f := patchFile{e.patchName(file, final), e.files.in(before, file), after[file]}
		if strings.HasPrefix(file, e.tool.Dir+string(filepath.Separator)) {
			inside = append(inside, f)
		} else {
			outside = append(outside, f)
		}
	}
	return unified(append(outside, inside...))
}

// patchName returns a file's name from the top of its repository, as git wants
// it. Outside one, the name is from the current folder if it can be.
func (e *engine) patchName(file string, final *version) string {
	l := final.Program.Locate(filepath.ToSlash(file))
	if m := final.Module(l.Module); m != nil && m.Folder != "" {
		return path.Join(m.Folder, l.Name)
	}
	for dir := e.tool.Dir; ; dir = filepath.Dir(dir) {
		inside := func(file string) bool { return strings.HasPrefix(file, dir+string(filepath.Separator)) }
		if all := slices.Collect(maps.Keys(final.overlay)); len(slices.DeleteFunc(all, inside)) == 0 {
			return filepath.ToSlash(file[len(dir)+1:])
		}
		if dir == filepath.Dir(dir) {
			return l.Name
		}
	}
}

func (e *engine) rewriteOf(s step, final *version) *result.Rewrite {
	seen := e.files.in(s.seenIn, s.path)
	r := &result.Rewrite{
		Rule: s.rules[0].Name, Summary: s.summary, Function: s.site.Function, Expr: s.site.Expr,
		Assumption: s.assumption, Patch: e.patch(s.before, s.after, final),
		Place:   result.Place{Module: s.site.Module, File: s.site.File, Line: mapLines(seen, e.files[s.path]).follow(s.site.Line)},
		NewLine: mapLines(seen, e.files.in(final.overlay, s.path)).follow(s.site.Line),
	}
	for _, rule := range s.rules[1:] {
		r.With = append(r.With, rule.Name)
	}
	for _, file := range slices.Sorted(maps.Keys(s.after)) {
		r.Diff += hunks(e.files.in(s.before, file), s.after[file])
	}
	return r
}

// applySavings takes a step's savings off the workloads' running totals.
func applySavings(totals map[result.ID]result.Rate, savings []saving) []result.Gain {
	slices.SortStableFunc(savings, func(a, b saving) int { return cmp.Compare(b.AllocsPerOp, a.AllocsPerOp) })
	var gains []result.Gain
	for _, s := range savings {
		before := totals[s.ID]
		totals[s.ID] = result.Rate{AllocsPerOp: max(before.AllocsPerOp-s.AllocsPerOp, 0), BytesPerOp: max(before.BytesPerOp-s.BytesPerOp, 0)}
		gains = append(gains, result.Gain{ID: s.ID, Before: before, After: totals[s.ID]})
	}
	return gains
}

// left returns the biggest sites that remain, with every reason for leaving them.
func (e *engine) left(final *version) []*result.LeftSite {
	left := []*result.LeftSite{}
	for _, s := range candidate.Sites(final.Result) {
		if len(left) == maxLeft {
			break
		}
		if !e.wants(s.Site) || e.inHelper(final, s.Place) || slices.ContainsFunc(left, func(l *result.LeftSite) bool { return l.Site.Place == s.Place }) {
			continue
		}
		l := &result.LeftSite{Site: s.Site, Rate: *s.Whole, Workload: s.Workload, OldLine: s.Line, Declined: e.refusals(final, s.Site)}
		l.Site = withoutDeclinedAdvice(s.Site, l.Declined)
		if location := final.Program.LocatePlace(s.Place); location != nil && final.overlay[location.Path] != nil {
			l.OldLine = mapLines(final.overlay[location.Path], e.files[location.Path]).follow(s.Line)
		}
		left = append(left, l)
	}
	return left
}

// sharingRules gives the rule of each remedy that shares or copies memory, and so can change behaviour.
var sharingRules = map[result.Remedy]string{"make-once": "hoist", "reuse-in-loop": "reuse", "cold-copy": "cold-copy", "return-value": "by-value"}

// withoutDeclinedAdvice keeps a site from advising the very change that its rule has declined.
func withoutDeclinedAdvice(site *result.Site, declined []result.Refusal) *result.Site {
	rule := sharingRules[site.Remedy]
	if rule == "" || !slices.ContainsFunc(declined, func(r result.Refusal) bool { return r.Rule == rule && r.Reason != leftOut }) {
		return site
	}
	s := *site
	s.Remedy, s.Fix, s.Subject, s.Example = "", "", "", ""
	s.Advice = "unheap knows only the change that " + rule + " declined. Remove that reason first."
	return &s
}

const leftOut = "-rules leaves this rule out"

func (e *engine) refusals(final *version, site *result.Site) []result.Refusal {
	var all []result.Refusal
	for o := range offers(final.Program, e.Rules, site) {
		r := result.Refusal{Rule: o.rule.Name}
		if o.err != nil {
			r.Reason = o.err.Error()
		} else if r.Reason = e.dropped[o.trial.signature].reason; r.Reason == "" || len(o.trial.rules) > 1 && !e.dropped[o.trial.signature].final {
			continue
		}
		// A reason that several rules give is about the site, such as its file.
		if i := slices.IndexFunc(all, func(other result.Refusal) bool { return other.Reason == r.Reason }); i >= 0 && o.err != nil {
			all[i].Rule = ""
		} else {
			all = append(all, r)
		}
	}
	if len(all) > 0 {
		return all
	}
	if rule := rules.Applicable(final.Program, site); rule != "" && !slices.Contains(e.Rules, rules.Lookup(rule)) {
		return []result.Refusal{{Rule: rule, Reason: leftOut}}
	}
	return []result.Refusal{{Reason: "no rule covers this code"}}
}
