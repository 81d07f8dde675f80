package fix

import (
	"context"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/fix/candidate"
	"github.com/unheap/unheap/internal/fix/placement"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify"
)

// startVerifier builds and tests the original code, which every version is then held to.
func (e *engine) startVerifier(ctx context.Context, opts measure.Options) (*result.TestReport, error) {
	v := &e.verifier
	v.Options = opts.Options
	// A change may touch any package of the main modules that allocates.
	program := e.original.Program
	named := gotool.IDs(program.Graph.Named)
	for _, site := range candidate.Sites(e.original.Result) {
		place, _ := site.InProduct()
		l := program.LocatePlace(place)
		if l != nil && l.Owner.InMainModule() && !slices.Contains(named, l.Owner.ImportPath()) && !slices.Contains(v.Unnamed, l.Owner.ImportPath()) {
			v.Unnamed = append(v.Unnamed, l.Owner.ImportPath())
		}
	}
	var err error
	if v.Old, err = verify.Build(ctx, e.tool, slices.Concat(e.Patterns, v.Unnamed)); err != nil {
		return nil, err
	}
	began := time.Now()
	tests, err := v.Test(ctx, v.Old, verify.TestOptions{Fresh: true})
	// A change that makes a test hang must not cost ten minutes each time.
	v.TestTimeout = time.Minute + 10*time.Since(began)
	return tests.Report(), err
}

func (e *engine) build(ctx context.Context, overlay gotool.Overlay) (*verify.Version, error) {
	if overlay == nil {
		return e.verifier.Old, nil
	}
	return verify.Build(ctx, e.tool.WithOverlay(overlay), e.verifier.Old.Patterns)
}

// A check says what is wrong with a version of the code, if anything is.
type check func(ctx context.Context, overlay gotool.Overlay) (why string, err error)

// blame returns the index of a step that must go, and why, or else -1.
func (e *engine) blame(ctx context.Context, final *version) (int, string, error) {
	if regression(e.original.Result, final.Result) != "" {
		if i, why, err := e.bisect(ctx, e.allocates); i >= 0 || err != nil {
			return i, why, err
		}
	}
	e.Report("comparing frames and escapes")
	if i, why, err := e.blamePlacement(ctx); i >= 0 || err != nil {
		return i, why, err
	}
	e.Report("vetting and testing the patch")
	if i, why, err := e.bisect(ctx, e.works); i >= 0 || err != nil {
		return i, why, err
	}
	e.Report("checking the patch with unheap vet")
	if i, why, err := e.bisect(ctx, e.addsHazard); i >= 0 || err != nil {
		return i, why, err
	}
	if e.suggests() {
		e.Report("measuring the tests' bytes, and what stays alive")
		for _, check := range []check{e.wastes, e.leaks} {
			if i, why, err := e.bisect(ctx, check); i >= 0 || err != nil {
				return i, why, err
			}
		}
	}
	e.Report("comparing behaviour with unheap same")
	if i, why, err := e.blameBehaviour(ctx); i >= 0 || err != nil {
		return i, why, err
	}
	e.Report("timing the patch")
	return e.blameTime(ctx, final)
}

// bisect returns the first step after which a check fails, or -1 if the whole
// patch passes.
func (e *engine) bisect(ctx context.Context, fails check) (int, string, error) {
	return e.bisectFirst(ctx, len(e.steps), fails)
}

// bisectFirst is bisect for the first n steps.
func (e *engine) bisectFirst(ctx context.Context, n int, fails check) (int, string, error) {
	good, bad := -1, n-1
	why, err := fails(ctx, e.steps[bad].after)
	if why == "" || err != nil {
		return -1, "", err
	}
	for bad-good > 1 {
		e.Report("looking for the change to blame: " + why)
		middle := (good + bad) / 2
		reason, err := fails(ctx, e.steps[middle].after)
		switch {
		case err != nil:
			return -1, "", err
		case reason == "":
			good = middle
		default:
			bad, why = middle, reason
		}
	}
	return bad, why, nil
}

func (e *engine) allocates(ctx context.Context, overlay gotool.Overlay) (string, error) {
	v, err := e.measure(ctx, overlay, nil)
	if err != nil {
		return "", err
	}
	return regression(e.original.Result, v.Result), nil
}

// blamePlacement holds the steps before the first suggestion to the stricter standard.
func (e *engine) blamePlacement(ctx context.Context) (int, string, error) {
	safe := e.steps
	if i := slices.IndexFunc(e.steps, func(s step) bool { return s.assumption != "" }); i >= 0 {
		safe = e.steps[:i]
	}
	for _, n := range slices.Compact([]int{0, len(safe), len(e.steps)})[1:] {
		i, why, err := e.bisectFirst(ctx, n, func(ctx context.Context, overlay gotool.Overlay) (string, error) {
			return e.misplaces(ctx, overlay, n > len(safe))
		})
		if i >= 0 || err != nil {
			return i, why, err
		}
	}
	return -1, "", nil
}

// misplaces checks that a version makes no frame large, and sends nothing new to the heap.
func (e *engine) misplaces(ctx context.Context, overlay gotool.Overlay, suggested bool) (string, error) {
	harms, err := placement.Harms(ctx, e.tool, e.Patterns, overlay)
	// To the compiler, all that a parser holds escapes once it holds a chunk or a lent buffer.
	for _, h := range harms {
		if !h.Elsewhere || !suggested {
			return h.Text, err
		}
	}
	return "", err
}

// works checks that a version compiles, and passes go vet and the tests.
func (e *engine) works(ctx context.Context, overlay gotool.Overlay) (string, error) {
	built, err := e.build(ctx, overlay)
	if err != nil {
		return "", err
	}
	if len(built.Problems) > 0 {
		return "it does not compile: " + firstLine(built.Problems[0].Error), nil
	}
	reports, err := e.verifier.GoVet(ctx, built)
	if err != nil {
		return "", err
	}
	if len(reports) > 0 {
		return "go vet then reports: " + reports[0].Message, nil
	}
	tests, err := e.verifier.Test(ctx, built, verify.TestOptions{})
	if failed := tests.Failed(); len(failed) > 0 {
		return failed[0].String() + " then fails", err
	}
	e.passed = tests.Passed()
	return "", err
}

// addsHazard is a check of its own, since it is too slow to repeat while
// looking for a change that fails another.
func (e *engine) addsHazard(ctx context.Context, overlay gotool.Overlay) (string, error) {
	found, err := e.verifier.UnheapVet(ctx, e.tool.WithOverlay(overlay), e.verifier.Old.Patterns)
	if len(found.Findings) > 0 {
		return "unheap vet then reports: " + found.Findings[0].Message, err
	}
	for _, p := range found.Problems {
		e.verifier.Warn("unheap vet left out %s: %s", p.Package, firstLine(p.Error))
	}
	return "", err
}
