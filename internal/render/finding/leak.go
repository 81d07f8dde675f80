package finding

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/unheap/unheap/internal/intern"
	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

const unlessMeant = "That is a leak, unless the program means it."

// OfLeaks returns a warning for each expression whose objects pile up in a measurement,
// steady or not, and for each place where goroutines do.
func OfLeaks(r *result.Result) *Report {
	report := &Report{Command: r.Command, Code: &r.Code}
	names, byKey := phrase.Names(r.Workloads), map[string]int{}
	// The first workload that shows a leak describes it.
	add := func(w *result.Workload, f *Finding, seen string) {
		i := intern.Index(byKey, f.Key, &report.Findings, f)
		report.Findings[i].Seen = append(report.Findings[i].Seen, "in "+names[w.ID]+": "+seen)
	}
	for _, w := range r.Workloads {
		if !w.Leaks() {
			continue
		}
		for _, g := range w.Lives.Goroutines {
			add(w, ofGoroutines(g), phrase.Goroutines(w, g))
		}
		for _, sites := range growingSites(w) {
			life := result.LifeOfAll(sites)
			add(w, ofGrowth(sites[0], life), phrase.Growth(w, &life.RetainedBytesPerOp))
		}
	}
	for _, f := range report.Findings {
		f.Text, f.Seen = f.Text+"\n"+phrase.Capital(result.Some(f.Seen))+".", nil
	}
	return report
}

// missingLives says where and why they are.
func missingLives(r *result.Result) (warnings []string) {
	if reason := phrase.AllMissing(r.Workloads); reason != "" {
		return []string{"lives are missing: " + reason}
	}
	names := phrase.Names(r.Workloads)
	for _, w := range r.Workloads {
		if w.Lives != nil && !w.Lives.Measured() {
			warnings = append(warnings, "lives are missing in "+names[w.ID]+": "+w.Lives.Missing)
		}
	}
	return warnings
}

// growingSites groups them by expression, the most bytes held first.
func growingSites(w *result.Workload) (groups [][]*result.Site) {
	byKey := map[string]int{}
	sites := slices.DeleteFunc(slices.Clone(w.Sites), func(s *result.Site) bool {
		// The runtime's records of goroutines that pile up are no second finding.
		return !s.Life.Grows() || len(w.Lives.Goroutines) > 0 && (s.Cause == result.Runtime || s.Type == "goroutine")
	})
	slices.SortStableFunc(sites, func(a, b *result.Site) int { return cmp.Compare(b.Life.Held().Bytes, a.Life.Held().Bytes) })
	for _, s := range sites {
		i := intern.Index(byKey, s.Key, &groups, nil)
		groups[i] = append(groups[i], s)
	}
	return groups
}

func ofGrowth(s *result.Site, life *result.Life) *Finding {
	held := ""
	if len(life.Holders) > 0 {
		held = ", " + phrase.HeldBy(life.Holders)
	}
	return &Finding{
		Rule: "leak", About: "An allocation whose objects stay alive in ever greater number or size.", Level: Warning,
		Place: s.Place, Key: s.Key + " leak", Title: "Leak: " + cmp.Or(s.Type, s.Expr),
		Text: fmt.Sprintf("Ever more of what %s allocates stays alive%s. %s", cmp.Or(s.Expr, s.Function, s.Key), held, unlessMeant),
	}
}

func ofGoroutines(g result.GoroutineLeak) *Finding {
	f := &Finding{
		Rule: "goroutine-leak", About: "A go statement whose goroutines wait in ever greater number.", Level: Warning,
		Place: g.StartedAt.Place(), Key: fmt.Sprint(g.StartedAt.Function, " ", g.WaitsAt.Function, " ", g.State, " goroutine-leak"), Title: "Leak: goroutines",
		Text: fmt.Sprintf("Ever more goroutines that start here wait in %s (%s). %s", cmp.Or(result.ShortName(g.WaitsAt.Function), "the runtime"), g.State, unlessMeant),
	}
	if g.WaitsAt.File != "" {
		f.Related = []result.Step{{Place: g.WaitsAt.Place(), Text: "they wait here"}}
	}
	return f
}

// leak adds one finding for a leak that a change may have brought, however many workloads have it.
func (c *collector) leak(l *result.LeakChange, workload string, gated bool) {
	var f *Finding
	switch {
	case l.Outcome != result.LeakNew && l.Outcome != result.LeakAllowed && l.Outcome != result.LeakUnknown:
		return
	case l.Goroutines != nil:
		f = ofGoroutines(*l.Goroutines)
	case l.Site != nil:
		f = ofGrowth(l.Site, new(result.Life))
	default:
		return
	}
	if f.Level = Note; gated && l.Outcome == result.LeakNew {
		f.Level = Error
	}
	f.Title = phrase.Capital(phrase.LeakStatus(l)) + ": " + phrase.LeakName(l)
	f.Text = fmt.Sprintf("In %s: %s.", workload, phrase.LeakFacts(l))
	if i := slices.IndexFunc(c.Findings, func(other *Finding) bool { return other.Key == f.Key }); i < 0 {
		c.Findings = append(c.Findings, f)
	} else if f.Level == Error && c.Findings[i].Level != Error {
		c.Findings[i] = f
	}
}
