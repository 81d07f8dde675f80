package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/check"
	"github.com/unheap/unheap/internal/fix"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/heapprofile"
	"github.com/unheap/unheap/internal/render/finding"
	"github.com/unheap/unheap/internal/result"
)

// measureFile measures one benchmark or test in a file's package, or without a name, the package.
func (s *server) measureFile(ctx context.Context, p progress, path, name string) error {
	if name != "" && !workloadName.MatchString(name) {
		return fmt.Errorf("%q is not the name of a benchmark or a test; leave it out to measure the package", name)
	}
	dir := folderOf(path)
	s.mu.Lock()
	s.picked[dir] = name
	s.mu.Unlock()
	return s.measure(ctx, p, dir, strings.Fields(name)...)
}

// measureLater repeats what was last asked for in a package. A later save cancels it.
func (s *server) measureLater(dir string) {
	names := strings.Fields(s.picked[dir])
	s.jobs.spawn(jobName("save "+dir), func(ctx context.Context) error {
		return s.withProgress(ctx, nil, func(ctx context.Context, p progress) error { return s.measure(ctx, p, dir, names...) })
	}, func(err error) {
		// Half-written code is saved all the time, and gopls says what is wrong with it.
		if err != nil && !errors.Is(err, context.Canceled) {
			notify(s, "window/logMessage", messageParams{severityWarning, err.Error()})
		}
	})
}

func (s *server) measure(ctx context.Context, p progress, dir string, names ...string) error {
	w, err := s.workspace(ctx, dir)
	if err != nil {
		return err
	}
	defer w.Close()
	return s.measureIn(ctx, p, w, names)
}

// measureIn leaves the earlier figures as they are if the package does not build.
func (s *server) measureIn(ctx context.Context, p progress, w *workspace, names []string) error {
	dir := w.Dir
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.vetLater(dir)
	}()
	opts := s.options(w, p, names...)
	m, err := measure.Tests(ctx, w.Tool, opts)
	if err != nil {
		return err
	}
	if len(m.Workloads) == 0 {
		if len(names) > 0 {
			return cmp.Or(problems(m.Result), fmt.Errorf("%s has no %s that runs in this build; check its name and the build tags", dir, result.Some(names)))
		}
		return cmp.Or(problems(m.Result), fmt.Errorf("%s has no benchmark, and no test that calls your code; write one, or measure a whole test from its lens", dir))
	}
	fix.Promise(ctx, m, opts.Patterns)
	s.update(func() { s.keep(m.Result, newSource(m.Code, w.buffers), dir, names) })
	s.warn(m.Messages)
	if err := problems(m.Result); err != nil {
		return err
	}
	return s.holdToBudget(ctx, w, check.Options{Options: opts, Narrowed: len(names) > 0})
}

// problems returns what did not build or failed.
func problems(r *result.Result) (all error) {
	for _, p := range r.Problems {
		all = errors.Join(all, errors.New(p.Error))
	}
	for _, w := range r.Workloads {
		if w.Status.IsFailure() {
			all = errors.Join(all, fmt.Errorf("%s failed: %s", w.Name, w.Error))
		}
	}
	return all
}

func (s *server) warn(m result.Messages) {
	for _, warning := range m.Warnings {
		s.tell(severityWarning, warning)
	}
}

// holdToBudget does what unheap check does, if there is a budget or a mark. That takes runs
// of its own, at the budget's ops, so that the editor raises no alarm that CI would not.
func (s *server) holdToBudget(ctx context.Context, w *workspace, opts check.Options) error {
	opts.Branches, opts.Lives = false, false // leaks have their own diagnostics
	d, err := check.Run(ctx, w.Tool, opts)
	if errors.Is(err, check.ErrNoBudget) || w.GoMod == "" {
		return nil
	} else if err != nil {
		return err
	}
	src := newSource(d.After.Code, w.buffers)
	s.update(func() {
		for _, change := range d.Changes {
			alone := *d
			alone.Changes = []*result.Change{change}
			for _, r := range remarksOf(finding.OfDiff(&alone), src) {
				r.Rule, r.Title = "budget", "Over budget. "+r.Title
				if run := s.runs[change.ID]; run != nil && src.path(r.Place) != "" {
					run.remarks = append(run.remarks, r)
				} else {
					s.tell(severityWarning, "over budget: "+r.Text)
				}
			}
		}
	})
	return nil
}

// show puts a saved result or a heap profile on the code of the module around another
// file: the one given, or else the last that was opened, or else itself. It replaces what was shown before, and runs nothing.
func (s *server) show(ctx context.Context, p progress, path, near string) error {
	s.mu.Lock()
	opened := s.lastOpened
	s.mu.Unlock()
	w, err := s.workspace(ctx, folderOf(cmp.Or(uri(near).path(), opened, path)))
	if err != nil {
		return err
	}
	defer w.Close()
	r, err := load(ctx, w, p, path)
	if err != nil {
		return err
	}
	s.update(func() { s.keep(r, newSource(r.Code, w.buffers), "", nil) })
	if s.warn(r.Messages); !slices.ContainsFunc(r.Modules, func(m *result.Module) bool { return m.Main && m.Dir != "" }) {
		return fmt.Errorf("%s has no site in the code around %s; open a file of the module that it was made from", filepath.Base(path), w.Dir)
	}
	return nil
}

func load(ctx context.Context, w *workspace, p progress, path string) (*result.Result, error) {
	if filepath.Ext(path) == ".json" {
		r, err := result.Load(path)
		if err != nil {
			return nil, err
		}
		main := w.MainModules(ctx)
		for _, m := range r.Modules {
			m.Dir = w.ModuleDir(main, m.Path, m.Version)
		}
		return r, nil
	}
	read := heapprofile.Options{Dir: w.Dir, Timeout: time.Minute}
	profiles, err := heapprofile.Read(ctx, []string{path}, &read)
	if err != nil {
		return nil, err
	}
	m, err := measure.Profiles(ctx, w.Tool, measure.Spec{Progress: p}, profiles, read)
	if err != nil {
		return nil, err
	}
	return m.Result, nil
}
