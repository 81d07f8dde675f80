package scratch

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// A local is a variable whose memory is dead when its function returns. A deferred
// call can then hand it on: the results have been computed by then, and no other
// deferred call can refer to it.
type local struct {
	*rewrite.Change
	v    *types.Var
	stmt syntax.Cursor // declares it
	init ast.Expr
	facts.Aliasing
}

// variableOf returns the local variable whose memory the site allocates.
func variableOf(c *rewrite.Change) *types.Var {
	v := c.SiteVariable()
	switch n := c.At.Node().(type) {
	case *ast.IndexExpr:
		v = c.Local(n.X)
	case *ast.CallExpr:
		for at, id := range syntax.Nodes[*ast.Ident](c.At) {
			if method, call := c.BufferCall(at); call == c.At && c.Local(id) != nil && method != "String" {
				v = c.Local(id)
			}
		}
	}
	if v == nil || v.Kind() != types.LocalVar {
		return nil
	}
	return v
}

// findLocal follows v's own storage, or if indirect, the memory that it refers to.
func findLocal(c *rewrite.Change, v *types.Var, indirect bool) (local, error) {
	l := local{Change: c, v: v, init: c.Initializer(v)}
	stmt, ok := syntax.StatementOf(c.Definition(v))
	if l.stmt = stmt; !ok || !syntax.Is[*ast.DeclStmt](stmt.Node()) && c.Definition(v).Parent() != stmt || l.init == nil && !c.StartsZero(v) {
		return l, rewrite.ErrNoMatch
	}
	if indirect {
		l.Aliasing = c.Trusting().AliasingOf(c.Definition(v))
	}
	for _, use := range c.Uses(v) {
		if a := c.Trusting().AliasingAt(use, v, false); !indirect && l.Escapes() == nil && (a.Escapes() != nil || l.Lent == nil) {
			l.Aliasing = a
		}
	}
	switch {
	case l.Returned != nil:
		return l, rewrite.ErrNoMatch
	case l.Leaked != nil:
		return l, rewrite.Declinef("%s may outlive the call, through %s", v.Name(), c.Brief(l.Leaked))
	case len(syntax.LoopsAround(stmt)) > 0 || syntax.HasGoto(syntax.FuncOf(stmt)):
		return l, rewrite.Declinef("%s may be declared many times in one call", v.Name())
	case c.Site.Life != nil && c.Site.Life.Outlasts:
		return l, rewrite.Declinef("%s was seen to outlive its op", v.Name())
	}
	return l, nil
}

// redeclare gives the variable a new declaration, in the place of its own.
func (l local) redeclare(code string) error {
	if _, alone := l.DeclaresOnly(l.stmt, l.v); !alone {
		return rewrite.Declinef("%s is declared with other variables", l.v.Name())
	}
	l.Replace(l.stmt.Node(), l.v.Name()+" := "+code)
	return nil
}

// throughPointer rewrites the mentions of a variable that has become a pointer to itself.
func (l local) throughPointer() {
	isArray := syntax.Is[*types.Array](l.v.Type().Underlying())
	for _, use := range l.Uses(l.v) {
		address, _ := use.Parent().Node().(*ast.UnaryExpr)
		switch kind := use.ParentEdgeKind(); {
		case address != nil && address.Op == token.AND:
			l.Replace(address, l.v.Name())
		case kind == edge.SelectorExpr_X, isArray && (kind == edge.IndexExpr_X || kind == edge.SliceExpr_X || l.Callee(use.Parent().Node()) == "len"):
		default:
			l.ReplaceExpr(use, "*"+l.v.Name())
		}
	}
}

// findValue finds an array, a number or a struct of those, which is on the heap for being lent.
func findValue(c *rewrite.Change, limit int64) (l local, value string, err error) {
	v := variableOf(c)
	if v == nil || !syntax.Is[*ast.Ident](c.At.Node()) || source.HasPointers(v.Type()) || !c.Fits(v.Type(), limit) || syntax.Method(v.Type(), nil, "Error") != nil {
		return l, "", rewrite.ErrNoMatch
	}
	if l, err = findLocal(c, v, false); err != nil {
		return l, "", err
	}
	switch {
	case l.init != nil && !c.Speculatable(l.init):
		return l, "", rewrite.ErrNoMatch
	case l.init != nil:
		value = c.Text(l.init)
	case syntax.IsBasic(v.Type(), types.IsNumeric):
		value = "0"
	case syntax.IsBasic(v.Type(), types.IsBoolean):
		value = c.Builtin("false")
	default:
		value = l.typeText() + "{}"
	}
	if syntax.Mentions([]byte(value), v.Name()) {
		return l, "", rewrite.ErrNoMatch
	}
	l.throughPointer()
	return l, value, nil
}

// typeText spells the variable's type as the code does, which may name an array's length.
func (l local) typeText() string {
	typ := ast.Expr(nil)
	if spec, ok := l.Definition(l.v).Parent().Node().(*ast.ValueSpec); ok {
		typ = spec.Type
	}
	if lit, ok := l.init.(*ast.CompositeLit); ok && typ == nil && !strings.HasPrefix(l.Text(lit), "[...]") {
		typ = lit.Type
	}
	if typ != nil && l.VisibleAt(typ, l.Func.Decl.Pos()) {
		return l.Text(typ)
	}
	return l.GlobalType(l.v.Type())
}
