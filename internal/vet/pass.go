package vet

import (
	"fmt"
	"go/types"
	"reflect"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"

	"github.com/unheap/unheap/analysis/suite"
	"github.com/unheap/unheap/internal/code/source"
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
	root    bool

	results     map[*analysis.Analyzer]any
	diagnostics []diagnostic
	err         error // of the package or an analyzer
}

type diagnostic struct {
	analysis.Diagnostic
	check string
}

func analyze(pkg *source.Package, imports []*packageFacts, root bool) *pass {
	p := &pass{
		Package: pkg, root: root, err: pkg.Err,
		own:     &packageFacts{of: pkg.Types, facts: map[factKey]analysis.Fact{}, imports: imports},
		visible: map[*types.Package]*packageFacts{}, results: map[*analysis.Analyzer]any{},
	}
	if p.err == nil && len(pkg.Files) > 0 {
		p.see(p.own)
		p.results[inspect.Analyzer] = pkg.Files[0].Cursor.Inspector() // the loader has made one
		p.err = p.run(suite.Analyzers())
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

// run runs each analyzer once, after those that it requires. Of a dependency
// only the facts are wanted.
func (p *pass) run(analyzers []*analysis.Analyzer) error {
	for _, a := range analyzers {
		if _, ran := p.results[a]; ran {
			continue
		}
		if err := p.run(a.Requires); err != nil {
			return err
		}
		if !p.root && len(a.FactTypes) == 0 && a.ResultType == nil {
			continue
		}
		result, err := a.Run(&analysis.Pass{
			Analyzer: a, Fset: p.Fset, Files: p.Trees(), Pkg: p.Types, TypesInfo: p.Info, TypesSizes: p.Sizes,
			ResultOf:         p.results,
			Report:           func(d analysis.Diagnostic) { p.diagnostics = append(p.diagnostics, diagnostic{d, a.Name}) },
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
