package guard

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/git/baseline"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify"
)

const workingTree = "the working tree"

// DiffOptions say what to compare.
type DiffOptions struct {
	measure.Options
	Shard Shard
	// Tests, Vet and Time turn on those parts of the verdict.
	Tests, Vet, Time bool
	// TestTimeout limits each package's tests. Zero is the go command's default.
	TestTimeout time.Duration
}

// A differ compares the working tree with a revision.
type differ struct {
	DiffOptions
	base     *baseline.Baseline
	packages []*gotool.Package // the working tree's

	now, old job
	// The plain builds. oldBuilt is nil if the revision has none of the packages.
	nowBuilt, oldBuilt *verify.Built

	// mixed runs the old code with the new test files, for the borrowed workloads.
	mixed    job
	borrowed map[result.ID]bool

	notes, warnings []string
}

// Diff compares the working tree with a git revision.
func Diff(ctx context.Context, tool *gotool.Tool, rev string, opts DiffOptions) (*result.Diff, error) {
	f := &differ{DiffOptions: opts, borrowed: map[result.ID]bool{}}
	if err := f.open(ctx, tool, rev); err != nil {
		return nil, err
	}
	after, err := f.now.settle(ctx)
	if err != nil {
		return nil, err
	}
	f.old.pins = f.now.pins
	before, err := f.old.measure(ctx)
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
	calm, err := f.withoutRefills(ctx, before, after)
	if err != nil {
		return nil, err
	}
	d, err := f.now.confirm(ctx, func(repeats ...*result.Result) *result.Diff {
		calm.After = repeats
		return compare.Repeated(before, after, calm)
	})
	if err != nil {
		return nil, err
	}
	if err := f.vet(ctx, d); err != nil {
		return nil, err
	}
	if err := f.time(ctx, d); err != nil {
		return nil, err
	}
	d.Base, d.Head, d.Tests = f.base.Label, workingTree, tests
	f.finish(d)
	return d, nil
}

func (f *differ) report(doing string) {
	if f.Progress != nil {
		f.Progress(doing)
	}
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
	f.packages = f.Shard.pick(listed.Named)
	f.now = job{tool: tool, opts: f.Options, packages: gotool.IDs(f.packages)}
	f.old = job{tool: f.base.Tool, opts: f.Options}
	f.report(measure.Building + " " + f.base.Label)
	all := gotool.IDs(listed.Named)
	f.oldBuilt, f.old.packages, err = f.base.Build(ctx, f.Patterns, func(path string) bool {
		return slices.Contains(f.now.packages, path) || f.Shard.first() && !slices.Contains(all, path)
	})
	if err == nil && len(f.packages) > 0 && (f.Tests || f.Time) {
		f.report(measure.Building + " " + workingTree)
		f.nowBuilt, err = verify.Version{Tool: tool}.Build(ctx, f.now.patterns())
	}
	return err
}

// borrow adds to before the workloads that only the new test files have, where
// those compile with the old code.
func (f *differ) borrow(ctx context.Context, before, after *result.Result) error {
	fresh := map[string][]result.ID{}
	for _, c := range compare.Results(before, after).Changes {
		if c.Outcome == result.New && slices.Contains(f.old.packages, c.Package) {
			fresh[c.Package] = append(fresh[c.Package], c.ID)
		}
	}
	f.mixed = f.old
	f.mixed.packages = nil
	for _, p := range f.packages {
		if len(fresh[p.ID]) == 0 {
			continue
		}
		f.report(measure.Building + " " + f.base.Label + " with the new tests of " + p.ID)
		overlay, err := f.base.BorrowTests(ctx, p)
		if err != nil {
			return err
		}
		if overlay != nil {
			f.mixed.opts.Overlay, f.mixed.packages = f.mixed.opts.Overlay.With(overlay), append(f.mixed.packages, p.ID)
		}
	}
	extra, err := f.mixed.measure(ctx)
	if err != nil {
		return err
	}
	extra.Messages = result.Messages{}
	extra.Workloads = slices.DeleteFunc(extra.Workloads, func(w *result.Workload) bool {
		f.borrowed[w.ID] = w.Status == result.OK && slices.Contains(fresh[w.Package], w.ID)
		return !f.borrowed[w.ID]
	})
	return before.Merge(extra)
}

// withoutRefills measures both sides again with pools kept full, where collections
// emptied them. The totals stay those of the first run, which go test would see.
func (f *differ) withoutRefills(ctx context.Context, before, after *result.Result) (compare.Repeats, error) {
	packages := compare.Refilled(before, after)
	var runs [3]*result.Result
	for i, j := range []job{f.old, f.mixed, f.now} {
		var err error
		if runs[i], err = j.calmly(packages).measure(ctx); err != nil {
			return compare.Repeats{}, err
		}
	}
	runs[1].Workloads = slices.DeleteFunc(runs[1].Workloads, func(w *result.Workload) bool { return !f.borrowed[w.ID] })
	after.Add(&runs[2].Code)
	return compare.Repeats{CalmBefore: runs[:2], CalmAfter: runs[2:]}, nil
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
			f.notes = append(f.notes, fmt.Sprintf("%s lacks some workloads of %s, so for those the old code was measured with the new test files", f.base.Label, p.ID))
		}
		if fresh && slices.Contains(f.old.packages, p.ID) {
			f.notes = append(f.notes, fmt.Sprintf("the new workloads of %s do not build or pass with the old code, so they have no figures from before", p.ID))
		}
		if changed && f.base.TestsChanged(p) {
			f.notes = append(f.notes, fmt.Sprintf("the test files of %s changed too; a workload that both sides have ran from each side's own", p.ID))
		}
	}
	d.Notes = slices.Concat(f.base.Notes, f.notes)
	d.Warnings = slices.Concat(d.Warnings, f.base.Warnings, f.warnings)
	f.Shard.label(d.After)
	compare.Conclude(d)
}
