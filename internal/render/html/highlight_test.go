package html

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestHighlight(t *testing.T) {
	names := []string{keyword: "keyword", quoted: "quoted", number: "number", comment: "comment", predeclared: "predeclared", called: "called"}
	for _, test := range []struct{ source, want string }{
		{`return f(len("é//"), 1.5) // no`, `1 keyword return|1 called f|1 predeclared len|1 quoted "é//"|1 number 1.5|1 comment // no`},
		{"x := `a\n\nif` /* b\nc */\n\nvar", "1 quoted `a|3 quoted if`|3 comment /* b|4 comment c */|6 keyword var"},
		{"//line other.go:90\nfor \"open\n'", `1 comment //line other.go:90|2 keyword for|2 quoted "open|3 quoted '`},
		{"/* open\n", "1 comment /* open"},
		{"", ""},
	} {
		var got []string
		for i, l := range highlight(strings.Split(test.source, "\n")) {
			for span := range slices.Chunk(l.Spans, 3) {
				got = append(got, fmt.Sprint(i+1, " ", names[span[2]], " ", l.Text[span[0]:span[1]]))
			}
		}
		if got := strings.Join(got, "|"); got != test.want {
			t.Errorf("%q:\n got %s\nwant %s", test.source, got, test.want)
		}
	}
}
