package phrase

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/result"
)

// NotReached is said of allocations that have no life, though their workload's were measured.
const NotReached = "not reached"

// A lifePart is a figure for one kind of life, in plain words.
type lifePart struct {
	words  string
	figure float64
}

const growing = "growing"

func lifeParts(by result.ByLife, unknown float64) []lifePart {
	all := []lifePart{{growing, by.Growing}, {"kept", by.Kept}, {"the result", by.Result}, {"temporary", by.Scratch + by.Op}, {NotReached, unknown}}
	return slices.DeleteFunc(all, func(p lifePart) bool { return p.figure <= 0 })
}

// rough is Number without the fractions of a large figure, which a sample cannot tell.
func rough(x float64) string {
	if x >= 10 {
		x = math.Round(x)
	}
	return Number(x)
}

// Lives splits a workload's recurring allocations by life, as in "3 allocs/op: 1 is the
// result, 2 are temporary". It is empty if there are none, or lives were not measured.
func Lives(w *result.Workload) string {
	if !w.Lives.Measured() {
		return ""
	}
	parts, total := lifeParts(w.Lives.AllocsPerOp, w.Lives.UnknownAllocsPerOp), 0.0
	var said []string
	for _, p := range parts {
		total += p.figure
		switch number := rough(p.figure); {
		case len(parts) == 1 && number == "1":
			said = append(said, "it is "+p.words)
		case len(parts) == 1:
			said = append(said, "all are "+p.words)
		case number == "1":
			said = append(said, "1 is "+p.words)
		default:
			said = append(said, number+" are "+p.words)
		}
	}
	if len(said) == 0 {
		return ""
	}
	unit := "allocs"
	if rough(total) == "1" {
		unit = "alloc"
	}
	if stray, _ := w.Stray(); w.Kind.HasOps() && rough(total) != rough(w.AllocsPerOp-float64(stray)/float64(max(w.N, 1))) {
		unit = "steady " + unit
	}
	return fmt.Sprintf("%s %s%s: %s", rough(total), unit, PerOp(w.Kind), strings.Join(said, ", "))
}

// AllMissing returns why lives are missing, if that is the same wherever there were any to measure.
func AllMissing(workloads []*result.Workload) (reason string) {
	for _, w := range workloads {
		switch {
		case w.Lives == nil || w.Lives.Measured() && Lives(w) == "" && !w.Leaks():
		case w.Lives.Measured() || reason != "" && reason != w.Lives.Missing:
			return ""
		default:
			reason = w.Lives.Missing
		}
	}
	return reason
}

// Retained says how a workload's live memory grows, or nothing if no site's does.
func Retained(w *result.Workload) string {
	if !w.Leaks() || !slices.ContainsFunc(w.Sites, func(s *result.Site) bool { return s.Life.Grows() }) {
		return ""
	}
	return Growth(w, w.RetainedBytesPerOp)
}

// Growth says how fast live memory grew, and for how long. A program has no rate.
func Growth(w *result.Workload, bytesPerOp *float64) string {
	if !w.Kind.HasOps() || bytesPerOp == nil {
		return "live memory grew until the end"
	}
	return fmt.Sprintf("%s/op retained, over %s", Size(*bytesPerOp), Count(w.Lives.Ops, "op"))
}

// Life says in one line what becomes of the objects of sites that are shown as one. It
// is empty if lives were not measured, or the sites need none since they do not recur.
func Life(w *result.Workload, sites []*result.Site) string {
	l := result.LifeOfAll(sites)
	switch {
	case !w.Lives.Measured() || l == nil && w.Kind != result.Program && !slices.ContainsFunc(sites, func(s *result.Site) bool { return s.Steady }):
		return ""
	case l == nil:
		return NotReached + " by the walks of the heap"
	}
	said := []string{kinds(l) + ", " + aliveAtOnce(l)}
	if holder := HeldBy(l.Holders); holder != "" {
		said = append(said, holder)
	}
	return strings.Join(append(said, waste(l, sites)...), "; ")
}

// kinds names the kinds whose share matters, as that of a leak always does.
func kinds(l *result.Life) string {
	const matters = 0.1
	s := l.Shares
	parts := slices.DeleteFunc(lifeParts(s, 1-s.Growing-s.Kept-s.Result-s.Scratch-s.Op), func(p lifePart) bool { return p.figure < matters && p.words != growing })
	if len(parts) == 1 {
		return parts[0].words
	}
	slices.SortStableFunc(parts, func(a, b lifePart) int { return cmp.Compare(b.figure, a.figure) })
	var said []string
	for _, p := range parts {
		said = append(said, Percent(p.figure)+" "+p.words)
	}
	return strings.Join(said, ", ")
}

func aliveAtOnce(l *result.Life) string {
	switch {
	case l.Grows() && l.MaxAlive <= 2 && len(l.Holders) > 0:
		return result.Size(l.Held().Bytes) + " so far" // an array that larger ones replace
	case l.Grows():
		return fmt.Sprint(l.MaxAlive, " alive so far")
	case l.Outlasts:
		return "but alive until the next op replaces it"
	case l.MaxAlive == 1:
		return "one alive at a time"
	}
	return fmt.Sprint("up to ", l.MaxAlive, " alive at once")
}

// HeldBy names the first of the holders, or nothing if there is none.
func HeldBy(holders []result.Holder) string {
	switch len(holders) {
	case 0:
		return ""
	case 1:
		return "held by " + holders[0].String()
	}
	return fmt.Sprintf("held by %s, and in %s", holders[0], Count(len(holders)-1, "other way"))
}

// waste lists what the objects' contents show, where that is enough to act on.
func waste(l *result.Life, sites []*result.Site) (said []string) {
	const (
		// A struct often ends in fields that are zero, and a slice that has doubled may be half empty.
		smallArray, smallStruct, mostlyUnused = 128, 1 << 10, 0.6
		fewDuplicates, oftenDuplicate         = 4, 0.3
		littlePinned                          = 1 << 10
	)
	var count, bytes int64
	var allocsPerOp float64
	small := int64(smallArray)
	for _, s := range sites {
		count, bytes, allocsPerOp = count+s.Count, bytes+s.Bytes, allocsPerOp+s.AllocsPerOp
		if !strings.HasPrefix(s.Type, "[") {
			small = smallStruct
		}
	}
	if p := l.PinnedShare; p != nil && *p >= mostlyUnused {
		if held := l.Held().Bytes; *p*float64(held) >= littlePinned {
			said = append(said, fmt.Sprintf("small slices or strings pin %s, of which about %s lies outside them", result.Size(held), Percent(*p)))
		}
	}
	if u := l.UnusedShare; u != nil && *u >= mostlyUnused && bytes >= small*count {
		said = append(said, "an estimated "+Percent(*u)+" of the bytes are never written")
	}
	if d := l.DuplicateShare; d != nil && *d >= oftenDuplicate && *d*allocsPerOp >= fewDuplicates {
		said = append(said, Percent(*d)+" are duplicates")
	}
	return said
}

// Sizes gives the spread of final sizes, and what reserving would save and cost. It is
// empty if there is neither a spread nor a saving.
func Sizes(s *result.Sizes) string {
	if s.Min == s.Max && s.ReserveMax.AllocsRatio >= 1 {
		return ""
	}
	text := s.Range() + " in the end"
	if s.Min != s.Max {
		text += fmt.Sprintf(" (median %d, 90th percentile %d)", s.Median, s.P90)
	}
	best := cmp.Or(s.Reserve, &s.ReserveMax)
	if best.AllocsRatio >= 1 {
		return text + "; reserving would save nothing"
	}
	text += fmt.Sprintf("; reserving %d would save an estimated %s of the allocations", best.Size, Percent(1-best.AllocsRatio))
	if best.BytesRatio > 1 {
		return text + ", but cost " + moreBytes(best.BytesRatio)
	}
	text += " and " + Percent(1-best.BytesRatio) + " of the bytes"
	if s.Min != s.Max {
		text += " of those that grew"
	}
	if s.ReserveMax.BytesRatio > 1 {
		text += fmt.Sprintf(", while %d would cost %s", s.ReserveMax.Size, moreBytes(s.ReserveMax.BytesRatio))
	}
	return text
}

func moreBytes(ratio float64) string {
	if ratio < 2 {
		return Percent(ratio-1) + " more bytes"
	}
	return rough(math.Round(10*ratio)/10) + " times the bytes"
}

// Goroutines says how many pile up, and how fast.
func Goroutines(w *result.Workload, g result.GoroutineLeak) string {
	text := fmt.Sprintf("%d goroutines piled up", g.Count)
	if w.Kind.HasOps() {
		text += fmt.Sprintf(", %s per op over %s", Number(g.PerOp), Count(w.Lives.Ops, "op"))
	}
	return text + ", with " + result.Size(g.StackBytes) + " of stack"
}
