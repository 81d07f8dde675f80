package measure

import (
	"context"
	"slices"

	"github.com/unheap/unheap/internal/advice"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/heapprofile"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// Profiles explains the sum of some heap profiles. It builds the packages that
// the spec names, and those of the main modules that the profiles pass through.
func Profiles(ctx context.Context, tool *gotool.Tool, spec Spec, profiles []*heapprofile.Profile, read heapprofile.Options) (*Measurement, error) {
	tests := heapprofile.HasTests(profiles)
	spec, err := profiledPackages(ctx, tool, spec, profiles)
	if err != nil {
		return nil, err
	}
	// Nothing is run, but the recorder's build is the one that is in the cache.
	b, err := Prepare(ctx, tool, spec, tests)
	if err != nil {
		return nil, err
	}
	defer b.Close()
	m := &Measurement{Result: b.NewResult("profile"), Program: b.Program}
	m.Exact = false
	subject := b.Graph.Named[0]
	for _, pkg := range b.Graph.Named {
		addProblem(&m.Messages, pkg, b.Graph.TestErr(pkg))
		if pkg.Name == "main" && subject.Name != "main" {
			subject = pkg
		}
	}

	b.Report("explaining the profile")
	w := &result.Workload{
		ID: result.ID{Package: subject.ID, Kind: result.Profile, Name: "allocated"}, Status: result.OK, Sampling: &result.Sampling{InUse: read.InUse},
	}
	if read.InUse {
		w.Name = "in-use"
	}
	if w.Sampling.Lacks = profiles[0].Lacks; w.Sampling.Lacks != "" {
		m.Warnings = append(m.Warnings, "the profile has one sample type and no sizes, so its "+string(w.Sampling.Lacks)+" are unknown")
	}
	explainer := explain.New(b.Program, b.Notes, b.Graph.Named...)
	fitter, window := heapprofile.NewFitter(b.Program, explainer), &sample.Window{N: 1}
	for _, p := range profiles {
		fitter.Fit(p.Profile)
		stacks, err := sample.FromProfile(p.Profile, read.Measure())
		if err != nil {
			return nil, err
		}
		if window.Stacks = append(window.Stacks, stacks...); len(stacks) == 0 {
			m.Warnings = append(m.Warnings, p.Source+" has no samples; Go updates a heap profile only at a garbage collection, so take it under load, or over more -seconds")
		}
		s := w.Sampling
		s.Sources, s.PeriodBytes, s.DurationNs = append(s.Sources, p.Source), max(s.PeriodBytes, p.Period), max(s.DurationNs, p.DurationNanos)
	}
	if len(window.Stacks) > 0 {
		m.Warnings = append(m.Warnings, fitter.Warnings()...)
	}
	explainer.Tally(window).Fill(w, m.Result, nil, advice.Explain)
	for _, site := range w.Sites {
		if site.File != "" && site.Line == 0 {
			disown(site)
		}
	}
	m.Workloads = append(m.Workloads, w)
	return m, ctx.Err()
}

// disown words a site whose line is in doubt.
func disown(site *result.Site) {
	site.Place = result.Place{Module: site.Module, File: site.File}
	site.Explanation = result.Explanation{
		Way: result.Way{Cause: site.Cause, Because: site.Place, Flow: []result.Step{},
			Reason: "It is somewhere in " + site.Function + ", whose source here does not match the profile's lines."},
		Also:   []result.Cause{},
		Advice: "Check out the revision that the program was built from, or take a new profile.",
	}
}

// profiledPackages adds the main modules to a spec, and selects from them.
func profiledPackages(ctx context.Context, tool *gotool.Tool, spec Spec, profiles []*heapprofile.Profile) (Spec, error) {
	inModule := slices.ContainsFunc(tool.MainModules(ctx), func(m gotool.Module) bool { return m.Dir != "" })
	// The go command takes files or packages, but not both.
	if !inModule || slices.ContainsFunc(spec.Patterns, func(p string) bool { return gotool.NamesFile(tool.Dir, p) }) {
		return spec, nil
	}
	named, namesMain := map[string]bool{}, false
	if len(spec.Patterns) > 0 {
		listed, err := tool.Find(ctx, spec.Patterns, false)
		if err != nil {
			return spec, err
		}
		for _, pkg := range listed.Named {
			named[pkg.ID], namesMain = true, namesMain || pkg.Name == "main"
		}
	}
	spec.Patterns = append(slices.Clip(spec.Patterns), "work")
	spec.Select = func(all []*gotool.Package) []*gotool.Package {
		// The pattern also matches what the main modules vendor.
		candidates := slices.DeleteFunc(slices.Clone(all), func(pkg *gotool.Package) bool {
			return !named[pkg.ID] && (!pkg.InMainModule() || namesMain && pkg.Name == "main")
		})
		mentioned := heapprofile.Mentioned(profiles, candidates)
		// What is outside the main modules, or does not exist, was asked for by name.
		picked := slices.DeleteFunc(slices.Clone(candidates), func(pkg *gotool.Package) bool {
			return !slices.Contains(mentioned, pkg) && (!named[pkg.ID] || pkg.InMainModule() && pkg.Error == nil)
		})
		if len(picked) == 0 {
			return candidates[:min(len(candidates), 1)]
		}
		return picked
	}
	return spec, nil
}
