package phrase

import (
	"cmp"
	"fmt"
	"path"

	"github.com/unheap/unheap/internal/result"
)

// LeakStatus says in a few words what a comparison makes of a leak.
func LeakStatus(l *result.LeakChange) string {
	switch l.Outcome {
	case result.LeakNew:
		return "starts to grow"
	case result.LeakAllowed:
		return "grows, allowed"
	case result.LeakSame:
		return "grows as before"
	case result.LeakGone:
		return "no longer grows"
	case result.LeakLevelsOff:
		return "levels off"
	}
	return "not judged"
}

// LeakName returns the expression that leaks, or else its key.
func LeakName(l *result.LeakChange) string {
	switch {
	case l.Site != nil:
		return cmp.Or(l.Site.Expr, l.Site.Type)
	case l.Goroutines != nil:
		return "goroutines of " + result.ShortName(l.Goroutines.StartedAt.Function)
	}
	return l.Key
}

// LeakFacts says how fast a leak grew, over how many ops, and what holds it.
func LeakFacts(l *result.LeakChange) string {
	over, g := "over "+Count(l.Ops, "op"), l.Goroutines
	var text string
	switch {
	case l.Outcome == result.LeakLevelsOff:
		text = "grew at first, but not " + over
	case l.Ops == 0:
		text = "grew before"
	case g != nil:
		text = fmt.Sprintf("%s more per op, with %s/op of stack, %s", Number(g.PerOp), Size(l.RetainedBytesPerOp), over)
	default:
		text = fmt.Sprintf("%s/op retained, %s", Size(l.RetainedBytesPerOp), over)
	}
	switch {
	case g != nil:
		text += fmt.Sprintf("; they wait in %s at %s (%s)", result.ShortName(g.WaitsAt.Function), g.WaitsAt.Place().In(path.Base(g.WaitsAt.File)), g.State)
	case l.Ops > 0:
		text += "; held by " + cmp.Or(l.HeldBy, "an unknown holder")
	}
	if l.Note != "" {
		text += "; " + l.Note
	}
	return text
}

// NotJudged returns a remark for each reason why growth was not judged, with its workloads.
func NotJudged(d *result.Diff) (remarks []string) {
	names, byReason := ChangeNames(d.Changes), map[string][]string{}
	for _, c := range d.Changes {
		if why := c.GrowthNotJudged; why != "" {
			if byReason[why] == nil {
				remarks = append(remarks, why)
			}
			byReason[why] = append(byReason[why], names[c.ID])
		}
	}
	for i, why := range remarks {
		remarks[i] = "growth is not judged in " + result.Some(byReason[why]) + " (" + why + ")"
	}
	return remarks
}
