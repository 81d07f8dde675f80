// Package resulttest builds small Results for the tests of their readers.
package resulttest

import (
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// Module is the path of the module, and of the package, that holds everything.
const Module = "example.com/m"

// Site returns a steady site of count allocations, of 16 bytes each. The key
// has the form "Function expression", and may end in " #2".
func Site(key string, line int, count int64) *result.Site {
	function, expr, _ := strings.Cut(key, " ")
	expr, _, _ = strings.Cut(expr, " #")
	s := &result.Site{
		Key: key, Function: Module + "." + function, Expr: expr, Type: "T",
		Place: result.Place{Module: Module, File: "m.go", Line: line, Column: 2, EndLine: line, EndColumn: 2 + len(expr)},
		Count: count, Bytes: 16 * count, Steady: true, SteadyCount: count, SteadyBytes: 16 * count,
	}
	s.Cause, s.Because, s.Reason, s.Advice = result.Returned, s.Place, "It is returned.", "Return it by value."
	return s
}

// SetUp makes s a site that allocates only once, and returns it.
func SetUp(s *result.Site) *result.Site {
	s.Steady, s.SteadyCount, s.SteadyBytes = false, 0, 0
	return s
}

// Workload returns a benchmark of n ops, or a test if that is how it is named.
func Workload(name string, n int, sites ...*result.Site) *result.Workload {
	w := &result.Workload{
		ID:     result.ID{Package: Module, Kind: result.Benchmark, Name: name, Procs: 2},
		Status: result.OK, Exact: true, N: n, Sites: sites,
	}
	if strings.HasPrefix(name, "Test") {
		w.Kind = result.Test
	}
	perOp := func(total int64) float64 { return float64(total) / float64(n) }
	for _, s := range sites {
		s.AllocsPerOp, s.BytesPerOp = perOp(s.Count), perOp(s.Bytes)
		w.Attributed += s.Count
		w.AllocsPerOp += s.AllocsPerOp
		w.BytesPerOp += s.BytesPerOp
		w.SteadyAllocsPerOp += perOp(s.SteadyCount)
		w.SteadyBytesPerOp += perOp(s.SteadyBytes)
	}
	w.Counted = &w.Attributed
	return w
}

// Result returns a measurement, in which each site is alone on its line.
func Result(workloads ...*result.Workload) *result.Result {
	r := &result.Result{
		Header: result.Header{Format: result.Format, Command: "measure", Go: "go1.26.8", GOOS: "linux", GOARCH: "amd64"},
		Exact:  true, Workloads: append([]*result.Workload{}, workloads...),
	}
	r.AddModule(result.Module{Path: Module, Main: true, Folder: "."})
	for _, w := range workloads {
		for _, s := range w.Sites {
			r.AddExcerpts(result.Excerpt{Module: s.Module, File: s.File, Line: s.Line, Lines: []string{"\t" + s.Expr}})
		}
	}
	return r
}

// Awkward is legal in a Go string, and means something in every output format.
const Awkward = "<img src=x> `a``b` | *c* _d_ [e](f) \\| &amp; @someone #12 https://example.com {0} 100%,x:y\r\n::error::z"

// Leaky returns a benchmark with a slice that only grows, and so is not steady, and with
// goroutines that pile up. It has text in every field of a life that comes from the user.
func Leaky(text string) *result.Workload {
	holders := []result.Holder{{Path: []result.Link{{Kind: result.LinkGlobal, Name: text, Type: text}}, Objects: 1, Bytes: 8000}}
	log, node := SetUp(Site("F append(log, x)", 3, 2)), Site("F new(T)", 4, 1000)
	log.Type, log.Life = text, &result.Life{Kind: result.LifeScratch, Shares: result.ByLife{Growing: 0.01, Scratch: 0.99}, MaxAlive: 1, Holders: holders, RetainedBytesPerOp: 8}
	node.Life = &result.Life{Kind: result.LifeKept, Shares: result.ByLife{Kept: 1}, MaxAlive: 1, Holders: holders}
	w, at := Workload("BenchmarkLeaky", 1000, node, log), result.Frame{Function: text, Module: Module, File: "m.go", Line: 5}
	w.RetainedBytesPerOp = new(8.0)
	w.Lives = &result.Lives{Ops: 1000, AllocsPerOp: result.ByLife{Kept: 1}, Goroutines: []result.GoroutineLeak{{StartedAt: at, WaitsAt: at, State: text, Count: 9, PerOp: 1}}}
	return w
}

// FailedDiff returns a diff with a new site, a broken test and a problem, with
// text in every field that comes from the user.
func FailedDiff(text string) *result.Diff {
	s := Site("F new(T)", 7, 1000)
	s.File, s.Expr, s.Type, s.Reason, s.Advice, s.Label = "a b,c.go", text, text, text, text, text
	s.Column, s.EndColumn = 11, 17
	s.Because = result.Place{Module: Module, File: "other.go", Line: 9}
	w := Workload("BenchmarkA/"+text, 1000, s)
	after := Result(w)
	after.Modules[0].Folder = "sub"
	after.Excerpts[0].Lines = []string{"\té𐐀 = new(T) // ```"}
	rate := result.Rate{AllocsPerOp: 1, BytesPerOp: 16}
	d := &result.Diff{
		Header: after.Header, Base: text, Head: text, Verdict: "FAIL: " + text, Failed: true, Notes: []string{text},
		Before: Result(), After: after,
		Tests: &result.TestReport{Broken: []result.TestOutcome{{Package: Module, Name: "TestB/" + text, Output: text}}},
		Changes: []*result.Change{{
			ID: w.ID, Outcome: result.More, Failures: []string{text}, Before: &result.Totals{}, After: &result.Totals{Rate: rate},
			Sites: []*result.SiteChange{{Key: s.Key, Outcome: result.New, Steady: true, After: rate, Site: s}},
		}},
	}
	d.Command = result.DiffCommand
	d.Problems, d.Warnings = []result.Problem{{Package: Module, Error: text}}, []string{text}
	return d
}

// Followed returns BenchmarkA, of 1,000 ops, whose lives were followed for the given ops.
func Followed(ops int, sites ...*result.Site) *result.Workload {
	w := Workload("BenchmarkA", 1000, sites...)
	w.Lives = &result.Lives{Ops: ops}
	return w
}

// Grows makes s a leak that has lasted 1,000 ops, and returns it.
func Grows(s *result.Site, holder string, bytesPerOp int64) *result.Site {
	s.Life = &result.Life{
		Kind: result.LifeGrowing, Shares: result.ByLife{Growing: 1}, RetainedBytesPerOp: float64(bytesPerOp),
		HeldBy: holder, Holders: []result.Holder{{Bytes: 1000 * bytesPerOp}},
	}
	return s
}

// Kept makes s a cache that levels off at the given bytes, and returns it.
func Kept(s *result.Site, bytes int64) *result.Site {
	s.Life = &result.Life{Kind: result.LifeKept, Shares: result.ByLife{Kept: 1}, Holders: []result.Holder{{Bytes: bytes}}}
	return s
}
