package result

import (
	"fmt"
	"slices"
)

// A Cost is what a workload spent in a second run, without the recorder. Shares
// are parts of its CPU samples, from 0 to 1. See docs/cost.md.
type Cost struct {
	NsPerOp       float64 `json:"ns_per_op"`
	AllocCPUShare float64 `json:"alloc_cpu_share"`
	// GCCPUShare is the sum of GC's parts, and no part of AllocCPUShare.
	GCCPUShare    float64 `json:"gc_cpu_share"`
	GCCycles      int     `json:"gc_cycles"`
	STWCount      int     `json:"stw_count"`
	STWTotalNs    int64   `json:"stw_total_ns"`
	STWMaxNs      int64   `json:"stw_max_ns"`
	HeapPeakBytes int64   `json:"heap_peak_bytes"`

	// N and DurationNs are this run's ops and its measured time.
	N          int   `json:"n"`
	DurationNs int64 `json:"duration_ns"`
	// Samples stand for CPUNs of time on all CPUs together.
	Samples int64 `json:"samples"`
	CPUNs   int64 `json:"cpu_ns"`
	// TooFewSamples is set if the shares are too rough to act on.
	TooFewSamples bool `json:"too_few_samples,omitempty"`
	// Conclusion is one sentence, and Notes say why the figures may mislead.
	Conclusion string   `json:"conclusion"`
	Notes      []string `json:"notes,omitempty"`

	GC   GCShares  `json:"gc_cpu"`
	Time TimeSplit `json:"time"`
	// Goroutines counts the workload's goroutines that ran, and Threads the
	// threads that ran those or the runtime's.
	Goroutines int `json:"goroutines"`
	Threads    int `json:"threads"`

	// Lines is ordered by flat share, the largest first.
	Lines    []LineCost `json:"lines"`
	Stacks   CPUStacks  `json:"stacks,omitzero"`
	Timeline Timeline   `json:"timeline,omitzero"`
}

// GCShares divides the collector's share of the CPU.
type GCShares struct {
	Background float64 `json:"background"`
	Assist     float64 `json:"assist"`
	Sweep      float64 `json:"sweep"`
	// Other is write barriers, starting and ending cycles, and returning memory.
	Other float64 `json:"other"`
}

// A TimeSplit divides the time in which the workload's goroutines had work to
// do, added up over all of them. The parts do not overlap.
type TimeSplit struct {
	RunningNs   int64 `json:"running_ns"`
	AssistingNs int64 `json:"assisting_ns"`
	SweepingNs  int64 `json:"sweeping_ns"`
	PausedNs    int64 `json:"paused_ns"`
	// WaitingNs is time spent ready to run, waiting for a CPU.
	WaitingNs int64 `json:"waiting_ns"`
}

// Total returns the sum of the parts.
func (t TimeSplit) Total() int64 {
	return t.RunningNs + t.AssistingNs + t.SweepingNs + t.PausedNs + t.WaitingNs
}

// A LineCost is the CPU of one line of the user's code.
type LineCost struct {
	Frame
	// Flat is the line's own work, with that of the library and the runtime
	// below it. Cum adds the user's functions that it calls.
	Flat float64 `json:"flat_share"`
	Cum  float64 `json:"cum_share"`
	// Alloc is the part of Flat that went to the allocator.
	Alloc float64 `json:"alloc_share"`
}

// CPUStacks says that the stack numbered Stack[i] was sampled Samples[i] times.
// Of the runtime's frames, a stack keeps the one that was called, and below it
// one without a file, such as "(allocating)", for allocator or collector work.
type CPUStacks struct {
	Stack   []int   `json:"stack"`
	Samples []int64 `json:"samples"`
}

// A Timeline cuts the measured time into at most 200 steps. Each list has one
// number for each step, and the last step may be short.
type Timeline struct {
	StepNs int64 `json:"step_ns"`
	// HeapLow and HeapHigh bound the heap's bytes during the step, and HeapGoal
	// is the size by which the collector aimed to finish, or 0 if it was off.
	HeapLow  []int64 `json:"heap_low"`
	HeapHigh []int64 `json:"heap_high"`
	HeapGoal []int64 `json:"heap_goal"`
	// Cycles counts the collections that began, GCNs is the time that one was
	// under way, and PauseNs the time that the world was stopped.
	Cycles  []int64 `json:"cycles"`
	GCNs    []int64 `json:"gc_ns"`
	PauseNs []int64 `json:"pause_ns"`
}

// A SiteCost is a site's part of its workload's Cost.
type SiteCost struct {
	// AllocCPUShare and AllocNsPerOp are the allocator's time for this site.
	AllocCPUShare float64 `json:"alloc_cpu_share"`
	AllocNsPerOp  float64 `json:"alloc_ns_per_op"`
	// GCCPUShareEstimate shares the collector's CPU out by bytes allocated.
	GCCPUShareEstimate float64 `json:"gc_cpu_share_estimate"`
}

// CPUShare returns the site's share with the estimate, or 0 if it has no cost.
func (c *SiteCost) CPUShare() float64 {
	if c == nil {
		return 0
	}
	return c.AllocCPUShare + c.GCCPUShareEstimate
}

func (c *Cost) validate(workload string, nodes int) error {
	if c == nil {
		return nil
	}
	if len(c.Stacks.Stack) != len(c.Stacks.Samples) || slices.ContainsFunc(c.Stacks.Stack, func(n int) bool { return n < 0 || n >= nodes }) {
		return fmt.Errorf("the cost of %s refers to a stack that is missing", workload)
	}
	t := &c.Timeline
	for _, list := range [][]int64{t.HeapHigh, t.HeapGoal, t.Cycles, t.GCNs, t.PauseNs} {
		if len(list) != len(t.HeapLow) {
			return fmt.Errorf("the timeline of %s has lists of different lengths", workload)
		}
	}
	return nil
}
