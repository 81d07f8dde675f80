package vet

import (
	"go/token"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

// hazards returns the package's diagnostics in a form that needs no syntax.
func (p *pass) hazards(program *source.Program) []result.Hazard {
	var hazards []result.Hazard
	for _, d := range p.diagnostics {
		// Every analyzer gives the fault, and after a semicolon the safe form.
		message, advice, _ := strings.Cut(d.Message, "; ")
		h := result.Hazard{
			Check: d.check, Kind: d.Category, Place: p.place(program, d.Pos, d.End),
			Function: p.functionAt(d.Pos), Message: message, Advice: advice, Path: []result.Step{},
		}
		for _, step := range d.Related {
			h.Path = append(h.Path, result.Step{Place: p.place(program, step.Pos, step.End), Text: step.Message})
		}
		hazards = append(hazards, h)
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

// quote adds the lines that the findings point to.
func quote(doc *result.Vet, program *source.Program) {
	for _, h := range doc.Findings {
		quoteLine(&doc.Code, program, h.Place)
		for _, step := range h.Path {
			quoteLine(&doc.Code, program, step.Place)
		}
	}
}

func quoteLine(code *result.Code, program *source.Program, p result.Place) {
	location := program.LocatePlace(p)
	if location == nil {
		return
	}
	explain.AddModule(code, program, p.Module)
	src, _ := program.Read(location) // a file that is gone is not quoted
	if lines := strings.Split(string(src), "\n"); p.Line >= 1 && p.Line <= len(lines) {
		line := strings.TrimSuffix(lines[p.Line-1], "\r")
		code.AddExcerpts(result.Excerpt{Module: p.Module, File: p.File, Line: p.Line, Lines: []string{line}})
	}
}

// functionAt names the declared function around pos as the runtime would.
func (p *pass) functionAt(pos token.Pos) string {
	for _, file := range p.Files {
		for _, fn := range file.Funcs() {
			if fn.Decl.Pos() <= pos && pos < fn.Decl.End() {
				return fn.FullName()
			}
		}
	}
	return p.Listed.ImportPath() + ".init"
}
