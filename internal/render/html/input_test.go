package html_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/render/html"
	"github.com/unheap/unheap/internal/result"
	"github.com/unheap/unheap/internal/result/testdata/resulttest"
)

const markup = `</script></template><!-- <img src=x> &amp; "quoted" #a=b&c %41 {{.}}`

func TestUsersTextStaysText(t *testing.T) {
	d := resulttest.FailedDiff(markup)
	d.Hazards = []result.Hazard{{Message: markup}}
	r := withCost(measured(
		resulttest.Workload("Benchmark"+markup, 1, resulttest.Site("F "+markup, 2, 1)),
		resulttest.Workload("BenchmarkB", 1, resulttest.Site("F "+markup, 2, 1)),
	))
	r.Workloads[0].Sites[0].Type = markup
	for _, test := range []struct {
		name, file string
		// views are those that must show the text.
		views string
	}{
		{"result", save(t, html.Result, r), "Workloads Sites Source Flame graph Cost"},
		{"diff", save(t, html.Diff, d), "Changes Changed sites Sites"},
		{"fix", save(t, html.Fix, fixed(markup)), "Patch"},
	} {
		t.Run(test.name, func(t *testing.T) {
			b := open(t, test.file)
			b.eachView(func(title string) {
				if strings.Contains(test.views, title) {
					b.has("main", markup)
				}
				if n := evaluate[int](b, `document.querySelectorAll("img, body script").length`); n > 0 {
					t.Errorf("in %s, text became %d elements", title, n)
				}
			})
		})
	}

	// A name must also survive the address, and a reload.
	b := open(t, save(t, html.Result, r))
	b.click(rows, markup)
	b.has("main > .facts", "1 alloc/op")
	b.reload()
	b.is("#workload :checked", "Benchmark"+markup)
}

func TestColumnsCountBytes(t *testing.T) {
	b := open(t, save(t, html.Result, resulttest.FailedDiff("text").After))
	b.is(".source .code", "é𐐀 = new(T) // ```")
	b.is(".source mark", "new|(T)")
}

func TestDocumentsWithLittleInThem(t *testing.T) {
	failed := resulttest.Workload("BenchmarkFails", 1)
	failed.Status, failed.Error, failed.N, failed.Sites, failed.Counted = result.Failed, "it broke", 0, nil, nil
	bare := resulttest.Workload("TestBare", 1, &result.Site{Count: 1, Explanation: result.Explanation{Way: result.Way{Cause: "from-the-future"}}})
	bare.Counted, bare.Cost = new(int64(3)), &result.Cost{}
	nothing := &result.Result{Messages: result.Messages{Problems: []result.Problem{{Package: "p", Error: "does not build"}}}}
	for _, test := range []struct{ name, file, text string }{
		{"no workloads", save(t, html.Result, nothing), "does not build"},
		{"failed", save(t, html.Result, resulttest.Result(failed)), "it broke"},
		{"bare", save(t, html.Result, resulttest.Result(bare)), "runtime counted 3, sites hold 1"},
		{"no changes", save(t, html.Fix, &result.Fix{Before: nothing, After: nothing}), "No change was found"},
	} {
		t.Run(test.name, func(t *testing.T) {
			b := open(t, test.file)
			b.has("#messages, main", test.text)
			b.eachView(func(title string) {
				if text := evaluate[string](b, "document.body.innerText"); regexp.MustCompile(`NaN|undefined|null|∞|Infinity`).MatchString(text) {
					t.Errorf("%s shows a missing figure:\n%s", title, text)
				}
			})
		})
	}
}

func TestTruncatedPageSaysSo(t *testing.T) {
	page, err := os.ReadFile(save(t, html.Result, sample()))
	if err != nil {
		t.Fatal(err)
	}
	open(t, saveText(t, string(page[:len(page)-200]))).has("main", "This report cannot be read", "write it again")
}
