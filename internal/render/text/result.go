package text

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// A View says how much of a result to show, and in what order.
type View struct {
	Order Order
	By    Grouping
	// Top is the most changes or rows for each workload, or 0 for all.
	Top int
	// Verbose explains every site, steady or not, and adds each step of a value's
	// way and code for the advice.
	Verbose bool
}

// Explained returns the sites whose explanations a report may show.
func (v View) Explained(w *result.Workload) (sites []*result.Site) {
	actions, _ := w.Actions(v.Order.weight, v.Top)
	if v.Verbose || v.Top == 0 || v.By.Name != Groupings[0].Name || len(actions) == 0 {
		return w.Sites
	}
	for _, a := range actions {
		for _, i := range a.Sites {
			sites = append(sites, w.Sites[i])
		}
	}
	return sites
}

type report struct {
	*printer
	View
	names map[result.ID]string
	// explained holds the changes that have been explained.
	explained map[explainedKey]bool
	// said holds the site at which each reason, advice and note was first given.
	said map[string]result.Place
	// lifeSaid holds the line that last gave each site's life.
	lifeSaid map[groupKey]string
	// allMissing is why lives are missing, if that is the same for all workloads.
	allMissing string
}

// Result writes a measurement.
func Result(w io.Writer, r *result.Result, term Terminal, view View) error {
	rep := &report{printer: newPrinter(w, term, &r.Code), View: view, names: phrase.Names(r.Workloads), explained: map[explainedKey]bool{}}
	rep.said, rep.lifeSaid, rep.allMissing = map[string]result.Place{}, map[groupKey]string{}, phrase.AllMissing(r.Workloads)
	byPackage(rep.printer, r.Workloads, func(w *result.Workload) string { return w.Package }, rep.workloads)
	if rep.allMissing != "" {
		rep.space()
		rep.prose("", yellow, "Lives are missing:", plain, rep.allMissing+".")
	}
	return rep.flush()
}

// byPackage has write show each run of items of one package, under a heading.
func byPackage[T any](p *printer, items []T, packageOf func(T) string, write func([]T)) {
	for len(items) > 0 {
		n := 1
		for n < len(items) && packageOf(items[n]) == packageOf(items[0]) {
			n++
		}
		p.space()
		p.line(p.paint(dim, "# "+packageOf(items[0])))
		write(items[:n])
		items = items[n:]
	}
}

func (r *report) workloads(workloads []*result.Workload) {
	workloads, nameWidth := r.callTables(workloads), 0
	for _, w := range workloads {
		if r.isBrief(w) {
			nameWidth = max(nameWidth, min(columns(r.names[w.ID]), r.Width/2))
		}
	}
	for _, w := range workloads {
		if r.isBrief(w) {
			r.heading(w, nameWidth)
		} else {
			r.space()
			r.workload(w)
			r.space()
		}
	}
}

// isBrief reports whether a workload takes one line: it allocates nothing, or
// next to nothing and only once.
func (r *report) isBrief(w *result.Workload) bool {
	const negligible = 0.02 // allocations per op
	stray, _ := w.Stray()
	onlyNoise := w.Kind.HasOps() && w.SteadyAllocsPerOp == 0 && (w.AllocsPerOp < negligible || w.Attributed == stray) && !r.Verbose && r.Top != 0
	return w.Cost == nil && !w.Leaks() && (w.Status == result.OK || w.Status == result.Skipped) && (len(w.Sites) == 0 || onlyNoise)
}

func (r *report) heading(w *result.Workload, nameWidth int) {
	name := r.names[w.ID]
	parts := []string{r.paint(bold, name) + pad(name, nameWidth)}
	if w.Calls != nil {
		parts = append(parts, r.callFigures(w)...)
	} else if w.N > 0 {
		stray, strayBytes := w.Stray()
		n := float64(w.N)
		parts = append(parts, r.paint(bold, allocs(w, max(w.AllocsPerOp-float64(stray)/n, 0))), size(w, max(w.BytesPerOp-float64(strayBytes)/n, 0))+phrase.PerOp(w.Kind))
		if w.Cost != nil {
			parts = append(parts, phrase.Duration(w.Cost.NsPerOp)+phrase.PerOp(w.Kind))
		}
		if note := r.accounting(w); note != "" {
			parts = append(parts, note)
		}
		if w.Kind.HasOps() {
			parts = append(parts, r.paint(dim, "in "+phrase.Count(w.N, "op")))
		}
		if stray > 0 {
			parts = append(parts, r.paint(dim, fmt.Sprintf("(and %d in all by the runtime)", stray)))
		}
	}
	if w.ExitCode != nil {
		parts = append(parts, fmt.Sprint("exit status ", *w.ExitCode))
	}
	switch w.Status {
	case result.OK:
	case result.Skipped:
		parts = append(parts, r.paint(dim, "skipped"))
	case result.TimedOut:
		parts = append(parts, r.paint(red, "TIMED OUT"))
	default:
		parts = append(parts, r.paint(red, strings.ToUpper(string(w.Status))))
	}
	r.line(strings.Join(parts, "   "))
}

// accounting compares the sites with the runtime's own count.
func (r *report) accounting(w *result.Workload) string {
	stray, _ := w.Stray()
	switch missing := w.Unaccounted(); {
	case w.Kind == result.Profile:
		return r.paint(yellow, "estimated from samples")
	case !w.Exact && missing > 0:
		return r.paint(yellow, fmt.Sprintf("not exact: the profile shows %d of about %d", w.Attributed, *w.Counted))
	case !w.Exact:
		return r.paint(yellow, "not exact")
	case missing != 0:
		return r.paint(yellow, fmt.Sprintf("the runtime counted %d, the sites hold %d (another goroutine was allocating as the window opened or closed)", *w.Counted, w.Attributed))
	case w.Attributed == stray:
		return ""
	case r.isBrief(w):
		return r.paint(dim, fmt.Sprintf("none steady: %d", w.Attributed-stray))
	}
	return r.paint(green, "all accounted for")
}

func allocs(w *result.Workload, n float64) string {
	number := phrase.Known(w, result.Counts, phrase.Number(n))
	noun := " alloc"
	if w.Sampling != nil && w.Sampling.InUse {
		noun = " object"
	}
	if number != "1" {
		noun += "s"
	}
	return number + noun + phrase.PerOp(w.Kind)
}

func size(w *result.Workload, bytes float64) string {
	if w.Lacks(result.Bytes) {
		return "? B"
	}
	return phrase.Size(bytes)
}

func (r *report) workload(w *result.Workload) {
	r.heading(w, 0)
	r.output(w.Error)
	r.sampling(w.Sampling)
	r.calls(w)
	r.lives(w)
	r.cost(w)
	var steady, other []*result.Site
	for _, s := range w.Sites {
		if w.Recurs(s) || s.Life.Grows() {
			steady = append(steady, s)
		} else {
			other = append(other, s)
		}
	}
	r.space()
	if r.By.Name == Groupings[0].Name {
		r.plan(w)
	} else {
		r.rows(w, steady, r.Top, false)
	}
	if len(other) > 0 {
		r.space()
		r.line("  ", r.paint(dim, fmt.Sprintf("Not steady (set-up, ever rarer growth, pool refills, the runtime), in all %d ops:", w.N)))
		top := r.Top
		if !r.Verbose && len(steady) > 0 {
			top = min(top, 3)
		}
		// Without ops, the rows give totals, which read better than 0.002 per op.
		totals := *w
		totals.Kind, totals.N, totals.Cost = result.Test, 1, nil
		r.rows(&totals, other, top, r.Verbose || len(steady) == 0)
	}
}

// rows shows the top groups of sites, and sums up the rest.
func (r *report) rows(w *result.Workload, sites []*result.Site, top int, explain bool) {
	if r.By.Name == LifeGrouping {
		sites = splitByLife(sites)
	}
	groups := groupSites(sites, r.By, r.Order)
	var rest []*group
	if top > 0 && len(groups) > top {
		groups, rest = groups[:top], groups[top:]
	}
	table := r.table(w, groups)
	for i, g := range groups {
		key := keyOf(g)
		switch {
		case r.By.Name != Groupings[0].Name:
			r.line(table[i])
		case !explain:
			r.line(table[i])
			r.life(w, g, false)
		case r.explained[key]:
			r.line(table[i], r.paint(dim, "  see above"))
			r.life(w, g, true)
		default:
			r.explained[key] = true
			r.space()
			r.line(table[i])
			r.explain(w, g, &g.lead().Explanation)
			r.space()
		}
	}
	var sum result.Rate
	for _, g := range rest {
		sum.AllocsPerOp += float64(g.count) / float64(max(w.N, 1))
		sum.BytesPerOp += float64(g.bytes) / float64(max(w.N, 1))
	}
	r.andMore(w, len(rest), sum)
}

func (r *report) andMore(w *result.Workload, n int, sum result.Rate) {
	if n > 0 {
		r.line("  ", r.paint(dim, fmt.Sprintf("and %d more, with %s and %s (-top 0 shows all)", n, allocs(w, sum.AllocsPerOp), size(w, sum.BytesPerOp))))
	}
}

type cell struct {
	text  string
	style style
	right bool
}

// table returns one aligned, painted line for each group.
func (r *report) table(w *result.Workload, groups []*group) []string {
	n := float64(max(w.N, 1))
	rows := make([][]cell, len(groups))
	for i, g := range groups {
		s := g.lead()
		rows[i] = []cell{{allocs(w, float64(g.count)/n), bold, true}, {size(w, float64(g.bytes)/n), plain, true}}
		if r.By.Name == Groupings[0].Name {
			rows[i] = append(rows[i], cell{g.types(), plain, false}, cell{string(s.Cause), yellow, false}, cell{r.where(s.Place), cyan, false})
			if s.TestCode {
				rows[i] = append(rows[i], cell{"test code", dim, false})
			}
		} else {
			where := r.where(s.Place)
			if places := len(groupSites(g.sites, Groupings[0], r.Order)); places > 1 {
				where += fmt.Sprintf(" and %d more", places-1)
			}
			rows[i] = append(rows[i], cell{phrase.Known(w, result.Counts, percent(g.count, w.Attributed)), dim, true}, cell{clip(shortKey(r.By, g), 60), yellow, false}, cell{where, cyan, false})
		}
	}
	lines := r.align(rows, 4)
	for i, g := range groups {
		lines[i] = r.cpuColumn(w, g) + lines[i]
	}
	return lines
}

// align paints rows, and lines up their first cells in columns.
func (r *report) align(rows [][]cell, first int) []string {
	widths := map[int]int{}
	for _, row := range rows {
		for j, c := range row {
			widths[j] = max(widths[j], columns(c.text))
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		for j, c := range row {
			switch text := r.paint(c.style, c.text); {
			case c.right:
				lines[i] += "  " + pad(c.text, widths[j]) + text
			case j >= first:
				lines[i] += "  " + text
			default:
				lines[i] += "  " + text + pad(c.text, widths[j])
			}
		}
	}
	return lines
}

func shortKey(by Grouping, g *group) string {
	if by.Name == "function" {
		return result.ShortName(g.key.name)
	}
	return g.key.name
}

// facts gives what a line and a cause leave open: the sizes, the places inside
// a library, and the callers.
func (r *report) facts(g *group) {
	const indent, few = "    ", 3
	if life := result.LifeOfAll(g.sites); life != nil && life.Sizes != nil && !life.Grows() {
		r.prose(indent, dim, "Sizes:", plain, phrase.Sizes(life.Sizes))
	} else if s := g.lead(); len(g.sites) == 1 && s.MinSize != s.MaxSize && !s.ReasonHasSizes {
		r.prose(indent, dim, "Sizes:", plain, result.Size(s.MinSize)+" to "+result.Size(s.MaxSize))
	}
	if g.count == 0 {
		return // a profile without counts has no shares of them
	}
	if inside := groupSites(g.sites, byInnermost, Orders[0]); len(inside) > 1 {
		var parts []string
		for _, part := range inside[:min(len(inside), few)] {
			parts = append(parts, percent(part.count, g.count)+" "+part.key.name)
		}
		r.shares("Inside:", parts, len(inside))
	}
	callers := g.callers()
	if len(callers) == 1 && !r.Verbose && (g.lead().TestCode || strings.HasSuffix(callers[0].File, "_test.go") || callers[0].Function == "runtime.main") ||
		!slices.ContainsFunc(callers, func(c result.Caller) bool { return !strings.HasPrefix(c.Function, "testing.") }) {
		return
	}
	var parts []string
	for _, c := range callers[:min(len(callers), few)] {
		parts = append(parts, fmt.Sprintf("%s %s (%s)", percent(c.Count, g.count), result.ShortName(c.Function), r.where(c.Place())))
	}
	r.shares("Callers:", parts, len(callers))
}

// shares writes the first parts of a list of the given length, one to a line.
func (r *report) shares(lead string, parts []string, length int) {
	for i, part := range parts {
		if i == len(parts)-1 && length > len(parts) {
			part += fmt.Sprintf(", and %d more", length-len(parts))
		}
		r.line("    ", r.paint(dim, lead), " ", r.paint(plain, part))
		lead = strings.Repeat(" ", len(lead))
	}
}
