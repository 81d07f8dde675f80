package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/result"
)

var byValue = &Rule{
	Name:  "by-value",
	Title: "Let the caller hold what a constructor returns",
	Manual: `A function that returns a new pointer must allocate, unless it is inlined. An
unexported one returns the struct itself, and its callers take the address:

	func newLexer(s string) *lexer       →  func newLexer(s string) lexer
	l := newLexer(s); run(l)             →  l := newLexer(s); run(&l)

That is declined if the struct holds a lock, if the constructor shares the
pointer, or if a caller could see a nil result.

Any other constructor keeps its signature and is split, so that the part that
allocates is small enough to inline:

	func NewLexer(s string) *Lexer {
	    return initLexer(new(Lexer), s)
	}

That is declined if the constructor calls recover, or any code that could look at
the stack. Neither is done for a struct of over 256 bytes.`,
	forms: []form{returnByValue, splitConstructor},
	// What the struct points to may stay on the stack with it.
	unescapes: true,
}

// returnedStruct returns the type that the site makes, and the position among
// the function's results at which a pointer to it is returned.
func (c *change) returnedStruct() (types.Type, int, bool) {
	e, ok := c.at.Node().(ast.Expr)
	v := c.siteVariable()
	if !ok || funcOf(c.at) != c.fn.Cursor || !c.makesPointer(e) && (!is[*ast.Ident](e) || v == nil) {
		return nil, 0, false
	}
	t := c.info.TypeOf(e)
	if !is[*ast.Ident](e) {
		t = pointee(t)
	}
	mentions := []cursor{c.at}
	if v != nil {
		mentions = c.uses(v)
	}
	for _, mention := range mentions {
		kind, i := widened(mention).ParentEdge()
		if kind == edge.ReturnStmt_Results && funcOf(mention) == c.fn.Cursor && is[*types.Struct](t.Underlying()) {
			return t, i, types.Identical(c.fn.Signature().Results().At(i).Type(), types.NewPointer(t))
		}
	}
	return nil, 0, false
}

// callersLetItGo reports whether the struct would escape from the measured
// callers too. The explanation blames a caller if the constructor is inlined.
func (c *change) callersLetItGo() bool {
	if because, ok := c.find(c.site.Because); c.site.Because.File != "" && (!ok || !within(because.Node().Pos(), c.fn.Decl)) {
		return true
	}
	if c.site.Cause != result.Returned && c.site.Cause != "" {
		return true
	}
	uses := c.uses(c.info.Defs[c.fn.Decl.Name])
	return len(c.site.Callers) > 0 && !slices.ContainsFunc(c.site.Callers, func(caller result.Caller) bool {
		return !slices.ContainsFunc(uses, func(use cursor) bool {
			if role(use) == edge.SelectorExpr_Sel {
				use = use.Parent()
			}
			return c.fileOf(use.Node().Pos()).Place(use.Node()).SameLine(caller.Place()) && c.plainlyLeaves(use.Parent())
		})
	})
}

// returnByValue is safe because every call is known, the pointer is new and has
// gone nowhere else when it is returned, and each caller's variable takes the
// place of the object. No caller sees the nil of a failure. The struct is small,
// since any caller, perhaps a recursive one, now holds it in its frame.
func returnByValue(c *change) error {
	t, k, ok := c.returnedStruct()
	if !ok || c.fn.Decl.Name.IsExported() || c.callersLetItGo() {
		return ErrNoMatch
	}
	calls, err := c.callsOf(c.fn)
	results := c.fn.Decl.Type.Results.List
	switch {
	case err != nil:
		return err
	case len(results[0].Names) > 0 || !is[*ast.StarExpr](results[k].Type):
		return declinef("the results of %s are named", c.fn.Name())
	case defers(c.fn.Cursor):
		return declinef("%s returns nil if a deferred call recovers", c.fn.Name())
	case mustNotMove(t) || !c.fits(t, maxUnescaped):
		return declinef("the struct is large, or must not be copied")
	}
	typeName := c.text(results[k].Type.(*ast.StarExpr).X)
	c.replace(results[k].Type, typeName)
	mayFail, converted := false, map[*types.Var]bool{}
	for at, ret := range nodes[*ast.ReturnStmt](c.fn.Cursor) {
		switch {
		case funcOf(at) != c.fn.Cursor:
		case len(ret.Results) != len(results):
			return declinef("%s passes on another function's pointer", c.brief(ret))
		case !c.info.Types[ret.Results[k]].IsNil():
			err = c.returnValue(ret, k, converted)
		case len(results) == 2 && k == 0 && c.surelyFails(c.cursorOf(ret.Results[1])):
			mayFail = true
			c.replace(ret.Results[k], typeName+"{}")
		default:
			return declinef("a caller may see the nil of %s", c.brief(ret))
		}
		if err != nil {
			return err
		}
	}
	for _, call := range calls {
		if err := c.receiveValue(call, k, mayFail); err != nil {
			return err
		}
	}
	c.describef("return the %s by value", typeName)
	return nil
}

// pointedValue spells the struct that &T{...} or new(T) points to.
func (c *change) pointedValue(e ast.Expr) string {
	if address, ok := e.(*ast.UnaryExpr); ok {
		return c.text(address.X)
	}
	arg := e.(*ast.CallExpr).Args[0]
	if c.info.Types[arg].IsType() {
		return c.text(arg) + "{}"
	}
	return c.text(arg)
}

// returnValue rewrites result k of a return statement.
func (c *change) returnValue(ret *ast.ReturnStmt, k int, converted map[*types.Var]bool) error {
	e := ret.Results[k]
	if c.makesPointer(e) {
		c.replace(e, c.pointedValue(e))
		return nil
	}
	v, indirect := c.local(sliced(e)), is[*ast.Ident](e)
	if v == nil || indirect && (c.reassigned(v) || !c.makesPointer(c.initializer(v))) {
		return declinef("%s may not be a new pointer", c.brief(e))
	}
	for i, other := range ret.Results {
		if i != k && c.refersTo(other, v) && (!c.pure(other) || hasReferences(c.info.TypeOf(other))) {
			return declinef("%s may change or share %s", c.brief(other), v.Name())
		}
	}
	plain := true
	for _, use := range c.uses(v) {
		if kind, i := widened(use).ParentEdge(); kind == edge.ReturnStmt_Results && i == k && !c.captured(use, v) {
			continue
		}
		if fate := c.fateAt(use, v, indirect); fate.escapes() != nil || len(fate.holders) > 0 {
			return declinef("%s shares %s", c.brief(widened(use).Parent().Node()), v.Name())
		}
		plain = plain && role(use) == edge.SelectorExpr_X
	}
	switch {
	case !indirect:
		c.replace(e, v.Name())
	case !plain || !is[*ast.AssignStmt](c.definition(v).Parent().Node()):
		c.replace(e, "*"+v.Name())
	case !converted[v]:
		converted[v] = true
		c.replace(c.initializer(v), c.pointedValue(c.initializer(v)))
	}
	return nil
}

// surelyFails reports whether the result at c is false, or an error that is not nil.
func (u unit) surelyFails(c cursor) bool {
	e := c.Node().(ast.Expr)
	isNew := func(e ast.Expr) bool {
		return u.callee(e) == "errors.New" || u.callee(e) == "fmt.Errorf" || u.makesPointer(e) || is[*ast.CompositeLit](e)
	}
	if value := u.info.Types[e].Value; value != nil {
		return value.String() == "false"
	}
	v := u.variable(e)
	if v == nil || isGlobal(v) {
		return isNew(e) || v != nil && v.Pkg() == u.pkg.Types && !u.reassigned(v) && isNew(u.initializer(v))
	}
	return !u.volatile(v) && slices.ContainsFunc(branchesAround(c, v.Pos()), func(arm cursor) bool {
		guard, ok := arm.Parent().Node().(*ast.IfStmt)
		return ok && guard.Body == arm.Node() && u.testsFailure(guard.Cond, v) && !u.assignedIn(v, guard.Body.Pos(), guard.Body.End())
	})
}

// testsFailure reports whether cond is "v != nil" or "!v".
func (u unit) testsFailure(cond ast.Expr, v *types.Var) bool {
	if not, ok := cond.(*ast.UnaryExpr); ok {
		return not.Op == token.NOT && u.local(not.X) == v
	}
	test, ok := cond.(*ast.BinaryExpr)
	return ok && test.Op == token.NEQ && u.local(test.X) == v && u.info.Types[test.Y].IsNil()
}

// receiveValue rewrites a call whose result k is no longer a pointer.
func (c *change) receiveValue(call cursor, k int, mayFail bool) error {
	stmt := call.Parent()
	if role(call) == edge.ExprStmt_X {
		return nil
	}
	if c.selectsField(call) && c.accessAt(stmt) == loaded {
		return nil
	}
	assign, ok := stmt.Node().(*ast.AssignStmt)
	if !ok || len(assign.Rhs) != 1 || role(stmt) == edge.ForStmt_Init {
		return declinef("%s needs a pointer", c.brief(stmt.Node()))
	}
	if c.text(assign.Lhs[k]) == "_" {
		return nil
	}
	v := c.local(assign.Lhs[k])
	if v == nil || v.Pos() != assign.Lhs[k].Pos() || c.reassigned(v) {
		return declinef("%s needs a pointer", c.brief(assign))
	}
	if mayFail {
		next, _ := stmt.NextSibling()
		guard, ok := next.Node().(*ast.IfStmt)
		if !inBlock(stmt) || !ok || guard.Init != nil || c.local(assign.Lhs[1]) == nil || !c.testsFailure(guard.Cond, c.local(assign.Lhs[1])) ||
			!c.endsPath(guard.Body) || c.refersTo(guard.Body, v) || hasGoto(next) {
			return declinef("%s may be used after a failure", v.Name())
		}
	}
	for _, use := range c.uses(v) {
		switch role(outer(use)) {
		case edge.SelectorExpr_X:
		case edge.StarExpr_X:
			c.replace(outer(outer(use).Parent()).Node(), v.Name())
		case edge.BinaryExpr_X, edge.BinaryExpr_Y:
			return declinef("%s compares the pointer", c.brief(outer(use).Parent().Node()))
		default:
			c.replace(use.Node(), "&"+v.Name())
		}
	}
	return nil
}
