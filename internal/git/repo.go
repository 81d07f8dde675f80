// Package git reads revisions of the user's repository. It only reads: the
// files, index, stash, branches and worktree list stay as they are.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/gotool"
)

// A Repo is a git working tree.
type Repo struct {
	// Root is its top folder, spelled as the folder given to Open is, unless a
	// link leads from outside into the tree.
	Root string
}

// Open finds the working tree that holds the absolute path dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	if _, err := exec.LookPath("git"); err != nil {
		return nil, errors.New("there is no git command on PATH; install git, or compare saved results with `unheap diff OLD.json NEW.json`")
	}
	root, err := run(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, fmt.Errorf("%s is not in a git repository; save results with `unheap -o FILE.json`, and compare them with `unheap diff OLD.json NEW.json`", dir)
	} else if err != nil {
		return nil, err
	}
	prefix, err := run(ctx, dir, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	r := &Repo{Root: filepath.FromSlash(root)}
	prefix = filepath.Clean(filepath.FromSlash(prefix))
	// git resolves links, and the go command does not.
	if prefix == "." {
		r.Root = dir
	} else if spelled, ok := strings.CutSuffix(dir, string(filepath.Separator)+prefix); ok && spelled != "" {
		r.Root = spelled
	}
	return r, nil
}

// Resolve returns the hash of the commit that rev names.
func (r *Repo) Resolve(ctx context.Context, rev string) (string, error) {
	// As for git checkout, A...B is the commit where two branches parted.
	if a, b, ok := strings.Cut(rev, "..."); ok && !strings.Contains(rev, "/...") {
		return r.mergeBase(ctx, rev, a, b)
	}
	object, err := run(ctx, r.Root, "rev-parse", "--verify", "--quiet", "--end-of-options", rev)
	if err == nil {
		object, err = run(ctx, r.Root, "rev-parse", "--verify", "--quiet", object+"^{commit}")
	}
	if err == nil && !strings.HasPrefix(object, "^") {
		return object, nil
	}
	return "", r.missing(ctx, fmt.Sprintf("revision %q", rev))
}

func (r *Repo) mergeBase(ctx context.Context, rev, a, b string) (string, error) {
	args := []string{"merge-base"}
	for _, end := range []string{a, b} {
		commit, err := r.Resolve(ctx, cmp.Or(end, "HEAD"))
		if err != nil {
			return "", err
		}
		args = append(args, commit)
	}
	commit, err := run(ctx, r.Root, args...)
	if err != nil {
		return "", r.missing(ctx, fmt.Sprintf("common ancestor for %q", rev))
	}
	return commit, nil
}

func (r *Repo) missing(ctx context.Context, what string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if shallow, _ := run(ctx, r.Root, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return fmt.Errorf("this shallow clone has no %s; get it with `git fetch --unshallow`, or set `fetch-depth: 0` for actions/checkout", what)
	}
	if _, err := run(ctx, r.Root, "rev-parse", "--verify", "--quiet", "HEAD"); err != nil {
		return fmt.Errorf("the repository has no %s, since nothing is committed yet; commit the code to compare with", what)
	}
	return fmt.Errorf("the repository has no %s; name a commit, branch or tag that `git log` knows, or get it with `git fetch`", what)
}

// noMaintenance goes before every command, and git hands it on to those that it
// starts. In a partial clone any of them may fetch, and a fetch may start a gc,
// which under Export's index would prune what only the user's index holds.
var noMaintenance = []string{
	"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "fetch.writeCommitGraph=false", "-c", "core.fsmonitor=false",
}

func command(ctx context.Context, dir string, args ...string) *gotool.Cmd {
	cmd := gotool.Command(ctx, "git", slices.Concat(noMaintenance, args)...)
	cmd.Dir = dir
	// In a hook these are set for the top folder, and would mislead git in another.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "GIT_INDEX_FILE=") || strings.HasPrefix(setting, "GIT_DIR=") && os.Getenv("GIT_WORK_TREE") == ""
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	return cmd
}

func run(ctx context.Context, dir string, args ...string) (string, error) {
	return output(ctx, command(ctx, dir, args...))
}

func output(ctx context.Context, cmd *gotool.Cmd) (string, error) {
	out, stderr, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", fmt.Errorf("git %s: %w: %s", strings.Join(cmd.Args[1+len(noMaintenance):], " "), err, strings.TrimSpace(stderr))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}
