package text

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/unheap/unheap/internal/result"
)

// A mark is a span to underline, with a few words beside it. A quiet mark only
// shows its line.
type mark struct {
	result.Place
	label string
	style style
	quiet bool
}

// excerpt shows the marks' lines in order. A line of another file than home
// comes under that file's name.
func (p *printer) excerpt(indent string, home result.Place, marks []mark) {
	gutter := 0
	for _, m := range marks {
		gutter = max(gutter, len(strconv.Itoa(m.Line)))
	}
	for len(marks) > 0 {
		first := marks[0]
		var onLine []mark
		marks = slices.DeleteFunc(slices.Clone(marks), func(m mark) bool {
			if m.SameLine(first.Place) {
				onLine = append(onLine, m)
			}
			return m.SameLine(first.Place)
		})
		text, kept := p.code.Line(first.Place)
		if first.File != home.File || first.Module != home.Module || !kept && first.Line != home.Line {
			p.line(indent, strings.Repeat(" ", gutter), p.paint(dim, " ┌ "), p.paint(cyan, p.where(first.Place)))
			home = first.Place
		}
		if kept {
			p.markedLine(indent, gutter, text, onLine)
		}
	}
}

func (p *printer) markedLine(indent string, gutter int, text string, marks []mark) {
	number := strconv.Itoa(marks[0].Line)
	text = strings.TrimRight(text, " \t\r")
	from, to := len(text)-len(strings.TrimLeft(text, " \t")), len(text)
	// Keep the first mark of a long line in view.
	lead, trail, room := "", "", p.Width-len(indent)-gutter-3
	if start := min(marks[0].Column-1, to); start-from > room*2/3 && to-from > room {
		from, lead = runeStart(text, start-room/3), "…"
	}
	if to-from > room {
		to, trail = runeStart(text, from+room-2), "…"
	}
	p.line(indent, pad(number, gutter), p.paint(dim, number+" │ "), p.paint(plain, lead+text[from:to]+trail))

	marks = slices.DeleteFunc(marks, func(m mark) bool { return m.quiet && m.label == "" || m.Column < 1 })
	for i, m := range marks {
		sameSpan := func(other mark) bool { return other.Place == m.Place }
		if slices.ContainsFunc(marks[:i], sameSpan) {
			continue
		}
		for _, other := range marks[i+1:] {
			if sameSpan(other) {
				m.label = cmp.Or(other.label, m.label)
			}
		}
		start, end := runeStart(text, min(max(m.Column-1, from), to)), to
		if m.EndLine == m.Line {
			end = runeStart(text, min(max(m.EndColumn-1, start), to))
		}
		stroke := "^"
		if m.quiet {
			stroke = "-"
		}
		before := strings.Repeat(" ", columns(lead+Printable(text[from:max(start, from)])))
		under := strings.Repeat(stroke, max(columns(Printable(text[start:end])), 1))
		p.line(indent, strings.Repeat(" ", gutter), p.paint(dim, " │ "), before, p.paint(m.style, strings.TrimSpace(under+" "+m.label)))
	}
}

// runeStart moves an offset back to the start of its character.
func runeStart(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
