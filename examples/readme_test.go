package examples

import (
	"bytes"
	"os"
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
	t.Chdir("..")
	for _, lesson := range []string{"stream", "digest", "sharing"} {
		page := read(t, filepath.Join("examples", lesson, "README.md"))
		t.Run(lesson+"/counts", func(t *testing.T) { checkCounts(t, lesson, page) })
		t.Run(lesson+"/output", func(t *testing.T) { checkOutput(t, page) })
	}
	t.Run("vet/output", func(t *testing.T) { checkOutput(t, read(t, "docs/vet.md")) })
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
	return stdout.Bytes()
}

// checkCounts holds each benchmark in the page's table to its count.
func checkCounts(t *testing.T, lesson, page string) {
	measured, err := result.Decode(unheap(t, "-json", "./examples/"+lesson))
	if err != nil {
		t.Fatal(err)
	}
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
func checkOutput(t *testing.T, page string) {
	sessions := session.FindAllStringSubmatch(page, -1)
	if len(sessions) == 0 {
		t.Fatal("the page shows no output")
	}
	for _, s := range sessions {
		out := string(unheap(t, strings.Fields(strings.ReplaceAll(s[1], "'", ""))...))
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
