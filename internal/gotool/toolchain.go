// Package gotool is the only package that starts the go command. It resolves
// the toolchain once, lists and builds packages through overlays, and makes
// sure that no child process outlives unheap.
package gotool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// OldestGo is the first release that unheap supports.
const OldestGo = "go1.26"

// Reinstall is the command that builds unheap with the Go in use.
const Reinstall = "go install github.com/unheap/unheap@latest"

// A Tool runs one Go toolchain in one folder with one set of build flags.
type Tool struct {
	Dir      string // the folder that package patterns are relative to
	Version  string // such as "go1.26.8"
	GOOS     string
	GOARCH   string
	GOROOT   string // the installation, as the user knows it
	ModCache string
	GoMod    string // the go.mod that governs Dir, or ""
	GoWork   string // the go.work in force, or ""
	Flags    Flags

	// Scratch is a temporary folder that Close removes.
	Scratch string

	root    string   // GOROOT, or its alias outside the module cache
	overlay Overlay  // the user's own -overlay
	buffers Overlay  // the part of it that is an editor's
	env     []string // settings that override the environment's

	buildCache, toolDir, envFile string // GOCACHE, GOTOOLDIR and GOENV
}

// Open resolves the toolchain that the go command would use in dir, following
// GOTOOLCHAIN and the toolchain line. buildFlags are added to GOFLAGS.
func Open(ctx context.Context, dir string, buildFlags []string) (*Tool, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; check the -C flag", dir)
	}
	env, err := readEnv(ctx, dir)
	if err != nil {
		return nil, err
	}
	t := &Tool{
		Dir: dir, Version: env.GOVERSION, GOOS: env.GOOS, GOARCH: env.GOARCH,
		GOROOT: env.GOROOT, ModCache: env.GOMODCACHE, root: env.GOROOT,
		Flags: Flags{fromEnv: SplitCommand(env.GOFLAGS), given: buildFlags},

		buildCache: env.GOCACHE, toolDir: env.GOTOOLDIR, envFile: env.GOENV,
	}
	if env.GOMOD != os.DevNull {
		t.GoMod = env.GOMOD
	}
	if env.GOWORK != "off" {
		t.GoWork = env.GOWORK
	}
	if err := checkVersion(t.Version); err != nil {
		return nil, err
	}
	if file := t.Flags.Value("overlay"); file != "" {
		if t.overlay, err = readOverlay(dir, file); err != nil {
			return nil, err
		}
	}
	if t.Scratch, err = os.MkdirTemp("", "unheap-"); err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder; check %s: %w", tempVariable, err)
	}
	if err := t.aliasRoot(); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// ForCopy returns a tool with t's toolchain and flags, for a copy of the code
// with the given go.work, or none. inCopy turns a path into the copy's. The
// new tool's files go when t is closed.
func (t *Tool) ForCopy(inCopy func(path string) string, workspace string) (*Tool, error) {
	c := *t
	c.Dir, c.env, c.overlay = inCopy(t.Dir), []string{"GOWORK=" + cmp.Or(workspace, "off")}, Overlay{}
	c.GoWork = workspace
	if t.GoMod != "" {
		c.GoMod = inCopy(t.GoMod)
	}
	for path, content := range t.overlay {
		c.overlay[inCopy(path)] = content
	}
	var err error
	c.Scratch, err = os.MkdirTemp(t.Scratch, "c")
	return &c, err
}

// WithFlags returns a tool with further build flags. Its files go when t is closed.
func (t *Tool) WithFlags(flags ...string) *Tool {
	c := *t
	c.Flags.given = slices.Concat(t.Flags.given, flags)
	return &c
}

func checkVersion(v string) error {
	if version.Compare(release(v), OldestGo) < 0 {
		return fmt.Errorf("%s is not supported: unheap needs %s or later; upgrade Go, or set GOTOOLCHAIN=%[2]s.0", cmp.Or(v, "this Go"), OldestGo)
	}
	return nil
}

// Close removes the temporary files.
func (t *Tool) Close() {
	// Nothing can be done about a folder that will not go.
	_ = os.RemoveAll(t.Scratch)
}

// Release returns the toolchain's language version, such as "go1.26".
func (t *Tool) Release() string { return release(t.Version) }

// NewerThanUnheap reports whether the toolchain is a later release than the
// one that built unheap, whose type checker may then reject its library.
func (t *Tool) NewerThanUnheap() bool {
	return version.Compare(t.Release(), release(runtime.Version())) > 0
}

// release copes with forms such as "devel go1.28-abcdef" and "go1.26.8 X:exp".
func release(v string) string {
	for field := range strings.FieldsSeq(v) {
		if lang := version.Lang(field); lang != "" {
			return lang
		}
	}
	return ""
}

// StdDir returns the folder of a standard package, as builds see it.
func (t *Tool) StdDir(importPath string) string {
	return filepath.Join(t.root, "src", filepath.FromSlash(importPath))
}

type goEnv struct {
	GOVERSION, GOROOT, GOOS, GOARCH, GOMODCACHE, GOMOD, GOWORK, GOFLAGS, GOCACHE, GOTOOLDIR, GOENV string
}

func readEnv(ctx context.Context, dir string) (goEnv, error) {
	var env goEnv
	if _, err := exec.LookPath("go"); err != nil {
		return env, errors.New("there is no go command on PATH; install Go from https://go.dev/dl, or add its bin folder to PATH")
	}
	cmd := Command(ctx, "go", "env", "-json", "GOVERSION", "GOROOT", "GOOS", "GOARCH", "GOMODCACHE", "GOMOD", "GOWORK", "GOFLAGS", "GOCACHE", "GOTOOLDIR", "GOENV")
	cmd.Dir = dir
	out, stderr, err := cmd.Output()
	if err != nil {
		return env, failure(ctx, "go env", err, stderr)
	}
	if err := json.Unmarshal(out, &env); err != nil {
		return env, fmt.Errorf("cannot read the output of go env; check that PATH has a real go command: %w", err)
	}
	return env, nil
}

// InModCache reports whether path is in the module cache, where no file can
// be overlaid.
func (t *Tool) InModCache(path string) bool {
	_, inside := Below(t.ModCache, path)
	return t.ModCache != "" && inside
}

func (t *Tool) command(ctx context.Context, args ...string) *Cmd {
	cmd := t.testCommand(ctx, args...)
	// With its work folders inside Scratch, a killed build leaves nothing.
	cmd.Env = append(cmd.Env, "GOTMPDIR="+t.Scratch, tempVariable+"="+t.Scratch)
	return cmd
}

// testCommand leaves the temporary folder as it is, for a command that runs the
// user's code: under a longer path, the name of a socket may no longer fit.
func (t *Tool) testCommand(ctx context.Context, args ...string) *Cmd {
	cmd := Command(ctx, filepath.Join(t.root, "bin", "go"), args...)
	cmd.Dir = t.Dir
	cmd.Env = append(cmd.Environ(), "GOROOT="+t.root, "GOTOOLCHAIN=local", t.Flags.forBuilds())
	cmd.Env = append(cmd.Env, t.env...)
	return cmd
}

// Exec returns the command that go test and go run start binaries with, if any.
func (t *Tool) Exec() []string {
	if value := t.Flags.Value("exec"); value != "" {
		return SplitCommand(value)
	}
	if path, err := exec.LookPath("go_" + t.GOOS + "_" + t.GOARCH + "_exec"); err == nil && (t.GOOS != runtime.GOOS || t.GOARCH != runtime.GOARCH) {
		return []string{path}
	}
	return nil
}

// ChildPath returns the PATH setting that go test and go run give a program.
func (t *Tool) ChildPath() string {
	return "PATH=" + filepath.Join(t.GOROOT, "bin") + string(os.PathListSeparator) + os.Getenv("PATH")
}

// failure prefers a command's own words to its exit status.
func failure(ctx context.Context, what string, err error, stderr string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if stderr = strings.TrimSpace(stderr); stderr != "" {
		return errors.New(stderr)
	}
	return fmt.Errorf("%s: %w", what, err)
}

// Header returns the header of a document that a command makes with the tool.
func (t *Tool) Header(command string) result.Header {
	return result.Header{Format: result.Format, Command: command, Go: t.Version, GOOS: t.GOOS, GOARCH: t.GOARCH}
}
