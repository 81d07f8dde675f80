package agent

import (
	"hash/fnv"
	"io"
	"math"
	"slices"
	"time"
)

// try answers one trial. It calls alive before each run.
func (r *Registry) try(t Trial, req *Request, seen coverage, alive func()) Answer {
	if t.Stress == Concurrent {
		return r.bounded(req.Patient, func() Answer { return r.together(t.Program) })
	}
	resetCounts(r.Probes)
	began := time.Now()
	a := r.once(t.Program, t.Stress, req.Patient, false)
	a.Reached, a.Features, a.Hash, a.Runs = reached(r), seen.add(), hash(a.Facts), 1
	a.Observed = len(a.Facts)
	if a.End == Finished && (t.Stress == OverwriteInputs || t.Stress == OverwriteResults) {
		alive()
		changes, writes := r.overwritten(t, a.Facts, 0)
		for only := 1; req.Narrow && only <= writes && time.Since(began) < mostTime/4; only++ {
			narrow, _ := r.overwritten(t, a.Facts, only)
			for _, c := range narrow {
				if i := slices.IndexFunc(changes, func(wide Change) bool { return wide.Fact == c.Fact }); i >= 0 {
					changes[i] = c
				}
			}
		}
		a.Changes = append(a.Changes, changes...)
	}
	if req.Runs == 0 {
		a.Facts = nil
		for i := range a.Changes {
			a.Changes[i].Edits = nil
		}
	}
	for ; a.Runs < req.Runs && a.End <= Panicked && time.Since(began) < mostTime/2; a.Runs++ {
		alive()
		again := r.once(t.Program, Plain, req.Patient, true)
		a.Time, a.Bytes = min(a.Time, again.Time), min(a.Bytes, again.Bytes)
		a.Unsteady = a.Unsteady || again.End != a.End || again.Steps != a.Steps || again.Panic != a.Panic
		markUnstable(a.Facts, again.Facts)
	}
	return a
}

// markUnstable marks the facts that another run did not show.
func markUnstable(facts, again []Fact) {
	if slices.Equal(facts, again) {
		return
	}
	shown := make(map[Fact]bool, len(again))
	for _, f := range again {
		shown[f] = true
	}
	for i, f := range facts {
		facts[i].Unstable = !shown[f]
	}
}

// once runs a program, and at the end looks at every variable again. Unless it
// is a repeat, the pools are emptied first, so that no other program has a part.
func (r *Registry) once(p Program, stress Stress, patient, repeat bool) Answer {
	if !repeat {
		hooks.emptyPools()
	}
	return r.bounded(patient, func() Answer {
		m := r.newMachine(Plain)
		m.run(p)
		m.mu.Lock()
		defer m.mu.Unlock()
		if (m.End == Finished || m.End == Stale) && !repeat {
			m.Steps-- // the facts are those after the last step
			m.Changes = append(m.Changes, m.changes(m.roots, Overwritten)...)
			if stress == AppendToResults {
				m.Changes = append(m.Changes, m.appendToResults()...)
				m.restore()
			}
			m.Steps++
		}
		return m.Answer
	})
}

// overwritten runs a program under stress, and returns the facts that this cost, and
// the number of its writes. Unless only is 0, it makes just the write of that number.
func (r *Registry) overwritten(t Trial, plain []Fact, only int) (changes []Change, writes int) {
	hooks.emptyPools()
	m := r.newMachine(t.Stress)
	m.only = only
	a := r.bounded(false, func() Answer {
		defer m.restore()
		m.run(t.Program)
		return m.Answer
	})
	kind := SharesInput
	if t.Stress == OverwriteResults {
		kind = SharesResult
	}
	// What is overwritten on purpose is no news.
	plain = slices.DeleteFunc(slices.Clone(plain), func(f Fact) bool {
		return f.Step >= a.Steps || slices.ContainsFunc(m.edits, func(e Edit) bool {
			return e.Root == f.Root && (kind == SharesInput || e.Step < f.Step)
		})
	})
	changes = lost(plain, a.Facts, kind)
	for i := range changes {
		changes[i].Edits = m.edits
	}
	return changes, m.writes
}

// restore undoes a stress, which may have reached the package's variables.
func (m *machine) restore() {
	for _, undo := range slices.Backward(m.undo) {
		undo()
	}
}

// bounded runs f within the limits on statements and large allocations.
func (r *Registry) bounded(patient bool, f func() Answer) (a Answer) {
	full := int64(mostProbes)
	if patient {
		full = math.MaxInt64
	}
	refuel(full)
	hooks.allow(mostLarge)
	defer func() {
		if recover() != nil { // while observing
			a.End = Invalid
		}
		left := refuel(math.MaxInt64)
		if a.Statements = uint64(full - left); left < 0 {
			a.End = OutOfFuel
		}
		if hooks.allow(math.MaxInt64) < 0 {
			a.End, a.Bytes = OutOfMemory, mostLarge
		}
	}()
	return f()
}

func hash(facts []Fact) uint64 {
	h := fnv.New64a()
	for _, f := range facts {
		_, _ = io.WriteString(h, f.Expr) // a hash never fails
		_, _ = io.WriteString(h, f.Value)
	}
	return h.Sum64()
}
