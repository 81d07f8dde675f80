package inputs

import (
	"cmp"
	"go/types"
	"math"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/verify/same/agent"
)

// mostSteps is where a program stops growing.
const mostSteps = 24

// Mutate returns a program that is like p, perhaps with parts of other.
func (g *Generator) Mutate(p, other Program) Program {
	for n := 1 + g.IntN(2)*g.IntN(4); n > 0 && len(p) > 0; n-- {
		p = g.mutateOnce(p, other)
	}
	if len(p) == 0 {
		return g.New()
	}
	return p
}

func (g *Generator) mutateOnce(p, other Program) Program {
	i := max(g.IntN(len(p)), g.IntN(len(p)))
	s, choice := p[i], g.IntN(20)
	if len(p) >= mostSteps && choice < 6 {
		choice = 6
	}
	switch choice {
	case 0, 1: // the same call once more
		at := i + 1 + g.IntN(len(p)-i)
		if s.Op == agent.Assign {
			return p
		}
		g.resume(p[:at])
		if !g.oneIn(4) {
			s = g.mutateStep(s)
		}
		g.call(s.Func, 0, s.Args...)
		return append(g.steps, p[at:]...).tidy()
	case 2, 3, 4: // a method of a result, or of the same receiver
		ref := agent.Value{Form: agent.Ref, ID: s.ID}
		if s.method && (len(s.Results) == 0 || g.oneIn(2)) {
			ref = s.Args[0]
		} else if len(s.Results) == 0 {
			return p
		} else {
			ref.Result = g.IntN(len(s.Results))
		}
		made := p.index(ref.ID)
		at := len(p) - g.IntN(2)*g.IntN(len(p)-made)
		g.resume(p[:at])
		g.followUp(ref)
		if len(g.steps) > at {
			return append(g.steps, p[at:]...).tidy()
		}
	case 5:
		return p.Then(other).rejoin(len(p), g.oneIn(2)).tidy()
	case 6:
		if len(p) > 1 {
			return without(p, i, i+1).tidy()
		}
	}
	for range 4 {
		if slices.ContainsFunc(p[i].Args, func(v agent.Value) bool { return v.Form != agent.Ref }) || g.oneIn(4) {
			break
		}
		i = g.IntN(len(p))
	}
	g.resume(p[:i])
	s = g.mutateStep(p[i])
	return slices.Concat(g.steps, Program{s}, p[i+1:]).tidy()
}

// rejoin may make the method calls from step i on use a receiver from before it.
func (p Program) rejoin(i int, wanted bool) Program {
	for j := i; j < len(p) && wanted; j++ {
		if k := slices.IndexFunc(p[:i], func(s Step) bool { return s.Func == p[j].Func }); k >= 0 && p[j].method && p[j].Op != agent.Assign {
			p[j].Args = with(p[j].Args, 0, p[k].Args[0])
		}
	}
	return p
}

func (g *Generator) mutateStep(s Step) Step {
	first := 0
	if s.method {
		first = 1
	}
	if len(s.Args) <= first {
		return s
	}
	j := first + g.IntN(len(s.Args)-first)
	if s.Op == agent.Declare && (s.Args[j].Form == agent.Zero || s.Args[j].Form == agent.Struct && s.Args[j].Elems == nil) {
		s.Args = with(s.Args, j, g.literal(s.Params[j], 0))
	} else {
		s.Args = with(s.Args, j, g.mutate(s.Args[j], s.Params[j], 0))
	}
	return s
}

func (g *Generator) mutate(v agent.Value, t types.Type, depth int) agent.Value {
	_, isTuple := t.(*types.Tuple)
	switch {
	case isTuple && len(v.Elems) == 0, v.Form == agent.Echo:
		return v
	case isTuple:
	case g.oneIn(10), v.Form == agent.Zero, v.Form == agent.Ref, v.Form == agent.Order:
		if fresh := g.value(t, depth); fresh.Form != agent.Zero || g.recipeOf(t).cost < never {
			return fresh
		}
		return v
	case v.Form == agent.Text:
		v.Text = g.mutateText(v.Text)
		return v
	case v.Form == agent.Number:
		return g.mutateNumber(v, t)
	case v.Form == agent.List && source.Is[*types.Slice](t) && (len(v.Elems) == 0 || g.oneIn(2)):
		return g.mutateSlice(v, source.Elem(t), depth)
	case v.Form == agent.Map && (len(v.Elems) == 0 || g.oneIn(2)):
		m := t.Underlying().(*types.Map)
		v.Elems = append(g.list(agent.Map, 1, depth, m.Key(), m.Elem()).Elems, v.Elems[2*g.IntN(len(v.Elems)/2+1)*g.IntN(2):]...)
		return distinctKeys(v)
	case len(v.Elems) == 0:
		return g.literal(t, depth)
	}
	i := g.IntN(len(v.Elems))
	if v.Elems = with(v.Elems, i, g.mutate(v.Elems[i], g.partType(v, t, i), depth+1)); v.Form == agent.Map {
		return distinctKeys(v)
	}
	return v
}

func (g *Generator) mutateNumber(v agent.Value, t types.Type) agent.Value {
	basic := t.Underlying().(*types.Basic)
	switch {
	case g.oneIn(2) || basic.Info()&types.IsBoolean != 0:
		return g.scalar(basic, g.recipeOf(t))
	case basic.Info()&types.IsInteger != 0:
		n := int64(v.Bits)
		v.Bits = g.wrap(pick(g, []int64{n + 1, n - 1, -n, n * 2, n / 2, n * 10, n ^ 1<<g.IntN(8), n + g.Int64N(33) - 16}), basic)
	default:
		f := math.Float64frombits(v.Bits)
		v.Bits = floatBits(pick(g, []float64{-f, f * 10, f / 10, f + 0.5, math.Nextafter(f, 0), math.Trunc(f)}), basic)
	}
	return v
}

func (g *Generator) mutateSlice(v agent.Value, elem types.Type, depth int) agent.Value {
	n := len(v.Elems)
	if g.recipeOf(elem).cost == never || n > 2000 {
		return agent.Value{Form: agent.List, Elems: v.Elems[:n/2]}
	}
	at := g.IntN(n + 1)
	switch choice := g.IntN(8); {
	case n == 0 || choice < 3:
		v.Elems = slices.Insert(slices.Clone(v.Elems), at, g.value(elem, depth+1))
	case choice == 3:
		v.Elems = slices.Insert(slices.Clone(v.Elems), at, pick(g, v.Elems))
	case choice == 4:
		v.Elems, v.Repeat = without(v.Elems, min(at, n-1), min(at+1+g.IntN(2), n)), 0
	case choice == 5:
		v.Spare = g.IntN(2) * 8
	default:
		v.Repeat = max(min(g.length(), 1<<12>>(3*min(depth, 3)))-n, 0)
	}
	return v
}

// unit returns a part of a text that a grammar may treat as one: the line at an
// offset, or what the next brackets or quotes enclose.
func (g *Generator) unit(s string, at int) (from, to int) {
	const openers, closers = "([{<\"'`", ")]}>\"'`"
	if i := strings.IndexAny(s[at:], openers); i >= 0 && g.oneIn(2) {
		from = at + i + 1
		if n := strings.IndexByte(s[from:], closers[strings.IndexByte(openers, s[from-1])]); n >= 0 {
			return from, from + n
		}
	}
	if n := strings.IndexByte(s[at:], '\n'); n >= 0 {
		return strings.LastIndexByte(s[:at], '\n') + 1, at + n + 1
	}
	return strings.LastIndexByte(s[:at], '\n') + 1, len(s)
}

func (g *Generator) mutateText(s string) string {
	const longest = 1 << 18
	if len(s) > 1 && len(s) < 1<<10 && g.oneIn(10) {
		return g.twice(s)
	}
	at := g.IntN(len(s) + 1)
	if g.oneIn(4) {
		at = g.IntN(2) * len(s)
	}
	end := min(at+1+g.IntN(1<<g.IntN(5)), len(s))
	head, middle, tail := s[:at], s[at:end], s[end:]
	if g.oneIn(3) {
		at, end = g.unit(s, at)
		head, middle, tail = s[:at], s[at:end], s[end:]
	}
	switch g.IntN(19) {
	case 17, 18:
		if len(g.texts) > 0 {
			other := pick(g, g.texts)
			from, to := g.unit(other, g.IntN(len(other)+1))
			middle = other[from:to] + middle[:g.IntN(2)*len(middle)]
		}
	case 0, 1, 2, 3:
		middle = g.word() + middle
	case 4, 5:
		middle = g.word()
	case 6, 16:
		middle = ""
	case 7:
		return pick(g, []string{head, s[at:], middle})
	case 8:
		middle = pick(g, cases(middle))
	case 9: // the whole gets a length that matters
		middle = g.fill(max(g.length()-len(s), 1)) + middle
	case 10: // a part does
		middle = g.fill(g.length())
	case 11:
		middle = strings.Repeat(middle, pick(g, []int{2, 2, 3, 8, g.length()}))
	case 12:
		if middle != "" {
			middle = string([]byte{pick(g, []byte{middle[0] + 1, middle[0] - 1, middle[0] ^ 0x20, middle[0] ^ 0x80, 0xff, 0, byte(g.knownInt()), byte(g.Uint32())})}) + middle[1:]
		}
	case 13:
		middle = string([]byte{byte(g.knownInt()), pick(g, []byte{0, 1, 0x7f, 0xff}), 0xff, 0xff, 0xff}[:1+g.IntN(5)]) + middle
	case 14:
		if len(g.texts) > 0 {
			other := pick(g, g.texts)
			from := g.IntN(len(other)+1) * g.IntN(2)
			middle = other[from:min(from+1+g.IntN(256), len(other))] + middle
		}
	default:
		if from := g.IntN(len(s) + 1); from < len(s) {
			middle = s[from:min(from+1+g.IntN(32), len(s))] + middle
		}
	}
	s = head + middle + tail
	return s[:min(len(s), longest)]
}

// Inflate returns p with one text or list made very long, if it has one.
func (g *Generator) Inflate(p Program) Program {
	var inflate func(v agent.Value, t types.Type) (agent.Value, bool)
	inflate = func(v agent.Value, t types.Type) (agent.Value, bool) {
		switch n := len(v.Elems); {
		case v.Form == agent.Text:
			size, from := 1<<pick(g, []int{14, 16, 17}), g.IntN(len(v.Text)+1)*g.IntN(2)
			unit := cmp.Or(v.Text[from:], g.word())
			if g.oneIn(2) {
				v.Text = v.Text[:from] + strings.Repeat(unit, size/len(unit)+1)
			} else {
				v.Text = v.Text[:from] + g.varied(unit+pick(g, []string{"", "\n", " "}), size)
			}
			return v, true
		case v.Form == agent.List && n > 0 && source.Is[*types.Slice](t):
			last := pick(g, v.Elems)
			v.Elems, v.Repeat = append(slices.Clip(v.Elems), last), (1<<pick(g, []int{14, 17, 18}))/(1+len(last.Text)/8+len(last.Elems))
			// A scan for duplicates ends at once among copies.
			if basic, ok := source.Elem(t).(*types.Basic); ok && (basic.Kind() == types.String || basic.Kind() == types.Int) && len(last.Text) < 64 && g.oneIn(2) {
				v.Repeat, v.Distinct = 1<<16, true
			}
			return v, true
		case n > 0 && (v.Form == agent.Struct || v.Form == agent.Pointer || v.Form == agent.Typed):
			i := g.IntN(n)
			part, ok := inflate(v.Elems[i], g.partType(v, t, i))
			v.Elems = with(v.Elems, i, part)
			return v, ok
		}
		return v, false
	}
	for range 8 {
		i := g.IntN(len(p))
		if s := p[i]; len(s.Args) > 0 {
			j := g.IntN(len(s.Args))
			if v, ok := inflate(s.Args[j], s.Params[j]); ok {
				return with(p, i, Step{s.Func, s.ID, with(s.Args, j, v)}).tidy()
			}
		}
	}
	return p
}
