package fix

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// lineEdits returns the runs of lines that differ. After a hundred of them the
// library gives up and returns the rest as one, so each is looked at again.
func lineEdits(before, after string) []udiff.Edit {
	var edits []udiff.Edit
	for _, e := range udiff.Lines(before, after) {
		if e.End-e.Start == len(before) && e.New == after || e.Start == e.End || e.New == "" {
			edits = append(edits, e)
			continue
		}
		for _, part := range lineEdits(before[e.Start:e.End], e.New) {
			edits = append(edits, udiff.Edit{Start: e.Start + part.Start, End: e.Start + part.End, New: part.New})
		}
	}
	return edits
}

// hunks returns a unified diff without its file headings.
func hunks(before, after []byte) string {
	// The only error is for edits that overlap.
	text, _ := udiff.ToUnified("a", "b", string(before), lineEdits(string(before), string(after)), udiff.DefaultContextLines)
	if i := strings.Index(text, "@@"); i >= 0 {
		return text[i:]
	}
	return ""
}

// A patchFile is a file's two texts, and its name in the patch.
type patchFile struct {
	name          string
	before, after []byte
}

// unified returns a plain unified diff. Under git's own "diff --git" headings,
// git apply skips the files outside the current folder without a word. Without
// them it finds that folder in the first name, and fails on any file not below it.
func unified(files []patchFile) string {
	from, to := "a/", "b/"
	// git would take a mark for the top folder of the same name.
	for slices.ContainsFunc(files, func(f patchFile) bool { return strings.HasPrefix(f.name, from) || strings.HasPrefix(f.name, to) }) {
		from, to = "a"+from, "b"+to
	}
	var patch strings.Builder
	for _, f := range files {
		end := ""
		if strings.Contains(f.name, " ") {
			end = "\t" // or the name would stop at the space
		}
		if !bytes.Equal(f.before, f.after) {
			fmt.Fprintf(&patch, "diff -u %s %s\n--- %[1]s%[3]s\n+++ %[2]s%[3]s\n%s", gitName(from+f.name), gitName(to+f.name), end, hunks(f.before, f.after))
		}
	}
	return patch.String()
}

func gitName(name string) string {
	if strings.ContainsAny(name, "\"\\\t\n") {
		return strconv.Quote(name)
	}
	return name
}

// A lineMap follows lines from one text to another. It holds the runs of lines
// that differ, in order.
type lineMap []run

type run struct {
	from, to       int // the first line of the run in each text
	removed, added []string
}

func mapLines(before, after []byte) lineMap {
	var runs lineMap
	shift := 0
	for _, e := range lineEdits(string(before), string(after)) {
		r := run{from: 1 + bytes.Count(before[:e.Start], []byte("\n")), removed: trimmedLines(string(before[e.Start:e.End])), added: trimmedLines(e.New)}
		r.to = r.from + shift
		runs, shift = append(runs, r), shift+len(r.added)-len(r.removed)
	}
	return runs
}

func trimmedLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// follow returns where a line went. A line that was rewritten goes to the one
// that begins most like it.
func (m lineMap) follow(line int) int {
	shift := 0
	for _, r := range m {
		if line < r.from {
			break
		}
		if i := line - r.from; i < len(r.removed) {
			best := max(min(i, len(r.added)-1), 0)
			for j, text := range r.added {
				if sharedStart(text, r.removed[i]) > sharedStart(r.added[best], r.removed[i]) {
					best = j
				}
			}
			return r.to + best
		}
		shift = r.to + len(r.added) - r.from - len(r.removed)
	}
	return line + shift
}

func sharedStart(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// newLines returns the lines of the second text that the first does not have.
func (m lineMap) newLines() []int {
	var lines []int
	for _, r := range m {
		for i, text := range r.added {
			if !slices.Contains(r.removed, text) {
				lines = append(lines, r.to+i)
			}
		}
	}
	return lines
}
