package same

import "time"

// Each changed statement divides its time among the entry points that may reach it,
// by their claims. So a change that one function reaches is not crowded out by
// another that a hundred do.

// claim is the larger the nearer a target is to the change, and for a statement that it has run.
func (t *target) claim(statement int) float64 {
	if t.reached[statement] {
		return 8 / float64(1+t.Distance)
	}
	return 1 / float64(1+t.Distance)
}

// reach notes that a target has run a statement.
func (h *host) reach(t *target, statement int) {
	if !t.reached[statement] {
		h.claims[statement] -= t.claim(statement)
		t.reached[statement] = true
		h.claims[statement] += t.claim(statement)
	}
}

// charge adds to the time that a target has had, and sets when its next turn is due.
func (h *host) charge(t *target, took time.Duration) {
	// turn is a guess at the next batch, so that a small share also starts late.
	const turn = 20 * time.Millisecond
	// What has not come near the change by now is unlikely to.
	if t.spent += took; len(t.reached) == 0 && t.tried > 10*batchSize {
		t.spent += 7 * took
	}
	share := 0.0
	for _, s := range t.Reaches {
		share = max(share, t.claim(s)/h.claims[s])
	}
	t.due = float64(t.spent+turn) / share
}

// next returns the target that is due first, or without a clock has had the fewest inputs,
// or nil. On a slow machine, those that have had few inputs go on for as long
// again as the budget.
func (h *host) next(budget time.Duration) (next *target) {
	const few = 30 * batchSize
	for _, t := range h.targets {
		switch {
		case len(t.Funcs) == 0, t.barred > 4, h.findingOf(t) != nil, h.isExplained(t), h.c.Inputs > 0 && t.tried >= h.c.Inputs:
		case h.searched > budget && (t.tried >= few || len(t.reached) == 0 && t.tried >= few/6), h.searched > 2*budget && t.tried > 0:
		case next == nil, h.c.isTimed() && t.due < next.due, !h.c.isTimed() && t.tried < next.tried:
			next = t
		}
	}
	return next
}
