package cases

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// A string that was only passed along must not be copied again and again.

func accumulated(s string, words []string) string {
	for _, w := range words {
		s += w + "," // refuse `s` reason `even if nothing is added`
	}
	return s
}

func suffixed(text string, words []string) string {
	s := text
	for _, w := range words {
		s += w + "," // refuse `s` reason `even if nothing is added`
	}
	return s
}

func lastHeading(lines []string) string {
	s := ""
	for _, line := range lines {
		if strings.HasPrefix(line, "#") {
			s = line
		} else {
			s += line + "\n" // refuse `s` reason `in another way`
		}
	}
	return s
}

func rendered(children []fmt.Stringer) string {
	s := ""
	for _, child := range children {
		s += child.String() // refuse `s` reason `passed along`
	}
	return s
}

func Bracketed(children []error) string {
	s := "("
	for _, child := range children {
		s += child.Error() // fix `s`
	}
	return s + ")"
}

func neverJoined(bodies []string, end string, n int) string {
	var notes []string
	for _, body := range bodies {
		notes = append(notes, body+end) // refuse `body+end` reason `passed along`
	}
	if n == 0 {
		return ""
	}
	return strings.Join(notes, "")
}

func prefixed(dst []byte, prefix, body string) []byte {
	return append(dst, prefix+body...) // refuse `prefix+body` reason `copied twice`
}

// fmt builds long text in a pooled buffer.
func pooled(b *bytes.Buffer, dst []byte, s string) []byte {
	fmt.Fprintf(b, "%q\n", s)         // refuse `s` reason `fmt has a pool`
	return fmt.Appendf(dst, "%s;", s) // refuse `s` reason `fmt has a pool`
}

// Room that was asked for stays, as does room that a caller is seen to use.

func grown(key, value string) []byte {
	var buf bytes.Buffer
	buf.Grow(512)
	buf.WriteString(key + "=" + value) // refuse `key + "=" + value` reason `rely on the room`
	return buf.Bytes()
}

func started(key, value string) []byte {
	buf := bytes.NewBuffer(make([]byte, 0, 512))
	buf.WriteString(key + "=" + value) // refuse `key + "=" + value` reason `rely on the room`
	return buf.Bytes()
}

func pair(key, value string) []byte {
	var buf bytes.Buffer
	buf.WriteString(key + "=" + value) // refuse `key + "=" + value` reason `[:60] depends on the capacity`
	return buf.Bytes()
}

func paddedPair(key, value string) []byte { return pair(key, value)[:60] }

// Named constants keep their names, even empty ones.

const (
	indent = ""
	gap    = ""
)

func Indented(words []string) string {
	s := indent
	for _, w := range words {
		s += w + gap // refuse `s` reason `passed along`
	}
	return s
}

func Spaced(numbers []int) string {
	var parts []string
	for _, n := range numbers {
		parts = append(parts, strconv.Itoa(n)) // fix `strconv.Itoa(n)`
	}
	return strings.Join(parts, gap)
}

// What reads well stays as it is.

func template(b *strings.Builder, name string, n int) {
	b.WriteString(fmt.Sprintf( // fix `fmt.Sprintf(…`
		`<li>
	<a href="/%d">%s</a>
</li>`, n, name))
}

func long(b *strings.Builder, x, y, z int) {
	fmt.Fprintf(b, "(%d, %d, %d)", x, y, z) // refuse `x` reason `7 writes`
}

func linted(b *strings.Builder, x int) {
	//nolint:errcheck // A builder cannot fail.
	fmt.Fprintf(b, "(%d)", x) // refuse `x` reason `directive`
}

// Without fmt, the array would be part of every frame.
func nested(b *strings.Builder, depth int) {
	var page [4096]byte
	fmt.Fprintf(b, "%s", page[:depth]) // drop `page[:depth]` reason `frame of nested`
	if depth > 0 {
		nested(b, depth-1)
	}
}

func lastSection(lines []string) string {
	s := "# "
	for _, line := range lines {
		if line == "" {
			s = ""
		}
		s += line // refuse `s` reason `passed along`
	}
	return s
}
