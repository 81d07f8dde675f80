package markdown

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/unheap/unheap/internal/result"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

func both(t *testing.T, d *result.Diff, more ...*result.Workload) []byte {
	var text bytes.Buffer
	err := Diff(&text, d)
	text.WriteString("\n")
	d.After.Workloads = append(d.After.Workloads, more...)
	if err2 := Result(&text, d.After); err != nil || err2 != nil {
		t.Fatal(err, err2)
	}
	return text.Bytes()
}

var (
	tag    = regexp.MustCompile(`</?\w+`)
	inCode = regexp.MustCompile(`(?s)<code.*?</code>`)
)

// outsideCode returns what a real parser makes of the pages, without code spans.
func outsideCode(t *testing.T, text string) string {
	var page bytes.Buffer
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := parser.Convert(both(t, rt.FailedDiff(text), rt.Leaky(text)), &page); err != nil {
		t.Fatal(err)
	}
	return inCode.ReplaceAllString(page.String(), "")
}

func TestTextStaysText(t *testing.T) {
	want := tag.FindAllString(outsideCode(t, "harmless"), -1)
	if !slices.Contains(want, "<table") || !slices.Contains(want, "<details") {
		t.Fatalf("the page has only %v", want)
	}
	pieces := append(strings.Split(rt.Awkward, " "), "`", "```", "\n", "\\", "|", "~~", "**", "- ", "1. ", "> ", "www.a.com", "</details>", " ")
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 300 {
		text := rt.Awkward
		if i > 0 {
			text = ""
			for range 4 {
				text += pieces[random.IntN(len(pieces))]
			}
			text += "x"
		}
		page := outsideCode(t, text)
		if got := tag.FindAllString(page, -1); !slices.Equal(got, want) || strings.Contains(page, "@someone") {
			t.Fatalf("%q changed the page's structure:\n%s", text, page)
		}
	}
}

func TestFitsAComment(t *testing.T) {
	d := rt.FailedDiff("text")
	for i := range 2000 {
		more := rt.FailedDiff(fmt.Sprint(i, strings.Repeat(" long", 500)))
		more.Changes[0].Sites[0].Site.Key += fmt.Sprint(i)
		d.Changes = append(d.Changes, more.Changes...)
	}
	var text strings.Builder
	if err := Diff(&text, d); err != nil {
		t.Fatal(err)
	}
	if got := text.String(); len(got) > 65536 || !strings.Contains(got, "**FAIL: text**") || !strings.Contains(got, "`sub/a b,c.go:7`") {
		t.Errorf("%d bytes, starting with:\n%.500s", len(got), got)
	}
}
