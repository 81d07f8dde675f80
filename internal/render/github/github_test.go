package github

import (
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/render/finding"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

func TestAnnotate(t *testing.T) {
	var out strings.Builder
	if err := Annotate(&out, finding.OfDiff(rt.FailedDiff("5%,\r\n::x"))); err != nil {
		t.Fatal(err)
	}
	const inText, inTitle = "5%25,%0D%0A::x", "5%25%2C%0D%0A%3A%3Ax"
	want := strings.NewReplacer("TEXT", inText, "TITLE", inTitle).Replace(
		`::error file=sub/a b%2Cc.go,line=7,col=11,endColumn=17,title=unheap diff%3A New allocation%3A TITLE (returned)::TEXT: 0 → 1 allocs/op in BenchmarkA/TEXT.%0ATEXT%0ATEXT
::error title=unheap diff%3A Broken%3A TestB/TITLE in example.com/m::The change breaks TestB/TEXT in example.com/m.%0ATEXT
::error title=unheap diff%3A example.com/m::TEXT
::warning title=unheap diff%3A warning::TEXT
`)
	if out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &out, want)
	}
}
