// Package report turns the single positions of SSA form into spans of source,
// and lets a comment silence a finding.
package report

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/astutil"

	"github.com/unheap/unheap/internal/code/syntax"
)

// Diagnostic reports d, unless its line or function is marked //unheap:ignore.
func Diagnostic(pass *analysis.Pass, d analysis.Diagnostic) {
	d.Pos, d.End = span(pass, d.Pos)
	if file := fileOf(pass, d.Pos); file != nil && syntax.Ignored(pass.Fset.File(d.Pos), file, d.Pos, d.Pos) {
		return
	}
	d.Related = slices.Clone(d.Related)
	for i := range d.Related {
		step := &d.Related[i]
		step.Pos, step.End = span(pass, step.Pos)
	}
	pass.Report(d)
}

func fileOf(pass *analysis.Pass, pos token.Pos) *ast.File {
	for _, file := range pass.Files {
		if file.FileStart <= pos && pos < file.FileEnd {
			return file
		}
	}
	return nil
}

// span returns the expression or statement that the token at pos stands for.
func span(pass *analysis.Pass, pos token.Pos) (start, end token.Pos) {
	file := fileOf(pass, pos)
	if file == nil {
		return pos, token.NoPos
	}
	path, _ := astutil.PathEnclosingInterval(file, pos, pos+1)
	node := path[0]
	for _, outer := range path[1:] {
		if !standsFor(node, outer) {
			break
		}
		node = outer
	}
	if _, ok := node.(*ast.BlockStmt); ok || len(path) == 1 {
		return pos, pos + 1
	}
	return node.Pos(), node.End()
}

func standsFor(node, outer ast.Node) bool {
	switch outer := outer.(type) {
	case *ast.SelectorExpr:
		return node == outer.Sel
	case *ast.AssignStmt:
		return len(outer.Lhs) == 1 && node == outer.Lhs[0]
	}
	return false
}
