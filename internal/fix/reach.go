package fix

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/unheap/unheap/internal/code/edit"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/verify"
)

// probeSource is added to each changed package. Probes stand in for go test
// -cover, which cannot see through an overlay. It must suit any go line.
const probeSource = `package %s

import (
	unheapos "os"
	unheapatomic "sync/atomic"
)

var unheapSeen [%d]uint32

func unheapReached(probe int, file string) {
	if unheapatomic.SwapUint32(&unheapSeen[probe], 1) == 0 {
		if f, err := unheapos.Create(file); err == nil {
			f.Close()
		}
	}
}
`

// reach runs the tests once more, with a probe before each changed statement,
// and returns how much of each step they ran.
func (e *engine) reach(ctx context.Context, final gotool.Overlay) ([]result.Reach, error) {
	dir, err := os.MkdirTemp(e.tool.Scratch, "reach-")
	if err != nil {
		return nil, err
	}
	probed, probes, err := e.addProbes(final, dir)
	if err != nil {
		return nil, err
	}
	built, err := e.checker.build(ctx, probed)
	if err != nil {
		return nil, err
	}
	// A test that counts allocations may fail here, and has still shown its reach.
	if _, err := built.Test(ctx, verify.TestOptions{Fresh: true, Timeout: e.checker.timeout}); err != nil {
		return nil, err
	}
	reach := make([]result.Reach, len(e.steps))
	for i, files := range probes {
		missed := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			_, err := os.Stat(file)
			return err == nil
		})
		switch {
		case len(files) == 0 || len(built.Problems) > 0:
			reach[i] = result.ReachUnknown
		case len(missed) == 0:
			reach[i] = result.ReachAll
		case len(missed) == len(files):
			reach[i] = result.ReachNone
		default:
			reach[i] = result.ReachSome
		}
	}
	return reach, nil
}

// addProbes returns the probed code, and for each step the files in dir that
// its probes create.
func (e *engine) addProbes(final gotool.Overlay, dir string) (gotool.Overlay, [][]string, error) {
	probed, probes := gotool.Overlay{}, make([][]string, len(e.steps))
	packages := map[string]string{} // names, by folder
	count := 0
	for path, text := range final {
		fset := token.NewFileSet()
		tree, err := parser.ParseFile(fset, path, text, parser.SkipObjectResolution)
		if err != nil {
			return nil, nil, err
		}
		file := fset.File(tree.FileStart)
		var inserts []edit.Edit
		for i, s := range e.steps {
			for _, stmt := range statementsOn(tree, file, e.changedLines(s, path, text)) {
				mark := filepath.Join(dir, strconv.Itoa(count))
				inserts = append(inserts, edit.Insert(file.Offset(stmt.Pos()), fmt.Sprintf("unheapReached(%d, %q); ", count, mark)))
				probes[i] = append(probes[i], mark)
				count++
			}
		}
		if probed[path], err = edit.Apply(text, inserts); err != nil {
			return nil, nil, err
		}
		packages[filepath.Dir(path)] = tree.Name.Name
	}
	for folder, name := range packages {
		probed[filepath.Join(folder, "unheap_reach.go")] = fmt.Appendf(nil, probeSource, name, count+1)
	}
	return probed, probes, nil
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
	for n := range ast.Preorder(tree) {
		var list []ast.Stmt
		switch n := n.(type) {
		case *ast.BlockStmt:
			list = n.List
		case *ast.CaseClause:
			list = n.Body
		case *ast.CommClause:
			list = n.Body
		}
		for _, stmt := range list {
			first, last := file.PositionFor(stmt.Pos(), false).Line, file.PositionFor(headEnd(stmt), false).Line
			switch stmt.(type) {
			case *ast.CaseClause, *ast.CommClause:
			default:
				if slices.ContainsFunc(lines, func(line int) bool { return first <= line && line <= last }) {
					found = append(found, stmt)
				}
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
