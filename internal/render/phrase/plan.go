package phrase

import (
	"cmp"

	"github.com/unheap/unheap/internal/result"
)

// Promise is said of a site that has a rule.
const Promise = "`unheap fix` can do this"

// Action names a change in a few words, by its largest site.
func Action(a *result.Action, lead *result.Site) string {
	kind := cmp.Or(string(a.Remedy), string(a.Fix), "no remedy known")
	switch {
	case a.Leak:
		kind = "end the leak"
	case a.Remedy == result.NoRemedy:
		kind = "no change known"
	case lead.TestCode:
		kind = "test code"
	}
	if subject := cmp.Or(a.Subject, lead.Type, lead.Expr); subject != "" {
		return kind + ": " + subject
	}
	return kind
}
