package facts

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/syntax"
)

// Variable returns the variable that e names, or nil. Fields do not count.
func (p Package) Variable(e ast.Expr) *types.Var {
	if id, ok := ast.Unparen(e).(*ast.Ident); ok {
		if v, ok := p.Info.ObjectOf(id).(*types.Var); ok && !v.IsField() {
			return v
		}
	}
	return nil
}

// Local returns the parameter, result or local variable that e names, or nil.
func (p Package) Local(e ast.Expr) *types.Var {
	if v := p.Variable(e); v != nil && !syntax.IsGlobal(v) {
		return v
	}
	return nil
}

// Definition returns the name that declares an object of this package.
func (p Package) Definition(obj types.Object) syntax.Cursor {
	c, _ := p.FileOf(obj.Pos()).Cursor.FindByPos(obj.Pos(), obj.Pos()+token.Pos(len(obj.Name())))
	return c
}

// Uses returns the mentions of an object after its declaration, in source
// order. For a package-level object, see also MentionedOutsideBuild.
func (p Package) Uses(obj types.Object) (found []syntax.Cursor) {
	if obj.Parent() != nil && !syntax.IsGlobal(obj) && obj.Pkg() == p.Pkg.Types {
		if fn := p.FileOf(obj.Pos()).FuncAround(p.Definition(obj)); fn != nil {
			return slices.Clone(p.summaries.uses.In(fn.Cursor, p.Info, obj))
		}
	}
	for _, f := range p.Pkg.Files() {
		found = append(found, p.summaries.uses.In(f.Cursor, p.Info, obj)...)
	}
	return found
}

// RefersTo reports whether n mentions obj.
func (p Package) RefersTo(n ast.Node, obj types.Object) bool {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok && p.Info.Uses[id] == obj {
			return true
		}
	}
	return false
}

// An Access is what a mention does with a variable's own storage, as opposed
// to the memory that the variable refers to.
type Access int

const (
	Loaded    Access = iota
	Assigned         // it, or a field or array element of it, is given a value
	Addressed        // by &, by slicing an array, or by calling a pointer method
)

// AccessAt classifies a mention of a variable, or any addressable expression.
func (p Package) AccessAt(c syntax.Cursor) Access {
	for {
		c = syntax.Outer(c)
		e, parent := c.Node().(ast.Expr), c.Parent()
		switch c.ParentEdgeKind() {
		case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
			return Assigned
		case edge.UnaryExpr_X:
			if parent.Node().(*ast.UnaryExpr).Op == token.AND {
				return Addressed
			}
		case edge.SliceExpr_X:
			if p.mayBeArray(e) {
				return Addressed
			}
		case edge.IndexExpr_X:
			if p.mayBeArray(e) {
				c = parent
				continue
			}
		case edge.SelectorExpr_Sel:
			c = parent
			continue
		case edge.SelectorExpr_X:
			sel := p.Info.Selections[parent.Node().(*ast.SelectorExpr)]
			if sel == nil || syntax.Is[*types.Pointer](p.Under(e)) {
				break
			}
			if sel.Kind() == types.FieldVal && !sel.Indirect() {
				c = parent
				continue
			}
			if method, ok := sel.Obj().(*types.Func); ok && syntax.Is[*types.Pointer](method.Signature().Recv().Type()) {
				return Addressed
			}
		}
		return Loaded
	}
}

func (p Package) mayBeArray(e ast.Expr) bool {
	return syntax.Is[*types.Array](p.Under(e)) || syntax.Is[*types.TypeParam](types.Unalias(p.Info.TypeOf(e)))
}

// Captured reports whether a mention of a local variable is in a function
// literal that the variable is declared outside of.
func (p Package) Captured(use syntax.Cursor, v *types.Var) bool {
	return !syntax.Within(v.Pos(), syntax.FuncOf(use).Node())
}

// Volatile reports whether a variable can change other than by the plain
// assignments of its own function: through a pointer, in a closure, or, at
// package level, anywhere.
func (p Package) Volatile(v *types.Var) bool {
	return p.summaries.volatile.get(v, func() bool { return p.findVolatile(v) })
}

func (p Package) findVolatile(v *types.Var) bool {
	if syntax.IsGlobal(v) && (v.Exported() || v.Pkg() != p.Pkg.Types || p.MentionedOutsideBuild(v.Name()) || p.linknamed(v.Name())) {
		return true
	}
	for _, use := range p.Uses(v) {
		if how := p.AccessAt(use); how == Addressed || how == Assigned && (syntax.IsGlobal(v) || p.Captured(use, v)) {
			return true
		}
	}
	return false
}

// AssignedIn reports whether v is assigned from start up to end.
func (p Package) AssignedIn(v *types.Var, start, end token.Pos) bool {
	for _, use := range p.Uses(v) {
		if pos := use.Node().Pos(); start <= pos && pos < end && p.AccessAt(use) == Assigned {
			return true
		}
	}
	return false
}

// Initializer returns the expression that v is declared with, or nil.
func (p Package) Initializer(v *types.Var) ast.Expr {
	if value, ok := syntax.InitialValue(p.Definition(v)); ok {
		return syntax.ExprAt(value)
	}
	return nil
}

// OnlyValue returns the initializer of a variable that never changes, or nil.
func (p Package) OnlyValue(v *types.Var) ast.Expr {
	if p.Volatile(v) || p.AssignedIn(v, token.NoPos, token.Pos(p.Pkg.Fset.Base())) {
		return nil
	}
	return p.Initializer(v)
}

// Lookup returns what a name means at pos.
func (p Package) Lookup(name string, pos token.Pos) types.Object {
	scope := p.Info.Scopes[p.FileOf(pos).AST]
	if inner := scope.Innermost(pos); inner != nil {
		scope = inner
	}
	_, obj := scope.LookupParent(name, pos)
	return obj
}

// VisibleAt reports whether every name in n would mean the same at pos.
func (p Package) VisibleAt(n ast.Node, pos token.Pos) bool {
	for c, id := range syntax.Nodes[*ast.Ident](p.CursorOf(n)) {
		obj := p.Info.Uses[id]
		if sel, ok := c.Parent().Node().(*ast.SelectorExpr); ok && sel.Sel == id {
			continue
		}
		if obj == nil || obj.Parent() == nil || obj.Pkg() == p.Pkg.Types && syntax.Within(obj.Pos(), n) {
			continue
		}
		if p.Lookup(id.Name, pos) != obj {
			return false
		}
	}
	return true
}

// DeclaresOnly reports whether stmt declares v and nothing else, and
// returns its initial value if it has one.
func (p Package) DeclaresOnly(stmt syntax.Cursor, v *types.Var) (ast.Expr, bool) {
	def, ok := p.DeclaringStatement(v)
	return p.Initializer(v), ok && def == stmt
}

// RootOf splits x or x.f into a local variable and a field of its own.
func (p Package) RootOf(e ast.Expr) (v *types.Var, field string) {
	sel, ok := e.(*ast.SelectorExpr)
	if !ok {
		return p.Local(e), ""
	}
	if s := p.Info.Selections[sel]; s == nil || len(s.Index()) != 1 {
		return nil, ""
	}
	return p.Local(sel.X), sel.Sel.Name
}

// Changes reports whether a statement may assign v, or write to its memory.
func (p Package) Changes(stmt syntax.Cursor, v *types.Var) bool {
	return slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool {
		return stmt.Contains(use) && (p.AccessAt(use) == Assigned || p.AliasingOf(use).Written != nil)
	})
}

// StartsZero reports whether a variable starts with the zero value, and no initializer.
func (p Package) StartsZero(v *types.Var) bool {
	return p.Initializer(v) == nil && (v.Kind() == types.ResultVar || p.StartsFresh(v))
}
