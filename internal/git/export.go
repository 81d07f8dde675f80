package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Export writes a commit's files into the new folder dir, as a checkout would,
// with the submodules that are at hand. It returns warnings about the others.
//
// git archive would obey export-ignore, which often covers test data, and git
// worktree would leave a trace, so this checks out from an index of its own.
func (r *Repo) Export(ctx context.Context, commit, dir string) ([]string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	gitDir, err := run(ctx, r.Root, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "unheap-index-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // nothing to do if it will not go

	private := func(args ...string) (string, error) {
		// Each of these settings would write to the repository, start a program
		// of the user's, or leave files out.
		cmd := command(ctx, dir, append([]string{
			"-c", "core.splitIndex=false", "-c", "core.hooksPath=" + scratch,
			"-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "submodule.recurse=false",
			"-c", "core.longpaths=true", // on Windows, the copy's paths may pass a limit that the checkout's do not
		}, args...)...)
		cmd.Env = append(cmd.Env, "GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+filepath.Join(scratch, "index"))
		return output(ctx, cmd)
	}
	// Unlike checkout-index, this asks for all that a partial clone lacks in one fetch.
	if _, err := private("read-tree", "--reset", "-u", commit); err != nil {
		return nil, err
	}
	entries, err := private("ls-files", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	return r.exportSubmodules(ctx, entries, dir)
}

func (r *Repo) exportSubmodules(ctx context.Context, entries, dir string) ([]string, error) {
	var warnings []string
	for entry := range strings.SplitSeq(entries, "\x00") {
		rest, isSubmodule := strings.CutPrefix(entry, "160000 ")
		if !isSubmodule {
			continue
		}
		commit, _, _ := strings.Cut(rest, " ")
		_, path, _ := strings.Cut(rest, "\t")
		sub := &Repo{Root: filepath.Join(r.Root, path)}
		if _, err := os.Stat(filepath.Join(sub.Root, ".git")); err != nil {
			continue // it is empty in the working tree too
		}
		if _, err := sub.Resolve(ctx, commit); err != nil {
			warnings = append(warnings, fmt.Sprintf("the submodule %s lacks commit %.7s, so the old code has none of its files; run `git fetch` there", path, commit))
			continue
		}
		more, err := sub.Export(ctx, commit, filepath.Join(dir, path))
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, more...)
	}
	return warnings, nil
}

// Ignored returns the paths, from Root, of what git ignores in the working
// tree. A folder that is ignored as a whole is one path.
func (r *Repo) Ignored(ctx context.Context) ([]string, error) {
	out, err := run(ctx, r.Root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z")
	var paths []string
	for path := range strings.FieldsFuncSeq(out, func(c rune) bool { return c == 0 }) {
		paths = append(paths, filepath.Clean(filepath.FromSlash(path)))
	}
	return paths, err
}
