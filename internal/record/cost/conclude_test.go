package cost

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/result"
)

func TestConclusions(t *testing.T) {
	for _, c := range []struct {
		kind result.Kind
		cost result.Cost
		want string
	}{
		// Wilson's interval for 20 of 1000 is 1.3% to 3.07%.
		{result.Benchmark, result.Cost{Samples: 1000, AllocCPUShare: 0.015, GCCPUShare: 0.005}, "take 2% of the CPU time: at most 4% to gain here"},
		{result.Benchmark, result.Cost{Samples: 100, AllocCPUShare: 1}, "at most 100% to gain"},
		{result.Benchmark, result.Cost{Samples: 12, AllocCPUShare: 0.5}, "Too few samples of the CPU (12) to say what allocating costs; raise -benchtime"},
		{result.Program, result.Cost{}, "give the program more work"},
	} {
		w := &result.Workload{ID: result.ID{Kind: c.kind}, Exact: true, AllocsPerOp: 1, Cost: &c.cost}
		if conclude(w); !strings.Contains(w.Cost.Conclusion, c.want) {
			t.Errorf("got %q, want %q", w.Cost.Conclusion, c.want)
		}
	}
}

func TestTimelineKeepsTotals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var line timeline
	var elapsed, paused, peak int64
	for range 10_000 {
		ns, state := 1+random.Int64N(1<<random.IntN(24)), heapState{heap: random.Int64N(1 << 30), stopped: random.IntN(4) == 0}
		line.pass(ns, state)
		if elapsed, peak = elapsed+ns, max(peak, state.heap); state.stopped {
			paused += ns
		}
	}
	got, gotPeak := line.result()
	for _, ns := range got.PauseNs {
		paused -= ns
	}
	if steps := int64(len(got.PauseNs)); gotPeak != peak || paused != 0 || steps > mostSteps || steps != (elapsed+got.StepNs-1)/got.StepNs {
		t.Errorf("peak %d of %d, %d ns of pauses lost, %d steps of %d ns for %d", gotPeak, peak, paused, steps, got.StepNs, elapsed)
	}
}
