package measure

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/workload"
)

type linked struct {
	workload.Binary
	err error
}

func (l linked) remove() {
	if l.Path != "" {
		_ = os.RemoveAll(filepath.Dir(l.Path)) // the rest of the scratch folder goes later
	}
}

func (b *Build) link(ctx context.Context, newBuild builder, pkg *gotool.Package) linked {
	build, err := newBuild(pkg)
	if err != nil {
		return linked{Binary: workload.Binary{Package: pkg}, err: err}
	}
	path, err := build.LinkTest(ctx, pkg, b.Patterns)
	return linked{workload.Binary{Tool: b.Tool, Package: pkg, Path: path}, err}
}

// A builder returns the build for a package's tests.
type builder func(*gotool.Package) (*gotool.Build, error)

// withText builds from an overlay, less the files that are no part of the package's tests.
// A binary then costs no more for being one of many, and is reused after an edit elsewhere.
func (b *Build) withText(overlay gotool.Overlay) builder {
	program, embedded := b.Program, b.Graph.Embedded()
	return func(pkg *gotool.Package) (*gotool.Build, error) {
		linkedIn := map[string]bool{}
		for _, p := range b.Graph.Closure(cmp.Or(b.Graph.TestMain(pkg), pkg)) {
			linkedIn[p.Dir] = true
		}
		needed := maps.Clone(overlay)
		maps.DeleteFunc(needed, func(path string, _ []byte) bool {
			return !linkedIn[filepath.Dir(path)] && program.LocatePath(path) != nil && !embedded[path]
		})
		return b.newBuild(needed)
	}
}

// withDebugTables is for the binary that follows lives. Most have a holder to name, and
// to link again for that would take longer than all the tables do.
func (newBuild builder) withDebugTables(pkg *gotool.Package) (*gotool.Build, error) {
	build, err := newBuild(pkg)
	if err != nil {
		return nil, err
	}
	return build.WithDebugTables(), nil
}

// linkAhead links each binary while the one before it runs. Counts, unlike
// times, do not mind a busy machine. The caller must drain the channel.
func (b *Build) linkAhead(ctx context.Context, build builder, packages []*gotool.Package) <-chan linked {
	ready := make(chan linked)
	go func() {
		defer close(ready)
		for _, pkg := range packages {
			if ctx.Err() != nil {
				return
			}
			ready <- b.link(ctx, build, pkg)
		}
	}()
	if len(packages) > 0 {
		// The first link has nothing else to overlap with.
		b.Notes.Load(b.Program.Package(packages[0]).Listed)
	}
	return ready
}
