package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/unheap/unheap/internal/measure"
	"github.com/unheap/unheap/internal/render/text"
	"github.com/unheap/unheap/internal/result"
)

// An env is where a command reads and writes. Results go to stdout, and
// everything else to stderr.
type env struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	progress       *progress
}

// terminalWidth returns the columns of w, or 0 if it is no terminal that knows escape sequences.
func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) || os.Getenv("TERM") == "dumb" || !enableEscapes(f) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// terminal says how to write text to w.
func terminal(w io.Writer) text.Terminal {
	dir, _ := os.Getwd() // without it, paths are absolute
	width := terminalWidth(w)
	return text.Terminal{Width: width, Dir: dir, Color: width > 0 && os.Getenv("NO_COLOR") == ""}
}

// errorf writes a message to stderr.
func (e *env) errorf(format string, args ...any) {
	e.progress.stop()
	lines := strings.Split(strings.TrimRight(fmt.Sprintf(format, args...), "\n"), "\n")
	for i, line := range lines {
		lines[i] = text.Printable(strings.ReplaceAll(line, "\t", "    "))
	}
	// There is nowhere left to report a failure to write here.
	_, _ = fmt.Fprintln(e.stderr, "unheap:", strings.Join(lines, "\n"))
}

// messages writes a document's warnings, notes and problems.
func (e *env) messages(m *result.Messages) {
	for _, warning := range m.Warnings {
		e.errorf("warning: %s", warning)
	}
	if len(m.Idle) > 0 {
		e.errorf("note: nothing to measure in %s", result.Some(m.Idle))
	}
	// One broken package fails all that import it, with the same words.
	said := map[string]bool{}
	for _, p := range m.Problems {
		if said[p.Error] {
			e.errorf("%s: left out for the same reason", p.Package)
			continue
		}
		said[p.Error] = true
		if strings.HasPrefix(p.Error, "# ") {
			e.errorf("%s does not build:\n%s", p.Package, p.Error)
		} else {
			e.errorf("%s: %s", p.Package, p.Error)
		}
	}
}

// failures names the workloads that failed, for a reader who sees only stderr.
func (e *env) failures(r *result.Result) {
	for _, w := range r.Workloads {
		reason, _, _ := strings.Cut(strings.TrimSpace(w.Error), "\n")
		switch w.Status {
		case result.Failed:
			e.errorf("%s failed in %s: %s", w.Name, w.Package, reason)
		case result.TimedOut:
			e.errorf("%s timed out in %s: %s", w.Name, w.Package, reason)
		}
	}
}

// missingShards warns if r was merged from some shards of a run, and not all. The
// warning stays out of the document, which may yet be merged with the rest.
func (e *env) missingShards(r *result.Result) {
	var s measure.Shard
	if len(r.Shards) == 0 || s.Set(r.Shards[0]) != nil {
		return
	}
	held := slices.DeleteFunc(slices.Clone(r.Shards), func(other string) bool { return !strings.HasSuffix(other, fmt.Sprint("/", s.Count)) })
	if len(held) != s.Count {
		e.errorf("warning: this holds only %d of %d shards (%s)", len(held), s.Count, strings.Join(held, ", "))
	}
}
