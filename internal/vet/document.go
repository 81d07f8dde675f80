package vet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/result"
)

// A Document is what unheap vet found.
type Document struct {
	result.Header
	// Packages lists the packages that were checked in full.
	Packages []string   `json:"packages"`
	Findings []*Finding `json:"findings"`
	result.Messages
	result.Code
}

// A Finding is one unsafe use of pooled or borrowed memory.
type Finding struct {
	// Key identifies the finding while lines shift: function, kind and occurrence.
	Key string `json:"key"`
	// Check names the analyzer, and Kind the fault.
	Check string `json:"check"`
	Kind  string `json:"kind"`
	result.Place
	Function string `json:"function"`
	Message  string `json:"message"`
	// Advice gives the safe form.
	Advice string `json:"advice"`
	// Path is what happens to the memory, in order.
	Path []result.Step `json:"path"`
}

// Since returns the findings of d that before did not have.
func (d *Document) Since(before *Document) []*Finding {
	return slices.DeleteFunc(slices.Clone(d.Findings), func(f *Finding) bool {
		return slices.ContainsFunc(before.Findings, func(old *Finding) bool { return old.Key == f.Key })
	})
}

// Report returns the document in the form that SARIF and Markdown are made from.
func (d *Document) Report() *finding.Report {
	report := &finding.Report{Command: d.Command, Messages: d.Messages, Code: &d.Code}
	for _, f := range d.Findings {
		report.Findings = append(report.Findings, f.Remark())
	}
	return report
}

// Remark returns the finding as one entry of a report.
func (f *Finding) Remark() *finding.Finding {
	return &finding.Finding{
		Rule: f.Kind, About: fmt.Sprintf("An unsafe allocation trick that the %s check finds; see `unheap help vet`.", f.Check),
		Level: finding.Error, Title: capital(f.Message), Text: capital(f.Advice) + ".",
		Place: f.Place, Related: f.Path, Key: f.Key,
	}
}

func capital(text string) string {
	if text == "" || !unicode.IsLower(rune(text[0])) {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
