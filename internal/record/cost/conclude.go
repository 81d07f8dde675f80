package cost

import (
	"fmt"
	"math"

	"github.com/unheap/unheap/internal/result"
)

// enoughSamples keeps a share within about 14 points of the truth.
const enoughSamples = 50

// conclude words the conclusion, once the workload has its cost.
func conclude(w *result.Workload) {
	c := w.Cost
	c.TooFewSamples = c.Samples < enoughSamples
	share := c.AllocCPUShare + c.GCCPUShare
	stray, _ := w.Stray() // in a long run the runtime makes a few for itself
	switch {
	case w.Exact && (w.AllocsPerOp == 0 || stray > 0 && stray == w.Attributed) && c.GCCycles == 0 && c.AllocCPUShare == 0:
		c.Conclusion = "It does not allocate, so there is nothing to gain here."
	case c.TooFewSamples && w.Kind == result.Benchmark:
		c.Conclusion = fmt.Sprintf("Too few samples of the CPU (%d) to say what allocating costs; raise -benchtime.", c.Samples)
	case c.TooFewSamples:
		c.Conclusion = fmt.Sprintf("Too few samples of the CPU (%d) to say what allocating costs; give the program more work.", c.Samples)
	default:
		c.Conclusion = fmt.Sprintf("Allocating and collecting take %.0f%% of the CPU time: at most %.0f%% to gain here, allowing for sampling error.",
			100*share, math.Ceil(100*upperBound(share, c.Samples)))
	}
}

// upperBound returns the top of Wilson's 95% interval for a share of n samples.
func upperBound(share float64, samples int64) float64 {
	const z = 1.96
	n := float64(samples)
	return min(1, (share+z*z/(2*n)+z*math.Sqrt(max(0, share*(1-share))/n+z*z/(4*n*n)))/(1+z*z/n))
}

// overhead returns the part of the samples that the tracer and the recorder took.
func (t *Trace) overhead() float64 {
	var own, all int64
	for s, n := range t.samples {
		if all += n; s.work() == measuring {
			own += n
		}
	}
	if all < enoughSamples {
		return 0
	}
	return float64(own) / float64(all)
}

// Slowed reports whether measuring made the run noticeably slower.
func (t *Trace) Slowed() bool { return t.overhead() >= 0.05 }

// notes returns the reasons to doubt the figures.
func (t *Trace) notes() []string {
	var list []string
	if t.cutShort {
		list = append(list, "The process ended without the chance to finish its trace, so up to its last second is missing.")
	}
	if t.outsideGo {
		list = append(list, "Time in system calls and in C is left out, since on Windows the profiler cannot tell work from waiting there.")
	}
	took := fmt.Sprintf("Measuring itself took %.0f%% of the CPU time, which the shares leave out", 100*t.overhead())
	switch {
	case t.UntracedNsPerOp > 0:
		list = append(list, took+". The time per op comes from a further run without it.")
	case t.Slowed():
		list = append(list, took+". The times are longer than without it.")
	}
	return list
}
