package vet

import (
	"slices"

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
type Finding result.Hazard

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
		report.Findings = append(report.Findings, finding.OfHazard((*result.Hazard)(f), finding.Error))
	}
	return report
}
