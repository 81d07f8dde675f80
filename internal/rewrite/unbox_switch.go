package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
)

// callTypedCase handles an argument that is boxed only to be switched on. Its
// static type selects the case in every build, and the function runs nothing but
// that case and perhaps a last return, so a call of just those does the same. The
// case calls the twin too, so that its code exists once.
func callTypedCase(c *change) error {
	param := c.parameterFor(c.at)
	if param == nil || c.boxedAs(c.at) == nil {
		return ErrNoMatch
	}
	call := c.at.Parent().Node().(*ast.CallExpr)
	fn := c.declarationOf(call)
	list := fn.Decl.Body.List
	if len(list) == 0 || !is[*ast.TypeSwitchStmt](list[0]) {
		return ErrNoMatch
	}
	choice := list[0].(*ast.TypeSwitchStmt)
	uses := c.uses(param)
	if choice.Init != nil || len(uses) == 0 || !within(uses[0].Node().Pos(), choice.Assign) || role(uses[0]) != edge.TypeAssertExpr_X {
		return ErrNoMatch
	}
	t := c.info.TypeOf(c.at.Node().(ast.Expr))
	clause := c.caseFor(choice, t)
	if clause == nil || c.typeVaries(exprAt(c.at)) {
		return declinef("no case of %s is for %s alone", fn.Name(), c.shortType(t))
	}
	name, err := c.typedTwin(fn, param, clause)
	if err != nil {
		return err
	}
	callee := ast.Unparen(call.Fun)
	if method, ok := callee.(*ast.SelectorExpr); ok {
		if callee = method.Sel; len(c.info.Selections[method].Index()) > 1 {
			return declinef("%s is a method of an embedded field", fn.Name())
		}
	} else if c.declaresLocal(name) {
		return declinef("a local name hides %s", name)
	}
	c.replace(callee, name)
	c.describef("call the case for %s directly", c.text(clause.List[0]))
	return nil
}

// caseFor returns the case that a t selects, if it lists t and nothing else.
func (u unit) caseFor(choice *ast.TypeSwitchStmt, t types.Type) *ast.CaseClause {
	for _, stmt := range choice.Body.List {
		clause := stmt.(*ast.CaseClause)
		for _, e := range clause.List {
			listed := u.info.TypeOf(e)
			if types.Identical(listed, t) && len(clause.List) == 1 {
				return clause
			}
			if types.Identical(listed, t) || types.IsInterface(listed) && types.AssignableTo(t, listed) {
				return nil
			}
		}
	}
	return nil
}

// typedTwin returns the name of a function like fn that runs just one case.
func (c *change) typedTwin(fn *source.Func, param *types.Var, clause *ast.CaseClause) (string, error) {
	decl, arm := fn.Decl, c.cursorOf(clause)
	bound, _ := c.info.Implicits[clause].(*types.Var)
	field := c.definition(param).Parent().Node().(*ast.Field)
	if bound == nil || isGeneric(fn) || len(clause.Body) == 0 || len(field.Names) > 1 {
		return "", declinef("%s does not name what it switches on, or its type, alone", fn.Name())
	}
	tail := decl.Body.List[1:]
	if c.endsPath(clause) {
		tail = nil
	}
	forward := c.forwarder(fn, param, bound)
	if forward == nil || len(tail) > 1 || len(tail) == 1 && (!is[*ast.ReturnStmt](tail[0]) || decl.Type.Results == nil) || len(jumpsOut(arm)) > 0 || hasGoto(fn.Cursor) ||
		slices.ContainsFunc(slices.Concat(tail, []ast.Stmt{clause}), func(stmt ast.Stmt) bool { return c.refersTo(stmt, param) || c.seesCallers(stmt) }) {
		return "", declinef("the case for %s depends on the rest of %s", c.text(clause.List[0]), fn.Name())
	}
	for _, name := range c.info.Scopes[clause].Names() {
		outer := c.info.Scopes[decl.Type].Lookup(name)
		if outer != nil && outer != param || slices.ContainsFunc(tail, func(stmt ast.Stmt) bool { return mentions([]byte(c.text(stmt)), name) }) {
			return "", declinef("the case gives %s another meaning", name)
		}
	}
	for _, inner := range nodes[*ast.CallExpr](arm) {
		twin := c.declarationOf(inner)
		if twin != nil && len(tail) == 0 && c.takesCase(twin, fn, param, bound) &&
			slices.Equal(strings.Fields(c.text(span{clause.Body[0].Pos(), clause.End()})), strings.Fields(forward(twin.Decl.Name.Name))) {
			return twin.Decl.Name.Name, nil
		}
	}
	defer c.visit(arm)()
	c.movesCodeOutOf(decl)
	body := span{c.startWithComment(clause.Body[0]), c.endWithComment(clause)}
	lines := []string{c.text(body)}
	if len(tail) > 0 {
		lines = append(lines, c.text(span{c.startWithComment(tail[0]), c.endWithComment(tail[0])}))
	}
	if strings.Contains(c.text(decl), "NAME") {
		return "", ErrNoMatch // helper would take it for the twin's name
	}
	name := c.helper("NAME is "+decl.Name.Name+" for callers that know the type, and so need no interface.",
		c.file.Between(decl.Pos(), decl.Name.Pos())+"NAME"+c.file.Between(decl.Name.End(), field.Pos())+
			bound.Name()+" "+c.text(clause.List[0])+c.file.Between(field.End(), decl.Body.Pos())+"{\n"+strings.Join(lines, "\n")+"\n}",
		camel(decl.Name.Name, typeWord(bound.Type())))
	c.replace(body, forward(name))
	return name, nil
}

// forwarder returns a function that spells how a case of fn hands its work to a
// twin, or nil if some parameter has no name.
func (u unit) forwarder(fn *source.Func, param, bound *types.Var) func(twin string) string {
	receiver, args, ok := u.forwarding(fn.Decl)
	if !ok {
		return nil
	}
	args[slices.Index(args, param.Name())] = bound.Name()
	return func(twin string) string {
		call := receiver + twin + "(" + strings.Join(args, ", ") + ")"
		switch {
		case fn.Decl.Type.Results != nil:
			return "return " + call
		case len(fn.Decl.Body.List) > 1:
			return call + "\nreturn" // the case never reached what follows the switch
		}
		return call
	}
}

// takesCase reports whether twin has the signature of fn, but for the type of param.
func (u unit) takesCase(twin, fn *source.Func, param, bound *types.Var) bool {
	a, b := twin.Signature(), fn.Signature()
	if isGeneric(twin) || a.Params().Len() != b.Params().Len() || a.Variadic() != b.Variadic() || !types.Identical(a.Results(), b.Results()) ||
		(a.Recv() == nil) != (b.Recv() == nil) || a.Recv() != nil && !types.Identical(a.Recv().Type(), b.Recv().Type()) {
		return false
	}
	for i := range a.Params().Len() {
		want := b.Params().At(i)
		if want == param {
			want = bound
		}
		if !types.Identical(a.Params().At(i).Type(), want.Type()) {
			return false
		}
	}
	return true
}
