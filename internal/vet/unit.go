package vet

import (
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/vet/report"
)

// A unit is what the vet tool prints for one variant of a package.
//
// Its paths are those of the run that filled the cache. They may lead to an
// overlay's stand-ins, or under -trimpath to another checkout.
type unit struct {
	ID unitID
	// Files are in the go command's order: GoFiles, then what cgo made.
	Files    []string
	Findings []result.Hazard
}

// A unitID tells variants apart, which go vet calls by their import path alone.
type unitID struct {
	ImportPath string
	HasTests   bool
}

func idOf(variant *gotool.Package) unitID {
	return unitID{variant.ImportPath(), slices.ContainsFunc(variant.GoFiles, isTest)}
}

func isTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// newUnit gathers the results of the analyzers that pass requires.
func newUnit(pass *analysis.Pass, workDir string) unit {
	place := func(pos, end token.Pos) result.Place {
		// A line directive leads out of a file that cgo made, but elsewhere it
		// leads away from the code that has to change.
		generated := filepath.Dir(pass.Fset.PositionFor(pos, false).Filename) == workDir
		from, to := pass.Fset.PositionFor(pos, generated), pass.Fset.PositionFor(end, generated)
		return result.Place{File: from.Filename, Line: from.Line, Column: from.Column, EndLine: to.Line, EndColumn: to.Column}
	}
	var u unit
	for _, file := range pass.Files {
		u.Files = append(u.Files, pass.Fset.File(file.FileStart).Name())
	}
	u.ID = unitID{pass.Pkg.Path(), slices.ContainsFunc(u.Files, isTest)}
	for _, a := range pass.Analyzer.Requires {
		for _, f := range pass.ResultOf[a].([]report.Finding) {
			h := result.Hazard{
				Check: a.Name, Kind: f.Category, Place: place(f.Pos, f.End),
				Function: pass.Pkg.Path() + "." + functionAt(pass.Files, f.Pos), Message: f.Message, Advice: f.Advice, Path: []result.Step{},
			}
			for _, step := range f.Related {
				h.Path = append(h.Path, result.Step{Place: place(step.Pos, step.End), Text: step.Message})
			}
			u.Findings = append(u.Findings, h)
		}
	}
	if u.Findings == nil {
		u.Files = nil // every run reads the units of all dependencies
	}
	return u
}

// functionAt names the declared function around pos as the runtime would.
func functionAt(files []*ast.File, pos token.Pos) string {
	for _, file := range files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Pos() <= pos && pos < decl.End() {
				return (&source.Func{Decl: decl}).Name()
			}
		}
	}
	return "init"
}

// locate returns the findings with their places in this run's files of the variant.
func (u unit) locate(program *source.Program, variant *gotool.Package) []result.Hazard {
	move := func(place *result.Place) {
		name := filepath.Base(place.File) // that of cgo's input
		if i := slices.Index(u.Files, place.File); 0 <= i && i < len(variant.GoFiles) {
			name = variant.GoFiles[i]
		}
		if location := program.LocatePath(gotool.Within(variant.Dir, name)); location != nil {
			place.Module, place.File = location.Module, location.Name
		}
	}
	for i := range u.Findings {
		h := &u.Findings[i]
		move(&h.Place)
		for j := range h.Path {
			move(&h.Path[j].Place)
		}
	}
	return u.Findings
}
