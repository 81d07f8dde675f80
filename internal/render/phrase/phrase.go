// Package phrase words the figures of a comparison, so that the terminal,
// Markdown and annotations all say the same.
package phrase

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// Number formats a per-op figure, keeping the fractions that can matter.
func Number(x float64) string {
	if x > 0 && x < 0.0001 {
		return "<0.0001"
	}
	digits := 2
	if x != 0 && math.Abs(x) < 0.1 {
		digits = 1 - int(math.Floor(math.Log10(math.Abs(x))))
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(x, 'f', digits, 64), "0"), ".")
}

// Bytes formats a number of bytes, without a unit.
func Bytes(x float64) string { return strconv.FormatFloat(x, 'f', 0, 64) }

// Size formats bytes that may be a fraction, with their unit.
func Size(bytes float64) string {
	switch {
	case bytes > 0 && bytes < 0.01:
		return "<0.01 B"
	case bytes > 0 && bytes < 1:
		return Number(bytes) + " B"
	}
	return result.Size(int64(math.Round(bytes)))
}

// Percent formats a share, which reads 0% or 100% only if it is that.
func Percent(share float64) string {
	switch {
	case share > 0 && share <= 0.005:
		return "<1%"
	case share >= 0.995 && share < 1:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Known returns a figure's text, or a question mark if w lacks that figure.
func Known(w *result.Workload, f result.Figure, text string) string {
	if w.Lacks(f) {
		return "?"
	}
	return text
}

// Count puts a number before the right form of a regular noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Arrow writes a figure before and after, or once if it is the same.
func Arrow(before, after string) string {
	if before == after {
		return after
	}
	return before + " → " + after
}

// PerOp returns what ends the unit of a workload's figures.
func PerOp(kind result.Kind) string {
	if kind.HasOps() {
		return "/op"
	}
	return ""
}

// Unit returns the unit of a workload's count of allocations.
func Unit(kind result.Kind) string { return "allocs" + PerOp(kind) }

// ByteUnit returns the unit of a workload's bytes.
func ByteUnit(kind result.Kind) string { return "B" + PerOp(kind) }

// Totals returns a workload's allocations and bytes, before and after. A check
// shows the steady figures, since a budget holds no others.
func Totals(d *result.Diff, c *result.Change) (allocs, bytes string) {
	side := func(t *result.Totals) (string, string) {
		switch {
		case t == nil:
			return "–", "–"
		case d.Command == result.CheckCommand && c.Kind.HasOps() || c.Kind.IsCalls():
			return Number(t.SteadyAllocsPerOp), Bytes(t.SteadyBytesPerOp)
		}
		return Number(t.AllocsPerOp), Bytes(t.BytesPerOp)
	}
	oldAllocs, oldBytes := side(c.Before)
	allocs, bytes = side(c.After)
	return Arrow(oldAllocs, allocs), Arrow(oldBytes, bytes)
}

// Time writes a timing, or nothing if there is none.
func Time(t *result.Timing) string {
	switch {
	case t == nil:
		return ""
	case t.Trend == result.Unclear:
		return fmt.Sprintf("%s → %s (%s)", Duration(t.Before), Duration(t.After), t.Trend)
	}
	return fmt.Sprintf("%s → %s (%+.0f%%, %s)", Duration(t.Before), Duration(t.After), 100*t.Change(), t.Trend)
}

// Duration formats nanoseconds to three digits.
func Duration(ns float64) string {
	units := []string{"ns", "µs", "ms", "s"}
	for ; ns >= 999.5 && len(units) > 1; ns /= 1000 {
		units = units[1:]
	}
	return strconv.FormatFloat(ns, 'f', max(0, 2-int(math.Log10(max(ns, 1)))), 64) + " " + units[0]
}

// Status says in a word or two what became of a workload.
func Status(c *result.Change) string {
	switch {
	case c.Failed():
		return "FAIL"
	case c.Outcome == result.NotCompared:
		return "not compared"
	case c.Outcome == result.Same && c.TestsDiffer():
		return "other tests"
	case c.Outcome == result.Same && c.ByteRise != "":
		return "more bytes"
	case c.Outcome == result.Same && c.HasLeak(result.LeakGone):
		return "leak gone"
	}
	return string(c.Outcome)
}

// SiteStatus says in a word or two what became of a site.
func SiteStatus(c *result.Change, s *result.SiteChange) string {
	switch {
	case s.NoAlloc != "" && !s.Rose():
		return "under //unheap:noalloc"
	case s.Larger && (s.Outcome == result.Same || s.Outcome == result.Moved):
		return "larger"
	case s.Outcome == result.Same:
		return "top site"
	case !s.Steady && c.Kind.HasOps():
		return string(s.Outcome) + ", not steady"
	}
	return string(s.Outcome)
}

// SiteRate writes a site's allocations before and after, with their unit, and
// its bytes where those are what it is shown for.
func SiteRate(c *result.Change, s *result.SiteChange) string {
	rate := Arrow(Number(s.Before.AllocsPerOp), Number(s.After.AllocsPerOp)) + " " + Unit(c.Kind)
	if !s.Larger && s.Outcome != result.Same {
		return rate
	}
	bytes := Bytes(s.After.BytesPerOp)
	if s.HasBytesBefore() {
		bytes = Arrow(Bytes(s.Before.BytesPerOp), bytes)
	}
	return rate + ", " + bytes + " " + ByteUnit(c.Kind)
}

// Explains reports whether a changed site is shown with its explanation.
func Explains(c *result.Change, s *result.SiteChange) bool {
	return s.Site != nil && (s.Larger || s.NoAlloc != "" || s.Outcome == result.Same || s.Rose() && (s.Steady || !c.Kind.HasOps()))
}

// Names returns each workload's name, with its GOMAXPROCS as go test writes
// it where that tells two apart.
func Names(workloads []*result.Workload) map[result.ID]string {
	return namesOf(workloads, func(w *result.Workload) result.ID { return w.ID })
}

// ChangeNames is Names for the workloads of a comparison.
func ChangeNames(changes []*result.Change) map[result.ID]string {
	return namesOf(changes, func(c *result.Change) result.ID { return c.ID })
}

func namesOf[T any](items []T, idOf func(T) result.ID) map[result.ID]string {
	twins := map[[2]string]int{}
	for _, item := range items {
		id := idOf(item)
		twins[[2]string{id.Package, id.Name}]++
	}
	names := map[result.ID]string{}
	for _, item := range items {
		id := idOf(item)
		if names[id] = shortName(id); twins[[2]string{id.Package, id.Name}] > 1 {
			names[id] += "-" + strconv.Itoa(id.Procs)
		}
	}
	return names
}

// Why returns the reasons for a workload's status, if it has any.
func Why(c *result.Change) string {
	reasons := slices.Concat(c.Failures, testChanges(c))
	if c.Note != "" {
		reasons = append(reasons, c.Note)
	}
	if c.NewTests {
		reasons = append(reasons, "the old code ran the new test files")
	}
	return strings.Join(reasons, "; ")
}

// Capital starts a sentence with a capital letter.
func Capital(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
