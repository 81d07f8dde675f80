package rewrite

import (
	"go/ast"
	"go/token"
)

func isLoop(n ast.Node) bool { return is[*ast.ForStmt](n) || is[*ast.RangeStmt](n) }

// labelled returns a statement with its label, if it has one.
func labelled(stmt cursor) cursor {
	if is[*ast.LabeledStmt](stmt.Parent().Node()) {
		return stmt.Parent()
	}
	return stmt
}

// exitsOf returns the statements by which root, or an iteration of root if it
// is a loop, can end early.
func exitsOf(root cursor) []cursor {
	var exits []cursor
	root.Inspect(nil, func(c cursor) bool {
		switch n := c.Node().(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			exits = append(exits, c)
		case *ast.BranchStmt:
			if to := branchTarget(c); n.Tok != token.FALLTHROUGH && (to == root || !root.Contains(to)) {
				exits = append(exits, c)
			}
		}
		return true
	})
	return exits
}

// branchTarget returns the statement that a break or continue refers to. For a
// goto it returns the function.
func branchTarget(c cursor) cursor {
	branch := c.Node().(*ast.BranchStmt)
	for around := range c.Enclosing() {
		switch n := around.Node(); {
		case branch.Tok == token.GOTO:
		case branch.Label != nil:
			if label, ok := around.Parent().Node().(*ast.LabeledStmt); ok && label.Label.Name == branch.Label.Name {
				return around
			}
		case isLoop(n):
			return around
		case branch.Tok == token.BREAK && (is[*ast.SwitchStmt](n) || is[*ast.TypeSwitchStmt](n) || is[*ast.SelectStmt](n)):
			return around
		}
		if around == funcOf(c) {
			break
		}
	}
	return funcOf(c)
}

// jumpsPast reports whether an exit stays in the function but skips what
// follows root.
func jumpsPast(exit, root cursor) bool {
	return is[*ast.BranchStmt](exit.Node()) && !root.Contains(branchTarget(exit))
}

func isBareReturn(c cursor) bool {
	ret, ok := c.Node().(*ast.ReturnStmt)
	return ok && ret.Results == nil
}

func defers(fn cursor) bool {
	for range nodes[*ast.DeferStmt](fn) {
		return true
	}
	return false
}
