package heapprofile

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// A Fitter rewrites profiles' files and lines to those of a program. Where it
// cannot vouch for a line, it leaves the frame its function, and line 0.
type Fitter struct {
	program   *source.Program
	explainer *explain.Explainer
	// sawUsers is set once a frame of the user's code was found.
	sawUsers bool
	// These hold what to warn of: the user's functions, and others' modules.
	moved, changed, gone, libraries map[string]bool
}

// NewFitter returns a fitter to the explainer's program.
func NewFitter(program *source.Program, explainer *explain.Explainer) *Fitter {
	return &Fitter{
		program: program, explainer: explainer,
		moved: map[string]bool{}, changed: map[string]bool{}, gone: map[string]bool{}, libraries: map[string]bool{},
	}
}

// A use is a line of a function, as a profile has it: it calls the function
// callee or, without one, allocates an object of a size class.
type use struct {
	line   int
	callee string
	size   int64
}

func usesIn(p *profile.Profile) map[*profile.Function]map[use]bool {
	uses := map[*profile.Function]map[use]bool{}
	for _, s := range p.Sample {
		u := use{size: sample.Size(s)}
		for _, location := range s.Location {
			for _, line := range location.Line {
				if line.Function == nil {
					continue
				}
				if uses[line.Function] == nil {
					uses[line.Function] = map[use]bool{}
				}
				u.line = int(line.Line)
				uses[line.Function][u] = true
				u = use{callee: line.Function.Name}
			}
		}
	}
	return uses
}

// Fit changes the profile.
func (f *Fitter) Fit(p *profile.Profile) {
	locations, uses := relocate(p, f.program), usesIn(p)
	byFile := map[*source.Location][]*profile.Function{}
	for _, fn := range p.Function {
		location := locations[fn]
		if location == nil {
			f.unplaced(fn)
			continue
		}
		fn.Filename = filepath.ToSlash(location.Path)
		// A function that is linked under another package's name cannot be found by it.
		owner, name := location.Owner, localName(fn)
		if !isInitializer(name) && (isClosure(name) || packageOf(fn) == owner.ImportPath() || owner.Name == "main") {
			byFile[location] = append(byFile[location], fn)
		}
	}
	decls := map[*profile.Function]*declaration{}
	for location, functions := range byFile {
		for _, d := range f.judgeFile(location, functions, uses) {
			for _, fn := range d.functions {
				decls[fn] = d
			}
		}
	}
	for _, location := range p.Location {
		for i, line := range location.Line {
			switch d := decls[line.Function]; {
			case d != nil && !d.changed:
				location.Line[i].Line += int64(d.shift)
			case d != nil, locations[line.Function] != nil && !f.initializerFits(line, uses[line.Function]):
				location.Line[i].Line = 0
			}
		}
	}
}

// unplaced takes a function whose file is not in the program.
func (f *Fitter) unplaced(fn *profile.Function) {
	dir, base := splitFile(fn)
	fn.Filename = strings.TrimPrefix(dir+"/"+base, "./")
	if pkg := f.program.Listed(packageOf(fn)); pkg != nil && pkg.InMainModule() && strings.HasSuffix(base, ".go") && !strings.HasPrefix(base, "_") {
		f.gone[pkg.ImportPath()+"/"+base] = true
	}
}

func frameOf(fn *profile.Function, line int) *sample.Frame {
	return &sample.Frame{Function: fn.Name, File: fn.Filename, Line: line}
}

func (f *Fitter) judgeFile(location *source.Location, functions []*profile.Function, uses map[*profile.Function]map[use]bool) []*declaration {
	place := f.explainer.Resolve(frameOf(functions[0], 0))
	f.sawUsers = f.sawUsers || place.Own
	src, err := f.program.Read(location)
	if err != nil || place.Runtime {
		return nil
	}
	o := outlineOf(src)
	if o == nil {
		return nil
	}
	decls := o.compare(functions)
	// Reading a library's types takes time, so that needs a suspicion.
	closely := place.Own || slices.ContainsFunc(decls, func(d *declaration) bool { return d.changed || d.shift != 0 })
	for _, d := range decls {
		d.changed = d.changed || closely && !f.fits(d, uses)
		switch name := location.Owner.Name + "." + d.name; {
		case !d.changed && d.shift == 0:
		case !place.Own:
			f.libraries[location.Module] = true
		case d.changed:
			f.changed[name] = true
		default:
			f.moved[name] = true
		}
	}
	return decls
}

// fits reports whether each of a declaration's lines can do what the profile says.
func (f *Fitter) fits(d *declaration, uses map[*profile.Function]map[use]bool) bool {
	for _, fn := range d.functions {
		for use := range uses[fn] {
			if line := use.line + d.shift; use.line > 0 && (line < d.first || line > d.last || !f.explainer.Fits(frameOf(fn, line), use.callee, use.size)) {
				return false
			}
		}
	}
	return true
}

// initializerFits is true of any line that is not in a variable's initial value.
func (f *Fitter) initializerFits(line profile.Line, uses map[use]bool) bool {
	if !isInitializer(localName(line.Function)) {
		return true
	}
	frame := frameOf(line.Function, int(line.Line))
	if !f.explainer.Resolve(frame).Own {
		return true
	}
	for use := range uses {
		if use.line == frame.Line && !f.explainer.Fits(frame, use.callee, use.size) {
			return false
		}
	}
	return true
}

// Warnings says how the source differs from what the profiles were taken of.
func (f *Fitter) Warnings() []string {
	const cure = "check out the revision that was built"
	var list []string
	warn := func(names map[string]bool, format string) {
		if len(names) > 0 {
			list = append(list, fmt.Sprintf(format, result.Some(slices.Sorted(maps.Keys(names)))))
		}
	}
	warn(f.changed, "the source has changed since the profile was taken, so no line is blamed in %s; "+cure)
	warn(f.moved, "the source has changed since the profile was taken, so lines were followed to where they are now in %s; to be sure of them, "+cure)
	warn(f.gone, "the profile has code from %s, which this build lacks, so that counts as a library's; check -tags and GOOS, or "+cure)
	warn(f.libraries, "the profile was taken with another version of %s, so some lines and types inside it are unknown")
	if !f.sawUsers {
		list = append(list, "none of the profile's functions is in your code; run unheap in the program's module, or name its packages")
	}
	return list
}
