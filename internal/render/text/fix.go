package text

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

type fixReport struct {
	*printer
	fix     *result.Fix
	names   map[result.ID]string
	verbose bool
}

// Fix writes the report of unheap fix, without the patch. Its line numbers are
// those of the files as they now are on disk.
func Fix(w io.Writer, f *result.Fix, term Terminal, verbose bool) error {
	if len(f.Workloads) == 0 {
		return nil // nothing was tried, and the problems say why
	}
	r := fixReport{newPrinter(w, term, &f.After.Code), f, phrase.ChangeNames(f.Workloads), verbose}
	r.wholePatch()
	r.rewrites()
	r.leftSites()
	r.space()
	r.prose("", bold, "", bold, r.verdict())
	return r.flush()
}

func (r fixReport) rewrites() {
	const few = 3
	for n, c := range r.fix.Rewrites {
		place := c.Place
		if r.fix.Written {
			place.Line = c.NewLine
		}
		r.space()
		r.line(r.paint(cyan, r.where(place)), "  ", r.paint(yellow, strings.Join(append([]string{c.Rule}, c.With...), " + ")), r.paint(dim, fmt.Sprintf("  change %d", n+1)))
		r.prose("    ", plain, "", plain, c.Summary)
		for _, caveat := range phrase.Caveats(c) {
			r.prose("    ", plain, "", yellow, caveat)
		}
		for i, g := range c.Gains {
			if i == few && len(c.Gains) > few+1 && !r.verbose {
				r.line("    ", r.paint(dim, fmt.Sprintf("and %d more workloads (-v shows them)", len(c.Gains)-few)))
				break
			}
			r.line("    ", r.paint(plain, r.names[g.ID]), "  ", r.rates(g.Kind, g.Before, g.After))
		}
		tone := yellow
		if c.Reach == result.ReachAll {
			tone = dim
		}
		r.line("    ", r.paint(tone, c.Reach.Text()))
	}
}

func (r fixReport) rates(kind result.Kind, before, after result.Rate) string {
	return r.paint(bold, phrase.Arrow(phrase.Number(before.AllocsPerOp), phrase.Number(after.AllocsPerOp))+" "+phrase.Unit(kind)) + "  " +
		r.paint(plain, phrase.Arrow(phrase.Bytes(before.BytesPerOp), phrase.Bytes(after.BytesPerOp))+" "+phrase.ByteUnit(kind))
}

func (r fixReport) wholePatch() {
	var shown []*result.Change
	nameWidth := 0
	for _, c := range r.fix.Workloads {
		if c.Before != nil && c.After != nil && (c.Outcome != result.Same || c.Time != nil && (r.verbose || c.Time.Trend == result.Slower)) {
			shown, nameWidth = append(shown, c), max(nameWidth, min(columns(r.names[c.ID]), r.Width/2))
		}
	}
	if len(shown) == 0 {
		return
	}
	r.space()
	r.line(r.paint(bold, "The whole patch"))
	for _, c := range shown {
		before, after := c.Before.Rate, c.After.Rate
		if c.Kind.HasOps() {
			before = result.Rate{AllocsPerOp: c.Before.SteadyAllocsPerOp, BytesPerOp: c.Before.SteadyBytesPerOp}
			after = result.Rate{AllocsPerOp: c.After.SteadyAllocsPerOp, BytesPerOp: c.After.SteadyBytesPerOp}
		}
		name := r.names[c.ID]
		r.line("    ", r.paint(plain, name), pad(name, nameWidth), "  ", r.savings(c, before, after))
	}
}

// savings puts time and bytes first, since fewer allocations are only a means to those.
func (r fixReport) savings(c *result.Change, before, after result.Rate) string {
	parts := []string{
		r.paint(bold, phrase.Arrow(phrase.Bytes(before.BytesPerOp), phrase.Bytes(after.BytesPerOp))+" "+phrase.ByteUnit(c.Kind)),
		r.paint(plain, phrase.Arrow(phrase.Number(before.AllocsPerOp), phrase.Number(after.AllocsPerOp))+" "+phrase.Unit(c.Kind)),
	}
	if c.Time != nil {
		parts = append([]string{r.paint(bold, phrase.Time(c.Time))}, parts...)
	}
	return strings.Join(parts, "  ")
}

func (r fixReport) leftSites() {
	const indent, few = "    ", 5
	for i, l := range r.fix.Left {
		if r.space(); i == 0 {
			r.line(r.paint(bold, "The biggest sites left"))
			r.space()
		}
		if i == few && !r.verbose {
			r.line(r.paint(dim, fmt.Sprintf("and %d more (-v shows them)", len(r.fix.Left)-few)))
			return
		}
		s := l.Site
		place := result.Place{Module: s.Module, File: s.File, Line: l.OldLine}
		if r.fix.Written {
			place.Line = s.Line
		}
		r.line(r.paint(cyan, r.where(place)), "  ", r.paint(yellow, string(s.Cause)), "  ",
			r.paint(plain, allocs(&result.Workload{ID: l.Workload}, l.AllocsPerOp)+" in "+r.names[l.Workload]))
		r.line(indent, r.paint(plain, clip(strings.Join(strings.Fields(s.Expr), " "), r.Width-len(indent))))
		byHand := "By hand:"
		for _, d := range l.Declined {
			lead := "Declined:"
			if d.Rule != "" && s.Fix != "" {
				byHand = "By hand, unless that reason holds against it too:"
			}
			if d.Rule != "" {
				lead = "Declined (" + d.Rule + "):"
			}
			r.prose(indent, dim, lead, plain, d.Reason+".")
		}
		r.prose(indent, green, byHand, plain, s.Advice)
		if r.verbose || s.Fix == result.Pool || s.Fix == result.AppendAPI {
			r.block(indent+"    ", dim, s.Example)
		}
	}
}

func (r fixReport) verdict() string {
	f := r.fix
	if len(f.Rewrites) == 0 {
		return "No change was found that is safe and saves an allocation."
	}
	checks := "there are no tests to run"
	if f.Tests != nil && f.Tests.Passed > 0 {
		checks = phrase.Count(f.Tests.Passed, "test") + " passed"
	}
	text := fmt.Sprintf("%s; go vet has nothing new to say, and %s.", phrase.Count(len(f.Rewrites), "change"), checks)
	if n := len(slices.DeleteFunc(slices.Clone(f.Rewrites), func(c *result.Rewrite) bool { return c.Assumption == "" })); n > 0 {
		text += fmt.Sprintf(" Check the assumption of %d of them.", n)
	}
	switch {
	case f.Written:
		return text + " The files were changed."
	case f.Complete():
		return text + " No file was changed; -w applies the patch."
	}
	return text + " No file was changed."
}
