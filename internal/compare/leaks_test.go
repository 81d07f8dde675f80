package compare

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

func TestLeaks(t *testing.T) {
	site := func(key string) *result.Site { return rt.Site(key, 7, 1000) }
	grows := func(key, holder string) *result.Site { return rt.Grows(site(key), holder, 16) }
	kept := func(key string) *result.Site { return rt.Kept(site(key), 16_000) }
	of := func(sites ...*result.Site) *result.Result { return rt.Result(rt.Followed(1000, sites...)) }
	long := func(sites ...*result.Site) *result.Result { return rt.Result(rt.Followed(50_000, sites...)) }
	waiting := func(function string) *result.Result {
		r := of()
		at := result.Frame{Function: function}
		r.Workloads[0].Lives.Goroutines = []result.GoroutineLeak{{StartedAt: at, WaitsAt: at, State: "chan send", Count: 1000, PerOp: 1}}
		return r
	}
	other := grows("G b", "m.other")
	other.Type, other.Cause = "[]int", result.AppendGrowth
	old := rt.Result(rt.Workload("BenchmarkA", 1000, site("F a")))

	for _, c := range []struct {
		name                      string
		before, after, long, late *result.Result
		want                      string
	}{
		{name: "same count", before: of(kept("F a")), after: of(grows("F a", "m.all")), want: "new F a"},
		{name: "not steady", before: of(), after: of(rt.SetUp(grows("F a", "m.all"))), want: "new F a"},
		{name: "allowed", before: of(kept("F a")), after: of(grows("F a", "m.audit")), want: "allowed F a"},
		{name: "faster", before: of(grows("F a", "m.all")), after: of(rt.Grows(site("F a"), "m.all", 900)), want: "same F a"},
		{name: "holder renamed", before: of(grows("F a", "m.all")), after: of(grows("F a", "m.every")), want: "same F a"},
		{name: "moved", before: of(grows("F a", "m.all")), after: of(grows("G b", "m.all")), want: "same G b"},
		{name: "all renamed", before: of(grows("F a", "m.all")), after: of(grows("G b", "m.every")), want: "same G b"},
		{name: "split", before: of(grows("F a", "m.all")), after: of(grows("F b", "m.all"), rt.SetUp(grows("F c", "m.all"))), want: "same F b, same F c"},
		{name: "second feeder", before: of(grows("F a", "m.all"), kept("G b")), after: of(grows("F a", "m.all"), grows("G b", "m.all")), want: "new G b, same F a"},
		{
			name: "renumbered", before: of(grows("F a", "m.all"), kept("G b")), after: of(grows("F a", "m.more"), grows("F a #2", "m.all")),
			want: "new F a, same F a #2",
		},
		{name: "traded", before: of(grows("F a", "m.all")), after: of(other), want: "new G b, gone F a"},
		{name: "mended", before: of(grows("F a", "m.all")), after: of(kept("F a")), want: "gone F a"},
		{name: "filled at last", before: of(grows("F a", "m.all")), after: long(kept("F a")), want: ""},
		{name: "confirmed", before: of(kept("F a")), after: of(grows("F a", "m.all")), long: long(rt.Grows(site("F a"), "m.all", 800)), want: "new F a"},
		{name: "no larger than before", before: of(kept("F a")), after: of(grows("F a", "m.all")), long: long(grows("F a", "m.all")), want: "unknown F a, not judged"},
		{name: "cache", before: of(kept("F a")), after: of(grows("F a", "m.all")), long: long(kept("F a")), want: "levels-off F a"},
		{name: "long run failed", before: of(kept("F a")), after: of(grows("F a", "m.all")), long: old, want: "unknown F a, not judged"},
		{name: "missed at first", before: of(kept("F a")), late: long(grows("F a", "m.all")), after: of(grows("F a", "m.all")), want: "same F a"},
		{name: "old result", before: old, after: of(grows("F a", "m.all")), want: "unknown F a, not judged"},
		{name: "no lives now", before: of(grows("F a", "m.all")), after: old, want: "not judged"},
		{name: "not reached before", before: of(site("F a")), after: of(grows("G a", "m.all")), want: "unknown G a, not judged"},
		{name: "not reached now", before: of(grows("F a", "m.all")), after: of(site("F a")), want: "unknown F a, not judged"},
		{name: "never reached", before: of(site("F a")), after: of(site("F a")), want: "not judged"},
		{name: "goroutines", before: of(), after: waiting("m.F"), want: "new m.F: goroutine in m.F"},
		{name: "goroutines renamed", before: waiting("m.F"), after: waiting("m.G"), want: "same m.G: goroutine in m.G"},
	} {
		d := Results(c.before, c.after)
		gate := LeaksSince(c.before, c.after, regexp.MustCompile("audit"))
		if c.late != nil {
			gate = LeaksSince(c.before, c.after, nil, c.late)
		}
		gate.Long = c.long
		gate.Judge(d)
		var said []string
		for _, l := range d.Changes[0].Leaks {
			said = append(said, fmt.Sprint(l.Outcome, " ", l.Key))
			if c.long != nil && l.Outcome == result.LeakNew && l.Ops != 50_000 {
				t.Errorf("%s: it grew over %d ops", c.name, l.Ops)
			}
		}
		if strings.Contains(d.Verdict, "not judged") {
			said = append(said, "not judged")
		}
		if got := strings.Join(said, ", "); got != c.want || d.Failed != strings.HasPrefix(c.want, "new") {
			t.Errorf("%s: got %q and %q, want %q", c.name, got, d.Verdict, c.want)
		}
	}
}
