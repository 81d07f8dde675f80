// Package github writes findings as the workflow commands that GitHub Actions
// turns into annotations.
package github

import (
	"fmt"
	"io"
	"strings"

	"github.com/unheap/unheap/internal/render/finding"
)

// perLevel is how many annotations of one level GitHub shows for a step.
const perLevel = 10

var (
	data     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")

	commands = map[finding.Level]string{finding.Error: "error", finding.Warning: "warning", finding.Note: "notice"}
)

// Annotate writes a line for each finding, problem and warning.
func Annotate(w io.Writer, report *finding.Report) error {
	all := append([]*finding.Finding{}, report.Findings...)
	for _, p := range report.Problems {
		all = append(all, &finding.Finding{Level: finding.Error, Title: p.Package, Text: p.Error})
	}
	for _, text := range report.Warnings {
		all = append(all, &finding.Finding{Level: finding.Warning, Title: "warning", Text: text})
	}
	var out strings.Builder
	written := map[finding.Level]int{}
	for _, f := range all {
		if written[f.Level]++; written[f.Level] > perLevel {
			continue
		}
		title := "title=" + property.Replace("unheap "+report.Command+": "+f.Title)
		fmt.Fprintf(&out, "::%s %s%s::%s\n", commands[f.Level], position(report, f), title, data.Replace(f.Text))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func position(report *finding.Report, f *finding.Finding) string {
	p := f.Place
	path, inRepository := finding.Path(report.Code, p)
	if !inRepository {
		return ""
	}
	text := fmt.Sprintf("file=%s,line=%d,", property.Replace(path), max(p.Line, 1))
	// GitHub takes columns only within one line.
	if p.EndLine > p.Line {
		text += fmt.Sprintf("endLine=%d,", p.EndLine)
	} else if p.Column > 0 {
		text += fmt.Sprintf("col=%d,endColumn=%d,", p.Column, max(p.EndColumn, p.Column))
	}
	return text
}
