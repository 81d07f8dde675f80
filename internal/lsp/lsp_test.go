package lsp

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/unheap/unheap/internal/check"
	"github.com/unheap/unheap/internal/gotool"
	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/record/workload"
	"github.com/unheap/unheap/internal/result"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("GOFLAGS", ""); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestHintsFollowEdits(t *testing.T) {
	t.Parallel()
	c := connect(t, false)
	c.open("m.go")
	c.open("m_test.go")
	c.wantHint("m.go", "&Pair[T]", "")
	lenses := ask[[]codeLens](c, "codeLens", "m_test.go", nil)
	if len(lenses) != 3 || lenses[1].Range != c.find("m_test.go", "BenchmarkQuick") {
		t.Fatalf("the lenses are %+v", lenses)
	}
	c.must(c.run(lenses[1].Command))
	c.wantHint("m.go", "&Pair[T]", "3 allocs/op · 48 B/op · result")

	// The emoji takes two units, and each of ö and ß one.
	at := c.find("m.go", "&Pair[int64]{n, n * 2}")
	h := ask[*hover](c, "hover", "m.go", &at)
	if h == nil || h.Range != (span{position{17, 21}, position{17, 43}}) || !strings.Contains(h.Contents.Value, `m.Pair\[int64\]`) || !strings.Contains(h.Contents.Value, "/a%20m%C3%B6d/m.go#L19>)") {
		t.Errorf("the hover is %+v", h)
	}
	if hints := ask[[]inlayHint](c, "inlayHint", "m.go", &at); len(hints) != 1 || hints[0].Position != (position{17, 63}) {
		t.Errorf("the hints are %+v", hints)
	}
	if h := ask[*hover](c, "hover", "m.go", new(c.find("m.go", "größe"))); h != nil {
		t.Errorf("a comment has the hover %+v", h)
	}

	c.edit("m.go", "var last", "// Two more\n// lines.\nvar last")
	c.edit("m.go", "{n, n * 2}", "{n, n * 3}")
	c.edit("m.go", "p.b}\n", "p.b}\r\n")
	c.wantHint("m.go", "&Pair[T]", "3 allocs/op · 48 B/op · result")
	c.wantHint("m.go", "n * 3", "")

	c.edit("m.go", "return all", "return al")
	if err := c.measure("m.go"); err == nil || !strings.Contains(err.Error(), "m.go:16:9: undefined: al") {
		t.Errorf("code that does not build gives %v", err)
	}
	c.wantHint("m.go", "&Pair[T]", "3 allocs/op · 48 B/op · result")

	// Nothing is saved.
	c.edit("m.go", "return al", "return all")
	c.edit("m.go", "\tlast = p\n", "\t_ = p\n")
	c.edit("m_test.go", "Copies(3)", "Copies(9)")
	c.must(c.measure("m.go"))
	c.wantHint("m.go", "&Pair[T]", "9 allocs/op (was 3) · 144 B/op · result")
	c.wantHint("m.go", "func Keep", "0 allocs/op (was 1) · 0 B/op in BenchmarkQuick")

	// A test's calls are ops.
	c.must(c.run(lenses[0].Command))
	c.wantHint("m.go", "&Pair[T]", "9 allocs/op (was 3) · 144 B/op · result · earlier, in BenchmarkQuick")
	if h := ask[*hover](c, "hover", "m.go", new(c.find("m.go", "strings.Split"))); h == nil || !strings.Contains(h.Contents.Value, "1 alloc/op · 32 B/op · scratch in m.Digits") {
		t.Errorf("the hover is %+v", h)
	}
}

func TestFixInAnUnsavedBuffer(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("fix times its change")
	}
	c := connect(t, false)
	c.open("m.go")
	saved := readText(filepath.Join(c.dir, "m.go"))
	c.edit("m.go", "var last", "// Unsaved.\nvar last")
	c.must(c.measure("m.go"))
	actions := ask[[]codeAction](c, "codeAction", "m.go", new(c.find("m.go", "strings.Split")))
	if actions[0].Kind != "quickfix" {
		t.Fatalf("the actions are %+v", actions)
	}
	c.must(c.run(actions[0].Command))
	c.find("m.go", "// Unsaved.")
	c.find("m.go", "strings.SplitSeq")
	c.await("verdict", func() bool {
		return slices.ContainsFunc(c.messages, func(m string) bool { return strings.Contains(m, "verified, with 1 test passing") })
	})
	if readText(filepath.Join(c.dir, "m.go")).content != saved.content {
		t.Error("the file has changed on disk")
	}
}

func TestDiagnostics(t *testing.T) {
	t.Parallel()
	c := connect(t, true)
	const file = "unsafe/unsafe.go"
	c.open(file)
	if d := c.diagnostic(file, "return b.Bytes()"); d.Severity != severityError || len(d.Related) == 0 {
		t.Errorf("vet's finding is %+v", d)
	}
	c.wantHint(file, "new([64]byte)", "")
	c.must(c.Notify(t.Context(), "textDocument/didSave", c.about(file)))
	if d := c.diagnostic(file, "new([64]byte)"); !strings.Contains(d.Message, "held by unsafe.log") {
		t.Errorf("the leak is %+v", d)
	}

	tool, err := gotool.Open(t.Context(), c.dir, nil)
	c.must(err)
	defer tool.Close()
	_, err = check.Run(t.Context(), tool, check.Options{Update: true, Options: measure.Options{Options: workload.Options{Bench: "Quick", Benchtime: "200x"}}})
	c.must(err)
	c.open("m.go")
	c.edit("m.go", "\tlast = p\n", "\tlast = p\n\tlast = new(Pair[int64])\n")
	c.must(c.measure("m.go", "BenchmarkQuick"))
	if d := c.diagnostic("m.go", "new(Pair"); d.Code != "budget" {
		t.Errorf("the rise is %+v", d)
	}
	c.edit("m.go", "\tlast = new(Pair[int64])\n", "")
	c.await("end of the diagnostic", func() bool { return len(c.diagnostics[c.about("m.go").TextDocument.URI]) == 0 })
}

func TestCancel(t *testing.T) {
	t.Parallel()
	c := connect(t, false)
	c.open("m.go")
	c.must(c.Notify(t.Context(), "textDocument/didSave", c.about("m.go")))
	ended := make(chan error)
	go func() { ended <- c.measure("m.go", "BenchmarkHang") }()
	c.await("start", func() bool { _, err := os.Stat(filepath.Join(c.dir, "started")); return err == nil })
	// Questions are answered meanwhile, and the save has measured nothing.
	c.wantHint("m.go", "&Pair[T]", "")
	var token progressParams
	c.await("progress", func() bool { token.Token = c.progress[0].Token; return true })
	c.must(c.Notify(t.Context(), "window/workDoneProgress/cancel", token))
	if err, ok := errors.AsType[*jsonrpc2.Error](<-ended); !ok || err.Code != codeCancelled {
		t.Errorf("the command ended with %v", err)
	}
	c.await("end of the progress", func() bool { return c.progress[len(c.progress)-1].Value.Kind == "end" })
}

func TestShow(t *testing.T) {
	t.Parallel()
	c := connect(t, false)
	tool, err := gotool.Open(t.Context(), c.dir, nil)
	c.must(err)
	defer tool.Close()
	m, err := measure.Tests(t.Context(), tool, measure.Options{Options: workload.Options{Bench: "Quick", Benchtime: "200x"}})
	c.must(err)
	var saved strings.Builder
	c.must(result.WriteJSON(&saved, m.Result))
	c.must(os.WriteFile(filepath.Join(c.dir, "saved.json"), []byte(saved.String()), 0o666))
	show := func(name string) error {
		return c.run(command{Command: showCommand, Arguments: []string{string(c.about(name).TextDocument.URI)}})
	}
	c.open("m.go")
	c.edit("m.go", "var last", "// Since it was saved.\nvar last")
	c.edit("m.go", "{n, n * 2}", "{n, n * 3}")
	c.must(show("saved.json"))
	c.wantHint("m.go", "&Pair[T]", "3 allocs/op · 48 B/op")
	c.wantHint("m.go", "n * 3", "")
	if err := show("go.mod"); err == nil {
		t.Error("go.mod passes for a profile")
	}
	if testing.Short() {
		return
	}
	profile := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-run=^$", "-bench=Quick", "-benchtime=1000x", "-memprofile=heap.pprof", "-memprofilerate=1")
	profile.Dir = c.dir
	c.must(profile.Run())
	c.edit("m.go", "// Since it was saved.\n", "")
	c.must(show("heap.pprof"))
	c.wantHint("m.go", "&Pair[T]", "about 3003 allocs · 46.9 KiB")
}

func TestBadRequests(t *testing.T) {
	t.Parallel()
	c := connect(t, false)
	for _, cmd := range []command{
		{Command: "unheap.other"},
		{Command: measureCommand},
		{Command: measureCommand, Arguments: []string{"untitled:1"}},
		{Command: measureCommand, Arguments: []string{string(c.about("m.go").TextDocument.URI), "-exec=x"}},
		{Command: fixCommand, Arguments: []string{string(c.about("m.go").TextDocument.URI), "no such key"}},
	} {
		if c.run(cmd) == nil {
			t.Errorf("%+v succeeds", cmd)
		}
	}
	if c.Call(t.Context(), "textDocument/hover", "text", nil) == nil || c.Call(t.Context(), "textDocument/rename", nil, nil) == nil {
		t.Error("a request that makes no sense succeeds")
	}
	c.open("m_test.go")
	for _, broken := range []string{"func Benchmark(", "func (", "", "\r\n/*"} {
		c.must(c.Notify(t.Context(), "textDocument/didChange", documentParams{TextDocument: c.about("m_test.go").TextDocument, ContentChanges: []contentChange{{Text: "package m\n" + broken}}}))
		ask[[]codeLens](c, "codeLens", "m_test.go", nil)
		ask[[]codeAction](c, "codeAction", "m_test.go", &span{position{99, 99}, position{-1, 0}})
	}
}

// BenchmarkAnswers compares a hint and a hover with a warm go list, and the server's
// live memory after 100 measurements with that after 10.
func BenchmarkAnswers(b *testing.B) {
	c := connect(b, false)
	c.open("m.go")
	live := func(measurements int) float64 {
		for range measurements {
			c.must(c.measure("m.go"))
		}
		c.await("end of vet's job", func() bool {
			stacks := make([]byte, 1<<20)
			return !strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), "(*jobs).spawn")
		})
		c.mu.Lock()
		c.progress = nil
		c.mu.Unlock()
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	early, late := live(10), live(90)
	c.edit("m.go", "var last", "// An edit.\nvar last")
	at := c.find("m.go", "&Pair[T]")
	var list, hints, hovers time.Duration
	timed := func(sum *time.Duration, f func()) {
		start := time.Now()
		f()
		*sum += time.Since(start)
	}
	for b.Loop() {
		cmd := exec.CommandContext(b.Context(), "go", "list", ".")
		cmd.Dir = c.dir
		timed(&list, func() { c.must(cmd.Run()) })
		timed(&hints, func() { ask[[]inlayHint](c, "inlayHint", "m.go", nil) })
		timed(&hovers, func() { ask[*hover](c, "hover", "m.go", &at) })
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(hints)/float64(list), "hints-ratio")
	b.ReportMetric(float64(hovers)/float64(list), "hover-ratio")
	b.ReportMetric(late/early, "memory-ratio")
}
