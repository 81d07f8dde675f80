package cases

import (
	"bytes"
	"strings"
	"unicode"
)

func Each(s, sep string) (out []string) {
	for _, p := range strings.Split(s, sep) { // fix `strings.Split(s, sep)`
		out = append(out, p)
	}
	words := strings.Fields(strings.ToLower(s)) // fix `strings.Fields(…`
	for _, w := range words {
		s += w
	}
	lines := strings.SplitAfter(s, "\n") // fix `strings.SplitAfter(…`
	s = ""
	for i := range lines {
		out = append(out, lines[i])
	}
	for _, w := range strings.FieldsFunc(sep, unicode.IsPunct) { // fix `strings.FieldsFunc(…`
		out = append(out, w)
	}
	return out
}

func Counted(s string) []int {
	parts := strings.Split(s, ",") // fix `strings.Split(s, ",")`
	sizes := make([]int, len(parts))
	for i, p := range parts {
		// Empty parts keep their zero.
		if p == "" {
			continue
		}
		sizes[i] = len(p)
	}
	return sizes
}

func Lines(data []byte) (out [][]byte) {
	for _, line := range bytes.Split(data, []byte("\n")) { // fix `bytes.Split(…`
		out = append(out, line)
	}
	return out
}

func Direct(s string) (int, int, string, string) {
	host := strings.Split(s, ":")[0]                    // fix `strings.Split(s, ":")`
	n := 2 * len(strings.Split(s, ", "))                // fix `strings.Split(s, ", ")`
	if s != "" && strings.SplitN(s, "/", 2)[0] == "a" { // fix `strings.SplitN(s, "/", 2)`
		n++
	}
	return n, len(strings.Fields(s)), host, // fix `strings.Fields(s)`
		strings.Join(strings.Split(s, "-"), "_") // fix `strings.Split(s, "-")`
}

func Words(s string) int {
	words := strings.Fields(s) // fix `strings.Fields(s)`
	return len(words) * len(words)
}

// No lazy form is safe here, so the parts are still found at once.
func Eager(s, sep string, data []byte, k int) (out []string) {
	for _, line := range bytes.Split(data, []byte(",")) { // fix `bytes.Split(…`
		out = append(out, string(line))
		clear(data)
	}
	fields := strings.Fields(s) // fix `strings.Fields(s)` size `300`
	if k < 3 {
		out = append(out, fields[:k]...)
	}
	return append(out, strings.Split(s, sep)[1]) // fix `strings.Split(s, sep)`
}

func Refused(s string) (n int, kept []string) {
	for range strings.FieldsFunc(s, func(r rune) bool { return int(r) > n }) { // refuse `strings.FieldsFunc(…` reason `other times`
		n++
	}
	return n, strings.Split(s, ",") // refuse `strings.Split(s, ",")`
}
