package cases

import (
	"sort"
	"strings"
)

func ByCompareDescending(xs []string) []string {
	sort.Slice(xs, func(i, j int) bool { return strings.Compare(xs[i], xs[j]) > 0 }) // fix `xs`
	return xs
}
