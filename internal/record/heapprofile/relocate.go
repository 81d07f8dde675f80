package heapprofile

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/sample"
)

func packageOf(fn *profile.Function) string { return (&sample.Frame{Function: fn.Name}).Package() }

// splitFile splits the path that a function had on the machine that built it.
func splitFile(fn *profile.Function) (dir, base string) {
	file := strings.ReplaceAll(fn.Filename, `\`, "/")
	return path.Dir(file), path.Base(file)
}

func hasFile(pkg *gotool.Package, base string) bool {
	return slices.Contains(pkg.GoFiles, base) || slices.Contains(pkg.CgoFiles, base)
}

// HasTests reports whether a test binary wrote one of the profiles.
func HasTests(profiles []*Profile) bool {
	return slices.ContainsFunc(profiles, func(p *Profile) bool {
		return slices.ContainsFunc(p.Function, func(fn *profile.Function) bool { return strings.HasSuffix(fn.Filename, "_test.go") })
	})
}

// Mentioned returns those of the packages that the profiles pass through. Every
// program's package is called main there, so those go by files and folders.
func Mentioned(profiles []*Profile, packages []*gotool.Package) []*gotool.Package {
	paths, mainFiles := map[string]bool{}, map[[2]string]bool{}
	for _, p := range profiles {
		for _, fn := range p.Function {
			name := packageOf(fn)
			paths[name], paths[strings.TrimSuffix(name, "_test")] = true, true
			if dir, base := splitFile(fn); name == "main" {
				mainFiles[[2]string{dir, base}] = true
			}
		}
	}
	mains := map[*gotool.Package]bool{}
	for file := range mainFiles {
		for _, pkg := range likeliestMains(packages, file[0], file[1]) {
			mains[pkg] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(packages), func(pkg *gotool.Package) bool { return !paths[pkg.ID] && !mains[pkg] })
}

// likeliestMains returns the main packages that have the file, in the folders
// that end most like dir.
func likeliestMains(packages []*gotool.Package, dir, base string) (best []*gotool.Package) {
	most := 0
	for _, pkg := range packages {
		if pkg.Name != "main" || !hasFile(pkg, base) {
			continue
		}
		switch n := max(sharedEnd(dir, pkg.ImportPath()), sharedEnd(dir, filepath.ToSlash(pkg.Dir))); {
		case n > most:
			most, best = n, []*gotool.Package{pkg}
		case n == most:
			best = append(best, pkg)
		}
	}
	return best
}

var moduleVersion = regexp.MustCompile(`@[^/]+`)

// sharedEnd counts the last elements that a binary's folder shares with a path.
func sharedEnd(dir, other string) (n int) {
	a, b := strings.Split(moduleVersion.ReplaceAllString(dir, ""), "/"), strings.Split(other, "/")
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// relocate finds each function's file in the program. A function's name gives
// its package, wherever the binary was built. Its folder speaks for the few
// functions that lie in another package's file, such as an inlined closure.
func relocate(p *profile.Profile, program *source.Program) map[*profile.Function]*source.Location {
	byDir := map[string][]*profile.Function{}
	for _, fn := range p.Function {
		dir, _ := splitFile(fn)
		byDir[dir] = append(byDir[dir], fn)
	}
	found := map[*profile.Function]*source.Location{}
	for dir, functions := range byDir {
		pkg := folderOwner(dir, functions, program)
		for _, fn := range functions {
			if _, base := splitFile(fn); pkg != nil {
				found[fn] = program.LocatePath(filepath.Join(pkg.Dir, base))
			}
		}
	}
	return found
}

// folderOwner returns the package that was built from a folder, or nil.
func folderOwner(dir string, functions []*profile.Function, program *source.Program) (owner *gotool.Package) {
	votes := map[*gotool.Package]int{}
	vote := func(pkg *gotool.Package, weight int) {
		if votes[pkg] += weight; votes[pkg] > votes[owner] {
			owner = pkg
		}
	}
	for _, fn := range functions {
		_, base := splitFile(fn)
		name := packageOf(fn)
		if pkg := program.Listed(name); pkg != nil && hasFile(pkg, base) {
			vote(pkg, 1)
		}
		if name != "main" || isClosure(localName(fn)) && folderPackage(dir, base, program) != nil {
			continue
		}
		for _, pkg := range likeliestMains(program.Graph.Named, dir, base) {
			// Of programs in like folders, the one that has the function there wins.
			vote(pkg, 1)
			if decl := program.Package(pkg).Func(localName(fn)); decl != nil && decl.File.Line(decl.Decl.Pos()) == int(fn.StartLine) {
				vote(pkg, 1)
			}
		}
	}
	if owner == nil || owner.Standard {
		// The runtime holds functions of many packages, whose files may share its names.
		_, base := splitFile(functions[0])
		if pkg := folderPackage(dir, base, program); pkg != nil && (owner == nil || pkg.ImportPath() == "runtime" && !strings.HasSuffix(owner.ImportPath(), "/runtime")) {
			return pkg
		}
	}
	return owner
}

// folderPackage returns the package that has the file, and whose import path is
// the longest end of dir. A standard package must be right below its root.
func folderPackage(dir, base string, program *source.Program) *gotool.Package {
	dir = moduleVersion.ReplaceAllString(dir, "")
	for rest, more := dir, true; more; _, rest, more = strings.Cut(rest, "/") {
		if pkg := program.Listed(rest); pkg != nil && hasFile(pkg, base) && (!pkg.Standard || dir == rest || strings.HasSuffix(dir, "/src/"+rest)) {
			return pkg
		}
	}
	return nil
}
