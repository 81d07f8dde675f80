// Package baseline sets up a git revision of the user's code in a temporary
// folder, so that it builds there as the working tree does at home.
package baseline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/unheap/unheap/internal/git"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/verify"
)

// A Baseline is the code as it was. Its files go when the working tree's tool
// is closed.
type Baseline struct {
	// Label names the revision for a reader, as in "main (1a2b3c4)".
	Label string
	// Tool has the working tree's toolchain, so that only the code differs.
	Tool            *gotool.Tool
	Notes, Warnings []string

	repo *git.Repo
	root string // the copy of repo.Root
	home string // the folder of the working tree that Tool.Dir copies
}

// Open exports a revision of the repository that holds tool's folder.
func Open(ctx context.Context, tool *gotool.Tool, rev string) (*Baseline, error) {
	repo, err := git.Open(ctx, tool.Dir)
	if err != nil {
		return nil, err
	}
	commit, err := repo.Resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	b := &Baseline{Label: fmt.Sprintf("%s (%.7s)", rev, commit), repo: repo, home: tool.Dir, root: filepath.Join(tool.Scratch, "old", filepath.Base(repo.Root))}
	if strings.HasPrefix(commit, rev) {
		b.Label = commit[:7]
	}
	if b.Warnings, err = repo.Export(ctx, commit, b.root); err != nil {
		return nil, err
	}
	workspace, err := b.copyWorkspace(tool.GoWork)
	if err != nil {
		return nil, err
	}
	if err := b.redirectModules(); err != nil {
		return nil, err
	}
	if b.Tool, err = tool.ForCopy(b.inCopy, workspace); err != nil {
		return nil, err
	}
	return b, os.MkdirAll(b.Tool.Dir, 0o777)
}

// inCopy returns where a path of the working tree lies in the copy. Any other
// path stays as it is.
func (b *Baseline) inCopy(path string) string {
	if rel, ok := gotool.Below(b.repo.Root, path); ok {
		return filepath.Join(b.root, rel)
	}
	// The path may reach the tree by another name, through a link.
	root, rootErr := filepath.EvalSymlinks(b.repo.Root)
	resolved, err := filepath.EvalSymlinks(path)
	if rel, ok := gotool.Below(root, resolved); ok && err == nil && rootErr == nil {
		return filepath.Join(b.root, rel)
	}
	return path
}

// Build compiles those of the packages that the revision has, if wanted says
// so. It returns nil if there are none.
func (b *Baseline) Build(ctx context.Context, patterns []string, wanted func(path string) bool) (*verify.Version, error) {
	patterns, err := b.existing(ctx, patterns, wanted)
	if err != nil || len(patterns) == 0 {
		return nil, err
	}
	built, err := verify.Build(ctx, b.Tool, patterns)
	if err != nil || len(built.Problems) == 0 {
		return built, err
	}
	// Generated code and embedded assets are often not committed.
	if lent, err := b.lendIgnored(ctx); err != nil || !lent {
		return built, err
	}
	again, err := verify.Build(ctx, b.Tool, patterns)
	if err == nil && len(again.Problems) < len(built.Problems) {
		b.Notes = append(b.Notes, "the old code needs files that git ignores, so it was built with the working tree's")
	}
	return again, err
}

func (b *Baseline) existing(ctx context.Context, patterns []string, wanted func(string) bool) ([]string, error) {
	if b.Tool.GoMod != "" && !exists(b.Tool.GoMod) {
		b.Warnings = append(b.Warnings, b.Label+" does not have this module's go.mod, so every workload is new")
		return nil, nil
	}
	var kept []string
	for _, pattern := range patterns {
		isFile := gotool.NamesFile(b.home, pattern)
		if filepath.IsAbs(pattern) {
			pattern = b.inCopy(pattern)
		}
		// The go command stops at a missing file, but only notes a missing package.
		if !isFile || exists(gotool.Within(b.Tool.Dir, pattern)) {
			kept = append(kept, pattern)
		}
	}
	if len(kept) == 0 {
		return nil, nil
	}
	graph, err := b.Tool.List(ctx, kept, false)
	if err != nil {
		return nil, fmt.Errorf("loading the code of %s: %w", b.Label, err)
	}
	var paths []string
	for _, p := range graph.Named {
		if p.ID == gotool.NamedByFiles {
			return kept, nil
		}
		if p.Name != "" && wanted(p.ID) {
			paths = append(paths, p.ID)
		}
	}
	return paths, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
