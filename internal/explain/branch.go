package explain

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/probe"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/flow"
	"github.com/unheap/unheap/internal/result"
)

// A branch is a condition that a step runs under, and the allocation does not.
type branch struct {
	result.Branch
	// probe is zero if the statement cannot be probed.
	probe probe.Probe
	// guard is an early exit in the block, before the step. The probe tells of the step
	// alone, so if that never ran, the block may have run as far as this.
	guard *result.Branch
}

// InBlock reports whether one of the path's steps lies in a conditional block.
func (p *EscapePath) InBlock() bool {
	return slices.ContainsFunc(p.branches, func(b branch) bool { return !b.After })
}

// conditionsOf returns the innermost condition of each step in the user's code.
func (e *Explainer) conditionsOf(d *Diagnosis, steps flow.Path) []branch {
	// The allocation has happened by these positions, so what lies around them
	// is no condition.
	reached := []token.Pos{d.Op.Node().Pos()}
	for _, in := range d.inlined {
		reached = append(reached, in.Call.Node().Pos())
	}
	var branches []branch
	for _, step := range steps {
		if !e.owns(step.Operand.File.Location) {
			continue
		}
		b, ok := conditionOf(step, reached)
		if ok && !slices.ContainsFunc(branches, func(other branch) bool { return other.Place == b.Place }) {
			branches = append(branches, b)
		}
	}
	return branches
}

func conditionOf(step flow.Step, reached []token.Pos) (branch, bool) {
	stmt := step.Operand.Statement()
	if step.Move == flow.Capture {
		stmt = step.Operand.Function().Statement() // making the closure is enough
	}
	if !stmt.Exists() {
		return branch{}, false
	}
	file := stmt.File
	b := branch{probe: probe.At(file.Path, file.Token, stmt.Node())}
	if _, jumpedTo := stmt.Node().(*ast.LabeledStmt); jumpedTo || file.LineDirectives {
		b.probe = probe.Probe{} // a marker would be skipped, or seen on another line
	}
	if guard := earlyExit(stmt, reached); guard != nil {
		b.guard = &result.Branch{After: true, Place: file.Span(guard.If, guard.Cond.End()), Text: firstLine(file.Between(guard.If, guard.Cond.End()))}
	}
	for c := range stmt.Enclosing() {
		s := stmt.With(c)
		if slices.ContainsFunc(reached, s.Holds) || s.Edge() == edge.FuncDecl_Body {
			break
		}
		if start, end := heading(s); start.IsValid() {
			b.Place, b.Text = file.Span(start, end), firstLine(file.Between(start, end))
			return b, true
		}
	}
	if b.guard != nil && step.Move != flow.Return && step.Move != flow.ReturnInlined {
		b.Branch = *b.guard
		return b, true
	}
	return branch{}, false
}

// heading returns the words that make a block conditional, if it is.
func heading(s source.Syntax) (start, end token.Pos) {
	switch n := s.Node().(type) {
	case *ast.CaseClause:
		return n.Case, n.Colon
	case *ast.CommClause:
		return n.Case, n.Colon
	}
	switch parent, _ := s.Parent().Node().(*ast.IfStmt); s.Edge() {
	case edge.IfStmt_Body:
		return parent.If, parent.Cond.End()
	case edge.IfStmt_Else:
		return parent.Body.Rbrace, s.Node().Pos() + 1
	default:
		return token.NoPos, token.NoPos
	}
}

// earlyExit returns the nearest if statement before stmt, and after the
// allocation, that ends by leaving the block.
func earlyExit(stmt source.Syntax, reached []token.Pos) *ast.IfStmt {
	for c, ok := stmt.Cursor, true; ok; c, ok = c.PrevSibling() {
		if slices.ContainsFunc(reached, stmt.With(c).Holds) {
			break
		}
		if guard, isIf := c.Node().(*ast.IfStmt); isIf && c != stmt.Cursor && len(guard.Body.List) > 0 {
			switch guard.Body.List[len(guard.Body.List)-1].(type) {
			case *ast.ReturnStmt, *ast.BranchStmt:
				return guard
			}
		}
	}
	return nil
}

// Branch reports the path's condition: one that never held, if there is one.
func (p *EscapePath) Branch(ran probe.Ran) *result.Branch {
	var found *result.Branch
	for _, b := range p.branches {
		if taken, tried := ran[b.probe]; tried {
			b.Taken = &taken
		}
		if b.Cold() {
			if b.guard != nil {
				b.After, b.Place, b.Text = true, b.guard.Place, b.guard.Text
			}
			return &b.Branch
		}
		if !b.After {
			found = &b.Branch
		}
	}
	return found
}
