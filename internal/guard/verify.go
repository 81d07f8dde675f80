package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify"
	"github.com/unheap/unheap/internal/vet"
)

// test runs the working tree's tests, and the revision's only to find out
// whether a failure is new.
func (f *differ) test(ctx context.Context) (*result.TestReport, error) {
	if !f.Tests || f.nowBuilt == nil {
		return nil, nil
	}
	opts := verify.TestOptions{Timeout: f.TestTimeout, Short: f.Short, Exec: f.Exec, Args: f.Args}
	f.report("testing " + workingTree)
	now, err := f.nowBuilt.Test(ctx, opts)
	if err != nil {
		return nil, err
	}
	report := &result.TestReport{Passed: now.Passed(), Broken: []result.TestOutcome{}, Failing: now.Failed()}
	if len(report.Failing) == 0 || f.oldBuilt == nil {
		return report, nil
	}
	f.report("testing " + f.base.Label)
	opts.Packages, opts.Fresh = now.Failed().Packages(), true
	old, err := f.oldBuilt.Test(ctx, opts)
	if err != nil {
		return nil, err
	}
	broken := now.BrokenSince(old)
	if len(broken) == 0 {
		return report, nil
	}
	f.report("testing " + workingTree + " again")
	opts.Packages = broken.Packages()
	again, err := f.nowBuilt.Test(ctx, opts)
	if err != nil {
		return nil, err
	}
	for _, t := range broken {
		if t.Name == "" && !slices.Contains(report.Failing, t) {
			continue // the binary fails only because a new test does
		}
		report.Failing = slices.DeleteFunc(report.Failing, func(other result.TestOutcome) bool {
			inside := other.Package == t.Package && strings.HasPrefix(other.Name, t.Name+"/")
			if inside {
				t.Output = strings.TrimLeft(t.Output+"\n"+other.Output, "\n")
			}
			return inside || other.Package == t.Package && other.Name == t.Name
		})
		if again.Status(t) == result.OK {
			f.warnings = append(f.warnings, fmt.Sprintf("%s failed once and then passed, so it counts as flaky and not as broken", t))
		} else {
			report.Broken = append(report.Broken, t)
		}
	}
	return report, nil
}

// vet adds the unsafe allocation tricks that the change brings.
func (f *differ) vet(ctx context.Context, d *result.Diff) error {
	if !f.Vet || len(f.packages) == 0 {
		return nil
	}
	f.report("checking " + workingTree + " with unheap vet")
	now, err := vet.Run(ctx, f.now.tool, f.now.patterns())
	old := new(result.Vet)
	if err == nil && len(now.Findings) > 0 && len(f.old.packages) > 0 {
		old, err = vet.Run(ctx, f.old.tool, f.old.patterns())
	}
	if err != nil {
		f.warnings = append(f.warnings, "unheap vet was left out: "+err.Error())
		return ctx.Err()
	}
	d.Hazards = append(d.Hazards, now.Since(old)...)
	if len(d.Hazards) > 0 {
		d.After.Add(&now.Code)
	}
	return nil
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
	if err := f.race(ctx, d, f.oldBuilt, own); err != nil || len(borrowed) == 0 {
		return err
	}
	built, err := verify.Version{Tool: f.base.Tool, Overlay: f.mixed.opts.Overlay}.Build(ctx, f.mixed.patterns())
	if err != nil {
		return err
	}
	return f.race(ctx, d, built, borrowed)
}

func (f *differ) race(ctx context.Context, d *result.Diff, old *verify.Built, ids []result.ID) error {
	each, _ := time.ParseDuration(f.Benchtime) // a count of ops is too short to time
	timings, err := verify.Time(ctx, old, f.nowBuilt, ids, verify.TimeOptions{
		Each: each, Timeout: f.Timeout, Short: f.Short, Exec: f.Exec, Args: f.Args,
		Progress: func(done, total int) {
			f.report(fmt.Sprintf("timing benchmark %d of %d (-time=false skips this)", done+1, total))
		},
	})
	f.warnings = append(f.warnings, timings.Warnings...)
	for _, c := range d.Changes {
		if t := timings.ByID[c.ID]; t != nil {
			c.Time = t
		}
	}
	return err
}
