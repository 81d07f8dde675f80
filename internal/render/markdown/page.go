// Package markdown writes documents as GitHub's Markdown, small enough for a
// comment on a pull request.
package markdown

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// GitHub refuses a comment of more than 65,536 characters.
const (
	mostBytes    = 60_000
	mostRows     = 50
	mostFindings = 15
	mostLines    = 30  // of a test's or the compiler's output
	mostRunes    = 300 // of one line of users' text
)

// A page collects whole blocks, for as long as they fit.
type page struct {
	blocks []string
	size   int
	cut    bool
}

func (p *page) add(block string) {
	if p.size+len(block) > mostBytes {
		p.cut = true
	} else if block != "" {
		p.blocks, p.size = append(p.blocks, block), p.size+len(block)+2
	}
}

func (p *page) write(w io.Writer) error {
	if p.cut {
		p.blocks = append(p.blocks, "Parts are left out to fit a comment. The `.json` and `.html` forms hold everything.")
	}
	_, err := io.WriteString(w, strings.Join(p.blocks, "\n\n")+"\n")
	return err
}

// table returns a table of cells that are Markdown already.
func table(head []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	lines := []string{"| " + strings.Join(head, " | ") + " |", strings.Repeat("|---", len(head)) + "|"}
	for _, row := range rows[:min(len(rows), mostRows)] {
		line := "|"
		for _, cell := range row {
			line += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
		}
		lines = append(lines, line)
	}
	if more := len(rows) - mostRows; more > 0 {
		lines = append(lines, "", "And "+phrase.Count(more, "more row")+".")
	}
	return strings.Join(lines, "\n")
}

func folded(summary, block string) string {
	if block == "" {
		return ""
	}
	return "<details><summary>" + summary + "</summary>\n\n" + block + "\n\n</details>"
}

func (p *page) messages(m result.Messages) {
	for _, problem := range m.Problems {
		p.add("**Problem** in " + code(problem.Package) + ":\n\n" + fenced("text", problem.Error))
	}
	for _, text := range m.Warnings {
		p.add("**Warning:** " + prose(text))
	}
}

func (p *page) findings(report *finding.Report) {
	for _, f := range report.Findings[:min(len(report.Findings), mostFindings)] {
		p.add(findingBlock(report.Code, f))
	}
	if more := len(report.Findings) - mostFindings; more > 0 {
		p.add("And " + phrase.Count(more, "more finding") + ".")
	}
}

func findingBlock(c *result.Code, f *finding.Finding) string {
	parts := []string{"#### " + plain(f.Title)}
	if f.Place.File == "" && f.Site == nil {
		return parts[0] + "\n\n" + fenced("text", f.Text)
	}
	where := place(c, f.Place)
	if len(f.Seen) > 0 {
		where += " " + plain(result.Some(f.Seen))
	}
	parts = append(parts, where)
	if line, ok := c.Line(f.Place); ok {
		parts = append(parts, fenced("go", strings.TrimSpace(line)))
	}
	if f.Site != nil {
		parts = append(parts, prose(f.Site.Reason+" "+f.Life+" "+f.Site.Advice))
	} else {
		parts = append(parts, prose(f.Text))
	}
	for _, step := range f.Related {
		parts = append(parts, "- "+place(c, step.Place)+" "+prose(step.Text))
	}
	return strings.Join(parts, "\n\n")
}

func place(c *result.Code, p result.Place) string {
	if p.File == "" {
		return "outside your code"
	}
	path, _ := finding.Path(c, p)
	p.Column = 0
	return code(p.In(path))
}

var (
	backticks = regexp.MustCompile("`+")
	quoted    = regexp.MustCompile("`[^`]+`")
	// active matches what Markdown, HTML or GitHub's own links would act on. A
	// pipe needs a table, where table escapes it.
	active = regexp.MustCompile("[\\\\`*_\\[\\]<>&~$]|://|www\\.|^[-+=#]|^\\d+[.)] ")
	// mention matches what notifies a person or links an issue, even if escaped.
	mention = regexp.MustCompile(`([@#])(\w)`)
)

func short(line string) string {
	if runes := []rune(line); len(runes) > mostRunes {
		return string(runes[:mostRunes]) + "…"
	}
	return line
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// fence returns a run of backticks that text does not have.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func code(text string) string {
	if text = short(oneLine(text)); text == "" {
		return ""
	}
	f := fence(text, 1)
	if len(f) > 1 {
		text = " " + text + " "
	}
	return f + text + f
}

func fenced(language, text string) string {
	lines := strings.Split(text, "\n")
	if more := len(lines) - mostLines; more > 0 {
		lines = append(lines[:mostLines], fmt.Sprintf("(%d more lines)", more))
	}
	for i, line := range lines {
		lines[i] = short(line)
	}
	f := fence(text, 3)
	return f + language + "\n" + strings.Join(lines, "\n") + "\n" + f
}

func plain(text string) string { return escape(oneLine(text)) }

func escape(text string) string {
	text = active.ReplaceAllStringFunc(text, func(match string) string {
		at := strings.IndexFunc(match, func(c rune) bool { return c != 'w' && (c < '0' || c > '9') })
		return match[:at] + `\` + match[at:]
	})
	return mention.ReplaceAllString(text, "$1&#8203;$2")
}

// prose is plain for unheap's own sentences, which put commands in backticks.
func prose(text string) string {
	text = oneLine(text)
	var out strings.Builder
	done := 0
	for _, span := range quoted.FindAllStringIndex(text, -1) {
		// A span that touches another backtick would open a longer one.
		if strings.HasSuffix(text[:span[0]], "`") || strings.HasPrefix(text[span[1]:], "`") {
			continue
		}
		out.WriteString(escape(text[done:span[0]]) + text[span[0]:span[1]])
		done = span[1]
	}
	return out.String() + escape(text[done:])
}
