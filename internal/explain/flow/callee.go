package flow

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
)

// An entrance is a function entered with the reference in one parameter.
type entrance struct {
	fn           *source.Func
	param, depth int
	inlined      bool
}

// A resultFlow says that a function's nth result leads to the reference.
type resultFlow struct{ nth, depth int }

// parameter returns a function's parameter, or nil. The receiver is -1.
func parameter(fn *source.Func, param int) *types.Var {
	if fn == nil || fn.Signature() == nil || param >= fn.Signature().Params().Len() {
		return nil
	}
	if param < 0 {
		return fn.Signature().Recv()
	}
	return fn.Signature().Params().At(param)
}

// enter walks a callee's body. A recursive call finds no exits of its own.
func (t *Tracer) enter(in entrance) []exit {
	in.inlined = false
	exits, known := t.entered[in]
	if v := parameter(in.fn, in.param); !known && v != nil {
		t.entered[in] = nil
		w := t.newWalk(nil)
		w.variable(ref{at: in.fn.Syntax(), depth: in.depth}, v)
		exits = w.finish()
		t.entered[in] = exits
	}
	return exits
}

// effect returns whether a callee lets the reference reach the heap, and which
// results lead to it. The compiler's word is taken where it gives one, but that
// is about a real call: inlined, the callee may leak less.
func (t *Tracer) effect(in entrance) (heap bool, results []resultFlow) {
	v := parameter(in.fn, in.param)
	facts := t.notes.At(in.fn.File, v.Pos(), escape.Leaks, escape.Stays)
	leaks := slices.ContainsFunc(facts, func(f *escape.Fact) bool { return f.Kind == escape.Leaks && f.Target == "" })
	if len(facts) == 0 || leaks && in.inlined {
		for _, e := range t.enter(in) {
			if _, forced := e.toHeap(in.inlined); forced {
				heap = true
			} else {
				results = append(results, *e.result)
			}
		}
		return heap, results
	}
	for _, f := range facts {
		if f.Kind != escape.Leaks || f.Subject != v.Name() || f.Derefs > in.depth {
			continue
		}
		if f.Target == "" {
			heap = heap || f.Derefs == 0 || t.ContentDepth(in.fn, v) <= in.depth
		} else if nth := resultIndex(in.fn, f.Target); nth >= 0 {
			results = append(results, resultFlow{nth, in.depth - f.Derefs})
		}
	}
	return heap, results
}

// Effect reports whether what a parameter points to, depth pointers further on,
// must be on the heap, and whether a result can lead to it.
func (t *Tracer) Effect(fn *source.Func, param, depth int) (heap, toResult bool) {
	heap, results := t.effect(entrance{fn: fn, param: param, depth: depth})
	return heap, len(results) > 0
}

// ContentDepth returns how many pointers lie between a parameter and the
// content that it leaks to the heap.
func (t *Tracer) ContentDepth(fn *source.Func, v *types.Var) int {
	depth := 0
	for _, f := range t.notes.At(fn.File, v.Pos(), escape.Reaches) {
		if f.Derefs > 0 && resultIndex(fn, f.Target) < 0 && (depth == 0 || f.Derefs < depth) {
			depth = f.Derefs
		}
	}
	return max(depth, 1)
}

// resultIndex finds a result by the compiler's name for it.
func resultIndex(fn *source.Func, name string) int {
	results := fn.Signature().Results()
	for i := range results.Len() {
		if name == results.At(i).Name() || name == fmt.Sprint("~r", i) {
			return i
		}
	}
	return -1
}

// resolve follows an exit through its callees, nearest first.
func (t *Tracer) resolve(start exit) []Way {
	const mostWays, mostCalls = 6, 200
	if start.callee == nil {
		return []Way{start.steps}
	}
	var ways []Way
	seen := map[entrance]bool{*start.callee: true}
	// gate is the user's step by which a path went into a library. Once a way
	// behind it is known, the others add nothing that the user could change.
	type path struct {
		exit
		gate source.Syntax
	}
	passed := map[source.Syntax]bool{}
	for queue := []path{{exit: start}}; len(queue) > 0 && len(ways) < mostWays && len(seen) < mostCalls; queue = queue[1:] {
		p := queue[0]
		if !p.gate.Exists() && !t.own(p.callee.fn.File.Location) {
			p.gate = p.steps.Last().Operand
		}
		if passed[p.gate] {
			continue
		}
		for _, e := range telling(t.enter(*p.callee)) {
			e, heap := e.toHeap(p.callee.inlined)
			e.steps = slices.Concat(p.steps, e.steps)
			switch {
			case !heap || passed[p.gate]:
			case e.callee == nil:
				ways = append(ways, e.steps)
				passed[p.gate] = p.gate.Exists()
			case !seen[*e.callee]:
				seen[*e.callee] = true
				queue = append(queue, path{e, p.gate})
			}
		}
	}
	if len(ways) == 0 {
		lost := start.steps.Last()
		lost.Move = Lost
		return []Way{append(slices.Clone(start.steps[:len(start.steps)-1]), lost)}
	}
	return ways
}

// telling puts panics last: a function's purpose explains more than its checks.
func telling(exits []exit) []exit {
	exits = slices.Clone(exits)
	rank := func(e exit) int {
		if e.steps.Last().Move == Panic {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(exits, func(a, b exit) int { return rank(a) - rank(b) })
	return exits
}
