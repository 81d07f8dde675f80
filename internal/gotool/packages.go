package gotool

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Package is what go list says about one compiled form of a package.
type Package struct {
	// ID is the import path, followed by " [p.test]" if the package is
	// compiled for p's tests.
	ID       string `json:"ImportPath"`
	Name     string
	Dir      string
	ForTest  string
	Standard bool
	DepOnly  bool
	Module   *Module
	GoFiles  []string
	CgoFiles []string
	// EmbedFiles is what //go:embed names, in test files too if it is compiled with them.
	EmbedFiles []string
	// These are the other inputs of its build.
	CFiles, SFiles, HFiles, SysoFiles, SwigFiles, SwigCXXFiles []string
	EmbedPatterns, TestEmbedPatterns, XTestEmbedPatterns       []string
	DefaultGODEBUG                                             string
	// Imports holds the IDs of the direct imports, and Deps those of all.
	Imports    []string
	Deps       []string
	ImportMap  map[string]string
	Error      *PackageError
	DepsErrors []*PackageError

	// Only Build.Compile sets Export and CompiledGoFiles.
	Export          string
	CompiledGoFiles []string
	// Only Tool.ListFiles sets TestGoFiles and XTestGoFiles.
	TestGoFiles  []string
	XTestGoFiles []string
}

const listFields = "ImportPath,Name,Dir,ForTest,Standard,DepOnly,Module,GoFiles,CgoFiles,EmbedFiles,Imports,Deps,ImportMap,Error,DepsErrors," +
	"CFiles,SFiles,HFiles,SysoFiles,SwigFiles,SwigCXXFiles,EmbedPatterns,TestEmbedPatterns,XTestEmbedPatterns,DefaultGODEBUG"

// A Module is the module that holds a package.
type Module struct {
	Path      string
	Version   string
	Dir       string
	Main      bool
	GoVersion string
	// A binary's build information has these too.
	Sum     string
	Replace *Module
}

// A PackageError is a failure to load or compile a package.
type PackageError struct {
	Pos string
	Err string
}

func (e *PackageError) Error() string {
	if e.Pos != "" {
		return e.Pos + ": " + strings.TrimSpace(e.Err)
	}
	return strings.TrimSpace(e.Err)
}

// ImportPath returns the ID without its test suffix.
func (p *Package) ImportPath() string { return importPath(p.ID) }

func importPath(id string) string {
	path, _, _ := strings.Cut(id, " [")
	return path
}

// Files returns the absolute paths of the package's Go source.
func (p *Package) Files() []string {
	files := slices.Concat(p.GoFiles, p.CgoFiles)
	for i, name := range files {
		files[i] = Within(p.Dir, name)
	}
	return files
}

// CgoDeclarations returns the file in which cgo declared what the package uses
// of C, or "". It comes first among cgo's output.
func (p *Package) CgoDeclarations() string {
	i := slices.IndexFunc(p.CompiledGoFiles, func(name string) bool { return !slices.Contains(p.GoFiles, name) })
	if len(p.CgoFiles) == 0 || i < 0 {
		return ""
	}
	return p.CompiledGoFiles[i]
}

// Exists reports whether the package is more than a pattern that named nothing.
func (p *Package) Exists() bool { return p.Name != "" || len(p.GoFiles) > 0 }

// InMainModule reports whether the package is in one of the main modules.
func (p *Package) InMainModule() bool { return p.Module != nil && p.Module.Main }

// NamedByFiles is the ID of a package that a list of files names.
const NamedByFiles = "command-line-arguments"

// StdModule names the standard library where a module path is wanted.
const StdModule = "std"

// Home returns the package's module and that module's root folder. For the
// standard library the root is GOROOT/src.
func (p *Package) Home() (module, root string) {
	below := p.ImportPath()
	if p.ForTest != "" && below == p.ForTest+"_test" {
		below = p.ForTest
	}
	switch {
	case p.Standard:
		module = StdModule
	case p.Module == nil:
		return below, p.Dir
	case p.Module.Dir != "":
		return p.Module.Path, p.Module.Dir
	default: // vendored
		module, below = p.Module.Path, strings.TrimPrefix(below, p.Module.Path)
	}
	return module, filepath.Clean(strings.TrimSuffix(p.Dir, filepath.FromSlash(below)))
}

// A Graph is the packages that some patterns name, and all that they import.
type Graph struct {
	// Named holds the packages that the patterns name, in order.
	Named []*Package
	// All holds every package, dependencies first.
	All []*Package
	// Unmatched holds the patterns that name no package. Only List sets it.
	Unmatched []string

	byID map[string]*Package
	// The go command was asked for patterns, with or without tests, at the time listed.
	patterns []string
	tests    bool
	listed   time.Time
}

// named returns the packages that some patterns name, or nil if the graph cannot tell.
func (g *Graph) named(patterns []string) (named []*Package) {
	if slices.Equal(patterns, g.patterns) {
		return g.Named
	}
	for _, id := range patterns {
		if named = append(named, g.byID[id]); g.byID[id] == nil {
			return nil
		}
	}
	return named
}

// Lookup returns the package with the given ID, or nil.
func (g *Graph) Lookup(id string) *Package { return g.byID[id] }

// TestMain returns the generated main package of p's tests, or nil if p has
// no test files.
func (g *Graph) TestMain(p *Package) *Package { return g.byID[p.ID+".test"] }

// Closure returns p and everything that is linked with it.
func (g *Graph) Closure(p *Package) []*Package {
	closure := []*Package{p}
	for _, id := range p.Deps {
		if dep := g.byID[id]; dep != nil {
			closure = append(closure, dep)
		}
	}
	return closure
}

// Embedded returns the paths of the files whose text is part of a binary.
func (g *Graph) Embedded() map[string]bool {
	paths := map[string]bool{}
	for _, p := range g.All {
		for _, name := range p.EmbedFiles {
			paths[filepath.Join(p.Dir, name)] = true
		}
	}
	return paths
}

// Err returns the first reason why p cannot be built, or nil.
func (g *Graph) Err(p *Package) error {
	for _, dep := range g.Closure(p) {
		if dep.Error != nil {
			return dep.Error
		}
	}
	if len(p.DepsErrors) > 0 {
		return p.DepsErrors[0]
	}
	return nil
}

// TestErr is Err for p and then for its tests.
func (g *Graph) TestErr(p *Package) error {
	err := g.Err(p)
	if main := g.TestMain(p); main != nil && err == nil {
		return g.Err(main)
	}
	return err
}

// IDs returns the packages' IDs.
func IDs(packages []*Package) []string {
	var ids []string
	for _, p := range packages {
		ids = append(ids, p.ID)
	}
	return ids
}

func decodeGraph(listing io.Reader) (*Graph, error) {
	g := &Graph{byID: map[string]*Package{}}
	for dec := json.NewDecoder(listing); ; {
		p := new(Package)
		if err := dec.Decode(p); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		g.All = append(g.All, p)
		g.byID[p.ID] = p
	}
	for _, p := range g.All {
		tested, isTest := strings.CutSuffix(p.ID, ".test")
		if !p.DepOnly && p.ForTest == "" && (!isTest || g.byID[tested] == nil) {
			g.Named = append(g.Named, p)
		}
	}
	slices.SortFunc(g.Named, func(a, b *Package) int { return strings.Compare(a.ID, b.ID) })
	return g, nil
}
