package lives

import (
	"math"
	"testing"
)

func TestGrowth(t *testing.T) {
	objects := func(count func(op float64) float64) func(float64) point {
		return func(op float64) point { n := math.Floor(count(op)); return point{op, n, 64 * n} }
	}
	doubling := func(op float64) point { return point{op, 1, 8 * math.Exp2(math.Ceil(math.Log2(op)))} }
	for _, c := range []struct {
		name   string
		at     func(op float64) point
		arrays bool
		// The bytes per op lie between these.
		least, most float64
	}{
		{"a list", objects(func(op float64) float64 { return op }), false, 64, 64},
		{"a list that gains on one op in a hundred", objects(func(op float64) float64 { return op / 100 }), false, 0.6, 0.7},
		{"a list that starts late", objects(func(op float64) float64 { return max(op-5000, 0) }), false, 32, 64},
		{"a slice that doubles", doubling, true, 4, 16},
		{"nothing", objects(func(float64) float64 { return 0 }), false, 0, 0},
		{"a full cache", objects(func(float64) float64 { return 500 }), false, 0, 0},
		{"a cache that fills halfway", objects(func(op float64) float64 { return min(op, 5000) }), false, 0, 0},
		{"a cache that fills near the end", objects(func(op float64) float64 { return min(op, 8000) }), false, 0, 0},
		{"a cache of random keys", objects(func(op float64) float64 { return 2000 * (1 - math.Exp(-op/2000)) }), false, 0, 0},
		{"a batch that is flushed", objects(func(op float64) float64 { return math.Mod(op, 3000) }), false, 0, 0},
		{"a table that is made once, but late", objects(func(op float64) float64 { return 20 * math.Floor(op/7000) }), false, 0, 0},
	} {
		var s series
		for _, op := range []float64{1130, 1910, 2770, 3830, 5030, 6130, 7430, 8770, 10000} {
			s = append(s, c.at(op))
		}
		if got := s.growth(0, c.arrays).bytes; got < c.least || got > c.most {
			t.Errorf("%s grows by %g B/op, want %g to %g", c.name, got, c.least, c.most)
		}
		if got := s[:fewestPoints-1].growth(0, c.arrays); got != (growth{}) {
			t.Errorf("%s grows by %v in too few points to tell", c.name, got)
		}
	}
}
