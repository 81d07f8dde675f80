package facts

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
)

// An Owner is a struct, such as a parser, that a function is given and that is changed
// without a lock wherever the function runs. That is evidence, and no proof, that one
// goroutine uses it at a time.
type Owner struct {
	// Var is the parameter. It points to a Type, or is an interface that only *Type
	// implements in its package.
	Var  *types.Var
	Type *types.Named
	Decl syntax.Cursor // the TypeSpec
}

// Struct returns the owner's syntax.
func (o Owner) Struct() *ast.StructType { return o.Decl.Node().(*ast.TypeSpec).Type.(*ast.StructType) }

// Name returns that of the owner's type.
func (o Owner) Name() string { return o.Type.Obj().Name() }

// OwnerAt returns the first owner that the code at c can name, and that may gain a
// private field. Without one, the error is the reason against the first candidate, if any.
func (p Package) OwnerAt(c syntax.Cursor, accept func(Owner) bool) (o Owner, ok bool, err error) {
	fn := p.FileOf(c.Node().Pos()).FuncAround(c)
	if !p.RunsWithin(c) {
		return o, false, nil
	}
	for _, v := range source.Parameters(fn.Signature()) {
		o, ok := p.asOwner(v)
		if !ok || p.Lookup(v.Name(), c.Node().Pos()) != v || p.Reassigned(v) || !accept(o) || !p.isExclusive(fn, o, map[*types.Var]bool{}) {
			continue
		}
		why := p.mayGainField(o)
		if why == nil {
			return o, true, nil
		} else if err == nil {
			err = why
		}
	}
	return o, false, err
}

// RunsWithin reports whether the code at c runs only during a call of its declared function,
// on that goroutine. A function literal does if it goes to a function that only calls it.
func (p Package) RunsWithin(c syntax.Cursor) bool {
	for literal := range c.Enclosing((*ast.FuncLit)(nil)) {
		call, isArgument := literal.Parent().Node().(*ast.CallExpr)
		if !isArgument || syntax.RunsLater(literal.Parent()) || p.DeclarationOf(call) == nil || p.DeclarationOf(call).Signature().Variadic() {
			return false
		}
		param := p.DeclarationOf(call).Signature().Params().At(literal.ParentEdgeIndex())
		if slices.ContainsFunc(p.Uses(param), func(use syntax.Cursor) bool {
			return use.ParentEdgeKind() != edge.CallExpr_Fun || syntax.RunsLater(use.Parent()) || p.Captured(use, param)
		}) {
			return false
		}
	}
	return true
}

func (p Package) asOwner(v *types.Var) (Owner, bool) {
	named, ok := types.Unalias(syntax.Pointee(v.Type())).(*types.Named)
	if !ok || named.Obj().Pkg() != p.Pkg.Types {
		return Owner{}, false
	}
	if iface, isInterface := v.Type().Underlying().(*types.Interface); isInterface {
		named = p.soleImplementer(iface)
	} else if !syntax.Is[*types.Pointer](types.Unalias(v.Type())) {
		return Owner{}, false
	}
	if named == nil || named.TypeParams().Len() > 0 || stdlib.Synchronizes(named) {
		return Owner{}, false
	}
	decl := p.Definition(named.Obj()).Parent()
	return Owner{v, named, decl}, syntax.Is[*ast.StructType](decl.Node().(*ast.TypeSpec).Type) && !Constrained(p.FileOf(decl.Node().Pos()))
}

func (p Package) soleImplementer(iface *types.Interface) (only *types.Named) {
	scope := p.Pkg.Types.Scope()
	for _, name := range scope.Names() {
		obj, isType := scope.Lookup(name).(*types.TypeName)
		if !isType || p.FileOf(obj.Pos()).IsTest() {
			continue
		}
		if named, ok := obj.Type().(*types.Named); ok && named.TypeParams().Len() == 0 && types.Implements(types.NewPointer(named), iface) {
			if only != nil {
				return nil
			}
			only = named
		}
	}
	return only
}

// isExclusive reports whether a function changes its owner, or is only called by
// functions that change theirs or have just made it.
func (p Package) isExclusive(fn *source.Func, o Owner, seen map[*types.Var]bool) bool {
	if seen[o.Var] {
		return true
	}
	seen[o.Var] = true
	if types.IsInterface(o.Var.Type()) {
		return slices.ContainsFunc(slices.Collect(o.Type.Methods()), func(m *types.Func) bool { return p.Mutates(m.Signature().Recv()) })
	}
	if p.Mutates(o.Var) {
		return true
	}
	calls, err := p.CallsOf(fn)
	calls = slices.DeleteFunc(calls, func(call syntax.Cursor) bool { return p.FileOf(call.Node().Pos()).IsTest() })
	return err == nil && len(calls) > 0 && !slices.ContainsFunc(calls, func(call syntax.Cursor) bool {
		file, arg := p.FileOf(call.Node().Pos()), p.ArgumentFor(call, fn, o.Var)
		if p.IsNewHere(arg) {
			return false
		}
		v := p.Local(arg)
		return v == nil || v.Kind() == types.LocalVar || file.FuncAround(call) == nil || !p.RunsWithin(call) ||
			!p.isExclusive(file.FuncAround(call), Owner{v, o.Type, o.Decl}, seen)
	})
}

// ArgumentFor returns what a call of fn passes for its receiver or a parameter.
func (p Package) ArgumentFor(call syntax.Cursor, fn *source.Func, param *types.Var) ast.Expr {
	n := call.Node().(*ast.CallExpr)
	args := n.Args
	if sel, ok := ast.Unparen(n.Fun).(*ast.SelectorExpr); ok && fn.Decl.Recv != nil && !p.Info.Types[sel.X].IsType() {
		if args = append([]ast.Expr{sel.X}, args...); len(p.Info.Selections[sel].Index()) > 1 {
			args[0] = sel // an embedded field
		}
	}
	return args[min(slices.Index(source.Parameters(fn.Signature()), param), len(args)-1)]
}

// IsNewHere reports whether e is a local variable, or its address, whose struct
// the function declares, or gets from a literal or a constructor.
func (p Package) IsNewHere(e ast.Expr) bool {
	v := p.Local(syntax.Sliced(e))
	if v == nil || v.Kind() != types.LocalVar {
		return false
	}
	init := p.Initializer(v)
	return syntax.Is[*types.Struct](v.Type().Underlying()) || init != nil && !p.Reassigned(v) && p.NewPointers(init) != nil
}

// NewPointers returns the places where the value of e is allocated, if it is always
// a new pointer that nothing else holds: &T{}, new(T), or a constructor's result.
func (p Package) NewPointers(e ast.Expr) []ast.Node {
	e = ast.Unparen(e)
	if p.MakesPointer(e) {
		return []ast.Node{e}
	}
	if v := p.Local(syntax.Sliced(e)); v != nil && v.Kind() == types.LocalVar {
		if syntax.Sliced(e) != e && !slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool { return p.AliasingAt(use, v, false).Leaked != nil }) {
			return []ast.Node{p.Definition(v).Node()}
		}
		if init := p.Initializer(v); syntax.Sliced(e) == e && init != nil && !p.Reassigned(v) && p.AliasingOf(p.Definition(v)).Leaked == nil {
			return p.NewPointers(init)
		}
		return nil
	}
	call, ok := e.(*ast.CallExpr)
	if !ok || p.depth == maxCallDepth || !syntax.Is[*types.Pointer](p.Under(e)) {
		return nil
	}
	fn := p.sourceOf(call)
	if fn == nil || syntax.Defers(fn.Cursor) {
		return nil
	}
	callee := p.in(fn.File.Pkg)
	callee.depth = p.depth + 1
	var all []ast.Node
	for at, ret := range syntax.Nodes[*ast.ReturnStmt](fn.Cursor) {
		if syntax.FuncOf(at) != fn.Cursor {
			continue
		}
		if len(ret.Results) != 1 || callee.NewPointers(ret.Results[0]) == nil {
			return nil
		}
		all = append(all, callee.NewPointers(ret.Results[0])...)
	}
	return all
}

// Mutates reports whether code may store into what a parameter points to, or into
// what that leads to, by itself or in the functions that it calls.
func (p Package) Mutates(v *types.Var) bool { return p.mutates(v, map[*types.Var]bool{}) }

func (p Package) mutates(v *types.Var, seen map[*types.Var]bool) bool {
	if seen[v] || v.Name() == "" || v.Name() == "_" || !syntax.Is[*types.Pointer](v.Type().Underlying()) || stdlib.Synchronizes(syntax.Pointee(v.Type())) {
		return false
	}
	seen[v] = true
	return slices.ContainsFunc(p.Uses(v), func(use syntax.Cursor) bool {
		path := use
		for p.SelectsField(path) || path.ParentEdgeKind() == edge.IndexExpr_X {
			path = path.Parent()
		}
		if p.Captured(use, v) {
			return false
		}
		if path != use && p.AccessAt(path) == Assigned {
			return true
		}
		call, index := syntax.AroundSliced(path).Parent(), 0
		if path.ParentEdgeKind() == edge.SelectorExpr_X && call.ParentEdgeKind() == edge.CallExpr_Fun {
			call = call.Parent()
		} else if kind, i := syntax.AroundSliced(path).ParentEdge(); kind == edge.CallExpr_Args {
			index = i + 1
		} else {
			return false
		}
		if t := syntax.Pointee(p.Info.TypeOf(syntax.ExprAt(path))); index == 0 && stdlib.IsStream(t) {
			return true
		}
		fn := p.sourceOf(call.Node().(*ast.CallExpr))
		if fn == nil || syntax.RunsLater(call) {
			return false
		}
		if fn.Decl.Recv == nil {
			index--
		}
		params := source.Parameters(fn.Signature())
		return 0 <= index && index < len(params) && p.in(fn.File.Pkg).mutates(params[index], seen)
	})
}

// mayGainField says why an owner cannot hold state of one value and one goroutine.
func (p Package) mayGainField(o Owner) error {
	fields := slices.Collect(o.Type.Underlying().(*types.Struct).Fields())
	if o.Type.Obj().Exported() && (types.Comparable(o.Type) || !slices.ContainsFunc(fields, func(f *types.Var) bool { return !f.Exported() })) {
		return fmt.Errorf("a new field could break code that compares or spells out %s", o.Name())
	}
	if p.HasMethodsOutsideBuild(o.Type.Obj()) {
		return fmt.Errorf("%s differs between builds", o.Name())
	}
	for _, f := range p.Pkg.Files() {
		for c := range f.Cursor.Preorder() {
			e, _ := c.Node().(ast.Expr)
			tv := p.Info.Types[e]
			if f.IsTest() || !tv.IsValue() {
				continue
			}
			if holds(syntax.Pointee(tv.Type), o.Type) && slices.ContainsFunc(slices.Collect(c.Enclosing()), func(c syntax.Cursor) bool { return syntax.Is[*ast.GoStmt](c.Node()) }) {
				return fmt.Errorf("the %s goes to another goroutine on line %d of %s", o.Name(), f.Line(e.Pos()), f.Name)
			}
			if v := p.Local(e); v != nil && v.Kind() != types.LocalVar && syntax.Pointee(v.Type()) == o.Type && syntax.Is[*ast.BinaryExpr](syntax.Outer(c).Parent().Node()) {
				return fmt.Errorf("the %s may be nil, going by line %d of %s", o.Name(), f.Line(e.Pos()), f.Name)
			}
			if holds(tv.Type, o.Type) && p.copies(c) {
				return fmt.Errorf("the %s is copied on line %d of %s", o.Name(), f.Line(e.Pos()), f.Name)
			}
		}
	}
	return nil
}

// holds reports whether a t is a part, or has one by value.
func holds(t, part types.Type) bool {
	switch under := t.Underlying().(type) {
	case *types.Array:
		return holds(under.Elem(), part)
	case *types.Struct:
		return under == part.Underlying() || slices.ContainsFunc(slices.Collect(under.Fields()), func(f *types.Var) bool { return holds(f.Type(), part) })
	}
	return false
}

// copies reports whether the struct at c is one that may have been used, and is read whole.
func (p Package) copies(c syntax.Cursor) bool {
	if syntax.Is[*ast.CompositeLit](c.Node()) || syntax.Is[*ast.CallExpr](c.Node()) {
		return false
	}
	switch c = syntax.Outer(c); c.ParentEdgeKind() {
	case edge.SelectorExpr_X, edge.AssignStmt_Lhs, edge.IndexExpr_X:
		return false
	}
	address, ok := c.Parent().Node().(*ast.UnaryExpr)
	return !ok || address.Op != token.AND
}
