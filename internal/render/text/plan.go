package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// Without -v, the first inFull changes of a plan show their code, and each lists
// mostSites. A later one is explained only if its remedy or cause is new.
const inFull, mostSites = 3, 3

// A change is an action of a plan, with its sites as one group and as rows.
type change struct {
	*result.Action
	*group
	rows []*group
	// number is empty if there is nothing to do, or no table to refer to.
	number string
	// above is set if an earlier workload has explained it, and like is an
	// earlier change whose explanation stands for it.
	above bool
	like  *change
	// skipped is set if there is nothing to do, and enough such have been explained.
	skipped bool
}

// An explainedKey is a row of a change.
type explainedKey struct {
	action result.ActionKey
	site   result.SiteGroup
	cold   bool
}

func keyOf(row *group) explainedKey {
	return explainedKey{row.lead().Action(), row.key.site, row.lead().Branch.Cold()}
}

func hasRule(s *result.Site) bool { return s.Rule != "" }

// changes decides where each action is explained.
func (r *report) changes(w *result.Workload, actions []*result.Action) (changes []*change) {
	idle := 0
	for _, a := range actions {
		c := &change{Action: a, group: new(group)}
		for _, i := range a.Sites {
			c.add(w.Sites[i])
		}
		c.rows = groupSites(c.sites, Groupings[0], r.Order)
		c.key = c.rows[0].key
		c.above = r.explained[keyOf(c.rows[0])] && (!r.Verbose || !slices.ContainsFunc(c.rows, func(g *group) bool { return !r.explained[keyOf(g)] }))
		first := slices.IndexFunc(changes, func(earlier *change) bool {
			return c.Remedy != "" && earlier.Remedy == c.Remedy && earlier.lead().Cause == c.lead().Cause && earlier.Saves()
		})
		if first >= 0 && len(changes) >= inFull && !c.above && !r.Verbose && !c.Leak && !slices.ContainsFunc(c.sites, hasRule) {
			c.like = changes[first]
		}
		if !c.Saves() {
			idle++
			c.skipped = idle > inFull && !r.Verbose
		}
		changes = append(changes, c)
	}
	return changes
}

// plan writes a table of the changes that would save most, if that tells more than
// their sites do, and then explains them.
func (r *report) plan(w *result.Workload) {
	actions, rest := w.Actions(r.Order.weight, r.Top)
	changes := r.changes(w, actions)
	var rows []*group
	for _, c := range changes {
		rows = append(rows, c.rows...)
	}
	tabled := len(changes) > inFull || len(rows) > len(changes)
	if tabled {
		r.planTable(w, changes)
		r.more(w, rest)
	}
	lines := r.table(w, rows)
	for i, c := range changes {
		own := lines[:len(c.rows)]
		switch lines = lines[len(c.rows):]; {
		case c.above && !tabled:
			r.line(own[0], r.paint(dim, "  see above"))
			r.life(w, c.group, true)
		case !c.above && c.like == nil && !c.skipped:
			r.change(w, c, own, i < inFull || c.Leak)
			for _, g := range c.rows {
				r.explained[keyOf(g)] = true
			}
		}
	}
	if !tabled {
		r.more(w, rest)
	}
}

func (r *report) planTable(w *result.Workload, changes []*change) {
	hint := " (-v explains every site)"
	if r.Verbose {
		hint = ""
	}
	r.line("  ", r.paint(bold, "Plan"), r.paint(dim, ", with the most that each change can save"+hint+":"))
	cells := make([][]cell, len(changes))
	for i, c := range changes {
		if c.Saves() {
			c.number = fmt.Sprint(i+1, ".")
		}
		share, where := c.Share, r.where(c.lead().Place)
		if r.Order.Name == bytesOrder || w.Lacks(result.Counts) {
			share = c.BytesShare
		}
		if len(c.rows) > 1 {
			where += fmt.Sprintf(" +%d", len(c.rows)-1)
		}
		cells[i] = []cell{
			{c.number, bold, true}, {allocs(w, c.AllocsPerOp), bold, true}, {size(w, c.BytesPerOp), plain, true}, {phrase.Percent(share), dim, true},
			{clip(phrase.Action(c.Action, c.lead()), 40), plain, false}, {where, cyan, false},
		}
		if c.above {
			cells[i] = append(cells[i], cell{"see above", dim, false})
		} else if c.like != nil {
			cells[i] = append(cells[i], cell{"like " + strings.TrimSuffix(c.like.number, "."), dim, false})
		}
	}
	for i, line := range r.align(cells, 5) {
		r.line(r.cpuColumn(w, changes[i].group), line)
	}
}

// more sums up the actions that are not shown.
func (r *report) more(w *result.Workload, rest []*result.Action) {
	var sum result.Rate
	for _, a := range rest {
		sum.AllocsPerOp, sum.BytesPerOp = sum.AllocsPerOp+a.AllocsPerOp, sum.BytesPerOp+a.BytesPerOp
	}
	r.andMore(w, len(rest), sum)
}

// change explains a change by its largest site, or with -v by each. lines are its rows.
func (r *report) change(w *result.Workload, c *change, lines []string, full bool) {
	const indent = "    "
	r.space()
	defer r.space()
	start, under := "", ""
	if c.number != "" {
		start, under = pad(c.number, 4)+r.paint(bold, c.number), indent
	}
	if r.Verbose {
		for i, g := range c.rows {
			r.space()
			r.line(start, lines[i])
			r.explain(w, g, &g.lead().Explanation)
		}
		return
	}
	x := r.once(c.rows[0].lead())
	everywhere := !slices.ContainsFunc(c.sites, func(s *result.Site) bool { return s.Rule == "" })
	if !everywhere {
		x.Rule = ""
	}
	row := func(i int) {
		promise := ""
		if !everywhere && c.rows[i].lead().Rule != "" {
			promise = "  " + phrase.Promise
		}
		r.line(start, lines[i], r.paint(green, promise))
		start = under
	}
	others := func() {
		shown := len(lines)
		if r.Top != 0 && shown > mostSites+1 {
			shown = mostSites
		}
		for i := 1; i < shown; i++ {
			row(i)
		}
		if shown < len(lines) {
			r.line(under, "  ", r.paint(dim, "and "+phrase.Count(len(lines)-shown, "more site")))
		}
	}
	row(0)
	if !full {
		others()
		r.prose(indent, plain, "", plain, x.Reason+branchWords(x.Branch)+otherWayWords(x))
		r.life(w, c.rows[0], false)
		r.advice(indent, x, false)
		return
	}
	r.explain(w, c.rows[0], x)
	if len(lines) > 1 {
		r.line(indent, "The same change is for:")
		others()
	}
}

func otherWayWords(x *result.Explanation) string {
	if len(x.OtherWays) == 0 {
		return ""
	}
	return " It has " + phrase.Count(len(x.OtherWays), "more way") + " to the heap."
}

// explain writes all that is known of a group's sites.
func (r *report) explain(w *result.Workload, g *group, x *result.Explanation) {
	r.explanation("    ", g.lead().Place, x, r.Verbose, func() { r.life(w, g, false); r.facts(g); r.siteCost(w, g) })
}

// once returns a site's explanation, with a reference in place of what was said of an earlier site.
func (r *report) once(s *result.Site) *result.Explanation {
	x := s.Explanation
	shorten := func(text, reference string) string {
		first, said := r.said[text]
		if !said {
			r.said[text] = s.Place
		} else if reference = fmt.Sprintf(reference, r.where(first)); len(reference) < len(text) && first.File != "" {
			return reference
		}
		return text
	}
	x.Reason, x.Advice, x.Notes = shorten(x.Reason, "The reason is as at %s."), shorten(x.Advice, "As at %s."), slices.Clone(x.Notes)
	for i, note := range x.Notes {
		x.Notes[i] = shorten(note, "As at %s.")
	}
	return &x
}
