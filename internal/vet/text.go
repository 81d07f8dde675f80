package vet

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/render/text"
	"github.com/unheap/unheap/internal/result"
)

// Text writes the report for a terminal.
func (d *Document) Text(w io.Writer, term text.Terminal) error {
	var out strings.Builder
	for _, f := range d.Findings {
		out.WriteString(f.Text(&d.Code, term) + "\n")
	}
	if checked := phrase.Count(len(d.Packages), "package"); len(d.Findings) > 0 {
		fmt.Fprintf(&out, "%s in %s.\n", phrase.Count(len(d.Findings), "finding"), checked)
	} else if len(d.Packages) > 0 {
		fmt.Fprintf(&out, "No findings in %s.\n", checked)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Text returns the finding for a terminal: the fault, each step that leads to
// it, and the safe form. code holds its lines.
func (f *Finding) Text(code *result.Code, term text.Terminal) string {
	const bold, dim, red, green, yellow, cyan = "1", "2", "1;31", "32", "33", "36"
	paint := func(style, s string) string {
		if s = text.Printable(s); term.Color {
			return "\x1b[" + style + "m" + s + "\x1b[0m"
		}
		return s
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s  %s\n", paint(cyan, f.In(code.Path(f.Place, term.Dir))), paint(bold, f.Message), paint(yellow, f.Kind))
	gutter := 0
	for _, step := range f.Path {
		gutter = max(gutter, len(strconv.Itoa(step.Line)))
	}
	var last result.Place
	for _, step := range f.Path {
		line, _ := code.Line(step.Place)
		shown := strings.TrimLeft(line, " \t")
		if !step.SameLine(last) {
			fmt.Fprintf(&out, "  %s%s\n", paint(dim, fmt.Sprintf("%*d │ ", gutter, step.Line)), text.Printable(shown))
		}
		last = step.Place
		indent := len(line) - len(shown)
		start, end := min(max(step.Column-1, indent), len(line)), len(line)
		if step.EndLine == step.Line {
			end = min(max(step.EndColumn-1, start), end)
		}
		style := yellow
		if step.Place == f.Place {
			style = red
		}
		marks := strings.Repeat("^", max(utf8.RuneCountInString(line[start:end]), 1))
		fmt.Fprintf(&out, "  %s%*s%s\n", paint(dim, fmt.Sprintf("%*s │ ", gutter, "")),
			utf8.RuneCountInString(line[indent:start]), "", paint(style, marks+" "+step.Text))
	}
	fmt.Fprintf(&out, "  %s\n", paint(green, phrase.Capital(f.Advice)+"."))
	return out.String()
}
