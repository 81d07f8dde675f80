package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/render/markdown"
	rt "github.com/unheap/unheap/internal/result/testdata/resulttest"
)

// TestDocumentedWorkflow holds the workflow to the two files of unheap's that it reads.
func TestDocumentedWorkflow(t *testing.T) {
	page, err := os.ReadFile("../../docs/ci.md")
	if err != nil {
		t.Fatal(err)
	}
	var comment strings.Builder
	heading := regexp.MustCompile(`startswith\("(.*?)"\)`).FindSubmatch(page)
	if err := markdown.Diff(&comment, rt.FailedDiff("x")); err != nil || heading == nil || !strings.HasPrefix(comment.String(), string(heading[1])) {
		t.Errorf("the workflow would not find its comment, by %q: %v", heading, err)
	}

	script := regexp.MustCompile(`sed -n '(.*)' unheap.toml`).FindSubmatch(page)
	if script == nil {
		t.Fatal("the workflow does not take its Go from the budget")
	} else if _, err := exec.LookPath("sed"); err != nil {
		t.Skip(err)
	}
	out, err := exec.CommandContext(t.Context(), "sed", "-n", string(script[1]), filepath.Join("..", "budget", "testdata", "format1.toml")).Output()
	if err != nil || string(out) != "go=1.26.8\n" {
		t.Errorf("the workflow asks for %q: %v", out, err)
	}
}
