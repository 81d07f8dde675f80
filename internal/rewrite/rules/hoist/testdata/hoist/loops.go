package cases

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func Digits(n, times int) string {
	var buf bytes.Buffer
	for range times {
		buf.WriteString(strconv.Itoa(n)) // fix `strconv.Itoa(n)`
	}
	return buf.String()
}

func Search(rows [][]string, query string) (n int) {
	for _, row := range rows {
		for _, cell := range row {
			if strings.Contains(cell, strings.ToLower(query)) { // fix `strings.ToLower(query)`
				n++
			}
		}
	}
	return n
}

func Allowed(names []string, list string) []string {
	var out []string
	for _, name := range names {
		allowed := strings.Split(list, ",") // fix `strings.Split(list, ",")`
		if slices.Contains(allowed, name) {
			out = append(out, name)
		}
	}
	return out
}

// A bad pattern must panic only if there is a line.
func Grep(lines []string, pattern string) (n int) {
	for _, line := range lines {
		re := regexp.MustCompile("(" + pattern) // fix `regexp.MustCompile(…`
		if re.MatchString(line) {
			n++
		}
	}
	return n
}

func Indent(lines []string, depth int) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(strings.Repeat(" ", depth)) // fix `strings.Repeat(" ", depth)`
		b.WriteString(line)
	}
	return b.String()
}

func label(kind string, n int) string { return fmt.Sprintf("%s-%03d", kind, n) }

func Labelled(keys []string, kind string, n int) (found bool) {
	for _, key := range keys {
		found = key == label(kind, n) || found // fix `label(kind, n)`
	}
	return found
}

var calls int

func counted(s string) string { calls++; return s + "!" }

func refusedInLoops(lines []string, s string, p []byte, e *struct{ name string }, visit func(string)) (all [][]string) {
	for i, line := range lines {
		_ = strconv.Itoa(i)       // refuse `strconv.Itoa(i)`
		_ = strings.ToUpper(line) // refuse `strings.ToUpper(line)`
		_ = counted(s)            // refuse `counted(s)`
	}
	for range lines {
		visit(string(p))               // refuse `string(p)`
		visit(strings.ToUpper(e.name)) // refuse `strings.ToUpper(e.name)`
	}
	for range lines {
		all = append(all, strings.Fields(s)) // refuse `strings.Fields(s)` reason `may be kept`
	}
	for range lines {
		_ = len(lines) > 1 && strings.Repeat(s, calls) == "" // refuse `strings.Repeat(s, calls)` reason `not the first thing`
	}
	t := s
	for range lines {
		t = strings.ToUpper(t) // refuse `strings.ToUpper(t)`
	}
	return all
}

type index struct {
	names  []string
	prefix string
}

func Prefixed(x *index) (n int) {
	for _, name := range x.names {
		if strings.HasPrefix(name, x.prefix+"a") { // fix `x.prefix+"a"`
			n++
		}
	}
	return n
}

func Marked(lines []string, mark string) (out []string) {
	for _, line := range lines {
		if line == "" {
			out = append(out, strings.ToUpper(mark)) // fix `strings.ToUpper(mark)`
		}
	}
	return out
}

// Each goroutine must keep a variable of its own.
func indentAll(lines []string, indent string, out chan<- string) {
	for i := range lines {
		tabs := strings.NewReplacer("\t", indent) // fix `strings.NewReplacer(…`
		go func() { out <- tabs.Replace(lines[i]) }()
	}
}

func anyKey(m map[string]bool) string {
	for k := range m {
		return k
	}
	return ""
}

func spread(jobs []string, backends map[string]bool) (n int) {
	for range jobs {
		n += len("http://" + anyKey(backends)) // refuse `"http://" + anyKey(backends)`
	}
	return n
}

// Only a job that is done may be read, and another goroutine may be writing.
func Results(x *index, done bool, keys []string) (n int) {
	x.prefix = ""
	for _, key := range keys {
		if done {
			n += strings.Count(key, strings.Join(x.names, ",")) // fix `strings.Join(x.names, ",")`
		}
	}
	return n
}

func total(s string) int { return len(strings.Fields(s)) }

func neverNeeded(keys []string, text string) (n int) {
	for range keys {
		n += total(text) // refuse `total(text)` reason `never reaches it`
	}
	return n
}

type tree interface{ print(depth int) }

func printAll(children []tree, depth int, out *strings.Builder) {
	for _, child := range children {
		out.WriteString(strings.Repeat(" ", depth)) // refuse `strings.Repeat(…` reason `wait or recurse`
		child.print(depth + 1)
	}
}

func refusedInLastRound(lines []string, s string) string {
	for _, line := range lines {
		if line == "" {
			return strings.ToUpper(s) // refuse `strings.ToUpper(s)`
		}
	}
	return s
}
