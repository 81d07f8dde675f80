package cases

// go 1.16

import "strings"

func Doubled(numbers []int) []int {
	var out []int
	for _, n := range numbers {
		out = append(out, 2*n) // fix `append(…`
	}
	return out
}

func Times(s string, n int) string {
	var b strings.Builder
	for i := 0; i < n; i++ {
		b.WriteString(s) // fix `b.WriteString(s)`
	}
	return b.String()
}
