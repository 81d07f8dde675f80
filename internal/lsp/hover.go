package lsp

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// mostWorkloads is how many workloads a hover gives figures for.
const mostWorkloads = 5

// hover explains the innermost expression under the cursor that allocates. At the end
// of a line, where the hint is, it explains the line's first.
func (s *server) hover(p documentParams) *hover {
	path, v := p.TextDocument.URI.path(), s.newView()
	var found *spot
	for _, spot := range v.spots(path) {
		// A literal or a closure may fill pages, which have their own things to say.
		if spot.Start.Line != p.Position.Line {
			continue
		}
		under := !p.Position.before(spot.Start) && p.Position.before(spot.End)
		if under || found == nil && !p.Position.before(v.buffer(path).endOf(p.Position.Line)) {
			found = spot
		}
	}
	if found == nil {
		return nil
	}
	return &hover{markup{"markdown", v.explain(found)}, found.span}
}

func (v *view) explain(spot *spot) string {
	u := spot.uses[0]
	site := u.site()
	paragraphs := []string{fmt.Sprintf("**%s** (%s)", plain(site.Type), plain(string(site.Cause)))}
	var list []string
	for _, other := range spot.uses[:min(len(spot.uses), mostWorkloads)] {
		list = append(list, "- "+plain(other.figures()+" in "+other.run.name()))
	}
	if more := len(spot.uses) - mostWorkloads; more > 0 {
		list = append(list, "- and in "+phrase.Count(more, "more workload"))
	}
	paragraphs = append(paragraphs, strings.Join(list, "\n"), plain(site.Reason))
	var steps []string
	for i, step := range site.Flow {
		steps = append(steps, fmt.Sprintf("%d. %s %s", i+1, plain(step.Text), v.link(u.run.source, step.Place)))
	}
	if len(steps) > 0 {
		paragraphs = append(paragraphs, strings.Join(steps, "\n"))
	}
	if life := phrase.Life(u.run.Workload, u.sites); life != "" {
		paragraphs = append(paragraphs, "**Life:** "+plain(life+"."))
	}
	if site.Advice != "" {
		paragraphs = append(paragraphs, "**Advice:** "+plain(site.Advice))
	}
	for _, note := range site.Notes {
		paragraphs = append(paragraphs, plain(note))
	}
	if site.Rule != "" && u.run.dir != "" {
		paragraphs = append(paragraphs, "A code action on this line applies the rule "+plain(site.Rule)+".")
	}
	return strings.Join(paragraphs, "\n\n")
}

// link is empty for a place that cannot be opened.
func (v *view) link(src *source, p result.Place) string {
	at, ok := v.locate(src, p)
	if !ok {
		return ""
	}
	line := at.Range.Start.Line + 1
	return fmt.Sprintf("([%s:%d](<%s#L%[2]d>))", plain(path.Base(p.File)), line, uriOf(src.path(p)))
}

var markdownSyntax = regexp.MustCompile("[][\\\\`*_<>&~|#!$]")

// plain keeps the user's text from being read as Markdown.
func plain(text string) string {
	return markdownSyntax.ReplaceAllString(strings.Join(strings.Fields(text), " "), `\$0`)
}
