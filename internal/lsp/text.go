package lsp

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/aymanbagabas/go-udiff"
)

// A uri names a document.
type uri string

func uriOf(path string) uri {
	path = filepath.ToSlash(path)
	return uri((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String())
}

// path returns "" for a document that is no file.
func (u uri) path() string {
	parsed, err := url.Parse(string(u))
	if err != nil || parsed.Scheme != "file" || !strings.HasPrefix(parsed.Path, "/") {
		return ""
	}
	path := filepath.FromSlash(parsed.Path)
	if drive := filepath.VolumeName(path[1:]); drive != "" {
		// Editors write a drive's letter in either case.
		return strings.ToUpper(drive) + path[1+len(drive):]
	}
	return filepath.Clean(path)
}

// A text is one version of a file. It never changes.
type text struct {
	content string
	starts  []int // of the lines
}

// byteOrderMark is in no editor's buffer, and so in no text.
const byteOrderMark = "\ufeff"

func newText(content string) *text {
	t := &text{strings.TrimPrefix(content, byteOrderMark), []int{0}}
	for i := range len(t.content) {
		if t.content[i] == '\n' {
			t.starts = append(t.starts, i+1)
		}
	}
	return t
}

// readText returns an empty text for a file that cannot be read.
func readText(path string) *text {
	content, _ := os.ReadFile(path)
	return newText(string(content))
}

// line returns a line without its end, or "" if there is no such line.
func (t *text) line(n int) string {
	if n < 0 || n >= len(t.starts) {
		return ""
	}
	line, _, _ := strings.Cut(t.content[t.starts[n]:], "\n")
	return strings.TrimSuffix(line, "\r")
}

// at returns the position that lies so many bytes into a line, or else at its end.
func (t *text) at(line, bytes int) position {
	p, content := position{Line: line}, t.line(line)
	for _, r := range content[:min(max(bytes, 0), len(content))] {
		p.Character += utf16.RuneLen(r)
	}
	return p
}

func (t *text) endOf(line int) position { return t.at(line, len(t.content)) }

func (t *text) position(offset int) position {
	after, _ := slices.BinarySearch(t.starts, offset+1)
	return t.at(after-1, offset-t.starts[after-1])
}

func (t *text) offset(p position) int {
	if p.Line >= len(t.starts) {
		return len(t.content)
	}
	line, units := t.line(max(p.Line, 0)), 0
	for i, r := range line {
		if units >= p.Character {
			return t.starts[max(p.Line, 0)] + i
		}
		units += utf16.RuneLen(r)
	}
	return t.starts[max(p.Line, 0)] + len(line)
}

func (t *text) replace(s span, with string) *text {
	start := t.offset(s.Start)
	return newText(t.content[:start] + with + t.content[max(t.offset(s.End), start):])
}

// withLF has the same lines, so that a change of their ends changes none.
func (t *text) withLF() *text { return newText(strings.ReplaceAll(t.content, "\r\n", "\n")) }

// editsTo returns the changes of whole lines that lead to another text.
func (t *text) editsTo(other *text) (edits []textEdit) {
	for _, e := range udiff.Lines(t.content, other.content) {
		edits = append(edits, textEdit{span{t.position(e.Start), t.position(e.End)}, e.New})
	}
	return edits
}

// follow returns where a line is after such edits, and reports false if they changed it.
func follow(line int, edits []textEdit) (int, bool) {
	shift := 0
	for _, e := range edits {
		if line < e.Range.Start.Line {
			break
		}
		if (position{Line: line}).before(e.Range.End) {
			return 0, false
		}
		shift += strings.Count(e.NewText, "\n") - (e.Range.End.Line - e.Range.Start.Line)
	}
	return line + shift, true
}
