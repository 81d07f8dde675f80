package budget

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// New returns an empty budget, whose first lines tell a reviewer what it is.
func New() *Budget {
	b := &Budget{Format: Format}
	b.commentsAt(keyPath{entry: top, key: "format"}).above = []string{
		"# Heap allocations per op. `unheap check` fails if a workload makes more.",
		"# `unheap check -update` measures again, and keeps your comments and these keys:",
		"# max_allocs, max_bytes, tolerance, allow_growth and skip.",
	}
	return b
}

// Encode returns the file's text. go-toml's encoder cannot place comments, so
// the few forms that a budget needs are written here.
func (b *Budget) Encode() []byte {
	w := &writer{pending: maps.Clone(b.comments)}
	w.pair("format", strconv.Itoa(b.Format))
	w.text("go", b.Go)
	w.text("platform", b.Platform)
	w.text("build_flags", b.BuildFlags)
	w.tolerance(b.Tolerance)
	w.orphans()
	for _, e := range b.Entries {
		w.entry(e)
	}
	w.lines = append(w.lines, b.footer...)
	end := "\n"
	if b.crlf {
		end = "\r\n"
	}
	return []byte(strings.Join(w.lines, end) + end)
}

type writer struct {
	lines   []string
	pending comments // those of the table in hand that are not yet written
}

func (w *writer) entry(e *Entry) {
	w.pending = maps.Clone(e.comments)
	w.lines = append(w.lines, "")
	w.line(keyPath{}, "[[workload]]")
	w.text("package", e.Package)
	w.text("name", e.Name)
	w.text("op", e.Op)
	w.count("procs", e.Procs)
	w.count("ops", e.Ops)
	w.amount("allocs", e.Allocs)
	w.amount("bytes", e.Bytes)
	w.amount("retained", e.Retained)
	w.amount("max_allocs", e.MaxAllocs)
	w.amount("max_bytes", e.MaxBytes)
	w.tolerance(e.Tolerance)
	w.flag("allow_growth", e.AllowGrowth)
	w.flag("skip", e.Skip)
	// Dotted keys leave the entry's table open, so a limit can go on any line.
	writeSites(w, "sites", e.Sites, number)
	writeSites(w, "growing", e.Growing, quote)
	writeSites(w, "kept", e.Kept, number)
	writeSites(w, "tests", e.Tests, quote)
	w.orphans()
}

func writeSites[T float64 | string](w *writer, table string, sites map[string]T, format func(T) string) {
	for _, key := range slices.Sorted(maps.Keys(sites)) {
		w.line(keyPath{key: table, site: key}, table+"."+quoteKey(key)+" = "+format(sites[key]))
	}
}

func (w *writer) flag(key string, value *bool) {
	if value != nil {
		w.pair(key, strconv.FormatBool(*value))
	}
}

func (w *writer) line(at keyPath, text string) {
	r := cmp.Or(w.pending[at], new(keyComments))
	delete(w.pending, at)
	w.lines = append(w.lines, r.above...)
	w.lines = append(w.lines, strings.TrimSpace(text+" "+r.beside))
	w.lines = append(w.lines, r.below...)
}

// orphans writes the comments whose keys are gone.
func (w *writer) orphans() {
	order := func(a, b keyPath) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.site, b.site)) }
	for _, at := range slices.SortedFunc(maps.Keys(w.pending), order) {
		r := w.pending[at]
		lines := slices.Concat(r.above, []string{r.beside}, r.below)
		w.lines = append(w.lines, slices.DeleteFunc(lines, func(line string) bool { return line == "" })...)
	}
}

func (w *writer) pair(key, value string) { w.line(keyPath{key: key}, key+" = "+value) }

func (w *writer) text(key, value string) {
	if value != "" {
		w.pair(key, quote(value))
	}
}

func (w *writer) count(key string, value int) {
	if value != 0 {
		w.pair(key, strconv.Itoa(value))
	}
}

func (w *writer) amount(key string, value *float64) {
	switch {
	case value == nil:
	case *value >= 1<<63: // too large for a TOML integer
		w.pair(key, strconv.FormatFloat(*value, 'e', -1, 64))
	default:
		w.pair(key, number(*value))
	}
}

func (w *writer) tolerance(t *Tolerance) {
	if t != nil && t.percent {
		w.text("tolerance", t.String())
	} else if t != nil {
		w.amount("tolerance", &t.amount)
	}
}

// quoteKey spares Go source its backslashes where TOML allows.
func quoteKey(s string) string {
	if strings.ContainsAny(s, `"\`) && !strings.Contains(s, "'") && !strings.ContainsFunc(s, unicode.IsControl) {
		return "'" + strings.ToValidUTF8(s, "\uFFFD") + "'"
	}
	return quote(s)
}

func quote(s string) string {
	var b strings.Builder
	for _, c := range s {
		switch {
		case c == '"' || c == '\\':
			b.WriteString(`\` + string(c))
		case unicode.IsControl(c):
			fmt.Fprintf(&b, `\u%04X`, c)
		default:
			b.WriteRune(c)
		}
	}
	return `"` + b.String() + `"`
}
