package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/source"
)

// A quoter turns diagnostics into findings, and adds their lines to the document.
type quoter struct {
	doc     *Document
	program *source.Program
}

func (q *quoter) finding(action *checker.Action, d analysis.Diagnostic) *Finding {
	pkg := action.Package
	// Every analyzer gives the fault, and after a semicolon the safe form.
	message, advice, _ := strings.Cut(d.Message, "; ")
	f := &Finding{
		Check: action.Analyzer.Name, Kind: d.Category, Place: q.place(pkg.Fset, d.Pos, d.End),
		Function: functionAt(pkg, d.Pos), Message: message, Advice: advice, Path: []result.Step{},
	}
	for _, step := range d.Related {
		f.Path = append(f.Path, result.Step{Place: q.place(pkg.Fset, step.Pos, step.End), Text: step.Message})
	}
	return f
}

func (q *quoter) place(fset *token.FileSet, pos, end token.Pos) result.Place {
	// A line directive leads out of a file that cgo made, but elsewhere it
	// leads away from the code that has to change.
	adjusted := q.program.LocatePath(fset.PositionFor(pos, false).Filename) == nil
	from, to := fset.PositionFor(pos, adjusted), fset.PositionFor(end, adjusted)
	p := result.Place{File: from.Filename, Line: from.Line, Column: from.Column, EndLine: to.Line, EndColumn: to.Column}
	location := q.program.LocatePath(from.Filename)
	if location == nil {
		return p
	}
	p.Module, p.File = location.Module, location.Name
	explain.AddModule(&q.doc.Code, q.program, p.Module)
	src, _ := q.program.Read(location) // a file that is gone is not quoted
	if lines := strings.Split(string(src), "\n"); p.Line >= 1 && p.Line <= len(lines) {
		line := strings.TrimSuffix(lines[p.Line-1], "\r")
		q.doc.AddExcerpts(result.Excerpt{Module: p.Module, File: p.File, Line: p.Line, Lines: []string{line}})
	}
	return p
}

// functionAt names the declared function around pos as the runtime would.
func functionAt(pkg *packages.Package, pos token.Pos) string {
	for _, file := range pkg.Syntax {
		for _, decl := range file.Decls {
			decl, ok := decl.(*ast.FuncDecl)
			if !ok || pos < decl.Pos() || pos >= decl.End() {
				continue
			}
			if decl.Recv == nil {
				return pkg.PkgPath + "." + decl.Name.Name
			}
			recv, _, _ := strings.Cut(types.ExprString(decl.Recv.List[0].Type), "[")
			if strings.HasPrefix(recv, "*") {
				recv = "(" + recv + ")"
			}
			return pkg.PkgPath + "." + recv + "." + decl.Name.Name
		}
	}
	return pkg.PkgPath + ".init"
}
