package budget

import (
	"cmp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// A Run is how the budget wants one benchmark or top-level test to be run.
type Run struct {
	Name string
	Test bool
	// Procs and Ops are 0 where the budget leaves them open.
	Procs, Ops int
	Skip       bool
	// Op is set if the run is for calls or requests.
	Op string
}

// Runs returns the runs of a package's entries.
func (b *Budget) Runs(pkg string) []Run {
	var runs []Run
	for _, e := range b.Entries {
		// A limit for any GOMAXPROCS asks for no run beside those of the recorded entries.
		if e.Package != pkg || e.Op != "" || e.Procs == 0 && e.Allocs == nil && len(b.named(pkg, e.Name)) > 1 {
			continue
		}
		run := Run{Name: e.Name, Test: e.ID().Kind != result.Benchmark, Procs: e.Procs, Ops: e.Ops, Skip: b.skips(e.ID())}
		if e.ID().Kind == result.AllocsPerRun {
			// The call sets its own ops and GOMAXPROCS, and needs only its test to run.
			test, _, _ := strings.Cut(e.Name, "/")
			if run.Skip || slices.ContainsFunc(runs, func(r Run) bool { return r.Name == test }) {
				continue
			}
			run = Run{Name: test, Test: true}
		}
		runs = append(runs, run)
	}
	return runs
}

// Procs returns the GOMAXPROCS for a package's workloads that have none on
// record: that of their neighbours, so that it does not depend on who adds
// them, or 0.
func (b *Budget) Procs(pkg string) int {
	var here, anywhere int
	for _, e := range b.Entries {
		if e.ID().Kind == result.AllocsPerRun {
			continue
		}
		if anywhere = cmp.Or(anywhere, e.Procs); e.Package == pkg {
			here = cmp.Or(here, e.Procs)
		}
	}
	return cmp.Or(here, anywhere)
}

// LimitedPackages returns the packages in which the user has set a limit.
func (b *Budget) LimitedPackages() []string {
	var packages []string
	for _, e := range b.Entries {
		if e.limited() {
			packages = append(packages, e.Package)
		}
	}
	return slices.Compact(packages)
}
