package ops

import (
	"testing"

	"github.com/unheap/unheap/internal/record/sample"
)

func TestASiteIsSteadyByWhateverWay(t *testing.T) {
	stack := func(id uint64, line int, count int64) *sample.Stack {
		return &sample.Stack{ID: id, Count: count, Bytes: 8 * count, Frames: []*sample.Frame{{Function: "runtime.newobject"}, {Function: "m.F", Line: line}}}
	}
	repeat := func(stacks ...*sample.Stack) *sample.Window { return &sample.Window{N: 1, Stacks: stacks} }
	steady, slack := steadyStacks(1, []*sample.Window{repeat(stack(1, 7, 5)), repeat(stack(2, 7, 3)), repeat(stack(3, 7, 6), stack(4, 9, 1))})
	if len(steady) != 1 || steady[0].Count != 3 || slack != 2 {
		t.Fatalf("got %v with a slack of %d; want one stack of 3, and 2", steady, slack)
	}
	if rest := firstUse([]*sample.Stack{stack(5, 7, 4)}, steady); len(rest) != 1 || rest[0].Count != 1 || rest[0].Bytes != 8 {
		t.Errorf("got %v for first use; want one allocation of 8 bytes", rest)
	}
}
