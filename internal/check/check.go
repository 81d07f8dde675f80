// Package check does the work of unheap check: it measures workloads as their
// budget says, and measures again before it raises an alarm.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	gomodule "golang.org/x/mod/module"

	"github.com/unheap/unheap/internal/budget"
	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/result"
)

// Options say what to hold to its budget.
type Options struct {
	measure.Options
	Shard measure.Shard
	// Narrowed is set if the user picked the workloads. Otherwise the tests
	// and ops that have a budget run as well as the benchmarks.
	Narrowed bool
	// Update makes the measurement the budget.
	Update bool
}

// ErrNoBudget means that there is nothing to hold the packages to.
var ErrNoBudget = errors.New("there is no " + budget.FileName)

type checker struct {
	Options
	tool *gotool.Tool
	// expected says of each of Watch whether it is in a named package.
	expected []bool
	// strayMarks holds the places of those that belong to no function.
	strayMarks []string
}

// A module is a budget, with the packages to hold to it.
type module struct {
	*budget.Budget
	path, dir string
	missing   bool // it has no file yet
	packages  []string
	// unknown holds the packages that have a limit, and do not exist.
	unknown []string
}

func (m *module) file() string { return filepath.Join(m.dir, budget.FileName) }

// Run holds packages to the unheap.toml of their modules.
func Run(ctx context.Context, tool *gotool.Tool, opts Options) (*result.Diff, error) {
	c := &checker{Options: opts, tool: tool}
	modules, err := c.modules(ctx)
	if err != nil {
		return nil, err
	}
	// A budget of other workloads than the default ones keeps to those until it is updated.
	c.OpsByDefault = c.OpsByDefault && (c.Update || slices.ContainsFunc(modules, func(m *module) bool { return len(m.Entries) == 0 || m.HasOp(result.API) }))
	if err := c.ResolveOps(ctx, tool); err != nil {
		return nil, err
	}
	var all *result.Diff
	for _, m := range modules {
		d, err := c.check(ctx, m)
		if err != nil {
			return nil, err
		}
		if all == nil {
			all = d
		} else if err := all.Merge(d); err != nil {
			return nil, err
		}
	}
	all.Head = result.WorkingTree
	c.Shard.Label(all.After)
	c.sumUpMarks(all)
	compare.Conclude(all)
	c.suggest(all)
	return all, nil
}

// updateCommand returns what to type in a shell to record this very build.
func (c *checker) updateCommand() string {
	words := []string{"unheap", "check", "-update"}
	for _, op := range c.Op {
		if c.Narrowed {
			words = append(words, "-op", op)
		}
	}
	words = slices.Concat(words, c.tool.Flags.Given(), c.Patterns)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return "`" + strings.Join(words, " ") + "`"
}

var plainWord = regexp.MustCompile(`^[\w./=,@:+-]+$`)

func (c *checker) modules(ctx context.Context) ([]*module, error) {
	listed, err := c.tool.Find(ctx, gotool.OrHere(c.Patterns), false)
	if err != nil {
		return nil, err
	}
	c.findMarks(listed)
	mine := c.Shard.Pick(listed.Named)
	var modules []*module
	for _, p := range listed.Named {
		m := &module{dir: filepath.Dir(c.tool.GoMod)}
		switch {
		case p.InMainModule():
			m.path, m.dir = p.Module.Path, p.Module.Dir
		case c.tool.GoMod == "":
			return nil, fmt.Errorf("%s is in no main module, so its budget has no place; run unheap in a module, or name one with -C", p.ID)
		}
		i := slices.IndexFunc(modules, func(other *module) bool { return other.dir == m.dir })
		if i < 0 {
			i, modules = len(modules), append(modules, m)
		}
		if m.path != "" {
			modules[i].path = m.path
		}
		if slices.Contains(mine, p) {
			modules[i].packages = append(modules[i].packages, p.ID)
		}
	}
	for _, m := range modules {
		if m.Budget, err = budget.Load(m.file()); errors.Is(err, fs.ErrNotExist) {
			m.Budget, m.missing = budget.New(), true
		} else if err != nil {
			return nil, err
		}
		if m.unknown, err = c.unknownPackages(ctx, m, gotool.IDs(listed.Named)); err != nil {
			return nil, err
		}
	}
	// In a workspace, a module without workloads never gets a file.
	if !c.Update && len(c.Watch) == 0 && !slices.ContainsFunc(modules, func(m *module) bool { return !m.missing }) {
		return nil, fmt.Errorf("%w in %s; make one with %s", ErrNoBudget, modules[0].dir, c.updateCommand())
	}
	return modules, nil
}

// unknownPackages finds the limits whose package is mistyped or deleted, which
// no pattern would ever lead to.
func (c *checker) unknownPackages(ctx context.Context, m *module, named []string) ([]string, error) {
	unknown := slices.DeleteFunc(m.LimitedPackages(), func(pkg string) bool { return pkg == gotool.NamedByFiles || slices.Contains(named, pkg) })
	// The go command would take a pattern or a file for many packages or none.
	importPaths := slices.DeleteFunc(slices.Clone(unknown), func(pkg string) bool {
		return strings.Contains(pkg, "...") || gomodule.CheckImportPath(pkg) != nil || gotool.NamesFile(c.tool.Dir, pkg)
	})
	if len(importPaths) == 0 {
		return unknown, nil
	}
	listed, err := c.tool.List(ctx, importPaths, false)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(unknown, func(pkg string) bool {
		// A package that is only for another platform still has a folder.
		p := listed.Lookup(pkg)
		return p != nil && p.Dir != ""
	}), nil
}

func (c *checker) check(ctx context.Context, m *module) (*result.Diff, error) {
	j := c.job(m)
	r, err := j.Measure(ctx)
	if err != nil {
		return nil, err
	}
	if c.Update {
		return c.update(ctx, m, j, r)
	}
	// One shard reports the unknown packages.
	scope := func(id result.ID) bool {
		return c.scope(m)(id) || c.Shard.First() && slices.Contains(m.unknown, id.Package)
	}
	d, err := j.Confirm(ctx, func(repeats ...*result.Result) *result.Diff { return m.Check(r, scope, repeats...) })
	if err == nil {
		err = c.holdToMarks(ctx, j, d)
	}
	if err != nil {
		return nil, err
	}
	return d, c.leaks(ctx, m, j, d)
}

// leaks judges what starts to grow, once it has run on so that a cache can fill.
func (c *checker) leaks(ctx context.Context, m *module, j measure.Job, d *result.Diff) (err error) {
	if !c.Lives {
		return nil
	}
	gate := m.LeakGate(c.Update)
	if gate.Long, err = j.RunOn(ctx, gate.Suspects(d)); err == nil {
		gate.Judge(d)
	}
	return err
}

func (c *checker) update(ctx context.Context, m *module, j measure.Job, r *result.Result) (*result.Diff, error) {
	d := m.Check(r, c.scope(m))
	if err := c.leaks(ctx, m, j, d); err != nil {
		return nil, err
	}
	d.Updated = true
	for _, change := range d.Changes {
		change.Failures = nil
	}
	saved, warnings, err := m.Save(m.file(), r, c.scope(m), d.Changes...)
	if err != nil {
		return nil, err
	}
	d.Warnings = slices.Concat(r.Warnings, warnings)
	if err := c.holdToMarks(ctx, j, d); err != nil {
		return nil, err
	}
	for _, change := range d.Changes {
		if change.Failed() {
			d.Warnings, change.Failures = append(d.Warnings, change.Name+" still fails: "+strings.Join(change.Failures, "; ")), nil
		}
	}
	for _, change := range saved.Check(r, c.scope(m)).Changes {
		switch {
		case change.After == nil:
		case change.Failed():
			d.Warnings = append(d.Warnings, fmt.Sprintf("%s is still over a limit that was set by hand: %s", change.Name, strings.Join(change.Failures, "; ")))
		case change.Outcome == result.NotCompared:
			d.Warnings = append(d.Warnings, fmt.Sprintf("%s made %.0f allocations, but %s", change.Name, change.After.AllocsPerOp, change.Note))
		}
		if change.Kind == result.Benchmark && change.After != nil && compare.Resolution(change.After.N) > 0.05 && c.Benchtime == "" {
			d.Warnings = append(d.Warnings, fmt.Sprintf("%s is slow, so its budget covers only %d ops and can miss a rare allocation; record more with -benchtime 100x", change.Name, change.After.N))
		}
	}
	if !m.missing || len(saved.Entries) > 0 {
		rel, _ := filepath.Rel(c.tool.Dir, m.file()) // empty on another drive
		d.Notes = append(d.Notes, "wrote "+cmp.Or(rel, m.file()))
	}
	return d, nil
}

func (c *checker) suggest(d *result.Diff) {
	some := func(outcomes ...result.Outcome) bool {
		return slices.ContainsFunc(d.Changes, func(c *result.Change) bool { return slices.Contains(outcomes, c.Outcome) })
	}
	moreBytes := slices.ContainsFunc(d.Changes, func(c *result.Change) bool { return c.ByteRise != "" })
	leakGone := slices.ContainsFunc(d.Changes, func(c *result.Change) bool { return c.HasLeak(result.LeakGone) })
	otherTests := slices.ContainsFunc(d.Changes, (*result.Change).TestsDiffer)
	unrecorded := slices.ContainsFunc(d.Changes, func(c *result.Change) bool { return c.GrowthNotJudged == budget.Unrecorded })
	switch {
	case d.Updated:
	case d.StartsToGrow():
		d.Notes = append(d.Notes, "if the growth is meant, accept it with "+c.updateCommand()+", or give the workload allow_growth = true")
	case d.Failed && (moreBytes || some(result.More)):
		d.Notes = append(d.Notes, "if the rise is meant, accept it with "+c.updateCommand())
	case !d.Failed && (moreBytes || leakGone || unrecorded || otherTests || some(result.Fewer, result.New, result.Gone)):
		d.Notes = append(d.Notes, "the budget is out of date; hold on to today's counts with "+c.updateCommand())
	}
}
