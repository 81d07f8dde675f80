package result

import (
	"cmp"
	"slices"

	"github.com/unheap/unheap/internal/intern"
)

// An Action is one change to the code, with the sites of a workload that it is for.
// Its figures are all that those sites allocate, and so the most that it can save.
type Action struct {
	Remedy  Remedy  `json:"remedy,omitempty"`
	Subject string  `json:"subject,omitempty"`
	Fix     FixKind `json:"fix_kind,omitempty"`
	Rate
	// Share and BytesShare are of the workload's allocations, from 0 to 1.
	Share      float64 `json:"share"`
	BytesShare float64 `json:"bytes_share"`
	// Leak is set if the live objects of one of the sites grow.
	Leak bool `json:"leak,omitempty"`
	// Sites holds indexes into the workload's sites, the largest first.
	Sites []int `json:"sites"`
}

// An ActionKey is the same for the sites that go with one change, in any workload.
type ActionKey struct {
	remedy   Remedy
	subject  string
	testCode bool
	alone    SiteGroup
}

// Action returns the key of the change that s goes with.
func (s *Site) Action() ActionKey {
	key := ActionKey{remedy: s.Remedy, subject: s.Subject, testCode: s.TestCode}
	if s.Subject == "" {
		key.alone = s.Group()
	}
	return key
}

// ByCount weighs a site by its allocations.
func ByCount(s *Site) int64 { return s.Count }

// Actions returns the changes for the sites that recur or grow: those for leaks, and
// then the weightiest. If top is not 0, the others after the first top are the rest.
// Sites for which no change is known count toward top, but come last.
func (w *Workload) Actions(weight func(*Site) int64, top int) (first, rest []*Action) {
	var sites []int
	var count, bytes int64
	for i, s := range w.Sites {
		if count, bytes = count+s.Count, bytes+s.Bytes; w.Recurs(s) || s.Life.Grows() {
			sites = append(sites, i)
		}
	}
	slices.SortStableFunc(sites, func(a, b int) int { return cmp.Compare(weight(w.Sites[b]), weight(w.Sites[a])) })

	var all []*Action
	byKey, weights, ops := map[ActionKey]int{}, map[*Action]int64{}, float64(max(w.N, 1))
	for _, i := range sites {
		s := w.Sites[i]
		n := intern.Index(byKey, s.Action(), &all, &Action{Remedy: s.Remedy, Subject: s.Subject, Fix: s.Fix})
		a := all[n]
		a.Sites, a.Leak = append(a.Sites, i), a.Leak || s.Life.Grows()
		a.AllocsPerOp += float64(s.Count) / ops
		a.BytesPerOp += float64(s.Bytes) / ops
		a.Share += float64(s.Count) / float64(max(count, 1))
		a.BytesShare += float64(s.Bytes) / float64(max(bytes, 1))
		weights[a] += weight(s)
	}
	slices.SortStableFunc(all, func(a, b *Action) int {
		return cmp.Or(trueFirst(a.Leak, b.Leak), cmp.Compare(weights[b], weights[a]), cmp.Compare(b.BytesPerOp, a.BytesPerOp))
	})
	shown := min(cmp.Or(top, len(all)), len(all))
	for shown < len(all) && all[shown].Leak {
		shown++
	}
	first, rest = all[:shown], all[shown:]
	slices.SortStableFunc(first, func(a, b *Action) int { return trueFirst(a.Saves(), b.Saves()) })
	return first, rest
}

// Saves reports whether a change is known. A result of an earlier release has only a Fix.
func (a *Action) Saves() bool {
	return a.Leak || a.Remedy != NoRemedy && (a.Remedy != "" || a.Fix != "")
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// MakePlans sets each workload's Plan.
func (r *Result) MakePlans() {
	for _, w := range r.Workloads {
		w.Plan, _ = w.Actions(ByCount, 0)
	}
}
