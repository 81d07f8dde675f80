package syntax

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

func IsLoop(n ast.Node) bool { return Is[*ast.ForStmt](n) || Is[*ast.RangeStmt](n) }

// Labelled returns a statement with its label, if it has one.
func Labelled(stmt Cursor) Cursor {
	if Is[*ast.LabeledStmt](stmt.Parent().Node()) {
		return stmt.Parent()
	}
	return stmt
}

// ExitsOf returns the statements by which root, or an iteration of root if it
// is a loop, can end early.
func ExitsOf(root Cursor) []Cursor {
	var exits []Cursor
	root.Inspect(nil, func(c Cursor) bool {
		switch n := c.Node().(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			exits = append(exits, c)
		case *ast.BranchStmt:
			if to := BranchTarget(c); n.Tok != token.FALLTHROUGH && (to == root || !root.Contains(to)) {
				exits = append(exits, c)
			}
		}
		return true
	})
	return exits
}

// BranchTarget returns the statement that a break or continue refers to. For a
// goto it returns the function.
func BranchTarget(c Cursor) Cursor {
	branch := c.Node().(*ast.BranchStmt)
	for around := range c.Enclosing() {
		switch n := around.Node(); {
		case branch.Tok == token.GOTO:
		case branch.Label != nil:
			if label, ok := around.Parent().Node().(*ast.LabeledStmt); ok && label.Label.Name == branch.Label.Name {
				return around
			}
		case IsLoop(n):
			return around
		case branch.Tok == token.BREAK && (Is[*ast.SwitchStmt](n) || Is[*ast.TypeSwitchStmt](n) || Is[*ast.SelectStmt](n)):
			return around
		}
		if around == FuncOf(c) {
			break
		}
	}
	return FuncOf(c)
}

// JumpsPast reports whether an exit stays in the function but skips what
// follows root.
func JumpsPast(exit, root Cursor) bool {
	return Is[*ast.BranchStmt](exit.Node()) && !root.Contains(BranchTarget(exit))
}

func IsBareReturn(c Cursor) bool {
	ret, ok := c.Node().(*ast.ReturnStmt)
	return ok && ret.Results == nil
}

func Defers(fn Cursor) bool {
	for range Nodes[*ast.DeferStmt](fn) {
		return true
	}
	return false
}

// StatementsOf returns the statements of a block or of a case.
func StatementsOf(n ast.Node) []ast.Stmt {
	switch n := n.(type) {
	case *ast.BlockStmt:
		return n.List
	case *ast.CaseClause:
		return n.Body
	case *ast.CommClause:
		return n.Body
	}
	return nil
}

// JumpsOut returns the targets of the jumps that leave a block or case.
func JumpsOut(block Cursor) []Cursor {
	var targets []Cursor
	for _, exit := range ExitsOf(block) {
		if JumpsPast(exit, block) {
			targets = append(targets, BranchTarget(exit))
		}
	}
	return targets
}

// isBranch reports whether c is an arm of an if, switch or select.
func isBranch(c Cursor) bool {
	switch c.Node().(type) {
	case *ast.CaseClause, *ast.CommClause:
		return true
	case *ast.BlockStmt:
		return Is[*ast.IfStmt](c.Parent().Node())
	}
	return false
}

// BranchesAround returns the arms whose statements hold c and that start after
// pos, the innermost first.
func BranchesAround(c Cursor, pos token.Pos) []Cursor {
	var arms []Cursor
	for c := range c.Enclosing() {
		if InBlock(c) && isBranch(c.Parent()) && c.Parent().Node().Pos() > pos {
			arms = append(arms, c.Parent())
		}
	}
	return arms
}

// Repeats reports whether c may run more than once for each time that the code
// at pos does, because a loop or a function literal holds c and not pos.
func Repeats(c Cursor, pos token.Pos) bool {
	return !Within(pos, FuncOf(c).Node()) || slices.ContainsFunc(LoopsAround(c), func(loop Cursor) bool {
		return !Within(pos, LoopBody(loop).Node())
	})
}

func FallsThrough(n ast.Node) bool {
	clause, ok := n.(*ast.CaseClause)
	if !ok || len(clause.Body) == 0 {
		return false
	}
	last, ok := clause.Body[len(clause.Body)-1].(*ast.BranchStmt)
	return ok && last.Tok == token.FALLTHROUGH
}

// AlwaysEvaluated reports whether c is evaluated exactly once when a statement
// around it runs, before any block of that statement.
func AlwaysEvaluated(c, stmt Cursor) bool {
	for ; c != stmt; c = c.Parent() {
		switch c.ParentEdgeKind() {
		case edge.BinaryExpr_Y:
			if op := c.Parent().Node().(*ast.BinaryExpr).Op; op == token.LAND || op == token.LOR {
				return false
			}
		case edge.IfStmt_Body, edge.IfStmt_Else, edge.ForStmt_Cond, edge.ForStmt_Post, edge.ForStmt_Body,
			edge.RangeStmt_Key, edge.RangeStmt_Value, edge.RangeStmt_Body, edge.SwitchStmt_Body,
			edge.TypeSwitchStmt_Body, edge.SelectStmt_Body, edge.FuncLit_Body:
			return false
		}
	}
	return true
}
