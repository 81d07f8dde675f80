package text

import (
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

func planned(line int, count int64, remedy result.Remedy, subject string) *result.Site {
	s := rt.Site("F new("+subject+")", line, count)
	s.Remedy, s.Subject, s.Advice = remedy, subject, "Apply "+string(remedy)+" to every "+subject+"."
	return s
}

func inOrder(t *testing.T, out string, wants ...string) {
	t.Helper()
	rest := out
	for _, want := range wants {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", want, out)
		}
	}
}

func TestPlanAddsUpTheSitesOfOneChange(t *testing.T) {
	w := rt.Workload("BenchmarkA", 1, planned(1, 50, result.NoRemedy, "Result"), planned(2, 20, "reuse", "Buffer"),
		planned(3, 15, "slab", "Node"), planned(4, 10, "slab", "Node"), planned(5, 4, "slab", "Leaf"), planned(6, 1, "hoist", "Table"))
	out := flowed(t, 4, w)
	inOrder(t, out, "Plan", "1. 25 allocs/op 400 B 25% slab: Node m.go:3:2 +1", "2. 20 allocs/op", "3. 4 allocs/op",
		"50 allocs/op 800 B 50% no change known: Result", "and 1 more, with 1 alloc/op", "Apply slab to every Node.", "m.go:4:2")
	if n := strings.Count(out, "every Node"); n != 1 {
		t.Errorf("the advice is given %d times in:\n%s", n, out)
	}
}

func TestPlanExplainsARemedyOnce(t *testing.T) {
	promised := planned(5, 1, "slab", "E")
	promised.Rule = "reuse"
	w := rt.Workload("BenchmarkA", 1, planned(1, 5, "slab", "A"), planned(2, 4, "reuse", "B"), planned(3, 3, "hoist", "C"), planned(4, 2, "slab", "D"), promised)
	later := rt.Workload("BenchmarkB", 1, planned(4, 2, "slab", "D"), planned(1, 1, "slab", "A"))
	inOrder(t, flowed(t, 0, w, later), "slab: D m.go:4:2 like 1", "every E. `unheap fix` can do this.", "BenchmarkB", "every D.", "m.go:1:2 see above")
	if out := flowed(t, 0, w); strings.Contains(out, "every D.") {
		t.Errorf("the remedy is explained again in:\n%s", out)
	}
	inOrder(t, render(t, rt.Result(w), Terminal{}, Groupings[0]), "every A.", "every D.")
}

func TestPlanPromisesOnlyTheSitesWithARule(t *testing.T) {
	promised := planned(2, 1, "slab", "A")
	promised.Rule = "reuse"
	out := flowed(t, 0, rt.Workload("BenchmarkA", 1, planned(1, 5, "slab", "A"), promised))
	if !strings.Contains(out, "m.go:2:2 `unheap fix` can do this") || strings.Count(out, "`unheap fix`") != 1 {
		t.Errorf("got:\n%s", out)
	}
}

func TestPlanStartsWithEveryLeak(t *testing.T) {
	w := rt.Followed(100, planned(1, 900, "slab", "A"),
		rt.Grows(planned(2, 2, "let-go", "B"), "cache", 16), rt.Grows(rt.SetUp(planned(3, 1, "let-go", "C")), "log", 16))
	inOrder(t, flowed(t, 1, w), "Leak", "every B.", "every C.", "and 1 more")
}
