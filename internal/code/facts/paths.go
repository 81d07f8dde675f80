package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/syntax"
)

// EndsPath reports whether control never runs off the end of a statement,
// block or case: it returns, panics or jumps first.
func (p Package) EndsPath(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		return n.Tok != token.FALLTHROUGH
	case *ast.ExprStmt:
		return p.Callee(n.X) == "panic"
	case *ast.IfStmt:
		return n.Else != nil && p.EndsPath(n.Body) && p.EndsPath(n.Else)
	}
	list := syntax.StatementsOf(n)
	return len(list) > 0 && p.EndsPath(list[len(list)-1])
}

// Between returns the code that may run after the statement from and before
// the expression at to is evaluated. to must be in the scope of from.
func (p Package) Between(from, to syntax.Cursor) []ast.Node {
	whole := syntax.FuncOf(from)
	if syntax.HasGoto(whole) || syntax.FuncOf(to) != whole {
		return []ast.Node{whole.Node()}
	}
	var code []ast.Node
	for c := to; !syntax.Within(from.Node().Pos(), c.Node()); c = c.Parent() {
		switch c.ParentEdgeKind() {
		case edge.RangeStmt_Body, edge.ForStmt_Body, edge.ForStmt_Cond, edge.ForStmt_Post:
			code = append(code, c.Parent().Node())
			continue
		}
		for sibling := range c.Parent().Children() {
			if n := sibling.Node(); sibling != c && n.Pos() >= from.Node().End() {
				code = append(code, p.runsBefore(sibling, c)...)
			}
		}
	}
	return code
}

// runsBefore returns the parts of a node that may run before its sibling c.
func (p Package) runsBefore(sibling, c syntax.Cursor) []ast.Node {
	n := sibling.Node()
	var parts []ast.Node
	switch {
	case sibling.ParentEdgeKind() == edge.AssignStmt_Lhs || sibling.ParentEdgeKind() == edge.RangeStmt_Key || sibling.ParentEdgeKind() == edge.RangeStmt_Value:
		// The assignment itself comes last.
		for operand := range syntax.Nodes[*ast.CallExpr](sibling) {
			parts = append(parts, operand.Node())
		}
	case syntax.Is[ast.Expr](n), syntax.Is[*ast.CommClause](n), syntax.FallsThrough(n):
		parts = append(parts, n)
	case syntax.Is[*ast.CaseClause](n):
		for _, e := range n.(*ast.CaseClause).List {
			parts = append(parts, e)
		}
	case n.Pos() > c.Node().Pos(), sibling.ParentEdgeKind() == edge.IfStmt_Body:
	default:
		guard, ok := n.(*ast.IfStmt)
		if !ok || guard.Else != nil || !p.EndsPath(guard.Body) {
			return []ast.Node{n}
		}
		if parts = append(parts, guard.Cond); guard.Init != nil {
			parts = append(parts, guard.Init)
		}
	}
	return parts
}

// SameAt reports whether evaluating e, an operand of the statement from, once
// more at to gives the same value and does nothing else. For a slice, that
// says nothing of its elements.
func (p Package) SameAt(e ast.Expr, from, to syntax.Cursor) bool {
	if p.Effects(e) != 0 || !p.VisibleAt(e, to.Node().Pos()) {
		return false
	}
	code := append(p.Between(from, to), from.Node())
	for _, id := range syntax.Nodes[*ast.Ident](p.CursorOf(e)) {
		v := p.Local(id)
		if v == nil {
			continue
		}
		if slices.ContainsFunc(code, func(n ast.Node) bool { return p.AssignedIn(v, n.Pos(), n.End()) }) {
			return false
		}
		// Before Go 1.22, a closure sees what later rounds put in a range loop's variables.
		if p.Captured(to, v) && syntax.Is[*ast.RangeStmt](p.Definition(v).Parent().Node()) && !p.FileAllows(p.FileOf(v.Pos()), "go1.22") {
			return false
		}
	}
	return true
}

// SoleDeclaration returns the variable that the expression at c initialises,
// and its statement, which is "v := e" or "var v = e" and declares nothing else.
func (p Package) SoleDeclaration(c syntax.Cursor) (*types.Var, syntax.Cursor, bool) {
	lhs, ok := syntax.AssignedTo(c)
	id, isName := lhs.(*ast.Ident)
	if !ok || !isName || p.Info.Defs[id] == nil || p.Local(id) == nil {
		return nil, c, false
	}
	stmt, ok := p.DeclaringStatement(p.Local(id))
	return p.Local(id), stmt, ok && p.TypedByValue(p.Local(id))
}

// DeclaringStatement returns the statement that declares v and nothing else.
func (p Package) DeclaringStatement(v *types.Var) (syntax.Cursor, bool) {
	parent := p.Definition(v).Parent()
	switch n := parent.Node().(type) {
	case *ast.AssignStmt:
		return parent, len(n.Lhs) == 1 && parent.ParentEdgeKind() != edge.TypeSwitchStmt_Assign && parent.ParentEdgeKind() != edge.CommClause_Comm
	case *ast.ValueSpec:
		decl := parent.Parent()
		return decl.Parent(), len(n.Names) == 1 && len(decl.Node().(*ast.GenDecl).Specs) == 1 && !syntax.IsGlobal(v)
	}
	return parent, false
}

// TypedByValue reports whether "v := init" would give v the type that it has.
func (p Package) TypedByValue(v *types.Var) bool {
	init := p.Initializer(v)
	return init == nil || p.Info.Types[init].IsNil() || types.Identical(v.Type(), p.Info.TypeOf(init))
}

// Reassigned reports whether v may ever get a value after its declaration.
func (p Package) Reassigned(v *types.Var) bool {
	return slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool { return p.AccessAt(use) != Loaded })
}

// SurelyFails reports whether the result at c is false, or an error that is not nil.
func (p Package) SurelyFails(c syntax.Cursor) bool {
	e := c.Node().(ast.Expr)
	isNew := func(e ast.Expr) bool {
		return p.Callee(e) == "errors.New" || p.Callee(e) == "fmt.Errorf" || p.MakesPointer(e) || syntax.Is[*ast.CompositeLit](e)
	}
	if value := p.Info.Types[e].Value; value != nil {
		return value.String() == "false"
	}
	v := p.Variable(e)
	if v == nil || syntax.IsGlobal(v) {
		return isNew(e) || v != nil && v.Pkg() == p.Pkg.Types && !p.Reassigned(v) && isNew(p.Initializer(v))
	}
	return !p.Volatile(v) && slices.ContainsFunc(syntax.BranchesAround(c, v.Pos()), func(arm syntax.Cursor) bool {
		guard, ok := arm.Parent().Node().(*ast.IfStmt)
		return ok && guard.Body == arm.Node() && p.TestsFailure(guard.Cond, v) && !p.AssignedIn(v, guard.Body.Pos(), guard.Body.End())
	})
}

// TestsFailure reports whether cond is "v != nil" or "!v".
func (p Package) TestsFailure(cond ast.Expr, v *types.Var) bool {
	if not, ok := cond.(*ast.UnaryExpr); ok {
		return not.Op == token.NOT && p.Local(not.X) == v
	}
	test, ok := cond.(*ast.BinaryExpr)
	return ok && test.Op == token.NEQ && p.Local(test.X) == v && p.Info.Types[test.Y].IsNil()
}

// Fails reports whether a statement panics, or returns an error that it builds.
func (p Package) Fails(stmt ast.Node) bool {
	switch stmt := stmt.(type) {
	case *ast.ExprStmt:
		name := p.Callee(stmt.X)
		return name == "panic" || strings.HasPrefix(name, "log.Fatal") || strings.HasPrefix(name, "log.Panic")
	case *ast.ReturnStmt:
		if len(stmt.Results) == 0 {
			return false
		}
		last := stmt.Results[len(stmt.Results)-1]
		isError := types.Implements(p.Info.TypeOf(last), syntax.ErrorType.Underlying().(*types.Interface))
		call, calls := last.(*ast.CallExpr)
		return isError && (p.SurelyFails(p.CursorOf(last)) || calls && p.buildsError(call))
	}
	return false
}

// buildsError tells "return fmt.Errorf(...)" from "return next(...)".
func (p Package) buildsError(call *ast.CallExpr) bool {
	name := strings.ToLower(p.Text(call.Fun))
	return strings.Contains(name, "err") || strings.Contains(name, "fail")
}

// DeadAfter reports whether no code mentions this instance of v once a branch
// has ended.
func (p Package) DeadAfter(v *types.Var, arm syntax.Cursor) bool {
	if syntax.HasGoto(syntax.FuncOf(arm)) || syntax.FallsThrough(arm.Node()) {
		return false
	}
	// The variables of a range loop are new in each round, since Go 1.22.
	born := v.Pos()
	if loop, ok := p.Definition(v).Parent().Node().(*ast.RangeStmt); ok && p.FileAllows(p.FileOf(born), "go1.22") {
		born = loop.Body.Pos()
	}
	staysInScope := func(target syntax.Cursor) bool { return !syntax.Within(born, syntax.LoopBody(target).Node()) }
	if p.EndsPath(arm.Node()) && !slices.ContainsFunc(syntax.JumpsOut(arm), staysInScope) {
		return true
	}
	choice := arm.Parent().Node() // the if statement, or the body of the switch
	return !syntax.Repeats(arm, born) && !slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool { return use.Node().Pos() >= choice.End() })
}
