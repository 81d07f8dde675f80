package cases

import (
	"regexp"
	"strings"
)

var (
	pair     = regexp.MustCompile(`(\w+)[=:,](\w*)`)
	optional = regexp.MustCompile(`(?P<word>[a-z]+)(\d)?|(,)`)
)

func Pair(s string) (string, string) {
	m := pair.FindStringSubmatch(s) // fix `pair.FindStringSubmatch(s)`
	if len(m) != 3 {
		return "", ""
	}
	return m[1], m[2]
}

func Unchecked(s string) string {
	m := optional.FindStringSubmatch(strings.ToLower(s)) // fix `optional.FindStringSubmatch(…`
	return m[2] + m[optional.SubexpIndex("word")]
}

func Consume(s string) (out []string) {
	for {
		m := pair.FindStringSubmatch(s) // fix `pair.FindStringSubmatch(s)`
		if m == nil {
			return out
		}
		s = s[len(m[0]):]
		out = append(out, m[1])
	}
}

func All(s string) (out []string) {
	for _, m := range optional.FindAllStringSubmatch(s, -1) { // fix `optional.FindAllStringSubmatch(…`
		out = append(out, m[1]+m[3])
	}
	if pair.FindStringSubmatch(s) == nil { // fix `pair.FindStringSubmatch(s)`
		return nil
	}
	return out
}

func Bytes(b []byte) (out [][]byte) {
	if m := pair.FindSubmatch(b); m != nil { // fix `pair.FindSubmatch(b)`
		out = append(out, m[2])
	}
	all := optional.FindAllSubmatch(b, 3) // fix `optional.FindAllSubmatch(…`
	if len(all) > 1 {
		out = append(out, all[1][2])
	}
	return out
}

func Converted(b []byte) string {
	if m := pair.FindStringSubmatch(string(b)); m != nil { // fix `pair.FindStringSubmatch(string(b))`
		clear(b)
		return m[2]
	}
	return ""
}

func Refused(s string, i int) []string {
	chosen := pair.FindStringSubmatch(s) // refuse `pair.FindStringSubmatch(s)` reason `not fixed`
	s = chosen[i]
	rest := pair.FindStringSubmatch(s) // refuse `pair.FindStringSubmatch(s)` reason `needs the list`
	return rest[1:]
}

const pairPattern = `(\w+)=(\w*)`

var namedPair = regexp.MustCompile(pairPattern)

// An edit of the constant may make a group optional.
func NamedPattern(s string) string {
	if m := namedPair.FindStringSubmatch(s); m != nil { // fix `namedPair.FindStringSubmatch(s)`
		return m[2]
	}
	return ""
}

func guarded(s string, ok bool) bool {
	return ok && pair.FindStringSubmatch(strings.ToLower(s))[1] == "" // refuse `pair.FindStringSubmatch(strings.ToLower(s))` reason `may change`
}
