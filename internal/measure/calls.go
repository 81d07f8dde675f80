package measure

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/lives"
	"github.com/unheap/unheap/internal/record/ops"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// The most times that a test runs. A gate must also see what chance does.
const reportRounds, gateRounds = 5, 9

// wantsCalls reports whether a package's tests are to run for their ops.
func (b *Build) wantsCalls(pkg *gotool.Package, opts Options) bool {
	return b.hooked != nil && declares(b.Graph, pkg, testKinds...) && slices.ContainsFunc(opts.Passes(pkg.ID), Pass.hasCalls)
}

func (p Pass) hasCalls() bool { return p.Op == nil || len(p.Op) > 0 }

// wants takes a function for part of the API even if another package's budget names it.
func (p Pass) wants(w *ops.Workload) bool {
	if p.Op == nil || slices.Contains(p.Op, w.Calls.Op) {
		return true
	}
	w.Calls.Op = result.API
	return w.Kind == result.Call && slices.Contains(p.Op, result.API)
}

// measureCalls adds the workloads that -op makes of a package's tests, and the tests that fail.
func (b *Build) measureCalls(ctx context.Context, bin workload.Binary, opts Options, r *result.Result) (err error) {
	opts.Run, opts.Started = cmp.Or(opts.OpTests, "."), func(name string) { b.Report("running " + bin.Package.ID + " " + name) }
	plan := recorder.Plan{Rounds: reportRounds, Gate: opts.gate}
	if opts.gate {
		plan.Rounds = gateRounds
	}
	var failed []*workload.Run
	var found []*ops.Workload
	for _, pass := range opts.Passes(bin.Package.ID) {
		if !pass.hasCalls() || err != nil {
			continue
		}
		var tests [][]*workload.Run
		tests, err = workload.RecordCalls(ctx, bin, opts.Options, pass.Procs, plan)
		for _, rounds := range tests {
			if rounds[0].Status.IsFailure() {
				failed = append(failed, rounds[0])
			}
		}
		for _, w := range b.hooked.OfTests(tests, b.hooked.Sources(b.Graph, bin.Package)) {
			if pass.wants(w) {
				found = append(found, w)
			}
		}
	}
	fill(b.tally(bin.Package, failed), r)
	if all := b.fillCalls(ctx, bin.Package, opts, found, r); opts.Lives && ctx.Err() == nil {
		b.followCalls(ctx, bin.Package, opts, all, r)
	}
	return err
}

// noteUncalled warns of the functions that -op names, and that have no workload.
func (b *Build) noteUncalled(r *result.Result, format string) {
	for _, op := range b.Op {
		if !slices.Contains(DefaultOps, op) && !slices.ContainsFunc(r.Workloads, func(w *result.Workload) bool { return w.Kind == result.Call && w.Name == op }) {
			r.Warnings = append(r.Warnings, fmt.Sprintf(format, result.ShortName(op)))
		}
	}
}

// A called is a workload of calls or requests that is in the result.
type called struct {
	*tallied
	ops *ops.Workload
}

func (b *Build) fillCalls(ctx context.Context, pkg *gotool.Package, opts Options, found []*ops.Workload, r *result.Result) (all []called) {
	var runs []*workload.Run
	for _, w := range found {
		runs = append(runs, w.Run)
	}
	tallies := b.tally(pkg, runs)
	if ctx.Err() == nil {
		for i, t := range tallies {
			t.tests = plainTests(found[i])
		}
		b.probeBranches(ctx, pkg, opts, tallies)
	}
	for i, t := range tallies {
		fill([]*tallied{t}, r, opts.Watch...)
		t.workload.Calls = found[i].Calls
		// A server that stands in for another is the tests' own tool.
		isUsers := func(s *result.Site) bool { return s.File != "" && !s.TestCode }
		if t.Kind == result.Request && slices.Contains(b.Op, result.API) && !found[i].ByUser && !slices.ContainsFunc(t.workload.Sites, isUsers) {
			r.Workloads = r.Workloads[:len(r.Workloads)-1]
			continue
		}
		all = append(all, called{t, found[i]})
	}
	return all
}

// plainTests returns the workload's tests, or none if a plain run of quick tests would not make all its calls.
func plainTests(w *ops.Workload) (names []string) {
	for _, part := range w.Parts {
		if names = append(names, part.Name); !strings.HasPrefix(part.Name, "Test") || part.Elapsed > slowestRerun {
			return nil
		}
	}
	return names
}

// addProgramsCalls puts a program's ops before its own workload, which stays only if it has more to tell.
func (b *Build) addProgramsCalls(ctx context.Context, pkg *gotool.Package, run *workload.Run, opts Options, r *result.Result) {
	whole := r.Workloads[0]
	r.Workloads = nil
	for _, c := range b.fillCalls(ctx, pkg, opts, b.hooked.OfProgram(run.Calls), r) {
		lives.Lend(c.workload, whole)
		c.tally.Reword(advice.Explain)
	}
	if len(r.Workloads) == 0 {
		r.Warnings = append(r.Warnings, "the program made no call or request for -op, so this is its whole run")
	} else {
		b.noteUncalled(r, "the program did not call %s")
	}
	if len(r.Workloads) == 0 || whole.Status != result.OK || opts.Cost || opts.Lives {
		r.Workloads = append(r.Workloads, whole)
	}
}
