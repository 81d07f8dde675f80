package result

import "github.com/unheap/unheap/internal/intern"

// Stacks holds every call stack of a result, as one tree.
type Stacks struct {
	Frames []Frame   `json:"frames,omitempty"`
	Tree   StackTree `json:"stacks,omitzero"`

	frameIndex map[Frame]int
	nodeIndex  map[[2]int]int
}

// A StackTree has one node per distinct stack. Node i runs Frames[Frame[i]],
// and was called from node Parent[i], which is smaller than i, or -1.
type StackTree struct {
	Frame  []int `json:"frame"`
	Parent []int `json:"parent"`
}

// NoStack is the parent of an outermost frame.
const NoStack = -1

// CutFrame stands for the outer frames of a stack that was too deep to keep.
var CutFrame = Frame{Function: "(deeper calls cut)"}

// WorkFrames names the frames that end a CPU stack in the allocator or the collector.
var WorkFrames = []string{"(allocating)", "(collector: other)", "(collector: sweeping)", "(collector: assist)", "(collector: background)"}

// A StackCount is the part of a site that one stack allocated.
type StackCount struct {
	Stack int   `json:"stack"`
	Count int64 `json:"count"`
	Bytes int64 `json:"bytes"`
}

// Push returns the stack in which parent calls f, adding it if it is new.
func (s *Stacks) Push(parent int, f Frame) int {
	if s.frameIndex == nil {
		s.index()
	}
	frame := intern.Index(s.frameIndex, f, &s.Frames, f)
	node := intern.Index(s.nodeIndex, [2]int{parent, frame}, &s.Tree.Frame, frame)
	if node == len(s.Tree.Parent) {
		s.Tree.Parent = append(s.Tree.Parent, parent)
	}
	return node
}

func (s *Stacks) index() {
	s.frameIndex, s.nodeIndex = map[Frame]int{}, map[[2]int]int{}
	for i, f := range s.Frames {
		s.frameIndex[f] = i
	}
	for i, frame := range s.Tree.Frame {
		s.nodeIndex[[2]int{s.Tree.Parent[i], frame}] = i
	}
}

// Stack returns the frames of a stack, innermost first.
func (s *Stacks) Stack(node int) []Frame {
	var frames []Frame
	for ; node != NoStack; node = s.Tree.Parent[node] {
		frames = append(frames, s.Frames[s.Tree.Frame[node]])
	}
	return frames
}

// adopt adds other's stacks, and returns the new number of each.
func (s *Stacks) adopt(other *Stacks) []int {
	nodes := make([]int, len(other.Tree.Frame))
	for i, frame := range other.Tree.Frame {
		parent := other.Tree.Parent[i]
		if parent != NoStack {
			parent = nodes[parent]
		}
		nodes[i] = s.Push(parent, other.Frames[frame])
	}
	return nodes
}
