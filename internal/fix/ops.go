package fix

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/recorder"
	"github.com/unheap/unheap/internal/result"
)

// chooseOps pins each benchmark's ops for all rounds, and returns the measurement
// to compare those with. There are many rounds, so a benchmark gets a tenth of
// its full run if that gives the same figures.
func (e *engine) chooseOps(ctx context.Context, full *version) (*version, error) {
	const fewest = 20 // for one op in ten
	e.ops = map[result.ID]int{}
	cut := 0
	for _, w := range full.Workloads {
		if e.ops[w.ID] = w.N; e.Benchtime == "" && w.Kind == result.Benchmark && w.N/10 >= fewest {
			e.ops[w.ID], cut = w.N/10, cut+1
		}
	}
	if cut == 0 {
		return full, nil
	}
	short, err := e.measure(ctx, nil, nil)
	if err != nil {
		return nil, err
	}
	restored := 0
	for old, now := range pairs(full.Result, short.Result) {
		if e.ops[old.ID] < old.N && (now == nil || now.N == 0 || !sameFigures(old, now)) {
			e.ops[old.ID], restored = old.N, restored+1
		}
	}
	switch {
	case restored == cut || failure(full.Result, short.Result) != "":
		e.ops = nil
		return full, nil
	case restored > 0:
		return e.measure(ctx, nil, nil)
	}
	return short, nil
}

func sameFigures(a, b *result.Workload) bool {
	outcome, was, is := share(a, b, everything)
	return outcome == result.Same && math.Abs(was.BytesPerOp-is.BytesPerOp) <= max(1, was.BytesPerOp/50)
}

// passes runs each workload of a package for the same ops every time, so that
// counts compare exactly.
func (e *engine) passes(pkg string) []measure.Pass {
	var passes []measure.Pass
	for _, w := range e.original.Workloads {
		if w.Package != pkg {
			continue
		}
		procs := w.Procs
		if len(e.CPU) == 0 {
			procs = 0
		}
		i := slices.IndexFunc(passes, func(p measure.Pass) bool { return p.Procs == procs })
		if i < 0 {
			i, passes = len(passes), append(passes, measure.Pass{Procs: procs, Plan: recorder.Plan{Ops: map[string]int{}}})
		}
		if w.Kind == result.Benchmark {
			passes[i].Plan.Ops[w.Name] = cmp.Or(e.ops[w.ID], w.N)
		}
	}
	return passes
}
