package explain_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/explain"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
)

var audited = flag.String("packages", "bytes strings fmt time strconv bufio regexp/syntax", "the packages to audit the walk on")

// The walk finds a way to the heap for what the compiler says escapes, and
// none for what it says does not.
func TestWalkAgreesWithCompiler(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the standard library without the recorder")
	}
	t.Parallel()
	tool, err := gotool.Open(t.Context(), ".", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer tool.Close()
	b, err := measure.Prepare(t.Context(), tool, measure.Spec{Patterns: strings.Fields(*audited), Stock: true}, false)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	var audit explain.Audit
	for _, pkg := range b.Graph.Named {
		audit.Add(explain.New(b.Program, b.Notes, pkg), b.Program.Package(pkg))
	}
	t.Logf("missed %d of %d that escape:\n%s", len(audit.Missed), audit.Escaping, strings.Join(audit.Missed, "\n"))
	t.Logf("invented a way for %d of %d that stay:\n%s", len(audit.Invented), audit.Staying, strings.Join(audit.Invented, "\n"))
	if audit.Escaping < 100 || len(audit.Missed)*100 > audit.Escaping || len(audit.Invented)*100 > audit.Staying {
		t.Error("the walk must agree with the compiler on 99% of each kind")
	}
}
