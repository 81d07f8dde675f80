//go:build ignore

// This file is added to package runtime. It gives each allocation to the calls that are
// open on its goroutine. A hook marks where a call begins. It has ended once its function
// is no longer on the stack, which the next allocation shows. docs/ops.md has the method.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// An unheapHook is the line of a call of print, less unheapHookBase. It holds the
// number of its function above these flags, which are those of recorder.Hook.
type unheapHook uint32

const unheapHookBase = 1 << 28

const (
	unheapNamed unheapHook = 1 << iota
	unheapAPI
	unheapHandler
	unheapNamesRoute
	unheapDispatch
	unheapDispatched
	unheapMethod
	unheapPattern
	unheapHookUnit
)

// An unheapCall is one op. It is the owner of its goroutine, and of those that it starts.
type unheapCall struct {
	next, nextFree *unheapCall
	unheapCallState

	lock    unheapLock
	rows    int
	buckets [64]*unheapRow
	spare   *unheapRow
}

type unheapCallState struct {
	// outer is the call that it lies in, perhaps on the goroutine that started this one.
	outer *unheapCall
	// refs counts the goroutines and the inner calls that point at it.
	refs atomic.Int32
	// kind is unheapNamed, unheapAPI or unheapHandler. It is 0 for the prologue of
	// a function, until its hook tells whether this is an op.
	kind unheapHook
	goid uint64
	// function is on the stack while the call lasts. If it is 0, net/http ends the call.
	function uint64
	workload *unheapWorkload
	// A call counts only in the epoch in which it began. ordinal numbers it in its
	// workload, once it is counted there.
	epoch         uint32
	ordinal       uint64
	ended         bool
	total, server unheapAmount
	unheapRequest
	unheapFollowed
}

var unheapCalls struct {
	on, program bool
	// These are variables, since the runtime prints and ends goroutines where the
	// compiler allows no write barriers, and to keep its initialisation free of cycles.
	onPrint func(pc uintptr, text string, hasText bool) bool
	onExit  func(gp *g)

	epoch     uint32
	lock      unheapLock
	all, free *unheapCall
}

func unheapOpsInit() {
	c := &unheapCalls
	// Hooks must print nothing, even if the binary is run without unheap.
	c.onPrint, c.onExit = unheapOnPrint, unheapOnExit
	if c.on = unheapSetting("UNHEAP_OPS") != "" && UnheapEnabled(); !c.on {
		return
	}
	unheapFollow.name = unheapSetting("UNHEAP_FOLLOW")
	if c.program = unheapState.Load() == unheapOn; c.program && !unheapLives.on {
		defer UnheapWorkFor(UnheapWorkFor(UnheapItself))
		unheapBeforeDeath(unheapLastOps, 0)
	}
}

// unheapIsHook runs the hook that a call of print at pc stands for, if there is one.
func unheapIsHook(pc uintptr, text string, hasText bool) bool {
	gp := getg()
	mp := gp.m
	return unheapCalls.onPrint != nil && gp == mp.curg && mp.locks|mp.mallocing|mp.dying == 0 && unheapCalls.onPrint(pc, text, hasText)
}

func unheapOnPrint(pc uintptr, text string, hasText bool) bool {
	at := unheapDescribe(pc)
	switch hook := at.hook; {
	case hook == 0 || !unheapCalls.on || unheapOwnerOf(getg()) == UnheapItself:
	case hook&(unheapMethod|unheapPattern) != 0:
		unheapHearRoute(hook, text)
	case hasText: // the end of a println
	case hook&(unheapDispatch|unheapDispatched) != 0:
		unheapHearDispatch(hook)
	default:
		unheapEnterFunction(hook, at.function())
	}
	return at.hook != 0
}

func unheapEnterFunction(hook unheapHook, function uint64) {
	top := unheapCallOf(getg())
	// Most calls of an API come from within, and end no other call.
	if hook%unheapHookUnit == unheapAPI && (top == nil || top.function != function && top.outer == nil) && !unheapCalledByTest() {
		return
	}
	var prologue *unheapCall
	if top != nil && top.kind == 0 && top.isOwn() && top.function == function {
		prologue = top
		prologue.refs.Add(1)
		top.leave()
	}
	unheapEndCalls(function)
	if hook&unheapHandler != 0 {
		unheapEnterHandler(hook, function, prologue)
	}
	kind := hook & unheapNamed
	if kind != 0 && unheapFindCall(func(c *unheapCall) bool { return c.kind == unheapNamed && c.function == function }) != nil {
		kind = 0
	} else if kind == 0 && hook&unheapAPI != 0 && unheapFindCall(func(c *unheapCall) bool { return c.kind == unheapAPI }) == nil && unheapCalledByTest() {
		kind = unheapAPI
	}
	if kind != 0 {
		unheapBeginCall(kind, function, unheapWorkloadOf(false, hook/unheapHookUnit), prologue)
	}
	prologue.release()
}

// unheapCallOf returns a goroutine's innermost call, or nil.
func unheapCallOf(gp *g) *unheapCall {
	if owner := unheapOwnerOf(gp); owner >= unheapFirstWorkload && unheapCalls.on {
		return (*unheapCall)(unsafe.Pointer(uintptr(owner) * 8))
	}
	return nil
}

func unheapSetCall(c *unheapCall) {
	unheapSetOwner(getg(), UnheapOwner(uintptr(unsafe.Pointer(c))/8))
}

func unheapFindCall(is func(*unheapCall) bool) *unheapCall {
	c := unheapCallOf(getg())
	for c != nil && !is(c) {
		c = c.outer
	}
	return c
}

// isOwn tells a call of this goroutine's from one that it has inherited.
func (c *unheapCall) isOwn() bool { return c.goid == getg().goid }

// unheapEndCalls ends this goroutine's calls that have returned. The innermost frame
// of the function that is being entered, if one is, belongs to none of them.
func unheapEndCalls(entered uint64) {
	for c := unheapCallOf(getg()); c != nil && c.isOwn() && c.function > unheapAnyServeHTTP; c = unheapCallOf(getg()) {
		if c.kind != 0 && unheapOnStack(c.function, bool2int(c.function == entered)) {
			return
		}
		c.end()
	}
}

// unheapBeginCall gives the new call what the prologue, which may be nil, has allocated.
func unheapBeginCall(kind unheapHook, function uint64, w *unheapWorkload, prologue *unheapCall) *unheapCall {
	s := &unheapCalls
	s.lock.lock()
	c := s.free
	if c != nil {
		s.free = c.nextFree
	} else {
		c = unheapNew[unheapCall](1)
		c.next, s.all = s.all, c
	}
	// The goroutine's reference to the outer call becomes this one's.
	c.unheapCallState = unheapCallState{outer: unheapCallOf(getg()), kind: kind, goid: getg().goid, function: function, workload: w, epoch: s.epoch}
	c.refs.Store(1)
	if prologue != nil {
		c.total, c.rows, c.buckets = prologue.total, prologue.rows, prologue.buckets
		prologue.total, prologue.rows, prologue.buckets = unheapAmount{}, 0, [len(c.buckets)]*unheapRow{}
		c.spare, prologue.spare = prologue.spare, c.spare
	}
	s.lock.unlock()
	if unheapSetCall(c); unheapFollow.name != "" {
		c.follow(prologue != nil && prologue.isFollowed)
	}
	return c
}

// end is for this goroutine's innermost call.
func (c *unheapCall) end() {
	c.ended = true
	c.leave()
}

// leave gives this goroutine to the outer call.
func (c *unheapCall) leave() {
	if c.outer != nil {
		c.outer.refs.Add(1)
	}
	unheapSetCall(c.outer)
	c.release()
}

// release drops a reference. With the last one, nothing more can be added to the call.
func (c *unheapCall) release() {
	for s := &unheapCalls; c != nil && c.refs.Add(-1) == 0; {
		outer := c.outer
		c.lock.lock()
		s.lock.lock()
		c.book(true)
		c.lock.unlock()
		c.nextFree, s.free = s.free, c
		s.lock.unlock()
		c = outer
	}
}

// unheapBeforeGo runs before a goroutine is started, which inherits the calls that are open.
func unheapBeforeGo() {
	if gp := getg(); unheapCalls.on && gp == gp.m.curg {
		unheapEndCalls(0)
	}
}

// unheapAfterInherit leaves net/http's own goroutines, and those that a test starts for
// the arguments of ServeHTTP, out of the request.
func unheapAfterInherit(child *g) {
	c := unheapCallOf(child)
	if c != nil && (c.inServer || c.function == unheapAnyServeHTTP && !c.reached) {
		c = c.outer
		unheapSetOwner(child, UnheapOwner(uintptr(unsafe.Pointer(c))/8))
	}
	if c != nil {
		c.refs.Add(1)
	}
}

func unheapOnExit(gp *g) {
	innermost := unheapCallOf(gp)
	for c := innermost; c != nil && c.goid == gp.goid; c = c.outer {
		c.ended = true
	}
	unheapSetOwner(gp, unheapProcess)
	innermost.release()
}

// unheapRecordOp is unheapRecord, and also adds the allocation to the calls that it belongs to.
// While lives are followed, it returns nil for what the followed calls do not allocate.
//
//go:noinline
func unheapRecordOp(size uintptr, typ *_type) *unheapEntry {
	mp := acquirem()
	e := unheapRecord(size, typ, unsafe.Pointer(getfp()))
	if e != nil && unheapCalls.on && mp.curg != nil && !unheapCredit(mp.curg, e, size) && unheapFollow.name != "" {
		e = nil
	}
	releasem(mp)
	return e
}

// unheapCredit reports whether one of the calls is followed.
func unheapCredit(gp *g, e *unheapEntry, size uintptr) (followed bool) {
	// The system stack allocates for a go statement, after unheapBeforeGo.
	onOwnStack := gp == getg()
	if onOwnStack {
		if c, at := unheapCallOf(gp), e.site(); at == nil || at.prologue == 0 {
			for ; c != nil && c.isOwn() && c.function > unheapAnyServeHTTP && (c.kind == 0 || !e.isBelow(c.function)); c = unheapCallOf(gp) {
				c.end()
			}
		} else if c == nil || c.kind != 0 || c.function != at.prologue || !c.isOwn() {
			unheapEndCalls(at.prologue * uint64(bool2int(!at.inlined)))
			unheapBeginCall(0, at.prologue, nil, nil)
		}
	}
	for c := unheapCallOf(gp); c != nil; c = c.outer {
		if c.function == unheapAnyServeHTTP && c.goid == gp.goid {
			if onOwnStack && !e.isBelow(c.function) || !onOwnStack && !c.reached {
				continue // the test makes the arguments
			}
			c.reached = true
		}
		if followed = followed || c.isFollowed && !c.inServer; unheapFollow.name == "" {
			c.add(e, size, unheapByClock(gp))
		}
	}
	return followed
}

// site returns where the runtime was called, or nil.
func (e *unheapEntry) site() *unheapPC {
	for _, pc := range e.pcs() {
		if at := unheapDescribe(pc); at.function() != 0 {
			return at
		}
	}
	return nil
}

// isBelow reports whether a function is on the stack, which is the entry's.
func (e *unheapEntry) isBelow(function uint64) bool {
	if e.below[0] == function || e.below[1] == function {
		return true
	}
	found := unheapOnStack(function, 0)
	if found {
		e.below = [...]uint64{function, e.below[0]}
	}
	return found
}
