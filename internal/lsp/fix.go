package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/fix"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// fixable returns a site of the spot that a rule applies to, and that can be measured again.
func (s *spot) fixable() *result.Site {
	for _, u := range s.uses {
		if i := slices.IndexFunc(u.sites, func(site *result.Site) bool { return site.Rule != "" }); i >= 0 && u.run.dir != "" {
			return u.sites[i]
		}
	}
	return nil
}

// workloadsWith returns the benchmarks and tests in which a site was seen, or none for all, and their folder.
func (s *server) workloadsWith(path, key string) (dir string, names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.sortedRuns() {
		seen := slices.ContainsFunc(r.uses[path], func(u *use) bool {
			return slices.ContainsFunc(u.sites, func(site *result.Site) bool { return site.Key == key })
		})
		if seen && r.dir != "" && r.dir == cmp.Or(dir, r.dir) {
			dir, names = r.dir, append(names, r.function)
		}
	}
	if slices.Contains(names, "") {
		return dir, nil
	}
	return dir, slices.Compact(names)
}

// fix makes unheap fix's change for one site in the editor's buffers, if it passes all of
// fix's checks, and measures again.
func (s *server) fix(ctx context.Context, p progress, path, key string) error {
	dir, names := s.workloadsWith(path, key)
	if dir == "" {
		return errors.New("that site is not among the figures; measure again first")
	}
	w, err := s.workspace(ctx, dir)
	if err != nil {
		return err
	}
	defer w.Close()
	// A change must raise no other workload's count, so all of the package's are measured.
	opts := fix.Options{Options: s.options(w, p), Site: key}
	picked := s.options(w, p, names...)
	if opts.Lives, opts.Branches = false, false; picked.Run != "" {
		opts.Run, opts.Op, opts.OpTests = picked.Run, picked.Op, picked.OpTests
	}
	if filepath.Dir(path) != dir {
		opts.Patterns = append(opts.Patterns, filepath.Dir(path)) // for its tests
	}
	doc, err := fix.Run(ctx, w.Tool, opts)
	switch {
	case err != nil:
		return err
	case len(doc.Problems) > 0:
		return fmt.Errorf("nothing was changed: %s", doc.Problems[0].Error)
	case len(doc.Rewrites) == 0:
		s.tell(severityWarning, "nothing was changed, since no fix could be verified: "+refusals(doc, key))
		return nil
	}
	if err := s.apply(ctx, doc); err != nil {
		return err
	}
	s.tell(severityInfo, verdict(doc))
	s.warn(doc.Messages)
	// An editor may tell of the edit only some time after it has made it.
	for _, f := range doc.Files {
		w.Tool, w.buffers[f.Path] = w.WithBuffers(gotool.Overlay{f.Path: f.After}), newText(string(f.After))
	}
	return s.measureIn(ctx, p, w, names)
}

func refusals(doc *result.Fix, key string) string {
	var reasons []string
	for _, left := range doc.Left {
		for _, refusal := range left.Declined {
			if left.Site.Key == key {
				reasons = append(reasons, refusal.Reason)
			}
		}
	}
	return cmp.Or(strings.Join(reasons, "; "), "the site no longer allocates steadily")
}

// verdict says what the change is, and how it was verified.
func verdict(doc *result.Fix) string {
	var said []string
	for _, r := range doc.Rewrites {
		said = append(said, r.Summary)
		for _, gain := range r.Gains[:min(len(r.Gains), 1)] {
			said = append(said, fmt.Sprintf("%s %s in %s", phrase.Arrow(phrase.Number(gain.Before.AllocsPerOp), phrase.Number(gain.After.AllocsPerOp)), phrase.Unit(gain.Kind), gain.Name))
		}
		said = append(said, r.Reach.Text())
	}
	return fmt.Sprintf("verified, with %s passing: %s.", phrase.Count(doc.Tests.Passed, "test"), strings.Join(said, "; "))
}

// apply has the editor make a fix's change, unless the user has typed in those files meanwhile.
func (s *server) apply(ctx context.Context, doc *result.Fix) error {
	params := applyEditParams{Label: "unheap fix"}
	params.Edit.Changes = map[uri][]textEdit{}
	s.mu.Lock()
	var stale error
	for _, f := range doc.Files {
		now := s.textOf(f.Path)
		if now.content != newText(string(f.Before)).content {
			stale = fmt.Errorf("%s changed while the fix was being verified, so it was not applied; ask for it again", filepath.Base(f.Path))
		}
		params.Edit.Changes[now.uri] = now.editsTo(newText(string(f.After)))
	}
	s.mu.Unlock()
	if stale != nil {
		return stale
	}
	var answer applyEditResult
	if err := s.conn.Call(ctx, "workspace/applyEdit", params, &answer); err != nil {
		return err
	}
	if !answer.Applied {
		return fmt.Errorf("the editor did not apply the fix: %s", cmp.Or(answer.FailureReason, "it gave no reason"))
	}
	return nil
}
