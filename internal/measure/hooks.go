package measure

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/atomicfile"
	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/ops"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/result"
)

// DefaultOps are those of packages without a benchmark.
var DefaultOps = []string{result.HTTP, result.API}

// ResolveOps decides on the default, and finds the functions that Op names. Measuring does that
// too, but a job that measures parts of the packages, or another version, must do it first.
func (s *Spec) ResolveOps(ctx context.Context, tool *gotool.Tool) error {
	if len(s.Op) == 0 && !s.OpsByDefault {
		s.resolved = true
		return nil
	}
	listed, err := tool.Find(ctx, gotool.OrHere(s.Patterns), true)
	if err != nil {
		return err
	}
	return s.resolveOps(tool, listed, true)
}

func (s *Spec) resolveOps(tool *gotool.Tool, listed *gotool.Graph, tests bool) error {
	if s.resolved {
		return nil
	}
	s.Op, s.resolved = slices.Clone(s.Op), true
	has := func(kinds ...string) bool {
		return slices.ContainsFunc(listed.Named, func(pkg *gotool.Package) bool { return declares(listed, pkg, kinds...) })
	}
	if s.OpsByDefault && len(s.Op) == 0 && !s.Stock && !has("Benchmark") && has(testKinds...) {
		if s.Op = DefaultOps; s.Note != nil {
			s.Note("there are no benchmarks, so the tests run, several times, for their requests and calls (-op http -op api)")
		}
		return nil
	}
	var code *ops.Code
	for i, name := range s.Op {
		if slices.Contains(DefaultOps, name) {
			continue
		}
		if code == nil {
			code = ops.Parse(hookable(tool, listed), tool.UserOverlay().With(s.Overlay), !tests)
		}
		var err error
		if s.Op[i], err = code.Resolve(name); err != nil {
			return err
		}
	}
	return nil
}

var testKinds = []string{"Test", "Example", "Fuzz"}

// declares reads the generated main function of a package's tests, which names every test and benchmark.
func declares(graph *gotool.Graph, pkg *gotool.Package, kinds ...string) bool {
	main := graph.TestMain(pkg)
	if main == nil || len(main.GoFiles) == 0 {
		return false
	}
	src, err := os.ReadFile(main.Files()[0])
	return err != nil || slices.ContainsFunc(kinds, func(kind string) bool { return bytes.Contains(src, []byte(`{"`+kind)) })
}

// hookable returns the user's packages whose files an overlay can change.
func hookable(tool *gotool.Tool, graph *gotool.Graph) []*gotool.Package {
	named := explain.Named(graph.Named...)
	return slices.DeleteFunc(slices.Clone(graph.All), func(pkg *gotool.Package) bool {
		return !explain.IsUsers(pkg, named) || tool.InModCache(pkg.Dir) || slices.Contains(recorder.Patched, pkg.ImportPath())
	})
}

// hooked is the code with the hooks for its ops.
type hooked struct {
	*ops.Hooks
	build *gotool.Build
}

// hook builds the code again, with hooks that leave the compiler's decisions as they were.
func (b *Build) hook(ctx context.Context, tests bool) error {
	if b.noLives != "" {
		return errors.New("ops without benchmarks need the exact recorder, and one that fits this Go; leave out -recorder, or upgrade unheap")
	}
	b.Report("adding hooks to " + subject(b.Graph.Named))
	// Those that do not build have their own errors.
	packages := slices.DeleteFunc(hookable(b.Tool, b.Graph), func(pkg *gotool.Package) bool { return b.Graph.Err(pkg) != nil })
	b.hooked = &hooked{Hooks: ops.Parse(packages, b.text, !tests).Choose(b.Op)}
	without, err := decisions(b.log, packages)
	for again := err == nil; again; {
		var with ops.Decisions
		if with, err = b.compileHooked(ctx, packages, tests); err != nil {
			break
		}
		var place string
		if place, again = b.hooked.Retreat(without, with); place != "" && !again {
			return fmt.Errorf("the hooks for -op change what the compiler decides at %s, so the counts would be wrong; name other functions", place)
		}
	}
	named, others := b.hooked.LeftOut()
	if len(named) > 0 {
		return fmt.Errorf("%s can have no hook that leaves the compiler's decisions as they are; name a function that calls it", result.Some(named))
	} else if len(others) > 0 {
		b.Warnings = append(b.Warnings, fmt.Sprintf("the calls of %s are not measured, since a hook would change what the compiler decides", result.Some(others)))
	}
	return err
}

func (b *Build) compileHooked(ctx context.Context, packages []*gotool.Package, tests bool) (_ ops.Decisions, err error) {
	if b.hooked.build, err = b.withHooks(); err != nil {
		return nil, err
	}
	graph, log, err := b.hooked.build.Compile(ctx, b.Patterns, tests)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	for _, pkg := range packages {
		if now := graph.Lookup(pkg.ID); now != nil && graph.Err(now) != nil {
			return nil, fmt.Errorf("%s does not build with the hooks for -op: %s", pkg.ID, recorder.DecodeMessage(graph.Err(now).Error()))
		}
	}
	return decisions(log, packages)
}

func decisions(log *gotool.Log, packages []*gotool.Package) (ops.Decisions, error) {
	d := ops.Decisions{}
	for _, pkg := range packages {
		if strings.HasSuffix(pkg.ID, ".test") {
			continue
		}
		if err := d.Read(log.Section(pkg.ID)); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// withHooks returns a build of the code with its hooks. See ops.Hooks.Edits for returns.
func (b *Build) withHooks(returns ...int) (*gotool.Build, error) {
	packages, files := b.hooked.Free()
	build, err := b.newBuild(b.compiled.With(b.edited(b.hooked.Edits(returns...))).With(files))
	if err != nil || len(packages) == 0 {
		return build, err
	}
	// The build cache goes by the file's path.
	dir, err := os.UserCacheDir()
	config := filepath.Join(dir, "unheap", "hooks.json")
	write := func(w io.Writer) error {
		_, err := io.WriteString(w, ops.FreeConfig)
		return err
	}
	if err != nil || os.MkdirAll(filepath.Dir(config), 0o700) != nil || atomicfile.Write(config, write) != nil {
		config = filepath.Join(b.Tool.Scratch, "hooks.json")
		err = atomicfile.Write(config, write)
	}
	return build.WithCompilerFlag("-coveragecfg="+config, packages), err
}

// edited makes edits that leave every token where the run that counts has it.
func (b *Build) edited(set edit.Set) gotool.Overlay {
	files, embedded := gotool.Overlay{}, b.Graph.Embedded()
	for path, edits := range set {
		src, err := b.text.ReadFile(path)
		if err != nil || embedded[path] {
			continue
		}
		var text []byte
		if counted, _ := b.compiled.ReadFile(path); len(counted) > len(src) {
			text = recorder.EncodeColumns(src, edits...)
		} else {
			text, _ = edit.Apply(src, edits) // nil after an error
		}
		if text != nil {
			files[path] = text
		}
	}
	return files
}
