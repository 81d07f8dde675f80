package rewrite

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/source"
)

// callTypedCase handles an argument that is boxed only to be switched on.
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
	if clause == nil {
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
	receiver, args, ok := c.forwarding(decl)
	bound, _ := c.info.Implicits[clause].(*types.Var)
	if !ok || bound == nil || isGeneric(fn) || len(clause.Body) == 0 {
		return "", declinef("%s does not name what it switches on", fn.Name())
	}
	args[slices.Index(args, param.Name())] = bound.Name()
	forward := func(name string) string {
		text := receiver + name + "(" + strings.Join(args, ", ") + ")"
		if decl.Type.Results != nil {
			return "return " + text
		}
		return text
	}
	// After the switch there may only be a last return, which the twin repeats.
	tail := decl.Body.List[1:]
	if c.endsPath(clause) {
		tail = nil
	}
	if len(tail) > 1 || len(tail) == 1 && (!is[*ast.ReturnStmt](tail[0]) || c.refersTo(tail[0], param) || decl.Type.Results == nil) || len(jumpsOut(arm)) > 0 || c.refersTo(clause, param) || c.seesCallers(clause) {
		return "", declinef("the case for %s depends on the rest of %s", c.text(clause.List[0]), fn.Name())
	}
	for _, inner := range nodes[*ast.CallExpr](arm) {
		if twin := c.declarationOf(inner); twin != nil && (len(clause.Body) == 1 || len(clause.Body) == 2 && c.text(clause.Body[1]) == "return") && len(tail) == 0 && c.text(clause.Body[0]) == forward(twin.Decl.Name.Name) && c.takesCase(twin, fn, param, bound) {
			return twin.Decl.Name.Name, nil
		}
	}
	for _, name := range c.info.Scopes[clause].Names() {
		if outer := c.info.Scopes[decl.Type].Lookup(name); outer != nil && outer != param || len(tail) == 1 && mentions([]byte(c.text(tail[0])), name) {
			return "", declinef("the case gives %s another meaning", name)
		}
	}
	defer c.visit(arm)()
	name := c.freshGlobal(camel(decl.Name.Name, typeWord(bound.Type())))
	field := c.definition(param).Parent().Node().(*ast.Field)
	if len(field.Names) > 1 {
		return "", declinef("%s shares its type with another parameter", param.Name())
	}
	statements := span{c.startWithComment(clause.Body[0]), clause.End()}
	body := c.text(statements)
	if len(tail) == 1 {
		body += "\n" + c.text(tail[0])
	}
	if decl.Type.Results == nil && len(decl.Body.List) > 1 {
		c.replace(statements, forward(name)+"\nreturn") // the case never reached what follows the switch
	} else {
		c.replace(statements, forward(name))
	}
	signature := c.file.Between(decl.Pos(), decl.Name.Pos()) + name + c.file.Between(decl.Name.End(), field.Pos()) +
		bound.Name() + " " + c.text(clause.List[0]) + c.file.Between(field.End(), decl.Body.Pos())
	c.declareBelow(decl, name+" is "+decl.Name.Name+" for callers that know the type, and so need no interface.", signature+"{\n"+body+"\n}")
	return name, nil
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
