package markdown

import (
	"io"
	"strings"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// Same writes a comparison of behaviour.
func Same(w io.Writer, b *result.Behaviour) error {
	p := new(page)
	p.add("### unheap same")
	p.add("**" + prose(phrase.Behaviour(b)) + "**")
	p.add("Compared " + result.WorkingTree + " with " + plain(b.Base) + ", using " + toolchain(b.Header) + ".")
	p.messages(b.Messages)
	p.behaviour(b)
	return p.write(w)
}

func (p *page) behaviour(b *result.Behaviour) {
	var rows [][]string
	for _, f := range b.Functions {
		if !f.Changed && f.Outcome == result.Alike {
			continue
		}
		notes := phrase.Notes(f, func(at result.Place) string { return at.In(at.File) })
		rows = append(rows, []string{code(phrase.Function(f.Function)), plain(string(f.Outcome)), plain(strings.Join(notes, "; "))})
	}
	p.add(table([]string{"Function", "Behaviour", "Tried"}, rows))
	differences := b.Differences()
	for _, d := range differences[:min(len(differences), mostFindings)] {
		before, after := phrase.Outcomes(d)
		p.add("#### " + code(phrase.Function(d.Entry)) + ": " + plain(phrase.Difference(d)) + "\n\n" + fenced("go", d.Input) +
			"\n\n- Before: " + code(before) + "\n- After: " + code(after) + "\n- Likely cause: " + place(&b.Code, d.Blame))
		if f := fence(d.Test, 3); d.Test != "" { // a test that is cut short is of no use
			p.add(folded("A test that passes before, and fails after", f+"go\n"+d.Test+f))
		}
	}
	for _, note := range b.Notes {
		p.add("Note: " + prose(note))
	}
}
