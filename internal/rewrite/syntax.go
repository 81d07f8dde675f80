package rewrite

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"iter"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"
)

// is reports whether a node, type or object has the dynamic type T.
func is[T any](x any) bool {
	_, ok := x.(T)
	return ok
}

// nodes yields the nodes of type N at or below root, in source order.
func nodes[N ast.Node](root cursor) iter.Seq2[cursor, N] {
	return func(yield func(cursor, N) bool) {
		var kind N
		for c := range root.Preorder(kind) {
			if !yield(c, c.Node().(N)) {
				return
			}
		}
	}
}

// within reports whether pos lies in n.
func within(pos token.Pos, n ast.Node) bool { return n.Pos() <= pos && pos < n.End() }

// outer returns an expression with the parentheses around it.
func outer(c cursor) cursor {
	for is[*ast.ParenExpr](c.Parent().Node()) {
		c = c.Parent()
	}
	return c
}

// role returns the field of its parent that holds c.
func role(c cursor) edge.Kind {
	kind, _ := c.ParentEdge()
	return kind
}

// inBlock reports whether c is one of a list of statements.
func inBlock(c cursor) bool {
	switch role(c) {
	case edge.BlockStmt_List:
		return !is[*ast.CaseClause](c.Node()) && !is[*ast.CommClause](c.Node())
	case edge.CaseClause_Body, edge.CommClause_Body:
		return true
	}
	return false
}

// statementOf returns the innermost statement of a block that holds c.
func statementOf(c cursor) (cursor, bool) {
	for c := range c.Enclosing() {
		if inBlock(c) {
			return c, true
		}
	}
	return c, false
}

// funcOf returns the innermost function literal or declaration around c.
func funcOf(c cursor) cursor {
	for fn := range c.Parent().Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		return fn
	}
	return c
}

// loopsAround returns the loops of c's own function that repeat c, the
// innermost first.
func loopsAround(c cursor) []cursor {
	var loops []cursor
	for c := range c.Enclosing() {
		switch role(c) {
		case edge.FuncLit_Body, edge.FuncDecl_Body:
			return loops
		case edge.RangeStmt_Body, edge.ForStmt_Body, edge.ForStmt_Cond, edge.ForStmt_Post:
			loops = append(loops, c.Parent())
		}
	}
	return loops
}

// loopBody returns the body of a for or range statement.
func loopBody(loop cursor) cursor {
	body, _ := loop.LastChild()
	return body
}

// hasGoto reports whether control can move in ways that the nesting of
// statements does not show.
func hasGoto(root cursor) bool {
	for _, branch := range nodes[*ast.BranchStmt](root) {
		if branch.Tok == token.GOTO {
			return true
		}
	}
	return false
}

// assignedTo returns the expression that receives the value at c, in an
// assignment or declaration that pairs its two sides one to one.
func assignedTo(c cursor) (ast.Expr, bool) {
	c = outer(c)
	kind, i := c.ParentEdge()
	switch parent := c.Parent().Node().(type) {
	case *ast.AssignStmt:
		if kind == edge.AssignStmt_Rhs && len(parent.Lhs) == len(parent.Rhs) && (parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE) {
			return parent.Lhs[i], true
		}
	case *ast.ValueSpec:
		if kind == edge.ValueSpec_Values && len(parent.Names) == len(parent.Values) {
			return parent.Names[i], true
		}
	}
	return nil, false
}

// callee returns the full name of what a call calls: "append", "strings.Split",
// "(*bytes.Buffer).Write" or "(io.Writer).Write". It is "" for anything else.
func (u unit) callee(n ast.Node) string {
	call, ok := n.(*ast.CallExpr)
	if !ok {
		return ""
	}
	switch obj := typeutil.Callee(u.info, call).(type) {
	case *types.Builtin:
		return obj.Name()
	case *types.Func:
		return obj.Origin().FullName()
	}
	return ""
}

// conversion returns the operand of e, if e is a conversion.
func (u unit) conversion(e ast.Node) (ast.Expr, bool) {
	if call, ok := e.(*ast.CallExpr); ok && len(call.Args) == 1 && u.info.Types[call.Fun].IsType() {
		return call.Args[0], true
	}
	return nil, false
}

// constInt returns the value of an integer constant.
func (u unit) constInt(e ast.Expr) (int64, bool) {
	if v := u.constantOf(e); v != nil {
		return constant.Int64Val(constant.ToInt(v))
	}
	return 0, false
}

// constString returns the value of a string constant.
func (u unit) constString(e ast.Expr) (string, bool) {
	if v := u.constantOf(e); v != nil && v.Kind() == constant.String {
		return constant.StringVal(v), true
	}
	return "", false
}

// literalInt is constInt for a value that a rule may write into the code.
func (u unit) literalInt(e ast.Expr) (int64, bool) {
	n, ok := u.constInt(e)
	return n, ok && u.literalOf(e) != nil
}

// literalString is constString for a value that a rule may write into the code.
func (u unit) literalString(e ast.Expr) (string, bool) {
	text, ok := u.constString(e)
	return text, ok && u.literalOf(e) != nil
}

// under returns the underlying type of an expression.
func (u unit) under(e ast.Expr) types.Type {
	if t := u.info.TypeOf(e); t != nil {
		return t.Underlying()
	}
	return types.Typ[types.Invalid]
}

// isBasic reports whether t's underlying type has any of the properties.
func isBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// isNamed reports whether t is the type with a full name such as "bytes.Buffer".
func isNamed(t types.Type, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path()+"."+named.Obj().Name() == name
}

// pointee returns what t points to, or t if it is no pointer.
func pointee(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

var (
	byteSlice = types.NewSlice(types.Typ[types.Byte])
	errorType = types.Universe.Lookup("error").Type()
)

// operand returns e's source, in parentheses unless it binds at least as
// tightly as precedence. token.HighestPrec suits a selector or an index.
func (u unit) operand(e ast.Expr, precedence int) string { return bind(u.text(e), precedence) }

// bind is operand for an expression that is not yet in the source.
func bind(expr string, precedence int) string {
	if precedenceOf(expr) < precedence {
		return "(" + expr + ")"
	}
	return expr
}

func precedenceOf(expr string) int {
	e, err := parser.ParseExpr(expr)
	if err != nil {
		return token.LowestPrec
	}
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return e.Op.Precedence()
	case *ast.UnaryExpr, *ast.StarExpr:
		return token.UnaryPrec
	}
	return token.HighestPrec
}

// precedenceAround returns how tightly an expression at c must bind.
func precedenceAround(c cursor) int {
	switch role(c) {
	case edge.BinaryExpr_X:
		return c.Parent().Node().(*ast.BinaryExpr).Op.Precedence()
	case edge.BinaryExpr_Y:
		return c.Parent().Node().(*ast.BinaryExpr).Op.Precedence() + 1
	case edge.UnaryExpr_X, edge.StarExpr_X:
		return token.UnaryPrec
	case edge.SelectorExpr_X, edge.IndexExpr_X, edge.SliceExpr_X, edge.CallExpr_Fun, edge.TypeAssertExpr_X:
		return token.HighestPrec
	}
	return token.LowestPrec
}
