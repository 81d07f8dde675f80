package diff

import (
	"context"
	"fmt"
	"slices"

	"github.com/unheap/unheap/internal/git/baseline"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify/same"
)

// Same compares the working tree's behaviour with that of a git revision.
func Same(ctx context.Context, tool *gotool.Tool, rev string, patterns []string, opts same.Options) (*result.Behaviour, error) {
	base, err := baseline.Open(ctx, tool, rev)
	if err != nil {
		return nil, err
	}
	patterns = gotool.OrHere(patterns)
	listed, err := tool.Find(ctx, patterns, false)
	if err != nil {
		return nil, err
	}
	if listed.Lookup(gotool.NamedByFiles) != nil {
		return nil, fmt.Errorf("same compares packages, not files; name the folder of %s", patterns[0])
	}
	opts.Doing("building " + base.Label)
	named := gotool.IDs(listed.Named)
	old, err := base.Build(ctx, patterns, func(path string) bool { return slices.Contains(named, path) })
	if err != nil {
		return nil, err
	}
	if old == nil {
		return nil, fmt.Errorf("%s has none of these packages, so there is nothing to compare them with", base.Label)
	}
	doc, err := same.Run(ctx, same.Version{Tool: old.Tool, Patterns: old.Patterns}, same.Version{Tool: tool, Patterns: named}, opts)
	if err != nil {
		return nil, err
	}
	doc.Base, doc.Notes, doc.Warnings = base.Label, slices.Concat(base.Notes, doc.Notes), slices.Concat(base.Warnings, doc.Warnings)
	return doc, nil
}

// same adds a comparison of behaviour to a diff.
func (f *differ) same(ctx context.Context, d *result.Diff) (err error) {
	if f.Same == nil || f.verifier.Old == nil || len(f.packages) == 0 {
		return nil
	}
	opts := *f.Same
	opts.Options, opts.Doing = f.verifier.Options, f.Report
	opts.Run, opts.Bench = ".", "."
	old := same.Version{Tool: f.verifier.Old.Tool, Patterns: f.verifier.Old.Patterns}
	if d.Behaviour, err = same.Run(ctx, old, same.Version{Tool: f.now.Tool, Patterns: f.now.Targets()}, opts); err != nil {
		return err
	}
	d.Behaviour.Base = f.base.Label
	for _, p := range d.Behaviour.Problems {
		if !slices.ContainsFunc(d.Problems, func(known result.Problem) bool { return known.Package == p.Package }) {
			d.Problems = append(d.Problems, p)
		}
	}
	return nil
}

// suggestSame points to -same where a change looks like a rewrite that saves allocations.
func (f *differ) suggestSame(d *result.Diff) {
	if f.Same == nil && slices.ContainsFunc(d.Changes, func(c *result.Change) bool { return c.Outcome == result.Fewer }) {
		d.Notes = append(d.Notes, "tests miss much of what such rewrites break; if the code should behave as before, add -same")
	}
}
