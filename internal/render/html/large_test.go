package html_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/render/html"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/result/testdata/resulttest"
)

// large returns workloads of 20 sites and 100 stacks each. The stacks are 20 to
// 40 calls deep and, unlike real ones, share only their first few, so they
// compress and merge badly.
func large(workloads int) *result.Result {
	const functions = 3000
	random := rand.New(rand.NewPCG(1, 2))
	r := resulttest.Result()
	source := result.Excerpt{Module: resulttest.Module, File: "m.go", Line: 1}
	for range functions {
		source.Lines = append(source.Lines, fmt.Sprintf("\tv%d := step(%d, %q) // the next step", random.Int(), random.Int(), "text"))
	}
	r.AddExcerpts(source)
	for i := range workloads {
		name := fmt.Sprint("BenchmarkCase/", i)
		root := r.Push(result.NoStack, frame(fmt.Sprint("Benchmark", i%10), 1))
		var sites []*result.Site
		for _, line := range random.Perm(functions)[:20] {
			s := resulttest.Site(fmt.Sprintf("F%d new(T%[1]d)", line), line+1, 0)
			s.Reason = strings.Repeat(fmt.Sprint("It is returned by F", line, ". "), 10)
			for range 5 {
				stack := root
				for depth := range 20 + random.IntN(20) {
					callee := random.IntN(min(functions, 2+depth*depth*depth))
					stack = r.Push(stack, frame(fmt.Sprint("F", callee), callee+1))
				}
				count := 1 + random.Int64N(1000)
				s.Stacks = append(s.Stacks, result.StackCount{Stack: r.Push(stack, frame(fmt.Sprint("F", line), line+1)), Count: count, Bytes: 16 * count})
				s.Count, s.Bytes = s.Count+count, s.Bytes+16*count
				s.Flow = append(s.Flow, result.Step{Place: s.Place, Text: "it is passed on to the next function"})
			}
			sites = append(sites, s)
		}
		r.Workloads = append(r.Workloads, resulttest.Workload(name, 1000, sites...))
	}
	return r
}

// TestLargePage checks what keeps a page quick: its size, and how little of it
// is drawn at once. BenchmarkLargePage has the times.
func TestLargePage(t *testing.T) {
	file := save(t, html.Result, large(500))
	info, err := os.Stat(file)
	if err != nil {
		t.Fatal(err)
	}
	if info.Size() >= 10e6 {
		t.Errorf("500 workloads and 50,000 stacks take %d bytes, want under 10 MB", info.Size())
	}
	b := open(t, file)
	b.has(rows, "BenchmarkCase/0")
	b.search("case/499")
	b.is(rows, "BenchmarkCase/499")
	b.eachView(func(title string) {
		if n := evaluate[int](b, `document.querySelectorAll("*").length`); n > 10_000 {
			t.Errorf("%s has %d elements, want at most 10,000", title, n)
		}
		if title == "Flame graph" {
			b.click(".flame .box", "m.Benchmark3")
			b.is(".flame .above", "all")
		}
	})
}

// BenchmarkLargePage times what a reader waits for, up to the next frame drawn.
func BenchmarkLargePage(b *testing.B) {
	file := save(b, html.Result, large(500))
	info, err := os.Stat(file)
	if err != nil {
		b.Fatal(err)
	}
	b.Run("open", func(b *testing.B) {
		page := open(b, file)
		page.has(rows, "BenchmarkCase/0")
		for b.Loop() {
			page.reload()
			page.has(rows, "BenchmarkCase/0")
		}
		b.ReportMetric(float64(info.Size())/1e6, "MB")
	})
	const search = `const box = document.querySelector(".search"); box.value = "f1" + Math.floor(Math.random() * 10); box.dispatchEvent(new Event("input"))`
	click := func(selector string) string { return fmt.Sprintf("document.querySelector(%q).click()", selector) }
	for _, step := range []struct{ name, view, script string }{
		{"first-sites", "", click("#tab-sites")},
		{"first-source", "", click("#tab-source")},
		{"first-flame", "", click("#tab-flame")},
		{"sort", "Sites", click("th button")},
		{"search-sites", "Sites", search},
		{"choose-site", "Sites", click("tbody tr:not([aria-current])")},
		{"zoom", "Flame graph", click(".flame .box.own:not(.cursor)")},
		{"search-flame", "Flame graph", search},
	} {
		b.Run(step.name, func(b *testing.B) {
			var page tab
			for b.Loop() {
				// A first visit to a view needs a new page each time.
				if b.StopTimer(); page.ctx == nil || step.view == "" {
					page = open(b, file)
					page.has(rows, "BenchmarkCase/0")
					if step.view != "" {
						page.view(step.view)
					}
				}
				b.StartTimer()
				evaluate[bool](page, "{ %s; return true }", step.script)
				evaluate[bool](page, "true")
			}
		})
	}
}
