package check

import (
	"fmt"
	"testing"

	"github.com/unheap/unheap/internal/budget"
	"github.com/unheap/unheap/internal/measure"
)

func TestPasses(t *testing.T) {
	runs := []budget.Run{
		{Name: "Both", Procs: 2, Ops: 10}, {Name: "Both", Procs: 8, Ops: 20}, {Name: "Wide", Procs: 8, Ops: 30},
		{Name: "Hand"}, {Name: "Flaky", Skip: true},
	}
	// In a plan, -1 leaves a workload out, and 0 runs it for the default ops.
	for _, c := range []struct {
		name string
		cpu  []int
		want []string
	}{
		{"as recorded", nil, []string{
			"2 false map[Both:10 Flaky:-1 Hand:0 TestElsewhere:-1 Wide:-1]",
			"8 true map[Both:20 Flaky:-1 Hand:-1 TestElsewhere:-1 Wide:30]",
		}},
		{"-cpu 8,4", []int{8, 4}, []string{
			"8 false map[Both:20 Flaky:-1 Hand:0 TestElsewhere:-1 Wide:30]",
			"4 false map[Both:0 Flaky:-1 Hand:0 TestElsewhere:-1 Wide:0]",
		}},
	} {
		var got []string
		check := &checker{Options: Options{Options: measure.Options{CPU: c.cpu}}}
		for _, pass := range check.passes(runs, 2, []string{"TestElsewhere"}) {
			got = append(got, fmt.Sprint(pass.Procs, pass.Plan.Only, pass.Plan.Ops))
		}
		if fmt.Sprint(got) != fmt.Sprint(c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
