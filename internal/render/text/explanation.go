package text

import (
	"fmt"
	"slices"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// explanation shows why the expression at site allocates and what to do. The
// facts, if any, come between the two. With verbose, every step is listed.
func (p *printer) explanation(indent string, site result.Place, x *result.Explanation, verbose bool, facts func()) {
	shown, others := x.Way, x.OtherWays
	// An operation such as a conversion is its own cause; show where it escapes.
	if x.Because == site && x.Label == "" && len(others) > 0 {
		shown, others = others[0], others[1:]
	}
	if site.File != "" {
		p.excerpt(indent, site, append([]mark{{Place: site, style: red}}, wayMarks(site, &shown)...))
	}
	p.wayWords(indent, &x.Way, verbose)
	p.otherWays(indent, others, verbose)
	if facts != nil {
		facts()
	}
	p.advice(indent, x, verbose)
}

// advice writes the notes, and what to do.
func (p *printer) advice(indent string, x *result.Explanation, verbose bool) {
	for _, note := range x.Notes {
		p.prose(indent, dim, "Note:", plain, note)
	}
	advice, lead := x.Advice, "Advice:"
	if x.Rule != "" {
		advice += " " + phrase.Promise + "."
	}
	if x.Fix != "" {
		lead = "Fix (" + string(x.Fix) + "):"
	}
	p.prose(indent, green, lead, plain, advice)
	if verbose {
		p.block(indent+"    ", dim, x.Example)
	}
}

// wayMarks picks what to show of a way: the calls that lead to the blamed
// step, its condition, and the step.
func wayMarks(site result.Place, w *result.Way) []mark {
	const mostCalls = 2
	var marks []mark
	if end := slices.IndexFunc(w.Flow, func(s result.Step) bool { return s.Place == w.Because }); end > 0 {
		for i, step := range w.Flow[:end] {
			if step.Label != "" && step.Module == site.Module && !step.SameLine(w.Flow[i+1].Place) && len(marks) < mostCalls {
				marks = append(marks, mark{Place: step.Place, label: step.Label, style: blue, quiet: true})
			}
		}
	}
	if w.Because.File != "" && (w.Because != site || w.Label != "") {
		marks = append(marks, mark{Place: w.Because, label: w.Label, style: yellow})
	}
	if b := w.Branch; b.Cold() {
		// The condition comes before the first step that it holds.
		i := slices.IndexFunc(marks, func(m mark) bool { return m.File == b.File && m.Line >= b.Line })
		heading := mark{Place: b.Place, label: "never taken here", style: blue, quiet: true}
		if b.After {
			heading.label = "always left here"
		}
		marks = slices.Insert(marks, max(i, 0), heading)
	}
	return marks
}

func (p *printer) wayWords(indent string, w *result.Way, verbose bool) {
	p.prose(indent, plain, "", plain, w.Reason+branchWords(w.Branch))
	for _, step := range w.Flow {
		if verbose {
			p.line(indent, p.paint(dim, "  → "+step.Text+"  "), p.paint(cyan, p.where(step.Place)))
		}
	}
}

func branchWords(b *result.Branch) string {
	switch {
	case b.Cold():
		return fmt.Sprintf(" This workload never took that branch (%s, line %d), and pays for it all the same.", b.Text, b.Line)
	case b != nil && b.Taken == nil:
		return fmt.Sprintf(" That step is in a branch (%s, line %d), but the allocation happens whether or not it is taken.", b.Text, b.Line)
	}
	return ""
}

// otherWays lists what else sends the value to the heap, one line for each.
func (p *printer) otherWays(indent string, ways []result.Way, verbose bool) {
	if len(ways) == 0 {
		return
	}
	p.line(indent, "It also escapes here, so closing one way saves nothing:")
	const few = 3
	for i := range ways {
		w := &ways[i]
		if !verbose && i == few && len(ways) > few+1 {
			p.line(indent, p.paint(dim, fmt.Sprintf("  and in %d more places (-v shows them)", len(ways)-few)))
			return
		}
		label := w.Label
		if w.Branch.Cold() {
			label += ", in a branch never taken"
		}
		if w.LabelLacksCause {
			label += " (" + string(w.Cause) + ")"
		}
		p.line(indent, "  ", p.paint(cyan, p.where(w.Because)), "  ", p.paint(plain, label))
		if verbose {
			p.wayWords(indent+"    ", w, true)
		}
	}
}
