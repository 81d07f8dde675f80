package inputs

import (
	"go/types"
	"iter"
	"math"
	"strings"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/verify/same/agent"
)

// Shrink returns the smallest program that it finds for which still holds. It
// asks until nothing smaller does, or until more is false.
func (a *API) Shrink(p Program, still func(Program) bool, more func() bool) Program {
	// After a success it goes on from the same place, since what came before has just failed.
	for skip, improved := 0, false; ; {
		n, found := 0, false
		for smaller := range a.smaller(p) {
			if n++; n <= skip {
				continue
			}
			if !more() {
				return p
			}
			if found = len(smaller) > 0 && still(smaller); found {
				if len(smaller) < len(p) && len(smaller) <= 8 {
					n = 1 // the steps have moved, and there are few to try again
				}
				p = smaller
				break
			}
		}
		switch {
		case found:
			skip, improved = n-1, true
		case improved:
			skip, improved = 0, false
		default:
			return p
		}
	}
}

func (a *API) smaller(p Program) iter.Seq[Program] {
	return func(yield func(Program) bool) {
		for from, to := range cuts(len(p)) {
			if !yield(without(p, from, to).tidy()) {
				return
			}
		}
		for i, s := range p {
			for j, arg := range s.Args {
				if q := p.bypass(i, arg); q != nil && !yield(q) {
					return
				}
				for v := range a.simpler(arg, s.Params[j]) {
					if !yield(with(p, i, Step{s.Func, s.ID, with(s.Args, j, v)}).tidy()) {
						return
					}
				}
			}
		}
	}
}

// bypass returns p without step i, as in "b := a.Clone()", with one of its arguments
// in place of its result. It is nil unless the two are variables of one type.
func (p Program) bypass(i int, arg agent.Value) Program {
	if arg.Form != agent.Ref || len(p[i].Results) == 0 || p[i].provides != nil || !types.Identical(p[i].Results[0], p[p.index(arg.ID)].Results[arg.Result]) {
		return nil
	}
	q := without(p, i, i+1)
	for k, s := range q {
		for j, v := range s.Args {
			if v.Form == agent.Ref && v.ID == p[i].ID && v.Result == 0 {
				q[k].Args = with(q[k].Args, j, arg)
			}
		}
	}
	return q.tidy()
}

// cuts yields ranges to take out of n things, the long ones first.
func cuts(n int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for size := n; size > 0; size /= 2 {
			// A long run of one thing only needs to get shorter.
			for from := 0; from < n; from += max(size, n/64) {
				if !yield(from, min(from+size, n)) {
					return
				}
			}
			if n <= 48 && size > 2 && size <= 8 {
				size = 2*size - 2 // try each of the short sizes
			}
		}
	}
}

func (a *API) simpler(v agent.Value, t types.Type) iter.Seq[agent.Value] {
	return func(yield func(agent.Value) bool) {
		for _, w := range a.shorter(v, t) {
			if !yield(w) {
				return
			}
		}
		for i, e := range v.Elems[:min(len(v.Elems), 200)] {
			for part := range a.simpler(e, a.partType(v, t, i)) {
				w := v
				if w.Elems = with(v.Elems, i, part); w.Form == agent.Map {
					w = distinctKeys(w)
				}
				if !yield(w) {
					return
				}
			}
		}
	}
}

// shorter returns the values that are simpler than v at its top level.
func (a *API) shorter(v agent.Value, t types.Type) (list []agent.Value) {
	add := func(change func(w *agent.Value)) {
		w := v
		change(&w)
		list = append(list, w)
	}
	if n := len(v.Elems); n > 1 && (v.Repeat > 0 || n > 8) && v.Form == agent.List && source.Is[*types.Slice](t) {
		add(func(w *agent.Value) { w.Elems, w.Repeat = v.Elems[n-1:], v.Repeat+n-1 })
	}
	if v.Spare > 0 {
		add(func(w *agent.Value) { w.Spare = 0 })
	}
	if v.Spare > 1 {
		add(func(w *agent.Value) { w.Spare = 1 })
	}
	for less := v.Repeat; less > 0 && less >= v.Repeat/64; less /= 2 {
		add(func(w *agent.Value) { w.Repeat -= less })
	}
	switch _, isTuple := t.(*types.Tuple); {
	case isTuple:
	case v.Form == agent.Number:
		for _, bits := range smallerNumbers(v.Bits, t.Underlying().(*types.Basic)) {
			add(func(w *agent.Value) { w.Bits = bits })
		}
	case v.Form == agent.Text:
		for from, to := range cuts(len(v.Text)) {
			add(func(w *agent.Value) { w.Text = v.Text[:from] + v.Text[to:] })
		}
		for from, to := range cuts(len(v.Text)) {
			if plain := strings.Repeat("a", to-from); plain != v.Text[from:to] && (to-from > 8 || strings.ContainsFunc(v.Text[from:to], func(r rune) bool { return r < ' ' || r > '~' })) {
				add(func(w *agent.Value) { w.Text = v.Text[:from] + plain + v.Text[to:] })
			}
		}
	case v.Form == agent.Map:
		for from, to := range cuts(len(v.Elems) / 2) {
			add(func(w *agent.Value) { w.Elems = without(v.Elems, 2*from, 2*to) })
		}
	case v.Form == agent.Struct && a.stubs[key(t)] == "":
		for i, e := range v.Elems {
			// A nil that the code does not expect is no simpler.
			if part := a.partType(v, t, i); !isShared(part) || a.recipe(part).nilable || e.Form == agent.Zero {
				add(func(w *agent.Value) { w.Names, w.Elems = without(v.Names, i, i+1), without(v.Elems, i, i+1) })
			}
		}
	case v.Form == agent.List, v.Form == agent.Sequence, v.Form == agent.Callback, v.Form == agent.Pure:
		if len(v.Elems) == 0 && source.Is[*types.Slice](t) {
			add(func(w *agent.Value) { *w = agent.Value{} })
		}
		for from, to := range cuts(len(v.Elems)) {
			if to-from < len(v.Elems) || v.Repeat == 0 && (v.Form == agent.List || v.Form == agent.Sequence) {
				add(func(w *agent.Value) { w.Elems = without(v.Elems, from, to) })
			}
		}
	}
	return list
}

func smallerNumbers(bits uint64, t *types.Basic) (list []uint64) {
	switch n := int64(bits); {
	case bits == 0:
	case t.Info()&(types.IsFloat|types.IsComplex) != 0:
		f := math.Float64frombits(bits)
		for _, simple := range []float64{0, 1, -1, math.Trunc(f), math.Round(f*100) / 100} {
			if floatBits(simple, t) == bits {
				break
			}
			list = append(list, floatBits(simple, t))
		}
	case t.Info()&types.IsUnsigned != 0:
		for less := bits; less > 0; less /= 2 {
			list = append(list, bits-less)
		}
	default:
		for less := n; less != 0; less /= 2 {
			list = append(list, uint64(n-less))
		}
	}
	return list
}
