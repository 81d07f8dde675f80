package result

import "slices"

// A LeakOutcome is what a comparison makes of objects or goroutines that pile up.
type LeakOutcome string

// The outcomes of a leak. Only a new one fails.
const (
	LeakNew LeakOutcome = "new"
	// LeakAllowed is for a new one that the user accepts.
	LeakAllowed LeakOutcome = "allowed"
	// LeakSame is for one that both sides have, at whatever rate.
	LeakSame LeakOutcome = "same"
	LeakGone LeakOutcome = "gone"
	// LeakLevelsOff is for what grew at first, and stopped in a longer run.
	LeakLevelsOff LeakOutcome = "levels-off"
	LeakUnknown   LeakOutcome = "unknown"
)

// A LeakChange is the sites with one key whose live objects grow with the ops, or goroutines
// that pile up. Its figures are from the earlier side if it is gone. A budget has none.
type LeakChange struct {
	Key string `json:"key"`
	// OldKey is the earlier key of one that moved.
	OldKey  string      `json:"old_key,omitempty"`
	Outcome LeakOutcome `json:"outcome"`
	// Note says why the outcome is unknown.
	Note string `json:"note,omitempty"`
	// HeldBy is the holder of the objects, or the state of the goroutines.
	HeldBy string `json:"held_by,omitempty"`
	// RetainedBytesPerOp is how fast it grew over Ops ops, and AliveBytes where it ended.
	RetainedBytesPerOp float64 `json:"retained_bytes_per_op,omitempty"`
	Ops                int     `json:"ops,omitempty"`
	AliveBytes         int64   `json:"alive_bytes,omitempty"`
	// Site is the one that retains most, without its stacks. It is nil for goroutines.
	Site       *Site          `json:"site,omitempty"`
	Goroutines *GoroutineLeak `json:"goroutines,omitempty"`
}

// Place returns the site or the go statement. A budget's leak has neither.
func (l *LeakChange) Place() Place {
	switch {
	case l.Site != nil:
		return l.Site.Place
	case l.Goroutines != nil:
		return l.Goroutines.StartedAt.Place()
	}
	return Place{}
}

// HasLeak reports whether the workload has a leak with the outcome.
func (c *Change) HasLeak(outcome LeakOutcome) bool {
	return slices.ContainsFunc(c.Leaks, func(l *LeakChange) bool { return l.Outcome == outcome })
}

// CodeOfLeak returns the code that a leak's places refer to.
func (d *Diff) CodeOfLeak(l *LeakChange) *Code {
	if l.Outcome == LeakGone && d.Before != nil {
		return &d.Before.Code
	}
	return &d.After.Code
}

// StartsToGrow reports whether any workload has a new leak.
func (d *Diff) StartsToGrow() bool {
	return slices.ContainsFunc(d.Changes, func(c *Change) bool { return c.HasLeak(LeakNew) })
}
