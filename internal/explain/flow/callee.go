package flow

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/unheap/unheap/internal/code/source"
	"github.com/unheap/unheap/internal/explain/escape"
)

// A calleeParam is a function entered with the reference in one parameter.
type calleeParam struct {
	fn            *source.Func
	param, derefs int
	inlined       bool
}

// A resultFlow says that a function's nth result leads to the reference.
type resultFlow struct{ nth, derefs int }

// Param returns a function's parameter, or nil. The receiver is -1.
func Param(fn *source.Func, param int) *types.Var {
	if fn == nil || fn.Signature() == nil || param >= fn.Signature().Params().Len() {
		return nil
	}
	if param < 0 {
		return fn.Signature().Recv()
	}
	return fn.Signature().Params().At(param)
}

// summary returns the exits of a callee's body. A recursive call finds no exits of its own.
func (t *Tracer) summary(in calleeParam) []exit {
	in.inlined = false
	exits, known := t.summaries[in]
	if v := Param(in.fn, in.param); !known && v != nil {
		t.summaries[in] = nil
		w := t.newWalk(nil)
		w.variable(ref{at: in.fn.Syntax(), derefs: in.derefs}, v)
		exits = w.finish()
		t.summaries[in] = exits
	}
	return exits
}

// effect returns whether a callee lets the reference reach the heap, and which
// results lead to it. The compiler's word is taken where it gives one, but that
// is about a real call: inlined, the callee may leak less.
func (t *Tracer) effect(in calleeParam) (heap bool, results []resultFlow) {
	v := Param(in.fn, in.param)
	facts := t.notes.At(in.fn.File, v.Pos(), escape.Leaks, escape.Stays)
	leaks := slices.ContainsFunc(facts, func(f *escape.Fact) bool { return f.Kind == escape.Leaks && f.Target == "" })
	if len(facts) == 0 || leaks && in.inlined {
		for _, e := range t.summary(in) {
			if _, forced := e.toHeap(in.inlined); forced {
				heap = true
			} else {
				results = append(results, *e.result)
			}
		}
		return heap, results
	}
	for _, f := range facts {
		if f.Kind != escape.Leaks || f.Subject != v.Name() || f.Derefs > in.derefs {
			continue
		}
		if f.Target == "" {
			heap = heap || f.Derefs == 0 || t.ContentDerefs(in.fn, v) <= in.derefs
		} else if nth := resultIndex(in.fn, f.Target); nth >= 0 {
			results = append(results, resultFlow{nth, in.derefs - f.Derefs})
		}
	}
	return heap, results
}

// Effect reports whether what a parameter points to, derefs pointers further on,
// must be on the heap, and whether a result can lead to it.
func (t *Tracer) Effect(fn *source.Func, param, derefs int) (heap, toResult bool) {
	heap, results := t.effect(calleeParam{fn: fn, param: param, derefs: derefs})
	return heap, len(results) > 0
}

// ContentDerefs returns how many pointers lie between a parameter and the
// content that it leaks to the heap.
func (t *Tracer) ContentDerefs(fn *source.Func, v *types.Var) int {
	derefs := 0
	for _, f := range t.notes.At(fn.File, v.Pos(), escape.Reaches) {
		if f.Derefs > 0 && resultIndex(fn, f.Target) < 0 && (derefs == 0 || f.Derefs < derefs) {
			derefs = f.Derefs
		}
	}
	return max(derefs, 1)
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
func (t *Tracer) resolve(start exit) []Path {
	const maxPaths, maxCalls = 6, 200
	if start.callee == nil {
		return []Path{start.steps}
	}
	var paths []Path
	seen := map[calleeParam]bool{*start.callee: true}
	// libraryCall is the user's step by which the search went into a library. Once a path
	// beyond it is known, the others add nothing that the user could change.
	type pending struct {
		exit
		libraryCall source.Syntax
	}
	passed := map[source.Syntax]bool{}
	for queue := []pending{{exit: start}}; len(queue) > 0 && len(paths) < maxPaths && len(seen) < maxCalls; queue = queue[1:] {
		p := queue[0]
		if !p.libraryCall.Exists() && !t.own(p.callee.fn.File.Location) {
			p.libraryCall = p.steps.Last().Operand
		}
		if passed[p.libraryCall] {
			continue
		}
		for _, e := range slices.SortedStableFunc(slices.Values(t.summary(*p.callee)), panicsLast) {
			e, heap := e.toHeap(p.callee.inlined)
			e.steps = slices.Concat(p.steps, e.steps)
			switch {
			case !heap || passed[p.libraryCall]:
			case e.callee == nil:
				paths = append(paths, e.steps)
				passed[p.libraryCall] = p.libraryCall.Exists()
			case !seen[*e.callee]:
				seen[*e.callee] = true
				queue = append(queue, pending{e, p.libraryCall})
			}
		}
	}
	if len(paths) == 0 {
		untraced := start.steps.Last()
		untraced.Move = Untraced
		return []Path{append(slices.Clone(start.steps[:len(start.steps)-1]), untraced)}
	}
	return paths
}

// panicsLast orders exits: a function's purpose explains more than its checks.
func panicsLast(a, b exit) int {
	rank := map[Move]int{Panic: 1}
	return rank[a.steps.Last().Move] - rank[b.steps.Last().Move]
}
