package gotool

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// A Build is a way to compile: the user's flags, an overlay, and perhaps a
// request for the compiler's notes.
type Build struct {
	tool        *Tool
	dir         string
	overlay     *storedOverlay
	flags       []string
	debugTables bool
	inputs      *Inputs
	onFirst     func()
}

const notesFlags = "-m=2 -L"

// NewBuild prepares builds that see the overlay, which must include
// UserOverlay. With notes, every package is compiled with -m=2, and with -L
// for the true positions under line directives.
func (t *Tool) NewBuild(overlay Overlay, notes bool) (*Build, error) {
	b := &Build{tool: t, flags: t.Flags.passed()}
	if notes {
		b.flags = append(b.flags, t.Flags.extend("gcflags", notesFlags)...)
	}
	return b.withOverlay(overlay)
}

func (b *Build) withOverlay(overlay Overlay) (_ *Build, err error) {
	with := *b
	if with.dir, err = os.MkdirTemp(b.tool.Scratch, "build-"); err != nil {
		return nil, err
	}
	if with.overlay, err = overlay.store(with.dir); err != nil {
		return nil, fmt.Errorf("writing the overlay; check the free space in %s: %w", os.TempDir(), err)
	}
	with.flags = append(slices.DeleteFunc(slices.Clone(b.flags), isOverlayFlag), "-overlay="+with.overlay.file)
	return &with, nil
}

func isOverlayFlag(flag string) bool { return strings.HasPrefix(flag, "-overlay=") }

// WithCompilerFlag returns a build that gives the compiler one more flag for some packages, and for their tests.
func (b *Build) WithCompilerFlag(flag string, packages []*Package) *Build {
	with := *b
	with.flags = slices.Clone(b.flags)
	for _, p := range packages {
		with.flags = append(with.flags, "-gcflags="+p.ImportPath()+"="+b.tool.Flags.gcflagsOf(p)+" "+notesFlags+" "+JoinCommand([]string{flag}))
	}
	return &with
}

// Compile is Tool.List, but also compiles every package and keeps what the
// compiler printed. The caller must close the log.
func (b *Build) Compile(ctx context.Context, patterns []string, tests bool) (*Graph, *Log, error) {
	flags := []string{"-json=" + listFields + ",Export,CompiledGoFiles", "-export", "-compiled"}
	product := b.product(flags, patterns, tests)
	if g, log := product.compiled(); g != nil {
		return g, log, nil
	}
	// A quick build never asks, and no machine has compiled the runtime by then.
	defer time.AfterFunc(time.Second, func() {
		if b.onFirst != nil && b.IsFirst(ctx) {
			b.onFirst()
		}
	}).Stop()
	file, err := newLogFile(b.dir)
	if err != nil {
		return nil, nil, err
	}
	var ending Tail
	g, err := b.list(ctx, patterns, tests, io.MultiWriter(file, &ending), flags...)
	log, logErr := file.log()
	if err != nil || logErr != nil {
		file.remove()
		return nil, nil, cmp.Or(logErr, failure(ctx, "go list", err, ending.lastError()))
	}
	product.keepCompiled(g, log)
	return g, log, nil
}

// OnFirst returns a build whose Compile calls f, while it works, if it starts from nothing.
func (b *Build) OnFirst(f func()) *Build {
	with := *b
	with.onFirst = f
	return &with
}

// IsFirst reports whether the build cache lacks even the runtime, as this build
// compiles it.
func (b *Build) IsFirst(ctx context.Context) bool {
	out, _, err := b.tool.command(ctx, slices.Concat([]string{"list", "-f={{.Stale}}"}, b.flags, []string{"runtime"})...).Output()
	return err == nil && string(bytes.TrimSpace(out)) == "true"
}

func (b *Build) list(ctx context.Context, patterns []string, tests bool, stderr io.Writer, flags ...string) (*Graph, error) {
	args := []string{"list", "-e", "-deps", fmt.Sprint("-test=", tests)}
	cmd := b.tool.command(ctx, slices.Concat(args, b.flags, flags, []string{"--"}, patterns)...)
	cmd.Stderr = stderr
	began := time.Now()
	out, _, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	g, err := decodeGraph(bytes.NewReader(out))
	if err != nil {
		return nil, err
	}
	g.patterns, g.tests, g.listed = patterns, tests, began
	for _, p := range g.All {
		for _, e := range append(p.DepsErrors, p.Error) {
			if e != nil {
				e.Pos, e.Err = b.overlay.restore(e.Pos, b.tool.Dir), b.overlay.restore(e.Err, b.tool.Dir)
			}
		}
	}
	return g, nil
}

// WithRace returns a build whose binaries have the race detector.
func (b *Build) WithRace() *Build {
	with := *b
	with.flags = append(slices.Clone(b.flags), "-race")
	return &with
}
