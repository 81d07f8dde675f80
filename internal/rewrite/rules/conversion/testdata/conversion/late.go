package cases

import (
	"bufio"
	"bytes"
	"strings"
)

func Deferred(out *strings.Builder, b []byte) {
	defer out.WriteString(string(b)) // refuse `string(b)`
	clear(b)
}

func ReadLater(s string) string {
	b := []byte(s) // refuse `[]byte(s)`
	lines := bufio.NewScanner(bytes.NewReader(b))
	if len(b) == 0 {
		return ""
	}
	b[0] = '#'
	lines.Scan()
	return lines.Text()
}
