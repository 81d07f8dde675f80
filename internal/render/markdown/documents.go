package markdown

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

func toolchain(h result.Header) string { return plain(h.Go + " on " + h.GOOS + "/" + h.GOARCH) }

// Result writes a measurement: its workloads, their plans, and then its largest sites.
func Result(w io.Writer, r *result.Result) error {
	p := new(page)
	p.add("### unheap: " + phrase.Count(len(r.Workloads), "workload"))
	p.add("Measured with " + toolchain(r.Header) + ". Figures are per op, or for the whole of a test or program.")
	if !r.Exact {
		p.add("**The counts are estimates.**")
	}
	names := phrase.Names(r.Workloads)
	head := []string{"Workload", "Package", "Allocations", "Bytes", "Status"}
	hasLives := slices.ContainsFunc(r.Workloads, func(w *result.Workload) bool { return w.Lives.Measured() })
	if hasLives {
		head = append(head, "Lives")
	}
	var rows [][]string
	for _, w := range r.Workloads {
		row := []string{code(names[w.ID]), code(w.Package), "", "", plain(string(w.Status))}
		if w.N > 0 {
			row[2], row[3] = phrase.Known(w, result.Counts, phrase.Number(w.AllocsPerOp)), phrase.Known(w, result.Bytes, phrase.Bytes(w.BytesPerOp))
		}
		if missing := w.Unaccounted(); missing != 0 {
			row[4] += fmt.Sprintf(", %d unaccounted for", missing)
		}
		if hasLives {
			row = append(row, lives(w))
		}
		rows = append(rows, row)
	}
	p.add(table(head, rows))
	report := finding.OfResult(r)
	p.messages(report.Messages)
	p.add(planTable(r, names))
	p.findings(report)
	return p.write(w)
}

// planTable gives the first changes of each workload's plan, those for leaks first.
func planTable(r *result.Result, names map[result.ID]string) string {
	const most = 3
	var leaks, others [][]string
	for _, w := range r.Workloads {
		actions, _ := w.Actions(result.ByCount, most)
		for _, a := range actions {
			lead := w.Sites[a.Sites[0]]
			if !a.Saves() || lead.File == "" {
				continue
			}
			row := []string{
				plain(phrase.Action(a, lead)), place(&r.Code, lead.Place), code(names[w.ID]),
				phrase.Known(w, result.Counts, phrase.Number(a.AllocsPerOp)+" ("+plain(phrase.Percent(a.Share))+")"), phrase.Known(w, result.Bytes, phrase.Bytes(a.BytesPerOp)),
			}
			if a.Leak {
				leaks = append(leaks, row)
			} else {
				others = append(others, row)
			}
		}
	}
	return table([]string{"Change", "Largest site", "Workload", "Saves at most", "Bytes"}, append(leaks, others...))
}

func lives(w *result.Workload) string {
	text := plain(phrase.Lives(w))
	if w.Leaks() {
		text = strings.TrimSpace("**Leak:** " + plain(cmp.Or(phrase.Retained(w), "goroutines pile up")) + ". " + text)
	}
	return text
}

// Diff writes a diff or a check: the verdict, what changed, and why.
func Diff(w io.Writer, d *result.Diff) error {
	p := new(page)
	p.add("### unheap " + plain(d.Command))
	p.add("**" + prose(d.Verdict) + "**")
	p.add(fmt.Sprintf("Compared %s with %s, using %s.", plain(d.Head), plain(d.Base), toolchain(d.Header)))

	changes := slices.Clone(d.Changes)
	slices.SortStableFunc(changes, func(a, b *result.Change) int { return urgency(b) - urgency(a) })
	quiet := slices.IndexFunc(changes, func(c *result.Change) bool { return urgency(c) == 0 })
	if quiet < 0 {
		quiet = len(changes)
	}
	p.add(changeTable(d, changes[:quiet]))
	for _, note := range d.Notes {
		p.add("Note: " + prose(note))
	}
	p.messages(d.Messages)
	if d.Behaviour != nil {
		p.behaviour(d.Behaviour)
	}
	p.findings(finding.OfCosts(d))
	if d.Tests != nil && len(d.Tests.Failing) > 0 {
		var names []string
		for _, t := range d.Tests.Failing {
			names = append(names, code(t.String()))
		}
		p.add("Failing, but not known to have passed before: " + result.Some(names) + ".")
	}
	p.add(folded("What grows", leakTable(d, changes)))
	p.add(folded("Sites that changed", siteTable(d, changes)))
	p.add(folded(phrase.Count(len(changes)-quiet, "unchanged workload"), changeTable(d, changes[quiet:])))
	return p.write(w)
}

func urgency(c *result.Change) int {
	switch {
	case c.Failed():
		return 2
	case c.Outcome != result.Same || c.Note != "" || c.HasLeak(result.LeakGone) || c.Time != nil && c.Time.Trend != result.Unclear:
		return 1
	}
	return 0
}

func changeTable(d *result.Diff, changes []*result.Change) string {
	head := []string{"Workload", "Package", "Outcome", "Allocations", "Bytes"}
	timed := slices.ContainsFunc(changes, func(c *result.Change) bool { return c.Time != nil })
	if timed {
		head = append(head, "Time")
	}
	names := phrase.ChangeNames(d.Changes)
	var rows [][]string
	for _, c := range changes {
		status := plain(phrase.Status(c))
		if c.Failed() {
			status = "**" + status + "**"
		}
		if why := phrase.Why(c); why != "" {
			status += ": " + plain(why)
		}
		allocs, bytes := phrase.Totals(d, c)
		row := []string{code(names[c.ID]), code(c.Package), status, allocs, bytes}
		if timed {
			row = append(row, plain(phrase.Time(c.Time)))
		}
		rows = append(rows, row)
	}
	return table(head, rows)
}

func siteTable(d *result.Diff, changes []*result.Change) string {
	names := phrase.ChangeNames(d.Changes)
	var rows [][]string
	for _, c := range changes {
		for _, s := range c.Sites {
			what := code(s.Key)
			if s.Site != nil {
				what = strings.TrimSpace(place(d.CodeOf(s), s.Site.Place) + " " + code(s.Site.Expr))
			}
			rows = append(rows, []string{what, plain(phrase.SiteStatus(c, s)), phrase.SiteRate(c, s), code(names[c.ID])})
		}
	}
	return table([]string{"Site", "Outcome", "Allocations", "Workload"}, rows)
}

func leakTable(d *result.Diff, changes []*result.Change) string {
	names := phrase.ChangeNames(d.Changes)
	var rows [][]string
	for _, c := range changes {
		for _, l := range c.Leaks {
			what := code(phrase.LeakName(l))
			if l.Place().File != "" {
				what = place(d.CodeOfLeak(l), l.Place()) + " " + what
			}
			rows = append(rows, []string{what, phrase.LeakStatus(l), plain(phrase.LeakFacts(l)), code(names[c.ID])})
		}
	}
	return table([]string{"Site", "Outcome", "Growth", "Workload"}, rows)
}

// Vet writes the findings of unheap vet.
func Vet(w io.Writer, v *result.Vet) error {
	p, report := new(page), finding.OfVet(v)
	p.add("### unheap " + plain(report.Command) + ": " + phrase.Count(len(report.Findings), "finding"))
	p.messages(report.Messages)
	p.findings(report)
	return p.write(w)
}
