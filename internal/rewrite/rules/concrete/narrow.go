package concrete

import (
	"cmp"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/unheap/unheap/internal/code/facts"
	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/code/stdlib"
	"github.com/unheap/unheap/internal/code/syntax"
	"github.com/unheap/unheap/internal/rewrite"
)

// narrowed holds the interface variables that get a concrete type.
type narrowed map[*types.Var]types.Type

func (n narrowed) typeOf(p facts.Package, e ast.Expr) types.Type {
	if t := n[p.Local(e)]; t != nil {
		return t
	}
	if p.TypeVaries(e) {
		return types.Universe.Lookup("any").Type() // it is no better known than an interface's
	}
	return p.Info.TypeOf(e)
}

func (n narrowed) variables() []*types.Var {
	return slices.SortedFunc(maps.Keys(n), func(a, b *types.Var) int { return cmp.Compare(a.Pos(), b.Pos()) })
}

// narrow gives a concrete type to the interface variables that take part in
// some calls and only ever hold that type. The error is about one that does not.
//
// That is safe because every value that reaches the variable is known, and every
// use either calls a method, which the interface would have found, or puts the
// pointer into an interface again. Only package io's interfaces are narrowed, to a
// stream in memory: any other is likely to be there by design, as http.Handler is.
func narrow(c *rewrite.Change, calls []syntax.Cursor) (narrowed, error) {
	known := narrowed{}
	var reason error
	for _, v := range interfacesAt(c, calls) {
		if err := narrowFrom(c, v, known); reason == nil && !errors.Is(err, rewrite.ErrNoMatch) {
			reason = err
		}
	}
	// What a narrowed variable is passed to may now get one type only.
	for queue := known.variables(); len(queue) > 0; queue = queue[1:] {
		for _, use := range c.Uses(queue[0]) {
			if next := c.ParameterFor(syntax.Outer(use)); next != nil && known[next] == nil && narrowFrom(c, next, known) == nil {
				queue = append(queue, next)
			}
		}
	}
	retype(c, known)
	return known, reason
}

// interfacesAt returns the interface variables that get the site's value, or
// whose methods may get it.
func interfacesAt(c *rewrite.Change, calls []syntax.Cursor) []*types.Var {
	var found []*types.Var
	add := func(v *types.Var) {
		if v != nil && source.IsInterface(v.Type()) && !slices.Contains(found, v) {
			found = append(found, v)
		}
	}
	carriers := append(c.Blamed(), c.At)
	for _, v := range c.BlamedVariables() {
		carriers = append(carriers, c.Uses(v)...)
	}
	for _, carrier := range carriers {
		add(c.ParameterFor(syntax.AroundSliced(carrier)))
	}
	for _, at := range calls {
		call := at.Node().(*ast.CallExpr)
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && at != c.At {
			add(c.Local(method.X))
		}
		if directCalls[c.Callee(call)] != nil {
			add(c.Local(call.Args[0]))
		}
	}
	add(c.SiteVariable())
	return found
}

// narrowFrom adds v to known, with the interface variables that it is given.
func narrowFrom(c *rewrite.Change, v *types.Var, known narrowed) error {
	var only types.Type
	group := []*types.Var{v}
	for i := 0; i < len(group); i++ {
		if named, ok := types.Unalias(group[i].Type()).(*types.Named); !ok || named.Obj().Pkg() == nil || named.Obj().Pkg().Path() != "io" {
			return rewrite.ErrNoMatch
		}
		values, err := valuesOf(c, group[i])
		if err = cmp.Or(err, needsInterface(c, group[i])); err != nil {
			return err
		}
		for _, value := range values {
			switch t, from := known.typeOf(c.Package, value), c.Local(value); {
			case from != nil && source.IsInterface(t):
				if !slices.Contains(group, from) {
					group = append(group, from)
				}
			case types.IsInterface(t) || c.Info.Types[value].IsNil() || syntax.Is[*types.Tuple](t):
				return rewrite.Declinef("%s is given %s, whose type is not known", group[i].Name(), c.Brief(value))
			case only != nil && !types.Identical(only, types.Default(t)):
				return rewrite.Declinef("%s is given more than one type", group[i].Name())
			default:
				only = types.Default(t)
			}
		}
	}
	if only == nil {
		return rewrite.Declinef("nothing is passed as %s", v.Name())
	}
	if !stdlib.InMemory(only) {
		return rewrite.Declinef("%s is not given a stream in memory", v.Name())
	}
	for _, v := range group {
		known[v] = only
	}
	return nil
}

// valuesOf returns the expressions that a parameter or variable starts with.
func valuesOf(c *rewrite.Change, v *types.Var) ([]ast.Expr, error) {
	def := c.Definition(v)
	if err := rewrite.Editable(c.FileOf(v.Pos())); err != nil {
		return nil, rewrite.Declinef("%s is declared in a file that is never changed", v.Name())
	}
	if spec, ok := def.Parent().Node().(*ast.ValueSpec); ok && len(spec.Names) == 1 && len(spec.Values) == 1 && spec.Type != nil {
		return spec.Values, nil
	}
	fn := c.FileOf(v.Pos()).FuncAround(def)
	i := slices.Index(slices.Collect(fn.Signature().Params().Variables()), v)
	if i < 0 || v.Name() == "" {
		return nil, rewrite.ErrNoMatch
	}
	calls, err := c.CallsOf(fn)
	if err != nil {
		return nil, rewrite.Declinef("%s must stay an interface, since %v", v.Name(), err)
	}
	var values []ast.Expr
	for _, call := range calls {
		args := call.Node().(*ast.CallExpr).Args
		values = append(values, args[min(i, len(args)-1)])
	}
	return values, nil
}

// needsInterface says which use of v would mean something else on a concrete type.
func needsInterface(c *rewrite.Change, v *types.Var) error {
	for _, use := range c.Uses(v) {
		use = syntax.Outer(use)
		ok := false
		switch parent := use.Parent().Node(); use.ParentEdgeKind() {
		case edge.SelectorExpr_X, edge.ReturnStmt_Results, edge.KeyValueExpr_Value, edge.CompositeLit_Elts, edge.SendStmt_Value:
			ok = true
		case edge.AssignStmt_Rhs:
			ok = parent.(*ast.AssignStmt).Tok == token.ASSIGN
		case edge.CallExpr_Args:
			// A generic function would infer another type.
			callee, isFunc := typeutil.Callee(c.Info, parent.(*ast.CallExpr)).(*types.Func)
			ok = !isFunc || callee.Origin().Signature().TypeParams().Len() == 0
			ok = ok && c.Callee(parent) != "new"
		}
		if !ok {
			return rewrite.Declinef("%s needs %s to be an interface", c.Brief(use.Parent().Node()), v.Name())
		}
	}
	return nil
}

func retype(c *rewrite.Change, known narrowed) {
	done := map[ast.Node]bool{}
	for _, v := range known.variables() {
		def := c.Definition(v)
		if done[def.Parent().Node()] {
			continue
		}
		done[def.Parent().Node()] = true
		leave := c.Visit(def)
		switch decl := def.Parent().Node().(type) {
		case *ast.ValueSpec:
			if stmt, ok := c.DeclaringStatement(v); ok {
				c.ReplaceRange(stmt.Node().Pos(), decl.Values[0].Pos(), v.Name()+" := ")
			} else {
				c.Replace(decl.Type, "")
			}
		case *ast.Field:
			c.Replace(decl, fieldText(decl, func(name *ast.Ident) string {
				if t := known[c.Local(name)]; t != nil {
					return streamType(c, t)
				}
				return c.Text(decl.Type)
			}))
		}
		leave()
	}
}

// fieldText spells a group of parameters with the types that typeOf gives.
func fieldText(field *ast.Field, typeOf func(*ast.Ident) string) string {
	var parts []string
	for i, name := range field.Names {
		if i+1 < len(field.Names) && typeOf(field.Names[i+1]) == typeOf(name) {
			parts = append(parts, name.Name)
		} else {
			parts = append(parts, name.Name+" "+typeOf(name))
		}
	}
	return strings.Join(parts, ", ")
}
