package explain

import (
	"go/ast"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// A frame is a sampled frame with its place in the program.
type frame struct {
	Resolved
	column           int
	inlined, wrapper bool
	location         *source.Location // nil if the file is not the program's
}

// isRuntime goes by the package that holds the file, since the runtime
// declares some functions under other packages' names.
func isRuntime(importPath string) bool {
	return importPath == "runtime" || strings.HasPrefix(importPath, "internal/runtime/")
}

// A Resolved is a sampled frame as a result names it.
type Resolved struct {
	result.Frame
	// Own marks the user's code, and Runtime the Go runtime's.
	Own, Runtime bool
}

// Resolve places a frame in the program, as Tally does.
func (e *Explainer) Resolve(raw *sample.Frame) Resolved { return e.frame(raw).Resolved }

func (e *Explainer) frame(raw *sample.Frame) *frame {
	if f := e.frames[raw]; f != nil {
		return f
	}
	f := &frame{
		Resolved: Resolved{Frame: result.Frame{Function: raw.Name(), Line: raw.Line}},
		column:   raw.Column, inlined: raw.Inlined, wrapper: raw.Wrapper, location: e.program.Locate(raw.File),
	}
	pkg := e.program.Listed(raw.Package())
	if raw.Package() == "main" {
		pkg = e.main
	}
	if raw.Column == 0 && IsUsers(pkg, e.named) {
		e.undoDirective(f, raw, pkg)
	}
	switch {
	case f.location != nil:
		f.Module, f.File = f.location.Module, f.location.Name
		f.Runtime, f.Own = isRuntime(f.location.Owner.ImportPath()), e.owns(f.location)
	case pkg != nil && !raw.Wrapper:
		// Assembly, or a file that the build generated.
		module, root := pkg.Home()
		dir, _ := filepath.Rel(root, pkg.Dir)
		f.Module, f.File = module, path.Join(filepath.ToSlash(dir), path.Base(raw.File))
		f.Runtime = isRuntime(raw.Package())
	default:
		f.File, f.Runtime = path.Base(raw.File), isRuntime(raw.Package())
	}
	if f.Own && strings.Contains(raw.Function, "[") {
		e.loadOwnNotes()
	}
	e.frames[raw] = f
	return f
}

// loadOwnNotes reads the facts of every package that may instantiate one of
// the user's generic functions.
func (e *Explainer) loadOwnNotes() {
	for path := range e.named {
		if pkg := e.program.Listed(path); pkg != nil {
			e.notes.Load(pkg)
		}
	}
}

// An adjustedLine is a position as a //line directive gives it.
type adjustedLine struct {
	base string
	line int
}

type physicalLine struct {
	file     *source.File
	line     int
	function string
}

// undoDirective moves a frame from the line that a directive claims, in a
// grammar or a template, to the Go source that allocates.
func (e *Explainer) undoDirective(f *frame, raw *sample.Frame, pkg *gotool.Package) {
	lines, ok := e.directives[pkg]
	if !ok {
		lines = map[adjustedLine][]physicalLine{}
		for _, file := range e.program.Package(pkg).Files() {
			if file.LineDirectives {
				indexDirectives(file, lines)
			}
		}
		e.directives[pkg] = lines
	}
	// Directives often give several lines one position, as in a grammar's actions.
	best := -1
	for _, candidate := range lines[adjustedLine{path.Base(raw.File), raw.Line}] {
		rank := 0
		if strings.Contains(f.Function, "."+candidate.function) {
			rank = 2
		}
		if e.notes.Allocates(candidate.file, candidate.line) {
			rank++
		}
		if rank > best {
			f.location, f.Line, best = candidate.file.Location, candidate.line, rank
		}
	}
}

func indexDirectives(file *source.File, lines map[adjustedLine][]physicalLine) {
	for _, fn := range file.Funcs() {
		for n := range ast.Preorder(fn.Decl) {
			claimed := file.Token.Position(n.Pos())
			key, line := adjustedLine{filepath.Base(claimed.Filename), claimed.Line}, physicalLine{file, file.Line(n.Pos()), fn.Name()}
			if !slices.Contains(lines[key], line) {
				lines[key] = append(lines[key], line)
			}
		}
	}
}
