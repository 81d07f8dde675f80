package agent

import (
	"math"
	"math/bits"
)

// MaxProbes is the number of probes that a binary can tell apart.
const MaxProbes = 1 << 17

// These have no lock, which would hide races from the detector. A count that is
// lost only makes coverage a little less exact.
var (
	counts [MaxProbes]uint32
	fuel   int64 = math.MaxInt64
)

// Hit stands before a statement. It counts the statement, and ends a run that
// has had too many: unlike a clock, that is the same each time.
//
//go:norace
func Hit(probe int) {
	counts[probe%MaxProbes]++
	if fuel--; fuel < 0 {
		panic(LimitText)
	}
}

// refuel sets the number of statements left, and returns what it was.
//
//go:norace
func refuel(n int64) (left int64) {
	left, fuel = fuel, n
	return left
}

//go:norace
func exhausted() bool { return fuel < 0 }

//go:norace
func resetCounts(n int) {
	for i := range n {
		counts[i] = 0
	}
}

// reached returns the changed statements that ran since the counts were reset.
//
//go:norace
func reached(r *Registry) (probes []int32) {
	for i := range r.Changed {
		if counts[i] > 0 {
			probes = append(probes, int32(i))
		}
	}
	return probes
}

// A coverage has, for each probe, a bit for each order of magnitude of its count.
type coverage []uint8

// add returns the features of the counts that are new.
//
//go:norace
func (c coverage) add() (features []int32) {
	for i := range c {
		if counts[i] == 0 {
			continue
		}
		if bucket := min(bits.Len32(counts[i]-1), 7); c[i]&(1<<bucket) == 0 {
			c[i] |= 1 << bucket
			features = append(features, int32(i*8+bucket))
		}
	}
	return features
}
