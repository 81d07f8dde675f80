// Package compare finds what changed between two measurements, site by site,
// and tells a real change from noise. It runs nothing.
package compare

import (
	"slices"

	"github.com/unheap/unheap/internal/result"
)

// A Summary is one side of a comparison: what a workload allocates, by key.
type Summary struct {
	Totals result.Totals
	// Entries holds the steady figures, or all of them if there are no ops.
	Entries map[string]*Entry

	// Tests is set if the ops are the calls that those make.
	Tests []*result.TestCalls

	setUp map[string]*Entry // keys with no steady part
	code  *result.Code
}

// An Entry sums the sites that share a key.
type Entry struct {
	result.Rate

	sites []*result.Site // none for a budget's entry
	// jitter is the part of the rate that depends on the collector and the
	// scheduler, and varies is set if two runs of the same code disagreed.
	jitter float64
	varies bool
	// refills is how much of the rate may follow from pools that collections emptied.
	refills float64
	// If tests made the ops and were repeated, slack is all the noise that the repeats showed.
	repeated bool
	slack    float64
}

// Summarize returns the summary of a workload of r, or nil if it was not measured
// to its end. Repeats are further measurements of the same code: noise only
// adds to a count, so the lowest figure of each key is kept.
func Summarize(r *result.Result, w *result.Workload, repeats ...*result.Result) *Summary {
	if w.Status != result.OK || w.N <= 0 {
		return nil
	}
	l := &Summary{
		Totals: result.Totals{
			N: w.N, Rate: result.Rate{AllocsPerOp: w.AllocsPerOp, BytesPerOp: w.BytesPerOp},
		},
		Entries: map[string]*Entry{}, setUp: map[string]*Entry{}, code: &r.Code,
	}
	if w.Calls != nil {
		l.Tests = slices.Clone(w.Calls.Tests)
	}
	for _, s := range w.Sites {
		if !isSchedulers(s, w.Kind) {
			l.add(s, w.Kind)
		}
	}
	l.allowForRefills(w)
	for _, again := range repeats {
		l.lower(summaryIn(again, w.ID))
	}
	if w.Kind.HasOps() {
		for _, key := range keys(l.Entries, nil) {
			l.Totals.SteadyAllocsPerOp += l.Entries[key].AllocsPerOp
			l.Totals.SteadyBytesPerOp += l.Entries[key].BytesPerOp
		}
	}
	return l
}

// summaryIn is Summarize for a workload that r may lack.
func summaryIn(r *result.Result, id result.ID, repeats ...*result.Result) *Summary {
	if w := r.Workload(id); w != nil {
		return Summarize(r, w, repeats...)
	}
	return nil
}

func (l *Summary) add(s *result.Site, kind result.Kind) {
	entries, count, bytes := l.Entries, s.Count, s.Bytes
	switch {
	case !kind.HasOps():
	case !s.Steady || levelsOff(s) && l.Tests == nil:
		entries = l.setUp
	case s.SteadyCount > 0:
		count, bytes = s.SteadyCount, s.SteadyBytes
	}
	e := entries[s.Key]
	if e == nil {
		e = new(Entry)
		entries[s.Key] = e
	}
	n := float64(l.Totals.N)
	e.sites = append(e.sites, s)
	e.AllocsPerOp += float64(count) / n
	e.BytesPerOp += float64(bytes) / n
	if e.repeated, e.slack = l.Tests != nil, e.slack+float64(s.Slack)/n; Jitters(s) {
		e.jitter += float64(count) / n
	}
}

func (l *Summary) lower(again *Summary) {
	if again == nil {
		return
	}
	for key, e := range l.Entries {
		other := again.entry(key)
		e.varies = e.varies || other.AllocsPerOp != e.AllocsPerOp
		e.AllocsPerOp, e.BytesPerOp = min(e.AllocsPerOp, other.AllocsPerOp), min(e.BytesPerOp, other.BytesPerOp)
		e.jitter, e.refills = min(e.jitter, other.jitter), min(e.refills, other.refills)
		if e.AllocsPerOp == 0 {
			delete(l.Entries, key)
		}
	}
	l.lowerTests(again.Tests)
	t, other := &l.Totals, again.Totals
	t.AllocsPerOp, t.BytesPerOp = min(t.AllocsPerOp, other.AllocsPerOp), min(t.BytesPerOp, other.BytesPerOp)
}

// entry returns the key's entry, or an empty one.
func (l *Summary) entry(key string) *Entry {
	if e := l.Entries[key]; e != nil {
		return e
	}
	return new(Entry)
}

// Significant returns what the workload allocates, without what noise alone can
// account for: the figures that are worth keeping in a budget.
func (l *Summary) Significant() (total result.Rate) {
	for _, key := range keys(l.Entries, nil) {
		e := l.Entries[key]
		if e.repeated {
			total.AllocsPerOp, total.BytesPerOp = total.AllocsPerOp+e.AllocsPerOp, total.BytesPerOp+e.BytesPerOp
			continue // it is the least of the repeats, however far they differ
		}
		if e.AllocsPerOp > noise(new(Entry), e, l.Totals.N) {
			total.AllocsPerOp += e.AllocsPerOp
		}
		total.BytesPerOp += e.bytesBeyondNoise(new(Entry), l.Totals.N)
	}
	return total
}
