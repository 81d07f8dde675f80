package lives

import (
	"math"
	"slices"

	"github.com/unheap/unheap/internal/record/sample"
	"github.com/unheap/unheap/internal/result"
)

// mostScratch is how many of a site's objects may be alive at once for them to be scratch.
const mostScratch = 2

func alive(c *sample.Checkpoint, origins []*sample.Origin) (sum sample.Alive) {
	for _, o := range origins {
		a := c.Alive[o]
		sum = sample.Alive{Objects: sum.Objects + a.Objects, Bytes: sum.Bytes + a.Bytes, Aged: sum.Aged + a.Aged, AgedBytes: sum.AgedBytes + a.AgedBytes}
	}
	return sum
}

// A unit is what shares are taken of.
type unit func(sample.Totals) int64

func inObjects(t sample.Totals) int64 { return t.Allocs }
func inBytes(t sample.Totals) int64   { return t.Bytes }

func made(origins []*sample.Origin) (sum sample.Totals) {
	for _, o := range origins {
		sum.Allocs, sum.Bytes = sum.Allocs+o.Stack.Count, sum.Bytes+o.Stack.Bytes
	}
	return sum
}

// watched returns the shares among the watched objects, in which those that grow are
// still kept. They are all 0 if none was watched, and ok is false if they are not known.
func watched(origins []*sample.Origin, of unit) (shares result.ByLife, ok bool) {
	weight := 0.0
	for _, o := range origins {
		if of(o.Watched) == 0 {
			continue
		}
		// Each stack weighs as much as it allocates, however often it was watched.
		each := float64(max(of(made([]*sample.Origin{o})), 1)) / float64(of(o.Watched))
		kept, temporary := of(o.Kept), max(of(o.Watched)-of(o.Kept)-of(o.Returned), 0)
		weight += each * float64(kept+of(o.Returned)+temporary)
		switch outlived := min(of(o.Outlived), temporary); {
		case o.Peak > mostScratch:
			// So many that outlast their op are kept, if only until the next one replaces them.
			kept += outlived
			shares.Op += each * float64(temporary-outlived)
		case o.Most <= mostScratch || o.Asked > 0 || temporary == 0:
			shares.Scratch += each * float64(temporary)
		default:
			return shares, false
		}
		shares.Kept += each * float64(kept)
		shares.Result += each * float64(of(o.Returned))
	}
	if weight > 0 {
		scale(&shares, 1/weight)
	}
	return shares, true
}

// overOps returns nil if what was seen of a site does not tell its life.
func (s *study) overOps(site *result.Site, origins []*sample.Origin) *result.Life {
	life := new(result.Life)
	var earlier, keptSeen int64
	for _, o := range origins {
		earlier, keptSeen, life.MaxAlive = earlier+o.Earlier, keptSeen+o.Kept.Allocs, max(life.MaxAlive, o.Peak, 1)
		life.Outlasts = life.Outlasts || o.Peak <= mostScratch && 2*o.Outlived.Allocs > o.Watched.Allocs
	}
	series := s.aged(origins, nil)
	end, all, arrays := alive(s.end, origins), made(origins), replacesArrays(origins)
	if end.Aged > 0 && len(series) < fewestPoints {
		return nil // too few ops to tell a cache from a leak
	}
	growth, leaking := series.growth(float64(earlier), arrays), []*sample.Way(nil)
	if growth.bytes == 0 {
		growth, leaking = s.growthOnSomeWays(origins)
	}
	if growth.bytes > 0 && (s.displacesSetUp(origins) || s.calls && s.collectedByTest(s.end, origins)) {
		growth.bytes, leaking = 0, nil
	}
	// The runtime's own lists grow only with something that is the user's.
	grows := growth.bytes > 0 && (site.Steady || site.Cause != result.Runtime) && !s.inPool(s.end, origins)
	if worthKnowing := end.AgedBytes >= 1<<10 && site.Cause != result.Runtime && site.Cause != result.PoolMiss; !grows && !site.Steady && !worthKnowing {
		return nil
	}
	objects, known := watched(origins, inObjects)
	bytes, _ := watched(origins, inBytes)
	if known && objects == (result.ByLife{}) {
		objects.Kept, bytes.Kept = 1, 1
		known = grows || end.Aged > 0 && (2*end.Aged >= all.Allocs || arrays)
	}
	if !known {
		return nil
	}

	// The checkpoints count every object, and so know better what is rare.
	ops := float64(s.Ops)
	counted, countedBytes := growth.objects*ops/float64(all.Allocs), growth.bytes*ops/float64(max(all.Bytes, 1))
	smooth := grows && !growth.inSteps && counted > 0
	if smooth && (objects.Kept < counted+0.25 || objects.Kept < 1 && keptSeen < 10) {
		setKept(&objects, counted)
		setKept(&bytes, countedBytes)
	} else if objects.Kept == 0 && end.Aged > 0 && (grows || !site.Steady || s.alwaysAged(origins)) {
		setKept(&objects, ratio(end.Aged, all.Allocs))
		setKept(&bytes, ratio(end.AgedBytes, max(all.Bytes, 1)))
	}
	if grows {
		objects.Growing, bytes.Growing = objects.Kept, bytes.Kept
		if smooth && !arrays {
			// The others wait in a batch or a cache for a while.
			objects.Growing, bytes.Growing = min(counted, objects.Kept), min(countedBytes, bytes.Kept)
		}
		objects.Kept, bytes.Kept = objects.Kept-objects.Growing, bytes.Kept-bytes.Growing
		life.RetainedBytesPerOp = growth.bytes * ops / float64(s.n)
	}
	if life.Shares, life.ByteShares = objects, &bytes; objects.Op == 0 {
		life.MaxAlive = min(life.MaxAlive, s.mostInOp(origins))
	}
	if life.Shares.Growing+life.Shares.Kept > 0 {
		held := s.end
		if len(holdings(held, origins)) == 0 {
			held = s.peak
		}
		life.Holders, life.PinnedShare = s.holders(held, origins, leaking...), s.pinned(held, origins)
		for _, c := range s.Checkpoints {
			life.MaxAlive = max(life.MaxAlive, alive(c, origins).Objects)
		}
	}
	return life
}

// mostInOp returns the origins' part of the most that their expressions made in an op.
// Other sites may have the rest, for another reason.
func (s *study) mostInOp(origins []*sample.Origin) int64 {
	most := 0.0
	for _, o := range origins {
		most += float64(o.Most) * ratio(o.Stack.Count, s.madeAt[o.Site])
	}
	return max(int64(math.Ceil(most-1e-6)), 1)
}

// alwaysAged tells objects that are kept from those that a busy goroutine had not yet dropped.
func (s *study) alwaysAged(origins []*sample.Origin) bool {
	recent := s.Checkpoints[max(len(s.Checkpoints)-3, 0):]
	return !slices.ContainsFunc(recent, func(c *sample.Checkpoint) bool { return alive(c, origins).Aged == 0 })
}

func scale(shares *result.ByLife, factor float64) {
	for _, kind := range result.LifeKinds {
		*shares.Of(kind) = min(*shares.Of(kind)*factor, 1)
	}
}

// setKept has the other kinds share the rest. If none was seen, all are kept.
func setKept(shares *result.ByLife, kept float64) {
	if rest := shares.Result + shares.Scratch + shares.Op; rest > 0 {
		scale(shares, max(1-kept, 0)/rest)
		shares.Kept = min(kept, 1)
	}
}

// overProgram has no ops to go by. Its clock is the bytes that the program has allocated.
func (s *study) overProgram(site *result.Site, origins []*sample.Origin) *result.Life {
	life, decided := new(result.Life), true
	all, arrays := made(origins), replacesArrays(origins)
	made := all.Allocs
	for _, o := range origins {
		life.MaxAlive, decided = max(life.MaxAlive, o.Peak, 1), decided && o.Asked > 0
	}
	life.MaxAlive = min(life.MaxAlive, made) // other sites may share the expression
	last, series := s.end, s.series(func(c *sample.Checkpoint) point {
		a := alive(c, origins)
		return point{float64(c.Allocated), float64(a.Objects), float64(a.Bytes)}
	})
	// The variables of main are gone when it has returned, but were there until then.
	if n := len(s.Checkpoints); last.Last && n > 1 {
		before, until := s.Checkpoints[n-2], series[:len(series)-1]
		if a := alive(before, origins); 2*alive(last, origins).Bytes < a.Bytes && s.inMain(before, origins) && (a.Aged > 0 || until.isFull(life.MaxAlive) || until.growth(0, arrays).bytes > 0) {
			last, series = before, until
		}
	}
	growth := series.growth(0, arrays)
	end, temporary := alive(last, origins), &life.Shares.Scratch
	if life.MaxAlive > mostScratch {
		temporary = &life.Shares.Op
	}
	share := min(ratio(end.Objects, max(made, 1)), 1)
	if growth.bytes > 0 && last != s.end {
		share = min(share*ratio(s.end.Allocated, last.Allocated), 1) // it went on
	}
	switch recent := end.Objects - end.Aged; {
	case growth.bytes > 0 && (site.Cause != result.Runtime || end.Objects >= 100) && !s.inPool(last, origins):
		// An array that replaces a smaller one stands for that one too.
		if life.Shares.Growing = share; arrays {
			life.Shares.Growing = 1
		}
	case 2*end.Objects >= life.MaxAlive && recent > mostScratch && s.outlasts(last, origins):
		life.Shares.Kept = 1 // a cache, whose new objects push out old ones
	case end.Aged > 0 && arrays && 6*end.Bytes >= all.Bytes:
		life.Shares.Kept = 1
	case end.Aged > 0 || share > 0.5:
		life.Shares.Kept = share
	}
	rest := 1 - life.Shares.Growing - life.Shares.Kept
	if *temporary = rest; made == 0 || rest > 0.5 && life.MaxAlive <= mostScratch && made > mostScratch && !decided {
		return nil
	}
	if life.AtPeak = s.aliveAt(s.peak, origins); s.end.Last {
		life.AtEnd = s.aliveAt(last, origins)
	}
	if rest < 1 {
		life.Holders, life.PinnedShare = s.holders(last, origins), s.pinned(last, origins)
	}
	return life
}

func replacesArrays(origins []*sample.Origin) bool {
	return slices.ContainsFunc(origins, func(o *sample.Origin) bool { return o.Stack.Enlarges(1 << 10) })
}

func (s *study) aliveAt(c *sample.Checkpoint, origins []*sample.Origin) *result.Alive {
	if a := alive(c, origins); a.Objects > 0 {
		return &result.Alive{Objects: a.Objects, Bytes: a.Bytes, Holders: s.holders(c, origins)}
	}
	return nil
}
