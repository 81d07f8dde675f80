package check

import (
	"cmp"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/budget"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/result"
)

// job returns a job that runs a module's workloads as its budget says, unless
// the flags say otherwise.
func (c *checker) job(m *module) measure.Job {
	j := measure.Job{Tool: c.tool, Options: c.Options.Options, Packages: m.packages}
	j.KeepPools = true
	var tests []string
	if !c.Narrowed {
		for _, pkg := range m.packages {
			for _, run := range m.Runs(pkg) {
				if name := result.TestingName(run.Name); run.Test && !run.Skip && token.IsIdentifier(name) && !slices.Contains(tests, name) {
					tests = append(tests, name)
				}
			}
		}
	}
	if len(tests) > 0 {
		j.Run = "^(" + strings.Join(tests, "|") + ")$"
	}
	for _, pkg := range m.packages {
		j.Op = slices.Concat(j.Op, c.ops(m, pkg, 0))
	}
	j.Passes = func(pkg string) []measure.Pass {
		passes := c.passes(slices.Concat(m.Runs(pkg), m.OpRuns(pkg)), m.Procs(pkg), tests)
		for i := range passes {
			passes[i].Op = c.ops(m, pkg, passes[i].Procs)
		}
		return passes
	}
	return j
}

// ops returns the names for -op in one of a package's passes, or with 0 in all. It is not nil.
func (c *checker) ops(m *module, pkg string, procs int) []string {
	ops := []string{}
	if procs == 0 || len(c.CPU) > 0 || procs == m.Procs(pkg) {
		ops = append(ops, c.Op...)
	}
	for _, run := range m.OpRuns(pkg) {
		if (!c.Narrowed || slices.Contains(c.Op, run.Op)) && (procs == 0 || len(c.CPU) > 0 || procs == cmp.Or(run.Procs, m.Procs(pkg))) {
			ops = append(ops, run.Op)
		}
	}
	slices.Sort(ops)
	return slices.Compact(ops)
}

// passes runs each workload at its own GOMAXPROCS, and those without one at
// usual. Of the tests, which one pattern picks for all packages, only those in
// runs are wanted.
func (c *checker) passes(runs []budget.Run, usual int, tests []string) []measure.Pass {
	all := slices.Clone(c.CPU)
	if len(all) == 0 {
		all = []int{usual}
		for _, run := range runs {
			if !run.Skip && run.Procs != 0 && !slices.Contains(all, run.Procs) {
				all = append(all, run.Procs)
			}
		}
	}
	passes := make([]measure.Pass, len(all))
	for i, procs := range all {
		plan := recorder.Plan{Only: len(c.CPU) == 0 && procs != usual, Ops: map[string]int{}}
		for _, name := range tests {
			plan.Ops[name] = recorder.Skip
		}
		for _, run := range runs {
			if plan.Ops[run.Name] = 0; run.Skip || len(c.CPU) == 0 {
				plan.Ops[run.Name] = recorder.Skip
			}
		}
		for _, run := range runs {
			switch {
			case cmp.Or(run.Procs, usual) != procs:
			case run.Skip:
				plan.Ops[run.Name] = recorder.Skip
			case c.Benchtime != "":
				plan.Ops[run.Name] = 0
			default:
				plan.Ops[run.Name] = run.Ops
			}
		}
		passes[i] = measure.Pass{Procs: procs, Plan: plan}
	}
	return passes
}

// scope says which of a module's entries this run answers for.
func (c *checker) scope(m *module) budget.Scope {
	return func(id result.ID) bool {
		asked := c.Run == "." || !c.Narrowed
		if id.Kind == result.Benchmark {
			asked = c.Bench == "."
		} else if id.Kind.IsCalls() {
			asked = !c.Narrowed || c.OpTests == "" && slices.Contains(c.Op, m.OpOf(id))
		}
		// An update with -cpu moves the budget to those values.
		atProcs := len(c.CPU) == 0 || c.Update || id.Procs == 0 || id.Kind == result.AllocsPerRun || slices.Contains(c.CPU, id.Procs)
		return asked && !c.Filtered() && atProcs && (slices.Contains(m.packages, id.Package) || c.Shard.First() && c.vanished(m, id.Package))
	}
}

// vanished reports whether a pattern would name the package, had it not been deleted.
func (c *checker) vanished(m *module, pkg string) bool {
	rel, inModule := strings.CutPrefix(pkg+"/", m.path+"/")
	dir := filepath.Join(m.dir, filepath.FromSlash(rel))
	entries, _ := os.ReadDir(dir) // a missing folder has no Go files either
	if !inModule || slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), ".go") }) {
		return false
	}
	return slices.ContainsFunc(c.Patterns, func(pattern string) bool {
		base, wild := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
		if !filepath.IsAbs(base) && !strings.HasPrefix(base, ".") {
			return wild && strings.HasPrefix(pkg+"/", base+"/")
		}
		if !filepath.IsAbs(base) {
			base = filepath.Join(c.tool.Dir, base)
		}
		_, inside := gotool.Below(base, dir)
		return wild && inside
	})
}
