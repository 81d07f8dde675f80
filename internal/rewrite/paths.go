package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// statementsOf returns the statements of a block or of a case.
func statementsOf(n ast.Node) []ast.Stmt {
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

// endsPath reports whether control never runs off the end of a statement,
// block or case: it returns, panics or jumps first.
func (u unit) endsPath(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return n.Tok != token.FALLTHROUGH
	case *ast.ExprStmt:
		return u.callee(n.X) == "panic"
	case *ast.IfStmt:
		return n.Else != nil && u.endsPath(n.Body) && u.endsPath(n.Else)
	}
	list := statementsOf(n)
	return len(list) > 0 && u.endsPath(list[len(list)-1])
}

// jumpsOut returns the targets of the jumps that leave a block or case.
func jumpsOut(block cursor) []cursor {
	var targets []cursor
	for _, exit := range exitsOf(block) {
		if jumpsPast(exit, block) {
			targets = append(targets, branchTarget(exit))
		}
	}
	return targets
}

// isBranch reports whether c is an arm of an if, switch or select.
func isBranch(c cursor) bool {
	switch c.Node().(type) {
	case *ast.CaseClause, *ast.CommClause:
		return true
	case *ast.BlockStmt:
		return is[*ast.IfStmt](c.Parent().Node())
	}
	return false
}

// branchesAround returns the arms whose statements hold c and that start after
// pos, the innermost first.
func branchesAround(c cursor, pos token.Pos) []cursor {
	var arms []cursor
	for c := range c.Enclosing() {
		if inBlock(c) && isBranch(c.Parent()) && c.Parent().Node().Pos() > pos {
			arms = append(arms, c.Parent())
		}
	}
	return arms
}

// repeats reports whether c may run more than once for each time that the code
// at pos does, because a loop or a function literal holds c and not pos.
func repeats(c cursor, pos token.Pos) bool {
	return !within(pos, funcOf(c).Node()) || slices.ContainsFunc(loopsAround(c), func(loop cursor) bool {
		return !within(pos, loopBody(loop).Node())
	})
}

// between returns the code that may run after the statement from and before
// the expression at to is evaluated. to must be in the scope of from.
func (u unit) between(from, to cursor) []ast.Node {
	whole := funcOf(from)
	if hasGoto(whole) || funcOf(to) != whole {
		return []ast.Node{whole.Node()}
	}
	var code []ast.Node
	for c := to; !within(from.Node().Pos(), c.Node()); c = c.Parent() {
		switch role(c) {
		case edge.RangeStmt_Body, edge.ForStmt_Body, edge.ForStmt_Cond, edge.ForStmt_Post:
			code = append(code, c.Parent().Node())
			continue
		}
		for sibling := range c.Parent().Children() {
			if n := sibling.Node(); sibling != c && n.Pos() >= from.Node().End() {
				code = append(code, u.runsBefore(sibling, c)...)
			}
		}
	}
	return code
}

// runsBefore returns the parts of a node that may run before its sibling c.
func (u unit) runsBefore(sibling, c cursor) []ast.Node {
	n := sibling.Node()
	var parts []ast.Node
	switch {
	case role(sibling) == edge.AssignStmt_Lhs || role(sibling) == edge.RangeStmt_Key || role(sibling) == edge.RangeStmt_Value:
		// The assignment itself comes last.
		for operand := range nodes[*ast.CallExpr](sibling) {
			parts = append(parts, operand.Node())
		}
	case is[ast.Expr](n), is[*ast.CommClause](n), fallsThrough(n):
		parts = append(parts, n)
	case is[*ast.CaseClause](n):
		for _, e := range n.(*ast.CaseClause).List {
			parts = append(parts, e)
		}
	case n.Pos() > c.Node().Pos(), role(sibling) == edge.IfStmt_Body:
	default:
		guard, ok := n.(*ast.IfStmt)
		if !ok || guard.Else != nil || !u.endsPath(guard.Body) {
			return []ast.Node{n}
		}
		if parts = append(parts, guard.Cond); guard.Init != nil {
			parts = append(parts, guard.Init)
		}
	}
	return parts
}

func fallsThrough(n ast.Node) bool {
	clause, ok := n.(*ast.CaseClause)
	if !ok || len(clause.Body) == 0 {
		return false
	}
	last, ok := clause.Body[len(clause.Body)-1].(*ast.BranchStmt)
	return ok && last.Tok == token.FALLTHROUGH
}

// sameAt reports whether evaluating e, an operand of the statement from, once
// more at to gives the same value and does nothing else. For a slice, that
// says nothing of its elements.
func (u unit) sameAt(e ast.Expr, from, to cursor) bool {
	if u.effects(e) != 0 || !u.visibleAt(e, to.Node().Pos()) {
		return false
	}
	code := append(u.between(from, to), from.Node())
	for _, id := range nodes[*ast.Ident](u.cursorOf(e)) {
		if v := u.local(id); v != nil && slices.ContainsFunc(code, func(n ast.Node) bool { return u.assignedIn(v, n.Pos(), n.End()) }) {
			return false
		}
	}
	return true
}

// soleDeclaration returns the variable that the expression at c initialises,
// and its statement, which is "v := e" or "var v = e" and declares nothing else.
func (u unit) soleDeclaration(c cursor) (*types.Var, cursor, bool) {
	lhs, ok := assignedTo(c)
	id, isName := lhs.(*ast.Ident)
	if !ok || !isName || u.info.Defs[id] == nil || u.local(id) == nil {
		return nil, c, false
	}
	stmt, ok := u.declaringStatement(u.local(id))
	return u.local(id), stmt, ok && u.typedByValue(u.local(id))
}

// declaringStatement returns the statement that declares v and nothing else.
func (u unit) declaringStatement(v *types.Var) (cursor, bool) {
	parent := u.definition(v).Parent()
	switch n := parent.Node().(type) {
	case *ast.AssignStmt:
		return parent, len(n.Lhs) == 1 && role(parent) != edge.TypeSwitchStmt_Assign && role(parent) != edge.CommClause_Comm
	case *ast.ValueSpec:
		decl := parent.Parent()
		return decl.Parent(), len(n.Names) == 1 && len(decl.Node().(*ast.GenDecl).Specs) == 1 && !isGlobal(v)
	}
	return parent, false
}

// typedByValue reports whether "v := init" would give v the type that it has.
func (u unit) typedByValue(v *types.Var) bool {
	init := u.initializer(v)
	return init == nil || u.info.Types[init].IsNil() || types.Identical(v.Type(), u.info.TypeOf(init))
}

// reassigned reports whether v may ever get a value after its declaration.
func (u unit) reassigned(v *types.Var) bool {
	return slices.ContainsFunc(u.uses(v), func(use cursor) bool { return u.accessAt(use) != loaded })
}
