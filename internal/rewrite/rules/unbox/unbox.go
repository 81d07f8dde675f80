// Package unbox is a rule of unheap fix: stop copying a value into an interface.
package unbox

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

var Rule = &rewrite.Rule{
	Name:  "unbox",
	Title: "Stop copying a value into an interface",
	Manual: `A constant goes into an interface for free, so an unexported package variable
that is never assigned becomes one:

	var maxDepth = 1000                  →  const maxDepth int = 1000

A block in which all can be constants is changed as a whole. A variable of type
string stays one, since -ldflags=-X may set it.

In a function that does nothing but switch on the type of an interface, one case
moves to a function of its own. Callers that know the type call that:

	e.put(n)                             →  e.putInt(n)

It is declined if the case uses the interface, lists several types, or makes a
call that could look at the stack, and for a value of over 256 bytes.`,
	Forms:     []rewrite.Form{boxConstant, callTypedCase},
	Unescapes: true,
}

// isBoxed reports whether the expression at c is converted to an interface, as an
// argument, an element, an assigned value or a result of a declared function.
func isBoxed(p facts.Package, c syntax.Cursor) bool {
	switch parent := c.Parent().Node(); c.ParentEdgeKind() {
	case edge.SendStmt_Value, edge.IndexExpr_Index, edge.KeyValueExpr_Key:
		return false
	case edge.ReturnStmt_Results:
		if syntax.Is[*ast.FuncLit](syntax.FuncOf(c).Node()) {
			return false
		}
	case edge.CallExpr_Args:
		call := parent.(*ast.CallExpr)
		if callee, ok := typeutil.Callee(p.Info, call).(*types.Func); call.Ellipsis.IsValid() || ok && callee.Origin().Signature().TypeParams().Len() > 0 {
			return false
		}
	}
	at := source.Syntax{File: p.FileOf(c.Node().Pos()), Cursor: c}
	return source.IsInterface(at.Destination(0)) && !types.IsInterface(at.Type())
}

// boxConstant handles a package variable that never changes. As a constant of the
// same type it has the same value, and canBeConstant rules out the uses in which
// the compiler treats a constant differently.
func boxConstant(c *rewrite.Change) error {
	id, ok := c.At.Node().(*ast.Ident)
	if !ok || c.Variable(id) == nil || !syntax.IsGlobal(c.Variable(id)) || !isBoxed(c.Package, c.At) {
		return rewrite.ErrNoMatch
	}
	v := c.Variable(id)
	if v.Pkg() != c.Pkg.Types || c.OnlyValue(v) == nil || facts.Constrained(c.FileOf(v.Pos())) {
		return rewrite.Declinef("%s may be assigned", v.Name())
	}
	spec := c.Definition(v).Parent()
	if !canBeConstant(c, spec.Node().(*ast.ValueSpec)) {
		return rewrite.Declinef("%s would not mean the same as a constant", v.Name())
	}
	makeConstant(c, spec)
	return nil
}

// wouldFold reports whether a use would become part of a constant expression
// with other rules: exact floats, untyped shifts, or overflow as an error, perhaps
// only on 32-bit systems. Other package variables may become constants too. A
// constant that reaches make would put a slice, however large, on the stack.
func wouldFold(p facts.Package, use syntax.Cursor) bool {
	use = syntax.Outer(use)
	switch use.ParentEdgeKind() {
	case edge.CallExpr_Args, edge.AssignStmt_Rhs, edge.ValueSpec_Values, edge.ReturnStmt_Results:
		if syntax.IsBasic(p.Under(syntax.ExprAt(use)), types.IsInteger) && !isBoxed(p, use) {
			return true // the compiler follows it through variables and inlined calls
		}
	}
	constant := func(e ast.Expr) bool {
		return p.Info.Types[e].Value != nil || p.Variable(e) != nil && syntax.IsGlobal(p.Variable(e))
	}
	switch parent := use.Parent().Node().(type) {
	case *ast.BinaryExpr:
		compares := parent.Op.Precedence() == token.EQL.Precedence()
		return constant(parent.X) && constant(parent.Y) && !compares
	case *ast.UnaryExpr:
		return true
	case *ast.CallExpr:
		_, converts := p.Conversion(parent)
		return converts && syntax.IsBasic(p.Under(parent), types.IsNumeric) || slices.Contains([]string{"min", "max", "complex", "real", "imag"}, p.Callee(parent)) && !slices.ContainsFunc(parent.Args, func(e ast.Expr) bool { return !constant(e) })
	}
	return false
}

// canBeConstant reports whether a spec declares one variable, which would mean
// the same as a constant.
func canBeConstant(c *rewrite.Change, spec *ast.ValueSpec) bool {
	v, _ := c.Info.Defs[spec.Names[0]].(*types.Var)
	if v == nil || len(spec.Names) > 1 || c.OnlyValue(v) == nil {
		return false
	}
	return c.ConstantOf(c.OnlyValue(v)) != nil && syntax.Is[*types.Basic](v.Type().Underlying()) &&
		!types.Identical(v.Type(), types.Typ[types.String]) && !slices.ContainsFunc(c.Uses(v), func(use syntax.Cursor) bool { return wouldFold(c.Package, use) })
}

// missingType returns what must follow a variable's name for it to keep its type
// as a constant.
func missingType(c *rewrite.Change, spec *ast.ValueSpec) string {
	init := spec.Values[0]
	if checked, err := types.Eval(c.Pkg.Fset, c.Pkg.Types, init.Pos(), c.Text(init)); spec.Type == nil && (err != nil || syntax.IsBasic(checked.Type, types.IsUntyped)) {
		return " " + c.Info.Defs[spec.Names[0]].Type().String()
	}
	return ""
}

// makeConstant turns a variable's spec, or its whole block, into constants.
func makeConstant(c *rewrite.Change, at syntax.Cursor) {
	spec, decl := at.Node().(*ast.ValueSpec), at.Parent().Node().(*ast.GenDecl)
	name := spec.Names[0].Name
	c.Describef("make %s a constant", name)
	if !slices.ContainsFunc(decl.Specs, func(other ast.Spec) bool { return !canBeConstant(c, other.(*ast.ValueSpec)) }) {
		c.ReplaceRange(decl.TokPos, decl.TokPos+token.Pos(len("var")), "const")
		for _, other := range decl.Specs {
			c.Insert(other.(*ast.ValueSpec).Names[0].End(), missingType(c, other.(*ast.ValueSpec)))
		}
		if len(decl.Specs) > 1 {
			c.Describef("make constants of %s and the rest of its block", name)
		}
		return
	}
	whole := syntax.Span{From: spec.Pos(), To: spec.End()}
	if spec.Doc != nil {
		whole.From = spec.Doc.Pos()
	}
	if spec.Comment != nil {
		whole.To = spec.Comment.End()
	}
	c.Remove(whole)
	f := c.FileOf(spec.Pos())
	c.DeclareBelow(decl, "", f.Between(whole.From, spec.Pos())+"const "+name+missingType(c, spec)+f.Between(spec.Names[0].End(), whole.To))
}

// callTypedCase handles an argument that is boxed only to be switched on. Its
// static type selects the case in every build, and the function runs nothing but
// that case and perhaps a last return, so a call of just those does the same. The
// case calls the twin too, so that its code exists once.
func callTypedCase(c *rewrite.Change) error {
	param := c.ParameterFor(c.At)
	if param == nil || !isBoxed(c.Package, c.At) {
		return rewrite.ErrNoMatch
	}
	call := c.At.Parent().Node().(*ast.CallExpr)
	fn := c.DeclarationOf(call)
	list := fn.Decl.Body.List
	if len(list) == 0 || !syntax.Is[*ast.TypeSwitchStmt](list[0]) {
		return rewrite.ErrNoMatch
	}
	choice := list[0].(*ast.TypeSwitchStmt)
	uses := c.Uses(param)
	if choice.Init != nil || len(uses) == 0 || !syntax.Within(uses[0].Node().Pos(), choice.Assign) || uses[0].ParentEdgeKind() != edge.TypeAssertExpr_X {
		return rewrite.ErrNoMatch
	}
	t := c.Info.TypeOf(c.At.Node().(ast.Expr))
	clause := caseFor(c.Package, choice, t)
	if clause == nil || c.TypeVaries(syntax.ExprAt(c.At)) {
		return rewrite.Declinef("no case of %s is for %s alone", fn.Name(), c.ShortType(t))
	}
	if !c.Fits(t, rewrite.MaxUnescaped) {
		return rewrite.Declinef("a %s may be too large for the stack of a caller that recurses", c.ShortType(t))
	}
	name, err := typedTwin(c, fn, param, clause)
	if err != nil {
		return err
	}
	callee := ast.Unparen(call.Fun)
	if method, ok := callee.(*ast.SelectorExpr); ok {
		if callee = method.Sel; len(c.Info.Selections[method].Index()) > 1 {
			return rewrite.Declinef("%s is a method of an embedded field", fn.Name())
		}
	} else if c.DeclaresLocal(name) {
		return rewrite.Declinef("a local name hides %s", name)
	}
	c.Replace(callee, name)
	c.Describef("call the case for %s directly", c.Text(clause.List[0]))
	return nil
}

// caseFor returns the case that a t selects, if it lists t and nothing else.
func caseFor(p facts.Package, choice *ast.TypeSwitchStmt, t types.Type) *ast.CaseClause {
	for _, stmt := range choice.Body.List {
		clause := stmt.(*ast.CaseClause)
		for _, e := range clause.List {
			listed := p.Info.TypeOf(e)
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
func typedTwin(c *rewrite.Change, fn *source.Func, param *types.Var, clause *ast.CaseClause) (string, error) {
	decl, arm := fn.Decl, c.CursorOf(clause)
	bound, _ := c.Info.Implicits[clause].(*types.Var)
	field := c.Definition(param).Parent().Node().(*ast.Field)
	if bound == nil || facts.IsGeneric(fn) || len(clause.Body) == 0 || len(field.Names) > 1 {
		return "", rewrite.Declinef("%s does not name what it switches on, or its type, alone", fn.Name())
	}
	tail := decl.Body.List[1:]
	if c.EndsPath(clause) {
		tail = nil
	}
	forward := forwarder(c.Package, fn, param, bound)
	if forward == nil || len(tail) > 1 || len(tail) == 1 && (!syntax.Is[*ast.ReturnStmt](tail[0]) || decl.Type.Results == nil) || len(syntax.JumpsOut(arm)) > 0 || syntax.HasGoto(fn.Cursor) ||
		slices.ContainsFunc(slices.Concat(tail, []ast.Stmt{clause}), func(stmt ast.Stmt) bool { return c.RefersTo(stmt, param) || c.SeesCallers(stmt) }) {
		return "", rewrite.Declinef("the case for %s depends on the rest of %s", c.Text(clause.List[0]), fn.Name())
	}
	for _, name := range c.Info.Scopes[clause].Names() {
		outer := c.Info.Scopes[decl.Type].Lookup(name)
		if outer != nil && outer != param || slices.ContainsFunc(tail, func(stmt ast.Stmt) bool { return syntax.Mentions([]byte(c.Text(stmt)), name) }) {
			return "", rewrite.Declinef("the case gives %s another meaning", name)
		}
	}
	for _, inner := range syntax.Nodes[*ast.CallExpr](arm) {
		twin := c.DeclarationOf(inner)
		if twin != nil && len(tail) == 0 && takesCase(c.Package, twin, fn, param, bound) &&
			slices.Equal(strings.Fields(c.Text(syntax.Span{From: clause.Body[0].Pos(), To: clause.End()})), strings.Fields(forward(twin.Decl.Name.Name))) {
			return twin.Decl.Name.Name, nil
		}
	}
	defer c.Visit(arm)()
	c.MovesCodeOutOf(decl)
	body := syntax.Span{From: c.StartWithComment(clause.Body[0]), To: c.EndWithComment(clause)}
	lines := []string{c.Text(body)}
	if len(tail) > 0 {
		lines = append(lines, c.Text(syntax.Span{From: c.StartWithComment(tail[0]), To: c.EndWithComment(tail[0])}))
	}
	if strings.Contains(c.Text(decl), "NAME") {
		return "", rewrite.ErrNoMatch // helper would take it for the twin's name
	}
	name := c.Helper("NAME is "+decl.Name.Name+" for callers that know the type, and so need no interface.",
		c.File.Between(decl.Pos(), decl.Name.Pos())+"NAME"+c.File.Between(decl.Name.End(), field.Pos())+
			bound.Name()+" "+c.Text(clause.List[0])+c.File.Between(field.End(), decl.Body.Pos())+"{\n"+strings.Join(lines, "\n")+"\n}",
		rewrite.Camel(decl.Name.Name, rewrite.TypeWord(bound.Type())))
	c.Replace(body, forward(name))
	return name, nil
}

// forwarder returns a function that spells how a case of fn hands its work to a
// twin, or nil if some parameter has no name.
func forwarder(p facts.Package, fn *source.Func, param, bound *types.Var) func(twin string) string {
	receiver, args, ok := p.Forwarding(fn.Decl)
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
func takesCase(p facts.Package, twin, fn *source.Func, param, bound *types.Var) bool {
	a, b := twin.Signature(), fn.Signature()
	if facts.IsGeneric(twin) || a.Params().Len() != b.Params().Len() || a.Variadic() != b.Variadic() || !types.Identical(a.Results(), b.Results()) ||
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
