package text

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// LifeGrouping is the name of the grouping that needs lives.
const LifeGrouping = "life"

var lifeLabels = map[result.LifeKind]string{result.LifeScratch: "scratch (temporary)", result.LifeOp: "op (temporary)"}

func lifeKey(s *result.Site) groupKey {
	if s.Life == nil {
		return groupKey{name: "unknown"}
	}
	return groupKey{name: cmp.Or(lifeLabels[s.Life.Kind], string(s.Life.Kind))}
}

// splitByLife divides each site into one for each of its kinds, by their shares.
func splitByLife(sites []*result.Site) (parts []*result.Site) {
	for _, s := range sites {
		if s.Life == nil {
			parts = append(parts, s)
			continue
		}
		for _, kind := range result.LifeKinds {
			part, share := *s, *s.Life.Shares.Of(kind)
			part.Life = &result.Life{Kind: kind}
			part.Count, part.Bytes = int64(math.Round(share*float64(s.Count))), int64(math.Round(*s.Life.OfBytes().Of(kind)*float64(s.Bytes)))
			if c := s.Cost; c != nil {
				part.Cost = &result.SiteCost{AllocCPUShare: share * c.AllocCPUShare, AllocNsPerOp: share * c.AllocNsPerOp, GCCPUShareEstimate: share * c.GCCPUShareEstimate}
			}
			if part.Count > 0 {
				parts = append(parts, &part)
			}
		}
	}
	return parts
}

// lives writes what becomes of a workload's allocations as a whole, and what piles up.
func (r *report) lives(w *result.Workload) {
	if w.Lives == nil {
		return
	}
	if !w.Lives.Measured() {
		if r.allMissing == "" {
			r.prose("  ", yellow, "Lives are missing:", plain, w.Lives.Missing+".")
		}
		return
	}
	r.prose("  ", plain, "", bold, phrase.Lives(w))
	if retained := phrase.Retained(w); retained != "" {
		r.space()
		r.prose("  ", red, "Leak, unless the program means it:", bold, retained)
		r.growing(w)
	}
	for _, g := range w.Lives.Goroutines {
		r.space()
		r.prose("  ", red, "Leak:", bold, phrase.Goroutines(w, g))
		r.line("    started in ", r.frame(g.StartedAt))
		r.line("    waiting in ", r.frame(g.WaitsAt), "  ", r.paint(plain, g.State))
	}
	if w.Lives.AtPeak != nil {
		r.alive(w)
	}
}

func (r *report) frame(f result.Frame) string {
	return r.paint(plain, cmp.Or(result.ShortName(f.Function), "the runtime")) + "  " + r.paint(cyan, r.where(f.Place()))
}

// A holding is a row about live memory.
type holding struct {
	*group
	figures []string
	holders []result.Holder
	weight  float64
}

// holdings makes a row of each group of the sites that pass a test, the weightiest first.
func holdings(w *result.Workload, test func(*result.Life) bool, row func(*result.Life) holding) (rows []holding) {
	sites := slices.DeleteFunc(slices.Clone(w.Sites), func(s *result.Site) bool { return s.Life == nil || !test(s.Life) })
	for _, g := range groupSites(sites, Groupings[0], Orders[0]) {
		h := row(result.LifeOfAll(g.sites))
		h.group = g
		rows = append(rows, h)
	}
	slices.SortStableFunc(rows, func(a, b holding) int { return cmp.Compare(b.weight, a.weight) })
	return rows
}

// growing lists every site that grows, whatever its rank and whether or not it is steady.
func (r *report) growing(w *result.Workload) {
	r.holdings(holdings(w, (*result.Life).Grows, func(l *result.Life) holding {
		if w.Kind.HasOps() {
			return holding{figures: []string{phrase.Size(l.RetainedBytesPerOp) + "/op"}, holders: l.Holders, weight: l.RetainedBytesPerOp}
		}
		return programHolding(w, l)
	}))
}

func programHolding(w *result.Workload, l *result.Life) holding {
	peak, end := cmp.Or(l.AtPeak, new(result.Alive)), cmp.Or(l.AtEnd, new(result.Alive))
	h := holding{figures: []string{result.Size(peak.Bytes) + " at the peak"}, holders: end.Holders, weight: float64(max(peak.Bytes, end.Bytes))}
	if w.Lives.AtEnd != nil {
		h.figures = append(h.figures, result.Size(end.Bytes)+" at the end")
	}
	if end.Bytes < peak.Bytes/2 {
		h.holders = peak.Holders
	}
	if len(h.holders) == 0 {
		h.holders = l.Holders
	}
	return h
}

// alive writes what a program had alive at its peak and its end.
func (r *report) alive(w *result.Workload) {
	amount := func(a *result.Alive) string {
		return result.Size(a.Bytes) + " in " + phrase.Count(int(a.Objects), "object")
	}
	text := "at least " + amount(w.Lives.AtPeak) + " at the peak; the end was not seen"
	if end := w.Lives.AtEnd; end != nil {
		text = "at least " + amount(w.Lives.AtPeak) + " at the peak, " + amount(end) + " at the end"
	}
	rows := holdings(w, func(l *result.Life) bool { return !l.Grows() && (l.AtPeak != nil || l.AtEnd != nil) }, func(l *result.Life) holding { return programHolding(w, l) })
	shown := rows
	if r.Top > 0 {
		negligible := float64(w.Lives.AtPeak.Bytes) / 100
		shown = slices.DeleteFunc(slices.Clone(rows[:min(len(rows), r.Top)]), func(h holding) bool { return h.weight < negligible })
	}
	if phrase.Retained(w) != "" && len(shown) > 0 {
		text += ". Besides what grows:"
	}
	r.space()
	r.prose("  ", bold, "Alive:", plain, text)
	r.holdings(shown)
	if more := len(rows) - len(shown); more > 0 && len(shown) > 0 {
		r.line("    ", r.paint(dim, fmt.Sprintf("and %d more (-top 0 shows all)", more)))
	}
}

// holdings writes the rows, each above its holder.
func (r *report) holdings(rows []holding) {
	cells := make([][]cell, len(rows))
	for i, h := range rows {
		for _, figure := range h.figures {
			cells[i] = append(cells[i], cell{figure, plain, true})
		}
		cells[i] = append(cells[i], cell{h.types(), plain, false}, cell{r.where(h.lead().Place), cyan, false})
	}
	for i, line := range r.align(cells, 4) {
		r.line("  ", line)
		holders := rows[i].holders
		if !r.Verbose || len(holders) < 2 {
			r.prose("        ", plain, "", plain, phrase.HeldBy(holders))
			continue
		}
		for _, h := range holders {
			r.prose("        ", plain, "", plain, result.Size(h.Bytes)+" held by "+h.String())
		}
	}
}

// life writes a group's line. Under a row that refers to an earlier one, it does so only if that said otherwise.
func (r *report) life(w *result.Workload, g *group, seeAbove bool) {
	text, lead := phrase.Life(w, g.sites), dim
	if seeAbove && r.lifeSaid[g.key] == text {
		return
	}
	r.lifeSaid[g.key] = text
	if slices.ContainsFunc(g.sites, func(s *result.Site) bool { return s.Life.Grows() }) {
		lead = red
	}
	r.prose("    ", lead, "Life:", plain, text)
}
