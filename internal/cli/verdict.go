package cli

import (
	"flag"
	"io"
	"slices"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	findings "github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/render/html"
	"github.com/unheap/unheap/internal/render/markdown"
	"github.com/unheap/unheap/internal/render/text"
	"github.com/unheap/unheap/internal/result"
)

// diffFormats are the formats of a diff or a check.
var diffFormats = []format[result.Diff]{
	{".json", result.WriteJSON[result.Diff]},
	{".html", html.Diff},
	{".md", markdown.Diff},
	sarifOf(findings.OfDiff),
}

// verdictFlags are the flags that diff and check share.
type verdictFlags struct {
	build buildFlags
	tests testFlags
	shard measure.Shard
	lives bool
	verdictReport
}

func (v *verdictFlags) declare(flags *flag.FlagSet) {
	v.build.declare(flags)
	v.tests.declare(flags)
	declareShard(flags, &v.shard)
	flags.BoolVar(&v.lives, "lifetimes", true, "build and run again to see whether memory starts to grow (default true)")
	v.view.declareDetail(flags)
	v.output.declare(flags, diffFormats)
}

func (v *verdictFlags) options(env *env, tool *gotool.Tool, args arguments) measure.Options {
	opts := v.tests.options(env, tool, args)
	if opts.Lives = v.lives; v.view.Verbose {
		opts.Verbose = env.progress
	}
	return opts
}

// finish reports a comparison that has just been made.
func (v *verdictFlags) finish(env *env, d *result.Diff, opts measure.Options) (int, error) {
	if len(d.After.Workloads) > 0 || !d.Complete() || v.shard.Count > 1 || allSkipped(d) {
		return v.show(env, d)
	}
	idle := d.Idle
	d.Idle = nil
	if len(d.Changes) == 0 && !d.Failed {
		return incomplete, noWorkloads(opts, idle)
	}
	d.Problems = append(d.Problems, result.Problem{Package: d.Head, Error: noWorkloads(opts, idle).Error()})
	compare.Conclude(d)
	return v.show(env, d)
}

// allSkipped reports whether the budget itself left nothing to measure.
func allSkipped(d *result.Diff) bool {
	return len(d.Changes) > 0 && !slices.ContainsFunc(d.Changes, func(c *result.Change) bool { return c.Outcome != result.NotCompared })
}

// A verdictReport says how to report a diff or a check.
type verdictReport struct {
	view viewFlags
	output[result.Diff]
}

// show reports a comparison, and returns the exit status that it calls for.
func (v *verdictReport) show(env *env, d *result.Diff) (int, error) {
	// These come first, so that the verdict is the last line.
	env.messages(&d.Messages)
	v.announce(env, d, findings.OfDiff(d))
	err := v.emit(env, d, func(w io.Writer) error { return text.Diff(w, d, terminal(w), v.view.View) })
	return exitStatus(d.Complete(), d.Failed), err
}
