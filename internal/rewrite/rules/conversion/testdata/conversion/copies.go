package cases

import (
	"bytes"
	"strings"
)

func CleanHeader(s string) (string, bool) {
	clean := string(bytes.TrimSpace([]byte(s)))           // fix `[]byte(s)`
	return clean, string(bytes.ToLower([]byte(s))) == "a" // fix `[]byte(s)`
}

func Found(s string) string {
	return string(word.Find([]byte(s))) // fix `[]byte(s)`
}

func Detached(s string) string {
	// The text is only lent.
	b := []byte(s) // fix `[]byte(s)`
	if len(b) == 0 {
		return "none"
	}
	return string(b)
}

func summedInLoop(b []byte, suffixes []string) (n int) {
	base := string(b) // refuse `string(b)`
	for _, suffix := range suffixes {
		n += strings.IndexByte(base+suffix, 0)
	}
	return n
}
