package fix

import (
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/result"
)

func TestLinesAreWeighedAgainstTheGain(t *testing.T) {
	file := func(statements, helper int) []byte {
		src := "package p\n\nfunc f() {\n" + strings.Repeat("\t// Why.\n\tg()\n\n", statements) + "}\n"
		if helper > 0 {
			src = strings.Replace(src, "\n", "\nimport \"io\"\n", 1) + "func h() {\n" + strings.Repeat("\tg()\n", helper-2) + "}\n"
		}
		return []byte(src)
	}
	for _, tt := range []struct {
		lines, helper int
		saved         float64
		want          string
	}{
		{0, 0, 0.01, ""},
		{5, 0, 0.01, "it would add 5 lines to save 0.01 allocations"},
		{5, 0, 1, ""},
		{8, 0, 3, "it would add 8 lines to save 3 allocations"},
		{8, 0, 100, ""},
		{0, 14, 1, "it would add 14 lines to save 1 allocation"},
		{0, 14, 2, ""},
		{12, 12, 4, "it would add 24 lines to save 4 allocations"},
	} {
		adds := snapshot{"p.go": file(1, 0)}.addedCode(nil, gotool.Overlay{"p.go": file(1+tt.lines, tt.helper)})
		if got := adds.tooLongFor([]saving{{Rate: result.Rate{AllocsPerOp: tt.saved}}}); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}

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

	hoisted := step{trial: &trial{functions: []string{"f"}, site: site("f", 0, 0)}, adds: codeSize{variables: 1}}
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
