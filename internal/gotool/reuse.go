package gotool

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/unheap/unheap/internal/gotool/cache"
)

// Reusing returns a build that keeps its output for later runs, and takes that of earlier ones.
// Its overlay may add no import, except of the standard library.
func (b *Build) Reusing(inputs *Inputs) *Build {
	with := *b
	with.inputs = inputs
	return &with
}

// A product is the output of one go command, in the cache. A nil product is never there.
type product struct {
	*Inputs
	key cache.Key
	// named holds the packages that the command names, and from all that it reads.
	named, from []*Package
}

// product returns the output of a command, or nil if that may read more than the inputs cover.
func (b *Build) product(args, patterns []string, tests bool) *product {
	if b.inputs == nil {
		return nil
	}
	graph := b.inputs.graph
	out, from := &product{Inputs: b.inputs, named: graph.named(patterns)}, map[*Package]bool{}
	for _, p := range out.named {
		closure := graph.Closure(p)
		if tests && (p.DepOnly || !graph.tests) {
			return nil
		} else if main := graph.TestMain(p); tests && main != nil {
			closure = append(closure, graph.Closure(main)...)
		}
		for _, p := range closure {
			from[p] = true
		}
	}
	out.from = slices.SortedFunc(maps.Keys(from), func(a, b *Package) int { return strings.Compare(a.ID, b.ID) })

	d := newDigest()
	flags := slices.DeleteFunc(slices.Clone(b.flags), isOverlayFlag)
	d.add(fmt.Appendf(nil, "%x %x %q %q %q %q %v", out.settings, b.overlay.sum, b.tool.Flags.All(), flags, args, patterns, tests))
	for _, p := range out.from {
		key, seen := out.packages[p]
		if !seen {
			return nil
		}
		d.add(fmt.Appendf(nil, "%x", key))
	}
	if out.key = d.key(); len(out.named) == 0 {
		return nil
	}
	return out
}

func (p *product) part(name string) cache.Key {
	return sha256.Sum256(append([]byte(name), p.key[:]...))
}

func (p *product) get(name string) *cache.Entry {
	if p == nil {
		return nil
	}
	return p.cache.Get(p.part(name))
}

func (p *product) put(name string, content io.Reader, size int64) {
	if size <= p.room.Load() {
		p.room.Add(-size)
		p.cache.Put(p.part(name), content)
	}
}

// isCurrent reports whether the inputs have stayed as they were listed. If a file was
// saved meanwhile, there is no telling which version the go command has read.
func (p *product) isCurrent() bool {
	if p == nil {
		return false
	}
	same := func(was, is cache.Key, changed time.Time) bool { return was == is && changed.Before(p.graph.listed) }
	key, changed := p.hashSettings()
	return same(p.settings, key, changed) && !slices.ContainsFunc(p.from, func(pkg *Package) bool {
		key, changed := p.hashPackage(pkg)
		return !same(p.packages[pkg], key, changed)
	})
}

// keepCompiled stores what Compile returns, unless something failed, perhaps by chance.
func (p *product) keepCompiled(g *Graph, log *Log) {
	if p.isCurrent() && slices.Equal(IDs(g.Named), IDs(p.named)) && !slices.ContainsFunc(g.All, func(pkg *Package) bool { return pkg.Error != nil }) {
		var listing bytes.Buffer
		for _, pkg := range g.All {
			_ = json.NewEncoder(&listing).Encode(pkg) // it has only strings
		}
		p.keepLog(log)
		p.put("graph", &listing, int64(listing.Len()))
	}
}

// compiled returns what keepCompiled stored, if Go's build cache still has the files that it refers to.
func (p *product) compiled() (*Graph, *Log) {
	listing := p.get("graph")
	if listing == nil {
		return nil, nil
	}
	defer listing.Close()
	g, err := decodeGraph(listing)
	isGone := func(file string) bool {
		return filepath.IsAbs(file) && os.Chtimes(file, time.Time{}, time.Now()) != nil // the go command drops what looks unused
	}
	if err != nil || slices.ContainsFunc(g.All, func(pkg *Package) bool { return isGone(pkg.Export) || slices.ContainsFunc(pkg.CompiledGoFiles, isGone) }) {
		return nil, nil
	}
	if log := p.log(); log != nil {
		return g, log
	}
	return nil, nil
}

func (p *product) keepLog(log *Log) {
	text, size := log.text()
	p.put("log", text, size)
}

// log returns what keepLog stored, or nil.
func (p *product) log() *Log {
	entry := p.get("log")
	if entry == nil {
		return nil
	}
	release := func() { _ = entry.Close() } // it is only read
	log, err := readLog(entry, release)
	if err != nil {
		release()
	}
	return log
}

// keepBinary stores a binary that has just been linked. The product must be current.
func (p *product) keepBinary(path string) {
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			p.put("binary", file, info.Size())
		}
	}
}
