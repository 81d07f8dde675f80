// Package byvalue is a rule of unheap fix: let the caller hold what a constructor returns.
package byvalue

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "by-value",
	Title: "Let the caller hold what a constructor returns",
	Manual: `A function that returns a new pointer must allocate, unless it is inlined. An
unexported one returns the struct itself, and its callers take the address:

	func newLexer(s string) *lexer       →  func newLexer(s string) lexer
	l := newLexer(s); run(l)             →  l := newLexer(s); run(&l)

That is declined if the struct holds a lock or is over 256 bytes, if the
constructor shares the pointer, or if a caller could see a nil result.`,
	Forms:  []rewrite.Form{returnByValue},
	Leaves: rewrite.LeavesToCallers,
}

// maxStruct bounds, in bytes, what is copied at each return.
const maxStruct = 256

// returnedStruct returns the type that the site makes, and the position among
// the function's results at which a pointer to it is returned.
func returnedStruct(c *rewrite.Change) (types.Type, int, bool) {
	e, ok := c.At.Node().(ast.Expr)
	v := c.SiteVariable()
	if !ok || syntax.FuncOf(c.At) != c.Func.Cursor || !c.MakesPointer(e) && (!syntax.Is[*ast.Ident](e) || v == nil) {
		return nil, 0, false
	}
	t := c.Info.TypeOf(e)
	if !syntax.Is[*ast.Ident](e) {
		t = syntax.Pointee(t)
	}
	mentions := []syntax.Cursor{c.At}
	if v != nil {
		mentions = c.Uses(v)
	}
	for _, mention := range mentions {
		kind, i := syntax.AroundSliced(mention).ParentEdge()
		if kind == edge.ReturnStmt_Results && syntax.FuncOf(mention) == c.Func.Cursor && syntax.Is[*types.Struct](t.Underlying()) {
			return t, i, types.Identical(c.Func.Signature().Results().At(i).Type(), types.NewPointer(t))
		}
	}
	return nil, 0, false
}

// callersLetItGo reports whether the struct would escape from the measured
// callers too. The explanation blames a caller if the constructor is inlined.
func callersLetItGo(c *rewrite.Change) bool {
	if because, ok := c.Find(c.Site.Because); c.Site.Because.File != "" && (!ok || !syntax.Within(because.Node().Pos(), c.Func.Decl)) {
		return true
	}
	if c.Site.Cause != result.Returned && c.Site.Cause != "" {
		return true
	}
	uses := c.Uses(c.Info.Defs[c.Func.Decl.Name])
	return len(c.Site.Callers) > 0 && !slices.ContainsFunc(c.Site.Callers, func(caller result.Caller) bool {
		return !slices.ContainsFunc(uses, func(use syntax.Cursor) bool {
			if use.ParentEdgeKind() == edge.SelectorExpr_Sel {
				use = use.Parent()
			}
			return c.FileOf(use.Node().Pos()).Place(use.Node()).SameLine(caller.Place()) && c.PlainlyEscapes(use.Parent())
		})
	})
}

// returnByValue is safe because every call is known, the pointer is new and has
// gone nowhere else when it is returned, and each caller's variable takes the
// place of the object. No caller sees the nil of a failure. The struct is small,
// since any caller, perhaps a recursive one, now holds it in its frame.
func returnByValue(c *rewrite.Change) error {
	t, k, ok := returnedStruct(c)
	if !ok || c.Func.Decl.Name.IsExported() || callersLetItGo(c) {
		return rewrite.ErrNoMatch
	}
	calls, err := c.CallsOf(c.Func)
	results := c.Func.Decl.Type.Results.List
	switch {
	case err != nil:
		return err
	case len(results[0].Names) > 0 || !syntax.Is[*ast.StarExpr](results[k].Type):
		return rewrite.Declinef("the results of %s are named", c.Func.Name())
	case syntax.Defers(c.Func.Cursor):
		return rewrite.Declinef("%s returns nil if a deferred call recovers", c.Func.Name())
	case stdlib.MustNotCopy(t) || !c.Fits(t, maxStruct):
		return rewrite.Declinef("the struct is large, or must not be copied")
	}
	typeName := c.Text(results[k].Type.(*ast.StarExpr).X)
	c.Replace(results[k].Type, typeName)
	mayFail, converted := false, map[*types.Var]bool{}
	for at, ret := range syntax.Nodes[*ast.ReturnStmt](c.Func.Cursor) {
		switch {
		case syntax.FuncOf(at) != c.Func.Cursor:
		case len(ret.Results) != len(results):
			return rewrite.Declinef("%s passes on another function's pointer", c.Brief(ret))
		case !c.Info.Types[ret.Results[k]].IsNil():
			err = returnValue(c, ret, k, converted)
		case len(results) == 2 && k == 0 && c.SurelyFails(c.CursorOf(ret.Results[1])):
			mayFail = true
			c.Replace(ret.Results[k], typeName+"{}")
		default:
			return rewrite.Declinef("a caller may see the nil of %s", c.Brief(ret))
		}
		if err != nil {
			return err
		}
	}
	for _, call := range calls {
		if err := receiveValue(c, call, k, mayFail); err != nil {
			return err
		}
	}
	c.Describef("return the %s by value", typeName)
	return nil
}

// pointedValue spells the struct that &T{...} or new(T) points to.
func pointedValue(c *rewrite.Change, e ast.Expr) string {
	if address, ok := e.(*ast.UnaryExpr); ok {
		return c.Text(address.X)
	}
	arg := e.(*ast.CallExpr).Args[0]
	if c.Info.Types[arg].IsType() {
		return c.Text(arg) + "{}"
	}
	return c.Text(arg)
}

// returnValue rewrites result k of a return statement.
func returnValue(c *rewrite.Change, ret *ast.ReturnStmt, k int, converted map[*types.Var]bool) error {
	e := ret.Results[k]
	if c.MakesPointer(e) {
		c.Replace(e, pointedValue(c, e))
		return nil
	}
	v, indirect := c.Local(syntax.Sliced(e)), syntax.Is[*ast.Ident](e)
	if v == nil || indirect && (c.Reassigned(v) || !c.MakesPointer(c.Initializer(v))) {
		return rewrite.Declinef("%s may not be a new pointer", c.Brief(e))
	}
	for i, other := range ret.Results {
		if i != k && c.RefersTo(other, v) && (!c.Pure(other) || syntax.HasReferences(c.Info.TypeOf(other))) {
			return rewrite.Declinef("%s may change or share %s", c.Brief(other), v.Name())
		}
	}
	plain := true
	for _, use := range c.Uses(v) {
		if kind, i := syntax.AroundSliced(use).ParentEdge(); kind == edge.ReturnStmt_Results && i == k && !c.Captured(use, v) {
			continue
		}
		if aliasing := c.AliasingAt(use, v, indirect); aliasing.Escapes() != nil || len(aliasing.Aliases) > 0 {
			return rewrite.Declinef("%s shares %s", c.Brief(syntax.AroundSliced(use).Parent().Node()), v.Name())
		}
		plain = plain && use.ParentEdgeKind() == edge.SelectorExpr_X
	}
	switch {
	case !indirect:
		c.Replace(e, v.Name())
	case !plain || !syntax.Is[*ast.AssignStmt](c.Definition(v).Parent().Node()):
		c.Replace(e, "*"+v.Name())
	case !converted[v]:
		converted[v] = true
		c.Replace(c.Initializer(v), pointedValue(c, c.Initializer(v)))
	}
	return nil
}

// receiveValue rewrites a call whose result k is no longer a pointer.
func receiveValue(c *rewrite.Change, call syntax.Cursor, k int, mayFail bool) error {
	stmt := call.Parent()
	if call.ParentEdgeKind() == edge.ExprStmt_X {
		return nil
	}
	if c.SelectsField(call) && c.AccessAt(stmt) == facts.Loaded {
		return nil
	}
	assign, ok := stmt.Node().(*ast.AssignStmt)
	if !ok || len(assign.Rhs) != 1 || stmt.ParentEdgeKind() == edge.ForStmt_Init {
		return rewrite.Declinef("%s needs a pointer", c.Brief(stmt.Node()))
	}
	if c.Text(assign.Lhs[k]) == "_" {
		return nil
	}
	v := c.Local(assign.Lhs[k])
	if v == nil || v.Pos() != assign.Lhs[k].Pos() || c.Reassigned(v) {
		return rewrite.Declinef("%s needs a pointer", c.Brief(assign))
	}
	if mayFail {
		next, _ := stmt.NextSibling()
		guard, ok := next.Node().(*ast.IfStmt)
		if !syntax.InBlock(stmt) || !ok || guard.Init != nil || c.Local(assign.Lhs[1]) == nil || !c.TestsFailure(guard.Cond, c.Local(assign.Lhs[1])) ||
			!c.EndsPath(guard.Body) || c.RefersTo(guard.Body, v) || syntax.HasGoto(next) {
			return rewrite.Declinef("%s may be used after a failure", v.Name())
		}
	}
	for _, use := range c.Uses(v) {
		switch syntax.Outer(use).ParentEdgeKind() {
		case edge.SelectorExpr_X:
		case edge.StarExpr_X:
			c.Replace(syntax.Outer(syntax.Outer(use).Parent()).Node(), v.Name())
		case edge.BinaryExpr_X, edge.BinaryExpr_Y:
			return rewrite.Declinef("%s compares the pointer", c.Brief(syntax.Outer(use).Parent().Node()))
		default:
			c.Replace(use.Node(), "&"+v.Name())
		}
	}
	return nil
}
