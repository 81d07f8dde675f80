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

// unheapLivesNext returns the ops to go on to after n, or 0.
func unheapLivesNext(r *unheapRun, n int) int {
	next := r.goal
	if n >= next {
		patience, room, most := unheapPatience, uint64(unheapRoom), unheapMostOps
		if unheapPlan.recheck {
			patience, room, most = unheapLastPatience, unheapLastRoom, unheapLastMostOps
		}
		grows, alive := runtime.UnheapGrowth()
		factor := min(10, float64(patience)/float64(max(time.Since(r.reset), 1)), float64(room)/float64(max(alive, 1)), float64(most)/float64(n))
		if n < unheapFewOps {
			// So few ops cannot show growth at all.
			factor = max(factor, min(10, float64(5*patience)/float64(max(time.Since(r.reset), 1))))
		}
		if next = unheapRoundDown(factor * float64(n)); !grows || next < 4*n {
			return 0
		}
	}
	runtime.UnheapAim(next)
	return next
}

const unheapFewOps = 20

func unheapLivesEnd(b *B) {
	if runtime.UnheapFollowsLives() && unheapMeasuring(b) != nil {
		runtime.UnheapReportLives()
	}
}

func (a *unheapAllocs) beginLives() {
	if a.measured && runtime.UnheapFollowsLives() {
		// The mark after the last run begins no op, but sees what that run left.
		runtime.UnheapAim(a.runs + 1)
	}
}

func (a *unheapAllocs) markOp(f func()) {
	if a.measured {
		runtime.UnheapOp("")
	}
	runtime.KeepAlive(f)
}

func (a *unheapAllocs) endLives(f func()) {
	if a.markOp(f); a.measured && runtime.UnheapFollowsLives() {
		runtime.UnheapReportLives()
	}
}
