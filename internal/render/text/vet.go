package text

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// Vet writes the report of unheap vet.
func Vet(w io.Writer, v *result.Vet, term Terminal) error {
	p := newPrinter(w, term, &v.Code)
	for _, h := range v.Findings {
		p.line(p.paint(cyan, p.where(h.Place)), ": ", p.paint(bold, h.Message), "  ", p.paint(yellow, h.Kind))
		p.hazardPath(h)
		p.line("  ", p.paint(green, phrase.Capital(h.Advice)+"."))
		p.space()
	}
	if checked := phrase.Count(len(v.Packages), "package"); len(v.Findings) > 0 {
		p.line(phrase.Count(len(v.Findings), "finding"), " in ", checked, ".")
	} else if len(v.Packages) > 0 {
		p.line("No findings in ", checked, ".")
	}
	return p.flush()
}

// hazardPath writes the steps in the order in which they happen, which is not
// always that of their lines.
func (p *printer) hazardPath(h result.Hazard) {
	gutter := 0
	for _, step := range h.Path {
		gutter = max(gutter, len(strconv.Itoa(step.Line)))
	}
	var last result.Place
	for _, step := range h.Path {
		line, _ := p.code.Line(step.Place)
		shown := strings.TrimLeft(line, " \t")
		if !step.SameLine(last) {
			p.line("  ", p.paint(dim, fmt.Sprintf("%*d │ ", gutter, step.Line)), p.paint(plain, shown))
		}
		last = step.Place
		indent := len(line) - len(shown)
		start, end := min(max(step.Column-1, indent), len(line)), len(line)
		if step.EndLine == step.Line {
			end = min(max(step.EndColumn-1, start), end)
		}
		s := yellow
		if step.Place == h.Place {
			s = red
		}
		marks := strings.Repeat("^", max(columns(line[start:end]), 1))
		p.line("  ", p.paint(dim, pad("", gutter)+" │ "), pad("", columns(line[indent:start])), p.paint(s, marks+" "+step.Text))
	}
}
