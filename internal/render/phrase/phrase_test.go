package phrase

import (
	"testing"

	"github.com/unheap/unheap/internal/result"
)

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{Number(0), "0"}, {Number(100), "100"}, {Number(2.1), "2.1"}, {Number(1000.104), "1000.1"}, {Number(0.0012), "0.0012"},
		{Time(&result.Timing{Before: 999.7, After: 12.34, Trend: result.Faster}), "1.00 µs → 12.3 ns (-99%, faster)"},
		{Time(&result.Timing{Before: 2e9, After: 1.5e8, Trend: result.Unclear}), "2.00 s → 150 ms (no clear change)"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestFunction(t *testing.T) {
	for name, want := range map[string]string{"main.F": "main.F", "example.com/a/b.(*T).M": "b.(*T).M", "example.com/a/v2.F": "a/v2.F", "example.com/a/v2/b.F": "b.F"} {
		if got := Function(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
