package cases

import (
	"bufio"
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

func FirstLine(s string) string {
	lines := bufio.NewScanner(bytes.NewReader([]byte(s))) // fix `[]byte(s)`
	lines.Scan()
	return lines.Text()
}

func scannerOf(s string) *bufio.Scanner {
	return bufio.NewScanner(bytes.NewReader([]byte(s))) // refuse `[]byte(s)`
}

func summedInLoop(b []byte, suffixes []string) (n int) {
	base := string(b) // refuse `string(b)`
	for _, suffix := range suffixes {
		n += strings.IndexByte(base+suffix, 0)
	}
	return n
}
