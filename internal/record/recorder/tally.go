package recorder

import (
	"cmp"
	"math"
	"slices"

	"github.com/unheap/unheap/internal/record/sample"
)

// tinyBlock is the size of the blocks that small pointer-free objects share.
const tinyBlock = 16

// An entry is a stack as one P's table holds it.
type entry struct {
	sample.Stack
	// identity is equal for the same stack in every P and every run of one process.
	identity             uint64
	tinyCount, tinyBytes int64
}

type checkpoint struct {
	n      int
	counts map[uint64]int64
}

// A tally adds up a workload's windows. A test has several if it calls
// AllocsPerRun, which is left out of its count.
type tally struct {
	pending     []*entry // of a window that is not yet whole
	entries     []*entry
	byIdentity  map[uint64]*entry
	identities  map[uint64]uint64 // by the recorder's hash
	checkpoints []checkpoint

	n           int
	counted     sample.Totals
	collections int64
	goroutines  int64
}

func (t *tally) closeWindow(n int, counted sample.Totals, collections, goroutines int64) {
	for _, e := range t.pending {
		sum := t.byIdentity[e.identity]
		if sum == nil {
			t.byIdentity[e.identity] = e
			t.entries = append(t.entries, e)
			continue
		}
		sum.Count += e.Count
		sum.ByClock += e.ByClock
		sum.Bytes += e.Bytes
		sum.tinyCount += e.tinyCount
		sum.tinyBytes += e.tinyBytes
		sum.MinSize, sum.MaxSize = min(sum.MinSize, e.MinSize), max(sum.MaxSize, e.MaxSize)
	}
	t.pending, t.n = nil, n
	t.counted.Allocs += counted.Allocs
	t.counted.Bytes += counted.Bytes
	t.collections += collections
	t.goroutines = goroutines
}

// Window returns what was measured, or nil if no window was completed.
func (rec *Recording) Window() *sample.Window {
	t := &rec.tally
	if t.n == 0 {
		return nil
	}
	w := &sample.Window{N: t.n, Exact: true, Counted: &t.counted, Collections: t.collections, Goroutines: t.goroutines, OpTime: rec.opTime, Calls: rec.calls}
	var early checkpoint
	for _, point := range t.checkpoints {
		if point.n <= t.n/2 && point.n > early.n {
			early = point
		}
	}
	w.EarlyN = early.n
	counts := map[uint64]int64{}
	for hash, count := range early.counts {
		counts[t.identities[hash]] += count
	}
	stacks := map[uint64]*sample.Stack{}
	for _, e := range t.entries {
		stack := e.Stack
		stack.ID, stack.Early = e.identity, counts[e.identity]
		w.Stacks, stacks[e.identity] = append(w.Stacks, &stack), &stack
	}
	if w.Lives = rec.lives; w.Lives != nil {
		for _, origin := range w.Lives.Origins {
			origin.Stack = stacks[t.identities[origin.Hash]]
		}
	}
	t.shareTinyBlocks(w.Stacks)
	slices.SortStableFunc(w.Stacks, func(a, b *sample.Stack) int { return cmp.Compare(b.Count, a.Count) })
	return w
}

// shareTinyBlocks divides the bytes of the shared blocks, which only the
// runtime's total reveals, among the tiny objects by the size that they asked for.
func (t *tally) shareTinyBlocks(stacks []*sample.Stack) {
	blocks := t.counted.Bytes
	var count, asked int64
	for _, e := range t.entries {
		blocks -= e.Bytes
		count += e.tinyCount
		asked += e.tinyBytes
	}
	if asked == 0 {
		return
	}
	blocks = min(max(blocks, 0), count*tinyBlock)
	var askedSoFar, given int64
	for i, e := range t.entries {
		askedSoFar += e.tinyBytes
		due := int64(math.Round(float64(blocks) * float64(askedSoFar) / float64(asked)))
		stacks[i].Bytes += due - given
		given = due
	}
}
