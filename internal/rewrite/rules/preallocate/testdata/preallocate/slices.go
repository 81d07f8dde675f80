package cases

import (
	"slices"
	"sort"
	"strconv"
	"strings"
)

type user struct {
	name string
	tags []string
}

func Local(users []user) string {
	var names []string
	for _, u := range users {
		names = append(names, u.name) // fix `append(…`
	}
	return strings.Join(names, ",")
}

func StaysNil(users []user) []string {
	var names []string
	for _, u := range users {
		names = append(names, u.name) // fix `append(…`
	}
	return names
}

func StaysEmpty(m map[string]int) []string {
	keys := []string{}
	for k := range m {
		keys = append(keys, k) // fix `append(…`
	}
	sort.Slice(keys, func(i, j int) bool { return keys[i] < keys[j] })
	return keys
}

func Parse(text string) (numbers []int, err error) {
	for _, field := range strings.Split(text, ",") {
		n, err := strconv.Atoi(field)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, n) // fix `append(…`
	}
	return
}

func Squares(n int) []int {
	out := []int{}
	for i := 0; i < n; i++ {
		out = append(out, i*i) // fix `append(…`
	}
	return out
}

func Inclusive(n int8) []int {
	var out []int
	for i := -2; i <= int(n); i++ {
		out = append(out, i) // fix `append(…`
	}
	return out
}

func Backward(s []string) []string {
	out := make([]string, 0)
	for i := len(s) - 1; i >= 0; i-- {
		out = append(out, s[i], s[i]) // fix `append(…`
	}
	return out
}

func Pairs(p []byte) []byte {
	out := []byte{}
	for i := 0; i < len(p); i += 2 {
		out = append(out, p[i]) // fix `append(…`
	}
	return out
}

func Flatten(users []user) []string {
	var tags []string
	for _, u := range users {
		tags = append(tags, u.tags...) // fix `append(…`
	}
	return tags
}

func Product(a, b []int8) (sum int) {
	var all []int8
	for _, x := range a {
		for _, y := range b {
			all = append(all, x*y) // fix `append(…`
		}
	}
	return len(all)
}

func Command(flags, files []string) []string {
	args := []string{"go", "vet"}
	args = append(args, flags...) // fix `append(…`
	for _, f := range files {
		args = append(args, "./"+f)
	}
	return args
}

func TwoBranches(numbers []int) []string {
	var out []string
	for _, n := range numbers {
		switch {
		case n < 0:
			out = append(out, "-") // fix `append(…`
		default:
			out = append(out, "+")
		}
	}
	return out
}

func DeclaredEarly(text string) []string {
	out := []string{}
	text = strings.ToLower(text)
	words := strings.Fields(text)
	for _, w := range words {
		out = append(out, w+"!") // fix `append(…`
	}
	return out
}

func Field(name string, tags []string) *user {
	u := &user{name: name}
	for _, tag := range tags {
		u.tags = append(u.tags, tag) // fix `append(…`
	}
	return u
}

func ThroughPointer(u *user) int {
	var lengths []int
	for _, tag := range u.tags {
		lengths = append(lengths, len(tag)) // fix `append(…`
	}
	return len(lengths)
}

func (u *user) refused(dst []int, numbers []int, next func() bool, c chan int) (snapshots [][]int) {
	var prefix, pointed, unknown, received, sized, reset []int
	var first *int
	for _, n := range numbers {
		dst = append(dst, n)        // refuse `append(…` reason `not made in this function`
		u.tags = append(u.tags, "") // refuse `append(…` reason `not made in this function`
		prefix = append(prefix, n)  // refuse `append(…` reason `while it grows`
		snapshots = append(snapshots, prefix)
		pointed = append(pointed, n) // refuse `append(…` reason `while it grows`
		first = &pointed[0]
		sized = append(sized, cap(sized)) // refuse `append(…` reason `depends on the capacity`
		reset = append(reset, n)          // refuse `append(…` reason `assigned another way`
		reset = reset[1:]
	}
	for next() {
		unknown = append(unknown, *first) // refuse `append(…` reason `cannot be known`
	}
	for n := range c {
		received = append(received, n) // refuse `append(…` reason `cannot be known`
	}
	return snapshots
}

func recovers(numbers []int) (out []int) {
	defer func() { _ = recover() }()
	for _, n := range numbers {
		out = append(out, 1/n) // refuse `append(…` reason `before it is complete`
	}
	return out
}

func weightless(marks []struct{}) (out []int) {
	for i := range marks {
		if i > 3 {
			break
		}
		out = append(out, i) // refuse `append(…` reason `cannot be known`
	}
	return out
}

func Pointers(users []*user) []string {
	var tags []string
	for _, u := range users {
		tags = append(tags, u.tags...) // refuse `append(…` reason `cannot be known`
	}
	return tags
}

// A nil user must not keep the earlier ones from being logged.
func logged(users []*user, log func(string)) []string {
	var tags []string
	for _, u := range users {
		log(u.name)
		tags = append(tags, u.tags...) // refuse `append(…` reason `cannot be known`
	}
	return tags
}

func Cloned(numbers []int) []int {
	var out []int
	for _, n := range numbers {
		out = append(out, n) // fix `append(…`
	}
	return slices.Clone(out)
}

func marked(words []string) []string {
	// The mark is about what happens to out.
	out := make([]string, 0) //unheap:ignore
	for _, w := range words {
		out = append(out, w) // refuse `append(…` cause `append-growth` because `make([]string, 0)` reason `is marked`
	}
	return out
}

func Encoded(words []string) []byte {
	var out []byte
	for _, w := range words {
		out = append(out, []byte(w)...) // fix `append(out, []byte(w)...)`
		out = append(out, '\n')
	}
	return out
}
