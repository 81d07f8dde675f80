package text

import (
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

// flowed returns the usual report, with its wrapping undone.
func flowed(t *testing.T, top int, workloads ...*result.Workload) string {
	var out strings.Builder
	if err := Result(&out, rt.Result(workloads...), Terminal{}, View{Order: Orders[0], By: Groupings[0], Top: top}); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsAny(out.String(), "\x1b\r") {
		t.Errorf("a control character got through in %q", &out)
	}
	return strings.Join(strings.Fields(out.String()), " ")
}

func TestLeakShowsWhateverItsRank(t *testing.T) {
	alone := rt.Leaky("m.log")
	alone.Sites, alone.SteadyAllocsPerOp, alone.AllocsPerOp, alone.Lives.Goroutines = alone.Sites[1:], 0, 0.002, nil
	for _, w := range []*result.Workload{rt.Leaky("m.log"), alone} {
		if out := flowed(t, 1, w); !strings.Contains(out, "8 B/op retained, over 1000 ops 8 B/op m.log m.go:3:2 held by m.log") || strings.Contains(out, "Not steady") {
			t.Errorf("got: %s", out)
		}
	}
	flowed(t, 0, rt.Leaky("\x1b[2J"))
}

func TestLifeOfASite(t *testing.T) {
	site := func(count, size int64, typ string, life *result.Life) *result.Site {
		s := rt.Site("F f()", 1, count)
		s.Cause, s.Type, s.Bytes, s.Life = result.Library, typ, count*size, life
		return s
	}
	scratch := &result.Life{Kind: result.LifeScratch, Shares: result.ByLife{Scratch: 1}, MaxAlive: 1, UnusedShare: new(0.75)}
	returned := &result.Life{Kind: result.LifeResult, Shares: result.ByLife{Result: 0.95, Op: 0.05}, MaxAlive: 3}
	for want, sites := range map[string][]*result.Site{
		"temporary, one alive at a time": {site(1, 256, "T", scratch)},
		"temporary, one alive at a time; an estimated 75% of the bytes are never written": {site(1, 256, "[]byte", scratch)},
		"the result, up to 3 alive at once":                                               {site(3, 16, "T", returned)},
		"71% the result, 29% temporary, up to 4 alive at once":                            {site(3, 16, "T", returned), site(1, 16, "U", scratch)},
		"75% not reached, 25% temporary, one alive at a time":                             {site(3, 16, "T", nil), site(1, 16, "U", scratch)},
		"not reached by the walks of the heap":                                            {site(1, 16, "T", nil)},
	} {
		w := rt.Workload("BenchmarkA", 1, sites...)
		w.Lives = &result.Lives{Ops: 1}
		out := flowed(t, 0, w)
		if _, after, _ := strings.Cut(out, "Life: "); !strings.HasPrefix(after, want+" ") {
			t.Errorf("want %q in: %s", want, out)
		}
	}
}

func TestMissingLivesAreSaidOnce(t *testing.T) {
	missing := func(name, why string) *result.Workload {
		w := rt.Workload(name, 1, rt.Site("F f()", 1, 1))
		w.Lives = &result.Lives{Missing: why}
		return w
	}
	for second, want := range map[string]int{"it hung": 1, "it crashed": 2} {
		out := flowed(t, 0, missing("BenchmarkA", "it hung"), missing("BenchmarkB", second))
		if strings.Count(out, "Lives are missing: it ") != want || strings.Contains(out, "Life:") {
			t.Errorf("want the reason %d times in: %s", want, out)
		}
	}
}
