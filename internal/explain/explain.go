// Package explain turns stacks, the compiler's facts and typed syntax into
// sites, each with a diagnosis. Package advice puts that into words.
//
// It starts from what was measured: the line and column, and the runtime
// function that was called. That gives the operation, whose value is then
// followed to the heap.
package explain

import (
	"go/types"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// An Explainer explains the allocations of one binary. It is not safe for
// concurrent use.
type Explainer struct {
	program *source.Program
	notes   *escape.Notes
	named   map[string]bool
	main    *gotool.Package // the named main package, if there is just one
	tracer  *flow.Tracer
	ops     operation.Index

	frames     map[*sample.Frame]*frame
	missing    map[missingKey][]*frame
	prefixes   map[prefix]int
	diagnoses  map[diagnosisKey]*Diagnosis
	directives map[*gotool.Package]map[adjustedLine][]physicalLine
	writes     map[*source.Package]writes
}

// New returns an explainer for which the user's code is the main modules, and
// the named packages with their tests.
func New(program *source.Program, notes *escape.Notes, named ...*gotool.Package) *Explainer {
	e := &Explainer{
		program: program, notes: notes, named: Named(named...),
		frames: map[*sample.Frame]*frame{}, missing: map[missingKey][]*frame{}, prefixes: map[prefix]int{}, diagnoses: map[diagnosisKey]*Diagnosis{},
		directives: map[*gotool.Package]map[adjustedLine][]physicalLine{}, writes: map[*source.Package]writes{},
	}
	if len(named) == 1 && named[0].Name == "main" {
		e.main = named[0]
	}
	e.tracer = flow.NewTracer(program, notes, e.owns)
	return e
}

// Named returns the import paths of packages and of their external tests.
func Named(packages ...*gotool.Package) map[string]bool {
	named := map[string]bool{}
	for _, pkg := range packages {
		named[pkg.ImportPath()], named[pkg.ImportPath()+"_test"] = true, true
	}
	return named
}

// IsUsers reports whether a package is the user's code, given the named ones.
func IsUsers(pkg *gotool.Package, named map[string]bool) bool {
	return pkg != nil && !isRuntime(pkg.ImportPath()) && (pkg.InMainModule() || named[pkg.ImportPath()])
}

func (e *Explainer) owns(l *source.Location) bool { return l != nil && IsUsers(l.Owner, e.named) }

func (e *Explainer) ownsFunc(fn *types.Func) bool {
	return fn.Pkg() != nil && IsUsers(e.program.Listed(fn.Pkg().Path()), e.named)
}

// Quote adds the source at some places to code, with their modules: one line of
// a library, and of the user's code as much of the function as a reader would want.
func (e *Explainer) Quote(code *result.Code, places []result.Place) {
	const reach = 40
	e.program.Quote(code, places, func(p result.Place) (first, last int) {
		if location := e.program.LocatePlace(p); e.owns(location) && e.program.File(location) != nil {
			if s := lineSyntax(e.program.File(location), p.Line, p.Column); s.Exists() {
				around := s.Declaration().Place()
				return min(p.Line, max(around.Line, p.Line-reach)), max(p.Line, min(around.EndLine, p.Line+reach))
			}
		}
		return p.Line, p.Line
	})
}
