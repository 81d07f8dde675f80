// Package unbox is a rule of unheap fix: stop copying a value into an interface.
package unbox

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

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
string stays one, since -ldflags=-X may set it.`,
	Forms: []rewrite.Form{boxConstant},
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
