package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"
)

var stopBoxing = &Rule{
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
call that could look at the stack.`,
	forms:     []form{boxConstant, callTypedCase},
	unescapes: true,
}

// boxedAs returns the interface type that the expression at c is converted to, or nil.
func (u unit) boxedAs(c cursor) types.Type {
	var to types.Type
	kind, i := c.ParentEdge()
	switch parent := c.Parent().Node().(type) {
	case *ast.CallExpr:
		sig, isCall := u.under(parent.Fun).(*types.Signature)
		callee, isFunc := typeutil.Callee(u.info, parent).(*types.Func)
		switch {
		case kind != edge.CallExpr_Args || parent.Ellipsis.IsValid() || isFunc && callee.Origin().Signature().TypeParams().Len() > 0:
		case !isCall:
			to = u.info.TypeOf(parent)
		case sig.Variadic() && i >= sig.Params().Len()-1:
			to = sig.Params().At(sig.Params().Len() - 1).Type().Underlying().(*types.Slice).Elem()
		default:
			to = sig.Params().At(i).Type()
		}
	case *ast.ReturnStmt:
		if decl, ok := funcOf(c).Node().(*ast.FuncDecl); ok {
			to = u.info.Defs[decl.Name].Type().(*types.Signature).Results().At(i).Type()
		}
	case *ast.KeyValueExpr:
		to = u.elementType(c.Parent().Parent().Node().(*ast.CompositeLit))
		if field, ok := parent.Key.(*ast.Ident); ok && is[*types.Struct](u.under(c.Parent().Parent().Node().(ast.Expr))) {
			to = u.info.TypeOf(field)
		}
		if kind != edge.KeyValueExpr_Value {
			to = nil
		}
	case *ast.CompositeLit:
		if to = u.elementType(parent); is[*types.Struct](u.under(parent)) {
			to = u.under(parent).(*types.Struct).Field(i).Type()
		}
	default:
		if lhs, ok := assignedTo(c); ok {
			to = u.info.TypeOf(lhs)
		}
	}
	if to == nil || !isNamedInterface(to) || types.IsInterface(u.info.TypeOf(c.Node().(ast.Expr))) {
		return nil
	}
	return to
}

func (u unit) elementType(literal *ast.CompositeLit) types.Type {
	if container, ok := u.under(literal).(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return nil
}

// boxConstant handles a package variable that never changes. As a constant of the
// same type it has the same value, and canBeConstant rules out the uses in which
// the compiler treats a constant differently.
func boxConstant(c *change) error {
	id, ok := c.at.Node().(*ast.Ident)
	if !ok || c.variable(id) == nil || !isGlobal(c.variable(id)) || c.boxedAs(c.at) == nil {
		return ErrNoMatch
	}
	v := c.variable(id)
	if v.Pkg() != c.pkg.Types || c.onlyValue(v) == nil || constrained(c.fileOf(v.Pos())) {
		return declinef("%s may be assigned", v.Name())
	}
	spec := c.definition(v).Parent()
	if !c.canBeConstant(spec.Node().(*ast.ValueSpec)) {
		return declinef("%s would not mean the same as a constant", v.Name())
	}
	c.makeConstant(spec)
	return nil
}

// wouldFold reports whether a use would become part of a constant expression
// with other rules: exact floats, untyped shifts, or overflow as an error, perhaps
// only on 32-bit systems. Other package variables may become constants too. A
// constant that reaches make would put a slice, however large, on the stack.
func (u unit) wouldFold(use cursor) bool {
	use = outer(use)
	switch role(use) {
	case edge.CallExpr_Args, edge.AssignStmt_Rhs, edge.ValueSpec_Values, edge.ReturnStmt_Results:
		if isBasic(u.under(exprAt(use)), types.IsInteger) && u.boxedAs(use) == nil {
			return true // the compiler follows it through variables and inlined calls
		}
	}
	constant := func(e ast.Expr) bool {
		return u.info.Types[e].Value != nil || u.variable(e) != nil && isGlobal(u.variable(e))
	}
	switch parent := use.Parent().Node().(type) {
	case *ast.BinaryExpr:
		compares := parent.Op.Precedence() == token.EQL.Precedence()
		return constant(parent.X) && constant(parent.Y) && !compares
	case *ast.UnaryExpr:
		return true
	case *ast.CallExpr:
		_, converts := u.conversion(parent)
		return converts && isBasic(u.under(parent), types.IsNumeric) || slices.Contains([]string{"min", "max", "complex", "real", "imag"}, u.callee(parent)) && !slices.ContainsFunc(parent.Args, func(e ast.Expr) bool { return !constant(e) })
	}
	return false
}

// canBeConstant reports whether a spec declares one variable, which would mean
// the same as a constant.
func (c *change) canBeConstant(spec *ast.ValueSpec) bool {
	v, _ := c.info.Defs[spec.Names[0]].(*types.Var)
	if v == nil || len(spec.Names) > 1 || c.onlyValue(v) == nil {
		return false
	}
	return c.constantOf(c.onlyValue(v)) != nil && is[*types.Basic](v.Type().Underlying()) &&
		!types.Identical(v.Type(), types.Typ[types.String]) && !slices.ContainsFunc(c.uses(v), c.wouldFold)
}

// missingType returns what must follow a variable's name for it to keep its type
// as a constant.
func (c *change) missingType(spec *ast.ValueSpec) string {
	init := spec.Values[0]
	if checked, err := types.Eval(c.pkg.Fset, c.pkg.Types, init.Pos(), c.text(init)); spec.Type == nil && (err != nil || isBasic(checked.Type, types.IsUntyped)) {
		return " " + c.info.Defs[spec.Names[0]].Type().String()
	}
	return ""
}

// makeConstant turns a variable's spec, or its whole block, into constants.
func (c *change) makeConstant(at cursor) {
	spec, decl := at.Node().(*ast.ValueSpec), at.Parent().Node().(*ast.GenDecl)
	name := spec.Names[0].Name
	c.describef("make %s a constant", name)
	if !slices.ContainsFunc(decl.Specs, func(other ast.Spec) bool { return !c.canBeConstant(other.(*ast.ValueSpec)) }) {
		c.replaceRange(decl.TokPos, decl.TokPos+token.Pos(len("var")), "const")
		for _, other := range decl.Specs {
			c.insert(other.(*ast.ValueSpec).Names[0].End(), c.missingType(other.(*ast.ValueSpec)))
		}
		if len(decl.Specs) > 1 {
			c.describef("make constants of %s and the rest of its block", name)
		}
		return
	}
	whole := span{spec.Pos(), spec.End()}
	if spec.Doc != nil {
		whole.start = spec.Doc.Pos()
	}
	if spec.Comment != nil {
		whole.end = spec.Comment.End()
	}
	c.remove(whole)
	f := c.fileOf(spec.Pos())
	c.declareBelow(decl, "", f.Between(whole.start, spec.Pos())+"const "+name+c.missingType(spec)+f.Between(spec.Names[0].End(), whole.end))
}

// A span is a stretch of source that is not one node.
type span struct{ start, end token.Pos }

func (s span) Pos() token.Pos { return s.start }
func (s span) End() token.Pos { return s.end }
