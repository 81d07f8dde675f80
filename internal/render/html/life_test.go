package html_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/render/html"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/result/testdata/resulttest"
)

const holderRows = ".holder:not(.heading)"

func holder(objects, bytes int64, names ...string) result.Holder {
	h := result.Holder{Objects: objects, Bytes: bytes}
	for _, name := range names {
		h.Path = append(h.Path, result.Link{Kind: result.LinkField, Name: name})
	}
	return h
}

// withLives returns a benchmark that leaks from a temporary site and from one that
// is not steady, after one that does not leak and one whose lives are missing.
func withLives() *result.Result {
	tree, token := resulttest.Site("Parse new(Tree)", 2, 600), resulttest.Site("Scan new(Token)", 3, 300)
	unreached, log := resulttest.Site("Rare new(Rare)", 4, 100), resulttest.SetUp(resulttest.Site("Log append(log, x)", 5, 2))
	tree.Life = &result.Life{
		Kind: result.LifeResult, Shares: result.ByLife{Result: 1}, MaxAlive: 6, UnusedShare: new(0.25), DuplicateShare: new(0.0),
		Sizes: &result.Sizes{
			Unit: result.UnitElements, Samples: 51, Min: 2, Median: 10, P90: 40, Max: 1000,
			Reserve:    &result.Reservation{Size: 10, AllocsRatio: 0.4, BytesRatio: 1},
			ReserveMax: result.Reservation{Size: 1000, AllocsRatio: 0.2, BytesRatio: 3},
		},
	}
	token.Life = &result.Life{
		Kind: result.LifeScratch, Shares: result.ByLife{Scratch: 0.9, Growing: 0.1}, MaxAlive: 30, PinnedShare: new(0.75),
		RetainedBytesPerOp: 5, HeldBy: "m.server → Server.seen", Holders: []result.Holder{holder(30, 480, "m.server", "Server.seen")},
	}
	log.Life = &result.Life{
		Kind: result.LifeGrowing, Shares: result.ByLife{Growing: 1}, MaxAlive: 1,
		RetainedBytesPerOp: 8, Holders: []result.Holder{holder(1, 800, "m.server", "Server.log")},
	}
	leaky := resulttest.Workload("BenchmarkLeaky", 100, tree, token, unreached, log)
	leaky.RetainedBytesPerOp = new(13.0)
	leaky.Lives = &result.Lives{
		Ops: 5000, AllocsPerOp: result.ByLife{Result: 6, Scratch: 2.7, Growing: 0.3}, UnknownAllocsPerOp: 1,
		BytesPerOp: result.ByLife{Result: 96, Scratch: 43.2, Growing: 4.8}, UnknownBytesPerOp: 16,
		Goroutines: []result.GoroutineLeak{{StartedAt: frame("Serve", 2), WaitsAt: frame("wait", 3), State: "chan send", Count: 50, StackBytes: 4096, PerOp: 0.01}},
	}

	clean := resulttest.Workload("BenchmarkClean", 10, resulttest.Site("Sum new(Part)", 6, 30), resulttest.Site("Sum new(Total)", 7, 10))
	clean.Sites[0].Life = &result.Life{Kind: result.LifeOp, Shares: result.ByLife{Op: 1}, MaxAlive: 3}
	clean.Sites[1].Life, clean.Sites[1].Bytes = &result.Life{Kind: result.LifeResult, Shares: result.ByLife{Result: 1}, MaxAlive: 1}, 4320
	clean.Lives = &result.Lives{Ops: 10, AllocsPerOp: result.ByLife{Op: 3, Result: 1}, BytesPerOp: result.ByLife{Op: 48, Result: 432}}

	missing := resulttest.Workload("BenchmarkMissing", 10, resulttest.Site("Slow new(T)", 8, 10))
	missing.Lives = &result.Lives{Missing: "it ran out of time"}
	return measured(clean, missing, leaky)
}

func TestLivesOfWorkloadsAndSites(t *testing.T) {
	b := open(t, save(t, html.Result, withLives()))
	b.has("#messages", "goroutines and the objects of 2 sites pile up in BenchmarkLeaky", "Lives are missing for BenchmarkMissing: it ran out of time")
	b.is(rows, "BenchmarkLeaky|BenchmarkClean|BenchmarkMissing")
	b.has("tbody", "grows 13 B/op", "goroutines pile up", "75% op, 25% result", "lives are missing")
	if got := b.find(".lives [data-life=unknown]", "").Width / b.find(".lives", "").Width; math.Abs(got-0.1) > 0.01 {
		t.Errorf("what was not reached has %.3f of the bar, want 0.1", got)
	}
	b.click("#metric-bytes", "Bytes")
	b.has("tbody", "90% result, 10% op")

	b.click(rows, "BenchmarkLeaky")
	b.is(".life-summary b", "160 B/op|growing 5 B/op|result 96 B/op|scratch 43 B/op|unknown 16 B/op")
	b.is("tbody .tag.life", "result|scratch|some growing|growing")
	b.has(".life-detail", "All result", "Alive at once6", "Never written25%of bytes, an estimate", "Duplicates0%", "2smallest10median4090th percentile1,000largest")
	b.is(".reservations li", "Reserving 10 elements: 60% fewer allocations, the same bytes (an estimate)|"+
		"Reserving 1,000 elements, the largest: 80% fewer allocations, 3 times the bytes (an estimate)")
	b.click(rows, "new(Rare)")
	b.has(".life-detail", "did not reach this site")

	b.click(".life-keys button", "growing")
	b.is(rows, "new(Token)|append(log, x)")
	b.click(rows, "new(Token)")
	b.has(".life-detail", "growing 10%", "scratch 90%", "Some pile up, over 5,000 ops", "Retained/op5 B", "Pinned75%")
	b.is(holderRows+" .name", "m.server|Server.seen")
	b.search("server.seen")
	b.is(rows, "new(Token)")
}

func TestFlameGraphByLife(t *testing.T) {
	b := open(t, save(t, html.Result, withLives()))
	b.view("Flame graph")
	b.has(".box[data-life=op]", "BenchmarkClean", "m.Sum")
	b.has(".box[data-life=unknown]", "Missing", "m.Rare")
	b.click(".flame .box.mixed[data-life=scratch]", "m.Scan")
	b.has(status, "90% scratch, 10% growing")
	b.click("#metric-bytes", "Bytes")
	b.is(".flame .cursor", "m.Scan")
	b.click("#reset", "Reset")
	b.has(".box.mixed[data-life=result]", "m.Sum")
	b.click("#colour-code", "By code")
	b.has(".legend", "your code")
	b.is(".box[data-life]", "")
}

func TestHolders(t *testing.T) {
	b := open(t, save(t, html.Result, withLives()))
	b.click("#messages a", "See what holds them")
	b.has(".leak", "50 goroutines piled up", "Started in m.Serve m.go:2, and waiting on chan send in m.wait m.go:3")
	b.is(".holder .name > :first-child", "m.server|Server.log|append(log, x)|Server.seen|new(Token)")
	b.is(holderRows+" .amount", "31|1,280 B|1|800 B|1|800 B|30|480 B|30|480 B")
	b.has("main", "Nothing was seen to stay alive in 1 other workload")
	b.click(".holder a", "append(log, x)")
	b.has(".pane header", "append(log, x)", "growing", "not steady")
}

func TestHoldersOfAProgram(t *testing.T) {
	s := resulttest.Site("main new(T)", 2, 100)
	s.Life = &result.Life{
		Kind: result.LifeKept, Shares: result.ByLife{Kept: 1},
		AtPeak: &result.Alive{Objects: 9, Bytes: 144, Holders: []result.Holder{holder(5, 80, "queue"), holder(3, 48, "cache")}},
		AtEnd:  &result.Alive{Objects: 4, Bytes: 64, Holders: []result.Holder{holder(4, 64, "cache")}},
	}
	w := resulttest.Workload("program", 1, s)
	w.Kind, w.Lives = result.Program, &result.Lives{AllocsPerOp: result.ByLife{Kept: 100}, AtPeak: s.Life.AtPeak, AtEnd: s.Life.AtEnd}
	b := open(t, save(t, html.Result, measured(w)))
	b.view("Holders")
	b.is("#messages", "")
	b.is("summary.holder > *", "queue|5|80 B|||cache|3|48 B|4|64 B|other or unknown holders|1|16 B||")

	w.Lives.AtEnd, s.Life.AtEnd = nil, nil
	b = open(t, save(t, html.Result, measured(w)))
	b.view("Holders")
	b.has("main", "The program's end was not seen")
	b.is(".heading .amount", "Peak objects|Peak bytes")
}

func TestManyHoldersOpenStepByStep(t *testing.T) {
	r := withLives()
	life := r.Workloads[2].Sites[3].Life
	life.Holders = nil
	for i := range int64(100) {
		life.Holders = append(life.Holders, holder(1, 9000-i, fmt.Sprint("root", i), "a", "b", "c", fmt.Sprint("end", i)))
	}
	b := open(t, save(t, html.Result, r))
	b.view("Holders")
	b.click(".holders .more", "86 left")
	b.is("details:not([open]) details", "")
	b.click("details:not([open]) > summary", "root70")
	b.is("details[open] > div > details:not([open]) > summary .name", "a")
}

func TestHoldersStayTextAndFitTheWindow(t *testing.T) {
	r := withLives()
	leaky, long := r.Workloads[2], strings.Repeat("long", 60)
	r.Workloads[1].Lives.Missing, leaky.Lives.Goroutines[0].State = markup, markup
	leaky.Sites[0].Life.Holders = []result.Holder{{Objects: 1, Bytes: 8, Path: []result.Link{{Kind: markup, Name: "name" + markup, Type: "type" + markup}, {Name: long}}}}
	b := open(t, save(t, html.Result, r))
	b.do(chromedp.EmulateViewport(360, 700))
	b.has("#messages", markup)
	b.eachView(func(title string) {
		if title == "Sites" || title == "Holders" {
			b.has(".holders", "name"+markup, "type"+markup)
		}
		if n := evaluate[int](b, `document.querySelectorAll("img, body script").length`); n > 0 {
			t.Errorf("in %s, text became %d elements", title, n)
		}
		if over := evaluate[int](b, "document.documentElement.scrollWidth - innerWidth"); over > 0 {
			t.Errorf("%s is %d pixels wider than the window", title, over)
		}
	})
}

func TestLivesOnOneSideOfADiff(t *testing.T) {
	d := compare.Results(measured(resulttest.Workload("BenchmarkLeaky", 100, resulttest.Site("Parse new(Tree)", 2, 600))), withLives())
	b := open(t, save(t, html.Diff, d))
	b.view("Changed sites")
	b.click(rows, "new(Token)")
	b.has(".life-detail", "Some pile up", "Server.seen")
	b.view("Holders")
	b.click("#side-before", "Before")
	b.has("main", "No lives were measured here")
}

func TestResultWithoutLivesShowsNone(t *testing.T) {
	b := open(t, save(t, html.Result, sample()))
	b.is("nav a", "Workloads|Sites|Source|Flame graph|Guide")
	b.eachView(func(title string) {
		if n := evaluate[int](b, `document.querySelectorAll("[data-life], .life-detail, .spare, #colour-life, .message").length`); n > 0 {
			t.Errorf("%s has %d elements about lives", title, n)
		}
	})
}
