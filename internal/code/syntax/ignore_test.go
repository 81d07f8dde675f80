package syntax

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

func TestIgnored(t *testing.T) {
	// The lines that call yes are covered, and those that call no are not.
	const src = `package p

func marks() {
	no()
	yes() //unheap:ignore with a reason
	no()
	yes() //nolint:all // unheap:ignore
	//unheap:ignore
	// The reason may take more lines.
	yes()
	no()
	for { //unheap:ignore
		no()
	}
//line other.go:1
	//unheap:ignore

	no()
}

// whole is documented.
//
//unheap:ignore
func whole() {
	yes()
	func() {
		yes()
	}()
}
func next() { no() }
`
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", src, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	lines := fset.File(file.FileStart)
	for i, text := range strings.Split(src, "\n") {
		if want := strings.Contains(text, "yes()"); want || strings.Contains(text, "no()") {
			if at := lines.LineStart(i + 1); Ignored(lines, file, at, at) != want {
				t.Errorf("line %d, %q: want %v", i+1, text, want)
			}
		}
	}
	if !Ignored(lines, file, lines.LineStart(4), lines.LineStart(6)) {
		t.Error("a span with a marked line inside is not covered")
	}
}
