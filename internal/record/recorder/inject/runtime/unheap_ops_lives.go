//go:build ignore

// This file is added to package runtime. In the pass that follows lives, it makes
// the calls of one workload the ops, while the tests run again and again.

package runtime

import (
	"internal/runtime/atomic"
	"internal/strconv"
	"internal/stringslite"
	"unsafe"
)

// unheapFollowed is the part of a call that only this pass needs.
type unheapFollowed struct {
	// turn numbers a request among those of its round, from 1.
	turn                uint32
	isFollowed, isFresh bool
}

type unheapFollowState struct {
	// name is as recorder.FollowCalls has it.
	name     string
	function uint64
	// A request learns its route late, so the round before tells which turns are the workload's.
	turns  atomic.Uint32
	wanted [1 << 16]bool
	// marking is set after the rehearsal, and calls counts the workload's since it was last asked for.
	marking bool
	calls   atomic.Uint32
	turn    uint32 // a semaphore, for one mark at a time
}

var unheapFollow unheapFollowState

func (s *unheapFollowState) is(w *unheapWorkload) bool {
	number, pattern, _ := stringslite.Cut(s.name, " ")
	function, _ := strconv.Atoi(number[1:])
	return w.isRequest == (number[0] == 'r') && int(w.function) == function && w.pattern == pattern
}

// rehearse hears of each call as it is counted.
func (s *unheapFollowState) rehearse(c *unheapCall) {
	if s.name == "" {
		return
	}
	is := s.is(c.workload)
	if is && c.kind != unheapHandler {
		s.function = c.function
	}
	if s.calls.Add(int32(bool2int(is))); c.turn != 0 {
		s.wanted[c.turn%uint32(len(s.wanted))] = is
	}
}

// follow begins an op, if the call is the workload's and its prologue has not done that.
func (c *unheapCall) follow(begun bool) {
	s := &unheapFollow
	switch {
	case c.kind == 0:
		c.isFollowed = s.marking && c.function == s.function && unheapFindCall(func(c *unheapCall) bool { return c.isFollowed }) == nil
		c.isFresh = c.isFollowed
		return // see unheapMarkPrologue
	case c.kind != unheapHandler:
		c.isFollowed = s.marking && s.is(c.workload)
	case c.function != 0 || c.reached:
		c.turn = s.turns.Add(1)
		c.isFollowed = s.marking && s.wanted[c.turn%uint32(len(s.wanted))]
	}
	if c.isFresh = c.isFollowed; c.isFollowed && !begun {
		UnheapMarkCall()
	}
}

// unheapMarkPrologue begins the op of a call that allocates before its hook. It runs where the allocator may stop the world.
func unheapMarkPrologue() {
	if c := unheapCallOf(getg()); c != nil && c.kind == 0 && UnheapBegan() {
		UnheapMarkCall()
	}
}

// UnheapMarkCall begins an op on this goroutine, whichever made the last.
func UnheapMarkCall() {
	defer UnheapWorkFor(UnheapWorkFor(UnheapItself))
	semacquire(&unheapFollow.turn)
	unheapOps.driver.Store(uintptr(unsafe.Pointer(getg())))
	UnheapOp("")
	semrelease(&unheapFollow.turn)
}

// UnheapFollowsCalls reports whether this process follows the lives of one workload's calls.
func UnheapFollowsCalls() bool { return unheapFollow.name != "" }

// UnheapNextRound returns how many calls the workload had in the round of tests
// that has just ended. From the next on they are marked, if that is asked for.
func UnheapNextRound(mark bool) int {
	s := &unheapFollow
	if s.turns.Store(0); mark && !s.marking {
		s.marking, s.turn = true, 1
	}
	return int(s.calls.Swap(0))
}

// UnheapBegan reports whether the hook just before it has begun an op.
func UnheapBegan() bool {
	c := unheapCallOf(getg())
	if c == nil || !c.isFresh || !c.isOwn() {
		return false
	}
	c.isFresh = false
	return true
}

// UnheapCallReturns is deferred, with what UnheapBegan said and pointers to the function's arguments and results.
//
//go:noinline
func UnheapCallReturns(began bool, variables ...any) {
	if began && unheapOps.unreturned {
		defer UnheapWorkFor(UnheapWorkFor(UnheapItself))
		unheapOps.returned(&struct{}{}, variables)
	}
}

// unheapIsBystander reports whether calls are followed, and none of them started a goroutine.
// What the tests themselves leave waiting is no leak of the calls.
func unheapIsBystander(gp *g) bool {
	for c := unheapCallOf(gp); c != nil; c = c.outer {
		if c.isFollowed && c.goid != gp.goid {
			return false
		}
	}
	return unheapFollow.name != ""
}
