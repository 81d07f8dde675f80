// Package verify holds a new version of the code to an old one. It builds,
// vets, tests and times them as the go command would, without the recorder.
// Package compare does the same for what two versions allocate.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/vet"
)

// A Verifier compares new versions with an old one, and runs them all alike.
type Verifier struct {
	// Of the options, Timeout, Short, Exec and Args apply.
	workload.Options
	// TestTimeout limits each package's tests. Zero is the go command's default.
	TestTimeout time.Duration
	// Unnamed holds the packages that are tested though the user did not name them.
	Unnamed []string
	// Old is nil if the old code has none of the packages.
	Old *Version
	// Warnings say what could not be verified.
	Warnings []string

	// The old version is vetted once, and only if a new one has findings.
	oldReports *[]gotool.VetReport
	oldHazards *result.Vet
}

// Warn adds to Warnings, once however many versions it is true of.
func (v *Verifier) Warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(v.Warnings, warning) {
		v.Warnings = append(v.Warnings, warning)
	}
}

// GoVet returns what go vet reports of a version and not of the old one, at
// whatever line, since many projects do not pass it. Both must build.
func (v *Verifier) GoVet(ctx context.Context, now *Version) ([]gotool.VetReport, error) {
	reports, err := now.build.Vet(ctx, now.targets(nil))
	if err != nil || len(reports) == 0 {
		return nil, err
	}
	if v.oldReports == nil {
		old, err := v.Old.build.Vet(ctx, v.Old.targets(nil))
		if err != nil {
			return nil, err
		}
		v.oldReports = &old
	}
	for _, old := range *v.oldReports {
		if i := slices.IndexFunc(reports, func(r gotool.VetReport) bool { r.Position = old.Position; return r == old }); i >= 0 {
			reports = slices.Delete(reports, i, i+1)
		}
	}
	return reports, nil
}

// UnheapVet returns what unheap vet finds in the code that a tool sees, and not
// in the old version. It needs no build. The only error is ctx's.
func (v *Verifier) UnheapVet(ctx context.Context, tool *gotool.Tool, patterns []string) (*result.Vet, error) {
	now, err := vet.Run(ctx, tool, patterns)
	if err == nil && len(now.Findings) > 0 && v.Old != nil && v.oldHazards == nil {
		v.oldHazards, err = vet.Run(ctx, v.Old.Tool, v.Old.Patterns)
	}
	if err != nil {
		v.Warn("unheap vet was left out: %v", err)
		return new(result.Vet), ctx.Err()
	}
	for _, old := range cmp.Or(v.oldHazards, new(result.Vet)).Findings {
		now.Findings = slices.DeleteFunc(now.Findings, func(h result.Hazard) bool { return h.Key == old.Key })
	}
	return now, nil
}

// CompareTests runs a version's tests, and the old one's only to find out whether
// a failure is new. started hears of each run.
func (v *Verifier) CompareTests(ctx context.Context, version *Version, started func(*Version)) (*result.TestReport, error) {
	started(version)
	now, err := v.Test(ctx, version, TestOptions{})
	if err != nil {
		return nil, err
	}
	report := now.Report()
	if len(report.Failing) == 0 || v.Old == nil {
		return report, nil
	}
	started(v.Old)
	old, err := v.Test(ctx, v.Old, TestOptions{Packages: now.Failed().Packages(), Fresh: true})
	if err != nil {
		return nil, err
	}
	broken := now.BrokenSince(old)
	if len(broken) == 0 {
		return report, nil
	}
	started(version)
	again, err := v.Test(ctx, version, TestOptions{Packages: broken.Packages(), Fresh: true})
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
			v.Warn("%s failed once and then passed, so it counts as flaky and not as broken", t)
		} else {
			report.Broken = append(report.Broken, t)
		}
	}
	return report, nil
}
