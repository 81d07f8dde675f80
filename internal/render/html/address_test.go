package html_test

import (
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/unheap/unheap/internal/compare"
	"github.com/unheap/unheap/internal/render/html"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/result/testdata/resulttest"
)

// appearance returns the page's text, and all that is chosen in it.
func (b tab) appearance() string {
	b.Helper()
	b.has("nav a", "Guide")
	return evaluate[string](b, `[
		getComputedStyle(document.body).backgroundColor,
		...[...document.querySelectorAll("input, select")].map(e => e.value + " " + e.checked),
		...[...document.querySelectorAll("nav [aria-current], tr[aria-current], [aria-pressed=true], [aria-sort], .current, .cursor, .above, .match")]
			.map(e => [e.className, e.ariaSort, e.textContent].join(" ")),
		document.querySelector("main").textContent,
	].join("\n")`)
}

// edited compares two versions of withLives. In the later one, a site is new and the others grew.
func edited(command string) *result.Diff {
	before, after := withLives(), withCost(withLives())
	for _, w := range before.Workloads {
		for _, s := range w.Sites {
			s.Count, s.SteadyCount = s.Count/2, s.SteadyCount/2
		}
	}
	before.Workloads[2].Sites = before.Workloads[2].Sites[1:]
	d := compare.Results(before, after)
	if d.Command = command; command == result.CheckCommand {
		d.Before = nil
	}
	return d
}

func TestEveryViewIsInItsAddress(t *testing.T) {
	sortAndSearch := func(b tab, query string) {
		b.click("th button", "Bytes")
		b.click("th button", "Bytes")
		b.search(query)
	}
	// Each leaves a view far from how it opens. Patch and Guide have only the theme.
	uses := map[string]func(b tab){
		"Workloads": func(b tab) { b.click("#metric-bytes", ""); sortAndSearch(b, "ea") },
		"Changes":   func(b tab) { sortAndSearch(b, "ea") },
		"Changed sites": func(b tab) {
			sortAndSearch(b, "new(T")
			b.click(rows, "new(Token)")
		},
		"Sites": func(b tab) {
			b.pick("Leaky")
			sortAndSearch(b, "new")
			b.click(rows, "new(Rare)")
		},
		"Source": func(b tab) {
			b.pick("Clean")
			sortAndSearch(b, "new")
			b.click("mark.allocates", "Total")
			b.click(".why .close", "")
		},
		"Flame graph": func(b tab) {
			b.pick("All")
			b.click("#from-inner", "")
			b.click("#fold", "")
			b.search("sum")
			b.click(".flame .box", "m.Scan")
			b.press(kb.ArrowDown)
			b.has(".flame .cursor", "BenchmarkLeaky")
		},
		"Holders": func(b tab) { b.pick("Leaky") },
		"Cost":    func(b tab) { b.pick("Missing") },
	}
	d, fix := edited(result.FixCommand), fixed("better()")
	fix.Workloads, fix.Before, fix.After = d.Changes, d.Before, d.After
	for name, file := range map[string]string{
		"result": save(t, html.Result, withCost(withLives())),
		"diff":   save(t, html.Diff, edited(result.DiffCommand)),
		"check":  save(t, html.Diff, edited(result.CheckCommand)),
		"fix":    save(t, html.Fix, fix),
	} {
		t.Run(name, func(t *testing.T) {
			b := open(t, file)
			b.eachView(func(title string) {
				if use := uses[title]; use != nil {
					use(b)
				}
				b.click("#theme", "")
				want, hash := b.appearance(), evaluate[string](b, "location.hash")
				same := func(how string) {
					if got := b.appearance(); got != want {
						t.Errorf("after %s, %s shows\n%s\nwant\n%s", how, hash, got, want)
					}
				}
				b.visit(hash)
				same("a copied link")
				b.reload()
				same("a reload")
				b.view(map[bool]string{true: "Sites", false: "Guide"}[title == "Guide"])
				b.back()
				same("Back")
			})
		})
	}
}

func TestHistoryHoldsStepsAndNotKeys(t *testing.T) {
	b := open(t, save(t, html.Result, sample()))
	b.view("Sites")
	entries := evaluate[int](b, "history.length")
	// More keys than a browser lets a page write addresses.
	evaluate[bool](b, `(async () => {
		const box = document.querySelector(".search");
		for (let i = 0; i <= 300; i++) {
			box.value = i < 300 ? "key" + i : "make";
			await box.dispatchEvent(new Event("input"));
		}
		return true;
	})()`)
	for deadline := time.Now().Add(patience); !strings.Contains(evaluate[string](b, "location.hash"), "find=make"); {
		if time.Now().After(deadline) {
			t.Fatal("the address lacks the last search")
		}
	}
	if got := evaluate[int](b, "history.length"); got != entries {
		t.Errorf("a search added %d entries to the history", got-entries)
	}

	b.view("Flame graph")
	b.click(".flame .box", "m.BenchmarkBig")
	b.click(".flame .box", "m.Load")
	b.click("#theme", "")
	b.back()
	b.is(".flame .above", "all")
	b.is("html[data-theme=dark] .flame .cursor", "m.BenchmarkBig")
	b.is("a[href^='#']:not([href*='theme=dark'])", "")
	b.view("Sites")
	b.is(rows, "make([]byte, n)")
}

func TestBackReturnsToTheSameHeight(t *testing.T) {
	fix := fixed(strings.Repeat("line\n+", 100))
	b := open(t, save(t, html.Fix, fix))
	want := b.find(".left h2 a", "").Y
	b.click(".left h2 a", "")
	b.is(".pane h2", "new(T)")
	b.back()
	if got := evaluate[float64](b, `document.querySelector(".left h2 a").getBoundingClientRect().y`); got != want {
		t.Errorf("the link is %v pixels down the window, and was %v", got, want)
	}
}

func TestBeforeAndAfterStayOnOneSite(t *testing.T) {
	site := func(key string, line int, count int64, text string) (*result.Site, result.Excerpt) {
		return resulttest.Site(key, line, count), result.Excerpt{Module: resulttest.Module, File: "m.go", Line: line, Lines: []string{text}}
	}
	// A like expression comes before old, which changes its key, and a function is renamed.
	old, oldLine := site("F new(T)", 2, 200, "\tnew(T).old()")
	added, addedLine := site("F new(T)", 12, 900, "\tnew(T).added()")
	kept, keptLine := site("F new(T) #2", 13, 200, "\tnew(T).old()")
	before := measured(resulttest.Workload("BenchmarkA", 100, resulttest.Site("Load new(Big)", 5, 500), old))
	after := measured(resulttest.Workload("BenchmarkA", 100, added, kept, resulttest.Site("Read new(Big)", 15, 500)))
	before.Excerpts, after.Excerpts = nil, nil
	before.AddExcerpts(oldLine)
	after.AddExcerpts(addedLine, keptLine)
	b := open(t, save(t, html.Diff, compare.Results(before, after)))
	b.view("Sites")
	for _, test := range []struct{ after, before string }{
		{"m.go:15", "m.go:5"}, {"m.go:12", "was not seen to allocate before the change"}, {"m.go:13", "m.go:2"},
	} {
		b.click(".table .second", test.after)
		b.click("#side-before", "")
		b.has(".pane > :first-child", test.before)
		b.click("#side-after", "")
		b.is(".pane header .place", test.after)
	}
	b.click(".pane header .place", "")
	b.is(".current .line-number", "13")
	b.click("#side-before", "")
	b.is(".current .line-number", "2")
}

func TestSitesThatShareAKeyOrALine(t *testing.T) {
	stored, beside := resulttest.Site("F new(T)", 2, 20), resulttest.Site("F new(U)", 2, 10)
	stored.Cause, beside.Column = result.Stored, 5
	b := open(t, save(t, html.Result, measured(resulttest.Workload("BenchmarkA", 10, resulttest.Site("F new(T)", 2, 30), stored, beside))))
	b.click(".table .cause", "stored")
	b.reload()
	b.is(".pane header .cause", "stored")
	b.click(".pane header .place", "")
	b.is(".why .facts .cause", "stored")
}

func TestDamagedAddress(t *testing.T) {
	b := open(t, save(t, html.Diff, edited(result.DiffCommand)))
	junk := url.Values{}
	for field := range strings.FieldsSeq("workload side metric theme sort cause site variant file line why whole zoom box from colour recursion beside __proto__") {
		junk.Set(field, markup)
	}
	for _, test := range []struct{ hash, selector, text string }{
		{"#%E0%A4%A&=&view", ".verdict", "FAIL"},
		{"#view=constructor", "main", "This report has no view constructor"},
		{"#view=changes&" + junk.Encode(), rows, "BenchmarkLeaky"},
		{"#view=changed&" + junk.Encode(), "main:has(.pane h2) .dropped", "no changed site " + markup},
		{"#view=sites&" + junk.Encode(), "main:has(.pane h2) .dropped", "no site " + markup},
		{"#view=source&" + junk.Encode(), "main:has(.why) .dropped", "no file " + markup},
		{"#view=flame&" + junk.Encode(), ".flame .cursor", "all"},
		{"#view=holders&" + junk.Encode(), "main:has(.holders) .dropped", "no workload " + markup},
		{"#view=cost&" + junk.Encode(), ".conclusion", "BenchmarkClean"},
		{"#view=sites&find=" + url.QueryEscape(markup), ".table", "No sites match"},
		{"#view=source&file=example.com/m+m.go&line=1e99", ".current .line-number", "8"},
		{"#view=flame&zoom=example.com/m.BenchmarkClean%0Agone", ".flame .cursor", "m.BenchmarkClean"},
	} {
		b.goTo(test.hash)
		b.has(test.selector, test.text)
		if n := evaluate[int](b, `document.querySelectorAll("img, body script").length`); n > 0 {
			t.Errorf("text of %s became %d elements", test.hash, n)
		}
		if text := b.appearance(); regexp.MustCompile(`NaN|\bnull\b|Infinity`).MatchString(text) {
			t.Errorf("%s shows a missing figure:\n%s", test.hash, text)
		}
	}
}
