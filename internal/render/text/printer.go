// Package text writes documents for a terminal: a source excerpt, the marked
// span, the reason in a sentence, then what to do.
package text

import (
	"bufio"
	"cmp"
	"io"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// A Terminal says how to write for the place that the text goes to.
type Terminal struct {
	Color bool
	// Width is the number of columns, or 0 for the usual one.
	Width int
	// Dir is the folder that paths should open from.
	Dir string
}

// A style is the parameters of an ANSI escape sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "33"
	blue   style = "34"
	cyan   style = "36"
)

// A printer writes one document. An error in writing shows at flush.
type printer struct {
	Terminal
	out  *bufio.Writer
	code *result.Code
	// spaced is set if the last line was empty, or there is none yet.
	spaced bool
}

func newPrinter(w io.Writer, term Terminal, code *result.Code) *printer {
	const usual, least = 100, 60
	term.Width = max(min(cmp.Or(term.Width, usual), usual), least)
	return &printer{Terminal: term, out: bufio.NewWriter(w), code: code, spaced: true}
}

func (p *printer) flush() error { return p.out.Flush() }

// paint styles text, after making it safe to show. Everything that comes from
// the user's code or a saved file must pass through here.
func (p *printer) paint(s style, text string) string {
	text = Printable(text)
	if !p.Color || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Printable replaces the characters that would drive a terminal, or reorder its text.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case r == '\uFEFF':
			return -1
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// line writes painted parts as one line.
func (p *printer) line(parts ...string) {
	text := strings.TrimRight(strings.Join(parts, ""), " ")
	_, _ = p.out.WriteString(text + "\n") // see flush
	p.spaced = text == ""
}

// space ends a paragraph.
func (p *printer) space() {
	if !p.spaced {
		p.line()
	}
}

// prose wraps text below an indent. The lead, if any, starts the first line.
func (p *printer) prose(indent string, leadStyle style, lead string, bodyStyle style, text string) {
	if lead == "" {
		p.wrap(indent, len(indent), indent, bodyStyle, text)
		return
	}
	p.wrap(indent+p.paint(leadStyle, lead)+" ", len(indent)+columns(lead)+1, indent, bodyStyle, text)
}

// hanging wraps text after a painted start that is as wide as the indent.
func (p *printer) hanging(start, indent, text string) {
	p.wrap(start, len(indent), indent, plain, text)
}

func (p *printer) wrap(start string, used int, indent string, s style, text string) {
	var words []string
	for word := range strings.FieldsSeq(text) {
		if used += columns(word) + 1; used > p.Width+1 && len(words) > 0 {
			p.line(start, p.paint(s, strings.Join(words, " ")))
			start, used, words = indent, len(indent)+columns(word)+1, nil
		}
		words = append(words, word)
	}
	if len(words) > 0 {
		p.line(start, p.paint(s, strings.Join(words, " ")))
	}
}

// block writes text line by line, as it is.
func (p *printer) block(indent string, s style, text string) {
	for line := range strings.Lines(text) {
		p.line(indent, p.paint(s, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
}

// output writes what the user's code printed. The bar keeps a line from reading
// as a command to a CI runner.
func (p *printer) output(text string) { p.block("  │ ", plain, text) }

// where returns a place as a terminal or an editor can open it.
func (p *printer) where(place result.Place) string {
	if place.File == "" {
		return "(outside your code)"
	}
	return place.In(p.code.Path(place, p.Dir))
}

// columns returns how wide text is on a terminal.
func columns(text string) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r), r == '\uFEFF':
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// pad returns the spaces that make text n columns wide.
func pad(text string, n int) string { return strings.Repeat(" ", max(n-columns(text), 0)) }

// clip shortens text to about n columns.
func clip(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return text
}

func percent(part, whole int64) string { return phrase.Percent(float64(part) / float64(max(whole, 1))) }
