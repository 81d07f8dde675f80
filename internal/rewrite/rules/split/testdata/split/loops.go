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

func Lines(data []byte) (out []string) {
	for _, line := range bytes.Split(data, []byte("\n")) { // fix `bytes.Split(…`
		out = append(out, string(line))
	}
	return out
}

func Direct(s string) (int, int, string, string) {
	host := strings.Split(s, ":")[0]         // fix `strings.Split(s, ":")`
	n := 2 * len(strings.Split(s, ", "))     // fix `strings.Split(s, ", ")`
	if strings.SplitN(s, "/", 2)[0] == "a" { // fix `strings.SplitN(s, "/", 2)`
		n++
	}
	return n, len(strings.Fields(s)), host, // refuse `strings.Fields(s)`
		strings.Join(strings.Split(s, "-"), "_") // fix `strings.Split(s, "-")`
}

func notLazy(s, sep string, data []byte) (out [][]byte) {
	for range bytes.Split(data, []byte(",")) { // refuse `bytes.Split(…` reason `may change the bytes`
		clear(data)
	}
	for _, line := range bytes.Split(data, []byte(",")) { // refuse `bytes.Split(…` reason `lose its capacity`
		out = append(out, line)
	}
	_ = strings.Join(strings.Split(s, ","), sep) // fix `strings.Split(s, ",")`
	_ = strings.Join(strings.Split(s, ","), ",") // fix `strings.Split(s, ",")`
	//nolint:gosec
	print(strings.Split(s, ",")[0]) // fix `strings.Split(s, ",")`
	return out
}

func Refused(s string) (n int, kept []string) {
	for range strings.FieldsFunc(s, func(r rune) bool { return int(r) > n }) { // refuse `strings.FieldsFunc(…` reason `other times`
		n++
	}
	return n, strings.Split(s, ",") // refuse `strings.Split(s, ",")`
}

func OneLine(s string) string { p := strings.Split(s, ","); return p[len(p)-1] } // fix `strings.Split(s, ",")`

func CountWithName(s string) (sum int) {
	ors := strings.Split(s, "||") // fix `strings.Split(s, "||")`
	if len(ors) > 3 {
		return -1
	}
	total := len(ors)
	for _, or := range ors {
		sum += len(or) * total
	}
	return sum + len(ors)
}
