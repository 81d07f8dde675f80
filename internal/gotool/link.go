package gotool

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// WithDebugTables returns a build whose binaries have DWARF, and are otherwise the same.
func (b *Build) WithDebugTables() *Build {
	with := *b
	with.debugTables = true
	return &with
}

// LinkTest builds the test binary of one package and returns its path. It needs
// the patterns only for a package that was named by its files.
func (b *Build) LinkTest(ctx context.Context, p *Package, patterns []string) (string, error) {
	return b.linking(p, patterns, true).binary(ctx)
}

// LinkProgram is LinkTest for a main package's program.
func (b *Build) LinkProgram(ctx context.Context, p *Package, patterns []string) (string, error) {
	return b.linking(p, patterns, false).binary(ctx)
}

// A linking is the go command that makes one binary.
type linking struct {
	*Build
	name                    string
	verb, ldflags, patterns []string
	product                 *product
}

func (b *Build) linking(p *Package, patterns []string, tests bool) linking {
	l := linking{Build: b, name: filepath.Base(p.Dir), verb: []string{"build"}, patterns: []string{p.ID}}
	if tests {
		l.name, l.verb = l.name+".test", []string{"test", "-c", "-vet=off"}
	}
	if b.tool.GOOS == "windows" {
		l.name += ".exe"
	}
	if p.ID == NamedByFiles {
		l.patterns = patterns
	}
	// Like go test and go run, leave out the debug tables: they double the link time.
	tables := "-s -w"
	if b.debugTables {
		tables = "-s=false -w=false -compressdwarf=false"
	}
	l.ldflags = b.tool.Flags.extend("ldflags", tables)
	l.product = b.product(slices.Concat(l.verb, l.ldflags), l.patterns, tests)
	return l
}

// newPath returns a path for the binary, in a folder of its own.
func (l linking) newPath() (string, error) {
	dir, err := os.MkdirTemp(l.dir, "bin-")
	return filepath.Join(dir, l.name), err
}

func (l linking) binary(ctx context.Context) (string, error) {
	if path := l.product.takeLinked(); path != "" {
		return path, nil
	}
	if entry := l.product.get("binary"); entry != nil {
		defer entry.Close()
		if path, err := l.newPath(); err == nil && writeBinary(path, entry) == nil {
			return path, nil
		}
	}
	path, err := l.run(ctx, io.Discard)
	if err == nil && l.product.isCurrent() {
		l.product.keepBinary(path)
	}
	return path, err
}

// run starts the go command, and copies what it prints to output.
func (l linking) run(ctx context.Context, output io.Writer) (string, error) {
	path, err := l.newPath()
	if err != nil {
		return "", err
	}
	var ending Tail
	cmd := l.tool.command(ctx, slices.Concat(l.verb, []string{"-json=false", "-o", path}, l.flags, l.ldflags, l.patterns)...)
	cmd.Stdout = io.MultiWriter(output, &ending)
	cmd.Stderr = cmd.Stdout
	if err := cmd.Run(); err != nil {
		return "", failure(ctx, "go "+l.verb[0], err, l.overlay.restore(ending.lastError(), l.tool.Dir))
	}
	return path, nil
}

func writeBinary(path string, content io.Reader) error {
	// A child that is forked meanwhile would hold the file open for writing, and then it cannot be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}
