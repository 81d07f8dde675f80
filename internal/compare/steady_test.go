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
