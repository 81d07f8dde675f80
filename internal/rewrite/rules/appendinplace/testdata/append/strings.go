package cases

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

func Join(words []string) string {
	s := ""
	for _, w := range words {
		s += w + "," // fix `s`
	}
	return s
}

func Reads(numbers []int) string {
	out := "["
	for i, n := range numbers {
		if len(out) > 40 {
			return out + "…"
		}
		if out != "" && i > 0 {
			out = out + ", "
		}
		out += strconv.Itoa(n) // fix `strconv.Itoa(n)`
	}
	out += "]"
	return out
}

func Tokens(text string) (tokens []string) {
	var token string
	for _, r := range text {
		if r == ' ' {
			tokens = append(tokens, token)
			token = ""
			continue
		}
		token += string(r) // fix `string(r)`
	}
	return append(tokens, token)
}

func Doubles(n uint8) string {
	s := "a"
	for range n % 5 {
		s += s + "b" // fix `s + "b"`
	}
	return s
}

func Trimmed(keys []string, n int) string {
	s := ""
	for _, k := range keys {
		s += fmt.Sprintf("%s=%d;%5d", k, n, n) // fix `k`
	}
	s = strings.TrimSuffix(s, "0")
	return s
}

func Returned(prefix string, rows [][]string) (string, error) {
	s, sep := prefix+": ", ","
	for _, row := range rows {
		for _, cell := range row {
			if cell == "a" {
				return s, errors.New("a")
			}
			s += cell + sep // fix `s`
		}
	}
	return s, nil
}

func Result(p []byte) (s string) {
	for _, b := range p {
		s += fmt.Sprintf("%x-", b) // fix `b`
	}
	return
}

func recovers(words []string) (s string) {
	defer func() { _ = recover() }()
	for _, w := range words {
		s += w[1:] + "," // refuse `s` reason `can be returned from inside`
	}
	return
}

func captured(words []string, log func(func() string)) string {
	s := ""
	log(func() string { return s })
	for _, w := range words {
		s += w // refuse `s` reason `shared with a closure`
	}
	return s
}

func prepends(words []string) string {
	s := ""
	for _, w := range words {
		s += w + ")" // refuse `s` reason `in another way`
		s = "(" + s
	}
	return s
}

func jumps(s string, rows [][]string) (all []string) {
outer:
	for _, row := range rows {
		s := strings.ToLower(s)
		s = s[1:]
		for _, cell := range row {
			if cell == "" {
				continue outer
			}
			s += cell + "," // refuse `s` reason `jump past`
		}
		all = append(all, s)
	}
	return all
}

func Numbers(numbers []int, last string) string {
	var parts []string
	for _, n := range numbers {
		if n != 0 {
			parts = append(parts, strconv.Itoa(n)) // fix `strconv.Itoa(n)`
		}
	}
	parts = append(parts, "<"+last+">")
	return strings.Join(parts, ", ")
}

func MaybeEmpty(words [][]byte) string {
	parts := make([]string, 0, len(words))
	for _, w := range words {
		parts = append(parts, string(w)) // fix `string(w)`
	}
	return strings.Join(parts, "|")
}

func ByIndex(numbers []int) string {
	parts := make([]string, len(numbers))
	for i, n := range numbers {
		parts[i] = fmt.Sprintf("#%d", n) // fix `n`
	}
	return "[" + strings.Join(parts, " ") + "]"
}

func skips(words [][]byte) string {
	var parts []string
	for _, w := range words {
		if len(w) != 1 {
			parts = append(parts, string(w)) // refuse `string(w)` reason `told from none`
		}
	}
	return strings.Join(parts, "|")
}

// A few long strings grow a builder as often as they were joined.
func Grown(words []string) string {
	s := ""
	for _, w := range words {
		s += w + " " // fix `s` rule `append,preallocate`
	}
	return s
}

func Hex(p []byte) string {
	s := ""
	for _, c := range p {
		s += fmt.Sprintf("%x:%d", c, c) // fix `fmt.Sprintf(…`
	}
	return s
}

func Restarted(words []string) string {
	out := ""
	for i, w := range words {
		if i%4 == 0 {
			out = w + ":"
		} else {
			out = out + " " + w // fix `out + " " + w`
		}
	}
	return out
}
