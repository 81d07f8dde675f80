package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/unheap/unheap/internal/render/phrase"
	"github.com/unheap/unheap/internal/result"
)

// CPUOrder is the name of the order that needs a cost.
const CPUOrder = "cpu"

// fine turns a share into a whole number that keeps its precision.
func fine(share float64) int64 { return int64(share * 1e9) }

func share(x float64) string { return percent(fine(x), fine(1)) }

func nanos(ns int64) string { return phrase.Duration(float64(ns)) }

// cost writes what a workload spent, if that was measured.
func (r *report) cost(w *result.Workload) {
	c := w.Cost
	if c == nil {
		return
	}
	r.space()
	r.prose("  ", plain, "", bold, c.Conclusion)
	for _, note := range c.Notes {
		r.prose("  ", plain, "", yellow, note)
	}
	fact := func(lead, text string) { r.hanging("  "+r.paint(dim, lead)+pad(lead, 6), "        ", text) }
	if !c.TooFewSamples {
		fact("CPU", cpuShares(c))
	}
	fact("GC", collections(c))
	fact("Heap", "peak "+result.Size(c.HeapPeakBytes)+" "+sparkline(c.Timeline.HeapHigh, slices.Max(append(slices.Clip(c.Timeline.HeapGoal), c.HeapPeakBytes))))
	fact("Time", timeSplit(w))
	if !c.TooFewSamples {
		r.hotLines(c.Lines)
	}
}

// A part is a named share of something.
type part struct {
	name  string
	share float64
}

// parts lists those that are not empty.
func parts(all ...part) string {
	var list []string
	for _, p := range all {
		if p.share > 0 {
			list = append(list, share(p.share)+" "+p.name)
		}
	}
	return strings.Join(list, ", ")
}

func cpuShares(c *result.Cost) string {
	text := fmt.Sprintf("%s allocating, %s collecting", share(c.AllocCPUShare), share(c.GCCPUShare))
	if c.GCCPUShare > 0 {
		text += " (" + parts(part{"background", c.GC.Background}, part{"assists", c.GC.Assist}, part{"sweeping", c.GC.Sweep}, part{"other", c.GC.Other}) + ")"
	}
	return fmt.Sprintf("%s, of %d samples", text, c.Samples)
}

func collections(c *result.Cost) string {
	if c.GCCycles+c.STWCount == 0 {
		return "no cycles, no pauses"
	}
	return fmt.Sprintf("%s, %s (%s in all, the longest %s)",
		phrase.Count(c.GCCycles, "cycle"), phrase.Count(c.STWCount, "pause"), nanos(c.STWTotalNs), nanos(c.STWMaxNs))
}

func timeSplit(w *result.Workload) string {
	c := w.Cost
	text := nanos(c.DurationNs)
	if w.Kind.HasOps() {
		text += " for " + phrase.Count(c.N, "op")
	}
	text += fmt.Sprintf(", %s, %s", phrase.Count(c.Goroutines, "goroutine"), phrase.Count(c.Threads, "thread"))
	if c.Time.Total() <= 0 {
		return text
	}
	of := func(name string, ns int64) part { return part{name, float64(ns) / float64(c.Time.Total())} }
	return text + ": " + parts(of("running", c.Time.RunningNs), of("assisting", c.Time.AssistingNs), of("sweeping", c.Time.SweepingNs),
		of("paused", c.Time.PausedNs), of("waiting for a CPU", c.Time.WaitingNs))
}

// sparkline draws values on a scale from 0 to peak, each bar showing the highest of its run.
func sparkline(values []int64, peak int64) string {
	const most = 40
	bars := []rune("▁▂▃▄▅▆▇█")
	var line []rune
	for n := min(len(values), most); len(line) < n && peak > 0; {
		high := slices.Max(values[len(line)*len(values)/n : (len(line)+1)*len(values)/n])
		line = append(line, bars[min(max(int(float64(high)/float64(peak)*float64(len(bars)-1)), 0), len(bars)-1)])
	}
	return string(line)
}

// hotLines shows the lines with the most CPU of their own, and with -v or
// -top 0 those that only call others too.
func (r *report) hotLines(lines []result.LineCost) {
	if !r.Verbose && r.Top != 0 {
		const negligible = 0.01
		lines = slices.DeleteFunc(slices.Clone(lines), func(l result.LineCost) bool { return l.Flat < negligible })
	}
	if lines = lines[:min(len(lines), cmp.Or(r.Top, len(lines)))]; len(lines) == 0 {
		return
	}
	width := 0
	for _, l := range lines {
		width = max(width, columns(r.where(l.Place())))
	}
	const figures = "%5s %5s %6s  "
	r.space()
	r.line("  ", r.paint(dim, fmt.Sprintf(figures, "flat", "cum", "alloc")+"CPU by line"))
	for _, l := range lines {
		where := r.where(l.Place())
		source, _ := r.code.Line(l.Place())
		r.line("  ", fmt.Sprintf(figures, share(l.Flat), share(l.Cum), share(l.Alloc)), r.paint(cyan, where), pad(where, width),
			"  ", r.paint(plain, clip(strings.TrimSpace(source), max(r.Width-width-24, 30))))
	}
}

// cost adds up the costs of the group's sites.
func (g *group) cost() (sum result.SiteCost) {
	for _, s := range g.sites {
		if s.Cost != nil {
			sum.AllocCPUShare += s.Cost.AllocCPUShare
			sum.AllocNsPerOp += s.Cost.AllocNsPerOp
			sum.GCCPUShareEstimate += s.Cost.GCCPUShareEstimate
		}
	}
	return sum
}

func hasShares(w *result.Workload) bool { return w.Cost != nil && !w.Cost.TooFewSamples }

// cpuColumn starts a group's row with its share of the CPU, if that is known.
func (r *report) cpuColumn(w *result.Workload, g *group) string {
	if !hasShares(w) {
		return ""
	}
	sum := g.cost()
	text := share(sum.CPUShare()) + " CPU"
	if sum.GCCPUShareEstimate > 0 && !strings.ContainsAny(text, "<>") {
		text = "~" + text
	}
	return "  " + pad(text, 9) + r.paint(bold, text)
}

// siteCost says how much of a group's share was measured.
func (r *report) siteCost(w *result.Workload, g *group) {
	sum := g.cost()
	if !hasShares(w) || sum.CPUShare() == 0 {
		return
	}
	text := "no sample caught it allocating"
	if sum.AllocCPUShare > 0 {
		text = fmt.Sprintf("%s allocating (%s%s)", share(sum.AllocCPUShare), phrase.Duration(sum.AllocNsPerOp), phrase.PerOp(w.Kind))
	}
	if sum.GCCPUShareEstimate > 0 {
		text += "; an estimated " + share(sum.GCCPUShareEstimate) + " collecting, going by its bytes"
	}
	r.prose("    ", dim, "CPU:", plain, text)
}
