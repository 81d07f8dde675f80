package gotool

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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
}

const notesFlags = "-m=2 -L"

// NewBuild prepares builds that see the overlay, which must include
// UserOverlay. With notes, every package is compiled with -m=2, and with -L
// for the true positions under line directives.
func (t *Tool) NewBuild(overlay Overlay, notes bool) (*Build, error) {
	dir, err := os.MkdirTemp(t.Scratch, "build-")
	if err != nil {
		return nil, err
	}
	stored, err := overlay.store(dir)
	if err != nil {
		return nil, fmt.Errorf("writing the overlay; check the free space in %s: %w", os.TempDir(), err)
	}
	flags := append(t.Flags.passed(), stored.flag())
	if notes {
		flags = append(flags, t.Flags.extend("gcflags", notesFlags)...)
	}
	return &Build{tool: t, dir: dir, overlay: stored, flags: flags}, nil
}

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
	file, err := os.CreateTemp(b.dir, "log-")
	if err != nil {
		return nil, nil, err
	}
	notes := &logFile{file: file}
	log := &Log{content: file, close: notes.remove}
	var ending Tail
	g, err := b.list(ctx, patterns, tests, io.MultiWriter(notes, &ending), flags...)
	switch {
	case notes.err != nil:
		err = fmt.Errorf("keeping the compiler's notes; check the free space in %s, or set %s: %w", os.TempDir(), tempVariable, notes.err)
	case err != nil:
		err = failure(ctx, "go list", err, ending.lastError())
	default:
		err = log.index()
	}
	if err != nil {
		log.Close()
		return nil, nil, err
	}
	product.keepCompiled(g, log)
	return g, log, nil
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

// WithDebugTables returns a build whose binaries have DWARF, and are otherwise the same.
func (b *Build) WithDebugTables() *Build {
	with := *b
	with.debugTables = true
	return &with
}

// WithRace returns a build whose binaries have the race detector.
func (b *Build) WithRace() *Build {
	with := *b
	with.flags = append(slices.Clone(b.flags), "-race")
	return &with
}

// LinkTest builds the test binary of one package and returns its path.
func (b *Build) LinkTest(ctx context.Context, p *Package, patterns []string) (string, error) {
	return b.link(ctx, p, patterns, filepath.Base(p.Dir)+".test", "test", "-c", "-vet=off")
}

// LinkProgram builds a main package and returns the program's path.
func (b *Build) LinkProgram(ctx context.Context, p *Package, patterns []string) (string, error) {
	return b.link(ctx, p, patterns, filepath.Base(p.Dir), "build")
}

// link needs the patterns only for a package that was named by its files.
func (b *Build) link(ctx context.Context, p *Package, patterns []string, name string, verb ...string) (string, error) {
	dir, err := os.MkdirTemp(b.dir, "bin-")
	if err != nil {
		return "", err
	}
	binary := filepath.Join(dir, name)
	if b.tool.GOOS == "windows" {
		binary += ".exe"
	}
	if p.ID != NamedByFiles {
		patterns = []string{p.ID}
	}
	// Like go test and go run, leave out the debug tables: they double the link time.
	tables := "-s -w"
	if b.debugTables {
		tables = "-s=false -w=false -compressdwarf=false"
	}
	ldflags := b.tool.Flags.extend("ldflags", tables)
	product := b.product(slices.Concat(verb, ldflags), patterns, verb[0] == "test")
	if product.copyBinary(binary) {
		return binary, nil
	}
	args := slices.Concat(verb, []string{"-json=false", "-o", binary}, b.flags, ldflags, patterns)
	var ending Tail
	cmd := b.tool.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &ending, &ending
	if err := cmd.Run(); err != nil {
		return "", failure(ctx, "go "+verb[0], err, b.overlay.restore(ending.lastError(), b.tool.Dir))
	}
	product.keepBinary(binary)
	return binary, nil
}
