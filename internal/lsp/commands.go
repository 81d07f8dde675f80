package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
)

// Each command takes a file's URI, and perhaps one more argument.
const (
	measureCommand = "unheap.measure" // and a benchmark or a test
	fixCommand     = "unheap.fix"     // and a site's key
	showCommand    = "unheap.show"    // of a result or a profile, and a file or a folder in its module
)

// An action carries out a command.
type action func(ctx context.Context, p progress, path, argument string) error

func (s *server) commands() map[string]action {
	return map[string]action{measureCommand: s.measureFile, fixCommand: s.fix, showCommand: s.show}
}

// execute answers once the command has ended.
func (s *server) execute(ctx context.Context, req *jsonrpc2.Request, p commandParams) {
	act, args := s.commands()[p.Command], append(p.Arguments, "", "")
	path := uri(args[0]).path()
	switch {
	case act == nil:
		s.fail(ctx, req, jsonrpc2.CodeInvalidParams, fmt.Errorf("unheap has no command %q", p.Command))
		return
	case path == "":
		s.fail(ctx, req, jsonrpc2.CodeInvalidParams, fmt.Errorf("%s needs a file's URI, such as file:///home/me/m/m.go, and got %q", p.Command, args[0]))
		return
	}
	s.jobs.spawn(jobName("request "+req.ID.String()), func(ctx context.Context) error {
		return s.withProgress(ctx, p.WorkDoneToken, func(ctx context.Context, p progress) error { return act(ctx, p, path, args[1]) })
	}, func(err error) {
		switch {
		case err == nil:
			_ = s.conn.Reply(ctx, req.ID, nil)
		case errors.Is(err, context.Canceled):
			s.fail(ctx, req, codeCancelled, err)
		default:
			s.fail(ctx, req, codeFailed, err)
		}
	})
}

// update changes what the server shows, and has the editor ask again.
func (s *server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.publish()
	if s.client.Workspace.InlayHint.RefreshSupport {
		_, _ = s.conn.DispatchCall(s.jobs.ctx, "workspace/inlayHint/refresh", nil)
	}
}

// A workspace is the go command in one folder, as it sees the buffers of one moment.
type workspace struct {
	*gotool.Tool
	buffers map[string]*text
}

// workspace must be closed.
func (s *server) workspace(ctx context.Context, dir string) (*workspace, error) {
	w := &workspace{buffers: map[string]*text{}}
	s.mu.Lock()
	for path, b := range s.open {
		w.buffers[path] = b.text
	}
	s.mu.Unlock()
	if _, err := os.Stat(dir); err != nil {
		return nil, fmt.Errorf("the folder %s is not on disk; save a file there first", dir)
	}
	tool, err := gotool.Open(ctx, dir, s.BuildFlags)
	if err != nil {
		return nil, err
	}
	unsaved := gotool.Overlay{}
	for path, t := range w.buffers {
		if t.content != "" && t.content != readText(path).content && !tool.InModCache(path) {
			unsaved[path] = []byte(t.content)
		}
	}
	w.Tool = tool.WithBuffers(unsaved)
	return w, nil
}

func (w *workspace) inLibrary() bool {
	_, below := gotool.Below(w.GOROOT, w.Dir)
	return below
}

// folderOf returns a folder itself, and the folder of anything else.
func folderOf(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return path
	}
	return filepath.Dir(path)
}

// options says how to measure some benchmarks and tests, or if none is named, the package.
func (s *server) options(w *workspace, p progress, names ...string) measure.Options {
	opts := s.Measuring(w.Tool)
	opts.Patterns, opts.Progress, opts.Note = []string{"."}, p, p.Doing
	if len(names) == 0 {
		return opts
	}
	matching := func(prefix string) string {
		var picked []string
		for _, name := range names {
			if strings.HasPrefix(name, prefix) {
				picked = append(picked, regexp.QuoteMeta(name))
			}
		}
		if picked == nil {
			return ""
		}
		return "^(" + strings.Join(picked, "|") + ")$"
	}
	opts.Bench, opts.Run, opts.OpsByDefault = matching("Benchmark"), matching("Test"), false
	// A test's calls have figures for each op, and lives.
	if opts.OpTests = opts.Run; opts.Run == "" {
		opts.Op = nil
	} else if len(opts.Op) == 0 {
		opts.Op = measure.DefaultOps
	}
	return opts
}
