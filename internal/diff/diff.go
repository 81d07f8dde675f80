// Package diff does the work of unheap diff: it measures a revision and the
// working tree alike, and measures again before it raises an alarm.
package diff

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/git/baseline"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify"
	"github.com/unheap/unheap/internal/verify/same"
)

// Options say what to compare.
type Options struct {
	measure.Options
	Shard measure.Shard
	// Tests, Vet and Time turn on those parts of the verdict.
	Tests, Vet, Time bool
	// Same, if not nil, also compares behaviour.
	Same *same.Options
	// TestTimeout limits each package's tests. Zero is the go command's default.
	TestTimeout time.Duration
	// AllowGrowth, if not nil, picks the new leaks that pass, by key or holder.
	AllowGrowth *regexp.Regexp
}

// A differ compares the working tree with a revision.
type differ struct {
	Options
	base     *baseline.Baseline
	packages []*gotool.Package // the working tree's

	now, old measure.Job
	verifier verify.Verifier
	built    *verify.Version // the working tree, if it is to be tested or timed

	// mixed runs the old code with the new test files, for the borrowed workloads.
	mixed    measure.Job
	borrowed map[result.ID]bool
}

// Run compares the working tree with a git revision.
func Run(ctx context.Context, tool *gotool.Tool, rev string, opts Options) (*result.Diff, error) {
	f := &differ{Options: opts, borrowed: map[result.ID]bool{}}
	if err := f.open(ctx, tool, rev); err != nil {
		return nil, err
	}
	after, err := f.now.Measure(ctx)
	if err != nil {
		return nil, err
	}
	f.now.Ops = measure.OpsOf(after)
	f.old.Ops = f.now.Ops
	before, err := f.old.Measure(ctx)
	if err != nil {
		return nil, fmt.Errorf("measuring %s: %w", f.base.Label, err)
	}
	// The old tests must run before the old code is lent any new test data.
	tests, err := f.test(ctx)
	if err != nil {
		return nil, err
	}
	if err := f.borrow(ctx, before, after); err != nil {
		return nil, err
	}
	further, err := f.withoutRefills(ctx, before, after)
	if err != nil {
		return nil, err
	}
	d, err := f.now.Confirm(ctx, func(repeats ...*result.Result) *result.Diff {
		further.After = repeats
		return compare.Repeated(before, after, further)
	})
	if err != nil {
		return nil, err
	}
	if err := f.leaks(ctx, d); err != nil {
		return nil, err
	}
	if err := f.vet(ctx, d); err != nil {
		return nil, err
	}
	if err := f.same(ctx, d); err != nil {
		return nil, err
	}
	if err := f.time(ctx, d); err != nil {
		return nil, err
	}
	d.Base, d.Head, d.Tests = f.base.Label, result.WorkingTree, tests
	f.finish(d)
	return d, nil
}

func (f *differ) open(ctx context.Context, tool *gotool.Tool, rev string) (err error) {
	if f.base, err = baseline.Open(ctx, tool, rev); err != nil {
		return err
	}
	f.Patterns = gotool.OrHere(f.Patterns)
	listed, err := tool.Find(ctx, f.Patterns, false)
	if err != nil {
		return err
	}
	if err := f.ResolveOps(ctx, tool); err != nil {
		return err
	}
	f.packages = f.Shard.Pick(listed.Named)
	f.now = measure.Job{Tool: tool, Options: f.Options.Options, Packages: gotool.IDs(f.packages)}
	f.old = measure.Job{Tool: f.base.Tool, Options: f.Options.Options}
	f.verifier = verify.Verifier{Options: f.now.Options.Options, TestTimeout: f.TestTimeout}
	f.Report("building " + f.base.Label)
	f.verifier.Old, err = f.base.Build(ctx, f.Patterns, func(path string) bool {
		return slices.Contains(f.now.Packages, path) || f.Shard.First() && !slices.Contains(listed.Named, listed.Lookup(path))
	})
	if f.verifier.Old != nil {
		f.old.Packages = f.verifier.Old.Patterns
	}
	if err == nil && len(f.packages) > 0 && (f.Tests || f.Time) {
		f.Report("building " + result.WorkingTree)
		f.built, err = verify.Build(ctx, tool, f.now.Targets())
	}
	return err
}

// borrow adds to before the workloads that only the new test files have, where
// those compile with the old code. Calls that other tests make now are replaced alike.
func (f *differ) borrow(ctx context.Context, before, after *result.Result) error {
	fresh := map[string][]result.ID{}
	for _, c := range compare.Results(before, after).Changes {
		if (c.Outcome == result.New || c.TestsDiffer()) && slices.Contains(f.old.Packages, c.Package) {
			fresh[c.Package] = append(fresh[c.Package], c.ID)
		}
	}
	f.mixed = f.old
	f.mixed.Packages = nil
	for _, p := range f.packages {
		if len(fresh[p.ID]) == 0 {
			continue
		}
		f.Report("building " + f.base.Label + " with the new tests of " + p.ID)
		overlay, err := f.base.BorrowTests(ctx, p)
		if err != nil {
			return err
		}
		if overlay != nil {
			f.mixed.Overlay, f.mixed.Packages = f.mixed.Overlay.With(overlay), append(f.mixed.Packages, p.ID)
		}
	}
	extra, err := f.mixed.Measure(ctx)
	if err != nil {
		return err
	}
	extra.Messages = result.Messages{}
	extra.Workloads = slices.DeleteFunc(extra.Workloads, func(w *result.Workload) bool {
		f.borrowed[w.ID] = w.Status == result.OK && slices.Contains(fresh[w.Package], w.ID)
		return !f.borrowed[w.ID]
	})
	before.Workloads = slices.DeleteFunc(before.Workloads, func(w *result.Workload) bool { return f.borrowed[w.ID] })
	return before.Merge(extra)
}

// withoutRefills measures both sides again with pools kept full, where collections
// emptied them. The totals stay those of the first run, which go test would see.
func (f *differ) withoutRefills(ctx context.Context, before, after *result.Result) (compare.Repeats, error) {
	packages := compare.Refilled(before, after)
	var runs [3]*result.Result
	for i, j := range []measure.Job{f.old, f.mixed, f.now} {
		if j.KeepPools, j.Lives = true, false; !slices.Contains(packages, gotool.NamedByFiles) {
			j.Packages = slices.DeleteFunc(slices.Clone(j.Packages), func(p string) bool { return !slices.Contains(packages, p) })
		}
		var err error
		if runs[i], err = j.Measure(ctx); err != nil {
			return compare.Repeats{}, err
		}
	}
	runs[1].Workloads = slices.DeleteFunc(runs[1].Workloads, func(w *result.Workload) bool { return !f.borrowed[w.ID] })
	after.Add(&runs[2].Code)
	return compare.Repeats{PoolsKeptBefore: runs[:2], PoolsKeptAfter: runs[2:]}, nil
}

// leaks judges what starts to grow. Both sides run on first: the new code so that
// a cache can fill, and the old in case its first run missed the same growth.
func (f *differ) leaks(ctx context.Context, d *result.Diff) error {
	if !f.Lives {
		return nil
	}
	suspects := compare.LeaksSince(d.Before, d.After, f.AllowGrowth).Suspects(d)
	own := slices.DeleteFunc(slices.Clone(suspects), func(id result.ID) bool { return f.borrowed[id] })
	borrowed := slices.DeleteFunc(slices.Clone(suspects), func(id result.ID) bool { return !f.borrowed[id] })
	old, err := f.old.RunOn(ctx, own)
	if err != nil {
		return err
	}
	mixed, err := f.mixed.RunOn(ctx, borrowed)
	if err != nil {
		return err
	}
	gate := compare.LeaksSince(d.Before, d.After, f.AllowGrowth, old, mixed)
	if gate.Long, err = f.now.RunOn(ctx, gate.Suspects(d)); err == nil {
		gate.Judge(d)
	}
	return err
}

func (f *differ) test(ctx context.Context) (*result.TestReport, error) {
	if !f.Tests || f.built == nil {
		return nil, nil
	}
	labels := map[*verify.Version]string{f.verifier.Old: f.base.Label, f.built: result.WorkingTree}
	return f.verifier.CompareTests(ctx, f.built, func(v *verify.Version) {
		f.Report("testing " + labels[v])
		labels[v] += " again"
	})
}

// vet adds the unsafe allocation tricks that the change brings.
func (f *differ) vet(ctx context.Context, d *result.Diff) error {
	if !f.Vet || len(f.packages) == 0 {
		return nil
	}
	f.Report("checking " + result.WorkingTree + " with unheap vet")
	found, err := f.verifier.UnheapVet(ctx, f.now.Tool, f.now.Targets())
	if len(found.Findings) > 0 {
		d.Hazards = found.Findings
		d.After.Add(&found.Code)
	}
	return err
}

// time adds a timing to each benchmark that was compared.
func (f *differ) time(ctx context.Context, d *result.Diff) error {
	if !f.Time {
		return nil
	}
	var own, borrowed []result.ID
	for _, c := range d.Changes {
		switch {
		case c.Kind != result.Benchmark || c.Before == nil || c.After == nil:
		case f.borrowed[c.ID]:
			borrowed = append(borrowed, c.ID)
		default:
			own = append(own, c.ID)
		}
	}
	if err := f.timeAgainst(ctx, d, f.verifier.Old, own); err != nil || len(borrowed) == 0 {
		return err
	}
	mixed, err := verify.Build(ctx, f.base.Tool.WithOverlay(f.mixed.Overlay), f.mixed.Targets())
	if err != nil {
		return err
	}
	return f.timeAgainst(ctx, d, mixed, borrowed)
}

func (f *differ) timeAgainst(ctx context.Context, d *result.Diff, old *verify.Version, ids []result.ID) error {
	each, _ := time.ParseDuration(f.Benchtime) // a count of ops is too short to time
	timings, err := f.verifier.Time(ctx, old, f.built, ids, verify.TimeOptions{Each: each, Progress: func(done, total int) {
		f.Report(fmt.Sprintf("timing benchmark %d of %d (-time=false skips this)", done+1, total))
	}})
	for _, c := range d.Changes {
		c.Time = cmp.Or(timings[c.ID], c.Time)
	}
	return err
}

// finish says how the comparison was made, and draws the verdict.
func (f *differ) finish(d *result.Diff) {
	for _, m := range d.Before.Modules {
		// The copy is about to go, and the same paths are best opened at home.
		if now := d.After.Module(m.Path); now != nil && m.Main {
			m.Dir, m.Folder = now.Dir, now.Folder
		} else if m.Main {
			m.Dir = ""
		}
	}
	d.Notes = f.base.Notes
	for _, p := range f.packages {
		var borrowed, fresh, changed bool
		for _, c := range d.Changes {
			if c.Package == p.ID {
				c.NewTests = f.borrowed[c.ID]
				borrowed, fresh = borrowed || c.NewTests, fresh || c.Outcome == result.New
				changed = changed || !c.NewTests && (c.Outcome == result.More || c.Outcome == result.Fewer)
			}
		}
		if borrowed {
			d.Notes = append(d.Notes, fmt.Sprintf("%s lacks some workloads or test cases of %s, so for those the old code was measured with the new test files", f.base.Label, p.ID))
		}
		if fresh && slices.Contains(f.old.Packages, p.ID) {
			d.Notes = append(d.Notes, fmt.Sprintf("the new workloads of %s do not build or pass with the old code, so they have no figures from before", p.ID))
		}
		if changed && f.base.TestsChanged(p) {
			d.Notes = append(d.Notes, fmt.Sprintf("the test files of %s changed too; a workload that both sides have ran from each side's own", p.ID))
		}
	}
	if d.StartsToGrow() {
		d.Notes = append(d.Notes, "if the growth is meant, accept it with -allow-growth and a regexp for its site or holder")
	}
	f.suggestSame(d)
	d.Warnings = slices.Concat(d.Warnings, f.base.Warnings, f.verifier.Warnings)
	f.Shard.Label(d.After)
	compare.Conclude(d)
}
