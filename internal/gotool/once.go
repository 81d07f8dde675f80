package gotool

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/unheap/unheap/internal/gotool/cache"
)

// CompileAndLink is Compile with tests, for a caller that goes on to LinkTest.
//
// To list a package's export data, the go command compiles it twice, with its tests and
// without, and the link needs a second command. So for one package, only what it imports
// is listed, which an edit of the package leaves as it was, and the link gives the
// rest of the notes. The package, and those between it and its tests, then have no Export.
func (b *Build) CompileAndLink(ctx context.Context, patterns []string) (*Graph, *Log, error) {
	if g, log := b.compileOnce(ctx, patterns); g != nil {
		return g, log, nil
	}
	// If something does not build, this says what.
	return b.Compile(ctx, patterns, true)
}

func (b *Build) compileOnce(ctx context.Context, patterns []string) (*Graph, *Log) {
	// Without a pattern, the user's -gcflags are for the packages that a command names.
	if b.inputs == nil || len(b.tool.Flags.Values("gcflags")) > 0 {
		return nil, nil
	}
	listed := b.inputs.graph
	named := listed.named(patterns)
	if len(named) != 1 || listed.TestMain(named[0]) == nil {
		return nil, nil
	}
	p := named[0]
	above, roots := listed.splitAt(p)
	link := b.linking(p, patterns, true)
	if above == nil || link.product == nil {
		return nil, nil
	}

	overlay := maps.Clone(b.overlay.content)
	maps.DeleteFunc(overlay, func(path string, _ []byte) bool {
		return slices.ContainsFunc(above, func(p *Package) bool { return p.Dir == filepath.Dir(path) && filepath.Ext(path) == ".go" })
	})
	below, err := b.withOverlay(overlay)
	if err != nil {
		return nil, nil
	}
	g, log, err := below.Compile(ctx, roots, false)
	if err != nil {
		return nil, nil
	}
	notes := link.product.log()
	if notes == nil {
		notes = link.notes(ctx, above)
	}
	if notes == nil {
		log.Close()
		return nil, nil
	}
	for _, p := range g.All {
		p.DepOnly = true
	}
	for _, p := range above {
		g.All, g.byID[p.ID] = append(g.All, p), p
	}
	g.Named = named
	return g, log.with(notes)
}

// splitAt returns p, its tests and the packages between them, and the fewest IDs that lead to all else in
// their binary. It returns nothing unless the first are all in the main modules, and none is compiled for a profile.
func (g *Graph) splitAt(p *Package) (above []*Package, below []string) {
	main, imported := g.TestMain(p), map[string]bool{}
	for _, q := range slices.Backward(g.All) {
		isAbove := q == p || q == main || q.ForTest == p.ID || slices.Contains(q.Deps, p.ID)
		switch {
		case q != p && q != main && !slices.Contains(main.Deps, q.ID):
		case q.Error != nil, isAbove && !q.InMainModule(), q.ForTest != p.ID && q.ID != q.ImportPath():
			return nil, nil
		case isAbove:
			above = slices.Insert(above, 0, q)
		case !imported[q.ID]:
			below = append(below, q.ID)
			for _, id := range q.Deps {
				imported[id] = true
			}
		}
	}
	slices.Sort(below)
	return above, below
}

type linkedBinary struct {
	key  cache.Key
	path string
}

// takeLinked returns the path of the product, if CompileAndLink has just made it, or "".
func (p *product) takeLinked() string {
	if p != nil {
		if linked := p.linked.Load(); linked != nil && linked.key == p.key && p.linked.CompareAndSwap(linked, nil) {
			return linked.path
		}
	}
	return ""
}

// notes links the binary for LinkTest, and returns what the compiler said of some packages, or nil.
func (l linking) notes(ctx context.Context, packages []*Package) *Log {
	file, err := newLogFile(l.dir)
	if err != nil {
		return nil
	}
	binary, err := l.run(ctx, file)
	log, logErr := file.log()
	if err != nil || logErr != nil {
		file.remove()
		return nil
	}
	l.product.linked.Store(&linkedBinary{l.product.key, binary})
	maps.DeleteFunc(log.sections, func(id string, _ section) bool {
		return !slices.ContainsFunc(packages, func(p *Package) bool { return p.ImportPath() == importPath(id) })
	})
	if l.product.isCurrent() {
		l.product.keepBinary(binary)
		l.product.keepLog(log)
	}
	return log
}
