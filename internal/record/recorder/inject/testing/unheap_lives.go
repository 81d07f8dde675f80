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
	if n < r.goal {
		if r.b.loop.n > 0 && r.goal < unheapFewMarks {
			r.goal++ // its first op is over
		}
		runtime.UnheapAim(r.goal)
		return r.goal
	}
	patience, room, most := unheapPatience, uint64(unheapRoom), unheapMostOps
	if unheapPlan.recheck {
		patience, room, most = unheapLastPatience, unheapLastRoom, unheapLastMostOps
	}
	marks, pace, grows, alive := runtime.UnheapRound()
	if marks < unheapFewMarks {
		patience *= 5 // so few cannot show growth at all
	}
	took := float64(time.Since(r.reset))
	took = max(min(took, pace*float64(marks)), took/20, 1)
	factor := min(10, float64(patience)/took, float64(room)/float64(max(alive, 1)), float64(most)/float64(n))
	next := unheapRoundDown(factor * float64(n))
	// A loop may take many ops at a time.
	batched := 0 < marks && marks < min(n/2, unheapFewMarks)
	if !grows && !batched || next < 4*n {
		return 0
	}
	runtime.UnheapAim(max(int(float64(next)*float64(marks)/float64(n)+0.5), 3))
	return next
}

const unheapFewMarks = 20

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
