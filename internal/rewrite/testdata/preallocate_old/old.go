package cases

// go 1.16

import "strings"

func Filter(numbers []int) []int {
	out := []int{}
	for _, n := range numbers {
		if n > 0 {
			out = append(out, n) // fix `append(…`
		}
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
