package finding

import (
	"slices"
	"testing"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

// A library call is one expression, and a site for each place inside it.
func TestSitesOfOneExpressionAddUp(t *testing.T) {
	workload := func(procs int) *result.Workload {
		w := rt.Workload("BenchmarkA", 10, rt.Site("F new(T)", 1, 20), rt.Site("F f()", 2, 10), rt.Site("F f()", 2, 10), rt.Site("F f()", 2, 10))
		w.Procs = procs
		return w
	}
	findings := OfResult(rt.Result(workload(1), workload(4))).Findings
	if len(findings) != 2 {
		t.Fatalf("got %d findings, want 2", len(findings))
	}
	want := []string{"3 allocs/op in BenchmarkA-1", "3 allocs/op in BenchmarkA-4"}
	if f := findings[0]; f.Site.Expr != "f()" || !slices.Equal(f.Seen, want) {
		t.Errorf("the largest is %s with %q, want f() with %q", f.Site.Expr, f.Seen, want)
	}
}
