//go:build ignore

// This file is added to package runtime. It follows the objects of a workload with
// ops, and decides when to walk the heap. Budgets count work, not time, so that two
// runs walk at the same points.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

const (
	// A round spends about unheapBudget on walks that refine its figures, and up to
	// unheapLargeBudget, or unheapFewWalks, on those without which a site has no life.
	unheapBudget      = 1 << 19
	unheapLargeBudget = 1 << 24
	unheapFewWalks    = 20
	// A site is watched in its first few ops, and in a window before each checkpoint.
	unheapFirstOps  = 3
	unheapMaxWindow = 6
	// Where slices or maps grow, the objects of so many ops are listed, for the spread of their sizes.
	unheapSizedOps = 600
)

// unheapSiteWatch is what a round has learnt about a site.
type unheapSiteWatch struct {
	watching   bool // in its latest op
	watchedOps uintptr
	// most is the most that it made in a watched op, and peak the most of one op
	// that were seen alive at once. asked counts the walks just before a third or later one.
	most, peak, asked uintptr
	askedAtLast       uintptr
	askAt             uintptr
	returned          uintptr // of its latest op
	allReturned       bool    // in the watched op before that
	// aged is its aged bytes outside pools at the latest checkpoint, and agedEarly
	// at the last one in the first two fifths of the round.
	aged, agedEarly uintptr
}

type unheapOpsState struct {
	// aim is the ops of this round, or 0 while nothing is to be walked.
	aim, first, checkpoint uint32
	window                 uint32 // how many ops before the next checkpoint are watched
	before                 uint32 // the last op of the round before
	inOp, timed            bool
	pending                bool // some cohort's fate is open
	unreturned             bool // a watched object is newer than the last call's return
	// The op's watched objects are listed if listing is set, and all of them if sizing is.
	listing, sizing    bool
	births, lastBirths uintptr
	markPC             uintptr

	smallest, gained uintptr

	// paces holds the nanoseconds that an op took in the latest stretches without a walk,
	// the last of which began at resumed.
	paces     [3]int64
	resumed   int64
	resumedOp uint32

	cost, began uint64 // the work of the latest census, and that before this round
	opBegan     uint64
	restless    int // how often other goroutines did not come to rest
	goroutines  struct{ now, early int }
	resultsMark uint32
	roots       unheapList[uintptr] // of the walks from results that were cut short
	driver      atomic.Uintptr      // the goroutine that makes ops
	driverID    uint64
	takeovers   atomic.Int32
}

var unheapOps unheapOpsState

// UnheapAim says how many ops the timer will have seen at the end of this round.
func UnheapAim(ops int) {
	unheapOps.aim, unheapOps.before = uint32(ops), unheapLives.op
	unheapStopped(unheapOps.beginRound)
}

// inSetUp reports whether an op came in this round, but before the timer was reset.
func (s *unheapOpsState) inSetUp(op uint32) bool {
	return int32(op-s.before) > 0 && unheapLives.op-op >= unheapLives.ops
}

// unheapHearTimer runs inside ReadMemStats, with the world stopped, before unheapFire.
func unheapHearTimer() {
	s, gp := &unheapOps, getg().m.curg
	if !unheapLives.on || unheapLives.program || gp == nil || unheapArmed.goid.Load() != gp.goid {
		return
	}
	if s.timed = true; unheapArmed.action&UnheapClear != 0 {
		unheapLives.op++
		unheapLives.ops, s.inOp, s.timed = 0, false, false
		s.driver.Store(0)
		s.beginRound()
	}
}

func (s *unheapOpsState) beginRound() {
	for _, o := range unheapLives.origins.items {
		o.unheapTally, o.cohorts = unheapTally{}, [2]unheapCohort{}
	}
	for _, site := range unheapLives.sites.items[1:] {
		site.unheapSiteWatch = unheapSiteWatch{}
	}
	// The first op may be unlike the others, and so may one with a round number.
	if s.first = max(s.aim/9, unheapLives.ops+1); s.aim > 3 {
		s.first = max(s.first, 2)
	}
	s.pending, s.began, s.window, s.restless = false, unheapWalk.work, 0, 0
	s.goroutines.now, s.goroutines.early = 0, 0
	s.resumed, s.paces = 0, [...]int64{1e12, 1e12, 1e12}
	s.takeovers.Store(0)
	s.checkpoint = s.checkpointAfter(unheapLives.ops)
	unheapContents.reset()
	if s.aim > 0 {
		unheapWrite(func() { unheapOut.number('R') })
	}
}

// checkpointAfter spaces them unevenly, lest they keep step with a buffer that is
// emptied now and then. Early ones serve a loop that takes several ops at a time.
func (s *unheapOpsState) checkpointAfter(op uint32) uint32 {
	if s.aim == 0 {
		return ^uint32(0)
	}
	last := s.aim - s.aim/16 // RunParallel's other goroutines may make the rest
	for _, share := range [...]uint64{3, 11, 37, 113, 191, 277, 383, 503, 613, 743, 877, 1000} {
		if next := uint32(uint64(last) * share / 1000); next > max(op, 2) {
			return next
		}
	}
	if op < s.aim {
		return s.aim + s.aim/3
	}
	return op + op/3 + 1
}

// affords reports whether the round may walk once more.
func (s *unheapOpsState) affords(needed bool) bool {
	spent := unheapWalk.work - s.began
	return spent+s.cost < unheapBudget || needed && spent < max(unheapLargeBudget, unheapFewWalks*s.cost)
}

// next ends an op and begins another. The variables are those that the loop uses.
func (s *unheapOpsState) next(pc uintptr, names string, variables []any) {
	l := &unheapLives
	if !s.takeTurn() || unheapState.Load() != unheapOn && !s.timed {
		return
	}
	due := l.ops+1 >= s.checkpoint
	if !due && !s.pending {
		if len(unheapContents.objects.items) > 0 {
			unheapStopped(func() {
				unheapContents.report(true)
				unheapContents.ceiling = 0
			})
		}
		l.op, l.ops = l.op+1, l.ops+1
		s.beginOp()
		return
	}
	if ops := l.ops - s.resumedOp; ops > s.aim/40 && s.resumed != 0 {
		s.paces = [...]int64{(nanotime() - s.resumed) / int64(ops), s.paces[0], s.paces[1]}
	}
	s.awaitRest()
	unheapStopped(func() {
		s.endOp()
		l.op, l.ops, s.markPC = l.op+1, l.ops+1, pc
		s.census(due, names, variables)
		s.settleCohorts()
		if due {
			s.takeCheckpoint()
		}
		s.beginOp()
	})
	s.resumed, s.resumedOp = nanotime(), l.ops-1
}

func (s *unheapOpsState) beginOp() {
	s.inOp, s.timed, s.opBegan = true, false, unheapWalk.work
	s.births, s.lastBirths, s.resultsMark = 0, s.births, 0
	c, op := &unheapContents, unheapLives.ops
	s.listing = c.listed < unheapAmpleContents
	s.sizing = s.listing && c.grew && s.first <= op && op < min(s.first+unheapSizedOps, s.aim)
}

func (s *unheapOpsState) endOp() {
	if w := &unheapWalk; len(s.roots.items) > 0 {
		w.begin(true, false)
		w.stack = stack{}
		for _, p := range s.roots.items {
			w.next.add(unheapPointer{to: p})
		}
		w.drain()
		s.roots.clear()
	}
	s.unreturned = false
	unheapContents.report(true)
}

func (s *unheapOpsState) census(holders bool, names string, variables []any) {
	before := unheapWalk.work
	unheapWalk.census(holders, names, variables)
	s.cost = unheapWalk.work - before
	for _, site := range unheapLives.sites.items[1:] {
		if site.watchedOps > 0 {
			site.peak = max(site.peak, site.young, site.returned)
		}
	}
}

// settleCohorts books the watched objects whose fate the latest census tells.
func (s *unheapOpsState) settleCohorts() {
	l := &unheapLives
	s.pending = false
	for _, o := range l.origins.items {
		if older := &o.cohorts[l.op%2]; older.born.objects > 0 {
			o.book(older)
		}
		if newer := &o.cohorts[(l.op-1)%2]; newer.born.objects > 0 && newer.alive.objects == 0 {
			o.book(newer)
		} else if newer.born.objects > 0 {
			newer.outlived, s.pending = newer.alive.minus(newer.aliveReturned), true
		}
	}
	if !s.pending || !unheapHoldsCollector() {
		unheapContents.ceiling = 0
	}
}

func (o *unheapOrigin) book(c *unheapCohort) {
	o.watched, o.kept = o.watched.plus(c.born), o.kept.plus(c.alive)
	o.returned = o.returned.plus(c.returned.minus(c.aliveReturned))
	o.outlived = o.outlived.plus(c.outlived.minus(c.alive.minus(c.aliveReturned)))
	*c = unheapCohort{}
}

func (s *unheapOpsState) takeCheckpoint() {
	l := &unheapLives
	for _, site := range l.sites.items[1:] {
		site.aged = 0
	}
	// Collections empty pools, so what comes and goes in them is no reason to run on.
	for _, h := range unheapWays.holdings.items {
		if o := l.origins.items[h.origin]; h.aged && !o.isPool && !o.isPools && !unheapWays.ways.items[h.way].pooled {
			o.site.aged += h.bytes
		}
	}
	s.goroutines.now = unheapReportCensus(false)
	if s.smallest == 0 || unheapCensusBytes < s.smallest {
		s.smallest = unheapCensusBytes
	}
	s.gained = unheapCensusBytes - s.smallest
	if l.ops <= s.aim/5*2 {
		for _, site := range l.sites.items[1:] {
			site.agedEarly = site.aged
		}
		s.goroutines.early = s.goroutines.now
	}
	s.checkpoint = s.checkpointAfter(l.ops)
	const windows = 9
	s.window = uint32(min(unheapBudget/windows/(s.cost+8*uint64(s.births)+1), unheapMaxWindow))
}

// UnheapRound returns how many ops the round marked, the nanoseconds that one takes when the
// machine is not busy, whether anything seemed to pile up, and how many more bytes were
// alive at the last checkpoint than at the workload's smallest, with the stacks.
func UnheapRound() (marks int, pace float64, grows bool, bytes uint64) {
	s := &unheapOps
	unheapStopped(func() {
		grows = s.goroutines.now > s.goroutines.early+1
		for _, site := range unheapLives.sites.items[1:] {
			grows = grows || site.aged > site.agedEarly+site.agedEarly/4
		}
	})
	return int(unheapLives.ops), float64(min(s.paces[0], s.paces[1], s.paces[2])), grows, uint64(s.gained)
}

// unheapOpBirth hears of an object that is about to be made while the timer runs,
// and reports whether to watch it.
func unheapOpBirth(site *unheapSite, mayStop bool) bool {
	l, s := &unheapLives, &unheapOps
	if !s.inOp {
		return false
	}
	if site.op != l.op {
		s.meet(site)
	}
	s.births++
	if site.count++; !site.watching {
		return false
	}
	if mayStop && s.asks(site) {
		unheapStopped(func() {
			s.census(false, "", nil)
			site.peak = max(site.peak, site.young+1)
		})
		if site.count > 2 {
			site.asked++
		}
	}
	site.most, s.pending, s.unreturned = max(site.most, site.count), true, true
	return true
}

// meet decides, at a site's first object in an op, whether to watch it there.
func (s *unheapOpsState) meet(site *unheapSite) {
	l := &unheapLives
	if site.watching {
		site.allReturned = site.returned >= site.count
	}
	site.op, site.previous, site.count, site.returned = l.op, site.count, 0, 0
	// Its objects must have two more ops to outlive.
	inWindow := l.ops+2 <= s.checkpoint && l.ops+2+s.window > s.checkpoint
	site.watching = s.aim > 0 && l.ops >= s.first && (l.ops+2 <= s.aim || s.aim < 3) &&
		(inWindow || site.watchedOps < unheapFirstOps && s.affords(true))
	if site.watching {
		site.watchedOps++
		site.askAt = 3 + site.watchedOps%2
	}
}

// asks reports whether to count a site's live objects just before its next one.
func (s *unheapOpsState) asks(site *unheapSite) bool {
	// The first op shows for free whether they are all results.
	if site.count < 2 || site.allReturned || site.watchedOps == 1 && s.aim > 4 && site.previous > 0 {
		return false
	}
	last, step := site.count == site.previous, site.count == site.askAt
	if step {
		site.askAt = 3*site.askAt + 1
	}
	switch large := 100*max(site.previous, site.count) >= s.lastBirths; {
	case last && site.askedAtLast < 2:
		site.askedAtLast++
		return s.affords(site.count > 2 && site.askedAtLast == 1 && (large || site.peak <= 2))
	case step && site.peak <= 2:
		return site.asked < 12 && s.affords(site.asked == 0 || large && site.asked < 6)
	}
	return false
}

// returned marks what is reachable from a call's results and arguments.
func (s *unheapOpsState) returned(results any, variables []any) {
	if s.driver.Load() == uintptr(unsafe.Pointer(getg())) {
		s.awaitRest()
	}
	unheapStopped(func() {
		w := &unheapWalk
		// An op that makes many calls on one growing value must not walk it each time.
		// Later walks then skip what this one reached, and the op's end makes up for it.
		s.unreturned = false
		if w.mark != s.resultsMark || w.work-s.opBegan < unheapBudget/8+8*uint64(s.births) {
			w.begin(true, false)
			s.resultsMark = w.mark
		}
		w.enter(getg().m.curg)
		w.variable("", results)
		for _, v := range variables {
			w.variable("", v)
		}
		w.drain()
	})
}

// noteRoot hears of a pointer from a call's results or arguments into the heap.
func (s *unheapOpsState) noteRoot(cell *unheapCell, p uintptr) {
	w, roots := &unheapWalk, s.roots.items
	if !w.reached(cell) || w.work-s.opBegan < unheapBudget/8 {
		return
	}
	for _, known := range roots[max(len(roots)-16, 0):] {
		if known == p {
			return
		}
	}
	s.roots.add(p)
}

// awaitRest lets other goroutines finish what the op gave them.
func (s *unheapOpsState) awaitRest() {
	const patience, tries = 100e6, 2
	for deadline := nanotime() + patience; s.restless < tries; {
		busy := false
		forEachG(func(gp *g) {
			status := readgstatus(gp) &^ _Gscan
			busy = busy || (status == _Grunnable || status == _Grunning || status == _Gpreempted) && gp != getg() && !isSystemGoroutine(gp, false)
		})
		if !busy {
			return
		}
		if Gosched(); nanotime() > deadline {
			s.restless++
			return
		}
	}
}

// takeTurn has one goroutine make the ops, as far as the workload allows: an op that
// overlaps later ones would seem to keep its objects. It reports whether this one does.
func (s *unheapOpsState) takeTurn() bool {
	const stalled, patience = 100e6, 2
	gp := getg()
	if s.driver.Load() == uintptr(unsafe.Pointer(gp)) {
		return true
	}
	defer UnheapWorkFor(UnheapWorkFor(UnheapItself))
	for op, since := unheapLives.op, nanotime(); ; timeSleep(1e6) {
		driver := s.driver.Load()
		other := (*g)(unsafe.Pointer(driver))
		gone := other == nil || other.goid != s.driverID || readgstatus(other) == _Gdead
		if !gone && (s.takeovers.Load() >= patience || gp.bubble != nil) {
			return false // they need each other
		}
		if op != unheapLives.op {
			op, since = unheapLives.op, nanotime()
		}
		// One that still runs has a slow op, unless it spins.
		idle := nanotime() - since
		stuck := !gone && idle > stalled && (readgstatus(other)&^_Gscan == _Gwaiting || idle > 20*stalled)
		if (gone || stuck) && s.driver.CompareAndSwap(driver, uintptr(unsafe.Pointer(gp))) {
			if s.driverID = gp.goid; !gone {
				s.takeovers.Add(1)
			}
			return true
		}
	}
}
