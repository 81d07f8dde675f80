package finding

import (
	"fmt"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// OfSame returns an error for each difference in behaviour, and a note for each
// changed function that is undecided.
func OfSame(b *result.Behaviour) *Report {
	report := &Report{Command: b.Command, Messages: b.Messages, Code: &b.Code}
	for _, d := range b.Differences() {
		before, after := phrase.Outcomes(d)
		report.Findings = append(report.Findings, &Finding{
			Rule: "differs-" + d.Kind, About: "A function that does not behave as before; see `unheap help same`.", Level: Error,
			Title: phrase.Function(d.Entry) + ": " + phrase.Difference(d), Place: d.Blame, Key: d.Entry + " " + d.Kind,
			Text: fmt.Sprintf("%s\nBefore: %s\nAfter: %s", d.Input, before, after),
		})
	}
	for _, f := range b.Functions {
		if f.Changed && f.Outcome == result.Undecided {
			report.Findings = append(report.Findings, &Finding{
				Rule: "undecided", About: "A changed function whose behaviour could not be compared.", Level: Note,
				Title: phrase.Function(f.Function) + " is undecided", Text: phrase.Capital(f.Reason) + ".", Place: f.Place, Key: f.Function,
			})
		}
	}
	return report
}
