package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestPickCommand(t *testing.T) {
	for _, c := range []struct{ args, command, rest string }{
		{"check ./...", "check", "./..."},
		{"-C dir check", "check", "-C dir"},
		{"-C fix", "measure", "-C fix"},
		{"-C fix fix -w", "fix", "-C fix -w"},
		{"-tags check check", "check", "-tags check"},
		{"help run", "help", "run"},
		{". vet", "measure", ". vet"},
		{"-- run", "measure", "-- run"},
	} {
		if cmd, rest := pickCommand(strings.Fields(c.args)); cmd.name != c.command || !slices.Equal(rest, strings.Fields(c.rest)) {
			t.Errorf("unheap %s is %s with %q, want %s with %q", c.args, cmd.name, rest, c.command, c.rest)
		}
	}
}
