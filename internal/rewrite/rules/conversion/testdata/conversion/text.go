package cases

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var word = regexp.MustCompile(`[a-z]+|\d`)

func Twins(b []byte, s string, r rune) []any {
	return []any{
		strings.Contains(string(b), "a"),                   // fix `string(b)`
		strings.Count(string(b), ""),                       // fix `string(b)`
		strings.IndexAny(string(b), s),                     // fix `string(b)`
		strings.LastIndexAny(string(b), s),                 // fix `string(b)`
		strings.IndexRune(string(b), r),                    // fix `string(b)`
		bytes.EqualFold([]byte(s), []byte("k")),            // fix `[]byte(s)`
		utf8.RuneCountInString(string(b)),                  // fix `string(b)`
		word.Match([]byte(s)),                              // fix `[]byte(s)`
		string(bytes.ToUpper([]byte(s))),                   // fix `[]byte(s)`
		string(bytes.ToLower([]byte(s))),                   // fix `bytes.ToLower(…`
		string(bytes.Trim([]byte(s), "a\xff")),             // fix `string(bytes.Trim(…`
		string(word.ReplaceAll([]byte(s), []byte("<$0>"))), // fix `[]byte(s)`
		[]byte(fmt.Sprintf("#%s", s)),                      // fix `fmt.Sprintf(…`
		string(append(b[:0:0], []byte(s)...)),              // fix `[]byte(s)`
	}
}

func More(b []byte, s string, n int64) []any {
	return []any{
		strings.HasPrefix(strings.TrimSpace(string(b)), "a"), // fix `string(b)`
		strings.HasPrefix(s, string(b)),                      // refuse `string(b)`
		strings.Trim(string(b), " ,") == "a",                 // fix `string(b)`
		[]byte(strings.ToLower(string(b))),                   // fix `string(b)`
		[]byte(strings.TrimSpace(string(b))),                 // fix `string(b)`
		[]byte(strings.ReplaceAll(string(b), "a", "")),       // refuse `string(b)` reason `may return nil`
		[]byte(strconv.Itoa(int(n))),                         // fix `[]byte(strconv…`
		[]byte(strconv.FormatInt(n, 2)),                      // fix `strconv.FormatInt(n, 2)`
	}
}

func Write(b []byte) string {
	var out bytes.Buffer
	out.WriteString(string(b)) // fix `string(b)`
	return out.String()
}

func Intern(b []byte, cache map[string]int) int {
	key := string(b) // fix `string(b)`
	if n, ok := cache[key]; ok {
		return n
	}
	cache[key] = len(key)
	return 0
}

func Keyword(data []byte, end int) (int, error) {
	name := string(data[:end]) // fix `string(data[:end])`
	end++
	switch name {
	case "a", "b":
		return end, nil
	case "":
		return 0, nil
	default:
		return 0, fmt.Errorf("unknown %s", name)
	}
}

func OnlyRead(s string) bool {
	b := []byte(s) // fix `[]byte(s)`
	return len(b) > 1 && b[1] != 'a' && word.Match(b)
}

func Quote(s string) string {
	b := []byte(s) // fix `[]byte(s)`
	if bytes.IndexByte(b, ',') < 0 {
		return string(b)
	}
	b[0] = '!'
	return string(b)
}

func Runes(s string) (sum rune) {
	for i, r := range []rune(s) { // fix `[]rune(s)`
		if i > 0 {
			sum += r
		}
	}
	runes := []rune(s) // fix `[]rune(s)`
	if len(runes) == 0 {
		return sum
	}
	return sum + runes[0]
}

type counting struct {
	*bytes.Buffer
	n int
}

func (c *counting) WriteString(s string) (int, error) { c.n++; return 0, nil }

func Refused(b []byte, s string, w io.Writer, queue *bytes.Buffer, m map[string]int) []byte {
	before := string(b) // refuse `string(b)` reason `may change b`
	clear(b)
	if len(s) > 1 {
		m[before]++
	}
	w.Write([]byte(s))                          // refuse `[]byte(s)` reason `treat WriteString`
	(&counting{Buffer: queue}).Write([]byte(s)) // refuse `[]byte(s)` reason `treat WriteString`
	queue.WriteString(string(queue.Next(2)))    // refuse `string(queue.Next(2))`
	for i := range []rune(s) {                  // refuse `[]rune(s)`
		m[s] += i
	}
	m[s] += int([]rune(s)[0]) // refuse `[]rune(s)`
	needed := string(b)       // refuse `string(b)`
	m[needed]++
	return []byte(fmt.Sprintf("%s", s)) // refuse `[]byte(fmt…` reason `may be empty`
}
