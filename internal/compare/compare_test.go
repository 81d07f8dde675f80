package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

func bench(n int, sites ...*result.Site) *result.Result {
	return rt.Result(rt.Workload("BenchmarkA", n, sites...))
}

func caused(cause result.Cause, s *result.Site) *result.Site {
	s.Cause = cause
	return s
}

func typed(name string, s *result.Site) *result.Site {
	s.Type = name
	return s
}

// table is what a pool allocates for itself after each collection.
func table(collections int64) *result.Site {
	s := typed("[]sync.poolLocal", caused(result.PoolMiss, rt.SetUp(rt.Site("F Get", 9, collections))))
	s.Via = []result.Frame{{Function: "sync.(*Pool).pinSlow"}}
	return s
}

func summary(c *result.Change) string {
	parts := []string{string(c.Outcome)}
	for _, s := range c.Sites {
		parts = append(parts, fmt.Sprintf("%s:%d", s.Outcome, s.Site.Line))
	}
	return strings.Join(parts, " ")
}

func TestSites(t *testing.T) {
	site := rt.Site
	for _, c := range []struct {
		name          string
		before, after *result.Result
		want          string
	}{
		{"lines shift", bench(1000, site("F a", 1, 1000)), bench(1000, site("F a", 9, 1000)), "same"},
		{"other ops", bench(1000, site("F a", 1, 2000)), bench(50, site("F a", 1, 100)), "same"},
		{"new", bench(1000), bench(1000, site("F a", 1, 1000)), "more new:1"},
		{"gone", bench(1000, site("F a", 1, 1000)), bench(1000), "fewer gone:1"},
		{"one op in ten beside thousands", bench(100, site("F a", 1, 500_037)), bench(100, site("F a", 1, 499_912), site("F b", 2, 10)), "more new:2"},
		{"one op in ten at an old site", bench(100, site("F a", 1, 50_000)), bench(100, site("F a", 1, 50_010)), "more more:1"},
		{"one op in ten of twenty", bench(20), bench(20, site("F a", 1, 2)), "more new:1"},
		{"one more in a slow op", bench(2, site("F a", 1, 2000)), bench(2, site("F a", 1, 2002)), "more more:1"},
		{"one stray in a slow op", bench(2), bench(2, site("F a", 1, 1)), "same"},
		{"hash seeds", bench(1000, site("F a", 1, 20_310)), bench(1000, site("F a", 1, 20_455)), "same"},
		{"set-up", bench(1000), bench(1000, rt.SetUp(site("F a", 1, 700))), "same new:1"},
		{"a map that grows across ops", bench(1000), bench(1000, caused(result.Map, site("F a", 1, 11))), "same new:1"},
		{"one op in a hundred", bench(1000), bench(1000, site("F a", 1, 10)), "more new:1"},
		{"pool refills", bench(1000), bench(1000, caused(result.PoolMiss, site("F a", 1, 30))), "same"},
		{"refills after many collections", bench(100), bench(100, table(40), caused(result.PoolMiss, site("F a", 1, 20)), caused(result.AppendGrowth, site("F b", 2, 115))), "same"},
		{"first use on nine processors", bench(100), bench(100, caused(result.PoolMiss, rt.SetUp(site("F a", 1, 9))), caused(result.AppendGrowth, site("F b", 2, 54))), "same"},
		{"one op in ten beside first use", bench(100), bench(100, caused(result.PoolMiss, rt.SetUp(site("F a", 1, 9))), site("F b", 2, 10)), "more new:2"},
		{"Put forgotten among many collections", bench(100), bench(100, table(40), caused(result.PoolMiss, site("F a", 1, 100))), "more new:1"},
		{"blocked goroutines", bench(100), bench(100, typed("runtime.sudog", site("F a", 1, 1014))), "same"},
		{"leaked goroutines", bench(100), bench(100, typed("goroutine", site("F a", 1, 100))), "more new:1"},
		{"Put forgotten on one op in ten", bench(100), bench(100, caused(result.PoolMiss, site("F a", 1, 10))), "more new:1"},
		{"renamed", bench(1000, site("F a", 1, 1000)), bench(1000, site("G a", 2, 1000)), "same moved:2"},
		{"renamed beside a new one", bench(1000, site("F make(old)", 1, 1000)),
			bench(1000, site("F concat", 1, 1000), site("F make(older)", 2, 1000)), "more new:1 moved:2"},
		{"split in two", bench(1000, site("F a", 1, 2000)), bench(1000, site("F b", 1, 1000), site("F c", 2, 1000)), "same new:1 new:2 gone:1"},
		{"a trade that wins", bench(1000, site("F a", 1, 5000)), bench(1000, site("F b", 2, 1000)), "fewer new:2 gone:1"},
		{"a second cause under one key", bench(1000, site("F a", 1, 3000)),
			bench(1000, site("F a", 1, 3000), caused(result.Boxed, site("F a", 7, 1000))), "more more:7"},
	} {
		d := Results(c.before, c.after)
		if got := summary(d.Changes[0]); got != c.want || d.Failed != strings.HasPrefix(c.want, "more") {
			t.Errorf("%s: got %q and %q, want %q", c.name, got, d.Verdict, c.want)
		}
	}
}

func TestTwinAddedAbove(t *testing.T) {
	before, after := bench(1000, rt.Site("F new(T)", 5, 1000)), bench(1000, rt.Site("F new(T)", 5, 1000), rt.Site("F new(T) #2", 6, 1000))
	before.Excerpts[0].Lines = []string{"a = new(T)"}
	after.Excerpts[0].Lines = []string{"b = new(T)", "a = new(T)"}
	if got := summary(Results(before, after).Changes[0]); got != "more new:5" {
		t.Errorf("got %q, want the added line 5", got)
	}
	before.Excerpts[0].Lines = []string{"renamed = new(T)"}
	if notes := Results(before, after).Changes[0].Sites[0].Site.Notes; len(notes) != 1 || !strings.Contains(notes[0], "m.go:5") {
		t.Errorf("with no line to go by, the notes must name the other one: %q", notes)
	}
}

func TestWorkloadRunTwice(t *testing.T) {
	twice := rt.Result(rt.Workload("BenchmarkA", 10), rt.Workload("BenchmarkA", 10))
	if got := Results(twice, twice).Verdict; got != "ok: steady allocations are unchanged in 1 workload" {
		t.Error(got)
	}
}

func again(runs ...*result.Result) Repeats { return Repeats{After: runs} }

func TestRiseMustRepeat(t *testing.T) {
	risen := func() *result.Result { return bench(1000, rt.Site("F a", 1, 200)) }
	if d := Repeated(bench(1000), risen(), again(bench(1000))); d.Failed {
		t.Errorf("a rise in one run of two: %s", d.Verdict)
	}
	if d := Repeated(bench(1000), risen(), again(risen())); !slices.Equal(Unconfirmed(d, 0), []string{rt.Module}) {
		t.Errorf("a rise in both runs: %s", d.Verdict)
	}
	if d := Results(bench(1000), bench(1000, rt.Site("F a", 1, 1000))); !d.Failed || len(Unconfirmed(d, 0)) > 0 {
		t.Errorf("one more on every op needs no second run: %s", d.Verdict)
	}
}

// TestChance measures a site that allocates 0 to 8 times per op, at random.
func TestChance(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{20, 100, 1000} {
		measure := func(more ...*result.Site) *result.Result {
			var count int64
			for range n {
				count += random.Int64N(9)
			}
			return bench(n, append(more, rt.Site("F a", 1, count))...)
		}
		alarms := 0
		for range 300 {
			if Repeated(measure(), measure(), again(measure(), measure())).Failed {
				alarms++
			}
		}
		if alarms > 3 {
			t.Errorf("%d ops: %d false alarms in 300", n, alarms)
		}
	}
}

func TestWorkloads(t *testing.T) {
	with := func(w *result.Workload, edit func(*result.Workload)) *result.Workload { edit(w); return w }
	fails := func(w *result.Workload) { w.Status, w.Error = result.Failed, "boom" }
	for _, c := range []struct {
		name          string
		before, after *result.Workload
		want          string
	}{
		{"renamed", rt.Workload("BenchmarkA", 10), rt.Workload("BenchmarkB", 10), "ok: no workload could be compared; 1 new; 1 gone"},
		{"another machine", rt.Workload("BenchmarkA", 10), with(rt.Workload("BenchmarkA", 10), func(w *result.Workload) { w.Procs = 8 }),
			"ok: steady allocations are unchanged in 1 workload"},
		{"a test allocates more", rt.Workload("TestA", 1), rt.Workload("TestA", 1, rt.Site("F a", 1, 9)),
			"ok: of 1 workload without ops, which never fail a diff, 1 made more allocations and 0 fewer"},
		{"a test breaks", rt.Workload("TestA", 1), with(rt.Workload("TestA", 1), fails), "FAIL: no workload could be compared; 1 measured test now fails"},
		{"a benchmark breaks", rt.Workload("BenchmarkA", 1), with(rt.Workload("BenchmarkA", 1), fails),
			"INCOMPLETE: no workload could be compared; 1 not compared; 1 problem left the job unfinished"},
	} {
		if got := Results(rt.Result(c.before), rt.Result(c.after)).Verdict; got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
