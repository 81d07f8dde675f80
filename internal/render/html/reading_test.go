package html_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/render/html"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/result/testdata/resulttest"
)

func TestFiltersAndThePaneAgree(t *testing.T) {
	r := sample()
	r.Workloads[1].Sites[1].Expr = "make([]byte, returned)"
	b := open(t, save(t, html.Result, r))
	b.click(rows, "BenchmarkBig")
	b.click(rows, "make(")
	b.click(".chip", "returned")
	b.is(rows+", .pane h2", "new(T)|new(T)")
	b.reload()
	b.is(rows, "new(T)")
	b.click(".chip[aria-pressed=true]", "returned")

	b.search("nothing")
	b.is(".pane h2", "")
	b.press(strings.Repeat(kb.Backspace, len("nothing")) + "make")
	b.is(".pane h2", "make([]byte, returned)")
	b.pick("BenchmarkSmall")
	b.is(rows+", .pane h2, .dropped", "new(T)|new(T)")

	b.view("Flame graph")
	b.search("parse")
	b.pick("BenchmarkBig")
	b.is(".matched", "")
}

func TestSourceFollowsWorkloadsAndSteps(t *testing.T) {
	first, second := resulttest.Site("F new(T)", 2, 20), resulttest.Site("G new(U)", 3, 10)
	second.File, second.Because.File = "other.go", "other.go"
	first.Flow = []result.Step{{Place: second.Place, Text: "it is stored"}}
	b := open(t, save(t, html.Result, measured(resulttest.Workload("BenchmarkF", 10, first), resulttest.Workload("BenchmarkG", 10, second))))
	b.click(rows, "BenchmarkG")
	b.view("Source")
	b.is("th.path", "other.go")
	b.pick("BenchmarkF")
	b.is("th.path", "m.go")

	b.is(".steps a", "other.go:3")
	b.click(".steps button", "it is stored")
	b.is("th.path, .current .line-number", "other.go|3")
	b.click(".why .facts .place", "m.go:2")
	b.is("th.path, .current .line-number", "m.go|2")
}

func TestSmallWindowHasRoom(t *testing.T) {
	b := open(t, save(t, html.Result, withCost(withLives())))
	b.do(chromedp.EmulateViewport(1000, 700))
	b.click(rows, "BenchmarkClean")
	if r := b.find(".split > .pane", ""); r.Width < 600 || r.Height < 450 {
		t.Errorf("a site has %v by %v pixels", r.Width, r.Height)
	}
	b.view("Source")
	if r := b.find(".current .code", ""); r.Width < 600 {
		t.Errorf("code is %v pixels wide", r.Width)
	}
}

func TestLongNamesCanBeToldApart(t *testing.T) {
	long := strings.Repeat("Long", 20)
	b := open(t, save(t, html.Result, measured(
		resulttest.Workload("Benchmark"+long+"/size=1", 1, resulttest.Site(long+"Read new("+long+long+"A)", 2, 1)),
		resulttest.Workload("Benchmark"+long+"/size=2", 1, resulttest.Site(long+"Write new("+long+long+"B)", 3, 1)),
	)))
	b.do(chromedp.EmulateViewport(1000, 700))
	b.eachView(func(title string) {
		cut := evaluate[[]string](b, `[...document.querySelectorAll("main :not(.scroll)")]
			.filter(e => getComputedStyle(e).overflow === "hidden" && (e.scrollWidth > e.clientWidth || e.scrollHeight > e.clientHeight + 1))
			.filter(e => e.matches(".box") || !e.closest("[title]")).map(e => e.textContent)`)
		if len(cut) > 0 {
			t.Errorf("%s cuts %q", title, cut)
		}
	})
	b.view("Flame graph")
	b.has(".flame .box", "…", "size=1", "size=2")
	b.has(`.box[title="example.com/m.`+long+`Write"]`, "Write")
}

func TestFiguresHaveUnits(t *testing.T) {
	mixed := func(count int64) *result.Result {
		return measured(resulttest.Workload("BenchmarkA", 100, resulttest.Site("F new(T)", 2, count)), resulttest.Workload("TestB", 1, resulttest.Site("F new(T)", 2, 7)))
	}
	b := open(t, save(t, html.Result, mixed(200)))
	b.is("td.numeric", "2/op|2|32 B/op|7||112 B")
	b.has("th", "Steady/op")
	b.click(rows, "BenchmarkA")
	b.is(".table th.numeric", "Allocs/op|Bytes/op")
	b.has(".listing th", "allocs/op|bytes/op|in calls/op")
	b.view("Flame graph")
	b.has(".below .note", "Allocations/op")

	r := mixed(200)
	r.Workloads[0].Kind, r.Workloads[1].Kind = result.Call, result.Request
	open(t, save(t, html.Result, r)).is("th.numeric", "Allocs/op|Steady/op|Bytes/op")

	b = open(t, save(t, html.Diff, compare.Results(mixed(100), mixed(200))))
	b.has("td.numeric", "1 → 2/op", "16 → 32 B/op")
	b.click(rows, "BenchmarkA")
	b.is(".table th.numeric", "Allocs/op|Bytes/op")
}

func TestDimmedLabelsAreReadable(t *testing.T) {
	b := open(t, save(t, html.Result, withLives()))
	for _, options := range []string{"theme=dark", "theme=light", "theme=dark&colour=code", "theme=light&colour=code"} {
		for _, dimming := range []string{"find=nothing", "zoom=example.com/m.BenchmarkLeaky%0Aexample.com/m.Scan%0AT+(returned)"} {
			b.goTo("#view=flame&" + options + "&" + dimming)
			b.has(".searching .box, .above", "m.Scan")
			// The lowest ratio of contrast, as WCAG defines it.
			least := evaluate[float64](b, `Math.min(...[...document.querySelectorAll(".searching .box, .above")].map(box => {
				const style = getComputedStyle(box);
				const [a, b] = [style.color, style.backgroundColor].map(colour => {
					const paint = new OffscreenCanvas(1, 1).getContext("2d");
					paint.fillStyle = getComputedStyle(box.closest(".card")).backgroundColor;
					paint.fillRect(0, 0, 1, 1);
					[paint.fillStyle, paint.globalAlpha] = [colour, style.opacity];
					paint.fillRect(0, 0, 1, 1);
					const [red, green, blue] = [...paint.getImageData(0, 0, 1, 1).data].map(c => ((c / 255 + 0.055) / 1.055) ** 2.4);
					return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
				});
				return Math.max(a / b, b / a);
			}))`)
			if least < 4.5 {
				t.Errorf("with %s and %s, a label has a contrast of %.1f, want 4.5", options, dimming, least)
			}
		}
	}
}

func TestFailedBuildShowsItsReason(t *testing.T) {
	r := sample()
	r.Problems = []result.Problem{
		{Package: "p", Error: "# p\n./p.go:3:23: undefined: missing"},
		{Package: "q", Error: "# q\n# [q]\n" + strings.Repeat("./q.go:1:1: wrong\n", 9) + "too many errors"},
	}
	b := open(t, save(t, html.Result, r))
	b.is("p.message", "Not done: p: ./p.go:3:23: undefined: missing")
	b.has(".message summary", "q: ./q.go:1:1: wrong", "and 7 more lines")
	b.has(".message pre", "too many errors")
}
