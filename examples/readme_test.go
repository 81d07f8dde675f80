package examples

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/unheap/unheap/internal/cli"
	"github.com/unheap/unheap/internal/result"
)

var (
	session  = regexp.MustCompile("(?s)```console\n\\$ unheap ([^\n]*)\n(.*?)```")
	countRow = regexp.MustCompile("(?m)^\\| `([^`]+)` \\| (\\d+) \\|")

	// Small objects share blocks, so their bytes vary from run to run, as do
	// times, ops and the collector's work. The library's lines vary by release.
	unsteady = regexp.MustCompile(`[\d.]+ (B|KiB|MiB|[nµm]?s|cycles|pauses|ops)\b|\.go:\d+\)`)
)

func TestLessons(t *testing.T) {
	if testing.Short() {
		t.Skip("it measures every example")
	}
	t.Chdir("..")
	saved := filepath.Join(t.TempDir(), "examples.json")
	unheap(t, "-o", saved, "./examples/...")
	measured, err := result.Load(saved)
	if err != nil {
		t.Fatal(err)
	}
	for _, lesson := range []string{"stream", "digest", "sharing"} {
		page := read(t, filepath.Join("examples", lesson, "README.md"))
		t.Run(lesson+"/counts", func(t *testing.T) { checkCounts(t, pick(measured, lesson, "."), page) })
		t.Run(lesson+"/output", func(t *testing.T) { checkOutput(t, measured, page) })
	}
	t.Run("readme/output", func(t *testing.T) { checkOutput(t, measured, read(t, "README.md")) })
	t.Run("lives/output", func(t *testing.T) { checkOutput(t, measured, read(t, "docs/lives.md")) })
	t.Run("vet/output", func(t *testing.T) { checkOutput(t, measured, read(t, "docs/vet.md")) })
}

// pick returns the part of a result that one lesson and -bench would give.
func pick(all *result.Result, lesson, bench string) *result.Result {
	part, pattern := *all, regexp.MustCompile(bench)
	part.Idle = nil
	part.Workloads = slices.DeleteFunc(slices.Clone(all.Workloads), func(w *result.Workload) bool {
		top, _, _ := strings.Cut(w.Name, "/")
		return path.Base(w.Package) != lesson || !pattern.MatchString(top)
	})
	return &part
}

// output returns what a command prints. A plain measurement comes from the saved one.
func output(t *testing.T, measured *result.Result, args []string) string {
	if len(args) == 3 && args[1] == "-bench" {
		var saved bytes.Buffer
		file := filepath.Join(t.TempDir(), "r.json")
		if err := result.WriteJSON(&saved, pick(measured, path.Base(args[0]), args[2])); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, saved.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		args = []string{"show", file}
	}
	return string(unheap(t, args...))
}

func read(t *testing.T, file string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func unheap(t *testing.T, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := cli.Main(args, nil, &stdout, &stderr); status > 1 {
		t.Fatalf("unheap %v ended with status %d:\n%s", args, status, &stderr)
	}
	if args[0] == "fix" {
		return append(stdout.Bytes(), stderr.Bytes()...)
	}
	return stdout.Bytes()
}

// checkCounts holds each benchmark in the page's table to its count.
func checkCounts(t *testing.T, measured *result.Result, page string) {
	rows := countRow.FindAllStringSubmatch(page, -1)
	if len(rows) == 0 {
		t.Fatal("the page has no table of counts")
	}
	for _, row := range rows {
		want, _ := strconv.ParseFloat(row[2], 64)
		i := slices.IndexFunc(measured.Workloads, func(w *result.Workload) bool { return w.Name == "Benchmark"+row[1] })
		if i < 0 {
			t.Errorf("there is no Benchmark%s", row[1])
		} else if got := measured.Workloads[i].SteadyAllocsPerOp; got != want {
			t.Errorf("Benchmark%s makes %v allocations, and the page says %v", row[1], got, want)
		}
	}
}

// checkOutput runs each command, and looks for the page's lines in order.
func checkOutput(t *testing.T, measured *result.Result, page string) {
	sessions := session.FindAllStringSubmatch(page, -1)
	if len(sessions) == 0 {
		t.Fatal("the page shows no output")
	}
	for _, s := range sessions {
		out := output(t, measured, strings.Fields(strings.ReplaceAll(s[1], "'", "")))
		rest := comparableLines(out)
		for _, line := range comparableLines(s[2]) {
			i := slices.Index(rest, line)
			if i < 0 {
				t.Errorf("unheap %s does not print\n%s\nIt prints:\n%s", s[1], line, out)
				break
			}
			rest = rest[i+1:]
		}
	}
}

func comparableLines(text string) []string {
	var lines []string
	for line := range strings.Lines(unsteady.ReplaceAllString(filepath.ToSlash(text), "_")) {
		line, _, _ = strings.Cut(line, "   (and ") // what the runtime allocated by chance
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}
