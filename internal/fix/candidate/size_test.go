package candidate

import (
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/gotool"
)

func TestLinesAreWeighedAgainstTheGain(t *testing.T) {
	file := func(statements, helper int) []byte {
		src := "package p\n\nfunc f() {\n" + strings.Repeat("\t// Why.\n\tg()\n\n", statements) + "}\n"
		if helper > 0 {
			src = strings.Replace(src, "\n", "\nimport \"io\"\n", 1) + "func h() {\n" + strings.Repeat("\tg()\n", helper-2) + "}\n"
		}
		return []byte(src)
	}
	for _, tt := range []struct {
		lines, helper int
		saved         float64
		want          string
	}{
		{0, 0, 0.01, ""},
		{5, 0, 0.01, "it would add 5 lines to save 0.01 allocations"},
		{5, 0, 1, ""},
		{8, 0, 3, "it would add 8 lines to save 3 allocations"},
		{8, 0, 100, ""},
		{0, 14, 1, "it would add 14 lines to save 1 allocation"},
		{0, 14, 2, ""},
		{12, 12, 4, "it would add 24 lines to save 4 allocations"},
	} {
		adds := Added(func(string) []byte { return file(1, 0) }, gotool.Overlay{"p.go": file(1+tt.lines, tt.helper)})
		if got := adds.TooLongFor(tt.saved); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}
