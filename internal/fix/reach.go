package fix

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/unheap/unheap/internal/code/probe"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify"
)

// reach runs the tests once more, with a probe before each changed statement,
// and returns how much of each step they ran.
func (e *engine) reach(ctx context.Context, final gotool.Overlay) ([]result.Reach, error) {
	dir, err := os.MkdirTemp(e.tool.Scratch, "reach-")
	if err != nil {
		return nil, err
	}
	probes, err := e.probes(final)
	if err != nil {
		return nil, err
	}
	marked, read, err := slices.Concat(probes...).MarkByFiles(final, dir)
	if err != nil {
		return nil, err
	}
	built, err := e.build(ctx, final.With(marked))
	if err != nil {
		return nil, err
	}
	// A test that counts allocations may fail here, and has still shown its reach.
	if _, err := e.verifier.Test(ctx, built, verify.TestOptions{Fresh: true}); err != nil {
		return nil, err
	}
	reach, ran := make([]result.Reach, len(e.steps)), read()
	for i, own := range probes {
		switch missed := slices.DeleteFunc(slices.Clone(own), func(p probe.Probe) bool { return ran[p] }); {
		case len(own) == 0 || len(built.Problems) > 0:
			reach[i] = result.ReachUnknown
		case len(missed) == 0:
			reach[i] = result.ReachAll
		case len(missed) == len(own):
			reach[i] = result.ReachNone
		default:
			reach[i] = result.ReachSome
		}
	}
	return reach, nil
}

// probes returns, for each step, the statements of the final code that it changed.
func (e *engine) probes(final gotool.Overlay) ([]probe.Set, error) {
	probes := make([]probe.Set, len(e.steps))
	for path, text := range final {
		fset := token.NewFileSet()
		tree, err := parser.ParseFile(fset, path, text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		file := fset.File(tree.FileStart)
		for i, s := range e.steps {
			for _, stmt := range statementsOn(tree, file, e.changedLines(s, path, text)) {
				probes[i] = append(probes[i], probe.At(path, file, stmt))
			}
		}
	}
	return probes, nil
}

// changedLines returns the lines of a file's final text that come from a step.
// The site's line is always among them, since a step may only remove lines.
func (e *engine) changedLines(s step, path string, final []byte) []int {
	after := e.files.in(s.after, path)
	lines, since := mapLines(e.files.in(s.before, path), after).newLines(), mapLines(after, final)
	for i, line := range lines {
		lines[i] = since.follow(line)
	}
	if path == s.path {
		lines = append(lines, mapLines(e.files.in(s.seenIn, path), final).follow(s.site.Line))
	}
	return lines
}

// statementsOn returns the statements of blocks that start on some lines, or
// that span one and hold no block.
func statementsOn(tree *ast.File, file *token.File, lines []int) []ast.Stmt {
	var found []ast.Stmt
	for c := range inspector.New([]*ast.File{tree}).Root().Preorder() {
		if stmt, ok := c.Node().(ast.Stmt); ok && syntax.InBlock(c) {
			first, last := file.PositionFor(stmt.Pos(), false).Line, file.PositionFor(headEnd(stmt), false).Line
			if slices.ContainsFunc(lines, func(line int) bool { return first <= line && line <= last }) {
				found = append(found, stmt)
			}
		}
	}
	return found
}

// headEnd returns where a statement's first block starts, or else its end.
func headEnd(stmt ast.Stmt) token.Pos {
	for n := range ast.Preorder(stmt) {
		if block, ok := n.(*ast.BlockStmt); ok {
			return block.Pos()
		}
	}
	return stmt.End()
}
