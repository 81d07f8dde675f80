package inputs

import (
	"go/types"
	"slices"
	"strings"
)

// An instance is a function's or a type's type, with arguments for its parameters.
type instance struct {
	t        types.Type
	brackets string
}

// favourites are the type arguments that are tried first, one for each instance.
var favourites = []types.Type{types.Typ[types.Int], types.Typ[types.String], types.Typ[types.Float64]}

// instances returns a few instances of what is generic, or else t itself.
func (a *API) instances(t types.Type, params *types.TypeParamList) (list []instance) {
	if params.Len() == 0 {
		return []instance{{t: t}}
	}
	for _, favourite := range favourites {
		args := make([]types.Type, params.Len())
		// A constraint such as ~[]E has to wait for E.
		for range 3 {
			for p := range params.TypeParams() {
				if args[p.Index()] == nil {
					args[p.Index()] = a.argument(p, favourite, args)
				}
			}
		}
		if slices.Contains(args, nil) {
			continue
		}
		var names []string
		for _, arg := range args {
			names = append(names, key(arg))
		}
		in := instance{brackets: "[" + strings.Join(names, ", ") + "]"}
		var err error
		if in.t, err = types.Instantiate(nil, t, args, true); err == nil && !slices.ContainsFunc(list, func(other instance) bool { return other.brackets == in.brackets }) {
			list = append(list, in)
		}
	}
	return list
}

// argument picks a type for a parameter, given some of the others, or returns nil.
func (a *API) argument(p *types.TypeParam, favourite types.Type, others []types.Type) types.Type {
	constraint := p.Underlying().(*types.Interface)
	candidates := []types.Type{favourite}
	for _, term := range terms(constraint) {
		t := substitute(term, others)
		if t != term {
			return t
		}
		candidates = append(candidates, t)
	}
	if favourite == favourites[2] && len(candidates) > 2 { // the last instance takes the last term, as []byte after string
		candidates = slices.Insert(candidates, 1, candidates[len(candidates)-1])
	}
	for _, t := range a.named {
		candidates = append(candidates, t, types.NewPointer(t))
	}
	for _, t := range candidates {
		if types.Satisfies(t, constraint) && a.nameable(t) && !types.IsInterface(t) {
			return t
		}
	}
	return nil
}

func terms(t types.Type) (list []types.Type) {
	switch u := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			list = append(list, terms(embedded)...)
		}
	case *types.Union:
		for term := range u.Terms() {
			list = append(list, terms(term.Type())...)
		}
	default:
		return []types.Type{t}
	}
	return list
}

// substitute puts arguments in a constraint's term. It returns t if that has no
// parameter, and nil if one of its arguments is missing.
func substitute(t types.Type, args []types.Type) types.Type {
	switch u := t.(type) {
	case *types.TypeParam:
		return args[u.Index()]
	case *types.Map:
		if k, v := substitute(u.Key(), args), substitute(u.Elem(), args); k == nil || v == nil {
			return nil
		} else if k != u.Key() || v != u.Elem() {
			return types.NewMap(k, v)
		}
	case *types.Slice:
		if elem := substitute(u.Elem(), args); elem == nil {
			return nil
		} else if elem != u.Elem() {
			return types.NewSlice(elem)
		}
	}
	return t
}
