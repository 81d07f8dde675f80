package budget

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/result"
)

// Update records a measurement, and returns warnings. It leaves alone what the
// user wrote, what is outside the scope or could not be measured, and figures
// that differ only by noise.
func (b *Budget) Update(r *result.Result, scope Scope) []string {
	var warnings []string
	gone := map[*Entry]bool{}
	for _, c := range b.Check(r, scope).Changes {
		if e := b.find(c.ID); c.Outcome == result.Gone && e.handwritten() {
			e.Ops, e.Allocs, e.Bytes, e.Sites = 0, nil, nil, nil
			warnings = append(warnings, fmt.Sprintf("%s is gone from %s, but its entry holds your limits or comments; move or delete them", e.Name, e.Package))
		} else if c.Outcome == result.Gone {
			gone[e] = true
		}
	}
	b.Entries = slices.DeleteFunc(b.Entries, func(e *Entry) bool { return gone[e] })

	measured := map[*Entry]bool{}
	for _, w := range r.Workloads {
		if l := compare.LedgerOf(r, w); l != nil && !b.skips(w.ID) {
			e := b.entryFor(w.ID)
			e.record(w, l)
			measured[e] = true
		}
	}
	stale := slices.ContainsFunc(b.Entries, func(e *Entry) bool { return e.Allocs != nil && !measured[e] && !b.skips(e.ID()) })
	if stale && len(b.mismatches(r)) > 0 {
		warnings = append(warnings, "the entries that were not measured now come from another Go version, platform or set of flags; update them with `unheap check -update ./...`")
	}
	b.Format, b.Go, b.Platform, b.BuildFlags = Format, r.Go, platform(r), buildFlags(r)
	return warnings
}

// entryFor returns the entry for exactly this workload, which it makes if need be.
func (b *Budget) entryFor(id result.ID) *Entry {
	e := b.find(id)
	if e == nil {
		e = &Entry{Package: id.Package, Name: id.Name}
		// A limit was meant for the workload, at whatever GOMAXPROCS.
		if i := slices.IndexFunc(b.Entries, func(o *Entry) bool { return o.Package == id.Package && o.Name == id.Name }); i >= 0 {
			e.MaxAllocs, e.MaxBytes, e.Tolerance = b.Entries[i].MaxAllocs, b.Entries[i].MaxBytes, b.Entries[i].Tolerance
		}
		b.Entries = append(b.Entries, e)
	}
	if e.Procs != id.Procs {
		e.Procs = id.Procs
		slices.SortFunc(b.Entries, compareEntries)
	}
	return e
}

func (e *Entry) record(w *result.Workload, l *compare.Ledger) {
	now := total(l)
	if e.Bytes == nil || !near(*e.Bytes, now.BytesPerOp) {
		e.Bytes = new(math.Round(now.BytesPerOp))
	}
	if !w.Kind.HasOps() {
		if e.Allocs == nil || !near(*e.Allocs, now.AllocsPerOp) {
			e.Allocs = new(now.AllocsPerOp)
		}
		return
	}
	if e.Ops != w.N {
		e.Ops, e.Sites = w.N, nil
	}
	c, _ := compare.Ledgers(w.ID, e.ledger(l), l)
	sites := map[string]float64{}
	maps.Copy(sites, e.Sites)
	for _, s := range c.Sites {
		delete(sites, s.OldKey)
		sites[e.short(s.Key)] = rounded(s.After.AllocsPerOp)
	}
	maps.DeleteFunc(sites, func(_ string, allocs float64) bool { return allocs == 0 })
	e.Sites, e.Allocs = sites, new(sum(sites))
}
