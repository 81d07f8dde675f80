package fix

import (
	"context"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/result"
)

// chooseOps pins each benchmark's ops for all rounds, and returns the measurement
// to compare those with. There are many rounds, so a benchmark gets a tenth of
// its full run if that gives the same figures.
func (e *engine) chooseOps(ctx context.Context, full *version) (*version, error) {
	const fewest = 20 // for one op in ten
	e.Ops = measure.OpsOf(full.Result)
	cut := 0
	for id, n := range e.Ops {
		if e.Benchtime == "" && n/10 >= fewest {
			e.Ops[id], cut = n/10, cut+1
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
		if old.Kind == result.Benchmark && e.Ops[old.ID] < old.N && (now == nil || now.N == 0 || !sameFigures(old, now)) {
			e.Ops[old.ID], restored = old.N, restored+1
		}
	}
	switch {
	case restored == cut || failure(full.Result, short.Result) != "":
		e.Ops = measure.OpsOf(full.Result)
		return full, nil
	case restored > 0:
		return e.measure(ctx, nil, nil)
	}
	return short, nil
}

func sameFigures(a, b *result.Workload) bool {
	outcome, was, is := compare.Functions(a, b, everything)
	return outcome == result.Same && compare.SameBytes(was.BytesPerOp, is.BytesPerOp)
}
