package same

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/verify/same/inputs"
	"github.com/unheap/unheap/internal/verify/same/instrument"
)

// A host is a package with entry points. Its test binaries run them.
type host struct {
	*inputs.API
	c       *comparison
	targets []*target
	// withoutTests is set if the package's own tests do not build.
	withoutTests bool
	binaries     [2]workload.Binary
	// warm holds the processes that run one trial after another.
	warm pair

	// tolerated holds the shapes of the changes that the old version has shown, and
	// muted those of the differences that came to nothing.
	tolerated, muted map[string]bool
	// substrings holds the results that are parts of an argument, by shape.
	substrings map[string]*target
	// stops counts, by callee, the trials that the guard stopped, and hangs those that ran out of time.
	stops, hangs map[string]int
	// passes counts, for each changed statement, the trials that ran it and agreed.
	passes []int
	// claims holds, for each changed statement, the sum of the targets' claims on it.
	claims []float64
	// initial holds the changed statements that run as the packages are initialized.
	initial  []int32
	findings []*finding
	searched time.Duration
	// failed, if not empty, says why no input could be generated.
	failed string
}

func newHost(c *comparison, api *inputs.API) *host {
	h := &host{API: api, c: c, tolerated: map[string]bool{}, muted: map[string]bool{}, stops: map[string]int{}, hangs: map[string]int{}, substrings: map[string]*target{}, passes: make([]int, len(c.Statements))}
	h.claims = make([]float64, len(c.Statements))
	for _, e := range api.Entries {
		t := newTarget(e, api.NewGenerator(e, c.Seed))
		h.targets = append(h.targets, t)
		for _, s := range t.Reaches {
			h.claims[s] += t.claim(s)
		}
	}
	return h
}

func (h *host) path() string { return h.Host.Types.Path() }

func (h *host) listed(s side) *gotool.Package {
	if s == before {
		return h.Old.Listed(h.path())
	}
	return h.Host.Listed
}

func (h *host) testFiles(s side) map[string]string { return inputs.TestFiles(h.listed(s).Dir) }

// file returns the path of a test file to add. Initializers run in the order of
// their files, and that of the registry, which has no infix, must be the last.
func (h *host) file(s side, infix string) string {
	return filepath.Join(h.listed(s).Dir, "zzzz_unheap"+infix+"_test.go")
}

func (h *host) compare(ctx context.Context, budget time.Duration) (err error) {
	defer func() {
		// Code that the generator did not foresee must cost one package, not the report.
		if r := recover(); r != nil {
			err = fmt.Errorf("unheap failed on it, which is a bug: %v", r)
		}
	}()
	h.c.doing("building both versions of %s", h.path())
	if err = h.linkBoth(ctx); err != nil && len(h.testFiles(before))+len(h.testFiles(after)) > 0 {
		h.withoutTests = true
		if err = h.linkBoth(ctx); err == nil {
			h.c.note("the tests of %s do not build in both versions, so none of their calls was recorded", h.path())
		}
	}
	if err != nil {
		return err
	}
	h.c.doing("recording the calls that the tests of %s make", h.path())
	recorded, err := h.record(ctx)
	if err != nil {
		return err
	}
	for _, v := range []*gotool.Graph{h.Old.Graph, h.New.Graph} {
		if path := instrument.Unguarded(v.Closure(v.Lookup(h.path()))); path != "" {
			h.failed = recordedOnly + path + " makes system calls that cannot be stopped"
		}
	}
	if h.failed == "" {
		h.c.doing("trying inputs on %s", h.path())
		if err := h.search(ctx, recorded, budget); err != nil {
			return err
		}
		if err := h.checkRaces(ctx); err != nil {
			return err
		}
		if err := h.runTests(ctx); err != nil {
			return err
		}
	}
	return h.compareRecorded(ctx, recorded)
}

// linkBoth builds the two at once, unless each would compile the standard library.
func (h *host) linkBoth(ctx context.Context) error {
	build, err := h.c.tools[after].NewBuild(h.c.overlays[after], false)
	if err != nil {
		return err
	}
	first := build.IsFirst(ctx)
	var errs [2]error
	var links sync.WaitGroup
	for _, s := range sides {
		if links.Go(func() { h.binaries[s], errs[s] = h.link(ctx, s, false, nil) }); first {
			links.Wait()
		}
	}
	links.Wait()
	return cmp.Or(errs[:]...)
}

// link builds a version's test binary, with some more files.
func (h *host) link(ctx context.Context, s side, race bool, more gotool.Overlay) (workload.Binary, error) {
	overlay := h.c.overlays[s].With(more)
	if h.withoutTests {
		for name := range h.testFiles(s) {
			overlay[filepath.Join(h.listed(s).Dir, name)] = nil
		}
	}
	// Both run in the working tree, so that they see the same data files.
	binary := workload.Binary{Tool: h.c.tools[s], Package: h.Host.Listed}
	build, err := binary.Tool.NewBuild(overlay, false)
	if err != nil {
		return binary, err
	}
	if race {
		build = build.WithRace()
	}
	if binary.Path, err = build.LinkTest(ctx, h.listed(s), nil); err != nil {
		return binary, fmt.Errorf("building the %s version: %w", []string{"old", "new"}[s], err)
	}
	return binary, nil
}
