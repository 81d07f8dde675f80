package cli

import (
	"strings"
	"testing"
)

func TestCompletions(t *testing.T) {
	for line, want := range map[string]string{
		"":                             "",
		"unheap ch":                    "check",
		"unheap ./":                    "",
		"unheap check ":                "",
		"unheap -life":                 "-lifetimes",
		"unheap -C dir check ./... -u": "-update",
		"unheap vet -u":                "",
		"unheap help string-con":       "string-concat string-conversion",
		"unheap help hoi":              "hoist",
		"unheap fix -rules split,ho":   "split,hoist",
	} {
		if got := strings.Join(completions(line), " "); got != want {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}
