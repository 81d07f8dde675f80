package gotool

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/unheap/unheap/internal/gotool/cache"
)

// Inputs is all that the go command reads to build some packages, as it was when they
// were listed. A build whose inputs are those of an earlier one takes that one's output,
// and starts no go command. Even with a warm build cache, each of those hashes every
// source file, prints the compiler's notes again, and links.
//
// Where an input cannot be seen, nothing is reused. A nil Inputs reuses nothing.
type Inputs struct {
	tool     *Tool
	graph    *Graph
	settings cache.Key
	packages map[*Package]cache.Key
	cache    cache.Cache
	// room is how many more bytes may be stored. A run on many packages would otherwise
	// write every binary, only to push it out with the next ones.
	room atomic.Int64
	// linked is the binary that CompileAndLink has made, until LinkTest takes it. The cache may not have kept it.
	linked atomic.Pointer[linkedBinary]
}

// Inputs returns the inputs of a graph that List has just returned, or nil.
func (t *Tool) Inputs(graph *Graph) *Inputs {
	store, ok := cache.Default()
	if !ok || t.Flags.readsMore() {
		return nil
	}
	in := &Inputs{tool: t, graph: graph, packages: map[*Package]cache.Key{}, cache: store}
	in.room.Store(store.Limit / 2)
	in.settings, _ = in.hashSettings()
	for _, p := range graph.All {
		// C code may include any file, and link any library.
		if p.Standard || len(p.CgoFiles)+len(p.SwigFiles)+len(p.SwigCXXFiles) == 0 {
			in.packages[p], _ = in.hashPackage(p)
		}
	}
	return in
}

// readsMore reports whether a flag gives a build other inputs than its packages' files, or asks for a fresh one.
func (f Flags) readsMore() bool {
	return f.IsSet("a") || f.IsSet("buildvcs") || f.IsSet("linkshared") || f.Value("toolexec") != "" || f.Value("pkgdir") != "" ||
		strings.Contains(strings.Join(f.Values("ldflags"), " "), "-ext") || !slices.Contains([]string{"", "auto", "off"}, f.Value("pgo"))
}

// hashSettings covers the toolchain and the environment. The flags go into each build's key.
func (in *Inputs) hashSettings() (cache.Key, time.Time) {
	t := in.tool
	d := newDigest()
	d.add(fmt.Appendf(nil, "%q", []string{t.Version, t.root, t.Dir, t.buildCache}))
	for _, setting := range slices.Sorted(slices.Values(slices.Concat(os.Environ(), t.env))) {
		if slices.ContainsFunc([]string{"GO", "CGO_", "CC=", "CXX="}, func(start string) bool { return strings.HasPrefix(strings.ToUpper(setting), start) }) {
			d.add(fmt.Appendf(nil, "%q", setting))
		}
	}
	for _, path := range []string{t.envFile, filepath.Join(t.GOROOT, "go.env"), t.GoMod, t.GoWork} {
		d.read(path)
	}
	tools, _ := os.ReadDir(t.toolDir) // without them nothing builds
	for _, tool := range tools {
		d.stamp(filepath.Join(t.toolDir, tool.Name()))
	}
	return d.key(), d.changed
}

// hashPackage covers what go list says of a package, and its files.
func (in *Inputs) hashPackage(p *Package) (cache.Key, time.Time) {
	d := newDigest()
	_ = json.NewEncoder(d).Encode(p) // it has only strings
	add := d.read
	if p.DepOnly && p.Standard || in.tool.InModCache(p.Dir) {
		add = d.stamp // these are many, and seldom edited
	}
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.CFiles, p.SFiles, p.HFiles, p.SysoFiles, p.EmbedFiles) {
		if !filepath.IsAbs(name) { // the path of a generated file holds its hash
			add(filepath.Join(p.Dir, name))
		}
	}
	if p.Name == "main" {
		add(filepath.Join(p.Dir, "default.pgo"))
	}
	// A folder's time tells of a file that has come or gone.
	d.stat(p.Dir)
	for _, pattern := range slices.Concat(p.EmbedPatterns, p.TestEmbedPatterns, p.XTestEmbedPatterns) {
		d.statFolders(p.Dir, strings.TrimPrefix(pattern, "all:"))
	}
	return d.key(), d.changed
}
