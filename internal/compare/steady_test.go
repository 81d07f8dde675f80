package compare

import "testing"

func TestSteady(t *testing.T) {
	run := Run{N: 1000, EarlyN: 100, Procs: 2, Collections: 10}
	refill, other := Series{Early: 2, Count: 12, Bytes: 768, PoolMiss: true}, Series{Early: 100, Count: 1000, Bytes: 1 << 20}
	c := NewClassifier(run, []Series{refill, other})
	for name, tt := range map[string]struct {
		Series
		want bool
	}{
		"on every op":              {other, true},
		"on one op in ten":         {Series{Early: 10, Count: 100}, true},
		"a ticker's work":          {Series{Early: 10, Count: 100, ByClock: 97}, false},
		"set-up":                   {Series{Early: 500, Count: 500}, false},
		"a pool's refills":         {refill, false},
		"a value never put back":   {Series{Early: 100, Count: 1000, PoolMiss: true}, true},
		"growth of a refill":       {Series{Early: 6, Count: 60, Growth: true}, false},
		"a goroutine now and then": {Series{Early: 10, Count: 100, Runtime: true}, false},
		"the scheduler's caches":   {Series{Early: 100, Count: 1000, Sudog: true}, false},
	} {
		if got := c.Steady(tt.Series); got != tt.want {
			t.Errorf("%s: steady is %v", name, got)
		}
	}
}

// Where pools are kept, only goroutines that overlap excuse a miss.
func TestSteadyWithPoolsKept(t *testing.T) {
	misses, parts := Series{Early: 1, Count: 12, PoolMiss: true}, Series{Early: 3, Count: 36, Bytes: 9 << 20}
	for goroutines, want := range map[int64]bool{0: true, 16: false} {
		c := NewClassifier(Run{N: 200, EarlyN: 20, Procs: 2, PoolsKept: true, Goroutines: goroutines}, []Series{misses, parts})
		if c.Steady(misses) != want || c.Steady(parts) != want {
			t.Errorf("with %d goroutines, the misses are steady: %v, and the parts: %v", goroutines, c.Steady(misses), c.Steady(parts))
		}
	}
	large := Series{Count: 2, Bytes: 2 << 20}
	if !NewClassifier(Run{N: 100, EarlyN: 10, Procs: 2}, []Series{large}).Steady(large) {
		t.Error("1 MiB on one op in 50 is not steady")
	}
}
