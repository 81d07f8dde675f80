package cases

import (
	"fmt"
	"regexp"
	"strings"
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

// How much a function builds is unknown, so its result is not kept for good.
func Square(i int) int {
	return squares(16)[i] // refuse `squares(16)`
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
	counters := []func() int{newCounter()}                       // refuse `[]func() int{…`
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

func nestedRepeats(i int) byte {
	text := strings.Repeat(strings.Repeat(strings.Repeat(strings.Repeat(strings.Repeat("ab", 16), 16), 16), 16), 16) // refuse `strings.Repeat(…` reason `never be freed`
	return text[i]
}
