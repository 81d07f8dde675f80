// Package measure does the main job: it builds packages with the recorder, runs
// their workloads, and explains what they allocated.
package measure

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/result"
)

// A Spec says which code to build.
type Spec struct {
	Patterns []string
	// Select, if not nil, picks among the packages that the patterns name.
	Select func(named []*gotool.Package) []*gotool.Package
	// Overlay changes files, on top of the user's own overlay.
	Overlay gotool.Overlay
	// Stock leaves the recorder out, for the stock heap profile.
	Stock bool
	// Op holds the names that -op takes. With OpsByDefault, packages without a benchmark get DefaultOps.
	Op           []string
	OpsByDefault bool
	// resolved is set once Op has full names, which this version of the code may lack.
	resolved bool
	// linksTests is set if the tests are to be run.
	linksTests bool
	// Note, if not nil, hears what the user should know of a job at once.
	Note func(string)
	// Progress may be nil.
	Progress Progress
}

// Progress hears how a job goes.
type Progress interface {
	// Doing says what is being done.
	Doing(what string)
	// FirstBuild says that the build in hand starts from nothing.
	FirstBuild()
	// HandOver says that a program is about to have the terminal.
	HandOver()
}

// Report tells Progress what is being done.
func (s Spec) Report(doing string) {
	if s.Progress != nil {
		s.Progress.Doing(doing)
	}
}

// A Build is compiled code, with its source and the compiler's facts.
type Build struct {
	Spec
	Tool    *gotool.Tool
	Graph   *gotool.Graph
	Program *source.Program
	Notes   *escape.Notes
	// Inputs lets further builds of the code be reused from run to run. It may be nil.
	Inputs *gotool.Inputs
	// Warnings say why figures from this build may mislead.
	Warnings []string

	// noLives says why this build cannot follow lives, if it cannot.
	noLives string

	// hooked is set if there are ops.
	hooked *hooked

	build *gotool.Build
	log   *gotool.Log
	// compiled is what the compiler saw: the source with its columns encoded.
	compiled gotool.Overlay
	// text is the same without the columns.
	text gotool.Overlay
}

// Prepare compiles the packages, and with tests their tests too. An error in
// one package is left in the graph. The caller must close the build.
func Prepare(ctx context.Context, tool *gotool.Tool, spec Spec, tests bool) (*Build, error) {
	b := &Build{Spec: spec, Tool: tool, Warnings: warnings(tool)}
	b.Patterns = gotool.OrHere(b.Patterns)
	base := tool.UserOverlay().With(spec.Overlay)
	listed, err := b.list(ctx, tests)
	if err != nil {
		return nil, err
	}
	b.Report("building " + subject(listed.Named))
	if len(spec.Overlay) == 0 { // a trial is not made again
		b.Inputs = tool.Inputs(listed)
	}
	if !b.Stock {
		err := b.compileRecorded(ctx, listed, base, tests)
		if misfit, ok := errors.AsType[*misfitError](err); ok {
			b.noLives = fmt.Sprintf("following them does not fit %s (%v); upgrade unheap", tool.Version, misfit.error)
			err = b.compileRecorded(ctx, listed, base, tests)
		}
		misfit, ok := errors.AsType[*misfitError](err)
		if !ok {
			return b, err
		}
		b.Stock = true
		b.Warnings = append(b.Warnings, fmt.Sprintf("the recorder does not fit %s (%v); upgrade unheap for exact counts", tool.Version, misfit.error))
	}
	b.noLives = "the stock heap profile cannot follow them"
	return b, b.compile(ctx, base, base, tests)
}

// A misfitError says that this Go's library cannot take the recorder.
type misfitError struct{ error }

func (b *Build) compileRecorded(ctx context.Context, listed *gotool.Graph, base gotool.Overlay, tests bool) error {
	patch, err := recorder.Patch(b.Tool, listed, base, b.noLives == "")
	if err != nil {
		return &misfitError{err}
	}
	if slices.Contains(b.Op, result.HTTP) && b.noLives == "" {
		http, err := recorder.PatchHTTP(listed, base)
		if err != nil {
			return &misfitError{err}
		}
		patch = patch.With(http)
	}
	patched := base.With(patch)
	if err := b.compile(ctx, patched, patched.With(b.columns(listed, base, patch)), tests); err != nil {
		return err
	}
	for _, name := range recorder.Patched {
		// The fault may be the user's, but to try without lives does no harm.
		if pkg := b.Graph.Lookup(name); pkg != nil && pkg.Error != nil && (b.noLives == "" || strings.Contains(strings.ToLower(pkg.Error.Err), "unheap")) {
			b.Close()
			return &misfitError{fmt.Errorf("package %s does not compile with it", name)}
		}
	}
	return nil
}

func (b *Build) compile(ctx context.Context, text, compiled gotool.Overlay, tests bool) (err error) {
	if b.build, err = b.newBuild(compiled); err != nil {
		return err
	}
	if b.Progress != nil {
		b.build = b.build.OnFirst(b.Progress.FirstBuild)
	}
	if b.linksTests && len(b.Op) == 0 {
		b.Graph, b.log, err = b.build.CompileAndLink(ctx, b.Patterns)
	} else {
		b.Graph, b.log, err = b.build.Compile(ctx, b.Patterns, tests)
	}
	if err != nil {
		return err
	}
	b.text, b.compiled = text, compiled
	b.reload(source.New(b.Tool, b.Graph, text))
	return nil
}

func (b *Build) newBuild(overlay gotool.Overlay) (*gotool.Build, error) {
	build, err := b.Tool.NewBuild(overlay, true)
	if err != nil {
		return nil, err
	}
	return build.Reusing(b.Inputs), nil
}

// reload starts with no syntax and no notes in memory. Explaining a site needs
// only the packages on its stack, so the snapshot is a shallow one.
func (b *Build) reload(program *source.Program) {
	b.Program = program.Shallow()
	b.Notes = escape.NewNotes(b.Program, b.log, recorder.DecodePosition)
}

// Close removes the compiler's output. Program stays usable.
func (b *Build) Close() { b.log.Close() }

// errNoneSelected means that Spec.Select picked no package.
var errNoneSelected = errors.New("none of the packages was selected")

func (b *Build) list(ctx context.Context, tests bool) (*gotool.Graph, error) {
	listed, err := b.Tool.WithOverlay(b.Overlay).Find(ctx, b.Patterns, tests)
	if err == nil {
		err = b.resolveOps(b.Tool, listed, tests)
	}
	if err != nil || b.Select == nil {
		return listed, err
	}
	switch picked := b.Select(listed.Named); {
	case len(picked) == 0:
		return nil, errNoneSelected
	case len(picked) < len(listed.Named):
		listed.Named, b.Patterns = picked, gotool.IDs(picked)
	}
	return listed, nil
}

// columns encodes the columns of the user's files.
func (b *Build) columns(listed *gotool.Graph, base, patch gotool.Overlay) gotool.Overlay {
	encoded := gotool.Overlay{}
	if b.profileGuided(listed) {
		return encoded // a CPU profile finds hot calls by their lines
	}
	named, embedded := explain.Named(listed.Named...), listed.Embedded()
	for _, pkg := range listed.All {
		if !explain.IsUsers(pkg, named) || b.Tool.InModCache(pkg.Dir) {
			continue
		}
		for _, name := range pkg.GoFiles {
			path := filepath.Join(pkg.Dir, name)
			if filepath.IsAbs(name) || encoded[path] != nil || patch[path] != nil || embedded[path] {
				continue
			}
			// The go command will say what is wrong with a file that cannot be read.
			if src, err := base.ReadFile(path); err == nil {
				if text := recorder.EncodeColumns(src); text != nil {
					encoded[path] = text
				}
			}
		}
	}
	return encoded
}

func (b *Build) profileGuided(listed *gotool.Graph) bool {
	if mode := b.Tool.Flags.Value("pgo"); mode != "" && mode != "auto" {
		return mode != "off"
	}
	return slices.ContainsFunc(listed.Named, func(pkg *gotool.Package) bool {
		_, err := os.Stat(filepath.Join(pkg.Dir, "default.pgo"))
		return pkg.Name == "main" && err == nil
	})
}

func addProblem(m *result.Messages, pkg *gotool.Package, err error) {
	if err != nil {
		m.Problems = append(m.Problems, result.Problem{Package: pkg.ID, Error: recorder.DecodeMessage(err.Error())})
	}
}

func emptyResult(tool *gotool.Tool, command string) *result.Result {
	return &result.Result{Header: tool.Header(command), Exact: true, BuildFlags: tool.Flags.All(), Workloads: []*result.Workload{}}
}

// NewResult returns an empty result for the build.
func (b *Build) NewResult(command string) *result.Result {
	r := emptyResult(b.Tool, command)
	r.Exact, r.Warnings = !b.Stock, slices.Clone(b.Warnings)
	for _, pkg := range b.Graph.Named {
		module, _ := pkg.Home()
		b.Program.AddModule(&r.Code, module)
	}
	return r
}

func warnings(tool *gotool.Tool) []string {
	var list []string
	for _, flag := range []string{"race", "msan", "asan"} {
		if tool.Flags.IsSet(flag) {
			list = append(list, "-"+flag+" changes what allocates, so these counts may differ from those of a normal build")
		}
	}
	if tool.Flags.Unoptimized() {
		list = append(list, "-gcflags with -N or -l changes what escapes, so these counts may differ from those of a normal build")
	}
	if tool.NewerThanUnheap() {
		list = append(list, fmt.Sprintf("this unheap was built with %s, so it may not be able to explain all code of %s; reinstall it with `%s`",
			runtime.Version(), tool.Version, gotool.Reinstall))
	}
	return list
}

func subject(packages []*gotool.Package) string {
	if len(packages) == 1 {
		return packages[0].ID
	}
	return fmt.Sprint(len(packages), " packages")
}
