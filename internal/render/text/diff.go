package text

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

type diffReport struct {
	*report
	d *result.Diff
}

// Diff writes a diff or a check. Its last line is the verdict.
func Diff(w io.Writer, d *result.Diff, term Terminal, view View) error {
	view.By, view.Order = Groupings[0], Orders[0]
	r := &diffReport{&report{
		printer: newPrinter(w, term, &d.After.Code), View: view, names: phrase.ChangeNames(d.Changes), explained: map[explainedKey]bool{},
	}, d}
	r.line(r.paint(dim, d.Base+" → "+d.Head))
	byPackage(r.printer, d.Changes, func(c *result.Change) string { return c.Package }, r.changes)
	if d.Tests != nil {
		r.tests(red, "BROKEN", d.Tests.Broken)
		r.tests(yellow, "FAILING", d.Tests.Failing)
	}
	for _, h := range d.Hazards {
		r.hazard(h)
	}
	if r.space(); d.Behaviour != nil {
		r.behaviour(d.Behaviour, r.Verbose)
	}
	r.space()
	for _, note := range append(phrase.NotJudged(d), d.Notes...) {
		// Not wrapped, so that a command in it can be copied.
		r.line(r.paint(dim, "Note: "), r.paint(plain, note+"."))
	}
	if d.Failed || !d.Complete() {
		r.line(r.paint(red, d.Verdict))
	} else {
		r.line(r.paint(green, d.Verdict))
	}
	return r.flush()
}

func outcomeStyle(outcome result.Outcome, larger, failed bool) style {
	switch {
	case failed:
		return red
	case larger:
		return yellow
	case outcome == result.Fewer || outcome == result.Gone:
		return green
	case outcome == result.Same || outcome == result.Moved:
		return dim
	}
	return yellow
}

// aligned joins each row's painted cells, in columns.
func (r *diffReport) aligned(rows [][]string, styles func(row, column int) style) []string {
	const widest = 48
	widths := map[int]int{}
	for _, row := range rows {
		for j, cell := range row {
			if n := columns(cell); n <= widest {
				widths[j] = max(widths[j], n)
			}
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		for j, cell := range row {
			lines[i] += r.paint(styles(i, j), cell) + pad(cell, widths[j]) + "  "
		}
	}
	return lines
}

// changes writes the workloads of one package.
func (r *diffReport) changes(changes []*result.Change) {
	rows := make([][]string, len(changes))
	for i, c := range changes {
		rows[i] = []string{r.names[c.ID], phrase.Status(c), "", "", phrase.Time(c.Time)}
		if allocs, bytes := phrase.Totals(r.d, c); c.Before != nil || c.After != nil {
			rows[i][2], rows[i][3] = allocs+" "+phrase.Unit(c.Kind), bytes+" "+phrase.ByteUnit(c.Kind)
		}
	}
	lines := r.aligned(rows, func(i, column int) style {
		return []style{bold, outcomeStyle(changes[i].Outcome, changes[i].ByteRise != "", changes[i].Failed()), plain, plain, plain}[column]
	})
	for i, c := range changes {
		r.line(lines[i])
		r.prose("  ", plain, "", outcomeStyle(result.Same, c.ByteRise != "", c.Failed()), phrase.Why(c))
		r.leaks(c)
		// A check that passes is only a gate; a diff is asked what changed.
		quiet := r.d.Command == result.CheckCommand && c.Outcome == result.Same && !c.Failed() && c.ByteRise == "" && !r.Verbose
		if len(c.Sites) > 0 && !quiet {
			r.sites(c, c.Sites)
			r.space()
		}
	}
}

// leaks writes what grows. A check leaves out what its budget has on record.
func (r *diffReport) leaks(c *result.Change) {
	leaks := slices.DeleteFunc(slices.Clone(c.Leaks), func(l *result.LeakChange) bool {
		return l.Outcome == result.LeakSame && r.d.Command == result.CheckCommand && !r.Verbose
	})
	styles := map[result.LeakOutcome]style{result.LeakNew: red, result.LeakGone: green, result.LeakSame: dim, result.LeakLevelsOff: dim}
	for i, l := range leaks {
		if r.Top > 0 && i == r.Top {
			r.line("  ", r.paint(dim, fmt.Sprintf("and %d more (-top 0 shows all)", len(leaks)-i)))
			break
		}
		s, ok := styles[l.Outcome]
		if !ok {
			s = yellow
		}
		where := ""
		if r.code = r.d.CodeOfLeak(l); l.Place().File != "" {
			if where = r.where(l.Place()); l.Outcome == result.LeakGone {
				where = "was " + where
			}
		}
		r.line("  ", r.paint(s, phrase.LeakStatus(l)), "  ", r.paint(plain, clip(phrase.LeakName(l), 60)), "  ", r.paint(cyan, where))
		if l.Outcome == result.LeakNew {
			r.excerpt("    ", l.Place(), []mark{{Place: l.Place(), style: red}})
		}
		// Not wrapped, so that a holder can be searched for.
		r.line("    ", r.paint(plain, phrase.Capital(phrase.LeakFacts(l))+"."))
	}
	r.code = &r.d.After.Code
}

func (r *diffReport) sites(c *result.Change, sites []*result.SiteChange) {
	hidden := 0
	if r.Top > 0 && len(sites) > r.Top {
		// Rises come first, so that none that fails is left out for a fall.
		sites = slices.Clone(sites)
		slices.SortStableFunc(sites, func(a, b *result.SiteChange) int { return cmp.Compare(weight(c, b), weight(c, a)) })
		sites, hidden = sites[:r.Top], len(sites)-r.Top
	}
	rows := make([][]string, len(sites))
	for i, s := range sites {
		rows[i] = []string{phrase.SiteStatus(c, s), phrase.SiteRate(c, s), s.Key, "", ""}
		if site := s.Site; site != nil {
			r.code = r.d.CodeOf(s)
			rows[i][2], rows[i][3], rows[i][4] = clip(cmp.Or(site.Expr, site.Type), 40), string(site.Cause), r.where(site.Place)
			if s.Outcome == result.Gone {
				rows[i][4] = "was " + rows[i][4]
			}
		}
	}
	r.code = &r.d.After.Code
	lines := r.aligned(rows, func(i, column int) style {
		return []style{outcomeStyle(sites[i].Outcome, sites[i].Larger, c.Failed() && phrase.Explains(c, sites[i])), bold, plain, yellow, cyan}[column]
	})
	for i, s := range sites {
		if !phrase.Explains(c, s) {
			r.line("  ", lines[i])
			continue
		}
		g := groupSites([]*result.Site{s.Site}, r.By, r.Order)[0]
		if _, done := r.explained[explainedKey{site: s.Site.Group()}]; done {
			r.line("  ", lines[i], r.paint(dim, "see above"))
			continue
		}
		r.explained[explainedKey{site: s.Site.Group()}] = true
		r.line("  ", lines[i])
		r.explanation("    ", s.Site.Place, &s.Site.Explanation, r.Verbose, func() { r.facts(g) })
		r.space()
	}
	if hidden > 0 {
		r.line("  ", r.paint(dim, fmt.Sprintf("and %d more (-top 0 shows all)", hidden)))
	}
}

// weight ranks the rows when not all can be shown.
func weight(c *result.Change, s *result.SiteChange) float64 {
	change := s.After.AllocsPerOp - s.Before.AllocsPerOp
	switch {
	case c.Failed() && phrase.Explains(c, s):
		return 1e12 + change
	case s.Larger:
		return 1e9
	case s.Outcome == result.Moved:
		return 0
	}
	return max(change, -change)
}

func (r *diffReport) hazard(h result.Hazard) {
	r.space()
	r.line(r.paint(yellow, "UNSAFE"), " ", r.paint(bold, h.Message), "  ", r.paint(yellow, h.Kind), "  ", r.paint(cyan, r.where(h.Place)))
	marks := make([]mark, len(h.Path))
	for i, step := range h.Path {
		marks[i] = mark{Place: step.Place, label: step.Text, style: yellow}
	}
	r.excerpt("    ", h.Place, marks)
	r.prose("    ", green, "Advice:", plain, phrase.Capital(h.Advice)+".")
}

func (r *diffReport) tests(s style, word string, tests []result.TestOutcome) {
	const mostLines = 12
	for i, t := range tests {
		r.space()
		if r.Top > 0 && i == r.Top {
			r.line(r.paint(dim, fmt.Sprintf("and %d more (-top 0 shows all)", len(tests)-i)))
			return
		}
		r.line(r.paint(s, word), " ", r.paint(bold, t.String()))
		lines := slices.Collect(strings.Lines(t.Output))
		if len(lines) > mostLines && !r.Verbose {
			lines = append(lines[:mostLines], "(-v shows more)")
		}
		r.output(strings.Join(lines, ""))
	}
}
