package fix

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify/same"
)

// blameBehaviour returns a step in which unheap same finds a difference, or a suggestion
// whose statements it did not reach, or else -1. The safe rules have reasons to be
// right, so the first budget is small. To search again costs more than the second.
func (e *engine) blameBehaviour(ctx context.Context) (int, string, error) {
	var unreached []int
	warned := len(e.verifier.Warnings)
	for _, effort := range []int{1, 8} {
		var whole *result.Behaviour
		culprit, why, err := e.bisect(ctx, func(ctx context.Context, overlay gotool.Overlay) (string, error) {
			doc, err := e.behaviour(ctx, overlay, effort)
			if found := doc.Differences(); len(found) > 0 {
				return fmt.Sprintf("unheap same then finds a difference of kind %s in %s", found[0].Kind, found[0].Entry), err
			}
			whole = doc
			return "", err
		})
		unreached = nil
		for i, s := range e.steps {
			if s.assumption != "" && !s.reachedBy(whole) {
				unreached = append(unreached, i)
			}
		}
		if culprit >= 0 || err != nil || len(unreached) == 0 {
			return culprit, why, err
		}
	}
	why := "unheap same could not reach the changed statements, so nothing bears the assumption out"
	if n := len(e.verifier.Warnings); n > warned {
		why += " (" + e.verifier.Warnings[n-1] + ")"
	}
	for _, i := range unreached {
		e.dropped[e.steps[i].signature] = rejection{reason: why, final: true}
	}
	return unreached[0], why, nil
}

// reachedBy reports whether inputs have run a changed statement of each function that the step edits.
func (s step) reachedBy(doc *result.Behaviour) bool {
	return doc != nil && !slices.ContainsFunc(s.functions[1:], func(name string) bool {
		return !slices.ContainsFunc(doc.Functions, func(f *result.Compared) bool { return f.Function == name && f.ReachedStatements > 0 })
	})
}

// behaviour runs unheap same, or returns nil if it cannot.
func (e *engine) behaviour(ctx context.Context, overlay gotool.Overlay, effort int) (*result.Behaviour, error) {
	opts := same.Options{Options: e.verifier.Options, Time: time.Duration(effort) * 3 * time.Second, Inputs: effort * 1500, Seed: 1, Races: e.suggests()}
	opts.Run, opts.Bench = ".", "."
	patterns := e.verifier.Old.Patterns
	doc, err := same.Run(ctx, same.Version{Tool: e.tool, Patterns: patterns}, same.Version{Tool: e.tool.WithOverlay(overlay), Patterns: patterns}, opts)
	if err != nil {
		e.verifier.Warn("unheap same was left out: %v", err)
		return nil, ctx.Err()
	}
	for _, p := range doc.Problems {
		e.verifier.Warn("unheap same left out %s: %s", p.Package, firstLine(p.Error))
	}
	return doc, nil
}
