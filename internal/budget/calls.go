package budget

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/result"
)

// testText writes one test's part of a workload, as in "calls 3, allocs 14, each 4x2 6x1, source 0a1b2c3d".
func testText(t *result.TestCalls) string {
	fields := []string{fmt.Sprint("calls ", t.Calls), fmt.Sprint("allocs ", t.Allocs)}
	if t.Slack > 0 {
		fields = append(fields, fmt.Sprint("slack ", t.Slack))
	}
	each := "each"
	for _, n := range t.Counts {
		each += fmt.Sprintf(" %dx%d", n.Allocs, n.Calls)
	}
	if t.Repeats == 0 {
		fields = append(fields, "once")
	} else if len(t.Counts) > 0 && t.Slack == 0 {
		fields = append(fields, each)
	}
	return strings.Join(append(fields, "source "+t.Source), ", ")
}

// parseTest undoes testText. It returns nil for any other text.
func parseTest(name, text string) *result.TestCalls {
	t := &result.TestCalls{Name: name, Repeats: 1}
	for field := range strings.SplitSeq(text, ", ") {
		// What does not scan shows below.
		switch key, value, _ := strings.Cut(field, " "); key {
		case "calls":
			_, _ = fmt.Sscan(value, &t.Calls)
		case "allocs":
			_, _ = fmt.Sscan(value, &t.Allocs)
		case "slack":
			_, _ = fmt.Sscan(value, &t.Slack)
		case "each":
			for pair := range strings.FieldsSeq(value) {
				var n result.CallCount
				_, _ = fmt.Sscanf(pair, "%dx%d", &n.Allocs, &n.Calls)
				t.Counts = append(t.Counts, n)
			}
		case "once":
			t.Repeats = 0
		case "source":
			t.Source = value
		}
	}
	if testText(t) != text {
		return nil
	}
	return t
}

func (e *Entry) tests() (tests []*result.TestCalls) {
	for _, name := range slices.Sorted(maps.Keys(e.Tests)) {
		tests = append(tests, parseTest(name, e.Tests[name]))
	}
	return tests
}

// recordTests leaves those alone that differ only by noise.
func (e *Entry) recordTests(calls *result.Calls) {
	before := e.Tests
	e.Op, e.Tests = calls.Op, map[string]string{}
	for _, t := range calls.Tests {
		if old := parseTest(t.Name, before[t.Name]); old != nil && compare.SameTest(old, t) && old.Slack >= t.Slack {
			t = old
		}
		e.Tests[t.Name] = testText(t)
	}
}

// HasOp reports whether the budget holds a workload of a name that -op takes.
func (b *Budget) HasOp(op string) bool {
	return slices.ContainsFunc(b.Entries, func(e *Entry) bool { return e.Op == op })
}

// OpRuns returns the runs of a package's calls and requests.
func (b *Budget) OpRuns(pkg string) (runs []Run) {
	for _, e := range b.Entries {
		if e.Package == pkg && e.Op != "" && !e.skipped() {
			runs = append(runs, Run{Name: e.Name, Op: e.Op, Procs: e.Procs})
		}
	}
	return runs
}

// OpOf returns the name that -op takes for a workload, or "" if it has no entry.
func (b *Budget) OpOf(id result.ID) string {
	if e := b.find(id); e != nil {
		return e.Op
	}
	return ""
}
