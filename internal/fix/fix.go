// Package fix is the engine of unheap fix. It offers each measured site to the
// rules of package rewrite, measures what they propose through overlays, and
// keeps what gains and passes a look at the compiler's frames and escapes, go vet,
// unheap vet, the tests and a timing.
//
// It works in rounds, since one change uncovers the next. A round changes each
// function at most once, so one measurement tells what each change did.
package fix

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/fix/candidate"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
	"github.com/unheap/unheap/internal/rewrite/rules"
	"github.com/unheap/unheap/internal/verify"
)

// Options say what to fix.
type Options struct {
	measure.Options
	// Rules holds the rules to use. Empty is all that need no assumption.
	Rules []*rewrite.Rule
	// Write applies the patch to the files.
	Write bool
	// Site, if it is set, is the key of the only site to change.
	Site string
}

// A version is the code with some changes made, and what it allocates.
type version struct {
	overlay gotool.Overlay
	*measure.Measurement
	// charged is the result that changes are judged by: see chargeCallers.
	charged *result.Result
}

// A step is a change that was made to the code that the steps before it left.
type step struct {
	*trial
	summary       string
	before, after gotool.Overlay
	// seenIn is the code that the site's places refer to.
	seenIn gotool.Overlay
	adds   candidate.Size
}

type engine struct {
	Options
	tool     *gotool.Tool
	original *version
	files    snapshot
	verifier verify.Verifier
	steps    []step
	// dropped holds the trials that failed, by signature.
	dropped map[string]rejection
	// retried holds those that have had their second chance.
	retried map[string]bool
	evidence

	// What the last checks of the whole patch found.
	passed  int
	timings verify.Timings
}

// Run looks for a patch. What keeps it from doing the whole job is among the
// document's problems; nothing is then written.
func Run(ctx context.Context, tool *gotool.Tool, opts Options) (*result.Fix, error) {
	if tool.NewerThanUnheap() {
		return nil, fmt.Errorf("this unheap is older than %s, and cannot prove a change safe; reinstall it with `%s`", tool.Version, gotool.Reinstall)
	}
	if len(opts.Rules) == 0 {
		opts.Rules = rules.Safe()
	}
	opts.Patterns = gotool.OrHere(opts.Patterns)
	e := &engine{Options: opts, tool: tool, dropped: map[string]rejection{}, retried: map[string]bool{}}
	doc, err := e.start(ctx)
	if err != nil || !doc.Complete() || len(e.original.Workloads) == 0 {
		return doc, err
	}
	if e.original, err = e.chooseOps(ctx, e.original); err != nil {
		return nil, err
	}
	doc.Before = e.original.Result
	final, err := e.improve(ctx)
	if err != nil {
		return nil, err
	}
	// The advice on what is left is chosen by lives, as in a report.
	if e.Site == "" && len(candidate.Sites(final.Result)) > 0 {
		e.Report("following the lives of what is left")
		if final, err = e.measureLives(ctx, final.overlay); err != nil {
			return nil, err
		}
		if len(e.steps) == 0 {
			e.original, doc.Before = final, final.Result
		}
	}
	if err := e.describe(ctx, doc, final); err != nil {
		return nil, err
	}
	// Only an editor can tell whether its buffers are still as they were.
	if len(e.steps) > 0 && len(tool.Buffers()) == 0 {
		err = e.files.unchanged(final.overlay)
		if err == nil && opts.Write {
			err = e.files.write(final.overlay)
			doc.Written = err == nil
		}
		if err != nil {
			doc.Problems = append(doc.Problems, result.Problem{Error: err.Error()})
		}
	}
	return doc, nil
}

// start measures and tests the code as it is.
func (e *engine) start(ctx context.Context) (*result.Fix, error) {
	e.files = takeSnapshot(ctx, e.tool, e.Patterns)
	maps.Copy(e.files, e.tool.Buffers())
	m, err := measure.Tests(ctx, e.tool, e.Options.Options)
	if err != nil {
		return nil, err
	}
	e.original = &version{Measurement: m, charged: m.Result}
	same := compare.Start(result.FixCommand, m.Result)
	for _, w := range m.Workloads {
		compare.ReportFailure(same, w)
	}
	doc := &result.Fix{
		Header: same.Header, Messages: same.Messages, Before: m.Result, After: m.Result,
		Rewrites: []*result.Rewrite{}, Workloads: []*result.Change{}, Left: []*result.LeftSite{},
	}
	if len(m.Problems) > 0 || len(m.Workloads) == 0 {
		return doc, nil
	}
	if !m.Exact {
		return nil, errors.New("the counts are not exact with this Go, so no change can be verified; upgrade unheap")
	}
	e.Report("testing the code as it is")
	if doc.Tests, err = e.startVerifier(ctx, e.Options.Options); err != nil {
		return nil, err
	}
	doc.Problems = append(doc.Problems, e.verifier.Old.Problems...)
	for _, t := range doc.Tests.Failing {
		doc.Problems = append(doc.Problems, result.Problem{Package: t.Package, Error: t.String() + " already fails, so no change can be verified; repair or skip it first\n" + t.Output})
	}
	return doc, nil
}

// improve makes changes until no more gain, and takes back those that fail the
// checks of the whole patch.
func (e *engine) improve(ctx context.Context) (*version, error) {
	now := e.original
	for {
		var err error
		if now, err = e.searchTiers(ctx, now); err != nil {
			return nil, err
		}
		if len(e.steps) == 0 {
			return e.original, nil
		}
		if now, err = e.whole(ctx, now); err != nil {
			return nil, err
		}
		e.verifier.Warnings = nil // those of a patch that was taken back
		culprit, why, err := e.blame(ctx, now)
		if err != nil || culprit < 0 {
			return now, err
		}
		bad := e.steps[culprit]
		e.dropped[bad.signature] = rejection{reason: why, final: true}
		e.steps = e.steps[:culprit]
		if now = e.original; culprit > 0 {
			if now, err = e.measure(ctx, bad.before, nil); err != nil {
				return nil, err
			}
		}
	}
}

// whole returns a version with the workloads of all packages.
func (e *engine) whole(ctx context.Context, v *version) (*version, error) {
	if len(v.Workloads) < len(e.original.Workloads) {
		return e.measure(ctx, v.overlay, nil)
	}
	return v, nil
}

// measure runs the workloads of some packages, or of all.
func (e *engine) measure(ctx context.Context, overlay gotool.Overlay, packages []string) (*version, error) {
	return e.measureWith(ctx, e.optionsFor(overlay, packages))
}

func (e *engine) measureWith(ctx context.Context, opts measure.Options) (*version, error) {
	m, err := measure.Tests(ctx, e.tool, opts)
	if err != nil {
		return nil, err
	}
	v := &version{overlay: opts.Overlay, Measurement: m}
	if !opts.Lives {
		e.recall(m.Result)
	}
	v.charged = e.chargeCallers(v)
	return v, nil
}

func (e *engine) optionsFor(overlay gotool.Overlay, packages []string) measure.Options {
	opts := e.Options.Options
	opts.Overlay, opts.Progress = overlay, nil
	opts.Select = func(named []*gotool.Package) []*gotool.Package {
		return slices.DeleteFunc(slices.Clone(named), func(p *gotool.Package) bool {
			return packages != nil && !slices.Contains(packages, p.ID)
		})
	}
	opts.Passes = func(pkg string) []measure.Pass {
		// A package that had nothing to run is not linked again.
		if !slices.ContainsFunc(e.original.Workloads, func(w *result.Workload) bool { return w.Package == pkg }) {
			return nil
		}
		return measure.PassesAt(e.CPU)
	}
	return opts
}
