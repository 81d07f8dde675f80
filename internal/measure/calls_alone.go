package measure

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/result"
)

// excuse runs the tests that rose without the others, in packages where some of those have changed. One that
// allocates differently then depends on what the others leave behind, so the last rerun gets it as changed too.
func (j Job) excuse(ctx context.Context, d *result.Diff, reruns []*result.Result) (excused bool, err error) {
	changed := map[string]bool{}
	for _, c := range d.Changes {
		changed[c.Package] = changed[c.Package] || c.TestsDiffer() || c.Kind.IsCalls() && (c.Outcome == result.New || c.Outcome == result.Gone)
	}
	var names []string
	j.Packages = nil
	for _, c := range d.Changes {
		for _, t := range c.Tests {
			if c.Failed() && changed[c.Package] && t.Outcome == result.More && !t.Extended {
				names, j.Packages = append(names, regexp.QuoteMeta(result.TestingName(t.Name))), append(j.Packages, c.Package)
			}
		}
	}
	if len(names) == 0 || len(reruns) == 0 {
		return false, nil
	}
	_, subtests, _ := strings.Cut(j.OpTests, "/")
	j.Packages, j.Bench, j.Run = slices.Compact(j.Packages), "", ""
	j.OpTests = strings.TrimSuffix("^("+strings.Join(names, "|")+")$/"+subtests, "/")
	alone, err := j.Measure(ctx)
	if err != nil {
		return false, err
	}
	for _, w := range alone.Workloads {
		together := reruns[len(reruns)-1].Workload(w.ID)
		if w.Calls == nil || together == nil || together.Calls == nil {
			continue
		}
		for _, t := range together.Calls.Tests {
			if slices.ContainsFunc(w.Calls.Tests, func(a *result.TestCalls) bool { return a.Name == t.Name && !compare.SameTest(a, t) }) {
				t.Source, excused = "", true
			}
		}
	}
	return excused, nil
}
