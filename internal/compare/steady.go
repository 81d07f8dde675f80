package compare

// rareRate is the share of ops below which the collector, the scheduler or a
// cache that fills at random can account for a site.
const rareRate = 0.05

// A Run is the conditions under which a workload's ops were counted.
type Run struct {
	// N is the ops, and EarlyN those of a shorter run, or 0 if there was none.
	N, EarlyN int
	Procs     int
	// Collections is the number of garbage collections. They emptied the pools,
	// unless PoolsKept is set.
	Collections int64
	PoolsKept   bool
	// Goroutines bounds how many of those that the ops started were alive at once.
	Goroutines int64
	// Repeated is set if the repeats of tests have told what happens only Once.
	Repeated bool
}

// A Series is the allocations that one line of a workload made at one site.
type Series struct {
	// Early is Count as it was after Run.EarlyN ops.
	Early, Count, Bytes int64
	// ByClock is the part of Count that a background goroutine made while only timers woke it.
	ByClock int64
	// Sudog is set for the scheduler's record of a waiting goroutine, and Runtime
	// for a new goroutine or the runtime's own work.
	Sudog, Runtime bool
	// PoolMiss is set below a sync.Pool's New, and PoolUpkeep for the pool's own tables.
	PoolMiss, PoolUpkeep bool
	// Growth is set if a slice or buffer grew.
	Growth bool
	Once   bool
}

// A Classifier tells the allocations of a run that grow with the number of ops
// from set-up and noise.
type Classifier struct {
	run   Run
	procs int64
	// emptied counts the collections that emptied pools.
	emptied int64
	// refills counts the pool misses that are noise.
	refills int64
	bytes   int64 // of the whole run
}

// NewClassifier returns the classifier of a run, given all that it allocated.
func NewClassifier(run Run, all []Series) *Classifier {
	c := &Classifier{run: run, procs: int64(max(run.Procs, 1))}
	if !run.PoolsKept {
		c.emptied = run.Collections
	}
	for _, s := range all {
		if c.bytes += s.Bytes; c.isRefill(s) {
			c.refills += s.Count
		}
	}
	return c
}

// Steady reports whether more ops would bring more of a series.
func (c *Classifier) Steady(s Series) bool {
	if c.run.Repeated {
		return !s.Once
	}
	return !c.isNoise(s) && c.grows(s)
}

// isRefill reports whether pool misses are no more than first use and the
// collections explain. A value that is never put back misses again and again.
func (c *Classifier) isRefill(s Series) bool {
	// Goroutines need more values whenever more of them overlap than before.
	allowed := max(c.run.Goroutines, 1)
	if !c.run.PoolsKept {
		allowed += c.emptied + 4*c.procs
	}
	return s.PoolMiss && (s.Count < int64(c.run.N) && s.Count <= allowed || c.isRare(s) && (c.byCollections(s) || s.Early == 0))
}

func (c *Classifier) isRare(s Series) bool { return float64(s.Count) < rareRate*float64(c.run.N) }

// byCollections allows for pools that rebuild their tables after each
// collection, and perhaps a value for each P.
func (c *Classifier) byCollections(s Series) bool { return s.Count <= 4*c.procs*(c.emptied+1) }

func (c *Classifier) isNoise(s Series) bool {
	everyOp := s.Count >= int64(c.run.N)
	switch {
	case s.Sudog:
		return true // these drift between the caches of the Ps
	case s.Runtime:
		return !everyOp || c.run.N == 1
	case s.PoolUpkeep:
		return c.byCollections(s)
	case s.PoolMiss:
		return c.isRefill(s) || c.run.N == 1
	case everyOp:
		return false
	case 2*s.ByClock > s.Count:
		return true // it grows with the time, and so with how busy the machine is
	case s.Growth && s.Count <= 8*c.refills:
		return true // a pool's new buffer grows to size again
	case s.Count <= 4*c.refills && (c.emptied == 0 || c.isRare(s) && 2*s.Bytes < c.bytes):
		// A pool's new value makes its parts. But what takes most of the bytes is the
		// cause of the collections, and not their effect.
		return true
	}
	// Something small may be made once for each P.
	return c.isRare(s) && s.Early == 0 && s.Count <= 4*c.procs && s.Bytes <= gateBytes*int64(c.run.N)
}

func (c *Classifier) grows(s Series) bool {
	n, early, count := float64(c.run.N), float64(c.run.EarlyN), float64(s.Count)
	switch {
	case c.run.EarlyN == 0:
		return true // there is no second run to say otherwise
	case s.Early == 0:
		// What happens on one op in many can miss the short run.
		return count/n*early < 3 && s.Count > 1 || count >= rareRate*n && s.Count > 2
	}
	// At least half of the growth that a constant rate would give.
	return float64(s.Count-s.Early) >= count*(1-early/n)/2
}
