package html_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/unheap/unheap/internal/cli"
	"github.com/unheap/unheap/internal/render/html"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/result/testdata/resulttest"
)

const (
	rows   = ".table tbody .wide .first"
	status = ".flame-status"
)

func unheap(t *testing.T, want int, args ...string) {
	t.Helper()
	var out strings.Builder
	if status := cli.Main(args, strings.NewReader(""), &out, &out); status != want {
		t.Fatalf("unheap %v: exit status %d\n%s", args, status, &out)
	}
}

// shown saves a document as JSON, and has unheap show make its page.
func shown[Document any](t *testing.T, status int, doc *Document) string {
	saved := save(t, result.WriteJSON[Document], doc)
	page := filepath.Join(t.TempDir(), "shown.html")
	unheap(t, status, "show", saved, "-o", page)
	return page
}

// TestRealMeasurement goes from a benchmark to a page made without its source.
func TestRealMeasurement(t *testing.T) {
	findBrowser(t)
	dir := t.TempDir()
	unheap(t, 0, "../../../examples/stream", "-bench", "Window$", "-benchtime", "100x", "-o", filepath.Join(dir, "r.json"))
	unheap(t, 0, "show", "-C", dir, "r.json", "-o", "r.html")
	b := open(t, filepath.Join(dir, "r.html"))

	b.has("main > .facts", "2 allocs/op", "all accounted for")
	b.is(rows, "bytes.NewBuffer(data)|make([]byte, len(find))")
	b.has(".steps li", "in is passed to io.ReadFull as r", "nn, err = r.Read(buf[n:])")
	b.is(".source mark.blamed", "in")
	b.has(".life-detail", "All scratch", "Alive at once1")
	b.click(rows, "make(")
	b.is(".source mark.blamed", "window[held:]")

	b.view("Source")
	b.click(".why .close", "Close")
	b.is(".why", "")
	b.click("mark.allocates", "NewBuffer")
	b.has(".why", "interface-call")
	b.has(".why .advice", "io.ReadFull")
	b.click(".steps button", "in is passed to io.ReadFull")
	b.has(".listing .current .code", "io.ReadFull(in, window[held:])")
	b.has(".listing .keyword", "func|if|return")

	b.view("Flame graph")
	b.click(".flame .box", "stream.BenchmarkWindow")
	b.has(".box-source .current", "Window(")
}

func TestTablesSortAndSearch(t *testing.T) {
	b := open(t, save(t, html.Result, sample()))
	b.is(rows, "BenchmarkSmall|BenchmarkBig|BenchmarkNone")
	b.click("th button", "Allocs")
	b.is(rows, "BenchmarkBig|BenchmarkSmall|BenchmarkNone")
	b.click("th button", "Allocs")
	b.is(rows, "BenchmarkNone|BenchmarkSmall|BenchmarkBig")
	b.search("BIG")
	b.is(rows, "BenchmarkBig")

	b.click(rows, "BenchmarkBig")
	b.is(".table td.numeric", "3|48 B|1|4,096 B")
	b.click("th button", "Bytes")
	b.is(rows, "make([]byte, n)|new(T)")
	b.click(".chip", "returned")
	b.is(rows, "new(T)")
	b.search("nothing")
	b.has(".table", "No sites match")

	b.back()
	b.is(rows, "make([]byte, n)|new(T)")
	b.back()
	b.is(rows, "BenchmarkBig")
}

func TestPlanLeadsToItsSites(t *testing.T) {
	r := sample()
	for _, w := range r.Workloads {
		for _, s := range w.Sites {
			s.Remedy = "slab"
		}
	}
	b := open(t, save(t, html.Result, r))
	b.click(rows, "BenchmarkBig")
	b.click(".plan summary", "Plan")
	b.has(".plan li", "3 allocs/op (75%)", "1 alloc/op (25%)")
	b.click(".plan li:last-child a", "")
	b.has(".pane", "make([]byte, n)")
	b.has(".plan[open]", "Plan")
}

func TestAllWorkloadsAddUpOneOpOfEach(t *testing.T) {
	b := open(t, save(t, html.Result, sample()))
	b.view("Sites")
	b.is(".table td.numeric", "4|64 B|1|4,096 B")
	b.is(".shares li", "75%BenchmarkBig|25%BenchmarkSmall")
	b.view("Source")
	b.is(`[data-line="2"] .margin`, "4|64 B|")
	b.is(`[data-line="1"] .margin`, "||5")
}

func TestLongFileIsShownInPart(t *testing.T) {
	r := measured(resulttest.Workload("BenchmarkA", 1, resulttest.Site("F new(T)", 500, 1)))
	r.AddExcerpts(result.Excerpt{Module: resulttest.Module, File: "m.go", Line: 300, Lines: make([]string, 200)})
	b := open(t, save(t, html.Result, r))
	b.view("Source")
	b.is("tr:first-child > .line-number, .current .line-number", "350|500")
	b.click(".file button", "Show the other 51 lines")
	b.is("tr:first-child > .line-number, .current .line-number", "1|500")
}

func TestFlameGraph(t *testing.T) {
	b := open(t, save(t, html.Result, sample()))
	b.view("Flame graph")
	wantWidth := func(name string, share float64) {
		t.Helper()
		if got := b.find(".flame .box", name).Width / b.find(".flame", "").Width; math.Abs(got-share) > 0.005 {
			t.Errorf("%s has %.3f of the width, want %.3f", name, got, share)
		}
	}
	wantWidth("m.Load", 1.0/5)
	b.click(".flame .box", "m.BenchmarkBig")
	b.has(status, "4 allocs/op", "80% of all")
	wantWidth("m.Load", 1.0/4)
	b.click(".flame .box", "m.Load")
	b.has(".box-source .current", "make([]byte, n)")
	b.click("#reset", "Reset")
	wantWidth("m.Load", 1.0/5)

	b.search("parse")
	b.is(".matched", "80% matches")
	b.is(".flame .match", "m.Parse|m.Parse")
	b.click("#metric-bytes", "Bytes")
	b.is(".matched", "1.5% matches")
	wantWidth("m.Load", 4096.0/4160)
	b.click("#metric-allocs", "Allocations")
	b.click("#from-inner", "Callees")
	b.has(".flame .box", "all|T|[]byte|m.Parse")
	wantWidth("m.Parse", 4.0/5)

	b.click(".entries a", "make(")
	b.is(".pane h2", "make([]byte, n)")
}

func TestRecursionFolds(t *testing.T) {
	r := measured(resulttest.Workload("BenchmarkA", 1, resulttest.Site("Walk new(T)", 2, 1)))
	stack := &r.Workloads[0].Sites[0].Stacks[0].Stack
	*stack = r.Push(r.Push(*stack, frame("Visit", 3)), frame("Walk", 2))
	b := open(t, save(t, html.Result, r))
	b.view("Flame graph")
	b.is(".flame .box", "all|m.BenchmarkA|m.Walk|T")
	b.search("visit")
	b.is(".matched", "100% matches, 100% in calls that are folded away")
	b.click("#fold", "")
	b.is(".matched", "100% matches")
	b.is(".flame .box", "all|m.BenchmarkA|m.Walk|m.Visit|m.Walk|T")
}

func TestKeyboardAlone(t *testing.T) {
	b := open(t, save(t, html.Result, sample()))
	b.has(rows, "BenchmarkBig")
	b.search(kb.ArrowDown + kb.ArrowDown + kb.Enter)
	b.is(".pane h2", "new(T)")
	b.search(kb.ArrowDown + kb.ArrowDown)
	b.is(".pane h2", "make([]byte, n)")

	b.press("4")
	b.has(status, "4 allocs/op")
	for tabs := 0; !evaluate[bool](b, `document.activeElement.matches(".flame")`); tabs++ {
		if tabs == 20 {
			t.Fatal("the Tab key does not reach the flame graph")
		}
		b.press(kb.Tab)
	}
	b.press(kb.ArrowDown + kb.ArrowDown + kb.ArrowRight + kb.Enter)
	b.is(".flame .above", "m.BenchmarkBig|all")
	b.has(status, "m.Load")
	b.press(kb.Escape)
	b.is(".flame .above", "")
	b.press("?")
	b.has("main", "How to read this report", "append-growth")
}

func TestCost(t *testing.T) {
	b := open(t, save(t, html.Result, withCost(sample())))
	b.view("Cost")
	b.is(".conclusion", "At most 25% to gain in BenchmarkSmall|At most 25% to gain in BenchmarkBig")
	b.has(".cost .legend", "allocating 25%", "paused 25%")
	b.has(".timeline text", "8 MiB")
	heights := evaluate[[]float64](b, `[...document.querySelectorAll("polygon.high")].map(band => band.getBBox().height)`)
	if len(heights) != 2 || math.Abs(heights[1]/heights[0]-2) > 0.01 {
		t.Errorf("heaps of 4 and 8 MiB are drawn %v high, want them on one scale", heights)
	}
	b.click(".timeline", "Heap")
	b.press(kb.End)
	b.has(".readout", "At 100 ms: heap 1 MiB to 4 MiB, 4 collections begun, stopped for 30 ms")

	b.click(".cost a", "CPU by line")
	b.is(rows, "x *= x|new(T)")
	b.is(`[data-line="1"] .margin`, "||1||100%")
	b.view("Sites")
	b.has(".tile", "CPU allocating25%and an estimated 10% collecting")
	b.view("Flame graph")
	b.click("#metric-cpu", "CPU")
	b.click(".flame .box", "m.Spin")
	b.has(status, "150 ns of CPU/op", "75% of all")
}

func TestTooFewSamplesShowNoShares(t *testing.T) {
	r := withCost(sample())
	r.Workloads[0].Cost.TooFewSamples = true
	b := open(t, save(t, html.Result, r))
	b.has(".table td.numeric", "16 B|200 ns|||4|", "200 ns|25%|0%|")
	b.view("Cost")
	b.has(".cost:first-child", "There are too few samples to say")
	b.click(".cost a", "Sites")
	b.is(".table th", "Site|Allocs/op|Bytes/op")
}

func TestProfileSaysWhatItHolds(t *testing.T) {
	r := sample()
	r.Command, r.Exact, r.Workloads = "profile", false, r.Workloads[:1]
	w := r.Workloads[0]
	w.Kind, w.N, w.Exact, w.Counted, w.AllocsPerOp, w.BytesPerOp = result.Profile, 1, false, nil, 10, 160
	w.Sampling = &result.Sampling{InUse: true, PeriodBytes: 512 << 10}
	w.Sites[0].Place = result.Place{Module: resulttest.Module, File: "m.go"} // its line is in doubt
	b := open(t, save(t, html.Result, r))
	b.is(".pane header .place", "m.go")
	b.has("main > .facts", "10 live objects160 Bestimated from samples", "one sample in 512 KiB")
	b.view("Flame graph")
	b.has("main", "Counts are estimates from samples")
}

func TestProfileWithoutCounts(t *testing.T) {
	s := resulttest.Site("F new(T)", 3, 0)
	s.Bytes = 4096
	w := resulttest.Workload("allocated", 1, s)
	w.Kind, w.Exact, w.Counted, w.Sampling = result.Profile, false, nil, &result.Sampling{Lacks: result.Counts}
	b := open(t, save(t, html.Result, measured(w)))
	b.is(".table td.numeric", "4,096 B")
	for _, view := range []string{"Workloads", "Sites", "Source", "Flame graph"} {
		b.view(view)
		b.await("main", "bytes, and no count", func(text string) bool {
			return strings.Contains(text, "4,096 B") && !strings.Contains(text, "NaN") && !strings.Contains(text, "0 allocs")
		})
	}
}

func TestDiff(t *testing.T) {
	d := changed()
	b := open(t, shown(t, 1, d))
	b.is(".verdict.bad h2", d.Verdict)
	b.has(".table", "FAIL", "2 → 4+2")
	b.click(rows, "BenchmarkA")
	b.is(rows, "new(Added)|new(Gone)")
	// Both are on line 3, each of its own version.
	b.has(".source .current", "new(Added)")
	b.click(rows, "new(Gone)")
	b.has(".source .current", "new(Gone)")

	b.view("Sites")
	b.is(rows, "new(Added)|new(T)")
	b.click("#side-before", "Before")
	b.is(rows, "new(T)|new(Gone)")

	b.view("Flame graph")
	b.click(".flame .box", "m.Old")
	b.has(status, "1 → 0 allocs/op (−1)")
	b.has(".box-source .current", "new(Gone)")
	b.click("#reset", "Reset")
	redness := evaluate[map[string]float64](b, `Object.fromEntries([...document.querySelectorAll(".flame .box")].map(box => {
		const paint = new OffscreenCanvas(1, 1).getContext("2d");
		paint.fillStyle = getComputedStyle(box).backgroundColor;
		paint.fillRect(0, 0, 1, 1);
		const [red, , blue] = paint.getImageData(0, 0, 1, 1).data;
		return [box.textContent, red - blue];
	}))`)
	if redness["m.Fresh"] < 100 || math.Abs(redness["m.Keep"]) > 25 || redness["m.Old"] > -100 {
		t.Errorf("red less blue is %v, want the new box red, the kept one grey and the gone one blue", redness)
	}
}

func TestCheckWithASiteThatOnlyTheBudgetKnows(t *testing.T) {
	d := changed()
	d.Command, d.Before, d.Changes[0].Sites[1].Site = result.CheckCommand, nil, nil
	added := d.Changes[0].Sites[0]
	added.Outcome, added.Before = result.Fewer, result.Rate{AllocsPerOp: 9}
	b := open(t, save(t, html.Diff, d))
	b.view("Changed sites")
	b.click(rows, "new(Added)")
	b.has(".pane .tiles", "Bytes/op48 Bnow; a budget has no bytes by site")
	b.click(rows, "Old new(Gone)")
	b.has(".pane", "1 → 0", "gone")
	b.view("Flame graph")
	b.has(status, "4 allocs/op")
}

func TestFailedWorkloadIsNotSaidToAllocateNothing(t *testing.T) {
	w := resulttest.Workload("BenchmarkA", 1)
	w.N, w.Status = 0, result.Failed
	b := open(t, save(t, html.Result, resulttest.Result(w)))
	for _, view := range []string{"Sites", "Source", "Flame graph"} {
		b.view(view)
		b.has("main", "Nothing was measured.")
	}
}

func TestFix(t *testing.T) {
	b := open(t, shown(t, 0, fixed("better()")))
	b.has(".verdict", "1 change. No file was changed")
	b.has(".rewrite", "2 → 1 allocs/op", "no test reaches the changed lines")
	b.is(".diff .removed, .diff .added", "-old()|+better()")
	b.has(".left", "Declined (hoist)", "Return it by value.")
	b.click(".rewrite .place", "m.go:3")
	b.has(".listing .current", "new(Gone)")
}

func TestNarrowWindow(t *testing.T) {
	for _, file := range []string{save(t, html.Result, withCost(sample())), save(t, html.Fix, fixed(strings.Repeat("long", 60)))} {
		b := open(t, file)
		b.do(chromedp.EmulateViewport(360, 700))
		b.eachView(func(title string) {
			if over := evaluate[int](b, "document.documentElement.scrollWidth - innerWidth"); over > 0 {
				t.Errorf("%s is %d pixels wider than the window", title, over)
			}
		})
	}
}

func TestLightAndDark(t *testing.T) {
	b := open(t, save(t, html.Result, sample()))
	var dark []bool
	look := func() {
		dark = append(dark, evaluate[bool](b, `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`))
	}
	b.has(rows, "BenchmarkBig")
	for _, scheme := range []string{"light", "dark"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
		look()
	}
	b.click("#theme", "")
	look()
	if !slices.Equal(dark, []bool{false, true, false}) {
		t.Errorf("dark is %v for a light system, a dark one, and then the button", dark)
	}
}
