package finding

import (
	"fmt"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// ofHazard returns one of vet's findings as an entry of a report.
func ofHazard(h *result.Hazard, level Level) *Finding {
	return &Finding{
		Rule: h.Kind, About: fmt.Sprintf("An unsafe allocation trick that the %s check finds; see `unheap help vet`.", h.Check),
		Level: level, Title: phrase.Capital(h.Message), Text: phrase.Capital(h.Advice) + ".",
		Place: h.Place, Related: h.Path, Key: h.Key,
	}
}

// OfVet returns the report of unheap vet.
func OfVet(v *result.Vet) *Report {
	report := &Report{Command: v.Command, Messages: v.Messages, Code: &v.Code}
	for i := range v.Findings {
		report.Findings = append(report.Findings, ofHazard(&v.Findings[i], Error))
	}
	return report
}
