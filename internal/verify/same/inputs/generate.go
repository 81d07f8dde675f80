package inputs

import (
	"go/types"
	"math/rand/v2"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/verify/same/agent"
)

// A Generator makes programs for one entry point.
type Generator struct {
	*API
	*rand.Rand
	// Tame leaves out the huge numbers and lengths, which cost much time.
	Tame bool

	entry *Entry
	// texts holds strings that the tests passed.
	texts []string
	// swept holds the texts whose variants have been made.
	swept map[string]bool
	// known saves making the key of a type.
	known map[types.Type]*recipe
	// steps is the program so far, which making a value may add to.
	steps Program
	next  int
	// room is the number of values that the program may still get.
	room int
}

// NewGenerator returns a generator whose choices follow from the seed.
func (a *API) NewGenerator(e *Entry, seed uint64) *Generator {
	return &Generator{API: a, Rand: rand.New(rand.NewPCG(seed, uint64(len(e.Name)))), entry: e, swept: map[string]bool{}, known: map[types.Type]*recipe{}}
}

// deepest bounds the nesting of values and of constructors.
const deepest = 5

func (g *Generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[E any](g *Generator, list []E) E { return list[g.IntN(len(list))] }

func (g *Generator) recipeOf(t types.Type) *recipe {
	if g.known[t] == nil {
		g.known[t] = g.recipe(t)
	}
	return g.known[t]
}

// resume starts a program with some steps. Its new steps get IDs that no tidy program has.
func (g *Generator) resume(p Program) { g.steps, g.next, g.room = slices.Clone(p), 1<<20, 1500 }

// New returns a program that calls the entry point, and may go on from there.
func (g *Generator) New() Program {
	g.resume(nil)
	f := pick(g, g.entry.Funcs)
	var receiver []agent.Value
	if f.method {
		receiver = append(receiver, g.receiver(f, 0))
		for g.oneIn(2) || len(g.steps) < 2 && g.oneIn(2) {
			g.followUp(receiver[0])
		}
	}
	s := g.call(f, 0, receiver...)
	for j := range f.Results {
		for n := g.IntN(5); n > 0; n-- {
			g.followUp(agent.Value{Form: agent.Ref, ID: s.ID, Result: j})
		}
	}
	if g.oneIn(3) {
		g.call(f, 0, receiver...)
	}
	for f.method && g.oneIn(2) {
		g.followUp(receiver[0])
	}
	return g.steps.tidy()
}

// call adds a step, with new values for the arguments that are not given.
func (g *Generator) call(f *Func, depth int, args ...agent.Value) Step {
	for i := len(args); i < len(f.Params); i++ {
		switch {
		case i == 0 && f.method:
			args = append(args, g.receiver(f, depth))
		case f.Op == agent.Declare:
			args = append(args, g.literal(f.Params[i], depth))
		case f.variadic && i == len(f.Params)-1 && g.oneIn(4):
			args = append(args, agent.Value{})
		default:
			args = append(args, g.value(f.Params[i], depth))
			if i > 0 && args[i-1].Form == agent.Text && args[i].Form == agent.Text && g.oneIn(10) {
				args = slices.Clone(args)
				args[i-1].Text, args[i].Text = g.twins()
			}
		}
	}
	g.next++
	g.steps = append(g.steps, Step{f, g.next, args})
	return g.steps[len(g.steps)-1]
}

func (g *Generator) typeOf(ref agent.Value) types.Type {
	return g.steps[g.steps.index(ref.ID)].Results[ref.Result]
}

// followers returns what can be done with a variable.
func (g *Generator) followers(ref agent.Value) []*Func {
	t := g.typeOf(ref)
	if named := namedOf(t); named != nil {
		t = named
	}
	return g.follows[key(t)]
}

// followUp adds a call of one of a variable's methods, if it has any.
func (g *Generator) followUp(ref agent.Value) {
	if funcs := g.followers(ref); len(funcs) > 0 && len(g.steps) < mostSteps {
		f := pick(g, funcs)
		if i := slices.IndexFunc(funcs, func(f *Func) bool { return f.Name == "String" }); i >= 0 && g.oneIn(4) {
			f = funcs[i] // it tends to show the whole state
		}
		// An option is set before the value is used.
		if f.Op == agent.Assign && slices.ContainsFunc(g.steps, func(s Step) bool { return s.Op != agent.Assign && slices.Contains(s.refs(), ref.ID) }) {
			return
		}
		if !slices.ContainsFunc(f.Params[1:], func(t types.Type) bool { return g.recipeOf(t).cost == never }) {
			g.call(f, 1, ref)
		}
	}
}

// receiver returns a variable to call a method of.
func (g *Generator) receiver(f *Func, depth int) agent.Value {
	if f.receivers != nil {
		return g.produce(f.receivers, depth)
	}
	t := f.Params[0]
	r := g.recipeOf(t)
	if ref, ok := g.existing(t); ok && !g.oneIn(4) {
		return ref
	}
	if !r.literal || g.canProduce(r.producers, depth) && g.oneIn(2) {
		return g.produce(r.producers, depth)
	}
	if r.dynamic != nil {
		i := slices.IndexFunc(r.dynamic, func(d types.Type) bool { return g.recipeOf(d).cost == r.cost })
		if d := pick(g, r.dynamic); g.recipeOf(d).cost < never && depth < deepest {
			return g.receiver(&Func{Params: []types.Type{d}}, depth+1)
		} else if i >= 0 {
			return g.receiver(&Func{Params: []types.Type{r.dynamic[i]}}, depth+1)
		}
		return g.produce(r.producers, depth)
	}
	return agent.Value{Form: agent.Ref, ID: g.call(g.recipeOf(namedOf(t)).declare, depth).ID}
}

// existing returns a variable of the program that can be passed as a t.
func (g *Generator) existing(t types.Type) (ref agent.Value, ok bool) {
	seen := 0
	for _, s := range g.steps {
		for j, result := range s.Results {
			// A reader has been read, and a slice may have been meant to last for one call.
			if s.provides != nil && s.provides[0] == "Write" && s.implements(t) || s.provides == nil && (s.isCall() || s.Op == agent.Declare) && !source.Is[*types.Slice](result) && holds(result, t) {
				if seen++; g.oneIn(seen) {
					ref = agent.Value{Form: agent.Ref, ID: s.ID, Result: j}
				}
			}
		}
	}
	return ref, seen > 0
}

func (g *Generator) canProduce(producers []producer, depth int) bool {
	return g.room > 0 && len(g.steps) < mostSteps && slices.ContainsFunc(producers, func(p producer) bool { return depth+p.cost <= deepest })
}

// produce adds a call of one of some producers, the cheapest if room is short.
func (g *Generator) produce(producers []producer, depth int) agent.Value {
	p := slices.MinFunc(producers, func(p, q producer) int { return p.cost - q.cost })
	for range 3 {
		// Those that come first are the plainest.
		other := producers[min(g.IntN(len(producers)), g.IntN(2*len(producers)))]
		if g.canProduce([]producer{other}, depth) && (!other.faulty || g.oneIn(2)) {
			p = other
			break
		}
	}
	ref := agent.Value{Form: agent.Ref, ID: g.call(p.Func, depth+1).ID, Result: p.result}
	if depth < 2 && g.oneIn(4) {
		g.followUp(ref)
	}
	return ref
}

// value returns a value of a type, or the zero value if none can be made.
func (g *Generator) value(t types.Type, depth int) agent.Value {
	r := g.recipeOf(t)
	g.room--
	switch {
	case r.cost == never, r.nilable && isShared(t) && g.oneIn(12):
		return agent.Value{}
	case r.producers == nil:
		return g.literal(t, depth)
	}
	if ref, ok := g.existing(t); ok && (g.oneIn(3) || len(g.steps) >= mostSteps) {
		return ref
	}
	literal := r.literal && (r.dynamic == nil || slices.ContainsFunc(r.dynamic, func(d types.Type) bool { return g.recipeOf(d).cost == 0 }))
	if literal && (!g.canProduce(r.producers, depth) || !g.oneIn(3)) || !slices.ContainsFunc(r.producers, func(p producer) bool { return p.cost < never }) {
		return g.literal(t, depth)
	}
	return g.produce(r.producers, depth)
}

func (g *Generator) literal(t types.Type, depth int) agent.Value {
	r, full := g.recipeOf(t), depth >= deepest || g.room <= 0
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return g.scalar(u, r)
	case *types.Slice:
		if g.oneIn(12) {
			return agent.Value{}
		}
		v := agent.Value{Form: agent.Text}
		if types.Identical(u.Elem(), byteType) {
			v.Text = g.text()
		} else {
			v = g.list(agent.List, g.count(depth, full, u.Elem()), depth, u.Elem())
		}
		if g.oneIn(4) {
			v.Spare = pick(g, []int{1, 8, 64})
		}
		return v
	case *types.Array:
		return g.list(agent.List, int(min(u.Len(), 64, int64(max(g.room, 0)))), depth, u.Elem())
	case *types.Map:
		if g.oneIn(12) {
			return agent.Value{}
		}
		return g.list(agent.Map, min(g.count(depth, full, u.Elem()), 300), depth, u.Key(), u.Elem())
	case *types.Struct:
		v, isStub := agent.Value{Form: agent.Struct}, g.stubs[key(t)] != ""
		for _, f := range r.fields {
			if isStub {
				v.Names, v.Elems = append(v.Names, f.Name()), append(v.Elems, g.function(f.Type().(*types.Signature), depth, true))
			} else if !g.oneIn(6) && (!full || source.Is[*types.Basic](f.Type())) && (!hasPrivate(t) || !g.usage.derived[f.Origin()]) {
				v.Names, v.Elems = append(v.Names, f.Name()), append(v.Elems, g.value(f.Type(), depth+1))
			}
		}
		return v
	case *types.Pointer:
		if !g.recipeOf(u.Elem()).literal {
			return agent.Value{Form: agent.Pointer, Elems: []agent.Value{g.value(u.Elem(), depth+1)}}
		}
		return agent.Value{Form: agent.Pointer, Elems: []agent.Value{g.literal(u.Elem(), depth)}}
	case *types.Signature:
		return g.function(u, depth, false)
	case *types.Interface:
		for range 8 {
			if len(r.dynamic) == 0 {
				break
			}
			if d := pick(g, r.dynamic); g.recipeOf(d).cost < never && depth < 2*deepest && (!full || g.recipeOf(d).cost == 0) {
				return agent.Value{Form: agent.Typed, Text: key(d), Elems: []agent.Value{g.value(d, depth+1)}}
			}
		}
	}
	return agent.Value{}
}

// count returns a length for a collection.
func (g *Generator) count(depth int, full bool, elem types.Type) int {
	switch {
	case full || g.recipeOf(elem).cost == never:
		return 0
	case depth <= 1 && g.recipeOf(elem).cost == 0 && g.oneIn(6):
		return min(g.length(), g.room)
	}
	return g.IntN(max(6-depth, 3))
}

// list returns n values for each of some types, in turn. Some are the same.
func (g *Generator) list(form agent.Form, n, depth int, parts ...types.Type) agent.Value {
	v, repeats := agent.Value{Form: form}, form == agent.List && g.oneIn(3)
	if n > 8 {
		depth = max(depth, deepest-2) // keeps the parts small
	}
	for i := range n {
		for _, t := range parts {
			if repeats && i > 0 && g.oneIn(2) {
				v.Elems = append(v.Elems, pick(g, v.Elems))
			} else if source.IsString(t) && (n > 8 || form == agent.Map) && !g.oneIn(8) {
				v.Elems = append(v.Elems, agent.Value{Form: agent.Text, Text: g.word()})
			} else {
				v.Elems = append(v.Elems, g.value(t, depth+1))
			}
		}
	}
	if form == agent.Map {
		return distinctKeys(v)
	}
	return v
}

// distinctKeys drops the pairs that a map's literal could not hold.
func distinctKeys(v agent.Value) agent.Value {
	type constant struct {
		bits uint64
		text string
	}
	seen, all := map[constant]bool{}, v.Elems
	v.Elems = nil
	for pair := range slices.Chunk(all, 2) {
		k := pair[0]
		if k.Form == agent.Typed {
			if k = k.Elems[0]; k.Form != agent.Number && pair[0].Text != "string" {
				continue
			}
		}
		if c := (constant{k.Bits, k.Text}); !seen[c] || k.Elems != nil || k.Form == agent.Ref {
			seen[c], v.Elems = true, append(v.Elems, pair...)
		}
	}
	return v
}

// function returns a callback. One that only says yes, no or an error may have
// state, and its calls are observed. One that computes a value is pure, so that
// a rewrite may call it less; how often a getter or a comparison is called is not
// behaviour at all.
func (g *Generator) function(sig *types.Signature, depth int, isMethod bool) agent.Value {
	params, results := typesOf(sig.Params()), typesOf(sig.Results())
	v, answers := agent.Value{Form: agent.Callback, ID: 1}, 1+g.IntN(4)
	switch {
	case yielded(sig) != nil:
		v.Form, results, answers = agent.Sequence, typesOf(yielded(sig)), g.IntN(5)
	case isComparison(sig):
		return agent.Value{Form: agent.Order, Bits: uint64(g.IntN(2))}
	case len(params) == 0 && len(results) > 0 && isMethod:
		v, answers = agent.Value{Form: agent.Pure}, 1
	case len(params) > 0 && slices.ContainsFunc(results, func(t types.Type) bool { return t != errorType && t != types.Typ[types.Bool] }):
		v.Form = agent.Pure
	}
	echo := g.oneIn(2)
	for range answers {
		answer := agent.Value{Form: agent.List}
		for _, t := range results {
			var part agent.Value
			switch {
			case v.Form == agent.Pure && echo && len(params) > 0 && types.Identical(t, params[0]):
				part.Form = agent.Echo
			case t == types.Typ[types.Bool]:
				part = agent.Value{Form: agent.Number, Bits: min(uint64(g.IntN(4)), 1)}
			case t != errorType || g.oneIn(5):
				part = g.value(t, depth+2)
			}
			answer.Elems = append(answer.Elems, part)
		}
		v.Elems = append(v.Elems, answer)
	}
	return v
}

// isComparison tells a function that orders two values from one that visits a
// key and a value of one type, by the names of its parameters.
func isComparison(sig *types.Signature) bool {
	params, results := sig.Params(), typesOf(sig.Results())
	return params.Len() == 2 && len(results) == 1 && types.Identical(params.At(0).Type(), params.At(1).Type()) &&
		(results[0] == types.Typ[types.Bool] || results[0] == types.Typ[types.Int]) &&
		!slices.Contains([]string{"k", "key", "name"}, params.At(0).Name())
}
