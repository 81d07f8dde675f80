package budget

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/unheap/unheap/internal/atomicfile"
	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/result"
)

// Update records a measurement, and returns warnings. It leaves alone what the
// user wrote, what is outside the scope or could not be measured, and figures
// that differ only by noise. Growth is recorded from the changes that the
// budget's LeakGate has judged.
func (b *Budget) Update(r *result.Result, scope Scope, judged ...*result.Change) []string {
	var warnings []string
	gone := map[*Entry]bool{}
	for _, c := range b.Check(r, scope).Changes {
		if e := b.find(c.ID); c.Outcome == result.Gone && e.handwritten() {
			e.Ops, e.Allocs, e.Bytes, e.Sites = 0, nil, nil, nil
			e.Retained, e.Growing, e.Kept, e.Tests = nil, nil, nil, nil
			warnings = append(warnings, fmt.Sprintf("%s is gone from %s, but its entry holds your limits or comments; move or delete them", e.Name, e.Package))
		} else if c.Outcome == result.Gone {
			gone[e] = true
		}
	}
	b.Entries = slices.DeleteFunc(b.Entries, func(e *Entry) bool { return gone[e] })

	measured := map[*Entry]*result.Workload{}
	for _, w := range r.Workloads {
		if l := compare.Summarize(r, w); l != nil && !b.skips(w.ID) {
			e := b.entryFor(w.ID)
			e.record(w, l)
			measured[e] = w
		}
	}
	stale := slices.ContainsFunc(b.Entries, func(e *Entry) bool { return e.Allocs != nil && measured[e] == nil && !b.skips(e.ID()) })
	if stale && len(b.mismatches(r)) > 0 {
		warnings = append(warnings, "the entries that were not measured now come from another Go version, platform or set of flags; update them with `unheap check -update ./...`")
	}
	if !stale {
		b.Format = Format
	}
	for _, c := range judged {
		switch e := b.find(c.ID); {
		case measured[e] == nil || !c.Kind.HasOps() || !measured[e].Lives.Measured():
		case b.Format == 1 && e.Retained == nil:
			// The releases that read only format 1 would refuse the keys.
			warnings = append(warnings, "growth is not recorded in a file of format 1; raise that with `unheap check -update ./...`")
		default:
			e.recordGrowth(measured[e], c.Leaks)
		}
	}
	b.Go, b.Platform, b.BuildFlags = r.Go, platform(r), buildFlags(r)
	return slices.Compact(warnings)
}

// entryFor returns the entry for exactly this workload, which it makes if need be.
func (b *Budget) entryFor(id result.ID) *Entry {
	like := b.named(id.Package, id.Name)
	if e := b.find(id); e != nil && (e.Procs == id.Procs || len(like) == 1) {
		e.Procs = id.Procs
		return e
	}
	e := &Entry{Package: id.Package, Name: id.Name, Procs: id.Procs}
	// A limit was meant for the workload, at whatever GOMAXPROCS.
	if i := slices.IndexFunc(like, func(o *Entry) bool { return o.Procs != 0 }); i >= 0 {
		e.MaxAllocs, e.MaxBytes, e.Tolerance, e.line = like[i].MaxAllocs, like[i].MaxBytes, like[i].Tolerance, like[i].line
		e.AllowGrowth = like[i].AllowGrowth
	}
	i, _ := slices.BinarySearchFunc(b.Entries, e, compareEntries)
	b.Entries = slices.Insert(b.Entries, i, e)
	return e
}

func (e *Entry) record(w *result.Workload, l *compare.Summary) {
	if !w.Kind.HasOps() {
		// A test's count moves with each case that is added, so only limits gate it.
		e.Allocs, e.Bytes = nil, nil
		return
	}
	if bytes := l.Significant().BytesPerOp; e.Bytes == nil || !compare.SameBytes(*e.Bytes, bytes) {
		e.Bytes = new(math.Round(bytes))
	}
	if w.Calls != nil {
		e.recordTests(w.Calls)
	}
	if e.Ops != w.N {
		e.Ops, e.Sites = w.N, nil
	}
	c, _ := compare.Summaries(w.ID, e.summary(l), l)
	sites := map[string]float64{}
	maps.Copy(sites, e.Sites)
	for _, s := range c.Sites {
		delete(sites, s.OldKey)
		sites[e.short(s.Key)] = rounded(s.After.AllocsPerOp)
	}
	for key, now := range l.Entries {
		// Slack blurs what the repeats of tests allocate at a site, but not that they do.
		if l.Tests != nil && sites[e.short(key)] == 0 {
			sites[e.short(key)] = rounded(now.AllocsPerOp)
		}
	}
	maps.DeleteFunc(sites, func(_ string, allocs float64) bool { return allocs == 0 })
	e.Sites, e.Allocs = sites, new(sum(sites))
}

// Save records a measurement that was made under b in the file as it is now,
// which the user or another update may have changed since b was read. It returns
// the new budget and warnings. An empty budget makes no new file.
func (b *Budget) Save(file string, r *result.Result, scope Scope, judged ...*result.Change) (saved *Budget, warnings []string, err error) {
	err = atomicfile.Edit(file, read, func(data []byte) ([]byte, error) {
		if saved = New(); data != nil {
			if saved, err = parseFile(file, data); err != nil {
				return nil, err
			}
		}
		ours, theirs := b.figures(), saved.figures()
		// What the run did not know of, or skipped, cannot be called gone.
		warnings = saved.Update(r, func(id result.ID) bool {
			was, known := ours[id]
			return scope(id) && known && was == theirs[id] && !b.skips(id)
		}, judged...)
		merged := saved.figures()
		for _, e := range saved.Entries {
			if id := e.ID(); theirs[id] != ours[id] && merged[id] != theirs[id] {
				return nil, fmt.Errorf("the figures of %s in %s were changed while it was measured, so nothing was written; update again to replace them", e.Name, file)
			}
		}
		if data == nil && len(saved.Entries) == 0 {
			return nil, nil
		}
		return saved.Encode(), nil
	})
	return saved, warnings, err
}

// figures returns, as text, what an update would replace in each entry.
func (b *Budget) figures() map[result.ID]string {
	figures := map[result.ID]string{}
	for _, e := range b.Entries {
		if figures[e.ID()] = ""; e.Allocs != nil || e.Bytes != nil {
			figures[e.ID()] = fmt.Sprint(e.Ops, *cmp.Or(e.Allocs, new(-1.0)), *cmp.Or(e.Bytes, new(-1.0)), e.Sites, e.Growing, e.Kept, e.Tests)
		}
	}
	return figures
}
