package lives

import (
	"cmp"
	"math"
	"slices"

	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// A point is what was alive at a time.
type point struct{ time, objects, bytes float64 }

// A series is in the order of time.
type series []point

const (
	fewestPoints = 4
	// Arrays that come as rarely as this may be the tables of one map, which split all at once.
	rareStep = 0.02
)

// series leaves out the first tenth of the run, if it can spare that. In a program, whose
// start-up may dwarf the rest, the run begins just before the first object.
func (s *study) series(at func(*sample.Checkpoint) point) (points series) {
	for _, c := range s.Checkpoints {
		points = append(points, at(c))
	}
	if first := slices.IndexFunc(points, func(p point) bool { return p.objects > 0 }); s.program && first > 0 {
		points = points[first-1:]
		for i := range slices.Backward(points) {
			points[i].time -= points[0].time
		}
	}
	for len(points) > fewestPoints+1 && points[0].time < points[len(points)-1].time/10 {
		points = points[1:]
	}
	return points
}

// aged follows the origins' objects that have outlived a later op: those on the given ways, or all.
func (s *study) aged(origins []*sample.Origin, ways []*sample.Way) series {
	return s.series(func(c *sample.Checkpoint) point {
		p := point{time: float64(c.Op)}
		for _, h := range holdings(c, origins) {
			if h.Aged && (ways == nil || slices.Contains(ways, h.Way)) {
				p.objects, p.bytes = p.objects+float64(h.Objects), p.bytes+float64(h.Bytes)
			}
		}
		return p
	})
}

// growthOnSomeWays finds a small leak beside a batch or a cache that holds more of the site's objects.
func (s *study) growthOnSomeWays(origins []*sample.Origin) (growth, []*sample.Way) {
	held := holdings(s.end, origins)
	slices.SortFunc(held, func(a, b sample.Holding) int { return cmp.Compare(b.Bytes, a.Bytes) })
	var ways []*sample.Way
	for _, h := range held[:min(len(held), 4*maxHolders)] {
		if g := s.aged(origins, []*sample.Way{h.Way}).growth(0, false); g.bytes > 0 && !g.inSteps && h.Objects >= 8 && !slices.ContainsFunc(steps(h.Way), isPool) {
			ways = append(ways, h.Way)
		}
	}
	if ways == nil {
		return growth{}, nil
	}
	// Objects that move from one part of a cache to another are no leak: the rest then falls as much.
	some, all := s.aged(origins, ways), s.aged(origins, nil)
	early, restEarly, restLate := some.before(0.4), math.Inf(1), 0.0
	for i, p := range all {
		if rest := p.bytes - some[i].bytes; p.time <= early.time {
			restEarly = min(restEarly, rest)
		} else if i >= len(all)-2 {
			restLate = max(restLate, rest)
		}
	}
	if gain := some[len(some)-1].bytes - early.bytes; restLate < restEarly-gain/2 {
		return growth{}, nil
	}
	return some.growth(0, false), ways
}

// displacesSetUp reports whether the ops' objects pile up only in place of those that
// the set-up made, as in a map that was filled with b.N keys.
func (s *study) displacesSetUp(origins []*sample.Origin) bool {
	first := slices.IndexFunc(s.Checkpoints, func(c *sample.Checkpoint) bool { return alive(c, origins).Aged > 0 })
	if first < 0 {
		return false
	}
	untimed := map[*sample.Way]int64{}
	for _, h := range holdings(s.Checkpoints[first], origins) {
		untimed[h.Way] = h.Untimed
	}
	var freed int64
	for _, h := range holdings(s.end, origins) {
		freed += max(untimed[h.Way]-h.Untimed, 0)
		delete(untimed, h.Way)
	}
	return 4*freed > 3*(alive(s.end, origins).AgedBytes-alive(s.Checkpoints[first], origins).AgedBytes)
}

// isFull reports whether the last few points have nearly the most objects, as a ring does.
func (s series) isFull(most int64) bool {
	const few = 3
	return len(s) >= few && most > mostScratch && !slices.ContainsFunc(s[len(s)-few:], func(p point) bool { return p.objects < 0.9*float64(most) })
}

// before returns the last point in the given share of the time, or else the first.
func (s series) before(share float64) point {
	i := slices.IndexFunc(s, func(p point) bool { return p.time > share*s[len(s)-1].time })
	return s[max(i-1, 0)]
}

// A growth is how many objects and bytes come with a tick of the clock. It is zero
// if they level off. An array or a map grows in steps, and a list smoothly.
type growth struct {
	objects, bytes float64
	inSteps        bool
}

// growth asks that the bytes never fall, and still rise at the end. earlier is the
// bytes at the end of a shorter run, if there was one, and arrays is set for those of slices and maps.
func (s series) growth(earlier float64, arrays bool) growth {
	if len(s) < fewestPoints {
		return growth{}
	}
	last, early, late := s[len(s)-1], s.before(0.4), s.before(0.75)
	most, rises := s[0].bytes, 0
	for _, p := range s[1:] {
		if p.bytes < most-last.bytes/10 {
			return growth{}
		} else if p.bytes > most {
			most, rises = p.bytes, rises+1
		}
	}
	// A rise or two may be something that is made once, but late.
	recurs := rises > 2 || rises == 2 && arrays && last.objects > 16 || 8*last.bytes >= last.time && (early.bytes > s[0].bytes || earlier > 0 && last.bytes >= 2*earlier)
	// In a short run, a few small objects say little.
	enough := last.bytes-early.bytes >= 1<<10 || last.objects-early.objects >= min(8, (last.time-early.time)/2)
	if last.bytes == 0 || last.bytes < 1.4*early.bytes || !recurs || !enough {
		return growth{}
	}
	g := growth{objects: (last.objects - early.objects) / (last.time - early.time), bytes: (last.bytes - early.bytes) / (last.time - early.time)}
	if g.inSteps = g.objects == 0 || arrays && g.objects < rareStep; g.inSteps {
		g.bytes = min(g.bytes, last.bytes/last.time)
	} else if before := s[len(s)-2]; last.objects >= float64(2*len(s)) &&
		(last.bytes-late.bytes < 0.4*g.bytes*(last.time-late.time) || last.bytes <= before.bytes && last.time-before.time > last.time/10) {
		return growth{}
	}
	return g
}

// goroutines finds those that pile up.
func (s *study) goroutines() (leaks []result.GoroutineLeak) {
	counts := map[*sample.Checkpoint]map[result.GoroutineLeak]sample.Waiters{}
	for _, c := range s.Checkpoints {
		counts[c] = map[result.GoroutineLeak]sample.Waiters{}
		for _, w := range c.Waiters {
			key := result.GoroutineLeak{StartedAt: s.usersFrame(w.Started), WaitsAt: s.usersFrame(w.Frames), State: w.State}
			sum := counts[c][key]
			counts[c][key] = sample.Waiters{Count: sum.Count + w.Count, StackBytes: sum.StackBytes + w.StackBytes}
		}
	}
	for leak, end := range counts[s.end] {
		// Earlier rounds and workloads left theirs, too.
		before := counts[s.Checkpoints[0]][leak].Count
		g := s.series(func(c *sample.Checkpoint) point {
			count := float64(max(counts[c][leak].Count-before, 0))
			if !s.program {
				return point{float64(c.Op), count, count}
			}
			return point{float64(c.Allocated), count, count}
		}).growth(0, false)
		if g.bytes > 0 && end.Count > before+mostScratch {
			if leak.Count, leak.StackBytes = end.Count, end.StackBytes; !s.program {
				leak.PerOp = g.objects * ratio(int64(s.Ops), int64(s.n))
			}
			leaks = append(leaks, leak)
		}
	}
	slices.SortFunc(leaks, func(a, b result.GoroutineLeak) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.WaitsAt.File, b.WaitsAt.File), cmp.Compare(a.WaitsAt.Line, b.WaitsAt.Line))
	})
	return leaks
}

// usersFrame returns the innermost frame of the user's, or else outside the runtime.
func (s *study) usersFrame(frames []*sample.Frame) (found result.Frame) {
	for _, f := range frames {
		if frame, users := s.Resolve(f); users && !f.Wrapper {
			return frame
		} else if found.Function == "" && !inRuntime(f) {
			found = frame
		}
	}
	return found
}
