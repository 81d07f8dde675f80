// Package compare finds what changed between two measurements, site by site,
// and tells a real change from noise. It runs nothing.
package compare

import (
	"math"
	"slices"

	"github.com/unheap/unheap/internal/result"
)

// A Ledger is one side of a comparison: what a workload allocates, by key.
type Ledger struct {
	Totals result.Totals
	// Entries holds the steady figures, or all of them if there are no ops.
	Entries map[string]*Entry

	once map[string]*Entry // keys with no steady part
	code *result.Code
}

// An Entry sums the sites that share a key.
type Entry struct {
	result.Rate

	sites []*result.Site // none for a budget's entry
	// jitter is the part of the rate that depends on the collector and the
	// scheduler, and varies is set if two runs of the same code disagreed.
	jitter float64
	varies bool
}

// LedgerOf returns the ledger of a workload of r, or nil if it was not measured
// to its end. Repeats are further measurements of the same code: noise only
// adds to a count, so the lowest figure of each key is kept.
func LedgerOf(r *result.Result, w *result.Workload, repeats ...*result.Result) *Ledger {
	if w.Status != result.OK || w.N <= 0 {
		return nil
	}
	l := &Ledger{
		Totals: result.Totals{
			N: w.N, Rate: result.Rate{AllocsPerOp: w.AllocsPerOp, BytesPerOp: w.BytesPerOp},
			SteadyAllocsPerOp: w.SteadyAllocsPerOp, SteadyBytesPerOp: w.SteadyBytesPerOp,
		},
		Entries: map[string]*Entry{}, once: map[string]*Entry{}, code: &r.Code,
	}
	for _, s := range w.Sites {
		l.add(s, w.Kind)
	}
	for _, again := range repeats {
		if i := slices.IndexFunc(again.Workloads, func(o *result.Workload) bool { return o.ID == w.ID }); i >= 0 {
			l.lower(LedgerOf(again, again.Workloads[i]))
		}
	}
	return l
}

func (l *Ledger) add(s *result.Site, kind result.Kind) {
	entries, count, bytes := l.Entries, s.Count, s.Bytes
	switch {
	case !kind.HasOps():
	case s.Steady && s.SteadyCount > 0:
		count, bytes = s.SteadyCount, s.SteadyBytes
	case !s.Steady:
		entries = l.once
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
	if s.Cause == result.PoolMiss || s.Cause == result.Runtime {
		e.jitter += float64(count) / n
	}
}

func (l *Ledger) lower(again *Ledger) {
	if again == nil {
		return
	}
	for key, e := range l.Entries {
		other := again.entry(key)
		e.varies = e.varies || other.AllocsPerOp != e.AllocsPerOp
		if other.AllocsPerOp < e.AllocsPerOp {
			e.Rate = other.Rate
		}
		if e.AllocsPerOp == 0 {
			delete(l.Entries, key)
		}
	}
	t, other := &l.Totals, again.Totals
	t.AllocsPerOp, t.BytesPerOp = min(t.AllocsPerOp, other.AllocsPerOp), min(t.BytesPerOp, other.BytesPerOp)
	t.SteadyAllocsPerOp = min(t.SteadyAllocsPerOp, other.SteadyAllocsPerOp)
	t.SteadyBytesPerOp = min(t.SteadyBytesPerOp, other.SteadyBytesPerOp)
}

// entry returns the key's entry, or an empty one.
func (l *Ledger) entry(key string) *Entry {
	if e := l.Entries[key]; e != nil {
		return e
	}
	return new(Entry)
}

// Firm returns the entries without what noise alone can account for: the
// figures that are worth keeping in a budget.
func (l *Ledger) Firm() map[string]result.Rate {
	firm := map[string]result.Rate{}
	for key, e := range l.Entries {
		if e.AllocsPerOp > noise(new(Entry), e, l.Totals.N) {
			firm[key] = e.Rate
		}
	}
	return firm
}

// Resolution returns the smallest change in allocations per op that n ops can
// show. A few stray allocations stay below it, and from 20 ops up one op in
// ten is above it.
func Resolution(n int) float64 {
	ops := float64(max(n, 1))
	return max(min(max(5/ops, 0.005), 0.05), min(1.5/ops, 0.5))
}

// noise returns how far one key's allocations per op can differ between two
// runs of the same code.
func noise(before, after *Entry, n int) float64 {
	ops := float64(max(n, 1))
	shared := min(before.AllocsPerOp, after.AllocsPerOp)
	whole := func(e *Entry) bool {
		return math.Abs(e.AllocsPerOp-math.Round(e.AllocsPerOp)) <= min(max(1.5/ops, 0.001), 0.02)
	}
	bound := Resolution(n)
	// A site that allocates a whole number of times per op does so every time.
	// Any other may depend on chance, as a map's growth does on its hash seed,
	// and gets four standard deviations of a Poisson count.
	if !whole(before) || before.varies || after.varies || n < 100 && !whole(after) {
		bound += 4 * math.Sqrt(shared/ops)
	}
	// Pools and the runtime refill as often as the collector happens to run.
	return bound + min(max(before.jitter, after.jitter), 0.04+shared/2)
}
