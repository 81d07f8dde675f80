package advice

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"go/version"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/explain/operation"
)

func opKind(d *diagnosis) operation.Kind {
	if d.Op == nil {
		return 0
	}
	return d.Op.Kind
}

// allows reports whether the site's file may use what a Go release added.
func allows(d *diagnosis, release string) bool {
	v := d.At.Info().FileVersions[d.At.File.AST]
	return v == "" || version.Compare(version.Lang(v), release) >= 0
}

func inPackage(fn *types.Func, paths ...string) bool {
	return fn != nil && fn.Pkg() != nil && slices.Contains(paths, fn.Pkg().Path())
}

// isDeclared reports whether a call of fn runs a body in the user's code.
func isDeclared(d *diagnosis, fn *types.Func) bool {
	return fn != nil && d.IsUsers(fn) && (fn.Signature().Recv() == nil || !types.IsInterface(fn.Signature().Recv().Type()))
}

// fullName returns that of the function which a call names, or "".
func fullName(call source.Syntax) string {
	if fn := explain.Callee(call); fn != nil {
		return fn.Origin().FullName()
	}
	return ""
}

// builtin returns the name of the built-in function that s calls, or "".
func builtin(s source.Syntax) string {
	if !s.Exists() || !syntax.Is[*ast.CallExpr](s.Node()) {
		return ""
	}
	return source.Builtin(s.Info(), s.Node().(*ast.CallExpr))
}

func arguments(call source.Syntax) (args []source.Syntax) {
	for _, arg := range call.Node().(*ast.CallExpr).Args {
		args = append(args, call.Find(arg))
	}
	return args
}

func argument(call source.Syntax, i int) source.Syntax {
	if args := arguments(call); i < len(args) {
		return args[i]
	}
	return source.Syntax{}
}

// receiver returns the x of a call x.M(), or nothing.
func receiver(call source.Syntax) source.Syntax {
	if sel, ok := ast.Unparen(call.Node().(*ast.CallExpr).Fun).(*ast.SelectorExpr); ok && call.Info().Selections[sel] != nil {
		return call.Find(sel.X)
	}
	return source.Syntax{}
}

// receivingCall returns the call that a value is an argument of, or nothing.
func receivingCall(value source.Syntax) source.Syntax {
	if outer := value.Outer(); outer.Edge() == edge.CallExpr_Args {
		return outer.Up()
	}
	return source.Syntax{}
}

// methodCalled returns the M of a use x.M, or "".
func methodCalled(use source.Syntax) string {
	if sel, ok := use.Outer().Parent().Node().(*ast.SelectorExpr); ok {
		return sel.Sel.Name
	}
	return ""
}

func isConstant(s source.Syntax) bool {
	e, _ := s.Node().(ast.Expr)
	return s.Info().Types[e].Value != nil
}

func constantText(s source.Syntax) string {
	return constant.StringVal(s.Info().Types[s.Node().(ast.Expr)].Value)
}

func every[E any](all []E, test func(E) bool) bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(e E) bool { return !test(e) })
}

// hasConstantArgs reports whether s calls a function with constants only.
func hasConstantArgs(s source.Syntax) bool {
	fn := explain.Callee(s)
	return fn != nil && fn.Signature().Recv() == nil && every(arguments(s), isConstant)
}

// constantLiteral reports whether s is a composite literal, perhaps behind &, with
// elements that are all constants or such literals.
func constantLiteral(s source.Syntax) bool {
	e, _ := s.Node().(ast.Expr)
	if address, ok := e.(*ast.UnaryExpr); ok {
		e = address.X
	}
	constant := func(e ast.Expr) bool {
		return isConstant(s.Find(e)) || constantLiteral(s.Find(e)) && !syntax.HasReferences(s.Info().TypeOf(e))
	}
	lit, ok := e.(*ast.CompositeLit)
	return ok && every(lit.Elts, func(element ast.Expr) bool {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			return (!source.Is[*types.Map](s.Type()) || constant(pair.Key)) && constant(pair.Value)
		}
		return constant(element)
	})
}

// variableOf returns the name of the local variable that s declares or is assigned to, or nothing.
func variableOf(s source.Syntax) source.Syntax {
	if !syntax.Is[*ast.Ident](s.Node()) {
		to, ok := syntax.AssignedTo(s.Cursor)
		if !ok {
			return source.Syntax{}
		}
		s = s.Outer().Up().Find(to)
	}
	if v := explain.Variable(s); v == nil || v.IsField() || v.Kind() == types.PackageVar {
		return source.Syntax{}
	}
	return s
}

// initialValue returns what the variable that s names is declared with, or nothing.
func initialValue(s source.Syntax) source.Syntax {
	if v := explain.Variable(s); v != nil {
		if name := s.File.Pkg.SyntaxAt(v.Pos()); name.Exists() {
			return name.InitialValue()
		}
	}
	return source.Syntax{}
}

func allUses(d *diagnosis, value source.Syntax, test func(use source.Syntax) bool) bool {
	return every(d.Uses(value), test)
}

// isAssigned reports whether a use, or a part of what it refers to, is given a value or has its address taken.
func isAssigned(use source.Syntax) bool {
	for use.Edge() == edge.SelectorExpr_X || use.Edge() == edge.IndexExpr_X || use.Edge() == edge.StarExpr_X || use.Edge() == edge.ParenExpr_X {
		use = use.Up()
	}
	address, _ := use.Parent().Node().(*ast.UnaryExpr)
	return use.Edge() == edge.AssignStmt_Lhs || use.Edge() == edge.IncDecStmt_X || address != nil && address.Op == token.AND
}

// isChanged reports whether the function that makes a value is seen to change it.
func isChanged(d *diagnosis, value source.Syntax) bool {
	return slices.ContainsFunc(d.Uses(value), func(use source.Syntax) bool {
		if use.Edge() == edge.SliceExpr_X {
			use = use.Up()
		}
		call := receivingCall(use)
		fills := use.ParentEdgeIndex() == 0 && slices.Contains([]string{"append", "copy", "delete", "clear"}, builtin(call))
		fn := explain.Callee(call)
		return isAssigned(use) || fills || inPackage(fn, "sort", "slices", "maps") || fn != nil && changers.MatchString(fn.Name())
	})
}

var changers = regexp.MustCompile(`^(Read|Put|Append|Decode|Unmarshal|Sort|Shuffle)`)

// isCompared reports whether a use is an operand of == or !=.
func isCompared(use source.Syntax) bool {
	e, ok := use.Outer().Parent().Node().(*ast.BinaryExpr)
	return ok && (e.Op == token.EQL || e.Op == token.NEQ)
}

// isLookedAt reports whether a string is only compared or looked up, for which
// the compiler converts bytes without a copy.
func isLookedAt(use source.Syntax) bool {
	use = use.Outer()
	return isCompared(use) || use.Edge() == edge.SwitchStmt_Tag || use.Edge() == edge.IndexExpr_Index && !isAssigned(use.Up())
}

// conditionsOf returns those of the if statements that decide whether s runs: the
// ones around it, and earlier ones that leave the function or the round.
func conditionsOf(s source.Syntax) (conditions []source.Syntax) {
	fn := s.Declaration()
	for c := range fn.Preorder((*ast.IfStmt)(nil)) {
		stmt := c.Node().(*ast.IfStmt)
		around := stmt.Cond.End() <= s.Node().Pos() && s.Node().Pos() < stmt.End()
		leaves := stmt.End() <= s.Node().Pos() && fn.With(c).Up().Holds(s.Node().Pos()) && len(stmt.Body.List) > 0 &&
			(syntax.Is[*ast.ReturnStmt](stmt.Body.List[len(stmt.Body.List)-1]) || syntax.Is[*ast.BranchStmt](stmt.Body.List[len(stmt.Body.List)-1]))
		if around || leaves {
			conditions = append(conditions, fn.Find(stmt.Cond))
		}
	}
	return conditions
}

// mentions reports whether s has a name in it that matches.
func mentions(s source.Syntax, names *regexp.Regexp) bool {
	for c := range s.Preorder((*ast.Ident)(nil)) {
		if names.MatchString(c.Node().(*ast.Ident).Name) {
			return true
		}
	}
	return false
}
