package rewrite

import (
	"cmp"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"
)

// narrowed holds the interface variables that get a concrete type.
type narrowed map[*types.Var]types.Type

func (n narrowed) typeOf(u unit, e ast.Expr) types.Type {
	if t := n[u.local(e)]; t != nil {
		return t
	}
	return u.info.TypeOf(e)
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
func (c *change) narrow(calls []cursor) (narrowed, error) {
	known := narrowed{}
	var reason error
	for _, v := range c.interfacesAt(calls) {
		if err := c.narrowFrom(v, known); reason == nil && !errors.Is(err, ErrNoMatch) {
			reason = err
		}
	}
	// What a narrowed variable is passed to may now get one type only.
	for queue := known.variables(); len(queue) > 0; queue = queue[1:] {
		for _, use := range c.uses(queue[0]) {
			if next := c.parameterFor(outer(use)); next != nil && known[next] == nil && c.narrowFrom(next, known) == nil {
				queue = append(queue, next)
			}
		}
	}
	c.retype(known)
	return known, reason
}

// interfacesAt returns the interface variables that get the site's value, or
// whose methods may get it.
func (c *change) interfacesAt(calls []cursor) []*types.Var {
	var found []*types.Var
	add := func(v *types.Var) {
		if v != nil && isNamedInterface(v.Type()) && !slices.Contains(found, v) {
			found = append(found, v)
		}
	}
	carriers := append(c.hints(), c.at)
	for _, v := range c.suspects() {
		carriers = append(carriers, c.uses(v)...)
	}
	for _, carrier := range carriers {
		add(c.parameterFor(widened(carrier)))
	}
	for _, at := range calls {
		call := at.Node().(*ast.CallExpr)
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && at != c.at {
			add(c.local(method.X))
		}
		if directCalls[c.callee(call)] != nil {
			add(c.local(call.Args[0]))
		}
	}
	add(c.siteVariable())
	return found
}

// parameterFor returns the interface parameter, of a function of this package,
// that the argument at arg is passed as.
func (u unit) parameterFor(arg cursor) *types.Var {
	kind, i := arg.ParentEdge()
	if kind != edge.CallExpr_Args {
		return nil
	}
	fn := u.declarationOf(arg.Parent().Node().(*ast.CallExpr))
	if fn == nil || i >= fn.Signature().Params().Len() || !isNamedInterface(fn.Signature().Params().At(i).Type()) {
		return nil
	}
	return fn.Signature().Params().At(i)
}

// narrowFrom adds v to known, with the interface variables that it is given.
func (c *change) narrowFrom(v *types.Var, known narrowed) error {
	var only types.Type
	group := []*types.Var{v}
	for i := 0; i < len(group); i++ {
		if named, ok := types.Unalias(group[i].Type()).(*types.Named); !ok || named.Obj().Pkg() == nil || named.Obj().Pkg().Path() != "io" {
			return ErrNoMatch
		}
		values, err := c.valuesOf(group[i])
		if err = cmp.Or(err, c.needsInterface(group[i])); err != nil {
			return err
		}
		for _, value := range values {
			switch t, from := known.typeOf(c.unit, value), c.local(value); {
			case from != nil && isNamedInterface(t):
				if !slices.Contains(group, from) {
					group = append(group, from)
				}
			case types.IsInterface(t) || c.info.Types[value].IsNil() || is[*types.Tuple](t):
				return declinef("%s is given %s, whose type is not known", group[i].Name(), c.brief(value))
			case only != nil && !types.Identical(only, types.Default(t)):
				return declinef("%s is given more than one type", group[i].Name())
			default:
				only = types.Default(t)
			}
		}
	}
	if only == nil {
		return declinef("nothing is passed as %s", v.Name())
	}
	if !inMemory(only) {
		return declinef("%s is not given a stream in memory", v.Name())
	}
	for _, v := range group {
		known[v] = only
	}
	return nil
}

// valuesOf returns the expressions that a parameter or variable starts with.
func (c *change) valuesOf(v *types.Var) ([]ast.Expr, error) {
	def := c.definition(v)
	if err := editable(c.fileOf(v.Pos())); err != nil {
		return nil, declinef("%s is declared in a file that is never changed", v.Name())
	}
	if spec, ok := def.Parent().Node().(*ast.ValueSpec); ok && len(spec.Names) == 1 && len(spec.Values) == 1 && spec.Type != nil {
		return spec.Values, nil
	}
	fn := c.fileOf(v.Pos()).FuncAround(def)
	i := slices.Index(slices.Collect(fn.Signature().Params().Variables()), v)
	if i < 0 || v.Name() == "" {
		return nil, ErrNoMatch
	}
	calls, err := c.callsOf(fn)
	if err != nil {
		return nil, declinef("%s must stay an interface, since %v", v.Name(), err)
	}
	var values []ast.Expr
	for _, call := range calls {
		args := call.Node().(*ast.CallExpr).Args
		values = append(values, args[min(i, len(args)-1)])
	}
	return values, nil
}

// needsInterface says which use of v would mean something else on a concrete type.
func (c *change) needsInterface(v *types.Var) error {
	for _, use := range c.uses(v) {
		use = outer(use)
		ok := false
		switch parent := use.Parent().Node(); role(use) {
		case edge.SelectorExpr_X, edge.ReturnStmt_Results, edge.KeyValueExpr_Value, edge.CompositeLit_Elts, edge.SendStmt_Value:
			ok = true
		case edge.AssignStmt_Rhs:
			ok = parent.(*ast.AssignStmt).Tok == token.ASSIGN
		case edge.CallExpr_Args:
			// A generic function would infer another type.
			callee, isFunc := typeutil.Callee(c.info, parent.(*ast.CallExpr)).(*types.Func)
			ok = !isFunc || callee.Origin().Signature().TypeParams().Len() == 0
			ok = ok && c.callee(parent) != "new"
		}
		if !ok {
			return declinef("%s needs %s to be an interface", c.brief(use.Parent().Node()), v.Name())
		}
	}
	return nil
}

func (c *change) retype(known narrowed) {
	done := map[ast.Node]bool{}
	for _, v := range known.variables() {
		def := c.definition(v)
		if done[def.Parent().Node()] {
			continue
		}
		done[def.Parent().Node()] = true
		leave := c.visit(def)
		switch decl := def.Parent().Node().(type) {
		case *ast.ValueSpec:
			if stmt, ok := c.declaringStatement(v); ok {
				c.replaceRange(stmt.Node().Pos(), decl.Values[0].Pos(), v.Name()+" := ")
			} else {
				c.replace(decl.Type, "")
			}
		case *ast.Field:
			c.replace(decl, fieldText(decl, func(name *ast.Ident) string {
				if t := known[c.local(name)]; t != nil {
					return c.streamType(t)
				}
				return c.text(decl.Type)
			}))
		}
		leave()
	}
}
