// Package inputs makes programs of calls for a package's entry points. It
// generates, mutates and shrinks them, and writes them as Go.
//
// It builds a value only as a caller could: a type with private fields comes from
// its constructor, since made-up fields break invariants and raise false alarms.
package inputs

import (
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/verify/same/agent"
	"github.com/unheap/unheap/internal/verify/same/change"
)

// An API is what code within one package, the host, can call in both versions.
type API struct {
	Host    *source.Package
	Entries []*Entry

	*change.Change
	// visible holds the host and the user's packages that it imports, at any depth.
	visible []*types.Package
	// universe holds their functions, methods and variables, and named their types.
	universe []*Func
	named    []types.Type

	// The rest is what the entries need, by the keys of types.
	recipes map[string]*recipe
	follows map[string][]*Func
	used    []*Func
	types   map[string]types.Type
	stubs   map[string]string // declarations
	usage   usage
}

// A Func is something that a step can do. A receiver is its first parameter.
type Func struct {
	Op              agent.Op
	Name            string
	Params, Results []types.Type
	// Unit is nil unless the user's code declares it.
	Unit *change.Unit

	paramNames       []string
	variadic, method bool
	// public is set if other packages can call it.
	public bool
	// variable is set if it only reads the variable Name.
	variable bool
	// receivers, if not nil, are the only sources of its receiver.
	receivers []producer
	// provides holds the methods of a library function's result, which has no type here.
	provides []string
	faulty   bool
	// releases holds the parameters that it may put in a pool, and lends is set if its receiver holds one.
	releases []int
	lends    bool
	// defers is set if a function that it returns may put its other results in one.
	defers bool
	// cost is the least depth of calls that it needs, or never.
	cost int
}

func newAPI(c *change.Change, host *source.Package, u usage) *API {
	a := &API{
		Change: c, Host: host, usage: u, recipes: map[string]*recipe{}, follows: map[string][]*Func{},
		types: map[string]types.Type{}, stubs: map[string]string{},
	}
	for _, pkg := range slices.Backward(c.New.Packages) {
		if path := pkg.Types.Path(); (pkg == host || slices.Contains(host.Listed.Deps, path)) && a.canImport(path) && c.Old.Named(path) != nil {
			a.visible = append(a.visible, pkg.Types)
		}
	}
	var members []types.Object
	for _, pkg := range a.visible {
		for _, name := range pkg.Scope().Names() {
			if obj := pkg.Scope().Lookup(name); (obj.Exported() || pkg == host.Types || isType(obj)) && a.inOld(obj) {
				members = append(members, obj)
			}
		}
	}
	for _, obj := range members {
		if t, ok := obj.Type().(*types.Named); ok && isType(obj) && t.TypeParams().Len() == 0 {
			a.named = append(a.named, t)
		}
	}
	for _, obj := range members {
		a.addMember(obj)
	}
	return a
}

func isType(obj types.Object) bool {
	name, ok := obj.(*types.TypeName)
	return ok && !name.IsAlias()
}

func (a *API) addMember(obj types.Object) {
	name := agent.Qualify(obj.Pkg().Path(), obj.Name())
	switch obj := obj.(type) {
	case *types.Var:
		if obj.Exported() && a.nameable(obj.Type()) && isShared(obj.Type()) {
			a.universe = append(a.universe, &Func{Name: name, Results: []types.Type{obj.Type()}, variable: true, public: true})
		}
	case *types.Func:
		for _, in := range a.instances(obj.Type(), obj.Signature().TypeParams()) {
			f := newFunc(agent.Function, name+in.brackets, nil, in.t.(*types.Signature))
			a.declare(f, obj)
			f.public = obj.Exported()
			if obj.Name() != "main" {
				a.universe = append(a.universe, f)
			}
		}
	case *types.TypeName:
		if t, ok := obj.Type().(*types.Named); ok && !obj.IsAlias() {
			for _, in := range a.instances(t, t.TypeParams()) {
				a.universe = append(a.universe, a.methodsOf(in.t, true)...)
			}
		}
	}
}

// isShared reports whether copying a value of a type is as good as using the original.
func isShared(t types.Type) bool {
	return source.Is[*types.Pointer](t) || types.IsInterface(t) || source.Is[*types.Signature](t)
}

func newFunc(op agent.Op, name string, receiver types.Type, sig *types.Signature) *Func {
	f := &Func{Op: op, Name: name, variadic: sig.Variadic(), method: receiver != nil, cost: never}
	if f.method {
		f.Params, f.paramNames = []types.Type{receiver}, []string{""}
	}
	for p := range sig.Params().Variables() {
		f.Params, f.paramNames = append(f.Params, p.Type()), append(f.paramNames, p.Name())
	}
	f.Results = typesOf(sig.Results())
	return f
}

func typesOf(tuple *types.Tuple) (list []types.Type) {
	for v := range tuple.Variables() {
		list = append(list, v.Type())
	}
	return list
}

// methodsOf returns the methods of a variable of type t that both versions have.
func (a *API) methodsOf(t types.Type, private bool) (funcs []*Func) {
	receiver := t
	if !isShared(t) || source.Is[*types.Signature](t) {
		receiver = types.NewPointer(t)
	}
	for sel := range types.NewMethodSet(receiver).Methods() {
		m := sel.Obj().(*types.Func)
		// What a library's type lends to the user's, as Lock, is not the user's behaviour.
		if !types.IsInterface(t) && !a.New.Owns(m.Pkg()) && len(sel.Index()) > 1 || !a.methodInOld(t, m) {
			continue
		}
		f := newFunc(agent.Method, m.Name(), receiver, m.Signature())
		switch {
		case m.Name() == "Read" && source.TypeName(m.Signature()) == "func([]byte) (int, error)":
			f = drain(receiver)
		case m.Exported():
		case private && m.Pkg() == a.Host.Types && !types.IsInterface(t):
			f.Op, f.Name = agent.Function, "("+key(receiver)+")."+m.Name()
		default:
			continue
		}
		a.declare(f, m)
		f.public = m.Exported()
		funcs = append(funcs, f)
	}
	return funcs
}

// inOld reports whether the old version has a package's member, with the same type.
func (a *API) inOld(obj types.Object) bool {
	old := a.oldMember(obj)
	switch obj := obj.(type) {
	case *types.Func:
		fn, ok := old.(*types.Func)
		return ok && change.Signature(fn.Signature()) == change.Signature(obj.Signature())
	case *types.TypeName:
		_, ok := old.(*types.TypeName)
		return ok
	}
	return old != nil && old.Type().String() == obj.Type().String()
}

// oldMember returns the old version's member with obj's name, or nil. That of a
// library is obj itself.
func (a *API) oldMember(obj types.Object) types.Object {
	if !a.New.Owns(obj.Pkg()) {
		return obj
	}
	if pkg := a.Old.Named(obj.Pkg().Path()); pkg != nil {
		return pkg.Types.Scope().Lookup(obj.Name())
	}
	return nil
}

// oldPart returns a field or method of the old version of a named type, or nil.
// ok is false if t is no named type of the user's.
func (a *API) oldPart(t types.Type, name string) (part types.Object, ok bool) {
	named := namedOf(t)
	if named == nil || !a.New.Owns(named.Obj().Pkg()) || a.stubs[key(named)] != "" {
		return nil, false
	}
	if old := a.oldMember(named.Obj()); old != nil {
		part, _, _ = types.LookupFieldOrMethod(old.Type(), true, old.Pkg(), name)
	}
	return part, true
}

func (a *API) methodInOld(t types.Type, m *types.Func) bool {
	part, users := a.oldPart(t, m.Name())
	old, ok := part.(*types.Func)
	return !users || ok && change.Signature(old.Origin().Signature()) == change.Signature(m.Origin().Signature())
}

// fieldsOf returns the exported fields of a struct type that both versions have.
func (a *API) fieldsOf(t types.Type) (fields []*types.Var) {
	for f := range t.Underlying().(*types.Struct).Fields() {
		if old, users := a.oldPart(t, f.Name()); f.Exported() && (!users || old != nil && old.Type().String() == f.Origin().Type().String()) {
			fields = append(fields, f)
		}
	}
	return fields
}

// namedOf returns the named type that t is or points to, or nil.
func namedOf(t types.Type) *types.Named {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// key returns the Go expression for a type, as agent.Qualify writes names.
func key(t types.Type) string {
	return types.TypeString(types.Unalias(t), func(p *types.Package) string { return strings.TrimSuffix(agent.Qualify(p.Path(), ""), ".") })
}

func (a *API) canImport(path string) bool {
	path = "/" + path + "/"
	i := strings.LastIndex(path, "/internal/")
	return !strings.HasPrefix(path, "/vendor/") && (i < 0 || i > 0 && strings.HasPrefix("/"+a.Host.Types.Path()+"/", path[:i+1]))
}

// nameable reports whether code in the host can write a type, in both versions.
func (a *API) nameable(t types.Type) bool {
	all := func(list ...types.Type) bool {
		return !slices.ContainsFunc(list, func(t types.Type) bool { return !a.nameable(t) })
	}
	switch t := t.(type) {
	case *types.Basic:
		return t.Kind() != types.UnsafePointer && t.Kind() != types.Invalid
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		obj := t.Obj()
		return obj.Pkg() == nil || a.stubs[key(obj.Type())] != "" || all(slices.Collect(t.TypeArgs().Types())...) && a.inOld(obj) &&
			!strings.HasPrefix(obj.Name(), "_Ctype") && (obj.Pkg() == a.Host.Types || obj.Exported() && a.canImport(obj.Pkg().Path()))
	case *types.Map:
		return all(t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		return all(t.Elem())
	case *types.Signature:
		return all(slices.Concat(typesOf(t.Params()), typesOf(t.Results()))...)
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !all(f.Type()) || !f.Exported() && f.Pkg() != a.Host.Types })
	case *types.Interface:
		return !slices.ContainsFunc(slices.Collect(t.Methods()), func(m *types.Func) bool { return !m.Exported() || !all(m.Type()) })
	}
	return false
}
