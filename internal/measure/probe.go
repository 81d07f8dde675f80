package measure

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/code/probe"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

// slowestRerun is the longest that a workload may take and still be run again.
const slowestRerun = 10 * time.Second

// probeBranches finds out which of the branches in the explanations the workloads take, and which
// watched functions they call, as far as opts asks. If that fails, those stay unknown, which is all that the report says.
func (b *Build) probeBranches(ctx context.Context, pkg *gotool.Package, opts Options, all []*tallied) {
	var probes probe.Set
	plans := map[rerun]recorder.Plan{}
	embedded := b.Graph.Embedded()
	for _, t := range all {
		if t.tally == nil || t.Status != result.OK || t.Elapsed > slowestRerun || t.Kind.IsCalls() && t.tests == nil {
			continue
		}
		for _, p := range opts.probes(t) {
			if !b.Tool.InModCache(p.Path) && !embedded[p.Path] {
				if !slices.Contains(probes, p) {
					probes = append(probes, p)
				}
				planFor(plans, t, all, t.Window.N)
			}
		}
	}
	if len(probes) == 0 {
		return
	}
	b.Report("checking which branches ran in " + pkg.ID)
	marked, ran, err := probes.MarkByAllocating(b.text, func(file string) string {
		return cmp.Or(b.Program.Locate(file), new(source.Location)).Path
	})
	if err != nil {
		return
	}
	link := b.link(ctx, b.withText(b.compiled.With(marked)), pkg)
	defer link.remove()
	if link.err != nil {
		return
	}
	for pass, plan := range plans {
		runs, _ := pass.record(ctx, link.Binary, opts.Options, plan)
		for _, run := range runs {
			if i := slices.IndexFunc(all, func(t *tallied) bool { return t.ID == run.ID }); i >= 0 && run.Status == result.OK && run.Window != nil {
				all[i].ran = ran(run.Window)
			}
		}
		for _, t := range all {
			if whole := together(runs, t.tests); whole != nil && t.Procs == pass.procs {
				t.ran = ran(whole)
			}
		}
	}
}

func (opts Options) probes(t *tallied) (probes probe.Set) {
	if opts.Branches {
		probes = t.tally.Probes()
	}
	if len(probes) > 0 && opts.Shown != nil {
		// It takes the advice to tell which sites are shown.
		draft := &result.Workload{ID: t.ID}
		t.tally.Fill(draft, new(result.Result), nil, advice.Explain)
		probes = t.tally.ProbesOf(opts.Shown(draft))
	}
	for _, f := range opts.Watch {
		if t.Kind.HasOps() {
			probes = append(probes, f.Entry)
		}
	}
	return probes
}

// together returns all that some tests allocated, or nil unless they all passed.
func together(runs []*workload.Run, tests []string) *sample.Window {
	whole, passed := new(sample.Window), 0
	for _, run := range runs {
		if test, _, _ := strings.Cut(run.Name, "/"); slices.Contains(tests, test) && run.Status == result.OK && run.Window != nil {
			if whole.Stacks = append(whole.Stacks, run.Window.Stacks...); run.Kind == result.Test {
				passed++
			}
		}
	}
	if passed == 0 || passed < len(tests) {
		return nil
	}
	return whole
}
