package fix

import (
	"context"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/verify"
)

// A checker compares a whole patch with the original code, and finds the step
// to blame if it is worse.
type checker struct {
	e *engine
	// patterns are the user's, and any other package that a change may touch.
	patterns []string
	built    *verify.Built
	tests    verify.Outcomes
	timeout  time.Duration
	vetted   bool
	vet      []gotool.VetReport

	// What the last checks found.
	passed  int
	timings verify.Timings
}

func (c *checker) start(ctx context.Context, e *engine) (err error) {
	c.e, c.patterns = e, slices.Clone(e.Patterns)
	program := e.original.Program
	for _, site := range hotSites(e.original.Result) {
		l := program.LocatePlace(site.Place)
		if l == nil || !l.Owner.InMainModule() || slices.Contains(c.patterns, l.Owner.ImportPath()) {
			continue
		}
		if !slices.ContainsFunc(program.Graph.Named, func(p *gotool.Package) bool { return p.ID == l.Owner.ImportPath() }) {
			c.patterns = append(c.patterns, l.Owner.ImportPath())
		}
	}
	if c.built, err = c.build(ctx, nil); err != nil {
		return err
	}
	began := time.Now()
	c.tests, err = c.built.Test(ctx, verify.TestOptions{Fresh: true})
	// A change that makes a test hang must not cost ten minutes each time.
	c.timeout = time.Minute + 10*time.Since(began)
	return err
}

func (c *checker) build(ctx context.Context, overlay gotool.Overlay) (*verify.Built, error) {
	return verify.Version{Tool: c.e.tool, Overlay: overlay}.Build(ctx, c.patterns)
}

// A check says what is wrong with a version of the code, if anything is.
type check func(ctx context.Context, overlay gotool.Overlay) (why string, err error)

// blame returns the index of a step that must go, and why, or else -1.
func (c *checker) blame(ctx context.Context, final *version) (int, string, error) {
	if why := harm(c.e.original.Result, final.Result); why != "" {
		if i, why, err := c.bisect(ctx, c.allocates); i >= 0 || err != nil {
			return i, why, err
		}
	}
	c.e.report("vetting and testing the patch")
	if i, why, err := c.bisect(ctx, c.works); i >= 0 || err != nil {
		return i, why, err
	}
	c.e.report("timing the patch")
	return c.blameTime(ctx, final)
}

// bisect returns the first step after which a check fails, or -1 if the whole
// patch passes.
func (c *checker) bisect(ctx context.Context, fails check) (int, string, error) {
	steps := c.e.steps
	good, bad := -1, len(steps)-1
	why, err := fails(ctx, steps[bad].after)
	if why == "" || err != nil {
		return -1, "", err
	}
	for bad-good > 1 {
		c.e.report("looking for the change to blame: %s", why)
		middle := (good + bad) / 2
		reason, err := fails(ctx, steps[middle].after)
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

func (c *checker) allocates(ctx context.Context, overlay gotool.Overlay) (string, error) {
	v, err := c.e.measure(ctx, overlay, nil)
	if err != nil {
		return "", err
	}
	return harm(c.e.original.Result, v.Result), nil
}

// works checks that a version compiles, and passes vet and the tests.
func (c *checker) works(ctx context.Context, overlay gotool.Overlay) (string, error) {
	built, err := c.build(ctx, overlay)
	if err != nil {
		return "", err
	}
	if len(built.Problems) > 0 {
		return "it does not compile: " + firstLine(built.Problems[0].Error), nil
	}
	reports, err := built.Vet(ctx)
	if err == nil && len(reports) > 0 && !c.vetted {
		c.vet, err = c.built.Vet(ctx)
		c.vetted = true
	}
	if err != nil {
		return "", err
	}
	if fresh := verify.NewVetReports(c.vet, reports); len(fresh) > 0 {
		return "go vet then reports: " + fresh[0].Message, nil
	}
	tests, err := built.Test(ctx, verify.TestOptions{Timeout: c.timeout})
	if failed := tests.Failed(); len(failed) > 0 {
		return failed[0].String() + " then fails", err
	}
	c.passed = tests.Passed()
	return "", err
}
