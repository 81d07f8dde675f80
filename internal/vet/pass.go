package vet

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"

	"github.com/unheap/unheap/analysis/suite"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/vet/report"
)

// packageFacts is what the importers of a package need of its analysis.
type packageFacts struct {
	of      *types.Package
	facts   map[factKey]analysis.Fact
	imports []*packageFacts
}

type factKey struct {
	of   types.Object
	kind reflect.Type
}

// A pass is the analysis of one package, with all that is dropped afterwards.
type pass struct {
	*source.Package
	own     *packageFacts
	visible map[*types.Package]*packageFacts // its own and all below it

	results map[*analysis.Analyzer]any
	err     error // of the package or an analyzer
}

func analyze(pkg *source.Package, imports []*packageFacts, root bool) *pass {
	p := &pass{
		Package: pkg, err: pkg.Err,
		own:     &packageFacts{of: pkg.Types, facts: map[factKey]analysis.Fact{}, imports: imports},
		visible: map[*types.Package]*packageFacts{}, results: map[*analysis.Analyzer]any{},
	}
	if p.err == nil && len(pkg.Files) > 0 {
		p.see(p.own)
		p.results[inspect.Analyzer] = pkg.Files[0].Cursor.Inspector() // the loader has made one
		p.err = p.run(suite.Analyzers(), root)
	}
	return p
}

func (p *pass) see(facts *packageFacts) {
	if p.visible[facts.of] == nil {
		p.visible[facts.of] = facts
		for _, imported := range facts.imports {
			p.see(imported)
		}
	}
}

// run runs each analyzer once, after those that it requires. If their results
// are not wanted, as of a dependency, it does only what the facts need.
func (p *pass) run(analyzers []*analysis.Analyzer, wanted bool) error {
	for _, a := range analyzers {
		if _, ran := p.results[a]; ran {
			continue
		}
		needed := wanted || len(a.FactTypes) > 0
		if err := p.run(a.Requires, needed); err != nil {
			return err
		}
		if !needed {
			continue
		}
		result, err := a.Run(&analysis.Pass{
			Analyzer: a, Fset: p.Fset, Files: p.Trees(), Pkg: p.Types, TypesInfo: p.Info, TypesSizes: p.Sizes,
			ResultOf:         p.results,
			Report:           func(analysis.Diagnostic) {}, // the results hold the same, with the advice apart
			ImportObjectFact: p.importFact,
			ExportObjectFact: func(of types.Object, fact analysis.Fact) { p.own.facts[factKey{of, reflect.TypeOf(fact)}] = fact },
		})
		if err != nil {
			return fmt.Errorf("%s: %w", a.Name, err)
		}
		p.results[a] = result
	}
	return nil
}

func (p *pass) importFact(of types.Object, into analysis.Fact) bool {
	owner := p.visible[of.Pkg()]
	if owner == nil {
		return false
	}
	fact, ok := owner.facts[factKey{of, reflect.TypeOf(into)}]
	if ok {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(fact).Elem())
	}
	return ok
}

// hazards returns the package's findings in a form that needs no syntax.
func (p *pass) hazards(program *source.Program) []result.Hazard {
	var hazards []result.Hazard
	for _, a := range suite.Analyzers() {
		findings, _ := p.results[a].([]report.Finding) // none if the package has errors
		for _, f := range findings {
			h := result.Hazard{
				Check: a.Name, Kind: f.Category, Place: p.place(program, f.Pos, f.End),
				Function: p.functionAt(f.Pos), Message: f.Message, Advice: f.Advice, Path: []result.Step{},
			}
			for _, step := range f.Related {
				h.Path = append(h.Path, result.Step{Place: p.place(program, step.Pos, step.End), Text: step.Message})
			}
			hazards = append(hazards, h)
		}
	}
	return hazards
}

func (p *pass) place(program *source.Program, pos, end token.Pos) result.Place {
	// A line directive leads out of a file that cgo made, but elsewhere it
	// leads away from the code that has to change.
	adjusted := program.LocatePath(p.Fset.PositionFor(pos, false).Filename) == nil
	from, to := p.Fset.PositionFor(pos, adjusted), p.Fset.PositionFor(end, adjusted)
	place := result.Place{File: from.Filename, Line: from.Line, Column: from.Column, EndLine: to.Line, EndColumn: to.Column}
	if location := program.LocatePath(from.Filename); location != nil {
		place.Module, place.File = location.Module, location.Name
	}
	return place
}

// functionAt names the declared function around pos as the runtime would.
func (p *pass) functionAt(pos token.Pos) string {
	if at := p.SyntaxAt(pos); at.Exists() && at.File.FuncAround(at.Cursor) != nil {
		return at.File.FuncAround(at.Cursor).FullName()
	}
	return p.Listed.ImportPath() + ".init"
}
