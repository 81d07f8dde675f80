package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
)

// hazards returns the package's diagnostics in a form that needs no syntax.
func (c *checked) hazards(program *source.Program) []result.Hazard {
	var hazards []result.Hazard
	for _, d := range c.diagnostics {
		// Every analyzer gives the fault, and after a semicolon the safe form.
		message, advice, _ := strings.Cut(d.Message, "; ")
		h := result.Hazard{
			Check: d.check, Kind: d.Category, Place: c.place(program, d.Pos, d.End),
			Function: c.functionAt(d.Pos), Message: message, Advice: advice, Path: []result.Step{},
		}
		for _, step := range d.Related {
			h.Path = append(h.Path, result.Step{Place: c.place(program, step.Pos, step.End), Text: step.Message})
		}
		hazards = append(hazards, h)
	}
	return hazards
}

func (c *checked) place(program *source.Program, pos, end token.Pos) result.Place {
	// A line directive leads out of a file that cgo made, but elsewhere it
	// leads away from the code that has to change.
	adjusted := program.LocatePath(c.fset.PositionFor(pos, false).Filename) == nil
	from, to := c.fset.PositionFor(pos, adjusted), c.fset.PositionFor(end, adjusted)
	p := result.Place{File: from.Filename, Line: from.Line, Column: from.Column, EndLine: to.Line, EndColumn: to.Column}
	if location := program.LocatePath(from.Filename); location != nil {
		p.Module, p.File = location.Module, location.Name
	}
	return p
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
func (c *checked) functionAt(pos token.Pos) string {
	for _, file := range c.files {
		for _, decl := range file.Decls {
			decl, ok := decl.(*ast.FuncDecl)
			if !ok || pos < decl.Pos() || pos >= decl.End() {
				continue
			}
			if decl.Recv == nil {
				return c.pkg.PkgPath + "." + decl.Name.Name
			}
			recv, _, _ := strings.Cut(types.ExprString(decl.Recv.List[0].Type), "[")
			if strings.HasPrefix(recv, "*") {
				recv = "(" + recv + ")"
			}
			return c.pkg.PkgPath + "." + recv + "." + decl.Name.Name
		}
	}
	return c.pkg.PkgPath + ".init"
}
