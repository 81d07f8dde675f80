package explain

import (
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/explain/operation"
	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// A stack is a sampled stack, cut into the runtime's, the library's and the
// user's parts.
type stack struct {
	*sample.Stack
	entry entry
	// runtime is the runtime's frames at the top, and frames the rest. Both
	// are innermost first.
	runtime, frames []*frame
	// user and pool index the innermost frame of the user's code and of a
	// sync.Pool, or are -1.
	user, pool int
}

func (e *Explainer) split(raw *sample.Stack) *stack {
	frames := make([]*frame, len(raw.Frames))
	for i, f := range raw.Frames {
		frames[i] = e.frame(f)
	}
	top := slices.IndexFunc(frames, func(f *frame) bool { return !f.Runtime })
	if top < 0 {
		top = len(frames)
	}
	s := &stack{Stack: raw, entry: entryOf(frames[:top]), runtime: frames[:top], frames: frames[top:]}
	s.frames = slices.Insert(s.frames, 0, e.missingFrames(s)...)
	s.user = slices.IndexFunc(s.frames, func(f *frame) bool { return f.Own })
	s.pool = slices.IndexFunc(s.frames, func(f *frame) bool {
		return f.Function == "sync.(*Pool).Get" || f.Function == "sync.(*Pool).Put"
	})
	if len(s.frames) == 0 {
		s.entry = runtimeInternal
	}
	return s
}

// Recorded is what a site's stack says. It is zero when nothing was run.
type Recorded struct {
	Measured bool
	// Kinds holds the operations that compile to the runtime function that was called.
	Kinds operation.Kind
	// RuntimeCalls names the runtime's functions at the top, innermost first.
	RuntimeCalls []string
	// RuntimeAPI is set if the outermost of them is a library's function.
	RuntimeAPI bool
	// InPool is set below a sync.Pool's Get or Put, and PoolUpkeep if the pool
	// made its own tables.
	InPool, PoolUpkeep bool
	// GrowsBuffer is set if a bytes.Buffer or a strings.Builder grew.
	GrowsBuffer bool
	// Merged is set if several of the user's variables share the allocation.
	Merged bool
	// MovedAt is the line where a slice left its buffer on the stack, or 0.
	MovedAt int
}

func (s *stack) recorded() Recorded {
	r := Recorded{
		Measured: true, Kinds: s.entry.kinds(), RuntimeAPI: s.entry == runtimeAPI, InPool: s.pool >= 0, PoolUpkeep: s.poolUpkeep(),
		GrowsBuffer: growingBuffer(s.via()) != "", Merged: s.merged() && s.user == 0,
	}
	for _, f := range s.runtime {
		r.RuntimeCalls = append(r.RuntimeCalls, f.Function)
	}
	if s.entry == moveSlice {
		r.MovedAt = s.frames[0].Line
	}
	return r
}

// physical returns the frame whose machine code holds frame i.
func (s *stack) physical(i int) int {
	for i+1 < len(s.frames) && s.frames[i].inlined {
		i++
	}
	return i
}

// merged reports whether the allocation holds several variables. The compiler
// makes neighbours without pointers at once, and gives the runtime no type.
func (s *stack) merged() bool { return s.entry == newObject && s.Type == "" }

// poolUpkeep reports whether a sync.Pool allocated for its own tables, as it
// does after each collection.
func (s *stack) poolUpkeep() bool {
	return s.pool >= 0 && strings.HasPrefix(s.frames[0].Function, "sync.") && strings.Contains(s.frames[0].File, "pool")
}

// poolUser returns the user's frame that led to the pool, or nil.
func (s *stack) poolUser() *frame {
	if s.pool >= 0 {
		for _, f := range s.frames[s.pool:] {
			if f.Own {
				return f
			}
		}
	}
	return nil
}

// below returns the frames below the user's, outermost first. A recursion is
// given once, so that its depth does not split a site.
func (s *stack) below() []*frame {
	all := s.frames
	if s.user >= 0 {
		all = all[:s.user]
	}
	kept := make([]*frame, 0, len(all)+1)
	for i, f := range slices.Backward(all) {
		if f.wrapper && i > 0 {
			continue
		}
		if again := slices.IndexFunc(kept, func(k *frame) bool { return k.Function == f.Function }); again >= 0 {
			kept = kept[:again]
		}
		kept = append(kept, f)
	}
	if n := len(s.runtime); n > 0 && (s.entry == runtimeInternal || s.entry == runtimeAPI) {
		kept = append(kept, s.runtime[n-1])
	}
	return kept
}

// via is below, as a result holds it.
func (s *stack) via() []result.Frame {
	below := s.below()
	via := make([]result.Frame, len(below))
	for i, f := range below {
		via[i] = f.Frame
	}
	return via
}

// caller returns the frame that called the user's function, or nil.
func (s *stack) caller() *frame {
	if s.user >= 0 {
		for _, f := range s.frames[s.user+1:] {
			if !f.wrapper {
				return f
			}
		}
	}
	return nil
}

// root returns the outermost line of the user's code, which in a benchmark
// tells the set-up from the loop.
func (s *stack) root() result.Frame {
	for _, f := range slices.Backward(s.frames) {
		if f.Own && !s.Cut {
			return f.Frame
		}
	}
	return result.Frame{}
}

// A prefix is a list of frames: one more than the prefix numbered rest.
type prefix struct {
	rest  int
	frame *frame
}

// A diagnosisKey holds everything that a diagnosis depends on, so that the
// many stacks which differ only further out share one.
type diagnosisKey struct {
	prefix   int
	typeName string
	size     int64
	poolUser *frame
	// The prefix leaves out a library's recursion, which may hide these.
	pooled, inlined bool
}

// originReach is how many callers are searched for where a slice was made.
const originReach = 4

func (e *Explainer) keyOf(s *stack) diagnosisKey {
	key := diagnosisKey{typeName: s.Type, poolUser: s.poolUser(), pooled: s.pool >= 0, inlined: s.physical(0) >= s.user}
	if s.Rounded {
		key.size = s.MaxSize
	}
	var users []*frame
	if s.user >= 0 {
		end := s.physical(s.user) + 1
		if s.user > 0 || strings.Contains(s.frames[0].Function, "[") || s.entry == growSlice || s.entry == mapWork || s.entry == unrecorded {
			end = min(len(s.frames), max(end, s.user+1+originReach))
		}
		users = s.frames[s.user:end]
	}
	for _, frames := range [][]*frame{users, s.below(), s.runtime} {
		for _, f := range frames {
			p := prefix{key.prefix, f}
			if key.prefix = e.prefixes[p]; key.prefix == 0 {
				key.prefix = len(e.prefixes) + 1
				e.prefixes[p] = key.prefix
			}
		}
	}
	return key
}
