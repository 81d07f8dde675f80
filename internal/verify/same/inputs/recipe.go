package inputs

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/verify/same/agent"
)

// A recipe holds the ways to make a value of one type.
type recipe struct {
	// literal is set if a value can be written out.
	literal   bool
	producers []producer
	// dynamic holds the types that an interface's literal may have.
	dynamic []types.Type
	// constants holds those that a named number or string type declares.
	constants []*types.Const
	fields    []*types.Var
	nilable   bool
	// declare makes a variable of the type, if it has a name.
	declare *Func
	// cost is the least depth of calls that a value needs, or never.
	cost int
}

// A producer is one result of a function.
type producer struct {
	*Func
	result int
}

const (
	never = 1 << 20
	// These bound what a large API makes the registry hold.
	mostRecipes   = 1500
	mostProducers = 24
)

// recipe returns that of a type. It finds it, and all that it needs, at first use.
func (a *API) recipe(t types.Type) *recipe {
	name := key(t)
	if r := a.recipes[name]; r != nil {
		return r
	}
	r := &recipe{cost: never}
	if a.recipes[name] = r; len(a.recipes) > mostRecipes {
		return r
	}
	r.producers = a.producers(t)
	r.literal = (a.nameable(t) || source.Is[*types.Basic](t) && a.nameable(t.Underlying())) && a.allowsLiteral(t, r)
	if named := namedOf(t); named != nil && named == types.Unalias(t) && a.nameable(t) && !types.IsInterface(t) {
		a.types[name] = t
		r.declare = &Func{Op: agent.Declare, Name: name, Params: []types.Type{t}, Results: []types.Type{t}}
	}
	if a.nameable(t) || r.literal {
		a.addParts(t, r)
	}
	for _, p := range r.producers {
		a.use(p.Func)
	}
	return r
}

// producers returns the functions whose results are the way to a type.
func (a *API) producers(t types.Type) (list []producer) {
	for _, f := range library {
		if f.implements(t) {
			list = append(list, producer{f, 0})
		}
	}
	named := namedOf(t)
	if named == nil || named.Obj().Pkg() == nil || source.Is[*types.Basic](t) || len(list) > 0 || isAny(t) {
		return list
	}
	candidates := a.universe
	if !a.New.Owns(named.Obj().Pkg()) {
		if candidates = a.foreignMakers(named.Obj().Pkg()); types.IsInterface(t) {
			candidates = append(candidates, a.universe...)
		}
	}
	for _, f := range candidates {
		if !f.public && named.Obj().Exported() {
			continue
		}
		if j := slices.IndexFunc(f.Results, func(result types.Type) bool { return holds(result, t) }); j >= 0 {
			list = append(list, producer{f, j})
		}
	}
	// What needs a value of the type to begin with comes last.
	rank := func(p producer) int {
		n := len(p.Params)
		if p.method {
			n += 10
		}
		if slices.ContainsFunc(p.Params, func(param types.Type) bool { return namedOf(param) == named }) {
			n += 100
		}
		return n
	}
	slices.SortStableFunc(list, func(p, q producer) int { return cmp.Compare(rank(p), rank(q)) })
	return list[:min(len(list), mostProducers)]
}

// holds reports whether a variable, or its address, can be passed as a t.
func holds(variable, t types.Type) bool {
	if types.IsInterface(t) {
		return !isAny(t) && (types.AssignableTo(variable, t) || !isShared(variable) && types.AssignableTo(types.NewPointer(variable), t))
	}
	return types.Identical(variable, t) || types.Identical(types.NewPointer(variable), t)
}

func isAny(t types.Type) bool { return types.Identical(t.Underlying(), anyType.Underlying()) }

// allowsLiteral reports whether a caller would write out a value of a type. One
// with hidden state, or a collection with rules of its own, comes from its constructor.
func (a *API) allowsLiteral(t types.Type, r *recipe) bool {
	named := namedOf(t)
	if source.Is[*types.Chan](t) {
		return false
	}
	if named == nil || named.Obj().Pkg() == nil || types.IsInterface(t) {
		return true
	}
	if slices.Contains(zeroReady, named.Obj().Pkg().Path()+"."+named.Obj().Name()) {
		return true
	}
	constructed := slices.ContainsFunc(a.producers(types.NewPointer(named)), func(p producer) bool {
		return !p.variable && !slices.ContainsFunc(p.Params, func(param types.Type) bool { return namedOf(param) != nil && namedOf(param).Origin() == named.Origin() })
	})
	switch named.Underlying().(type) {
	case *types.Struct:
		old := a.oldMember(named.Obj())
		return !hasPrivate(named) && (old == nil || !hasPrivate(old.Type())) || !constructed && a.New.Owns(named.Obj().Pkg())
	case *types.Slice, *types.Map:
		return !constructed || !a.New.Owns(named.Obj().Pkg()) || !slices.ContainsFunc(r.producers, isConstructor)
	case *types.Signature:
		return !constructed
	}
	return true
}

func isConstructor(p producer) bool { return strings.Contains(p.Name, ".New") }

func hasPrivate(t types.Type) bool {
	s, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return !f.Exported() })
}

// addParts finds the recipes of what a literal holds. A recorded call may have
// one of a type that allows none.
func (a *API) addParts(t types.Type, r *recipe) {
	r.nilable = a.usage.nilable[key(t)]
	var parts []types.Type
	switch u := t.Underlying().(type) {
	case *types.Basic:
		r.constants = constantsOf(t)
	case *types.Map:
		parts = []types.Type{u.Key(), u.Elem()}
	case interface{ Elem() types.Type }:
		parts = []types.Type{u.Elem()}
	case *types.Struct:
		r.fields = a.fieldsOf(t)
		for _, f := range r.fields {
			parts = append(parts, f.Type())
		}
	case *types.Signature:
		if parts = typesOf(u.Results()); yielded(u) != nil {
			parts = typesOf(yielded(u))
		}
	case *types.Interface:
		r.dynamic = a.dynamicTypes(t, u, r)
		r.nilable = r.nilable || u.Empty() || t == errorType
		r.literal = len(r.dynamic) > 0
		for _, d := range r.dynamic {
			a.types[key(d)] = d
		}
		parts = r.dynamic
	}
	for _, part := range parts {
		a.recipe(part)
	}
}

// yielded returns what an iterator of a type yields, or nil if it is none.
func yielded(sig *types.Signature) *types.Tuple {
	if sig.Params().Len() != 1 || sig.Results().Len() != 0 {
		return nil
	}
	yield, ok := sig.Params().At(0).Type().Underlying().(*types.Signature)
	if !ok || yield.Results().Len() != 1 || yield.Results().At(0).Type() != types.Typ[types.Bool] {
		return nil
	}
	return yield.Params()
}

func constantsOf(t types.Type) (list []*types.Const) {
	if named := namedOf(t); named != nil && named.Obj().Pkg() != nil {
		scope := named.Obj().Pkg().Scope()
		for _, name := range scope.Names() {
			if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), t) {
				list = append(list, c)
			}
		}
	}
	return list
}

func (a *API) dynamicTypes(t types.Type, iface *types.Interface, r *recipe) (list []types.Type) {
	add := func(d types.Type) bool {
		named := namedOf(d)
		ok := !types.IsInterface(d) && a.nameable(d) && types.Implements(d, iface) && (named == nil || named.Obj().Exported() || !namedOf(t).Obj().Exported()) &&
			!slices.ContainsFunc(list, func(other types.Type) bool { return types.Identical(other, d) })
		if ok {
			list = append(list, d)
		}
		return ok
	}
	switch {
	case iface.Empty():
		list = slices.Clone(dynamicTypes)
		for _, d := range a.usage.asserted {
			if named := namedOf(d); named == nil || named.Obj().Exported() {
				add(d)
			}
		}
	case namedOf(t) != nil && !slices.ContainsFunc(r.producers, func(p producer) bool { return p.provides != nil }):
		for _, d := range a.named {
			_ = add(d) || add(types.NewPointer(d))
		}
	}
	if len(list)+len(r.producers) == 0 {
		return a.stub(iface)
	}
	return list[:min(len(list), 2*mostProducers)]
}

// stub declares a type whose methods call its fields, for a small interface that
// nothing implements. The rules of Read and Write are more than a callback keeps.
func (a *API) stub(iface *types.Interface) []types.Type {
	const mostMethods = 5
	if !a.nameable(iface) || iface.NumMethods() > mostMethods {
		return nil
	}
	name := fmt.Sprint("StreamStub", len(a.stubs)+1)
	var fields []*types.Var
	var decl, methods strings.Builder
	for m := range iface.Methods() {
		if strings.HasPrefix(m.Name(), "Read") || strings.HasPrefix(m.Name(), "Write") {
			return nil
		}
		sig := types.NewSignatureType(nil, nil, nil, m.Signature().Params(), m.Signature().Results(), m.Signature().Variadic())
		fields = append(fields, types.NewField(token.NoPos, a.Host.Types, "On"+m.Name(), sig, false))
		head, args := funcHead(sig)
		call := fmt.Sprintf("s.On%s(%s)", m.Name(), strings.Join(args, ", "))
		if sig.Variadic() {
			call = strings.TrimSuffix(call, ")") + "...)"
		}
		if sig.Results().Len() > 0 {
			call = "return " + call
		}
		fmt.Fprintf(&decl, "On%s func%s\n", m.Name(), head)
		fmt.Fprintf(&methods, "func (s %s) %s%s { %s }\n", name, m.Name(), head, call)
	}
	t := types.NewNamed(types.NewTypeName(token.NoPos, a.Host.Types, name, nil), types.NewStruct(fields, nil), nil)
	a.stubs[key(t)] = fmt.Sprintf("type %s struct {\n%s}\n\n%s", name, &decl, &methods)
	return []types.Type{t}
}

// use notes that programs may call a function, and finds what its arguments
// need, and what can be done with its results.
func (a *API) use(f *Func) {
	if slices.Contains(a.used, f) {
		return
	}
	a.used = append(a.used, f)
	for _, t := range f.Params {
		a.recipe(t)
	}
	for _, p := range f.receivers {
		a.use(p.Func)
	}
	for _, t := range f.Results {
		if f.provides == nil {
			a.follow(t)
		}
	}
	if f.method {
		a.follow(f.Params[0])
	}
}

// follow returns what can be done with a variable of a type.
func (a *API) follow(t types.Type) []*Func {
	named := namedOf(t)
	if named != nil {
		t = named
	}
	name := key(t)
	if funcs, ok := a.follows[name]; ok || len(a.recipes) > mostRecipes {
		return funcs
	}
	var funcs []*Func
	if sig, ok := t.Underlying().(*types.Signature); ok {
		funcs = append(funcs, newFunc(agent.Invoke, "", t, sig))
	}
	switch {
	case named == nil || named.Obj().Pkg() == nil:
	case a.New.Owns(named.Obj().Pkg()) || types.IsInterface(t):
		funcs = append(funcs, slices.Concat(a.methodsOf(t, false), a.options(named))...)
	case named.Obj().Pkg().Path() == "bufio":
		funcs = slices.DeleteFunc(a.methodsOf(t, false), func(f *Func) bool { return f.Name != "Flush" })
	}
	a.follows[name] = funcs
	for _, f := range funcs {
		a.use(f)
	}
	return funcs
}

// options returns assignments to the exported fields that the code leaves to its callers.
func (a *API) options(t *types.Named) (funcs []*Func) {
	if !hasPrivate(t) {
		return nil
	}
	for _, f := range a.fieldsOf(t) {
		if !a.usage.derived[f.Origin()] && source.Is[*types.Basic](f.Type()) {
			funcs = append(funcs, &Func{Op: agent.Assign, Name: f.Name(), Params: []types.Type{types.NewPointer(t), f.Type()}, method: true, cost: never})
		}
	}
	return funcs
}

// settle works out what each recipe and function costs.
func (a *API) settle() {
	for again := true; again; {
		again = false
		lower := func(cost *int, to int) {
			if to < *cost {
				*cost, again = to, true
			}
		}
		for _, r := range a.recipes {
			if r.literal && r.dynamic == nil {
				lower(&r.cost, 0)
			}
			for _, d := range r.dynamic {
				lower(&r.cost, a.recipe(d).cost)
			}
			for _, p := range r.producers {
				lower(&r.cost, p.cost)
			}
		}
		for _, f := range a.used {
			lower(&f.cost, a.costOf(f))
		}
	}
}

func (a *API) costOf(f *Func) (cost int) {
	for i, t := range f.Params {
		param := a.recipe(t).cost
		switch {
		case i == 0 && f.receivers != nil:
			param = slices.MinFunc(f.receivers, func(p, q producer) int { return cmp.Compare(p.cost, q.cost) }).cost
		case f.variadic && i == len(f.Params)-1, i == 0 && f.Op == agent.Invoke:
			param = 0
		}
		cost = max(cost, param)
	}
	return min(cost+1, never)
}
