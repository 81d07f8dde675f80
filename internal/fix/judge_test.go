package fix

import (
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/fix/candidate"
	"github.com/unheap/unheap/internal/result"
)

func TestSetUpIsNotCredited(t *testing.T) {
	test := func(sites ...*result.Site) *result.Result {
		return &result.Result{Workloads: []*result.Workload{{ID: result.ID{Name: "TestF", Kind: result.Test}, Status: result.OK, N: 1, Sites: sites}}}
	}
	site := func(function string, count, bytes int64) *result.Site {
		return &result.Site{Function: function, Count: count, Bytes: bytes}
	}
	before := test(site("f", 200, 3200), site("setUp", 90, 1<<20))
	s := step{trial: &trial{functions: []string{"f"}}}
	for _, tt := range []struct {
		name  string
		after *result.Result
		want  result.Rate
	}{
		{"set-up falls too", test(site("f", 100, 1600), site("setUp", 40, 1<<10)), result.Rate{AllocsPerOp: 100, BytesPerOp: 1600}},
		{"only set-up falls", test(site("f", 200, 3200), site("setUp", 40, 1<<10)), result.Rate{}},
		{"half moves to a helper", test(site("helper", 100, 1600), site("setUp", 90, 1<<20)), result.Rate{AllocsPerOp: 100, BytesPerOp: 1600}},
	} {
		var got result.Rate
		if gains, why := s.judge(before, tt.after, true); why == "" {
			got = gains[0].Rate
		}
		if got != tt.want {
			t.Errorf("%s: credited with %+v, want %+v", tt.name, got, tt.want)
		}
	}

	hoisted := step{trial: &trial{functions: []string{"f"}, site: site("f", 0, 0)}, adds: candidate.Size{Variables: 1}}
	if _, why := hoisted.judge(test(site("f", 1, 4096), site("f", 40, 640)), test(), true); !strings.Contains(why, "would only move") {
		t.Errorf("a value that is made once, before and after: got %q", why)
	}
	if _, why := hoisted.judge(test(site("f", 2, 8192), site("f", 80, 1280)), test(), true); why != "" {
		t.Errorf("a value that was made twice: got %q", why)
	}
}

func TestBytesMustNotRise(t *testing.T) {
	benchmark := func(count, bytes int64) *result.Result {
		site := &result.Site{Function: "f", Count: count, Bytes: bytes, Steady: true, SteadyCount: count, SteadyBytes: bytes}
		return &result.Result{Workloads: []*result.Workload{{
			ID: result.ID{Name: "BenchmarkF", Kind: result.Benchmark}, Status: result.OK, N: 1000, BytesPerOp: float64(bytes) / 1000, Sites: []*result.Site{site},
		}}}
	}
	s := step{trial: &trial{functions: []string{"f"}}}
	for bytes, want := range map[int64]string{510_000: "", 800_000: "BenchmarkF then allocates 300 more bytes per op"} {
		if _, why := s.judge(benchmark(5000, 500_000), benchmark(1000, bytes), true); why != want {
			t.Errorf("%d bytes: got %q, want %q", bytes, why, want)
		}
	}
}
