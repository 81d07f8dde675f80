package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// variable returns the variable that e names, or nil. Fields do not count.
func (u unit) variable(e ast.Expr) *types.Var {
	if id, ok := ast.Unparen(e).(*ast.Ident); ok {
		if v, ok := u.info.ObjectOf(id).(*types.Var); ok && !v.IsField() {
			return v
		}
	}
	return nil
}

// local returns the parameter, result or local variable that e names, or nil.
func (u unit) local(e ast.Expr) *types.Var {
	if v := u.variable(e); v != nil && !isGlobal(v) {
		return v
	}
	return nil
}

func isGlobal(obj types.Object) bool { return obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() }

// definition returns the name that declares an object of this package.
func (u unit) definition(obj types.Object) cursor {
	c, _ := u.fileOf(obj.Pos()).Cursor.FindByPos(obj.Pos(), obj.Pos()+token.Pos(len(obj.Name())))
	return c
}

// uses returns the mentions of an object after its declaration, in source
// order. For a package-level object, see also mentionedOutsideBuild.
func (u unit) uses(obj types.Object) []cursor {
	return slices.Clone(u.memo.uses.get(obj, func() []cursor { return u.findUses(obj) }))
}

func (u unit) findUses(obj types.Object) []cursor {
	var roots []cursor
	if obj.Parent() != nil && !isGlobal(obj) && obj.Pkg() == u.pkg.Types {
		if fn := u.fileOf(obj.Pos()).FuncAround(u.definition(obj)); fn != nil {
			roots = append(roots, fn.Cursor)
		}
	}
	if roots == nil {
		for _, f := range u.pkg.Files {
			roots = append(roots, f.Cursor)
		}
	}
	var found []cursor
	for _, root := range roots {
		for c, id := range nodes[*ast.Ident](root) {
			if u.info.Uses[id] == obj {
				found = append(found, c)
			}
		}
	}
	return found
}

// refersTo reports whether n mentions obj.
func (u unit) refersTo(n ast.Node, obj types.Object) bool {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok && u.info.Uses[id] == obj {
			return true
		}
	}
	return false
}

// An access is what a mention does with a variable's own storage, as opposed
// to the memory that the variable refers to.
type access int

const (
	loaded    access = iota
	assigned         // it, or a field or array element of it, is given a value
	addressed        // by &, by slicing an array, or by calling a pointer method
)

// accessAt classifies a mention of a variable, or any addressable expression.
func (u unit) accessAt(c cursor) access {
	for {
		c = outer(c)
		e, parent := c.Node().(ast.Expr), c.Parent()
		switch role(c) {
		case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
			return assigned
		case edge.UnaryExpr_X:
			if parent.Node().(*ast.UnaryExpr).Op == token.AND {
				return addressed
			}
		case edge.SliceExpr_X:
			if u.mayBeArray(e) {
				return addressed
			}
		case edge.IndexExpr_X:
			if u.mayBeArray(e) {
				c = parent
				continue
			}
		case edge.SelectorExpr_Sel:
			c = parent
			continue
		case edge.SelectorExpr_X:
			sel := u.info.Selections[parent.Node().(*ast.SelectorExpr)]
			if sel == nil || is[*types.Pointer](u.under(e)) {
				break
			}
			if sel.Kind() == types.FieldVal && !sel.Indirect() {
				c = parent
				continue
			}
			if method, ok := sel.Obj().(*types.Func); ok && is[*types.Pointer](method.Signature().Recv().Type()) {
				return addressed
			}
		}
		return loaded
	}
}

func (u unit) mayBeArray(e ast.Expr) bool {
	return is[*types.Array](u.under(e)) || is[*types.TypeParam](types.Unalias(u.info.TypeOf(e)))
}

// captured reports whether a mention of a local variable is in a function
// literal that the variable is declared outside of.
func (u unit) captured(use cursor, v *types.Var) bool { return !within(v.Pos(), funcOf(use).Node()) }

// volatile reports whether a variable can change other than by the plain
// assignments of its own function: through a pointer, in a closure, or, at
// package level, anywhere.
func (u unit) volatile(v *types.Var) bool {
	return u.memo.volatile.get(v, func() bool { return u.findVolatile(v) })
}

func (u unit) findVolatile(v *types.Var) bool {
	if isGlobal(v) && (v.Exported() || v.Pkg() != u.pkg.Types || u.mentionedOutsideBuild(v.Name()) || u.linknamed(v.Name())) {
		return true
	}
	for _, use := range u.uses(v) {
		if how := u.accessAt(use); how == addressed || how == assigned && (isGlobal(v) || u.captured(use, v)) {
			return true
		}
	}
	return false
}

// assignedIn reports whether v is assigned from start up to end.
func (u unit) assignedIn(v *types.Var, start, end token.Pos) bool {
	for _, use := range u.uses(v) {
		if pos := use.Node().Pos(); start <= pos && pos < end && u.accessAt(use) == assigned {
			return true
		}
	}
	return false
}

// initializer returns the expression that v is declared with, or nil.
func (u unit) initializer(v *types.Var) ast.Expr {
	def := u.definition(v)
	kind, i := def.ParentEdge()
	switch parent := def.Parent().Node().(type) {
	case *ast.AssignStmt:
		if kind == edge.AssignStmt_Lhs && len(parent.Lhs) == len(parent.Rhs) {
			return parent.Rhs[i]
		}
	case *ast.ValueSpec:
		if len(parent.Names) == len(parent.Values) {
			return parent.Values[i]
		}
	}
	return nil
}

// onlyValue returns the initializer of a variable that never changes, or nil.
func (u unit) onlyValue(v *types.Var) ast.Expr {
	if u.volatile(v) || u.assignedIn(v, token.NoPos, token.Pos(u.pkg.Fset.Base())) {
		return nil
	}
	return u.initializer(v)
}
