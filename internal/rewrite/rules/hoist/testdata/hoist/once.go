package cases

import (
	"fmt"
	"regexp"
)

const word = "[a-z]+"

var suffixPattern = "[0-9]$"

func Composed(s string) bool {
	re := regexp.MustCompile(fmt.Sprintf("^%s-?", word))                         // fix `regexp.MustCompile(…`
	return re.MatchString(s) || regexp.MustCompile(suffixPattern).MatchString(s) // fix `regexp.MustCompile(…`
}

func squares(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i * i
	}
	return list
}

func Square(i int) int {
	if i < 0 {
		return squares(-1)[0] // fix `squares(-1)`
	}
	return squares(16)[i] // fix `squares(16)`
}

func OwnSquares(i int) []int {
	return squares(4)[i:] // refuse `squares(4)` reason `is returned`
}

func BitCount(b byte) int {
	counts := make([]int, 256) // fix `make([]int, 256)`
	for i := 1; i < len(counts); i++ {
		counts[i] = counts[i/2] + i%2
	}
	return counts[b]
}

func Masked(s string) string {
	for _, p := range []string{`\d+`, word} {
		re := regexp.MustCompile(p) // fix `regexp.MustCompile(p)`
		s = re.ReplaceAllString(s, "*")
	}
	return s
}

func Kind(s string) int {
	kinds := []string{
		"^a", // the usual one
		"b$",
	}
	for i, kind := range kinds {
		if ok, _ := regexp.MatchString(kind, s); ok { // fix `regexp.MatchString(kind, s)`
			return i
		}
	}
	for _, p := range []string{"x", "("} {
		if regexp.MustCompile(p).MatchString(s) { // refuse `regexp.MustCompile(p)` reason `that compiles`
			return -1
		}
	}
	return -2
}

func Apply(op string, n int) int {
	ops := map[string]func(int) int{ // fix `map[string]func(int) int{…`
		"a": func(x int) int { return -x },
		"b": func(x int) int { return squares(4)[x&3] },
	}
	bound := map[string]func() int{"x": func() int { return n }} // refuse `map[string]func() int{…`
	counters := []func() int{newCounter()}                       // refuse `[]func() int{…` reason `may be kept or changed`
	if f, ok := ops[op]; ok {
		return f(n)
	}
	return bound["x"]() + counters[0]()
}

func newCounter() func() int {
	n := 0
	return func() int { n++; return n }
}

type ticker struct{ n int }

func (t *ticker) next() int {
	t.n++
	return t.n
}

func BoundMethod(xs []int) (sum int) {
	for range xs {
		steps := []func() int{(&ticker{1}).next} // refuse `[]func() int{…` reason `could panic`
		sum += steps[0]()
	}
	return sum
}
