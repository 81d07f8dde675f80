package escape

import (
	"cmp"
	"reflect"
	"strings"
	"testing"
)

const notes = `./p.go:3:6: cannot inline (*T).Big: function too complex: cost 95 exceeds budget 80
./p.go:4:9: "a does not escape" + s escapes to heap in F:
./p.go:4:9:   flow: ~r0 ← &{storage for "a does not escape" + s}:
./p.go:4:9:     from s (spill) at ./p.go:4:9
./p.go:4:9:     from return f(x) (y) (return) at ./p.go:5:2
./p.go:4:9: "a does not escape" + s escapes to heap
C:\a b\p.go:6:8[C:\a b\p.go:6:30]: leaking param: p to result ~r1 level=2
parser.y:40[./p.go:9:2]: moved to heap: t
./p.go:8:6: cannot inline F: unhandled op DEFER
./p.go:10:8: parameter q leaks to {storage for &T{...}} for (*T).Wrap with derefs=1:
./p.go:7:2: a note from a later release
`

func asPrinted(p Printed) (Pos, bool) { return cmp.Or(p.Actual, p.Pos), true }

func TestParse(t *testing.T) {
	table := Table{}
	table.Parse(strings.NewReader(notes), asPrinted)
	const sum = `"a does not escape" + s`
	want := Table{
		{"./p.go", 3}: {{Kind: CannotInline, Column: 6, Subject: "(*T).Big", Target: "function too complex: cost 95 exceeds budget 80", Cost: 95, Budget: 80, Obstacle: OverBudget}},
		{"./p.go", 4}: {
			{Kind: Flows, Column: 9, Subject: sum, Function: "F", Last: &Step{"return f(x) (y)", Returned, Pos{"./p.go", 5, 2}}},
			{Kind: Escapes, Column: 9, Subject: sum},
		},
		{`C:\a b\p.go`, 6}: {{Kind: Leaks, Column: 30, Subject: "p", Target: "~r1", Derefs: 2}},
		{"./p.go", 8}:      {{Kind: CannotInline, Column: 6, Subject: "F", Target: "DEFER", Obstacle: HasStatement}},
		{"./p.go", 9}:      {{Kind: Moved, Column: 2, Subject: "t"}},
		{"./p.go", 10}:     {{Kind: Reaches, Column: 8, Subject: "q", Target: "{storage for &T{...}}", Function: "(*T).Wrap", Derefs: 1}},
	}
	if !reflect.DeepEqual(table, want) {
		for at, facts := range table {
			for _, f := range facts {
				t.Errorf("%v: %+v", at, f)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(notes)
	f.Fuzz(func(t *testing.T, output string) {
		table := Table{}
		table.Parse(strings.NewReader(output), asPrinted)
		for at, facts := range table {
			if at.Line < 1 || facts[0].Kind == 0 || facts[0].Column < 0 {
				t.Errorf("%v: %+v", at, facts[0])
			}
		}
	})
}
