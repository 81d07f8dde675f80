package cases

import "strings"

func Pair(k, v string) string {
	var b strings.Builder
	b.WriteString(k + v) // fix `k + v`
	return b.String()
}

func SeesItself(k string) string {
	var b strings.Builder
	b.WriteString(k + b.String()) // refuse `k + b.String()` reason `between the writes`
	return b.String()
}
