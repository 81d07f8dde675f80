package text

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// Same writes the report of unheap same. Its last line is the verdict.
func Same(w io.Writer, b *result.Behaviour, term Terminal, verbose bool) error {
	p := newPrinter(w, term, &b.Code)
	p.line(p.paint(dim, b.Base+" → "+result.WorkingTree))
	p.behaviour(b, verbose)
	s := green
	if len(b.Differences()) > 0 || !b.Complete() {
		s = red
	} else if b.Count(result.Undecided) > 0 {
		s = yellow
	}
	p.line(p.paint(s, phrase.Behaviour(b)))
	return p.flush()
}

// behaviour writes the functions that were compared, and then each difference.
func (p *printer) behaviour(b *result.Behaviour, verbose bool) {
	const mostUnreached, mostTests = 5, 5
	defer func(code *result.Code) { p.code = code }(p.code)
	p.code = &b.Code
	styles := map[result.Agreement]style{result.Alike: green, result.Differs: red, result.Undecided: yellow}
	callers := map[string][]string{} // the undecided ones that have not changed, by reason
	for _, f := range b.Functions {
		if !f.Changed && !verbose && f.Outcome != result.Differs && (f.Outcome == result.Undecided || len(f.Remarks) == 0 || f.ReachedStatements == 0) {
			if f.Outcome == result.Undecided && f.ReachedStatements > 0 {
				callers[f.Reason] = append(callers[f.Reason], phrase.Function(f.Function))
			}
			continue
		}
		word := string(f.Outcome)
		p.line(p.paint(styles[f.Outcome], word), pad(word, 10), p.paint(bold, phrase.Function(f.Function)), "  ", p.paint(dim, phrase.Tried(f)))
		if f.Reason != "" {
			p.prose("  ", plain, "", plain, phrase.Capital(f.Reason)+".")
		}
		for _, remark := range f.Remarks {
			p.prose("  ", dim, "Remark:", plain, remark+".")
		}
		for i, at := range f.Unreached {
			if f.Outcome == result.Differs || f.ReachedStatements == 0 && !verbose {
				break
			}
			if i == mostUnreached && !verbose {
				p.line("  ", p.paint(dim, fmt.Sprintf("and %d more (-v shows all)", len(f.Unreached)-i)))
				break
			}
			line, _ := b.Line(at)
			p.line("  ", p.paint(yellow, "not reached"), " ", p.paint(cyan, p.where(at)), "  ", p.paint(plain, clip(strings.TrimSpace(line), 60)))
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(callers)) {
		p.line(p.paint(yellow, string(result.Undecided)), " ", p.paint(bold, result.Some(callers[reason])), "  ", p.paint(dim, "unchanged, but calling what has changed"))
		p.prose("  ", plain, "", plain, phrase.Capital(reason)+".")
	}
	for i, d := range b.Differences() {
		p.space()
		p.difference(d, i < mostTests || verbose)
	}
	p.space()
	for _, note := range b.Notes {
		p.line(p.paint(dim, "Note: "), p.paint(plain, note+"."))
	}
}

func (p *printer) difference(d *result.Difference, withTest bool) {
	p.line(p.paint(red, "DIFFERS"), " ", p.paint(bold, phrase.Function(d.Entry)+": "+phrase.Difference(d)), "  ", p.paint(yellow, d.Kind))
	p.block("    ", plain, d.Input)
	before, after := phrase.Outcomes(d)
	p.line("  ", p.paint(dim, "before: "), p.paint(plain, clip(before, 400)))
	p.line("  ", p.paint(dim, "after:  "), p.paint(plain, clip(after, 400)))
	line, _ := p.code.Line(d.Blame)
	p.line("  ", p.paint(dim, "likely: "), p.paint(cyan, p.where(d.Blame)), "  ", p.paint(plain, clip(strings.TrimSpace(line), 80)))
	switch {
	case d.Test == "":
	case withTest:
		p.line("  ", p.paint(dim, "This test passes before, and fails after:"))
		p.space()
		p.block("    ", plain, d.Test)
	default:
		p.line("  ", p.paint(dim, "-v shows its test."))
	}
}
