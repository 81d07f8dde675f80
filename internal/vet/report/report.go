// Package report carries an analyzer's findings to its driver. It turns the single
// positions of SSA form into spans of source, and lets a comment silence a finding.
package report

import (
	"go/ast"
	"go/token"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/astutil"

	"github.com/unheap/unheap/internal/code/syntax"
)

// A Finding is a diagnostic whose Message gives only the fault.
type Finding struct {
	analysis.Diagnostic
	Advice string // the safe form
}

// ResultType is that of an analyzer which returns what [All] does.
var ResultType = reflect.TypeFor[[]Finding]()

// All reports and returns the findings, except those whose line or function is
// marked //unheap:ignore. A diagnostic has no field for advice, so other drivers
// get it in the message.
func All(pass *analysis.Pass, findings []Finding) (reported []Finding) {
	for _, f := range findings {
		f.Pos, f.End = span(pass, f.Pos)
		if file := fileOf(pass, f.Pos); file != nil && syntax.Ignored(pass.Fset.File(f.Pos), file, f.Pos, f.Pos) {
			continue
		}
		f.Related = slices.Clone(f.Related)
		for i := range f.Related {
			step := &f.Related[i]
			step.Pos, step.End = span(pass, step.Pos)
		}
		reported = append(reported, f)
		f.Message += "; " + f.Advice
		pass.Report(f.Diagnostic)
	}
	return reported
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
