//go:build ignore

// This file is added to package testing. In the pass that follows lives it
// chooses how many ops a benchmark runs.

package testing

import (
	"runtime"
	"time"
)

// A benchmark in which something piles up runs on, to see whether that levels off,
// while the next round fits in these limits. A gate's last check has larger ones.
const (
	unheapPatience, unheapLastPatience = time.Second, 10 * time.Second
	unheapRoom, unheapLastRoom         = 128 << 20, 1 << 30
	unheapMostOps, unheapLastMostOps   = 1_000_000, 50_000_000
)

func init() {
	if runtime.UnheapFollowsLives() {
		unheapOtherNext = unheapLivesNext
	}
}

const (
	unheapFewMarks = 20
	// A benchmark that leaves so many bytes behind would slow the walks of the next.
	unheapLitter = 1 << 20
)

// unheapAim is the marks that the round in hand was to have, and unheapAimKnown is
// set if an earlier round told that.
var (
	unheapAim      int
	unheapAimKnown bool
)

// unheapLivesNext returns the ops to go on to after n, or 0.
func unheapLivesNext(r *unheapRun, n int) int {
	if n < r.goal {
		if r.b.loop.n > 0 && r.goal < unheapFewMarks {
			r.goal++ // its first op is over
		}
		unheapAim, unheapAimKnown = r.goal, false
		runtime.UnheapAim(unheapAim)
		return r.goal
	}
	next, marks, grows := unheapRunOn(n, time.Since(r.reset))
	// A loop may take several ops at a time, and so end before the checkpoints that count.
	missed := marks < unheapAim-unheapAim/5 && !unheapAimKnown
	switch batched := marks < min(n/2, unheapFewMarks); {
	case next > n && (grows || batched) && (marks > 0 || !unheapAimKnown):
	case missed && marks > 0:
		next = n
	default:
		return 0
	}
	unheapAim, unheapAimKnown = max(int(float64(next)*float64(marks)/float64(n)+0.5), 3), true
	runtime.UnheapAim(unheapAim)
	return next
}

// unheapRunOn returns the ops of the longest round that fits after one of n, which is n
// if no much longer one does, and what the recorder saw in that one.
func unheapRunOn(n int, elapsed time.Duration) (next, marks int, grows bool) {
	patience, room, most := unheapPatience, uint64(unheapRoom), unheapMostOps
	if unheapPlan.recheck {
		patience, room, most = unheapLastPatience, unheapLastRoom, unheapLastMostOps
	}
	marks, pace, grows, gained := runtime.UnheapRound()
	if marks < unheapFewMarks {
		patience *= 5 // so few cannot show growth at all
	}
	took := max(min(float64(elapsed), pace*float64(marks)), float64(elapsed)/20, 1)
	factor := min(10, float64(patience)/took, float64(room)/float64(max(gained, 1)), float64(most)/float64(n))
	if next = unheapRoundDown(factor * float64(n)); next < 4*n {
		next = n
	}
	return next, marks, grows
}

func unheapLivesEnd(b *B) {
	if runtime.UnheapFollowsLives() && unheapMeasuring(b) != nil {
		unheapReportLives()
	}
}

// unheapReportLives leaves the other workloads to a new process if this one may leave much behind.
func unheapReportLives() {
	if _, _, _, gained := runtime.UnheapRound(); gained > unheapLitter {
		unheapPlan.only, unheapPlan.ops = true, nil
	}
	runtime.UnheapReportLives()
}

func (a *unheapAllocs) beginLives() {
	if a.measured && runtime.UnheapFollowsLives() {
		// The mark after the last run begins no op, but sees what that run left.
		runtime.UnheapAim(a.runs + 1)
		a.began = time.Now()
	}
}

func (a *unheapAllocs) markOp(f func()) {
	if a.measured {
		runtime.UnheapOp("")
	}
	runtime.KeepAlive(f)
}

// endLives runs on if something piles up, and returns the runs that there were in all.
func (a *unheapAllocs) endLives(f func(), runs int) int {
	if a.markOp(f); !a.measured || !runtime.UnheapFollowsLives() {
		return runs
	}
	for {
		next, _, grows := unheapRunOn(max(a.runs, 1), time.Since(a.began))
		if !grows || next <= a.runs {
			break
		}
		for runtime.UnheapAim(next + 1); a.runs < next; a.runs++ {
			f()
			a.markOp(f)
		}
	}
	unheapReportLives()
	return a.runs
}
