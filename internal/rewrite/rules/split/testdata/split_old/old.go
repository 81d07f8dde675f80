// go 1.18
package cases

import "strings"

func Third(s string) string {
	parts := strings.Split(s, ",") // fix `strings.Split(…`
	if len(parts) != 3 {
		return ""
	}
	return parts[2]
}

func Longest(s string) (n int) {
outer:
	for _, p := range strings.Split(s, ",") { // fix `strings.Split(s, ",")`
		for range p {
			if len(p) > n {
				n++
				continue outer
			}
		}
	}
	for _, w := range strings.Fields(s) { // refuse `strings.Fields(s)` reason `needs Go 1.24`
		n += len(w)
	}
	var shared []*string
	for _, p := range strings.Split(s, ",") { // fix `strings.Split(s, ",")`
		shared = append(shared, &p)
	}
	return n + len(*shared[0])
}
