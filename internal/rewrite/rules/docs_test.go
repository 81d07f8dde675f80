package rules

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// TestDocs keeps docs/rules.md the same as unheap help.
func TestDocs(t *testing.T) {
	const path, mark = "../../../docs/rules.md", "-update -->\n"
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	have := strings.ReplaceAll(string(data), "\r\n", "\n")
	head, _, _ := strings.Cut(have, mark)
	var want strings.Builder
	want.WriteString(head + mark + "\n| Rule | What it does |\n|---|---|\n")
	for _, rule := range all {
		fmt.Fprintf(&want, "| [`%s`](#%[1]s) | %s |\n", rule.Name, rule.Title)
	}
	for _, rule := range all {
		fmt.Fprintf(&want, "\n## %s\n\n%s\n", rule.Name, rule.Manual)
	}
	if *update {
		writeFile(t, path, []byte(want.String()))
	} else if have != want.String() {
		t.Error("docs/rules.md is out of date; run go test ./internal/rewrite/rules -run Docs -update")
	}
}
