package inputs

import (
	"go/types"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/verify/same/agent"
)

// An adopter turns recorded calls into a program. What was not captured, or does
// not fit, it makes up: the program is a seed, and need not be faithful.
type adopter struct {
	*Generator
	calls map[int]*agent.Call
	// made holds the steps by the keys of their calls.
	made map[int]Step
}

// Adopt returns a program that ends with a recorded call, after those that made
// its objects, or nil. calls holds all that were recorded, by key.
func (g *Generator) Adopt(call *agent.Call, calls map[int]*agent.Call) Program {
	g.resume(nil)
	if _, ok := (&adopter{g, calls, map[int]Step{}}).add(call, 0); !ok {
		return nil
	}
	return g.steps.tidy()
}

func (a *adopter) add(call *agent.Call, depth int) (s Step, ok bool) {
	if s, ok := a.made[call.Key]; ok {
		return s, true
	}
	var funcs []*Func
	for _, f := range a.used {
		if f.Unit != nil && f.Unit.Key() == call.Name && len(f.Params) == len(call.Args) {
			funcs = append(funcs, f)
		}
	}
	if len(funcs) == 0 || depth > mostSteps/2 || len(a.steps) > mostSteps {
		return s, false
	}
	f := pick(a.Generator, funcs) // an instance, if it is generic
	var args []agent.Value
	for i, v := range call.Args {
		if i == 0 && f.method {
			if v, f, ok = a.receiver(v, funcs, depth); !ok {
				return s, false
			}
		} else if v = a.fit(v, f.Params[i], depth); v.Form == agent.Zero && call.Args[i].Form != agent.Zero && a.recipeOf(f.Params[i]).cost == never {
			return s, false
		}
		args = append(args, v)
	}
	a.made[call.Key] = a.call(f, 0, args...)
	return a.made[call.Key], true
}

// object adds the call that made an object, and the latest calls of its methods.
func (a *adopter) object(v agent.Value, depth int) (agent.Value, bool) {
	if a.calls[v.ID] == nil {
		return v, false
	}
	s, ok := a.add(a.calls[v.ID], depth+1)
	if last := a.calls[int(v.Bits)]; ok && last != nil && depth < 4 {
		a.add(last, depth+1)
	}
	return agent.Value{Form: agent.Ref, ID: s.ID, Result: v.Result}, ok && v.Result < len(s.Results)
}

// receiver also picks, among a method's instances, the one for the receiver.
func (a *adopter) receiver(v agent.Value, funcs []*Func, depth int) (agent.Value, *Func, bool) {
	f := pick(a.Generator, funcs)
	if v.Form == agent.Ref {
		if ref, ok := a.object(v, depth); ok {
			t := a.typeOf(ref)
			for _, f := range funcs {
				m, _, _ := types.LookupFieldOrMethod(t, true, nil, f.Unit.Func.Name())
				if holds(t, f.Params[0]) || m != nil && types.IsInterface(t) {
					return ref, f, true
				}
			}
		}
	}
	if v.Form == agent.Pointer {
		v = v.Elems[0]
	}
	t := namedOf(f.Params[0])
	if declare := a.recipeOf(t).declare; declare != nil && f.receivers == nil && v.Form != agent.Ref && v.Form != agent.Unknown {
		if v = a.fit(v, t, depth); v.Form == agent.Ref {
			return v, f, true
		}
		return agent.Value{Form: agent.Ref, ID: a.call(declare, 0, v).ID}, f, true
	}
	if f.cost == never {
		return v, f, false
	}
	return a.Generator.receiver(f, 0), f, true
}

var aliases = strings.NewReplacer("interface{}", "any", "uint8", "byte")

// fit returns a value of type t that is as like v as can be.
func (a *adopter) fit(v agent.Value, t types.Type, depth int) agent.Value {
	r := a.recipeOf(t)
	parts := func() agent.Value {
		v.Elems = slices.Clone(v.Elems)
		for i, e := range v.Elems {
			v.Elems[i] = a.fit(e, a.partType(v, t, i), depth)
		}
		return v
	}
	basic, _ := t.Underlying().(*types.Basic)
	switch nameable := a.nameable(t); v.Form {
	case agent.Zero:
		if nameable || isShared(t) || basic != nil {
			return v
		}
	case agent.Ref:
		if ref, ok := a.object(v, depth); ok && holds(a.typeOf(ref), t) {
			return ref
		}
	case agent.Number:
		if basic != nil && basic.Info()&types.IsInteger != 0 {
			v.Bits = a.wrap(int64(v.Bits), basic)
		}
		if basic != nil && basic.Info()&types.IsString == 0 {
			return v
		}
	case agent.Text:
		if source.IsString(t) || types.Identical(t.Underlying(), bytesType) && nameable {
			return v
		}
		// It is what a reader or a buffer held.
		for _, p := range r.producers {
			if p.Unit == nil && len(p.Params) == 1 && (source.IsString(p.Params[0]) || types.Identical(p.Params[0], bytesType)) && !p.faulty {
				return agent.Value{Form: agent.Ref, ID: a.call(p.Func, 0, v).ID}
			}
		}
	case agent.List:
		if array, ok := t.Underlying().(*types.Array); nameable && (source.Is[*types.Slice](t) || ok && array.Len() >= int64(len(v.Elems))) {
			return parts()
		}
	case agent.Map:
		if nameable && source.Is[*types.Map](t) {
			return distinctKeys(parts())
		}
	case agent.Pointer:
		if nameable && source.Is[*types.Pointer](t) {
			return parts()
		}
	case agent.Struct:
		if nameable && source.Is[*types.Struct](t) && !slices.ContainsFunc(v.Names, func(name string) bool {
			return !slices.ContainsFunc(r.fields, func(f *types.Var) bool { return f.Name() == name })
		}) {
			return parts()
		}
	case agent.Typed:
		if v.Text = aliases.Replace(v.Text); slices.ContainsFunc(r.dynamic, func(d types.Type) bool { return key(d) == v.Text }) {
			return parts()
		}
		// A test's own struct is most like a map, as where a decoder fills it.
		if target := key(dynamicTypes[len(dynamicTypes)-1]); v.Elems[0].Form == agent.Pointer && isAny(t) && a.types[target] != nil {
			return agent.Value{Form: agent.Typed, Text: target, Elems: []agent.Value{{Form: agent.Pointer, Elems: []agent.Value{{}}}}}
		}
	}
	return a.value(t, 1)
}

// Learn adds the texts among a recorded call's arguments to those that are tried.
func (g *Generator) Learn(args []agent.Value) {
	for _, v := range args {
		if v.Form == agent.Text && len(v.Text) < 4<<10 && len(g.texts) < 4000 {
			g.texts = append(g.texts, v.Text)
		}
		g.Learn(v.Elems)
	}
}
