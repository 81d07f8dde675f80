package syntax

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"testing"

	"golang.org/x/tools/go/ast/inspector"
)

func TestLoopsAround(t *testing.T) {
	// Each literal is the number of loops that repeat it.
	const src = `package p

func f() {
	for i := 0; i < 1; i += 1 {
		for keys[2], values[2] = range lists[1] {
			use(2, func() {
				for range 0 {
					use(1)
				}
			})
		}
	}
}
`
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "p.go", src, 0)
	if err != nil {
		t.Fatal(err)
	}
	for c, literal := range Nodes[*ast.BasicLit](inspector.New([]*ast.File{file}).Root()) {
		if got := strconv.Itoa(len(LoopsAround(c))); got != literal.Value {
			t.Errorf("%s: %s loops, want %s", fset.Position(literal.Pos()), got, literal.Value)
		}
	}
}
