// Package same does the work of unheap same: it runs two versions of the code on
// the same inputs, each in a process of its own, and reports where they differ.
//
// Package change finds what changed, and package inputs the entry points and
// their inputs. Package instrument builds package agent into a test binary for
// each version. This package drives the two, and trusts a difference only once a
// Go test for it has passed on one and failed on the other. See docs/same.md.
package same

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify/same/change"
	"github.com/unheap/unheap/internal/verify/same/inputs"
	"github.com/unheap/unheap/internal/verify/same/instrument"
)

// DefaultTime is what is spent on inputs, unless the user says otherwise.
const DefaultTime = 30 * time.Second

// Untimed is a Time with which Inputs alone ends a search, and no clock steers it.
const Untimed = 1000 * time.Hour

// Options say how hard to look.
type Options struct {
	// Of these, Run, Bench, Short, Exec and Args apply to the tests that are recorded.
	workload.Options
	// Time is what to spend on generated inputs. Inputs, if not 0, also ends the
	// search of an entry point that has had so many.
	Time   time.Duration
	Inputs int
	Seed   uint64
	Races  bool
	// Doing, if not nil, hears of each stage.
	Doing func(string)
}

func (o Options) isTimed() bool { return o.Time < Untimed }

// allowance returns a function that reports whether shrinking may make another
// attempt: for some time, or without a clock for some attempts.
func (o Options) allowance(limit time.Duration, attempts int) func() bool {
	deadline := time.Now().Add(limit)
	return func() bool {
		if o.isTimed() {
			return time.Now().Before(deadline)
		}
		attempts--
		return attempts >= 0
	}
}

// A Version is some packages, as a tool sees them.
type Version struct {
	Tool     *gotool.Tool
	Patterns []string
}

// A side is the old or the new version, as an index.
type side int

const (
	before side = iota
	after
)

var sides = []side{before, after}

// A comparison is one run of the command.
type comparison struct {
	Options
	*change.Change
	doc      *result.Behaviour
	tools    [2]*gotool.Tool
	overlays [2]gotool.Overlay
	hosts    []*host
}

// Run compares two versions. What keeps it from comparing one package is among
// the document's problems.
func Run(ctx context.Context, old, now Version, opts Options) (*result.Behaviour, error) {
	c := &comparison{Options: opts, tools: [2]*gotool.Tool{old.Tool, now.Tool}}
	c.doc = &result.Behaviour{Header: now.Tool.Header(result.SameCommand), Seed: opts.Seed, Functions: []*result.Compared{}}
	if now.Tool.NewerThanUnheap() {
		return nil, fmt.Errorf("this unheap is older than %s, and cannot read its code; reinstall it with `%s`", now.Tool.Version, gotool.Reinstall)
	}
	c.doing("finding what changed")
	var programs [2]*source.Program
	var err error
	for s, v := range []Version{old, now} {
		if programs[s], err = c.load(ctx, v); err != nil {
			return nil, err
		}
	}
	if c.Change, err = change.Find(programs[before], programs[after]); err != nil {
		return nil, err
	}
	if err := c.prepare(inputs.Find(c.Change)); err != nil {
		return nil, err
	}
	c.doc.RacesChecked = opts.Races && len(c.hosts) > 0
	left := c.Time
	for i, h := range c.hosts {
		// However many packages there are, each gets time to find something.
		if err := h.compare(ctx, max(left/time.Duration(len(c.hosts)-i), c.Time/15)); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			h.findings = slices.DeleteFunc(h.findings, func(f *finding) bool { return f.difference == nil })
			h.failed = "its package could not be run"
			c.doc.Problems = append(c.doc.Problems, result.Problem{Package: h.path(), Error: err.Error()})
		}
		left -= h.searched
	}
	c.report()
	return c.doc, nil
}

func (c *comparison) doing(format string, args ...any) {
	if c.Doing != nil {
		c.Doing(fmt.Sprintf(format, args...))
	}
}

func (c *comparison) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.doc.Notes, note) {
		c.doc.Notes = append(c.doc.Notes, note)
	}
}

func (c *comparison) load(ctx context.Context, v Version) (*source.Program, error) {
	build, err := v.Tool.NewBuild(v.Tool.UserOverlay(), false)
	if err != nil {
		return nil, err
	}
	graph, log, err := build.Compile(ctx, v.Patterns, false)
	if err != nil {
		return nil, err
	}
	log.Close()
	for _, p := range graph.Named {
		if err := graph.Err(p); err != nil && len(p.Files()) > 0 {
			c.doc.Problems = append(c.doc.Problems, result.Problem{Package: p.ID, Error: err.Error()})
		}
	}
	return source.New(v.Tool, graph, v.Tool.UserOverlay()), nil
}

// prepare makes each version's overlay, which serves all hosts.
func (c *comparison) prepare(apis []*inputs.API) error {
	if len(apis) == 0 {
		return nil
	}
	recorded := map[string]bool{}
	for _, api := range apis {
		c.hosts = append(c.hosts, newHost(c, api))
		for _, key := range api.Recorded() {
			recorded[key] = true
		}
	}
	library, err := instrument.Library(c.tools[after])
	if err != nil {
		return err
	}
	for s, v := range []*change.Version{c.Old, c.New} {
		changed := [][]*change.Statement{nil, c.Statements}[s]
		probed, probes, err := instrument.Probes(v, changed, recorded)
		if err != nil {
			return err
		}
		for _, h := range c.hosts {
			probed[h.file(side(s), "")] = h.Registry(probes, len(changed))
		}
		c.overlays[s] = c.tools[s].UserOverlay().With(library).With(probed)
	}
	return nil
}
