package lsp

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// inlayHints puts figures at the ends of lines: a site's, a workload's at its function,
// and those of a function that has lost a site, which has no line left to say so.
func (s *server) inlayHints(p documentParams) []inlayHint {
	path, v, hints := p.TextDocument.URI.path(), s.newView(), []inlayHint{}
	if path == "" || len(s.runs) == 0 {
		return hints
	}
	now := v.buffer(path)
	show := func(line int, label string) {
		if label != "" && (p.Range == nil || p.Range.hasLine(line)) {
			hints = append(hints, inlayHint{now.endOf(line), label, true})
		}
	}
	spots := v.spots(path)
	for i, spot := range spots {
		line, u := spot.Start.Line, spot.uses[0]
		label := u.figures()
		if i > 0 && spots[i-1].Start.Line == line || i+1 < len(spots) && spots[i+1].Start.Line == line {
			label = brief(u.site().Expr) + ": " + label
		}
		if u.run.measurement < s.measurements-1 {
			label += " · earlier, in " + u.run.name()
		}
		show(line, label)
	}
	runs, lost := s.sortedRuns(), s.lostSites(path)
	if len(lost) > 0 || isTestFile(path) {
		for _, d := range declarations(now.text) {
			if d.isWorkload(path) {
				show(d.at.Start.Line, workloadFigures(runs, filepath.Dir(path), d.name))
			} else {
				show(d.at.Start.Line, lost[d.name])
			}
		}
	}
	slices.SortStableFunc(hints, func(a, b inlayHint) int { return a.Position.Line - b.Position.Line })
	return hints
}

// figures reads "3 allocs/op (was 5) · 96 B/op · scratch".
func (u *use) figures() string {
	var was *result.Rate
	if u.run.before != nil {
		was = new(u.run.before.byKey[u.site().Key])
	}
	label := figures(u.run.Workload, u.Rate, was)
	if life := result.LifeOfAll(u.sites); life.Grows() {
		label += " · " + string(result.LifeGrowing)
	} else if life != nil {
		label += " · " + string(life.Kind)
	}
	return label
}

func figures(w *result.Workload, now result.Rate, was *result.Rate) string {
	allocs, bytes := phrase.Number(now.AllocsPerOp), phrase.Size(now.BytesPerOp)
	unit := phrase.Unit(w.Kind)
	if allocs == "1" {
		unit = "alloc" + phrase.PerOp(w.Kind)
	}
	count, size := phrase.Known(w, result.Counts, allocs)+" "+unit, phrase.Known(w, result.Bytes, bytes)+phrase.PerOp(w.Kind)
	switch {
	case w.Sampling != nil:
		count = "about " + count
	case was == nil:
	case phrase.Number(was.AllocsPerOp) != allocs:
		count += " (was " + phrase.Number(was.AllocsPerOp) + ")"
	case phrase.Size(was.BytesPerOp) != bytes:
		size += " (was " + phrase.Size(was.BytesPerOp) + ")"
	}
	return count + " · " + size
}

// workloadFigures describes the runs of a benchmark or a test, and of those below it.
func workloadFigures(all []*run, dir, name string) string {
	runs := slices.DeleteFunc(slices.Clone(all), func(r *run) bool { return r.dir != dir || r.function != name || r.Kind.IsCalls() })
	switch len(runs) {
	case 0:
		return ""
	case 1:
		var was *result.Rate
		if runs[0].before != nil {
			was = &runs[0].before.all
		}
		return figures(runs[0].Workload, runs[0].totals().all, was)
	}
	return phrase.Count(len(runs), "workload") + " measured"
}

// lostSites returns the figures of a file's functions that allocate less than in the run before, by name.
func (s *server) lostSites(path string) map[string]string {
	labels, most := map[string]string{}, map[string]float64{}
	for _, r := range s.sortedRuns() {
		if r.before == nil {
			continue
		}
		was := byDeclaration(r.before, path)
		if len(was) == 0 {
			continue
		}
		now := byDeclaration(r.totals(), path)
		for name, old := range was {
			// The figures of a site that stays are on its own line.
			if saved := old.AllocsPerOp - now[name].AllocsPerOp; saved > max(most[name], old.AllocsPerOp/100) {
				labels[name], most[name] = fmt.Sprintf("%s in %s", figures(r.Workload, now[name], &old), r.name()), saved
			}
		}
	}
	return labels
}

// byDeclaration adds closures to the functions that they are written in.
func byDeclaration(t *totals, path string) map[string]result.Rate {
	sums := map[string]result.Rate{}
	for f, rate := range t.byFunction {
		if f.path == path {
			name := closureSuffix.ReplaceAllString(f.name, "")
			sum := sums[name]
			add(&sum, rate)
			sums[name] = sum
		}
	}
	return sums
}

// brief shortens an expression to tell it from its neighbours.
func brief(expr string) string {
	const most = 20
	if runes := []rune(expr); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return expr
}
