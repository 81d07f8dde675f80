package cases

import (
	"bufio"
	"bytes"
	"strings"
)

func nextLine(buf []byte) string {
	clear(buf)
	return "."
}

func JoinedWithNext(buf []byte) string {
	return strings.TrimSpace(string(buf)) + nextLine(buf) // refuse `string(buf)`
}

func ScannedAfterChange(s string) string {
	b := []byte(s) // refuse `[]byte(s)`
	lines := bufio.NewScanner(bytes.NewReader(bytes.TrimSpace(b)))
	if len(s) > 0 {
		b[0] = 'x'
	}
	lines.Scan()
	return lines.Text()
}
