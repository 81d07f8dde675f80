package compare

import (
	"fmt"
	"slices"
	"testing"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

func TestCallsAreJudgedByTest(t *testing.T) {
	test := func(name, source string, calls ...int64) *result.TestCalls {
		c := &result.TestCalls{Name: name, Source: source, Calls: len(calls), Repeats: 8}
		for _, allocs := range slices.Sorted(slices.Values(calls)) {
			c.Allocs, c.Counts = c.Allocs+allocs, append(c.Counts, result.CallCount{Allocs: allocs, Calls: 1})
		}
		return c
	}
	with := func(c *result.TestCalls, slack int64, repeats int) *result.TestCalls {
		c.Slack, c.Repeats = slack, repeats
		return c
	}
	of := func(tests ...*result.TestCalls) *result.Result {
		n, allocs := 0, int64(0)
		for _, c := range tests {
			n, allocs = n+c.Calls, allocs+c.Allocs
		}
		w := rt.Workload("m.F", n, rt.Site("F a", 7, allocs))
		w.Kind, w.Calls = result.Call, &result.Calls{Tests: tests}
		return rt.Result(w)
	}
	before := of(test("A", "1", 20, 20, 30))
	for _, c := range []struct {
		name  string
		after *result.Result
		again []*result.Result
		want  string
	}{
		{name: "unchanged", after: before, want: "same []"},
		{name: "one call of three rises", after: of(test("A", "1", 20, 20, 31)), want: "more [{A more false}]"},
		{name: "falls", after: of(test("A", "1", 20, 20, 29)), want: "fewer [{A fewer false}]"},
		{name: "new test", after: of(test("A", "1", 20, 20, 30), test("B", "2", 9000)), want: "same [{B new false}]"},
		{name: "a cheap new test hides no rise", after: of(test("A", "1", 21, 21, 31), test("B", "2", 0)), want: "more [{A more false} {B new false}]"},
		{name: "renamed", after: of(test("B", "2", 20, 20, 30)), want: "same [{B new false} {A gone false}]"},
		{name: "new case", after: of(test("A", "2", 20, 20, 30, 9000)), want: "same [{A changed false}]"},
		{name: "larger cases", after: of(test("A", "2", 40, 40, 60)), want: "same [{A changed false}]"},
		{name: "a new case and a larger one", after: of(test("A", "2", 20, 20, 60, 70)), want: "same [{A changed false}]"},
		{name: "a new case and a rise", after: of(test("A", "2", 21, 21, 31, 5)), want: "more [{A more true}]"},
		{name: "a new case and a fall", after: of(test("A", "2", 15, 15, 25, 31)), want: "same [{A changed false}]"},
		{name: "within its slack", after: of(with(test("A", "1", 20, 20, 34), 2, 8)), want: "same []"},
		{name: "no longer repeats", after: of(with(test("A", "1", 200, 20, 30), 0, 0)), want: "same [{A changed false}]"},
		{name: "not confirmed", after: of(test("A", "1", 20, 20, 35)), again: []*result.Result{of(test("A", "1", 20, 20, 32))}, want: "same []"},
	} {
		change := Repeated(before, c.after, Repeats{After: c.again}).Changes[0]
		if got := fmt.Sprint(change.Outcome, " ", change.Tests); got != c.want || change.Failed() != (change.Outcome == result.More) {
			t.Errorf("%s: got %s, with the failures %q; want %s", c.name, got, change.Failures, c.want)
		}
	}
}

func TestSlack(t *testing.T) {
	for want, counts := range map[int64][][]int64{
		0: {{5}, {5, 5, 5, 5}, {1, 1, 0, 1, 0, 0, 0, 1}, {3, 5, 7, 9}},
		2: {{7, 5}, {7, 5, 7, 8}, {5, 7, 7, 7, 7}},
	} {
		for _, c := range counts {
			if got := Slack(c); got != want {
				t.Errorf("Slack(%v) = %d, want %d", c, got, want)
			}
		}
	}
}
